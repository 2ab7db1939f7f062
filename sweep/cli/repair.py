"""The command `repair` and its options."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from sweep.cli.display import Display
from sweep.cli.file_options import FileOptions, with_file_options
from sweep.cli.options import Address, Settings, Store, Tracking
from sweep.errors import CellsFailed


@with_file_options()
def repair(
    file: Annotated[Path, Argument(metavar="FILE", help="Texts with labels that you distrust.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="By default the audit's, out/audit-of-NAME.")
    ] = None,
    checked: Annotated[Path | None, Option(metavar="FILE", help="check.csv, filled in.")] = None,
    fixes: Annotated[
        Path | None, Option(metavar="FILE", help="next.csv or suspects.csv, filled in.")
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="KIND", help="By default ngram-svm or svm. Repeat it to choose among more."),
    ] = None,
    settings: Settings = None,
    new_class: Annotated[
        list[str] | None, Option(metavar="NAME", help="A class that only your answers have.")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", min=1, help="Rows to check: 200.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Of the folds and the sample.")] = None,
    *,
    file_options: FileOptions,
    address: Address = None,
    store: Store = None,
    tracking_uri: Tracking = None,
) -> None:
    """Repair the labels from a few checked rows, and save a model that is trained on them."""
    from sweep.commands.workspace import open_workspace
    from sweep.output.folder import Folder, default_path
    from sweep.study.loading import load_table
    from sweep.study.repair_request import RepairRequest

    request = RepairRequest(
        load_table(file, **file_options),
        tuple(dict.fromkeys(model or ())),
        sample,
        seed,
        checked,
        fixes,
        new_classes=tuple(new_class or ()),
        settings=tuple(settings or ()),
    )
    folder = Folder(out or default_path(f"audit of {request.entry.name}"), store)
    with Display() as display, open_workspace(folder, display, address, tracking_uri) as workspace:
        from sweep.cli.summary import print_repair
        from sweep.commands.repair import run_repair

        try:
            found = run_repair(request, workspace)
        except CellsFailed:
            raise typer.Exit(1) from None  # each failure has been shown
    print_repair(found.record, folder)
