"""The summary of `run`."""

from pathlib import Path

from sweep.cli.ending import Summary
from sweep.cli.next_step import near
from sweep.cli.summaries.layout import print_findings, print_top_of_table
from sweep.display import console
from sweep.questions.run.points import accuracies, by_test_level
from sweep.questions.run.result import StudyAnalysis, StudyResult
from sweep.store.folder import Folder
from sweep.wording import counted

_MOST_FAILURES = 10
_MOST_DATASETS = 5


def study_summary(result: StudyResult, folder: Folder, tracking_uri: str | None) -> Summary:
    analysis, results, findings = result.analysis, result.analysis.results, result.findings
    failures = [f"{each.cell.title}: {each.error}" for each in results.unfinished]
    files: dict[str, Path] = {"report.html": folder.report, "results.csv": folder.results}
    if results.saved:
        files["models"] = folder.models

    def show() -> None:
        _print_scores(analysis)
        _print_first_findings(findings)
        _print_failures(failures)
        for title, path in zip(("Report", "Table", "Models"), files.values(), strict=False):
            console().print(f"{title:9}{near(path)}")
        runs = f"the experiment {results.plan.name}" if tracking_uri else near(folder.database)
        console().print(f"MLflow   {runs}")

    figures = {
        "study": results.plan.name,
        "results": results.table.to_dict("records"),
        "failures": failures,
    }
    return Summary(show, figures | {"findings": findings}, files)


def _print_scores(analysis: StudyAnalysis) -> None:
    titled = {
        "Accuracy. The baseline always guesses the commonest class.": accuracies,
        "Accuracy on noisy test text. The level is that of the training rows.": by_test_level,
    }
    console().print()
    for title, table_of in titled.items():
        table = table_of(analysis.points)
        if table.rows:
            has_margins = any("±" in cell for row in table.rows for cell in row[table.names :])
            console().print(title + "\nA ± is a 95% interval over seeds." * has_margins)
            print_top_of_table(table)


def _print_first_findings(by_dataset: dict[str, list[str]]) -> None:
    for name, findings in list(by_dataset.items())[:_MOST_DATASETS]:
        print_findings(name, findings)
    if (more := len(by_dataset) - _MOST_DATASETS) > 0:
        console().print(f"The report has the findings on {counted(more, 'more dataset')}.\n")


def _print_failures(failures: list[str]) -> None:
    if failures:
        title = f"{counted(len(failures), 'cell')} failed. The next run tries again."
        console().print("\n  ".join([title, *failures[:_MOST_FAILURES]]), style="red")
