"""Which classes lose most to a kind of noise."""

from typing import NamedTuple

from sweep.analysis.confusion import Confusion
from sweep.analysis.results import Results
from sweep.analysis.robustness import Curves
from sweep.store.plans import Cell
from sweep.store.records import StoredScore


class Recalls(NamedTuple):
    name: str
    documents: int
    before: float
    after: float


def recalls_lost(results: Results, curves: Curves, noise: str) -> list[Recalls]:
    """From level 0 to the highest, over all models and seeds. The worst comes first."""

    def counts(cell: Cell) -> bool:
        is_whole = (cell.method, cell.seed) in curves.complete.index
        return is_whole and (cell.dataset, cell.noise) == (curves.dataset, noise)

    def scores_at(level: float) -> list[StoredScore]:
        return [
            result.scores[0]
            for cell_result in results.cells
            if cell_result.cell.level == level and counts(cell_result.cell)
            for result in cell_result.evaluations
            if result.evaluation.name == curves.evaluation
            and result.evaluation.test_level in (None, level)
        ]

    start, end = scores_at(0), scores_at(curves.levels[noise][-1])
    before, after = Confusion.pooled(start), Confusion.pooled(end)
    found = [
        Recalls(
            name,
            count // len(start),
            *(each.counts[name, name] / count for each in (before, after)),
        )
        for name, count in before.sizes.items()
    ]
    lost = (each for each in found if each.after < each.before)
    return sorted(lost, key=lambda each: each.after - each.before)
