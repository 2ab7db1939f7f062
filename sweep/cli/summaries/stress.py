"""The summary of `stress`."""

from dataclasses import asdict

from sweep.cli.ending import Summary
from sweep.cli.next_step import near
from sweep.cli.summaries.layout import print_findings, print_top_of_table
from sweep.display import console
from sweep.pages.table import Table
from sweep.questions.stress.result import StressResult
from sweep.questions.stress.sentences import sentences, verdict, warnings
from sweep.questions.stress.tables import ranking


def stress_summary(found: StressResult) -> Summary:
    results = found.report.with_name("results.csv")

    def show() -> None:
        console().print("\nThe noises, the most harmful first. In brackets is a 95% interval.")
        print_top_of_table(_narrow(ranking(found)))
        title = f"{found.test.model} on {found.test.file}"
        print_findings(title, [*warnings(found), *sentences(found)])
        console().print(f"Report   {near(found.report)}")
        console().print(f"Table    {near(results)}")
        if gate := verdict(found):
            console().print(f"\n{gate}", style="green" if found.passed else "red")

    figures = {
        "model": found.test.model,
        "rows": found.rows,
        "accuracy": found.accuracy and asdict(found.accuracy),
        "drop": found.drop,
        "max_drop": found.test.max_drop,
        "passed": found.passed,
        "untested": found.untested,
        "damages": [*map(asdict, found.damages)],
        "classes": [*map(asdict, found.classes)],
        "warnings": [*warnings(found)],
        "findings": sentences(found),
    }
    return Summary(show, figures, {"report.html": found.report, "results.csv": results})


def _narrow(table: Table) -> Table:
    """Leave out the columns for which 80 characters have no room."""
    wide = ("measured rate", "texts changed")
    return table.with_columns([n for n, x in enumerate(table.header) if x not in wide], names=0)
