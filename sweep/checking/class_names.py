"""Matching a label that a person or a program wrote to the class that it means."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal, InvalidOperation

from sweep.data.corpus.labels import loosely
from sweep.wording import inert

NO_CLASS = "none of these"


def class_meant(typed: str, classes: Sequence[str]) -> str | None:
    """Find the class that `typed` means, or give None if it could mean none or several.

    If a spreadsheet changed a label's case or dropped its leading zeros, it still matches. An
    apostrophe before it, or square brackets around it, are passed over.
    """
    measures: list[Callable[[str], Hashable]] = [str, inert, str.strip, loosely, as_number]
    for spelt in (typed, typed.removeprefix("'"), typed.strip().removeprefix("[").rstrip("]")):
        for measure in measures:
            if alike := {name for name in classes if measure(name) == measure(spelt)}:
                return alike.pop() if len(alike) == 1 else None
    return None


def equal_as_numbers(classes: Sequence[str]) -> dict[str, list[str]]:
    """Map each class that a spreadsheet would merge with another, such as 1.10, to its group."""
    groups = defaultdict(list)
    for name in classes:
        groups[as_number(name)].append(name)
    return {name: group for group in groups.values() if len(group) > 1 for name in group}


def safe_spellings(classes: Sequence[str]) -> dict[str, str]:
    """Spell each class so that a spreadsheet cannot turn it into another: 1.10 becomes [1.10]."""
    merged = equal_as_numbers(classes)
    return {name: f"[{name}]" if name in merged else name for name in classes}


def is_plain_number(typed: str) -> bool:
    """Tell whether a spreadsheet writes a number this way. It writes 1.1, and never 1.10 or 01."""
    number = as_number(typed)
    if isinstance(number, str) or abs(number.adjusted()) > 15:
        return False
    return typed.strip().replace(",", ".") == f"{number.normalize():f}"


def as_number(label: str) -> Decimal | str:
    """Give the number that a spreadsheet would see in a label, or else the label itself."""
    try:
        number = Decimal(label.replace(",", "."))
    except InvalidOperation:
        return label
    return number if number.is_finite() and "_" not in label else label
