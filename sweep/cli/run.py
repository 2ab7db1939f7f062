"""The command `run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

import sweep
from sweep.cli.completion import studies
from sweep.cli.ending import Ending, gives_findings
from sweep.cli.next_step import NextStep, browsing, typed, typed_but
from sweep.cli.option_groups import READING, Given, with_shared_options
from sweep.cli.options import Json, Settings, given
from sweep.display import Display
from sweep.errors import BadInput

if TYPE_CHECKING:
    from sweep.study.schema import Study


def _testing(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel="Testing, with --data")


@gives_findings
@with_shared_options()
def run(
    context: Context,
    study: Annotated[
        str | None,
        Argument(
            metavar="STUDY",
            help="A YAML file, or the name of a preset such as demo.",
            autocompletion=studies,
        ),
    ] = None,
    data: Annotated[
        Path | None, Option(metavar="FILE", help="Run a ready-made study on this file.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The output folder. By default out/NAME.")
    ] = None,
    settings: Settings = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what would be computed, and its time and memory.")
    ] = False,
    as_json: Json = False,
    *,
    file_options: Given,
    true_label: Annotated[str | None, _testing("COL", "Score on this column of labels.")] = None,
    test: Annotated[Path | None, _testing("FILE", "Score on this file.")] = None,
    split_by_date: Annotated[
        str | None, _testing("COL", "Score on the rows that are newest by this column.")
    ] = None,
    date_format: Annotated[
        str | None, _testing("FORM", "How those dates are written, such as %d/%m/%Y.")
    ] = None,
    split_by_group: Annotated[
        str | None, _testing("COL", "Keep rows that share this value on one side of the split.")
    ] = None,
    where: Given,
) -> Ending:
    """Train models on data with more and more noise, and compare them.

    Give a study, or your own file as --data. Running again computes only what is new.

    Examples:
        noisesweep run demo
        noisesweep run --data tickets.csv --text body --label queue
        noisesweep run study.yaml --set 'seeds=[0,1,2]' --dry-run
    """
    keys = file_options | given(true_label=true_label, test=test, date_format=date_format)
    keys |= given(split_by_date=split_by_date, split_by_group=split_by_group)
    loaded = _study(study, data, keys, settings or [])
    from sweep.store.folder import Folder, default_path

    folder = Folder(out or default_path(loaded.name), where.get("store"))
    again: list[str | Path] = ["run", *filter(None, [study]), *typed_but(context, "dry_run")]
    if dry_run:
        from sweep.cli.summaries.dry_run import dry_run_summary
        from sweep.questions.run.dry_run import dry_run as look_ahead

        with Display() as display:
            outlook = look_ahead(loaded, folder, display, where.get("cpus"))
        return Ending(dry_run_summary(outlook), NextStep("Next, run the study:", again))
    result = sweep.run_study(loaded, out=folder.path, **where)
    from sweep.cli.summaries.study import study_summary

    summary = study_summary(result, folder, where.get("tracking_uri"))
    if result.failures:
        return Ending(summary, NextStep("Next, mend the cause and run again:", again), status=1)
    if data and not true_label:
        audit: list[str | Path] = ["audit", data, *typed(context, READING)]
        return Ending(summary, NextStep("Next, find out how many of your labels are wrong:", audit))
    return Ending(summary, browsing(folder.path))


def _study(
    study: str | None, data: Path | None, keys: dict[str, Any], settings: list[str]
) -> "Study":
    """Load the study that was named, or make one of the file. `keys` describe that file."""
    from sweep.questions.run.default_study import study_of
    from sweep.study.loading import load_study, load_table

    if data and not study:
        return load_study(study_of(load_table(data).name, {"path": data, **keys}), settings)
    if not study or data:
        raise BadInput("Give either a study or --data FILE.")
    if keys:
        option = min(keys).replace("_", "-")
        raise BadInput(f"--{option} is for --data. In a study, give the dataset {min(keys)}:.")
    return load_study(study, settings)
