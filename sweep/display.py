"""Progress on standard error: a live line on a terminal, and plain lines anywhere else."""

import time
from datetime import timedelta
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, ProgressColumn, SpinnerColumn, Task, TextColumn
from rich.progress import Progress as ProgressBar
from rich.text import Text

from sweep.progress import Progress, seconds_left
from sweep.wording import printable

_SECONDS_BETWEEN_LINES = 1
_FEWEST_SECONDS_WORTH_SAYING = 5


class _TextConsole(Console):
    """A console on which a control character in a user's name cannot act."""

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(printable(text, keep="\n"), **options)


def console(*, stderr: bool = False, quiet: bool = False) -> Console:
    """One that prints users' text as it is."""
    return _TextConsole(
        stderr=stderr, quiet=quiet, markup=False, emoji=False, highlight=False, soft_wrap=True
    )


class Display(Progress):
    def __init__(self, quiet: bool = False) -> None:
        self._console = console(stderr=True, quiet=quiet)
        self._live = self._console.is_interactive and not quiet
        self._held_line: str | None = None
        self._quiet_until = 0.0
        self._progress = ProgressBar(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            BarColumn(20),
            TextColumn("{task.fields[tally]}"),
            _Times(),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            disable=not self._live,
        )

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._print_held_line()
        if self._live:
            self._progress.stop()

    def stage(self, name: str, total: float | None = None) -> None:
        self._print_held_line()
        for task in self._progress.task_ids:
            self._progress.remove_task(task)
        self._task = self._progress.add_task(name, total=total, tally="")
        if not self._live:
            self._line(name)

    def advance(self, amount: float) -> None:
        self._progress.advance(self._task, amount)

    def tally(self, counts: str, news: str | None = None) -> None:
        self._progress.update(self._task, tally=counts)
        if news and not self._live:
            self._held_line = f"{news}: {counts}{_time_left(self._progress.tasks[0])}"
            if time.monotonic() >= self._quiet_until:  # of a burst, only the last line is shown
                self._print_held_line()

    def note(self, text: str) -> None:
        self._print_held_line()
        self._console.print(text)

    def warn(self, text: str) -> None:
        self._print_held_line()
        self._console.print(text, style="red")

    def _print_held_line(self) -> None:
        if self._held_line:
            self._line(self._held_line)
            self._held_line, self._quiet_until = None, time.monotonic() + _SECONDS_BETWEEN_LINES

    def _line(self, text: str) -> None:
        self._console.print(f"{time.strftime('%H:%M:%S')} {text}")


class _Times(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(f"{timedelta(seconds=int(task.elapsed or 0))}{_time_left(task)}", style="dim")


def _time_left(task: Task) -> str:
    seconds = round(seconds_left(task.completed, task.total or 0, task.elapsed or 0) or 0)
    if seconds < _FEWEST_SECONDS_WORTH_SAYING:
        return ""
    return f", about {timedelta(seconds=seconds)} more in this step"
