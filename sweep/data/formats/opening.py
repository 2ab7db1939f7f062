"""Open a file or a folder with the reader of its format."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from sweep.data.formats.compression import content_suffix, lines_of
from sweep.data.formats.data_file import (
    MULTI_LABEL,
    Cells,
    DataFile,
    Notes,
    ReadOptions,
    column_key,
    explain_read_errors,
)
from sweep.data.formats.delimited import open_delimited
from sweep.data.formats.folders import data_files_in, open_class_folders
from sweep.data.formats.huggingface import is_saved_dataset, open_saved_dataset
from sweep.data.formats.json_rows import NoTable, open_json, open_json_lines
from sweep.data.formats.parquet import open_parquet
from sweep.data.formats.shards import open_shards
from sweep.data.formats.table_rows import ROWS_SEARCHED
from sweep.data.formats.workbook import open_workbook
from sweep.errors import BadInput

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
        return _open_fasttext_lines if _has_fasttext_labels(path, options) else open_delimited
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
        tables or [path for path in plain if _has_fasttext_labels(path, options)], options
    )
    if not shards:
        raise BadInput(f"{folder} holds neither tables nor a folder of texts for each class.")
    return open_shards(folder, shards, files)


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


def _has_fasttext_labels(path: Path, options: ReadOptions) -> bool:
    return any(map(_LABEL.search, islice(lines_of(path, options.encoding), ROWS_SEARCHED)))


def _open_fasttext_lines(path: Path, options: ReadOptions) -> DataFile:
    """In fastText's format a line is a text, among whose words stands `__label__NAME`."""

    def rows() -> Iterator[Cells]:
        for number, line in enumerate(lines_of(path, options.encoding), 1):
            found, text = _LABEL.search(line), _LABEL.sub(" ", line, count=1).strip()
            if _LABEL.search(text):
                raise BadInput(f"{path.name}, line {number}, with two labels, {MULTI_LABEL}.")
            if found or text:
                yield text, found[1] if found else None

    return DataFile.of_rows(path.name, ("text", "label"), rows, Notes())
