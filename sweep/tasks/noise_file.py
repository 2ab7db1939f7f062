"""A user's file, made ready for noise outside a study, as `inject` and `preview` need it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from noise.content import Content
from noise.context import Context, filler_from, stock_texts
from noise.letters import find_alphabet
from noise.operation import text_steps, use_content, use_letters
from noise.steps import COLUMNS, as_documents, pooled, run_steps
from sweep.data.corpus.checks import rows_and_classes
from sweep.data.corpus.columns import Columns
from sweep.data.corpus.index import is_filled
from sweep.data.corpus.labels import label_warnings
from sweep.data.formats.data_file import as_strings
from sweep.data.pairs import built_noise, report_pairs
from sweep.errors import BadInput
from sweep.progress import Progress
from sweep.store.records import Example
from sweep.study.datasets import TableEntry
from sweep.study.entries import NoiseEntry
from sweep.study.text_columns import joined
from sweep.tasks.noise_shards import NoiseSettings, changed_rows
from sweep.wording import counted


@dataclass(frozen=True)
class FileToNoise:
    source: Path
    columns: Columns
    megabytes: float
    settings: NoiseSettings

    @classmethod
    def scan(
        cls, entry: TableEntry, noise: NoiseEntry, level: float, seed: int, progress: Progress
    ) -> "FileToNoise":
        """Read the whole file, so that any fault in it is found before anything is written."""
        report_pairs([noise], progress)
        steps = built_noise(noise).steps(level)
        # Text noise needs no labels, unless their column is named.
        columns = Columns.of(entry, labelled=text_steps(steps) != steps)
        classes = Counter[str]()
        rows = size = 0
        for table in _documents(columns):
            classes.update(table["label"].filter(is_filled(table["label"])).to_pylist())
            rows, size = rows + len(table), size + table["text"].nbytes
        if not rows:
            raise BadInput(f"{columns.file.name} has no rows.")
        progress.notes(entry.name, [*columns.notes, rows_and_classes(rows, classes)])
        if classes and (unlabelled := rows - classes.total()):
            progress.notes(entry.name, [f"kept {counted(unlabelled, 'row')} with no label"])
        if text_steps(steps) != steps:
            progress.notes(entry.name, label_warnings(classes))
        try:
            for step in steps:
                step.operation.check(sorted(classes))
        except ValueError as error:
            raise BadInput(f"{columns.file.name}: {error}.") from None
        names = pa.array(sorted(classes), pa.large_string())
        content = Content.of(_documents(columns), names) if use_content(steps) else None
        letters = find_alphabet(_documents(columns)) if use_letters(steps) else None
        context = Context(names, rows, filler_from(stock_texts()), content, letters)
        return cls(Path(entry.path or ""), columns, size / 1e6, NoiseSettings(steps, seed, context))

    @property
    def name(self) -> str:
        return self.columns.file.name

    def documents(self) -> Iterator[pa.Table]:
        """Give every row, with the user's other columns. One with a name of ours gets a prefix."""
        return _documents(self.columns)

    def preview(self, rows: int, examples: int) -> tuple[int, dict[str, float], Sequence[Example]]:
        """Noise the first rows. Give their number, the measured rates and some that changed."""
        before, settings = next(self.documents()).slice(0, rows), self.settings
        noised = run_steps(before, settings.steps, settings.seed, settings.context)
        return len(before), pooled([noised.rates]), changed_rows(before, noised.table, examples)


def _documents(columns: Columns) -> Iterator[pa.Table]:
    file, text, label = columns.file, columns.text, columns.label
    file.require_distinct_columns()
    first = 0
    for table in file.batches(file.columns):
        arrays = {"id": np.arange(first, first + len(table)), "text": joined(table, text)}
        if label:
            arrays["label"] = as_strings(table[label])
        for name in table.column_names:
            if name not in (*text, label):
                arrays[_unused_name(name, file.columns)] = table[name]
        yield as_documents(pa.table(arrays))
        first += len(table)


def _unused_name(name: str, taken: tuple[str, ...]) -> str:
    free = name
    while free in COLUMNS or (free != name and free in taken):
        free = f"input_{free}"
    return free
