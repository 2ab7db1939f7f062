"""The summary of `stress`."""

from dataclasses import asdict

from sweep.analysis.stress.findings import StressFindings
from sweep.cli.display import console
from sweep.cli.ending import Summary
from sweep.cli.next_step import near
from sweep.cli.summaries.layout import print_findings, print_top_of_table
from sweep.output.folder import Folder
from sweep.report.stress.sentences import sentences, verdict, warnings
from sweep.report.stress.tables import ranking
from sweep.report.table import Table


def stress_summary(found: StressFindings, folder: Folder) -> Summary:
    def show() -> None:
        console().print("\nThe noises, the most harmful first. In brackets is a 95% interval.")
        print_top_of_table(_narrow(ranking(found)))
        title = f"{found.test.model} on {found.test.file}"
        print_findings(title, [*warnings(found), *sentences(found)])
        console().print(f"Report   {near(folder.report)}")
        console().print(f"Table    {near(folder.results)}")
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
    return Summary(show, figures, {"report.html": folder.report, "results.csv": folder.results})


def _narrow(table: Table) -> Table:
    """Leave out the columns for which 80 characters have no room."""
    wide = ("measured rate", "texts changed")
    return table.with_columns([n for n, x in enumerate(table.header) if x not in wide], names=0)
