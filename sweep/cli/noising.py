"""The commands that add noise to a file and train nothing: `preview` and `inject`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from sweep.cli.next_step import NextStep, typed_but
from sweep.cli.option_groups import Given, with_shared_options
from sweep.cli.options import Address, Kind, Level, Seed, Settings
from sweep.display import Display

_SAMPLES = Path(__file__).with_name("samples.csv")


@with_shared_options(without=["id"])
def preview(
    context: Context,
    kind: Kind,
    level: Level,
    data: Annotated[
        Path | None, Option(metavar="FILE", help="Your texts. By default, a few of ours.")
    ] = None,
    seed: Seed = 0,
    *,
    file_options: Given,
    settings: Settings = None,
) -> None:
    """Show some texts before and after noise.

    Examples:
        noisesweep preview --noise typos --level 0.1
        noisesweep preview --noise ocr --level 0.05 --data tickets.csv
    """
    from sweep.study.loading import load_noise, load_table

    noise = load_noise(kind, level, settings or ())
    from sweep.cli.summaries.samples import print_preview
    from sweep.running.compiling import explaining_compilation
    from sweep.tasks.noise_file import FileToNoise

    entry, display = load_table(data or _SAMPLES, **file_options), Display()
    with explaining_compilation(display):
        print_preview(FileToNoise.scan(entry, noise, level, seed, display))
    if data:
        words: list[str | Path] = ["inject", data, Path("out", f"noised-{entry.name}")]
        words += typed_but(context, "data")
        NextStep("Next, write a copy of the whole file with this noise:", words).show()
    else:
        NextStep("Next, see what noise does to three models:", ["run", "demo"]).show()


@with_shared_options(without=["id"])
def inject(
    context: Context,
    source: Annotated[Path, Argument(metavar="SRC", help="A file or a folder of data.")],
    dest: Annotated[str, Argument(metavar="DEST", help="The folder to write Parquet into.")],
    kind: Kind,
    level: Level,
    seed: Seed = 0,
    *,
    file_options: Given,
    settings: Settings = None,
    address: Address = None,
) -> None:
    """Write a copy of your data with noise added.

    Examples:
        noisesweep inject tickets.csv noised --noise typos --level 0.1
    """
    from sweep.study.loading import load_noise, load_table

    noise = load_noise(kind, level, settings or ())
    from sweep.cli.summaries.samples import print_injected
    from sweep.running.compiling import explaining_compilation
    from sweep.tasks.noise_file import FileToNoise
    from sweep.tools.inject import inject

    with Display() as display, explaining_compilation(display):
        file = FileToNoise.scan(load_table(source, **file_options), noise, level, seed, display)
        written = inject(file, dest, address, display)
    print_injected(written, dest)
    if written.rates.get("wrong_labels") and "://" not in dest:
        words: list[str | Path] = ["audit", Path(dest), "--text", "text", "--label", "label"]
        NextStep("Next, see whether an audit finds the wrong labels:", words).show()
    else:
        words = ["preview", "--data", source, *typed_but(context, "address")]
        NextStep("Next, look at some rows before and after this noise:", words).show()
