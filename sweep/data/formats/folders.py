"""A folder of shards, or one with a folder for each class."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from sweep.data.formats.compression import as_text
from sweep.data.formats.data_file import (
    DataFile,
    ReadOptions,
    column_key,
    explain_read_errors,
    tables_of,
)
from sweep.errors import BadInput

_SPLIT = re.compile(r"(?:^|[^a-z])(train|test|valid|validation|dev)(?:ing)?(?:$|[^a-z])", re.I)


def files_in(folder: Path) -> list[Path]:
    """Part 2 before part 10, and without what systems and writers leave beside the data."""

    def is_data(path: Path) -> bool:
        hidden = any(part.startswith((".", "_", "~$")) for part in path.relative_to(folder).parts)
        return path.is_file() and not hidden and path.name not in ("Thumbs.db", "desktop.ini")

    def place(path: Path) -> tuple[str, Path]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)), path

    return sorted(filter(is_data, folder.rglob("*")), key=place)


def of_shards(folder: Path, shards: Mapping[Path, DataFile], passed_over: int) -> DataFile:
    """A path adds columns: `split` by a name such as train.csv, and `key` by a folder key=value."""
    splits = {path: _SPLIT.search(str(path.relative_to(folder))) for path in shards}
    added = {
        path: dict(
            unquote(p).split("=", 1) for p in path.relative_to(folder).parent.parts if "=" in p
        )
        for path in shards
    }
    if all(splits.values()):
        added = {path: {"split": split[1]} | added[path] for path, split in splits.items() if split}
    names = {
        path: {column_key(name): name for name in (*added[path], *shard.columns)}
        for path, shard in shards.items()
    }
    (first, columns), *others = names.items()
    for path, own in others:
        if own.keys() != columns.keys():
            raise BadInput(
                f"{first.name} and {path.name} in {folder.name} differ in the column "
                f'"{(own | columns)[min(own.keys() ^ columns.keys())]}". Shards must be alike.'
            )

    def read(wanted: Sequence[str]) -> Iterator[pa.Table]:
        for path, shard in shards.items():
            own = [names[path][column_key(name)] for name in wanted]
            stored = [name for name in own if name in shard.columns]
            # Shards of different formats agree on their types as text only.
            mixed = len({each.suffix for each in shards}) > 1
            for table in (shard.strings if mixed else shard.batches)(stored or shard.columns[:1]):
                arrays = [
                    table[name] if name in stored else pa.repeat(added[path][name], len(table))
                    for name in own
                ]
                yield pa.table(arrays, names=list(wanted))

    nested = frozenset().union(*(shard.nested for shard in shards.values()))
    notes = [f"read {len(shards):,} of the folder's {len(shards) + passed_over:,} files"]
    return DataFile(folder.name, tuple(columns.values()), read, nested, tuple(notes))


def of_classes(
    folder: Path, files: Sequence[Path], options: ReadOptions, passed_over: int
) -> DataFile:
    """A file is a text, and its folder is its label. That may lie in `train` or `test`."""
    places = [path.relative_to(folder).parts for path in files]
    is_split = {"train", "test"} <= {parts[0].lower() for parts in places if len(parts) > 2}

    def rows(columns: Sequence[str]) -> Iterator[list[str | None]]:
        for path, parts in zip(files, places, strict=True):
            name = "/".join(parts)
            with (
                explain_read_errors(f"{folder.name}/{name}"),
                as_text(path, options.encoding) as file,
            ):
                label = parts[is_split] if len(parts) > 1 + is_split else None
                row = {"text": file.read(), "label": label, "file": name, "split": parts[0]}
            yield [row[column] for column in columns]

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        return tables_of(rows(columns), columns)

    notes = ["each file is a text, and its folder is its label"]
    if passed_over:
        notes.append(f"passed over {passed_over:,} of the files, which lie in no class's folder")
    return DataFile(
        folder.name, ("text", "label", "file", *["split"] * is_split), read, notes=tuple(notes)
    )
