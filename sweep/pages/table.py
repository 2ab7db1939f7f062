"""A table of text, which the page, the terminal, Markdown and LaTeX all can show."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from rich.cells import cell_len

from sweep.stats.intervals import Estimate
from sweep.wording import printable, signed

MISSING = "missing"

_IN_LATEX = str.maketrans(
    {each: f"\\{each}" for each in "&%$#_{}"}
    | {"[": "{[}", "*": "{*}", "−": "$-$", "±": r"$\pm$", "·": r"$\cdot$"}
    | {
        each: f"\\text{name}{{}}"
        for each, name in zip(
            "\\~^<>|",
            ["backslash", "asciitilde", "asciicircum", "less", "greater", "bar"],
            strict=True,
        )
    }
)


@dataclass(frozen=True)
class Table:
    """A header and rows of text."""

    header: list[str]
    rows: list[list[str]]
    names: int  # how many columns on the left hold names; the others hold figures

    @classmethod
    def of_cells(
        cls,
        header: list[str],
        cells: Mapping[tuple[str, ...], Mapping[str, str]],
        names: int,
        empty: str = "",
    ) -> Self:
        """A key fills the columns of `header`, and its value has the other cells by heading."""
        headings = list(dict.fromkeys(heading for row in cells.values() for heading in row))
        rows = [[*key, *(row.get(each, empty) for each in headings)] for key, row in cells.items()]
        return cls([*header, *headings], rows, names)

    @property
    def rows_without_repeats(self) -> list[list[str]]:
        """The rows, without names that only repeat the row above."""
        rows = [list(row) for row in self.rows]
        for row, above in zip(rows[1:], self.rows, strict=False):
            for column in range(self.names):
                if row[column] != above[column]:
                    break
                row[column] = ""
        return rows

    @property
    def letters(self) -> int:
        """About how wide it must be, where headings and long names are wrapped."""
        return sum(
            2 + max(min(cell_len(x), 20) for x in (*heading.split(" "), *cells))
            for heading, *cells in zip(self.header, *self.rows, strict=False)
        )

    def with_columns(self, columns: Sequence[int], names: int) -> "Table":
        """Keep the columns of these numbers, in this order. The first `names` hold names."""
        header, *rows = ([row[number] for number in columns] for row in (self.header, *self.rows))
        return Table(header, rows, names)

    def markdown(self) -> str:
        """Give the table as Markdown, with any markup in its cells escaped."""

        def line(cells: list[str]) -> str:
            plain = (re.sub(r"[\\`*_\[\]<>|$~&]", r"\\\g<0>", _one_line(cell)) for cell in cells)
            return f"| {' | '.join(plain)} |\n"

        rule = "|" + "---|" * self.names + "--:|" * (len(self.header) - self.names) + "\n"
        return line(self.header) + rule + "".join(map(line, self.rows_without_repeats))

    def latex(self) -> str:
        """Give the table as LaTeX, for the package booktabs."""

        def line(cells: list[str]) -> str:
            return " & ".join(_one_line(cell).translate(_IN_LATEX) for cell in cells) + r" \\"

        columns = ("l" * self.names).ljust(len(self.header), "r")
        head = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(self.header), r"\midrule"]
        return "\n".join(
            [*head, *map(line, self.rows_without_repeats), r"\bottomrule", r"\end{tabular}", ""]
        )


def with_margin(estimate: Estimate | None, digits: int, plus: bool = False) -> str:
    """Write an estimate as "0.812 ± 0.004". With `plus`, a mean above 0 gets a plus sign.

    Seeds that all give one value are no measure of its uncertainty, so they get no ±. Any other
    margin is shown as at least the last digit, since "± 0.000" would claim that there is none.
    """
    if estimate is None:
        return MISSING
    mean = signed(estimate.mean, digits, plus)
    if estimate.margin is None or estimate.margin < 1e-9:
        return mean
    return f"{mean} ± {max(estimate.margin, 10**-digits):.{digits}f}"


def _one_line(cell: str) -> str:
    return " ".join(printable(cell).split())
