"""The next step that a command ends with: a sentence, and a command that can be pasted."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from typer import Context

from sweep.display import console
from sweep.wording import for_shell


@dataclass(frozen=True)
class NextStep:
    sentence: str
    words: list[str | Path]  # those after `noisesweep`

    @property
    def command(self) -> str:
        return " ".join(["noisesweep", *map(_quoted, self.words)])

    def show(self, *, stderr: bool = False) -> None:
        """A command whose output is data shows its next step on standard error."""
        sys.stdout.flush()  # so that this comes last where both streams go to one place
        console(stderr=stderr).print(f"\n{self.sentence}")
        console(stderr=stderr).print(f"  {self.command}", style="bold")


def browsing(folder: Path) -> NextStep:
    return NextStep("Next, open the report. To browse the runs in MLflow, run:", ["ui", folder])


def checking(context: Context, file: Path, page: Path) -> NextStep:
    """Send the user to the page of the random sample, and then to the same command again."""
    from sweep.checking.page import download_name

    options, saved = typed_but(context, "checked", "fixes"), download_name(file.name, "check")
    return NextStep(
        f"Next, label the rows in {near(page)}.\n"
        f"Save them as {saved} in the current folder, and run:",
        [str(context.info_name), file, *options, "--checked", saved],
    )


def typed(context: Context, names: Iterable[str]) -> list[str]:
    """Give those of these options that the user typed, so that the next command has them too.

    A URI with a password is left out, since what we print may end up in a log.
    """
    wanted, words = set(names), []
    for option in context.command.params:
        source = context.get_parameter_source(option.name)
        if option.name in wanted and source and source.name == "COMMANDLINE":
            value = context.params[option.name]
            for each in map(str, value if isinstance(value, list | tuple) else [value]):
                if not _has_password(each):
                    words += [option.opts[0]] if value is True else [option.opts[0], each]
    return words


def typed_but(context: Context, *names: str) -> list[str]:
    """Give all the options that the user typed, except for these."""
    options = (each.name for each in context.command.params if each.param_type_name == "option")
    return typed(context, set(options) - {*names})


def near(path: Path) -> str:
    """Write a path from the current folder, if it is in there."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _has_password(value: str) -> bool:
    try:
        return urlsplit(value).password is not None
    except ValueError:
        return False


def _quoted(word: str | Path) -> str:
    if isinstance(word, Path):
        word = near(word)
        word = f"./{word}" if word.startswith("-") else word  # or it would be read as an option
    return for_shell(word)
