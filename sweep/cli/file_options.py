"""The options for reading a file, declared once for all commands.

A command that reads a user's file is written like this:

    @with_file_options()
    def audit(file: Path, *, file_options: FileOptions) -> None:
        entry = load_table(file, **file_options)
"""

import functools
import inspect
import re
from collections.abc import Callable, Collection
from typing import Annotated, Any, TypeAlias

from typer import Option

from sweep.cli.options import given
from sweep.errors import BadInput

FileOptions: TypeAlias = dict[str, Any]
"""The options that the user gave, under the names of a dataset's keys in a study."""

Command: TypeAlias = Callable[..., Any]


def _reading(metavar: str, help: str, *names: str, **limits: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel="Reading the file", **limits)


_OPTIONS = {
    "text": Annotated[
        list[str] | None,
        _reading("COL", "The column of texts, if not obvious. Repeat it to join several."),
    ],
    "label": Annotated[str | None, _reading("COL", "The column of labels, if not obvious.")],
    "id": Annotated[str | None, _reading("COL", "Your own column of ids.", "--id")],
    "encoding": Annotated[str | None, _reading("NAME", "The encoding, if it is not UTF-8.")],
    "header_row": Annotated[
        int | None, _reading("N", "The header's row, from 1; 0 if there is none.", min=0)
    ],
    "sheet": Annotated[str | None, _reading("NAME", "The sheet, if a workbook has several.")],
    "separator": Annotated[
        str | None, _reading("CHAR", "What separates fields, if not obvious: ; or tab.")
    ],
    "quote": Annotated[
        str | None, _reading("CHAR", "What encloses a field, if not obvious: \", ' or none.")
    ],
    "label_map": Annotated[
        list[str] | None,
        _reading("OLD=NEW", "Rename or merge a class; OLD= drops it. May be repeated."),
    ],
}
READING = tuple(_OPTIONS)


def with_file_options(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Put the options in place of a command's parameter `file_options`, and collect them in it.

    `without` names the options that mean nothing to this command, such as "id".
    """
    without = [*without, *["label_map"] * ("label" in without)]
    names = [name for name in _OPTIONS if name not in without]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def collecting(**arguments: Any) -> Any:
            file_options = given(**{name: arguments.pop(name) for name in names})
            if pairs := file_options.get("label_map"):
                file_options["label_map"] = dict(map(_old_and_new, pairs))
            return command(**arguments, file_options=file_options)

        parameters = []
        for own in inspect.signature(command).parameters.values():
            own = own.replace(kind=own.KEYWORD_ONLY)
            if own.name == "file_options":
                parameters += [
                    own.replace(name=name, default=None, annotation=_OPTIONS[name])
                    for name in names
                ]
            else:
                parameters.append(own)
        # Typer reads a command's options from these two.
        collecting.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        collecting.__annotations__ = {each.name: each.annotation for each in parameters}
        return collecting

    return decorate


def _old_and_new(pair: str) -> tuple[str, str]:
    r"""Split at the last equals sign, since a label such as <=50K may hold one. NEW has \=."""
    if not (found := re.fullmatch(r"(.+)(?<!\\)=(.*)", pair, re.DOTALL)):
        raise BadInput(f'--label-map takes OLD=NEW, or OLD= to drop a class, not "{pair}".')
    return found[1], found[2].replace("\\=", "=")
