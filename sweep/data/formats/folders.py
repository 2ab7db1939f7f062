"""A folder of shards, or one that has a folder of texts for each class."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from sweep.data.formats.splits import are_splits, splits_in
from sweep.errors import BadInput
from sweep.wording import first_few, quoted

_LEFT_BY_SYSTEMS = re.compile(
    r"\..*|~\$.*|Thumbs\.db|desktop\.ini|__MACOSX|__pycache__"
    r"|_SUCCESS|_temporary|_delta_log|_(common_|spark_)?metadata|_(started|committed)_\d+"
)


def data_files_in(folder: Path) -> list[Path]:
    """List a folder's files, with part 2 before part 10, and without what systems leave there."""

    def is_data(path: Path) -> bool:
        hidden = any(map(_LEFT_BY_SYSTEMS.fullmatch, path.relative_to(folder).parts))
        return path.is_file() and not hidden

    def place(path: Path) -> tuple[str, Path]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)), path

    return sorted(filter(is_data, folder.rglob("*")), key=place)


def open_shards(folder: Path, shards: Mapping[Path, DataFile], notes: Notes) -> DataFile:
    """Join files that have the same columns. Only a test file may lack some, such as its labels."""
    added = _columns_from_paths(folder, list(shards), notes)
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
    return DataFile(folder.name, tuple(columns.values()), read, nested, notes, len(shards))


def _columns_from_paths(
    folder: Path, shards: list[Path], notes: Notes
) -> dict[Path, dict[str, str]]:
    """A name such as train.csv gives the column `split`, and a folder key=value gives `key`."""
    names = {path: str(path.relative_to(folder)) for path in shards}
    splits = splits_in(names.values())
    unnamed = [name for name in names.values() if name not in splits]
    if unnamed and "train" in splits.values():
        notes.add(
            f"pooled the files, since no split is named by {first_few(unnamed)}. To keep a split, "
            "give the training file as the data and the other with --test (in a study, test:)"
        )
    added = {}
    for path in shards:
        folders = path.relative_to(folder).parent.parts
        added[path] = {} if unnamed else {"split": splits[names[path]]}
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
    splits = _splits_of_outer_folders(places.values(), notes)
    is_split = bool(splits)

    def rows(columns: Sequence[str]) -> Iterator[list[str | None]]:
        for path, parts in places.items():
            name = "/".join(parts)
            with explain_read_errors(f"{root.name}/{name}"):
                text = whole_text(
                    path, options.encoding, MOST_LINE_BYTES, "Cut it, or take it out."
                )
            label = parts[is_split] if len(parts) > 1 + is_split else None
            row = {"text": text, "label": label, "file": name, "split": splits.get(parts[0])}
            yield [row[column] for column in columns]

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        return rows_to_tables(rows(columns), columns)

    within = "" if root == folder else f" in {root.relative_to(folder)}"
    notes.add(f"each file{within} is a text, and its folder is its label")
    if passed_over := total - len(places):
        notes.add(f"passed over {passed_over:,} of the files, which lie in no class's folder")
    columns = ("text", "label", "file", *["split"] * is_split)
    return DataFile(folder.name, columns, read, notes=notes)


def _splits_of_outer_folders(places: Iterable[Sequence[str]], notes: Notes) -> dict[str, str]:
    """Give the split that each outer folder holds, or nothing if those folders are the classes."""
    inner: dict[str, set[str]] = {}
    for outer, *below in places:
        inner.setdefault(outer, set()).update(below[:-1][:1])
    splits = {name: name for name in inner} | splits_in(inner)
    shared = sorted(set.intersection(*inner.values())) if len(inner) > 1 else []
    has_training_classes = any(inner[name] for name in inner if splits[name] == "train")
    if has_training_classes and (are_splits({*splits.values()}) or len(shared) > 1):
        return splits
    if len(shared) > 1:
        notes.add(
            f"took the outer folders, such as {quoted(min(inner))}, for the classes, though each "
            f"holds {first_few(shared)}. If they are splits, call them train and test"
        )
    return {}
