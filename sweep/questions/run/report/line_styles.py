"""How a line looks. Evaluations and models share no colour, and each line has its own marker."""

from collections.abc import Sequence
from typing import Any

from sweep.pages import colours

HOLLOW: Any = {"linestyle": ":", "fillstyle": "none", "ms": 6}  # another line shows through it

_EVALUATIONS: dict[str, dict[str, Any]] = {
    "clean": {"color": colours.TRUE, "marker": "o"},
    "original": {"color": colours.TRUE, "marker": "D"} | HOLLOW,
    "dirty-cv": {"color": colours.DIRTY, "marker": "s"},
    "dirty-cv-grouped": {"color": colours.DIRTY, "marker": "^"} | HOLLOW,
}
_MARKERS = "osD^vPX*"  # one more than the models' colours, so that the pairs go on differing
_DASHES = ("-", "--", "-.", ":")


def evaluation_style(line: str, lines: Sequence[str]) -> dict[str, Any]:
    """Style one of a figure's `lines`. Those of `noisy`, one for each test level, are all black."""
    if line in _EVALUATIONS:
        return _EVALUATIONS[line]
    number = [each for each in lines if each not in _EVALUATIONS].index(line)
    marker, dash = _MARKERS[(number + 4) % len(_MARKERS)], _DASHES[number % len(_DASHES)]
    return {"color": colours.NOISY, "marker": marker, "linestyle": dash, "lw": 1, "ms": 5}


def model_style(number: int) -> dict[str, Any]:
    """Style the line of the report's model of this number."""
    lap, colour = divmod(number, len(colours.MODELS))
    marker, dash = _MARKERS[number % len(_MARKERS)], _DASHES[lap % len(_DASHES)]
    return {"color": colours.MODELS[colour], "marker": marker, "linestyle": dash}
