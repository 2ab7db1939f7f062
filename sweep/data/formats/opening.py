"""From a path to its reader."""

from collections.abc import Callable
from pathlib import Path

from sweep.data.formats.compression import type_of
from sweep.data.formats.data_file import DataFile, ReadOptions, explain_read_errors
from sweep.data.formats.delimited import open_delimited
from sweep.data.formats.fasttext_lines import has_labels, open_fasttext_lines
from sweep.data.formats.folders import files_in, of_classes, of_shards
from sweep.data.formats.huggingface import is_saved_dataset, open_saved
from sweep.data.formats.json_rows import open_json, open_json_lines
from sweep.data.formats.parquet import open_parquet
from sweep.data.formats.workbook import open_workbook
from sweep.errors import BadInput

Reader = Callable[[Path, ReadOptions], DataFile]

_TABLES: dict[str, Reader] = {
    ".parquet": open_parquet,
    **dict.fromkeys((".csv", ".tsv"), open_delimited),
    **dict.fromkeys((".jsonl", ".ndjson"), open_json_lines),
    ".json": open_json,
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), open_workbook),
}


def open_file(path: Path, options: ReadOptions) -> DataFile:
    with explain_read_errors(path.name):
        return _folder(path, options) if path.is_dir() else _reader(path, options)(path, options)


def files_of(path: Path) -> list[Path]:
    """All that `open_file` may read."""
    if not path.exists():
        raise BadInput(f"There is no file {path}.")
    return files_in(path) if path.is_dir() else [path]


def _reader(path: Path, options: ReadOptions) -> Reader:
    files_of(path)
    if reader := _TABLES.get(type_of(path)):
        return reader
    if type_of(path) in ("", ".txt", ".train", ".valid", ".test", ".ft"):
        return open_fasttext_lines if has_labels(path, options) else open_delimited
    raise BadInput(f"Cannot read {path.name}. The file types: {', '.join(_TABLES)}, .txt.")


def _folder(folder: Path, options: ReadOptions) -> DataFile:
    if is_saved_dataset(folder):
        return open_saved(folder)
    files = files_in(folder)
    tables = [path for path in files if type_of(path) in _TABLES]
    texts = [path for path in files if path.parent != folder and type_of(path) not in _TABLES]
    if len(texts) > len(tables):
        return of_classes(folder, texts, options, len(files) - len(texts))
    shards = tables or [path for path in files if has_labels(path, options)]
    if not shards:
        raise BadInput(f"{folder} holds neither tables nor a folder of texts for each class.")
    opened = {path: open_file(path, options) for path in shards}
    return of_shards(folder, opened, len(files) - len(shards))
