"""What every command with an output folder has around it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sweep.engine.allotment import allotment
from sweep.errors import require_own_packages
from sweep.privacy import private
from sweep.progress import Progress
from sweep.running.heartbeat import Heartbeat
from sweep.store.folder import Folder
from sweep.study.own.code import restoring_imports
from sweep.tracking.process import TrackerProcess
from sweep.tracking.run import Destination


@dataclass(frozen=True)
class Workspace:
    """Where a command writes, where it computes, and whom it tells."""

    folder: Folder
    progress: Progress
    heartbeat: Heartbeat
    address: str | None
    tracker: TrackerProcess
    cpus: int | None = None

    @contextmanager
    def claimed(self, *own_files: str) -> Iterator[None]:
        """Lock the folder as `Folder.claimed` does, and tell the store that work goes on in it."""
        with self.folder.claimed(*own_files), self.heartbeat.beating(self.folder.key):
            self.heartbeat.wait_for_gc()
            yield


@contextmanager
def open_workspace(
    folder: Folder,
    progress: Progress,
    address: str | None = None,
    tracking_uri: str | None = None,
    send_texts: bool = False,
    cpus: int | None = None,
) -> Iterator[Workspace]:
    """Switch off all outside contacts, and start MLflow's process. Nothing is written yet.

    MLflow takes seconds to import. Open the workspace before importing a command, so that this
    time passes while the command is imported and does its work.
    """
    require_own_packages()
    destination = Destination(tracking_uri, folder.database, folder.artifacts, send_texts)
    with private(address), restoring_imports(), TrackerProcess(destination) as tracker:
        if tracking_uri:  # for a model such as models:/triage@live. `private` takes it back
            os.environ.setdefault("MLFLOW_TRACKING_URI", tracking_uri)
        from sweep.running.compiling import explaining_compilation

        with explaining_compilation(progress), allotment(cpus).limiting_threads():
            heartbeat = Heartbeat(progress, folder)
            yield Workspace(folder, heartbeat, heartbeat, address, tracker, cpus)
