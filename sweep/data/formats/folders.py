"""A folder of shards, or one that has a folder of texts for each class."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from sweep.data.formats.compression import MOST_LINE_BYTES, whole_text
from sweep.data.formats.data_file import (
    DataFile,
    Notes,
    ReadOptions,
    column_key,
    explain_read_errors,
    rows_to_tables,
)
from sweep.data.formats.splits import are_splits, split_in
from sweep.errors import BadInput


def data_files_in(folder: Path) -> list[Path]:
    """List a folder's files, with part 2 before part 10, and without what systems leave there."""

    def is_data(path: Path) -> bool:
        hidden = any(part.startswith((".", "_", "~$")) for part in path.relative_to(folder).parts)
        return path.is_file() and not hidden and path.name not in ("Thumbs.db", "desktop.ini")

    def place(path: Path) -> tuple[str, Path]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)), path

    return sorted(filter(is_data, folder.rglob("*")), key=place)


def open_shards(folder: Path, shards: Mapping[Path, DataFile], notes: Notes) -> DataFile:
    """Join files that have the same columns. Only a test file may lack some, such as its labels."""
    added = _columns_from_paths(folder, list(shards))
    names = {
        path: {column_key(name): name for name in (*added[path], *shard.columns)}
        for path, shard in shards.items()
    }
    tests = {path for path in shards if added[path].get("split", "").lower() == "test"}
    first = next(iter(shards))
    if any(names[path].keys() != names[first].keys() for path in shards):
        first = min(shards, key=tests.__contains__)
    columns = names[first]
    for path, own in names.items():
        if odd := sorted(columns.keys() - own.keys()) or sorted(own.keys() - columns.keys()):
            column = (own | columns)[odd[0]]
            if path not in tests or first in tests:
                raise BadInput(
                    f"{first.name} and {path.name} in {folder.name} differ in the column "
                    f'"{column}". Shards must be alike.'
                )
            notes.add(f'{first.name} and {path.name} differ in the column "{column}"')
    # Shards of different formats agree on their types as text only.
    mixed = len({each.suffix for each in shards}) > 1

    def read(wanted: Sequence[str]) -> Iterator[pa.Table]:
        for path, shard in shards.items():
            own = [names[path].get(column_key(name), "") for name in wanted]
            stored = [name for name in own if name in shard.columns]
            for table in (shard.strings if mixed else shard.batches)(stored or shard.columns[:1]):
                arrays = [
                    table[name] if name in stored else pa.repeat(added[path].get(name), len(table))
                    for name in own
                ]
                yield pa.table(arrays, names=list(wanted))
            notes.add(*(f"in {path.name}, {note}" for note in shard.notes))

    nested = frozenset().union(*(shard.nested for shard in shards.values()))
    return DataFile(folder.name, tuple(columns.values()), read, nested, notes)


def _columns_from_paths(folder: Path, shards: list[Path]) -> dict[Path, dict[str, str]]:
    """A name such as train.csv gives the column `split`, and a folder key=value gives `key`."""
    splits = {path: split_in(str(path.relative_to(folder))) or "" for path in shards}
    added = {}
    for path in shards:
        folders = path.relative_to(folder).parent.parts
        added[path] = {"split": splits[path]} if all(splits.values()) else {}
        added[path] |= dict(unquote(name).split("=", 1) for name in folders if "=" in name)
    return added


def open_class_folders(folder: Path, files: Sequence[Path], options: ReadOptions) -> DataFile:
    """Open a folder in which each file is a text, labelled by the folder that it lies in.

    The classes' folders may themselves lie in folders such as `train` and `test`.
    """
    notes, root, total = Notes(), folder, len(files)
    while True:  # an archive often unpacks into one more folder
        places = {path: parts for path in files if len(parts := path.relative_to(root).parts) > 1}
        inner = {parts[0] for parts in places.values()}
        if len(inner) > 1 or not any(len(parts) > 2 for parts in places.values()):
            break
        root, files = root / inner.pop(), list(places)
    splits = {parts[0]: split_in(parts[0]) or parts[0] for parts in places.values()}
    is_split = are_splits({splits[parts[0]] for parts in places.values() if len(parts) > 2})

    def rows(columns: Sequence[str]) -> Iterator[list[str | None]]:
        for path, parts in places.items():
            name = "/".join(parts)
            with explain_read_errors(f"{root.name}/{name}"):
                text = whole_text(
                    path, options.encoding, MOST_LINE_BYTES, "Cut it, or take it out."
                )
            label = parts[is_split] if len(parts) > 1 + is_split else None
            row = {"text": text, "label": label, "file": name, "split": splits[parts[0]]}
            yield [row[column] for column in columns]

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        return rows_to_tables(rows(columns), columns)

    within = "" if root == folder else f" in {root.relative_to(folder)}"
    notes.add(f"each file{within} is a text, and its folder is its label")
    if passed_over := total - len(places):
        notes.add(f"passed over {passed_over:,} of the files, which lie in no class's folder")
    columns = ("text", "label", "file", *["split"] * is_split)
    return DataFile(folder.name, columns, read, notes=notes)
