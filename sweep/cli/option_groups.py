"""The options for reading a file, for answers and for where the work runs, declared once.

A command that reads a user's file and computes something is written like this:

    @with_shared_options()
    def audit(file: Path, *, file_options: Given, where: Given) -> None:
        sweep.audit(file, **file_options, **where)
"""

import functools
import inspect
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from typer import Option

from sweep.cli.options import Address, Cpus, SendTexts, Store, Tracking, given
from sweep.errors import BadInput

Given: TypeAlias = dict[str, Any]
"""The options of a group that the user gave, under their names in the Python functions."""

Command: TypeAlias = Callable[..., Any]


def _reading(metavar: str, help: str, *names: str, **limits: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel="Reading the file", **limits)


_OPTIONS = {
    "text": Annotated[
        list[str] | None,
        _reading("COL", "The column of texts, if not obvious. Repeat it to join several."),
    ],
    "label": Annotated[
        list[str] | None,
        _reading("COL", "The column of labels. For several sources, repeat it or give 'by_*'."),
    ],
    "annotator": Annotated[
        str | None, _reading("COL", "Who gave the label, if each row is one vote.")
    ],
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
_ANSWERS = {
    "checked": Annotated[
        list[Path] | None,
        Option(
            metavar="FILE", help="The random sample with your labels. Repeat it for each checker."
        ),
    ],
    "fixes": Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="suspects.csv or next.csv, with your labels. May be repeated."),
    ],
    "trusted": Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Texts with true labels, to train on. May be repeated."),
    ],
    "new_classes": Annotated[
        list[str] | None,
        Option(
            "--new-class",
            metavar="NAME",
            help="A class that only your answers have. May be repeated.",
        ),
    ],
    "sample": Annotated[
        int | None, Option(metavar="N", min=1, help="How many rows to check. By default 200.")
    ],
    "seed": Annotated[
        int | None, Option(metavar="N", help="The seed of the folds and the sample. By default 0.")
    ],
}
_WHERE = {
    "address": Address,
    "cpus": Cpus,
    "store": Store,
    "tracking_uri": Tracking,
    "send_texts": SendTexts,
}


def with_shared_options(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Put options in place of the parameters `file_options`, `answers` and `where`.

    `without` names the options that mean nothing to this command, such as "id".
    """
    without = [*without, *["label_map", "annotator"] * ("label" in without)]
    reading = {name: option for name, option in _OPTIONS.items() if name not in without}
    groups: dict[str, dict[str, Any]] = {
        "file_options": reading,
        "answers": _ANSWERS,
        "where": _WHERE,
    }

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters

        @functools.wraps(command)
        def collecting(**arguments: Any) -> Any:
            for group in groups.keys() & own:
                arguments[group] = given(**{name: arguments.pop(name) for name in groups[group]})
            if pairs := arguments["file_options"].get("label_map"):
                arguments["file_options"]["label_map"] = dict(map(_old_and_new, pairs))
            return command(**arguments)

        parameters = []
        for each in own.values():
            each = each.replace(kind=each.KEYWORD_ONLY)
            if each.name in groups:
                options = groups[each.name].items()
                parameters += [each.replace(name=x, default=None, annotation=y) for x, y in options]
            else:
                parameters.append(each)
        # Typer reads a command's options from these two.
        collecting.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        collecting.__annotations__ = {each.name: each.annotation for each in parameters}
        return collecting

    return decorate


def _old_and_new(pair: str) -> tuple[str, str]:
    r"""Split at the last equals sign, since a label such as <=50K may hold one. NEW has \=."""
    if not (found := re.fullmatch(r"(.*[^\\]|(?=\\))(\\*)\2=(.*)", pair, re.DOTALL)):
        raise BadInput(f'--label-map takes OLD=NEW, or OLD= to drop a class, not "{pair}".')
    return found[1] + found[2], re.sub(r"(\\*)\1\\=", r"\1=", found[3])
