"""The command `audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

import sweep
from sweep.cli.completion import model_kinds
from sweep.cli.ending import Ending, Summary, gives_findings
from sweep.cli.next_step import NextStep, checking, typed
from sweep.cli.option_groups import READING, Given, with_shared_options
from sweep.cli.options import Json, LabelledFile, Settings, default_folder

if TYPE_CHECKING:
    from sweep.questions.audit.record import Figures
    from sweep.questions.audit.result import AuditResult


@gives_findings
@with_shared_options()
def audit(
    context: Context,
    file: LabelledFile,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The output folder. By default out/audit-of-NAME.")
    ] = None,
    *,
    answers: Given,
    model: Annotated[
        list[str] | None,
        Option(
            metavar="KIND",
            help="The model to score. By default svm. Repeat it to compare.",
            autocompletion=model_kinds,
        ),
    ] = None,
    predictions: Annotated[
        list[str] | None,
        Option(metavar="COL", help="A column of predictions to score. Repeat it to compare."),
    ] = None,
    settings: Settings = None,
    as_json: Json = False,
    file_options: Given,
    where: Given,
) -> Ending:
    """Find wrong labels, and learn a model's true accuracy.

    The first run lists the suspects, and draws a random sample for you to label. Give your labels
    to the second run as --checked.

    Examples:
        noisesweep audit tickets.csv
        noisesweep audit tickets.csv --checked tickets-check-filled.csv
    """
    result = sweep.audit(
        file,
        out=out or default_folder("audit of {}", file),
        models=[*dict.fromkeys(model or ["svm"])],
        predictions=predictions or (),
        settings=settings or (),
        **answers,
        **where,
        **file_options,
    )
    summary = _summary(result)
    return Ending(summary, _next_step(context, file, result.figures, summary.files["check.html"]))


def _summary(result: "AuditResult") -> Summary:
    from sweep.cli.summaries.layout import checking_summary, print_top_of_table
    from sweep.questions.audit.page import FIGURES_FILE, scores_table
    from sweep.questions.audit.sentences import next_steps, outline

    figures, record = result.figures, result.record
    return checking_summary(
        record.file,
        outline(figures),
        list(next_steps(record, in_python=False)),
        lambda: print_top_of_table(scores_table(figures)),
        figures.model_dump(mode="json", exclude_none=True),  # as in audit.json
        [result.report, result.report.with_name(FIGURES_FILE)],
        record.review_files,
    )


def _next_step(context: Context, file: Path, figures: "Figures", page: Path) -> NextStep:
    if not figures.check or figures.check.skipped:
        return checking(context, file, page)
    if (wrong := figures.label_error_rate) and wrong.estimate:
        options = typed(context, [*READING, "out", "address", "tracking_uri"])
        return NextStep(
            "Next, repair the labels and train a model on them:", ["repair", file, *options]
        )
    return NextStep(
        "Next, see what noise would do to a model of this data:",
        ["run", "--data", file, *typed(context, READING)],
    )
