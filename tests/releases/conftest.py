import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def released(tmp_path):
    """Unpacks folders that a release wrote, by `make_fixture.py`."""

    def unpack(name):
        with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz")) as archive:
            archive.extractall(tmp_path / name, filter="data")
        return tmp_path / name

    return unpack
