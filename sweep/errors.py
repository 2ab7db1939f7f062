"""The one error that users are meant to see, and the hint that most of its messages end with."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(ValueError):
    """Something that the user can mend. The message names the cause and the fix."""


def nearest(wrong: object, choices: Iterable[str]) -> str:
    names = list(choices)
    close = get_close_matches(str(wrong).lower(), names, n=1, cutoff=0.5)
    hint = f'Did you mean "{close[0]}"? ' if close else ""
    return f"{hint}The choices: {', '.join(names)}."
