"""Numba compiles our kernels on first use. This tells the user, and lets a second core help."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from numba.core import event

from sweep.engine.allotment import allotment
from sweep.progress import Progress
from sweep.store import fingerprints

_NOTE = "Compiling some of noisesweep's own code. It is kept, so later runs are quicker."


def explaining_compilation(progress: Progress) -> AbstractContextManager[object]:
    """Say so once, if this process compiles a kernel during a `with`. A cached one is no news."""
    return _on_first_kernel_of(("noise.", "trainables.", "sweep."), lambda: progress.note(_NOTE))


@contextmanager
def compiling_ahead(kinds: Iterable[str], cpus: int | None) -> Iterator[None]:
    """In the first run after an install, compile these noises and models in another process.

    Otherwise they would be compiled stage by stage, and the models in every worker. Such a run is
    known by having to compile the fingerprints, with which the reading of every corpus begins.
    """

    def start() -> None:
        if allotment(cpus).cores == 1:
            return
        settings = {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": tempfile.gettempdir()}
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "sweep.running.first_use", *kinds],
            env=dict(os.environ) | settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        started.callback(started.enter_context(process).kill)

    with ExitStack() as started, _on_first_kernel_of((fingerprints.__name__,), start):
        yield


def _on_first_kernel_of(
    modules: tuple[str, ...], act: Callable[[], None]
) -> AbstractContextManager[object]:
    class Listener(event.Listener):
        has_acted = False

        def on_start(self, compilation: event.Event) -> None:
            module = str(compilation.data["dispatcher"].py_func.__module__)
            if module.startswith(modules) and not self.has_acted:
                self.has_acted = True
                act()

        def on_end(self, compilation: event.Event) -> None: ...

    return event.install_listener("numba:compile", Listener())
