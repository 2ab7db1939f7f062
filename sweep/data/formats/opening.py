"""Open a file or a folder with the reader of its format."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pyarrow as pa

from sweep.data.formats.compression import as_text, content_suffix
from sweep.data.formats.data_file import (
    MULTI_LABEL,
    DataFile,
    Notes,
    ReadOptions,
    column_key,
    explain_read_errors,
    rows_to_tables,
)
from sweep.data.formats.delimited import open_delimited
from sweep.data.formats.folders import data_files_in, open_class_folders, open_shards
from sweep.data.formats.huggingface import is_saved_dataset, open_saved_dataset
from sweep.data.formats.json_rows import NoTable, open_json, open_json_lines
from sweep.data.formats.parquet import open_parquet
from sweep.data.formats.table_rows import ROWS_SEARCHED
from sweep.data.formats.workbook import open_workbook
from sweep.errors import BadInput
from sweep.wording import first_few

Reader = Callable[[Path, ReadOptions], DataFile]

_NOTE = re.compile(r"(readme|licen[sc]e|changelog|citation|dataset_infos?)(\.|$)", re.I)
_TABLES: dict[str, Reader] = {
    ".parquet": open_parquet,
    **dict.fromkeys((".csv", ".tsv"), open_delimited),
    **dict.fromkeys((".jsonl", ".ndjson"), open_json_lines),
    ".json": open_json,
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), open_workbook),
}
_LABEL = re.compile(r"(?:^|\s)__label__(\S+)\s?")


def open_file(path: Path, options: ReadOptions) -> DataFile:
    """Open a file or a folder as a table. Raises `BadInput`, with the cause, if that fails."""
    with explain_read_errors(path.name):
        return _folder(path, options) if path.is_dir() else _reader(path, options)(path, options)


def files_at(path: Path) -> list[Path]:
    """List all the files that `open_file` may read."""
    if not path.exists():
        raise BadInput(f"There is no file {path}.")
    return data_files_in(path) if path.is_dir() else [path]


def _reader(path: Path, options: ReadOptions) -> Reader:
    files_at(path)
    if reader := _TABLES.get(content_suffix(path)):
        return reader
    if content_suffix(path) in ("", ".txt", ".train", ".valid", ".test", ".ft"):
        return open_fasttext_lines if has_fasttext_labels(path, options) else open_delimited
    raise BadInput(f"Cannot read {path.name}. The file types: {', '.join(_TABLES)}, .txt.")


def _folder(folder: Path, options: ReadOptions) -> DataFile:
    files = data_files_in(folder)
    # By custom, a name such as _old is no part of a table. A class may well be called _misc.
    plain = [x for x in files if not any(part[0] == "_" for part in x.relative_to(folder).parts)]
    if is_saved_dataset(inner := Path(os.path.commonpath(plain or [folder]))):
        return open_saved_dataset(inner)
    tables = [path for path in plain if content_suffix(path) in _TABLES]
    others = [path for path in files if content_suffix(path) not in _TABLES]
    texts = [x for x in {*others} & {*plain} if x.parent != folder and not _NOTE.match(x.name)]
    if len(texts) > len(tables):
        return open_class_folders(folder, others, options)
    shards = _open_shards_only(
        tables or [path for path in plain if has_fasttext_labels(path, options)], options
    )
    if not shards:
        raise BadInput(f"{folder} holds neither tables nor a folder of texts for each class.")
    notes = Notes()
    notes.add(f"read {len(shards):,} of the folder's {len(files):,} files")
    if passed_over := [path.name for path in files if path not in shards]:
        notes.add(f"passed over {first_few(passed_over)}")
    return open_shards(folder, shards, notes)


def _open_shards_only(paths: list[Path], options: ReadOptions) -> dict[Path, DataFile]:
    """Open the shards. A JSON file that shares no column with the largest describes the data."""
    paths = [path for path in paths if not _NOTE.match(path.name)]
    if not paths:
        return {}
    largest = max(paths, key=lambda path: path.stat().st_size)
    shards = {largest: open_file(largest, options)}
    columns = {*map(column_key, shards[largest].columns)}
    for path in paths:
        with suppress(NoTable):
            shard = shards.get(path) or open_file(path, options)
            if content_suffix(path) != ".json" or columns & {*map(column_key, shard.columns)}:
                shards[path] = shard
    return {path: shards[path] for path in paths if path in shards}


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
