"""The commands that tell what a study can name, or get it: `list`, `fetch` and `schema`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sweep.cli.completion import catalogue_names
from sweep.cli.next_step import NextStep
from sweep.display import Display, console


def list_all() -> None:
    """List the noise kinds, models, datasets, vectors and presets.

    Examples:
        noisesweep list
    """
    from sweep.cli.summaries.listing import print_listing

    print_listing()
    words: list[str | Path] = ["preview", "--noise", "typos", "--level", "0.1"]
    NextStep("Next, see what a kind of noise does to a few texts:", words).show()


def fetch(
    name: Annotated[
        str,
        Argument(
            metavar="NAME",
            help="A dataset or word vectors. `noisesweep list` shows all.",
            autocompletion=catalogue_names,
        ),
    ],
    source: Annotated[
        Path | None,
        Option("--from", metavar="PATH", help="Use this copy of yours, and download nothing."),
    ] = None,
) -> None:
    """Download a dataset or word vectors into the cache.

    Examples:
        noisesweep fetch glove-100d
        noisesweep fetch glove-100d --from glove.6B.zip
    """
    from sweep.data.catalogue.fetching import fetch_named
    from sweep.data.catalogue.items import CATALOGUE, VectorsItem

    with Display() as display:
        paths = fetch_named(name, source, display)
    console().print("\n".join(map(str, paths)) or f"{name} is at hand already.")
    if isinstance(CATALOGUE.get(name), VectorsItem):
        step = NextStep(f"Next, give a model `vectors: {name}`. To see the models:", ["list"])
    else:
        words: list[str | Path] = ["run", "demo", "--set", f"datasets={name}"]
        words += ["--out", Path("out", name), "--dry-run"]
        step = NextStep("Next, see what the demo's study would compute on it:", words)
    step.show(stderr=True)


def schema() -> None:
    """Print the JSON Schema of a study file, for an editor.

    Examples:
        noisesweep schema > study.schema.json
    """
    from sweep.study.json_schema import json_schema

    print(json_schema())
    sentence = "Next, give this schema to your editor, write study.yaml, and check it:"
    NextStep(sentence, ["run", "study.yaml", "--dry-run"]).show(stderr=True)
