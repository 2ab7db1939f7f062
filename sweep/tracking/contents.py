"""What the MLflow runs of a cell and of a question's findings hold."""

import json
import time
from collections.abc import Iterable
from dataclasses import asdict
from statistics import fmean

from sweep.results.cells import CellResult, EvaluationResult
from sweep.spreadsheet import csv_of
from sweep.store.keys import key_of
from sweep.store.records import Example
from sweep.tracking.run import CONTENT_TAG, Conclusion, Metric, Run

_STATUS = {"done": "FINISHED", "failed": "FAILED", "missing": "KILLED"}


def cell_run(cell_result: CellResult, study: str, name_levels: bool) -> Run:
    """`study` is the parent run's identity. With `name_levels`, `noisy` is named with its level."""
    cell, now = cell_result.cell, time.time()
    place = cell.axes
    scores = [score for result in cell_result.evaluations for score in result.scores]
    run = Run(
        name=cell.title,
        identity=key_of(study, place),
        status=_STATUS[cell_result.status],
        started=min((score.finished - score.seconds for score in scores), default=now),
        ended=max((score.finished for score in scores), default=now),
        params={name: str(value) for name, value in (place | cell.parameters).items()},
        tags={f"{CONTENT_TAG}cell": cell.key},
    )
    for result in cell_result.evaluations:
        _add_result(run, result, name_levels, cell.positive)
    # This contradicts a run that holds the wrong figure, which is then replaced.
    withheld = (each.name for each in cell.evaluations if each.outdated)
    run.tags.update({CONTENT_TAG + name: "withheld" for name in withheld})
    if scores:
        run.tags["device"] = scores[0].device
        run.tags.update({f"version.{name}": each for name, each in scores[0].versions.items()})
    if whole := next((each for each in cell_result.evaluations if each.evaluation.test_set), None):
        run.metrics.extend(_losses("loss", whole.scores[0].losses))
    if noised := cell_result.train_set:
        run.metrics.extend(Metric(f"rate/{name}", rate) for name, rate in noised.rates.items())
        if noised.examples:
            examples = (example.model_dump().values() for example in noised.examples)
            run.files["examples.csv"] = csv_of([Example.model_fields, *examples]).encode()
        if noised.class_rates:
            run.files["class-rates.json"] = json.dumps(
                noised.class_rates, indent=2, ensure_ascii=False
            ).encode()
    if cell_result.failure:
        run.tags["error"] = cell_result.failure.cause[:1000]
        run.files["traceback.txt"] = cell_result.failure.traceback.encode()
    return run


def findings_run(question: str, conclusion: Conclusion, study: str, ended: float) -> Run:
    """The run that holds a question's headline figures, each with both ends of its interval."""
    params = {name: str(value) for name, value in conclusion.params.items() if value is not None}
    metrics = [
        Metric(f"{name}/{end}", value)
        for name, interval in conclusion.figures.items()
        if interval
        for end, value in asdict(interval).items()
    ]
    tags = {CONTENT_TAG + question: key_of(params, metrics)}
    return Run(question, key_of(study, question), "FINISHED", ended, ended, params, tags, metrics)


def _add_result(
    run: Run, result: EvaluationResult, name_levels: bool, positive: str | None
) -> None:
    evaluation = result.evaluation
    name = evaluation.name
    if name_levels and evaluation.test_level is not None:
        name += f"-{evaluation.test_level:g}"
    run.tags[CONTENT_TAG + name] = key_of(evaluation.scores)
    if result.warning:
        run.tags[f"warning.{name}"] = result.warning
    run.metrics.append(Metric(f"{name}/seconds", result.seconds))
    run.metrics.extend(Metric(f"{name}/rate/{x}", rate) for x, rate in result.test_rates.items())
    if not result.confusion.documents:  # the rows have no labels
        return
    run.metrics.append(Metric(f"{name}/accuracy", result.confusion.accuracy))
    run.metrics.append(Metric(f"{name}/macro_f1", result.confusion.macro_f1))
    if positive:
        run.tags[f"{CONTENT_TAG}positive"] = key_of(positive)
        run.metrics.append(Metric(f"{name}/binary_f1", result.confusion.f1(positive)))
    if not evaluation.test_set:
        by_epoch = zip(*(score.losses for score in result.scores), strict=False)
        run.metrics.extend(_losses(f"{name}/loss", map(fmean, by_epoch)))
        run.params["folds"] = str(len(result.scores))
    run.files[f"confusion-{name}.csv"] = csv_of(result.confusion.table()).encode()


def _losses(name: str, losses: Iterable[float]) -> list[Metric]:
    return [Metric(name, loss, epoch) for epoch, loss in enumerate(losses, 1)]
