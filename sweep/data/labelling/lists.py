"""Lists of labels, as JSON holds them and as Python prints them into a CSV."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from sweep.data.formats.data_file import MULTI_LABEL
from sweep.errors import BadInput
from sweep.wording import quoted

_PRINTED = re.compile(r"""\[((['"]).*\2|None)?\]""", re.DOTALL)
_MOST_PRINTED = 10_000  # characters


def as_list(value: Any) -> list[Any]:
    """Read a list from its text. Any other value is a list of one, and None is an empty list."""
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError):
            return json.loads(value, parse_float=str)
        if len(value) < _MOST_PRINTED:
            with suppress(ValueError, SyntaxError, TypeError, MemoryError):
                # NumPy prints no commas, and Python would join the two strings.
                return list(ast.literal_eval(re.sub(r"""(['"])\s+(?=['"])""", r"\1, ", value)))
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def is_printed_list(value: str) -> bool:
    """Whether this is a list of strings in print. A class may well be called [0, 10]."""
    return bool(_PRINTED.fullmatch(value))


def only_label(labels: list[Any], column: str, file: str) -> str | None:
    """Give the one label in a list, or None if it is empty. Several raise `BadInput`."""
    labels = [each for each in labels if each is not None]
    if len(labels) > 1 or any(isinstance(each, list | dict) for each in labels):
        example = quoted(str(labels), 80)
        raise BadInput(f"The column {quoted(column)} of {file}, with {example}, {MULTI_LABEL}.")
    if not labels:
        return None
    return labels[0] if isinstance(labels[0], str) else json.dumps(labels[0], default=str)
