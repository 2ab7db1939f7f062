"""The report's tables on the study as a whole."""

from collections.abc import Mapping, Sequence

from sweep.pages.table import MISSING, Table, with_margin
from sweep.questions.run.curves import Scenario
from sweep.questions.run.findings.ablation import Ablation
from sweep.questions.run.findings.class_recall import RecallLoss
from sweep.questions.run.findings.noise_loss import ModelLoss
from sweep.questions.run.findings.summary import DatasetSummary
from sweep.store.records import Corpus

_CLASSES_SHOWN = 5
_SPLITS = {
    "published": "published",
    "stratified": "70/30, stratified",
    "file": "your test file",
    "date": "the newest 30%",
    "group": "70/30, by group",
}
_SCORED_ON: dict[Scenario, str] = {
    "clean": "clean",
    "original": "original",
    "noisy": "noisy, as trained",
    "highest-test": "noisy, highest test level",
    "noisy-test": "noisy, trained without",
}


def ranking(datasets: Mapping[str, DatasetSummary]) -> Table:
    """Give each model's mean test accuracy in each scenario, with the highest first."""
    rows = [
        [
            name,
            _SCORED_ON[found.scenario],
            each.model,
            with_margin(each.area, 3),
            f"{summary.baseline:.3f}",
            str(each.area.seeds),
            f"{each.seconds:,.1f}",
        ]
        for name, summary in datasets.items()
        for found in summary.rankings
        for each in found.models
    ]
    is_area = any(x.is_average for summary in datasets.values() for x in summary.rankings)
    score = "area under the curve" if is_area else "accuracy"
    header = ["dataset", "scored on", "model", score, "baseline", "seeds", "seconds a fit"]
    return Table(header, rows, names=3)


def remedies(datasets: Mapping[str, DatasetSummary]) -> Table:
    """Give the points that each remedy adds, with a row for each model, noise and level."""
    cells: dict[tuple[str, str, str, str, str], dict[str, str]] = {}
    for name, summary in datasets.items():
        for found in summary.remedies:
            for each in found.effects:
                noise = each.noise or "none added"
                place = (name, found.model, noise, f"{each.level:g}", f"{each.without:.3f}")
                points = with_margin(each.points, 1, plus=True)
                cells.setdefault(place, {})[found.remedy] = "* " * each.is_significant + points
    names = list(dict.fromkeys(remedy for row in cells.values() for remedy in row))
    rows = [[*place, *(row.get(name, MISSING) for name in names)] for place, row in cells.items()]
    return Table(
        ["dataset", "model", "noise", "level", "accuracy with none", *names], rows, names=3
    )


def five_points(datasets: Mapping[str, DatasetSummary]) -> Table:
    """Give the level at which each model has lost five points, with a column for each noise."""

    def where(model: ModelLoss, highest: float) -> str:
        return f"not by {highest:g}" if model.level_losing is None else f"{model.level_losing:.2g}"

    cells: dict[tuple[str, str, str], dict[str, str]] = {}
    for name, summary in datasets.items():
        for loss in sorted(summary.losses, key=lambda x: list(_SCORED_ON).index(x.scenario)):
            for each in loss.models:
                if each.start is not None:
                    row = cells.setdefault((name, _SCORED_ON[loss.scenario], each.model), {})
                    row[loss.noise] = where(each, loss.level)
    noises = list(dict.fromkeys(noise for row in cells.values() for noise in row))
    rows = [[*place, *(row.get(noise, "") for noise in noises)] for place, row in cells.items()]
    return Table(["dataset", "scored on", "model", *noises], rows, names=3)


def recalls(by_dataset: Mapping[str, Sequence[RecallLoss]]) -> Table:
    """Give the classes that lose most recall to one kind of noise."""
    rows = [
        [dataset, x.name, f"{x.level:g}", f"{x.documents:,}", f"{x.before:.3f}", f"{x.after:.3f}"]
        for dataset, classes in by_dataset.items()
        for x in classes[:_CLASSES_SHOWN]
    ]
    header = ["dataset", "class", "level", "test rows", "recall at 0", "recall there"]
    return Table(header, rows, names=2)


def ablation(found: Ablation) -> Table:
    """Give the points lost to a recipe, and to each of its operations alone."""
    rows = [
        [each.dataset, each.model, f"{each.level:g}"]
        + [with_margin(cost, 1) for cost in (*each.parts.values(), each.sum_of_parts, each.recipe)]
        for each in found.costs
    ]
    header = ["dataset", "model", "level", *found.parts, "their sum", found.recipe]
    return Table(header, rows, names=2)


def corpora(by_name: Mapping[str, Corpus], datasets: Mapping[str, DatasetSummary]) -> Table:
    """Give each dataset's split and sizes, and the sampling error of its test set."""
    rows = []
    for name, summary in datasets.items():
        corpus = by_name[name]
        counts = (len(corpus.classes), corpus.train.documents, corpus.test.documents)
        errors = " to ".join(dict.fromkeys(f"± {error:.3f}" for error in summary.sampling_errors))
        rows.append([name, _SPLITS[corpus.split], *(f"{count:,}" for count in counts), errors])
    header = ["dataset", "split", "classes", "training rows", "test rows", "test sampling error"]
    return Table(header, rows, names=2)
