"""The order of the tests, which of them run in the same worker, and the Ray that some share."""

from contextlib import ExitStack

import pytest

from sweep.privacy import environment, private
from tests.support import ONE_CPU

# One worker compiles the kernels, while the other runs tests that need few of them. The long tests
# follow, so that short ones are left to even out the two workers at the end.
FIRST = (
    "kernels",
    "tests/sweep/data/",
    "tests/sweep/study/",
    "tests/cluster/test_aws.py",
    "tests/sweep/store/",
    "shared-ray",
    "tests/cluster/test_nodes.py",
    "tests/sweep/running/test_interruption.py",
    "tests/sweep/test_privacy.py",
    "tests/test_tutorial.py",
    "tests/sweep/running/",
    "tests/sweep/questions/",
    "tests/sweep/cli/",
    "tests/sweep/pages/",
)

_shared_ray = ExitStack()


def group_of(test):
    """A group's tests run one after another in one worker. Most groups are one file."""
    if "ray_is_up" in test.fixturenames:
        return "shared-ray"
    file = test.nodeid.partition("::")[0]
    return "kernels" if file.startswith(("tests/noise/", "tests/pins/")) else file


def place_of(test):
    return next((n for n, each in enumerate(FIRST) if group_of(test).startswith(each)), len(FIRST))


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.xdist_group(group_of(item)))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=place_of)


@pytest.fixture(scope="session")
def ray_is_up(tmp_path_factory):
    """One Ray for all tests that need Ray in this process and do not test its start."""
    # `private` is left again, so that commands in other processes inherit nothing.
    with private(), environment(ONE_CPU):
        import sweep.engine.on_ray  # noqa: F401
        from sweep.engine.cluster import cluster

        _shared_ray.enter_context(cluster(None, tmp_path_factory.mktemp("ray") / "ray.log"))


def pytest_runtest_teardown(nextitem):
    """Stop that Ray after its last test, since all work would go to a Ray that is up."""
    if not (nextitem and "ray_is_up" in nextitem.fixturenames):
        _shared_ray.close()
