"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from sweep.cli.completion import noise_kinds

_WHERE = "Where the work runs and is kept"

Dir = Annotated[Path, Argument(metavar="DIR", help="The output folder of an earlier command.")]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a key of the study, a model or a noise. May be repeated.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print the findings as JSON, and nothing else.")]

Address = Annotated[
    str | None,
    Option(
        metavar="HOST:PORT",
        envvar="NOISESWEEP_ADDRESS",
        help='A running Ray cluster, or "local" to force Ray on this machine.',
        rich_help_panel=_WHERE,
    ),
]
Cpus = Annotated[
    int | None,
    Option(metavar="N", min=1, help="The most cores to use.", rich_help_panel=_WHERE),
]
Store = Annotated[
    str | None,
    Option(
        metavar="URI",
        envvar="NOISESWEEP_STORE",
        help="Where all that is computed is kept. By default DIR/store.",
        rich_help_panel=_WHERE,
    ),
]
Tracking = Annotated[
    str | None,
    Option(
        metavar="URI",
        envvar="NOISESWEEP_TRACKING_URI",
        help="An MLflow server or database. By default DIR/mlflow.db.",
        rich_help_panel=_WHERE,
    ),
]
SendTexts = Annotated[
    bool,
    Option(
        "--send-texts",
        envvar="NOISESWEEP_SEND_TEXTS",
        help="Send examples of your texts to that server too.",
        rich_help_panel=_WHERE,
    ),
]

Kind = Annotated[
    str,
    Option(
        "--noise",
        metavar="KIND",
        help="The kind of noise. `noisesweep list` shows all.",
        autocompletion=noise_kinds,
    ),
]
Level = Annotated[float, Option(metavar="P", help="How much noise, from 0 to 1.")]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same noise.")]

LabelledFile = Annotated[
    Path, Argument(metavar="FILE", help="Texts with labels that you distrust.")
]


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [])}


def default_folder(title: str, file: Path) -> Path:
    """Give the output folder for a title such as "audit of {}", with the file's name filled in."""
    from sweep.store.folder import default_path
    from sweep.study.loading import load_table

    return default_path(title.replace("{}", load_table(file).name)[:200])
