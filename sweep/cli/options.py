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
Text = Annotated[
    list[str] | None,
    Option(metavar="COL", help="The column of texts, if not obvious. Repeat it to join several."),
]
Label = Annotated[str | None, Option(metavar="COL", help="The column of labels, if not obvious.")]
Id = Annotated[str | None, Option("--id", metavar="COL", help="Your own column of ids.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The file's, if not UTF-8.")]
HeaderRow = Annotated[
    int | None, Option(metavar="N", min=0, help="The header's row, from 1; 0 if there is none.")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="Of a workbook that has several.")]


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [])}
