"""The command `repair` and its options."""

from pathlib import Path
from typing import Annotated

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


@gives_findings
@with_file_options()
def repair(
    context: Context,
    file: LabelledFile,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The output folder. By default the audit's, out/audit-of-NAME."),
    ] = None,
    checked: Checked = None,
    fixes: Annotated[
        Path | None, Option(metavar="FILE", help="next.csv or suspects.csv, filled in.")
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(
            metavar="KIND",
            help="The model to train. By default ngram-svm or svm. Repeat it to choose among more.",
            autocompletion=model_kinds,
        ),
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
    """Repair the labels, train a model on them, and measure the gain.

    It learns from the rows that you have checked, here or in an audit in the same folder.

    Examples:
        noisesweep repair tickets.csv --checked check-filled.csv
        noisesweep repair tickets.csv --fixes next-filled.csv --model encoder
    """
    from sweep.commands.workspace import open_workspace
    from sweep.output.folder import Folder, default_path
    from sweep.study.loading import load_table
    from sweep.study.repair_request import RepairRequest
    from sweep.study.round import Round

    request = RepairRequest(
        load_table(file, **file_options),
        tuple(dict.fromkeys(model or ())),
        Round(checked, fixes, tuple(new_class or ()), sample, seed),
        settings=tuple(settings or ()),
    )
    folder = Folder(out or default_path(f"audit of {request.entry.name}"), store)
    with Display() as display, open_workspace(folder, display, address, tracking_uri) as workspace:
        from sweep.cli.summaries.labels import repair_summary
        from sweep.commands.repair import run_repair

        summary = repair_summary(run_repair(request, workspace).record, folder)
    if page := summary.files.get("check.html"):  # there is one while the sample has open rows
        return Ending(summary, checking(context, file, page))
    held_out = f"held-out-{file.name}"
    next_step = NextStep(
        "Next, test the saved model under noise. Save rows that it was not trained on,\n"
        f"with labels that you have checked, in a file such as {held_out}. Then run:",
        ["stress", folder.model, held_out, *typed(context, {*READING} - {"id"})],
    )
    return Ending(summary, next_step)
