"""How tables, findings and lists of files look in the terminal."""

import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rich.box
import rich.table

from sweep.cli.ending import Summary
from sweep.cli.next_step import near
from sweep.display import console
from sweep.pages.outline import Outline
from sweep.pages.table import Table
from sweep.wording import counted

if TYPE_CHECKING:
    from sweep.checking.review_files import ReviewFile

_MOST_ROWS = 40
_PURPOSES = {
    "report.html": "the report",
    "repair.html": "the report",
    "audit.json": "the figures",
    "repair.json": "the figures",
    "model": "the saved model",
    "suspects.csv": "all rows, likeliest wrong first",
    "labels.txt": "the classes",
    **dict.fromkeys(["check.html", "check.csv"], "the random sample, to label"),
    **dict.fromkeys(["next.html", "next.csv"], "the rows worth checking next"),
    **dict.fromkeys(["cleaned.parquet", "cleaned.csv"], "your data with the fixes"),
    **dict.fromkeys(["repaired.parquet", "repaired.csv"], "your data with repaired labels"),
}


def print_findings(title: str, findings: Iterable[str]) -> None:
    bullet = textwrap.TextWrapper(min(console().width, 100), "- ", "  ", break_on_hyphens=False)
    console().print(title, style="bold")
    console().print("\n".join(map(bullet.fill, findings)), end="\n\n")


def print_table(table: Table) -> None:
    shown = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(table.header):
        shown.add_column(name, justify="left" if place < table.names else "right", overflow="fold")
    for row in table.rows_without_repeats:
        shown.add_row(*row)
    output = console()
    if not output.is_terminal:
        output.width = 1000
    output.print(shown, soft_wrap=False)


def print_top_of_table(table: Table) -> None:
    print_table(Table(table.header, table.rows[:_MOST_ROWS], table.names))
    if (more := len(table.rows) - _MOST_ROWS) > 0:
        console().print(f"The report has {counted(more, 'more row')}.\n")


def print_files(files: Mapping[str, Path]) -> None:
    """List files, which are given by their usual names. A pipe gets only the paths."""
    output, paths = console(), {name: near(path) for name, path in files.items()}
    width = max(map(len, paths.values()))
    for name, path in paths.items():
        purpose = output.is_terminal and _PURPOSES.get(name)
        output.print(f"{path:{width}}  {purpose}" if purpose else path)


def checking_summary(
    title: str,
    outline: Outline,
    next_steps: list[str],
    figure: Callable[[], None],
    figures: dict[str, Any],
    written: list[Path],
    review_files: Mapping[str, "ReviewFile"],
) -> Summary:
    """Give the summary that `audit` and `repair` end with."""
    files = {path.name: path for path in written}
    files |= {usual: written[0].with_name(each.name) for usual, each in review_files.items()}

    def show() -> None:
        console().print()
        further = [*outline.further, *next_steps]
        print_outline(title, replace(outline, further=further), figure=figure)
        print_files(files)

    return Summary(show, figures | {"findings": [*outline.sentences, *next_steps]}, files)


def print_outline(
    title: str, outline: Outline, is_brief: bool = False, figure: Callable[[], None] | None = None
) -> None:
    """Print the answer, its figure, the doubts and, unless it must be brief, further findings."""
    width = min(console().width, 100)
    plain = textwrap.TextWrapper(width, break_on_hyphens=False)
    bullet = textwrap.TextWrapper(width, "- ", "  ", break_on_hyphens=False)
    console().print(title, style="bold")
    if outline.answer:
        console().print(plain.fill(outline.answer))
    if figure:
        figure()
    for doubt in outline.doubts:
        console().print(bullet.fill(doubt), style="red")
    for sentence in () if is_brief else outline.further:
        console().print(bullet.fill(sentence))
    console().print()
