"""fastText's format: a line is a text, among whose words stands `__label__NAME`."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa

from sweep.data.formats.compression import as_text
from sweep.data.formats.data_file import MULTI_LABEL, DataFile, ReadOptions, rows_to_tables
from sweep.data.formats.header import ROWS_SEARCHED
from sweep.errors import BadInput

_LABEL = re.compile(r"(?:^|\s)__label__(\S+)\s?")


def has_fasttext_labels(path: Path, options: ReadOptions) -> bool:
    """Whether one of the file's first lines holds a `__label__` word."""
    with as_text(path, options.encoding) as file:
        return any(map(_LABEL.search, islice(file, ROWS_SEARCHED)))


def open_fasttext_lines(path: Path, options: ReadOptions) -> DataFile:
    """Open the file as a table with the columns `text` and `label`."""

    def rows(columns: Sequence[str]) -> Iterator[list[str | None]]:
        with as_text(path, options.encoding) as file:
            for number, line in enumerate(file, 1):
                if not line.strip():
                    continue
                found = _LABEL.search(line)
                text = _LABEL.sub(" ", line, count=1).strip()
                if _LABEL.search(text):
                    raise BadInput(f"{path.name}, line {number}, with two labels, {MULTI_LABEL}.")
                row = {"text": text, "label": found[1] if found else None}
                yield [row[name] for name in columns]

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        return rows_to_tables(rows(columns), columns)

    return DataFile(path.name, ("text", "label"), read)
