"""Helpers for the sentences that users read."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence

Setting = bool | int | float | str  # a value on an axis that `grid_search` adds
TRAIN_SIZE = "dataset.train_size"

# Control characters, and the others that XML forbids.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def counted(count: int, noun: str) -> str:
    """Give a number with its noun, as in "1 row" or "2,045 rows"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def quoted(name: str, most: int = 40) -> str:
    """Show a user's label or column name on one line, with no character that steers a terminal.

    A long name loses its middle, since names such as paths and categories differ at their end.
    """
    if len(name) > most:
        name = f"{name[: most // 2]}…{name[-most // 2 :]}"
    return '"' + "".join(each if each.isprintable() else repr(each)[1:-1] for each in name) + '"'


def for_shell(word: str) -> str:
    """Quote a word so that it can be pasted. Bash and zsh read a tab or the like as $'\\t'."""
    if word.isprintable():
        return shlex.quote(word)
    escaped = os.fsencode(word).decode("latin-1").encode("unicode_escape").decode()
    return "$'" + escaped.replace("'", "\\'") + "'"


def first_few(names: list[str], most: int = 5) -> str:
    """Give some names in quotes, and count the rest, as in `"a", "b" and 3 more`."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + rest


def class_list(names: Iterable[str]) -> str:
    """Give enough of a model's or a file's classes for the reader to recognise them."""
    return first_few(list(names), most=12)


def shortened(text: str, most: int = 300) -> str:
    """Cut whole words from the middle of a long text. Its end may show a cut or a signature."""
    if len(text) <= most:
        return text
    head, tail = text[: most // 2], text[-most // 2 :]
    return f"{head.rsplit(' ', 1)[0]} … {tail.split(' ', 1)[-1]}"


def listed(names: Sequence[str], most: int | None = 4) -> str:
    """Join names as in "a, b and c". A long list ends as in "a, b, c and 5 more"."""
    if most and len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def method_name(model: str, *remedies: str) -> str:
    """Name a way of training, as in "svm + prune". The remedy `none` is left out."""
    return " + ".join([model, *(each for each in remedies if each != "none")])


def spelt(value: Setting) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value) or '""'


def variant_name(name: str, role: str, settings: Mapping[str, Setting]) -> str:
    """Name an entry with its settings, as in "svm (c=0.1)". Those of other roles are left out."""
    own = [
        f"{column.removeprefix(f'{role}.')}={spelt(value)}"
        for column, value in settings.items()
        if column.startswith(f"{role}.")
    ]
    return f"{name} ({', '.join(own)})" if own else name


def corpus_name(dataset: str, settings: Mapping[str, Setting]) -> str:
    """Name a dataset as it was read and split. All its values of `train_size` share that."""
    return variant_name(dataset, "dataset", {x: settings[x] for x in settings if x != TRAIN_SIZE})


def signed(number: float, digits: int = 1, plus: bool = False) -> str:
    """Write a number with a true minus sign. With `plus`, any other number gets a plus sign."""
    return f"{number:{'+' * plus}z.{digits}f}".replace("-", "−")


def printable(text: str, keep: str = "") -> str:
    """Replace the characters that a terminal would obey, or that break SVG and LaTeX.

    White space becomes a space, and any other is spelt out as Python writes it, so that two names
    still differ. The characters in `keep` stay as they are.
    """

    def replacement(found: re.Match[str]) -> str:
        character = found[0]
        if character in keep:
            return character
        return " " if character.isspace() else ascii(character)[1:-1]

    return _UNPRINTABLE.sub(replacement, text)


def inert(value: object) -> object:
    """Put an apostrophe before a text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
