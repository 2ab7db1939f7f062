"""The program `noisesweep`: its commands, by the question that they answer, and its start."""

import atexit
import gc
import io
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any

import typer

from sweep.cli.audit import audit
from sweep.cli.catalogue import fetch, list_all, schema
from sweep.cli.folders import free_space, report, status, sync, ui
from sweep.cli.help import Command, Commands
from sweep.cli.noising import inject, preview
from sweep.cli.predict import predict
from sweep.cli.repair import repair
from sweep.cli.run import run
from sweep.cli.stress import stress
from sweep.display import console
from sweep.engine.scratch import scratch_folder
from sweep.errors import BadInput, require_own_packages
from sweep.garbage import collect_less_often

_COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "How dirty are my labels, and how good is my model really?": {"audit": audit},
    "Can I get a better model from a few checked rows?": {"repair": repair, "predict": predict},
    "Will the model that I have survive messy input?": {"stress": stress},
    "What does noise do to training?": {"run": run, "preview": preview, "inject": inject},
    "Where are my results?": {
        "status": status,
        "report": report,
        "ui": ui,
        "sync": sync,
        "gc": free_space,
    },
    "What can I use in a study?": {"list": list_all, "fetch": fetch, "schema": schema},
}


class _StrictCommand(Command):
    """Refuses a repeated option of which only the last value would be used."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, order = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(order).items():
            if times < 2 or getattr(option, "is_flag", False) or ctx.resilient_parsing:
                continue
            if not option.multiple:
                ctx.fail(f"{option.opts[0]} takes one value, and was given {times} times.")
            pairs = dict.fromkeys(values[option.name] if "=" in (option.metavar or "") else ())
            for key, count in Counter(pair.rpartition("=")[0] for pair in pairs).items():
                if key and count > 1:
                    ctx.fail(f'{option.opts[0]} gives "{key}" {count} values. Keep one.')
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=Commands,
    help="Measure what dirty data does to a text classifier, and mend what can be mended.",
    epilog="Start with `noisesweep audit FILE` on your own texts and labels, or with "
    "`noisesweep run demo`. Each command's --help has examples.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for question, commands in _COMMANDS.items():
    for name, command in commands.items():
        app.command(name, cls=_StrictCommand, rich_help_panel=question)(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"noisesweep {version('noisesweep')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Show the version and exit."),
    ] = False,
) -> None: ...


def main() -> None:
    collect_less_often()
    atexit.register(gc.freeze)  # or the exit would search all objects once more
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
