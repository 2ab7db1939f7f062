"""Every switch that keeps Ray and MLflow from contacting anything outside.

Left alone, a Ray head listens on all interfaces and asks the cloud metadata addresses where it
runs, and both libraries report usage. Some switches are read at import, so `private()` must be
entered before either library is first imported.
"""

import logging
import os
import secrets
import site
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

_ALWAYS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or each worker would reinstall the environment
    "TUNE_DISABLE_AUTO_INIT": "1",  # an implicit start would skip all of this
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",  # `datasets` reports even the loading of a local file
}
# Despite its name, this is what binds Ray to loopback on Linux too.
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

# Ray reads its token once in a process, so all local clusters of this one share it.
_TOKEN = secrets.token_hex(32)


def exports() -> str:
    """For the shell that starts Ray on a cluster's node."""
    return "\n".join(f"export {name}={value}" for name, value in _ALWAYS.items())


def cluster_address(given: str | None) -> str | None:
    """Give the cluster to run on, or None for this machine.

    Ray's own variable counts where it says that this machine is a node of a cluster, as in a
    submitted job. A URL is how a laptop reaches some cluster, perhaps another project's.
    """
    inherited = os.environ.get("RAY_ADDRESS", "")
    address = given or ("" if "://" in inherited else inherited)
    # Ray takes "local" as an order to start a cluster, and would start it in the open.
    return None if address in ("", "local") else address


@contextmanager
def private(address: str | None = None) -> Iterator[None]:
    """Afterwards the environment and the hooks that Ray's import replaces are as they were."""
    before, records, excepthook = dict(os.environ), logging.getLogRecordFactory(), sys.excepthook
    os.environ.update(_ALWAYS)
    if not cluster_address(address):
        os.environ.update(_LOOPBACK)
        os.environ.setdefault("RAY_AUTH_TOKEN", _TOKEN)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
        logging.setLogRecordFactory(records)
        sys.excepthook = excepthook


def no_cloud_probe(scratch: Path) -> AbstractContextManager[None]:
    """For the start of a local Ray, which skips the probe only if it finds this file at home."""
    (scratch / "ray_bootstrap_config.yaml").write_text("{}")
    # Python finds packages installed with `pip --user` through the home folder.
    return environment({"HOME": str(scratch), "PYTHONUSERBASE": site.getuserbase()})


@contextmanager
def environment(variables: Mapping[str, str | None]) -> Iterator[None]:
    """Set these variables for the length of a `with`. None removes one."""
    before = {name: os.environ.get(name) for name in variables}
    _set(variables)
    try:
        yield
    finally:
        _set(before)


def _set(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
