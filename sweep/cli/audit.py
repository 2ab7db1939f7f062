"""The command `audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from sweep.cli.completion import model_kinds
from sweep.cli.display import Display
from sweep.cli.ending import Ending, gives_findings
from sweep.cli.file_options import READING, FileOptions, with_file_options
from sweep.cli.next_step import NextStep, checking, typed
from sweep.cli.options import (
    Address,
    Checked,
    Json,
    LabelledFile,
    NewClasses,
    Sample,
    SampleSeed,
    Settings,
    Store,
    Tracking,
)

if TYPE_CHECKING:
    from sweep.store.audits import Figures


@gives_findings
@with_file_options()
def audit(
    context: Context,
    file: LabelledFile,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The output folder. By default out/audit-of-NAME.")
    ] = None,
    checked: Checked = None,
    fixes: Annotated[
        Path | None, Option(metavar="FILE", help="suspects.csv, with the labels corrected.")
    ] = None,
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
    new_class: NewClasses = None,
    sample: Sample = None,
    seed: SampleSeed = None,
    as_json: Json = False,
    *,
    file_options: FileOptions,
    address: Address = None,
    store: Store = None,
    tracking_uri: Tracking = None,
) -> Ending:
    """Find wrong labels, and learn a model's true accuracy.

    The first run lists the suspects, and draws a random sample for you to label. Give your labels
    to the second run as --checked.

    Examples:
        noisesweep audit tickets.csv
        noisesweep audit tickets.csv --checked check-filled.csv
    """
    from sweep.commands.workspace import open_workspace
    from sweep.output.folder import Folder, default_path
    from sweep.study.audit_request import AuditRequest
    from sweep.study.loading import load_table
    from sweep.study.round import Round

    request = AuditRequest(
        load_table(file, **file_options),
        tuple(dict.fromkeys(model or ["svm"])),
        Round(checked, fixes, tuple(new_class or ()), sample, seed),
        predictions=tuple(predictions or ()),
        settings=tuple(settings or ()),
    )
    folder = Folder(out or default_path(f"audit of {request.entry.name}"), store)
    with Display() as display, open_workspace(folder, display, address, tracking_uri) as workspace:
        from sweep.cli.summaries.labels import audit_summary
        from sweep.commands.audit import run_audit

        record = run_audit(request, workspace).record
    summary = audit_summary(record, folder)
    return Ending(summary, _next_step(context, file, record.figures, summary.files["check.html"]))


def _next_step(context: Context, file: Path, figures: "Figures", page: Path) -> NextStep:
    if not figures.check or figures.check.skipped:
        return checking(context, file, page)
    if (wrong := figures.label_error_rate) and wrong.estimate and not figures.left_out:
        options = typed(context, [*READING, "out", "address", "tracking_uri"])
        return NextStep(
            "Next, repair the labels and train a model on them:", ["repair", file, *options]
        )
    return NextStep(
        "Next, see what noise would do to a model of this data:",
        ["run", "--data", file, *typed(context, READING)],
    )
