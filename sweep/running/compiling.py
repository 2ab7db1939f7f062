"""Tells the user when a command is slow because Numba is compiling our kernels."""

from contextlib import AbstractContextManager

from numba.core import event

from sweep.progress import Progress

_NOTE = "Compiling some of noisesweep's own code. It is kept, so later runs are quicker."


def explaining_compilation(progress: Progress) -> AbstractContextManager[object]:
    """Say so once, if this process compiles a kernel during a `with`. A cached one is no news."""
    return event.install_listener("numba:compile", _Listener(progress))


class _Listener(event.Listener):
    def __init__(self, progress: Progress) -> None:
        self._progress, self._has_spoken = progress, False

    def on_start(self, compilation: event.Event) -> None:
        package = str(compilation.data["dispatcher"].py_func.__module__).partition(".")[0]
        if package in ("noise", "trainables", "sweep") and not self._has_spoken:
            self._has_spoken = True
            self._progress.note(_NOTE)

    def on_end(self, compilation: event.Event) -> None: ...
