import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _empty_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def real_data():
    """Gives a path under NOISESWEEP_DATA, or skips the test."""

    def find(name):
        path = Path(os.environ.get("NOISESWEEP_DATA", "")) / name
        if "NOISESWEEP_DATA" not in os.environ or not path.exists():
            pytest.skip(f"needs {name} in NOISESWEEP_DATA")
        return path

    return find
