"""A temporary folder that does not outlive this process, even after `kill -9`.

A small watcher process waits for this one to end. It then stops the processes of our private Ray,
which it knows by their use of the folder, and deletes the folder.
"""

import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def scratch_folder(within: str | None = None) -> Iterator[Path]:
    with (
        tempfile.TemporaryDirectory(prefix="ns-", dir=within, ignore_cleanup_errors=True) as folder,
        subprocess.Popen(
            [sys.executable, "-P", __file__, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,  # Ctrl-C is not meant for it
        ) as watcher,
    ):
        try:
            yield Path(folder)
        finally:
            watcher.kill()


def _watch(folder: str) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # which Slurm sends to all processes of a job
    sys.stdin.read()  # which returns when the process that started this one has died
    end_ray_processes(folder)
    shutil.rmtree(folder, ignore_errors=True)


def end_ray_processes(folder: str | Path) -> None:
    """Kill the Ray whose temporary folder this is. An agent can outlive Ray's own shutdown."""
    import psutil

    doomed = []
    for process in psutil.process_iter(["cmdline"]):
        with suppress(psutil.Error):
            paths = process.info["cmdline"] or [""]
            if paths[0].startswith("ray::"):  # it has renamed itself, but still writes its log
                paths = [file.path for file in process.open_files()]
            if any(f"{folder}/session_" in path for path in paths):
                doomed += [process, *process.children(recursive=True)]
    for process in doomed:
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(doomed, timeout=1)


if __name__ == "__main__":
    _watch(sys.argv[1])
