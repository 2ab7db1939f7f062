from contextlib import ExitStack

import pandas as pd
import pytest

from sweep.data.corpus.ingest import ingest
from sweep.data.corpus.scan import scan_dataset
from sweep.privacy import private
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry


@pytest.fixture(scope="module")
def ray_is_up(tmp_path_factory):
    """One Ray for the rest of a file's runs in this process, which then skip its start."""
    with ExitStack() as stack:
        with private():  # left again, so that commands in other processes inherit nothing
            import sweep.engine.on_ray  # noqa: F401
            from sweep.engine.cluster import cluster

            stack.enter_context(cluster(None, tmp_path_factory.mktemp("ray") / "ray.log"))
        yield


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def read(tmp_path, store):
    """Ingests a frame or a file, and gives the corpus with its training and test rows."""

    def read(data=None, **keys):
        if isinstance(data, pd.DataFrame):
            data.to_parquet(tmp_path / "frame.parquet")
            data = tmp_path / "frame.parquet"
        found = scan_dataset(DatasetEntry(**keys | ({"path": data} if data else {})), store)
        ingest(found, store)
        parts = (found.corpus.train, found.corpus.test)
        return found.corpus, *(store.documents(part.key).to_pandas() for part in parts)

    return read
