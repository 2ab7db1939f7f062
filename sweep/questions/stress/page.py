"""Writing the report of `stress` into its folder."""

from collections.abc import Sequence
from typing import Any

from sweep.pages.rendering import rendered
from sweep.pages.table import Table
from sweep.questions.stress import tables
from sweep.questions.stress.findings import StressFindings, StressTest
from sweep.questions.stress.sentences import named, sentences, verdict, warnings
from sweep.results.cells import Results
from sweep.spreadsheet import as_csv
from sweep.stats.intervals import Interval
from sweep.store.folder import Folder
from sweep.study.loading import stored_study


def write_stress_report(results: Results, found: StressFindings | None, folder: Folder) -> None:
    """Without findings, the page lists the cells that did not finish, and no earlier page stays."""
    plan = results.plan
    table = found.table if found else results.table.assign(changed=None)
    folder.write(folder.results, as_csv(table))
    folder.write(folder.study, plan.study)
    page = rendered(
        __name__,
        "page",
        test=StressTest(**plan.details),
        study=stored_study(plan.study),
        notes=[note for corpus in plan.corpora.values() for note in corpus.notes],
        unfinished=results.unfinished,
        **_parts(found) if found else {},
    )
    folder.write(folder.report, page)


def notebook_html(found: StressFindings) -> str:
    """Give the top of the report and its first table as a piece of HTML."""
    title = f"Stress test of {found.test.model} on {found.test.file}"
    return rendered(__name__, "notebook", title=title, **_parts(found))


def _parts(found: StressFindings) -> dict[str, Any]:
    return {
        "found": found,
        "verdict": verdict(found),
        "warnings": list(warnings(found)),
        "sentences": sentences(found),
        "worst": named(found.damages[0]),
        "ranking": _damage_first(tables.ranking(found)),
        "ranking_bars": _bars([each.drop for each in found.damages]),
        "classes": tables.classes(found),
        "class_bars": _bars([each.drop for each in found.classes]),
    }


def _damage_first(ranking: Table) -> Table:
    """Put the figure that ranks the noises beside their names, where a phone shows it."""
    damage = [5, 4, 6] if "accuracy" in ranking.header else [4]
    return ranking.with_columns([0, 1, *damage, 3, 2], names=2)


def _bars(drops: Sequence[Interval]) -> list[tuple[float, ...]]:
    """Give the places of 0, the estimate and the interval's ends, on one scale from 0 to 100."""
    least, most = min(0, *(x.low for x in drops)), max(0.01, *(x.high for x in drops))
    return [
        tuple(round(100 * (x - least) / (most - least), 1) for x in (0, s.estimate, s.low, s.high))
        for s in drops
    ]
