from typing import NamedTuple

import pytest

from sweep.data.corpus.scan import scan_dataset
from sweep.data.corpus.sources import source_of
from sweep.study.datasets import DatasetEntry


class Reading(NamedTuple):
    pairs: list  # the text and the label of each row that is used, in the file's order
    sizes: tuple  # of the training set and the test set
    notes: str


@pytest.fixture
def scan(tmp_path, store):
    """Reads a file under `tmp_path` as a study would, having written `content` to it if given."""

    def scan(name, content=None, **keys):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        entry = DatasetEntry(path=tmp_path / name, **keys)
        found = scan_dataset(entry, store)
        used = {row for chosen in found.to_store for row in chosen.rows["id"]}
        rows = (row for table in source_of(entry).batches() for row in table.to_pylist())
        pairs = [(row["text"], row["label"]) for row in rows if row["id"] in used]
        corpus = found.corpus
        return Reading(
            pairs, (corpus.train.documents, corpus.test.documents), "\n".join(corpus.notes)
        )

    return scan
