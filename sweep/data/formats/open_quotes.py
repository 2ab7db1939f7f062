"""Notice rows that an unclosed quote has swallowed.

A text that opens a quote and does not close it joins the rows below it into one, up to the next
quote. That is valid CSV, so no reader reports it.
"""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

_ROWS_COMPARED = 200
_LONGEST_CLASS = 200  # characters


class OpenQuoteCheck:
    """Tells swallowed rows from one text of several lines, by comparing with the first rows."""

    def __init__(self, rows: Iterable[list[str]], separator: str) -> None:
        first_rows = [
            [cell[:_LONGEST_CLASS] for cell in cells]
            for cells in islice(filter(any, rows), _ROWS_COMPARED)
        ]
        self._separator = separator
        self._width = Counter(map(len, first_rows or [[]])).most_common(1)[0][0]
        counts = Counter(
            (place, cell)
            for cells in first_rows
            for place, cell in enumerate(cells[: self._width])
            if cell.strip() and len(cell) < _LONGEST_CLASS
        )
        self._classes = defaultdict(set)  # of each column, the values that recur
        for (place, cell), count in counts.items():
            if count > 1:
                self._classes[place].add(cell)

    def hides_rows(self, cells: list[str]) -> bool:
        """Whether each line of this row has all the fields of a row, and most have a class."""
        rows = []
        for line in filter(str.strip, io.StringIO(self._separator.join(cells), newline="")):
            rows.append(line.rstrip("\r\n").split(self._separator))
            if len(rows[-1]) != self._width:
                return False
        return (len(rows) > 1 and self._width > 1) and any(
            sum(row[place] in known for row in rows) > len(rows) / 2
            for place, known in self._classes.items()
        )
