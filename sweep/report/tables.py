"""The report's tables, as text that the page and the terminal both can show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sweep.results.outcomes import Results
from sweep.results.statistics import Estimate, Point, sampling_margin

MISSING = "missing"
_SPLITS = {
    "published": "published",
    "stratified": "70/30, stratified",
    "file": "your test file",
    "date": "the newest 30%",
    "group": "70/30, by group",
}


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    names: int  # how many columns on the left hold names; the others hold figures

    @property
    def blanked(self) -> list[list[str]]:
        """The rows, without names that only repeat the row above."""
        rows = [list(row) for row in self.rows]
        for row, above in zip(rows[1:], self.rows, strict=False):
            for column in range(self.names):
                if row[column] != above[column]:
                    break
                row[column] = ""
        return rows


def shown(estimate: Estimate | None, digits: int) -> str:
    if estimate is None:
        return MISSING
    mean = f"{estimate.mean:z.{digits}f}".replace("-", "−")
    return mean if estimate.margin is None else f"{mean} ± {estimate.margin:.{digits}f}"


def accuracies(points: Sequence[Point]) -> Table:
    lines = _in_order(line for point in points for line in point.scores)
    rows = [
        [point.dataset, point.model, point.noise, f"{point.level:g}"]
        + [shown(point.scores[line], 3) if line in point.scores else "" for line in lines]
        for point in points
    ]
    return Table(["dataset", "model", "noise", "level", *lines], rows, names=3)


def slopes_and_gains(points: Sequence[Point]) -> Table:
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


def measured_noise(points: Sequence[Point]) -> Table:
    """For the points of one kind of noise. Models share their noised sets."""
    names = _in_order(name for point in points if point.level for name in point.rates)
    by_seeds = sorted(points, key=lambda point: point.seeds - point.unfinished)
    fullest = {(point.dataset, point.level): point.rates for point in by_seeds}
    rows = [
        [dataset, f"{level:g}"] + [f"{fullest[dataset, level].get(name, 0):.1%}" for name in names]
        for dataset, level in dict.fromkeys((point.dataset, point.level) for point in points)
        if level and fullest[dataset, level]
    ]
    return Table(["dataset", "level", *(name.replace("_", " ") for name in names)], rows, names=1)


def corpora(results: Results) -> Table:
    clean = results.table[results.table["evaluation"] == "clean"]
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
        [outcome.cell.title, warning]
        for outcome in results.outcomes
        for warning in _in_order(result.warning for result in outcome.results if result.warning)
    ]
    return Table(["cell", "warning"], rows, names=2)


def _in_order(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
