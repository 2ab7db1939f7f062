"""The options for reading a file, declared once for all commands.

A command that reads a user's file is written like this:

    @app.command()
    @with_file_options()
    def audit(file: Path, *, file_options: FileOptions) -> None:
        entry = load_table(file, **file_options)
"""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, TypeAlias

from typer import Option

from sweep.cli.options import given
from sweep.errors import BadInput

FileOptions: TypeAlias = dict[str, Any]
"""The options that the user gave, under the names of a dataset's keys in a study."""

Command: TypeAlias = Callable[..., None]

_OPTIONS = {
    "text": Annotated[
        list[str] | None,
        Option(
            metavar="COL", help="The column of texts, if not obvious. Repeat it to join several."
        ),
    ],
    "label": Annotated[
        str | None, Option(metavar="COL", help="The column of labels, if not obvious.")
    ],
    "id": Annotated[str | None, Option("--id", metavar="COL", help="Your own column of ids.")],
    "encoding": Annotated[str | None, Option(metavar="NAME", help="The file's, if not UTF-8.")],
    "header_row": Annotated[
        int | None, Option(metavar="N", min=0, help="The header's row, from 1; 0 if there is none.")
    ],
    "sheet": Annotated[str | None, Option(metavar="NAME", help="Of a workbook that has several.")],
    "separator": Annotated[
        str | None, Option(metavar="CHAR", help="Between the fields, if not obvious: ; or tab.")
    ],
    "quote": Annotated[
        str | None, Option(metavar="CHAR", help="Around a field, if not obvious: \", ' or none.")
    ],
    "label_map": Annotated[
        list[str] | None,
        Option(metavar="OLD=NEW", help="Rename or merge a class; OLD= drops it. May be repeated."),
    ],
}


def with_file_options(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Put the options in place of a command's parameter `file_options`, and collect them in it.

    `without` names the options that mean nothing to this command, such as "id".
    """
    without = [*without, *["label_map"] * ("label" in without)]
    names = [name for name in _OPTIONS if name not in without]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def collecting(**arguments: Any) -> None:
            file_options = given(**{name: arguments.pop(name) for name in names})
            if pairs := file_options.get("label_map"):
                file_options["label_map"] = dict(map(_old_and_new, pairs))
            command(**arguments, file_options=file_options)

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
    """Split at the last equals sign, since a label such as <=50K may hold one."""
    old, _, new = pair.rpartition("=")
    if not old:
        raise BadInput(f'--label-map takes OLD=NEW, or OLD= to drop a class, not "{pair}".')
    return old, new
