"""The whole flow of a run."""

from collections.abc import Callable
from dataclasses import replace

from sweep.catalogue.fetching import fetch_missing, to_fetch
from sweep.display import Display
from sweep.folder import Folder
from sweep.grid.work import Work
from sweep.injection.sets import injections_for
from sweep.inputs import Inputs
from sweep.privacy import is_local, private
from sweep.progress import TrialProgress
from sweep.report.page import write_report
from sweep.results.outcomes import Results
from sweep.saved.shelf import collect_models, saved_models
from sweep.store.records import Plan
from sweep.study.schema import Study
from sweep.tracking.mirror import Mirror


def run_study(
    study: Study, folder: Folder, display: Display, address: str | None, tracking_uri: str | None
) -> Results:
    store = folder.store
    if missing := to_fetch(study):
        Inputs.survey(study, store, Display(quiet=True))  # bad input should not wait for a download
        fetch_missing(missing, display)
    inputs = Inputs.survey(study, store, display)
    with private(address):
        plan, work = inputs.grid()
    with private(address), folder.claimed():
        inputs.ingest(store, display)
        folder.begin(plan)
        return carry_out(plan, work, folder, display, address, tracking_uri)


def carry_out(
    plan: Plan,
    work: Work,
    folder: Folder,
    display: Display,
    address: str | None,
    tracking_uri: str | None,
    conclude: Callable[[Results], Results] = lambda results: results,
) -> Results:
    """From a stored corpus on. An audit concludes by adding its findings."""
    with Mirror(folder, plan, tracking_uri) as mirror:
        collect_models(folder, plan)  # of a run that was cut short
        left = work.missing_from(folder.store, saved_models(folder, plan))
        _compute(left, plan, folder, mirror, display, address)
        collect_models(folder, plan)
        display.stage("Writing the report")
        results = conclude(Results.read(plan, folder.store, saved_models(folder, plan)))
        results = replace(results, findings=write_report(results, folder))
        display.stage("Updating MLflow")
        if problem := mirror.finish(results):
            again = f"noisesweep sync {folder.path}{' --tracking-uri URI' if tracking_uri else ''}"
            display.warn(f"{problem}\nNo result is lost. To try again: {again}")
    return results


def _compute(
    work: Work, plan: Plan, folder: Folder, mirror: Mirror, display: Display, address: str | None
) -> None:
    progress = TrialProgress(plan, work, folder.store, display, mirror.update)
    display.note(progress.outlook)
    if not work.trials:
        return

    display.stage("Starting Ray" if is_local(address) else "Reaching the cluster's workers")
    from sweep.engine.cluster import cluster
    from sweep.engine.injection import run_injections
    from sweep.engine.learning import run_learning
    from sweep.engine.reach import require_reach
    from sweep.engine.resources import node_shapes, request
    from sweep.engine.trials import run_trials

    with cluster(address, folder.log) as scratch:
        require_reach(folder.store.place)
        nodes = node_shapes()
        requests = {t.key: request(t.needs, nodes, progress.title(t)) for t in work.trials}
        for stage, sets in (("Spell-checking", work.checked), ("Injecting noise", work.sets)):
            if injections := injections_for(sets, folder.store):
                shards = sum(len(each.jobs) for each in injections)
                display.follow(stage, run_injections(injections), shards)
        if work.vectors:
            learning = run_learning(work.vectors, folder.store)
            display.follow("Learning word vectors", learning, len(work.vectors))
        progress.start()
        run_trials(work.trials, requests, folder.store, progress, scratch)
