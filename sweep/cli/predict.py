"""The command `predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from sweep.cli.next_step import NextStep, typed
from sweep.cli.option_groups import READING, Given, with_shared_options
from sweep.display import Display


@with_shared_options(without=["id", "label"])
def predict(
    context: Context,
    model: Annotated[
        Path, Argument(metavar="MODEL", help="The folder of a model that repair or run saved.")
    ],
    file: Annotated[Path, Argument(metavar="FILE", help="The texts to label.")],
    out: Annotated[
        Path | None, Option(metavar="CSV", help="The file to write. By default, standard output.")
    ] = None,
    precision: Annotated[
        float | None,
        Option(
            metavar="P",
            help="Hold back unsure labels, so that this share of the rest is right, as in 0.95.",
        ),
    ] = None,
    *,
    file_options: Given,
) -> None:
    """Label new texts with a saved model.

    Examples:
        noisesweep predict out/audit-of-tickets/model new.csv --out labelled.csv
        noisesweep predict out/audit-of-tickets/model new.csv --precision 0.95
    """
    from sweep.running.compiling import explaining_compilation
    from sweep.study.loading import load_table
    from sweep.tools.predict import predict_file

    with explaining_compilation(display := Display()):
        columns = predict_file(model, load_table(file, **file_options), out, display, precision)
    if out:
        display.note(f"The predictions are in {out}.")
    words: list[str | Path] = ["stress", model, file, "--no-labels"]
    words += [word for column in columns for word in ("--text", column)]
    words += typed(context, {*READING} - {"text"})
    NextStep("Next, see how many of these labels noise would change:", words).show(stderr=True)
