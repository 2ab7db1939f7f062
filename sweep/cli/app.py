"""The commands and their options."""

import atexit
import gc
import io
import signal
import sys
import tempfile
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from sweep.cli.display import Display, console
from sweep.cli.file_options import FileOptions, with_file_options
from sweep.cli.options import (
    Address,
    Dir,
    Kind,
    Level,
    Seed,
    Settings,
    Store,
    Tracking,
    given,
)
from sweep.cli.repair import repair
from sweep.cli.stress import stress
from sweep.engine.scratch import scratch_folder
from sweep.errors import BadInput, CellsFailed, require_own_packages

app = typer.Typer(
    help="Measure what dirty data does to a text classifier.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
@with_file_options()
def run(
    study: Annotated[
        str | None, Argument(metavar="[STUDY]", help="A YAML file, or a preset's name.")
    ] = None,
    data: Annotated[
        Path | None, Option(metavar="FILE", help="Your data, in place of a study.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="By default out/NAME.")] = None,
    settings: Settings = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the cells, and run none.")] = False,
    address: Address = None,
    store: Store = None,
    tracking_uri: Tracking = None,
    *,
    file_options: FileOptions,
    true_label: Annotated[str | None, Option(metavar="COL", help="Score on this column.")] = None,
    test: Annotated[Path | None, Option(metavar="FILE", help="Score on this file.")] = None,
    split_by_date: Annotated[str | None, Option(metavar="COL", help="Test on the newest.")] = None,
    date_format: Annotated[str | None, Option(metavar="FORM", help="Such as %d/%m/%Y.")] = None,
    split_by_group: Annotated[
        str | None, Option(metavar="COL", help="Keep these together.")
    ] = None,
) -> None:
    """Run a study, or what is left of it. The options from --text on describe --data."""
    from sweep.study.default import study_of
    from sweep.study.loading import load_study, load_table

    keys = file_options | given(true_label=true_label, test=test, date_format=date_format)
    keys |= given(split_by_date=split_by_date, split_by_group=split_by_group)
    if data and not study:
        loaded = load_study(study_of(load_table(data).name, {"path": data, **keys}), settings or ())
        from sweep.data.corpus.language import with_letters_of_its_file

        with Display() as display:
            loaded = with_letters_of_its_file(loaded, display)
    elif not study or data:
        raise BadInput("Give either a study or --data FILE.")
    elif keys:
        option = min(keys).replace("_", "-")
        raise BadInput(f"--{option} is for --data. In a study, give the dataset {min(keys)}:.")
    else:
        loaded = load_study(study, settings or ())
    from sweep.commands.workspace import open_workspace
    from sweep.output.folder import Folder, default_path

    folder = Folder(out or default_path(loaded.name), store)
    if dry_run:
        from sweep.cli.summary import print_dry_run
        from sweep.commands.dry_run import dry_run as look_ahead

        with Display() as display:
            outlook = look_ahead(loaded, folder, display)
        print_dry_run(outlook)
        return
    with Display() as display, open_workspace(folder, display, address, tracking_uri) as workspace:
        from sweep.cli.summary import print_study
        from sweep.commands.run import run_study

        analysis = run_study(loaded, workspace)
    print_study(analysis, folder, tracking_uri)
    raise typer.Exit(1 if analysis.results.unfinished else 0)


@app.command()
@with_file_options()
def audit(
    file: Annotated[Path, Argument(metavar="FILE", help="Texts with labels that you distrust.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="By default out/audit-of-NAME.")] = None,
    checked: Annotated[Path | None, Option(metavar="FILE", help="check.csv, filled in.")] = None,
    fixes: Annotated[Path | None, Option(metavar="FILE", help="suspects.csv, corrected.")] = None,
    model: Annotated[
        list[str] | None, Option(metavar="KIND", help="By default svm. Repeat it to compare.")
    ] = None,
    predictions: Annotated[
        list[str] | None,
        Option(metavar="COL", help="A column of predictions to score. Repeat it to compare."),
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
    """Find wrong labels, and learn a model's true accuracy from a few checked rows."""
    from sweep.commands.workspace import open_workspace
    from sweep.output.folder import Folder, default_path
    from sweep.study.audit_request import AuditRequest
    from sweep.study.loading import load_table

    models = tuple(dict.fromkeys(model or ["svm"]))
    entry = load_table(file, **file_options)
    request = AuditRequest(
        entry,
        models,
        sample,
        seed,
        checked,
        fixes,
        new_classes=tuple(new_class or ()),
        predictions=tuple(predictions or ()),
        settings=tuple(settings or ()),
    )
    folder = Folder(out or default_path(f"audit of {request.entry.name}"), store)
    with Display() as display, open_workspace(folder, display, address, tracking_uri) as workspace:
        from sweep.cli.summary import print_audit
        from sweep.commands.audit import run_audit

        try:
            found = run_audit(request, workspace)
        except CellsFailed:
            raise typer.Exit(1) from None  # each failure has been shown
    print_audit(found.record, folder)


app.command()(repair)
app.command()(stress)


@app.command()
def report(
    path: Dir,
    store: Store = None,
    study: Annotated[
        str | None, Option(metavar="NAME", help="Of the store's studies. By default, the last.")
    ] = None,
) -> None:
    """Rebuild the report and results.csv from the store."""
    from sweep.cli.studies import print_studies
    from sweep.commands.rebuild import rebuild_report
    from sweep.output.folder import Folder

    folder = Folder(path, store)
    if study:
        folder.choose_study(study)
    elif not (folder.earlier_plan() or folder.has_repair):
        print_studies(folder.store.plans_latest_first())
    for page in rebuild_report(folder):
        console().print(page)


@app.command()
def sync(path: Dir, store: Store = None, tracking_uri: Tracking = None) -> None:
    """Bring MLflow up to date with the store."""
    from sweep.commands.rebuild import rebuild_mirror
    from sweep.commands.workspace import open_workspace
    from sweep.output.folder import Folder

    folder = Folder(path, store)
    with Display() as display, open_workspace(folder, display, None, tracking_uri) as workspace:
        mirror = rebuild_mirror(workspace)
    if mirror.problem:
        console(stderr=True).print(mirror.problem)
        raise typer.Exit(1)
    console().print(f"{'MLflow at that URI' if tracking_uri else folder.database} is up to date.")


@app.command()
def ui(
    path: Dir,
    store: Store = None,
    port: Annotated[int | None, Option(min=1, max=65535, help="By default 5000, if free.")] = None,
    browser: Annotated[bool, Option(help="Open it in a browser.")] = True,
) -> None:
    """Serve the MLflow UI on this machine, until Ctrl-C."""
    from sweep.commands.rebuild import rebuild_mirror
    from sweep.commands.workspace import open_workspace
    from sweep.output.folder import Folder, InUse
    from sweep.tracking.ui import serving

    folder = Folder(path, store)
    experiment_id = None
    # A run that is using the folder keeps MLflow up to date itself.
    with suppress(InUse), Display() as display, open_workspace(folder, display) as workspace:
        mirror = rebuild_mirror(workspace)
        if mirror.problem:
            raise BadInput(mirror.problem)
        experiment_id = mirror.experiment_id
    with serving(folder, port, experiment_id) as (url, server):
        console().print(f"MLflow is at {url} until Ctrl-C.")
        if browser:
            webbrowser.open(url)
        raise typer.Exit(bool(server.wait()))


@app.command()
@with_file_options(without=["id"])
def inject(
    source: Annotated[Path, Argument(metavar="SRC", help="A file or a folder of data.")],
    dest: Annotated[str, Argument(metavar="DEST", help="The folder to write Parquet into.")],
    kind: Kind,
    level: Level,
    seed: Seed = 0,
    *,
    file_options: FileOptions,
    settings: Settings = None,
    address: Address = None,
) -> None:
    """Write a noised copy of a corpus."""
    from sweep.study.loading import load_noise, load_table

    noise = load_noise(kind, level, settings or ())
    from sweep.cli.samples import print_injected
    from sweep.commands.inject import inject
    from sweep.tasks.noise_file import FileToNoise

    with Display() as display:
        file = FileToNoise.scan(load_table(source, **file_options), noise, level, seed, display)
        written = inject(file, dest, address, display)
    print_injected(written, dest)


@app.command()
@with_file_options(without=["id"])
def preview(
    kind: Kind,
    level: Level,
    data: Annotated[Path | None, Option(metavar="FILE", help="By default, a few samples.")] = None,
    seed: Seed = 0,
    *,
    file_options: FileOptions,
    settings: Settings = None,
) -> None:
    """Show some texts before and after noise."""
    from sweep.study.loading import load_noise, load_table

    noise = load_noise(kind, level, settings or ())
    from sweep.cli.samples import SAMPLES, print_preview
    from sweep.tasks.noise_file import FileToNoise

    print_preview(
        FileToNoise.scan(load_table(data or SAMPLES, **file_options), noise, level, seed, Display())
    )


@app.command()
@with_file_options(without=["id", "label"])
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder under a study's models.")],
    file: Annotated[Path, Argument(metavar="FILE", help="The texts to label.")],
    out: Annotated[Path | None, Option(metavar="CSV", help="By default, standard output.")] = None,
    *,
    file_options: FileOptions,
) -> None:
    """Label new texts with a saved model."""
    from sweep.commands.predict import predict_file
    from sweep.study.loading import load_table

    predict_file(model, load_table(file, **file_options), out, Display())


@app.command("list")
def list_all() -> None:
    """List the noise kinds, models, datasets, vectors and presets."""
    from sweep.cli.listing import print_listing

    print_listing()


@app.command()
def schema() -> None:
    """Print the JSON Schema of a study file, for an editor."""
    from sweep.study.json_schema import json_schema

    print(json_schema())


@app.command()
def fetch(
    name: Annotated[str, Argument(metavar="NAME", help="A dataset or vectors; see `list`.")],
    source: Annotated[
        Path | None, Option("--from", metavar="PATH", help="Convert this, and download nothing.")
    ] = None,
) -> None:
    """Download a dataset or word vectors into the cache."""
    from sweep.data.catalogue.fetching import fetch_named

    with Display() as display:
        paths = fetch_named(name, source, display)
    console().print("\n".join(map(str, paths)) or f"{name} is at hand already.")


def main() -> None:
    # The libraries make a million lasting objects. Searching them for garbage costs seconds.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as cleanly as on Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        require_own_packages()
        with scratch_folder() as scratch:
            tempfile.tempdir = str(scratch)  # so that even `kill -9` leaves no temporary file
            app(prog_name="noisesweep")
    except BadInput as error:
        console(stderr=True).print(str(error))
        sys.exit(2)
