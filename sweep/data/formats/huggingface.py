"""A Hugging Face dataset: by name, saved to a folder, or in memory."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sweep.data.formats.data_file import ROWS_AT_ONCE, DataFile
from sweep.data.formats.parquet import nested_columns
from sweep.errors import BadInput, require_extra
from sweep.privacy import private


def is_saved_dataset(folder: Path) -> bool:
    """Whether `save_to_disk` wrote this folder."""
    return any((folder / name).exists() for name in ("dataset_dict.json", "state.json"))


def open_saved_dataset(folder: Path) -> DataFile:
    """Open a folder that `save_to_disk` wrote."""
    return open_dataset(_load("load_from_disk", str(folder)), folder.name)


def open_from_hub(name: str, subset: str | None) -> DataFile:
    """Open a dataset by its name on the hub, which downloads it if it is not cached."""
    return open_dataset(_named(name, subset), name)


def cached_files_of(name: str, subset: str | None) -> list[Path]:
    """List the files in which the library has cached a dataset of the hub."""
    parts = _named(name, subset).values()
    return [Path(file["filename"]) for part in parts for file in part.cache_files]


def open_dataset(dataset: Any, name: str) -> DataFile:
    """Open a loaded dataset. Splits become the column `split`, and class numbers become names."""
    parts = dict(dataset) if isinstance(dataset, Mapping) else {"train": dataset}
    first = next(iter(parts.values()))
    own = first.column_names

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        for split, part in parts.items():
            for table in part.with_format("arrow").iter(ROWS_AT_ONCE):
                arrays = [
                    _named_classes(table[each], part.features[each])
                    if each in part.column_names
                    else pa.repeat(split if each == "split" else None, len(table))
                    for each in columns
                ]
                yield pa.table(arrays, names=list(columns))

    added = ["split"] * (len(parts) > 1 and "split" not in own)
    return DataFile(name, (*own, *added), read, nested_columns(first.features.arrow_schema))


def _named_classes(values: pa.ChunkedArray, feature: Any) -> pa.ChunkedArray:
    if names := getattr(getattr(feature, "feature", None), "names", None):  # lists of classes
        lists = [each and [names[number] for number in each] for each in values.to_pylist()]
        return pa.chunked_array([lists], pa.list_(pa.string()))
    if not hasattr(feature, "names"):
        return values
    return pc.take(feature.names, pc.if_else(pc.less(values, 0), None, values))  # -1: no label


@cache
def _named(name: str, subset: str | None) -> Any:
    return _load("load_dataset", name, subset)


def _load(function: str, *arguments: str | None) -> Any:
    require_extra("datasets", "A Hugging Face dataset", "datasets")
    with private():
        import datasets

        try:
            return getattr(datasets, function)(*arguments)
        except Exception as error:  # each of its builders has its own
            raise BadInput(f"Cannot load {arguments[0]}: {str(error)[:300]}") from None
