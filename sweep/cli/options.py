"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Dir = Annotated[Path, Argument(metavar="DIR", help="A study's output folder.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key. May be repeated.")
]
Address = Annotated[
    str | None,
    Option(envvar="NOISESWEEP_ADDRESS", help="A Ray cluster, or local to force Ray here."),
]
Store = Annotated[
    str | None,
    Option(metavar="URI", envvar="NOISESWEEP_STORE", help="The store, in place of DIR/store."),
]
Tracking = Annotated[
    str | None,
    Option(
        metavar="URI", envvar="NOISESWEEP_TRACKING_URI", help="MLflow, in place of DIR/mlflow.db."
    ),
]
Kind = Annotated[str, Option("--noise", metavar="KIND", help="See `noisesweep list`.")]
Level = Annotated[float, Option(metavar="P", help="From 0 to 1.")]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same noise.")]


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [])}
