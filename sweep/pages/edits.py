"""A noised example with its edits marked, for the page and the terminal."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from sweep.wording import printable, shortened

_LONGEST_PIECE, _MOST = 120, 400  # characters


class Piece(NamedTuple):
    """A stretch of text that the noise kept, removed or added."""

    change: Literal["kept", "removed", "added"]
    text: str


def pieces(before: str, after: str) -> list[Piece]:
    """Compare two texts. The pieces are printable, fit on one line, and are shortened if long."""
    old, new = (re.findall(r"\s*\S+|\s+", printable(text)) for text in (before, after))
    found, size = list[Piece](), 0
    for change, text in _compared(old, new):
        text = shortened(text, _LONGEST_PIECE)
        if size > _MOST:
            return [*found, Piece("kept", " …")]
        found.append(Piece(change, text))
        size += len(text)
    return found


def _compared(old: list[str], new: list[str], by_letter: bool = False) -> list[Piece]:
    found = []
    for tag, start, stop, first, last in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        gone, come = "".join(old[start:stop]), "".join(new[first:last])
        if tag == "equal":
            found.append(Piece("kept", gone))
        elif tag == "replace" and not by_letter:
            found += _compared(list(gone), list(come), by_letter=True)
        else:
            found += [Piece("removed", gone), Piece("added", come)]
    return [piece for piece in found if piece.text]
