"""The command `stress`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from sweep.cli.completion import noise_kinds
from sweep.cli.display import Display
from sweep.cli.ending import Ending, gives_findings
from sweep.cli.file_options import READING, FileOptions, with_file_options
from sweep.cli.next_step import NextStep, browsing, typed
from sweep.cli.options import Address, Json, Settings, Store, Tracking

_MODEL = (
    "A saved or MLflow model, module:function, a Hugging Face classifier's name or folder, or a "
    "pickle or joblib file. Loading a pickle runs its code, so use only one that you trust."
)
_NOTHING_TESTED = 2  # as for any other fault of the input
_ABOVE_LIMIT = 3


@gives_findings
@with_file_options(without=["id"])
def stress(
    context: Context,
    model: Annotated[str, Argument(metavar="MODEL", help=_MODEL)],
    file: Annotated[Path, Argument(metavar="FILE", help="Texts, with or without labels.")],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The output folder. By default one under out/."),
    ] = None,
    noise: Annotated[
        list[str] | None,
        Option(
            metavar="KIND",
            help="A kind of noise. By default seven common ones. May be repeated.",
            autocompletion=noise_kinds,
        ),
    ] = None,
    level: Annotated[
        list[float] | None,
        Option(
            metavar="P",
            help="How much noise, from 0 to 1. By default each kind has its own. May be repeated.",
        ),
    ] = None,
    classes: Annotated[
        list[str] | None,
        Option("--class", metavar="FROM=TO", help="The file's name for a class of the model."),
    ] = None,
    max_drop: Annotated[
        float | None,
        Option(
            metavar="POINTS", help="Exit with status 3 if a noise costs more points of accuracy."
        ),
    ] = None,
    no_labels: Annotated[bool, Option("--no-labels", help="Take no column for labels.")] = False,
    settings: Settings = None,
    as_json: Json = False,
    *,
    file_options: FileOptions,
    address: Address = None,
    store: Store = None,
    tracking_uri: Tracking = None,
) -> Ending:
    """Test a model that you already have under noise. Nothing is trained.

    Examples:
        noisesweep stress model.joblib held-out.csv
        noisesweep stress model.joblib held-out.csv --noise typos --max-drop 5
    """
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
        from sweep.cli.summaries.stress import stress_summary
        from sweep.commands.stress import run_stress

        found = run_stress(request, workspace)
    worst, next_step = found.damages[0], browsing(folder.path)
    # `preview` could not repeat a noise that --set has changed, nor ignore a column of labels.
    if worst.noise in noise_kinds() and not (settings or no_labels):
        words: list[str | Path] = ["preview", "--noise", worst.noise, "--level", str(worst.level)]
        next_step = NextStep(
            f"Next, see what {worst.noise} at {worst.level:g} does to your texts:",
            [*words, "--data", file, *typed(context, READING)],
        )
    status = 0
    if found.passed is False:
        status = _ABOVE_LIMIT if found.is_above_limit else _NOTHING_TESTED
    return Ending(stress_summary(found, folder), next_step, status)
