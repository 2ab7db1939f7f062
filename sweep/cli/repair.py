"""The command `repair` and its options."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

import sweep
from sweep.cli.completion import model_kinds
from sweep.cli.ending import Ending, Summary, gives_findings
from sweep.cli.next_step import NextStep, checking, typed
from sweep.cli.option_groups import READING, Given, with_shared_options
from sweep.cli.options import Json, LabelledFile, Settings, default_folder
from sweep.display import console

if TYPE_CHECKING:
    from sweep.questions.repair.result import RepairResult

_MOST_CLASSES = 8


@gives_findings
@with_shared_options()
def repair(
    context: Context,
    file: LabelledFile,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The output folder. By default the audit's, out/audit-of-NAME."),
    ] = None,
    *,
    answers: Given,
    model: Annotated[
        list[str] | None,
        Option(
            metavar="KIND",
            help="The model to train. By default ngram-svm or svm. Repeat it to choose among more.",
            autocompletion=model_kinds,
        ),
    ] = None,
    metric: Annotated[
        str, Option(metavar="NAME", help="What to aim at: accuracy, or macro_f1 for rare classes.")
    ] = "accuracy",
    settings: Settings = None,
    as_json: Json = False,
    file_options: Given,
    where: Given,
) -> Ending:
    """Repair the labels, train a model on them, and measure the gain.

    It learns from the rows that you have checked, here or in an audit in the same folder.

    Examples:
        noisesweep repair tickets.csv --checked tickets-check-filled.csv
        noisesweep repair tickets.csv --fixes tickets-next-filled.csv --model encoder
    """
    result = sweep.repair(
        file,
        out=out or default_folder("audit of {}", file),
        models=[*dict.fromkeys(model or ())],
        metric=metric,
        settings=settings or (),
        **answers,
        **where,
        **file_options,
    )
    summary = _summary(result)
    if page := summary.files.get("check.html"):  # there is one while the sample has open rows
        return Ending(summary, checking(context, file, page))
    held_out = f"held-out-{file.name}"
    labels = file_options.get("label", ())
    has_sources = len(labels) > 1 or any("*" in each for each in labels)
    not_there = {"id", "annotator", *["label"] * has_sources}
    next_step = NextStep(
        "Next, test the saved model under noise. Save rows that it was not trained on,\n"
        f"with labels that you have checked, in a file such as {held_out}. Then run:",
        ["stress", result.model, held_out, *typed(context, {*READING} - not_there)],
    )
    return Ending(summary, next_step)


def _summary(result: "RepairResult") -> Summary:
    from sweep.checking.estimates import shown
    from sweep.cli.summaries.layout import checking_summary, print_table
    from sweep.pages.table import Table
    from sweep.questions.repair import sentences as words
    from sweep.questions.repair.page import FIGURES_FILE, class_scores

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
