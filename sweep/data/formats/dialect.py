"""Which separator and which quote a delimited file uses.

A known header or the suffix .tsv settles most files. For the rest CleverCSV chooses, by how regular
the rows come out. It is offered only the dialects that the file allows, since prose is full of
characters that could pass for a separator, a quote or an escape.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sweep.data.formats.compression import as_text, type_of
from sweep.data.formats.data_file import ReadOptions
from sweep.data.formats.header import Row
from sweep.data.formats.open_quotes import OpenQuoteCheck

_SEPARATORS = ",\t;|"
_SAMPLE_CHARACTERS = 200_000


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str  # empty where quotes are part of the text

    def reader(self, lines: Iterable[str], **settings: Any) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            **settings,
        )

    def rows_of(self, lines: Iterable[str]) -> list[Row]:
        """Split each line by itself, so that a stray quote in a title cannot hide the header."""
        return [
            Row(number, next(self.reader([line], skipinitialspace=True)))
            for number, line in enumerate(lines, 1)
        ]


def dialect_of(path: Path, top: list[str], options: ReadOptions) -> Dialect:
    """`top` holds the file's first lines."""
    named = ["" if options.quote == "none" else options.quote] if options.quote else []
    dialects = [
        Dialect(separator, quote)
        for separator in _possible_separators(path, top, options)
        for quote in named or _possible_quotes(_sample(path, options, separator), separator)
    ]
    return dialects[0] if len(dialects) == 1 else _most_regular(_sample(path, options), dialects)


def _most_regular(sample: str, dialects: list[Dialect]) -> Dialect:
    """Of several that are equally regular, the first is taken."""
    # Imported here, as it takes a third of a second and most files leave no choice.
    from clevercsv.detect_pattern import pattern_score
    from clevercsv.dialect import SimpleDialect

    return max(
        dialects,
        key=lambda each: pattern_score(sample, SimpleDialect(each.separator, each.quote, "")),
    )


def _possible_separators(path: Path, top: list[str], options: ReadOptions) -> list[str]:
    """Those that set an expected name apart in a header, or else those that most rows have."""
    if options.separator:
        return [options.separator]
    top = top[max((options.header_row or 0) - 1, 0) :]
    if type_of(path) == ".tsv" and any("\t" in line for line in top):
        return ["\t"]
    lines = {each: Dialect(each, '"').rows_of(top) for each in _SEPARATORS}
    first = next((place for place, line in enumerate(top) if line.strip()), 0)
    for fewest, places in ((2, range(len(top))), (1, [first])):
        for place in places if top and options.header_row != 0 else ():
            named = [x for x in _SEPARATORS if lines[x][place].count_of(options.names) >= fewest]
            if named:
                return named[:1]
    return [each for each in _SEPARATORS if _splits_most(top, each)] or [","]


def _splits_most(top: list[str], separator: str) -> bool:
    for quote in ('"', "'", ""):
        rows = Dialect(separator, quote).reader(top, skipinitialspace=True)
        split = Counter(len(cells) > 1 for cells in rows if cells)
        if split[True] >= max(split[False], 1):
            return True
    return False


def _possible_quotes(sample: str, separator: str) -> list[str]:
    """The double quote, unless the sample shows that it may be something else."""
    double, single = (len(_opening(quote, separator).findall(sample)) for quote in "\"'")
    if single > double and _rows_if_well_quoted(sample, Dialect(separator, "'")):
        return ['"', "'"]
    # Texts seldom hold a tab or a bar, so many such files are written with no quoting at all.
    if separator in "\t|" and double:
        lines = [line for line in io.StringIO(sample, newline="") if line.strip()]
        [(separators, alike)] = Counter(line.count(separator) for line in lines).most_common(1)
        if separators and alike > 0.9 * len(lines) and double < len(lines) / 2:
            rows = _rows_if_well_quoted(sample, Dialect(separator, '"'))
            if not rows or any(map(OpenQuoteCheck(rows, separator).hides_rows, rows)):
                return [""]
    return ['"']


def _rows_if_well_quoted(sample: str, dialect: Dialect) -> list[list[str]]:
    lines, rows = io.StringIO(sample, newline=""), list[list[str]]()
    try:
        rows.extend(dialect.reader(lines, strict=True))
    except csv.Error:
        was_cut = len(sample) >= _SAMPLE_CHARACTERS and not lines.read(1)
        return rows if was_cut else []
    return rows


def _sample(path: Path, options: ReadOptions, separator: str = "") -> str:
    """The file's beginning. If no field is quoted there, add the first place where one is."""
    opening = _opening('"', separator)
    with as_text(path, options.encoding, newline="") as file:
        lines = islice(file, max((options.header_row or 0) - 1, 0), None)
        sample = _beginning(lines)
        if separator in ("\t", "|") and not opening.search(sample):
            quoted = next((line for line in lines if '"' in line and opening.search(line)), "")
            sample += _beginning(chain([quoted], lines))
    return sample


def _beginning(lines: Iterator[str]) -> str:
    taken, size = [], 0
    for line in lines:
        taken.append(line[: 2 * _SAMPLE_CHARACTERS])
        if (size := size + len(line)) >= _SAMPLE_CHARACTERS:
            break
    return "".join(taken)


def _opening(quote: str, separator: str) -> re.Pattern[str]:
    """Matches a quote at the start of a field."""
    return re.compile(f"(?<![^{re.escape(separator)}\r\n]){quote}")
