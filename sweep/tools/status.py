"""`status`: how far a folder's work is, from the store alone."""

import time
from dataclasses import dataclass

from sweep.store.folder import Folder
from sweep.store.plans import Plan
from sweep.store.records import Activity


@dataclass(frozen=True)
class Status:
    """The cells of a folder's latest plan, and what the command that computes them is doing."""

    name: str
    cells: int
    done: int
    failures: tuple[str, ...]  # each with its cause
    activity: Activity | None  # None unless a command is running now

    @property
    def left(self) -> int:
        return self.cells - self.done - len(self.failures)

    @property
    def seconds_left(self) -> float | None:
        """The time left in the current stage, once its pace is known."""
        if not self.activity or self.activity.seconds_left is None:
            return None
        return max(0, self.activity.seconds_left - (time.time() - self.activity.written))


def status_of(folder: Folder) -> Status:
    """This takes no lock, and writes nothing. A new folder gives the store's latest study."""
    running = folder.store.running()
    activity, is_new = running.get(folder.key), not (folder.questions or folder.begun)
    if activity and is_new:
        return Status(folder.path.name, 0, 0, (), activity)  # it is still reading its data
    if is_new:
        activity = max(running.values(), key=lambda each: each.written, default=None)
    # The last plan is a repair's, and not that of the audit which it has brought up to date.
    plan = folder.begun or folder.plans()[-1]
    return Status(plan.name, len(plan.cells), *_done_and_failed(plan, folder), activity)


def _done_and_failed(plan: Plan, folder: Folder) -> tuple[int, tuple[str, ...]]:
    """Two listings are enough, where reading each score would be slow on an object store."""
    scored, failed = folder.store.scores.keys(), folder.store.failures.keys()
    unfinished = [
        cell
        for cell in plan.cells
        if not scored.issuperset(cell.score_keys) or any(x.outdated for x in cell.evaluations)
    ]
    failures = (
        f"{cell.title}: {failure.cause}"
        for cell in unfinished
        if cell.key in failed and (failure := folder.store.failures.get(cell.key))
    )
    return len(plan.cells) - len(unfinished), tuple(failures)
