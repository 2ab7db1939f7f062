"""The summary of `run`."""

from pathlib import Path

from sweep.cli.ending import Summary
from sweep.cli.next_step import near
from sweep.cli.summaries.layout import print_outline, print_table
from sweep.display import console
from sweep.questions.run.findings.two_noises import Transfer
from sweep.questions.run.points import by_level, by_test_level
from sweep.questions.run.result import StudyAnalysis, StudyResult
from sweep.store.folder import Folder
from sweep.wording import counted

_MOST_FAILURES = 10
_MOST_DATASETS = 5
_MOST_ROWS = 12


def study_summary(result: StudyResult, folder: Folder, tracking_uri: str | None) -> Summary:
    analysis, results, findings = result.analysis, result.analysis.results, result.findings
    failures = [f"{each.cell.title}: {each.error}" for each in results.unfinished]
    files: dict[str, Path] = {"report.html": folder.report, "results.csv": folder.results}
    if results.saved:
        files["models"] = folder.models

    def show() -> None:
        _print_answers(analysis)
        _print_scores(analysis)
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
    metric = next(iter(analysis.datasets.values())).metric
    score = metric.words[0].upper() + metric.words[1:]
    plain, tested = by_level(analysis.points), by_test_level(analysis.points)
    titled = {
        f"{score}. The baseline always guesses {metric.guess}.": plain,
        f"{score} on noisy test text. The level is that of the training rows.": tested,
    }
    if any((transfers := analysis.found(Transfer)).values()):
        titled[f"{score} under each test noise."] = Transfer.table(transfers)
    for title, table in titled.items():
        if 0 < len(table.rows) <= _MOST_ROWS:  # more would push the answer off the screen
            has_margins = any("±" in cell for row in table.rows for cell in row[table.names :])
            samples = " and samples" * bool(analysis.table["sampled"].notna().any())
            console().print(title + f"\nA ± is a 95% interval over seeds{samples}." * has_margins)
            print_table(table)


def _print_answers(analysis: StudyAnalysis) -> None:
    by_dataset = analysis.outlines
    console().print()
    for name, outline in list(by_dataset.items())[:_MOST_DATASETS]:
        print_outline(name, outline, is_brief=len(by_dataset) > 1)
    if (more := len(by_dataset) - _MOST_DATASETS) > 0:
        console().print(f"The report has the findings on {counted(more, 'more dataset')}.\n")


def _print_failures(failures: list[str]) -> None:
    if failures:
        title = f"{counted(len(failures), 'cell')} failed. The next run tries again."
        console().print("\n  ".join([title, *failures[:_MOST_FAILURES]]), style="red")
