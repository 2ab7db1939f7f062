"""The report's tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from sweep.analysis.class_recall import recalls_lost
from sweep.analysis.results import Results
from sweep.analysis.robustness import Curves
from sweep.analysis.statistics import CurvePoint, sampling_margin
from sweep.report.table import Table, shown

_CLASSES_SHOWN = 5
_SPLITS = {
    "published": "published",
    "stratified": "70/30, stratified",
    "file": "your test file",
    "date": "the newest 30%",
    "group": "70/30, by group",
}


def accuracies(points: Sequence[CurvePoint]) -> Table:
    lines = _in_order(line for point in points for line in point.scores)
    rows = [
        [point.dataset, point.model, point.noise, f"{point.level:g}"]
        + [shown(point.scores[line], 3) if line in point.scores else "" for line in lines]
        for point in points
    ]
    return Table(["dataset", "model", "noise", "level", *lines], rows, names=3)


def slopes_and_gains(points: Sequence[CurvePoint]) -> Table:
    """For the points of one kind of noise."""
    lines = _in_order(line for point in points for line in point.scores)
    gains = _in_order(line for point in points for line in point.gains)
    slopes = ["slope"] if any(point.slope for point in points) else []
    rows = []
    for point in points:
        seeds = (
            str(point.seeds)
            if not point.unfinished
            else f"{point.seeds - point.unfinished} of {point.seeds}"
        )
        rows.append(
            [point.dataset, point.model, f"{point.level:g}", seeds]
            + [shown(point.scores[line], 3) if line in point.scores else "" for line in lines]
            + [shown(point.slope, 2) if point.slope else "" for _ in slopes]
            + [shown(point.gains[line], 1) if line in point.gains else "" for line in gains]
        )
    header = ["dataset", "model", "level", "seeds", *lines, *slopes]
    return Table(header + [f"gain over {line}" for line in gains], rows, names=2)


def measured_noise(
    points: Sequence[CurvePoint], asked: Callable[[float], Mapping[str, float]]
) -> Table:
    """For the points of one kind of noise. Models share their noised sets."""
    names = _in_order(
        name for point in points if point.level for name, x in point.rates.items() if x
    )
    by_seeds = sorted(points, key=lambda point: point.seeds - point.unfinished)
    fullest = {(point.dataset, point.level): point.rates for point in by_seeds}

    def both(dataset: str, level: float, name: str) -> str:
        wanted = f" ({asked(level)[name]:.1%})" if name in asked(level) else ""
        return f"{fullest[dataset, level].get(name, 0):.1%}{wanted}"

    rows = [
        [dataset, f"{level:g}", *(both(dataset, level, name) for name in names)]
        for dataset, level in dict.fromkeys((point.dataset, point.level) for point in points)
        if level and fullest[dataset, level]
    ]
    return Table(["dataset", "level", *(name.replace("_", " ") for name in names)], rows, names=1)


def ranking(every: Sequence[Curves]) -> Table:
    rows = [
        [curves.dataset, model, shown(area, 3), str(area.seeds), f"{curves.seconds(model):,.1f}"]
        for curves in every
        for model, area in curves.areas.items()
    ]
    return Table(
        ["dataset", "model", "area under the curve", "seeds", "seconds a fit"], rows, names=2
    )


def five_points(every: Sequence[Curves]) -> Table:
    noises = _in_order(noise for curves in every for noise in curves.sloped)

    def where(curves: Curves, model: str, noise: str) -> str:
        if noise not in curves.sloped:
            return ""
        level = curves.level_losing(model, noise)
        return f"not by {curves.levels[noise][-1]:g}" if level is None else f"{level:.2g}"

    rows = [
        [curves.dataset, model, *(where(curves, model, noise) for noise in noises)]
        for curves in every
        if curves.sloped
        for model in curves.areas
    ]
    return Table(["dataset", "model", *noises], rows, names=2)


def suffering_classes(results: Results, every: Sequence[Curves], noise: str) -> Table:
    rows = [
        [
            curves.dataset,
            name,
            f"{curves.levels[noise][-1]:g}",
            f"{count:,}",
            f"{before:.3f}",
            f"{after:.3f}",
        ]
        for curves in every
        if noise in curves.sloped
        for name, count, before, after in recalls_lost(results, curves, noise)[:_CLASSES_SHOWN]
    ]
    return Table(
        ["dataset", "class", "level", "test rows", "recall at 0", "recall there"], rows, names=2
    )


def corpora(results: Results) -> Table:
    clean = results.by_method[results.by_method["evaluation"] == "clean"]
    best = clean.dropna(subset="accuracy").groupby("dataset")["accuracy"].max()
    rows = []
    for name, corpus in results.plan.corpora.items():
        accuracy = best.get(name, 0.5)
        margins = (sampling_margin(each, corpus.test.documents) for each in (accuracy, 0.5))
        counts = (len(corpus.classes), corpus.train.documents, corpus.test.documents)
        split = _SPLITS[corpus.split]
        spread = " to ".join(dict.fromkeys(f"± {margin:.3f}" for margin in margins))
        rows.append([name, split, *(f"{count:,}" for count in counts), spread])
    header = ["dataset", "split", "classes", "training rows", "test rows", "test sampling error"]
    return Table(header, rows, names=2)


def unfinished(results: Results) -> Table:
    rows = [[each.cell.title, each.status, each.error] for each in results.unfinished]
    return Table(["cell", "status", "cause"], rows, names=3)


def warnings(results: Results) -> Table:
    rows = [
        [cell_result.cell.title, warning]
        for cell_result in results.cells
        for warning in _in_order(
            result.warning for result in cell_result.evaluations if result.warning
        )
    ]
    return Table(["cell", "warning"], rows, names=2)


def _in_order(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
