"""Tables of what went wrong while the cells were computed, for any report."""

from sweep.pages.table import Table
from sweep.results.cells import Results


def unfinished_cells(results: Results) -> Table:
    """Give the cells that failed or have not run, with the cause."""
    rows = [[each.cell.title, each.status, each.error] for each in results.unfinished]
    return Table(["cell", "status", "cause"], rows, names=3)


def model_warnings(results: Results) -> Table:
    """Give the warnings that models and remedies raised in each cell."""
    rows = [
        [each.cell.title, warning]
        for each in results.cells
        for warning in dict.fromkeys(result.warning for result in each.evaluations)
        if warning
    ]
    return Table(["cell", "warning"], rows, names=2)
