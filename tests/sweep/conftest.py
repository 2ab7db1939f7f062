import shutil

import pandas as pd
import pytest

from sweep.data.corpus.ingest import ingest
from sweep.data.corpus.scan import scan_dataset
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry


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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (path := next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)):
        pytest.skip("needs Chromium")
    with sync_playwright() as driver:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield driver.chromium.launch(executable_path=path, args=arguments)
