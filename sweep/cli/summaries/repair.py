"""What the terminal shows at the end of a repair."""

from dataclasses import replace

from sweep.checking.estimates import shown
from sweep.cli.ending import Summary
from sweep.cli.summaries.layout import checking_summary, print_table
from sweep.display import console
from sweep.pages.table import Table
from sweep.questions.repair import sentences as words
from sweep.questions.repair.page import FIGURES_FILE, class_scores
from sweep.questions.repair.result import RepairResult

_MOST_CLASSES = 8


def repair_summary(result: RepairResult) -> Summary:
    record, figures = result.record, result.figures
    written = [result.report, result.report.with_name(FIGURES_FILE), result.model]
    fields = figures.model_dump(mode="json")  # as in repair.json

    def print_scores() -> None:
        if not (figures.is_shown and figures.changes) or figures.is_baseline:
            return
        rows = [
            [name, f"{x.before.estimate:.1%}", shown(x.after), words.points(x.gain)]
            for name, x in figures.changes.items()
        ]
        print_table(Table(["true score", "before", "after", "gain"], rows, names=1))
        if (classes := class_scores(figures)).rows:
            print_table(replace(classes, rows=classes.rows[:_MOST_CLASSES]))
        if (more := len(classes.rows) - _MOST_CLASSES) > 0:
            console().print(f"These classes gained least. The report has {more:,} more.\n")

    said = words.outline(figures), list(words.next_steps(record, in_python=False))
    return checking_summary(record.file, *said, print_scores, fields, written, record.review_files)
