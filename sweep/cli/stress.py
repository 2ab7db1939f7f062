"""The command `stress`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from sweep.cli.display import Display
from sweep.cli.file_options import FileOptions, with_file_options
from sweep.cli.options import Address, Settings, Store, Tracking
from sweep.errors import CellsFailed

_MODEL = (
    "A saved or MLflow model, module:function, a Hugging Face classifier's name or folder, or a "
    "pickle or joblib file. Loading a pickle runs its code, so use only one that you trust."
)
_GATE_FAILED = 3


@with_file_options(without=["id"])
def stress(
    model: Annotated[str, Argument(metavar="MODEL", help=_MODEL)],
    file: Annotated[Path, Argument(metavar="FILE", help="Texts, with or without labels.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="By default out/stress-of-...")] = None,
    noise: Annotated[
        list[str] | None, Option(metavar="KIND", help="By default seven kinds. May be repeated.")
    ] = None,
    level: Annotated[
        list[float] | None, Option(metavar="P", help="By default each kind's own. May be repeated.")
    ] = None,
    classes: Annotated[
        list[str] | None,
        Option("--class", metavar="FROM=TO", help="The file's name for a class of the model."),
    ] = None,
    max_drop: Annotated[
        float | None, Option(metavar="POINTS", help="Exit with 3 if any noise costs more.")
    ] = None,
    no_labels: Annotated[bool, Option("--no-labels", help="Take no column for labels.")] = False,
    settings: Settings = None,
    *,
    file_options: FileOptions,
    address: Address = None,
    store: Store = None,
    tracking_uri: Tracking = None,
) -> None:
    """Test a model that you already have under noise, without training it."""
    from sweep.commands.workspace import open_workspace
    from sweep.output.folder import Folder, default_path
    from sweep.study.loading import load_table
    from sweep.study.stress_request import StressRequest, class_pairs

    request = StressRequest(
        model=model,
        entry=load_table(file, **file_options),
        noises=tuple(dict.fromkeys(noise or ())),
        levels=tuple(level or ()),
        classes=class_pairs(classes or []),
        max_drop=max_drop,
        settings=tuple(settings or ()),
        use_labels=not no_labels,
    )
    default = default_path(request.study.name)  # which checks the request, before any import
    folder = Folder(out or default, store)
    with Display() as display, open_workspace(folder, display, address, tracking_uri) as workspace:
        from sweep.cli.summary import print_stress
        from sweep.commands.stress import run_stress

        try:
            result = run_stress(request, workspace)
        except CellsFailed:
            raise typer.Exit(1) from None  # each failure has been shown
    print_stress(result, folder)
    raise typer.Exit(_GATE_FAILED if result.passed is False else 0)
