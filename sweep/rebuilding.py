"""The report and the MLflow runs, made again from the store alone."""

from sweep.folder import Folder
from sweep.privacy import private
from sweep.report.page import write_report
from sweep.results.outcomes import Results
from sweep.saved.shelf import saved_models
from sweep.tracking.mirror import Mirror


def rebuild_report(folder: Folder) -> None:
    plan = folder.plan()
    with folder.claimed():
        folder.adopt(plan)
        write_report(Results.read(plan, folder.store, saved_models(folder, plan)), folder)


def rebuild_mirror(folder: Folder, tracking_uri: str | None) -> str | None:
    """Gives what went wrong, if anything did."""
    plan = folder.plan()
    with private(), folder.claimed(), Mirror(folder, plan, tracking_uri) as mirror:
        folder.adopt(plan)
        results = Results.read(plan, folder.store, saved_models(folder, plan))
        write_report(results, folder)  # the parent run holds it
        return mirror.finish(results)
