"""A DataFrame in a study becomes a file in the output folder, so that `study.yaml` can name it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from sweep.data.formats.data_file import DataFile, column_key
from sweep.data.formats.huggingface import open_dataset
from sweep.data.formats.parquet import as_parquet, nested_columns
from sweep.data.labelling.tools import export_of
from sweep.errors import BadInput
from sweep.store.keys import key_of_bytes
from sweep.store.path import StorePath
from sweep.study.axes import GRID
from sweep.study.datasets import OTHER_ROLES


def with_frames_saved(study: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Save each DataFrame among the study's datasets in `folder`, and put its path in its place.

    An entry may be a DataFrame, or have one under `data` where a file's entry has `path`.
    """
    entries = study.get("datasets")
    if entries is None:
        return dict(study)
    listed = entries if isinstance(entries, list | tuple) else [entries]
    return {**study, "datasets": [_with_frame_saved(entry, folder) for entry in listed]}


def saved_whole(data: Any, folder: Path, name: str) -> Path:
    """Save all columns of a DataFrame, for a command that reads more than texts and labels."""
    if not _is_data(data):
        raise BadInput(f"Give a path or a DataFrame as {name}, and not a {type(data).__name__}.")
    content = as_parquet(_as_table(data))
    path = folder / "data" / key_of_bytes(content) / f"{name}.parquet"
    StorePath.at(path).write_bytes(content)
    return path


def _with_frame_saved(entry: Any, folder: Path, inherited: Mapping[str, Any] | None = None) -> Any:
    entry = {"data": entry} if _is_data(entry) else entry
    if not isinstance(entry, Mapping):
        return entry
    if "test" in entry:
        entry = {**entry, "test": _with_frame_saved(entry["test"], folder, entry)}
    if not _is_data(entry.get("data")):
        return entry
    data = as_parquet(_only_needed_columns(_as_table(entry["data"]), entry, inherited or {}))
    path = folder / "data" / f"{key_of_bytes(data)}.parquet"
    StorePath.at(path).write_bytes(data)
    return {"name": "data", "path": path} | {key: entry[key] for key in entry if key != "data"}


def _is_data(value: Any) -> bool:
    return isinstance(value, pd.DataFrame | pa.Table) or type(value).__module__.startswith(
        "datasets."
    )


def _as_table(data: Any) -> pa.Table:
    if isinstance(data, pa.Table):
        return data
    if isinstance(data, pd.DataFrame):
        return pa.table([_array(column) for _, column in data.items()], names=list(map(str, data)))
    file = open_dataset(data, "The dataset")
    return pa.concat_tables(file.batches(file.columns), promote_options="permissive")


def _only_needed_columns(
    table: pa.Table, entry: Mapping[str, Any], inherited: Mapping[str, Any]
) -> pa.Table:
    """Empty the columns that the study does not use, so that their values are not copied."""
    have = {*map(column_key, table.column_names)}

    def names(role: str) -> set[str]:
        given = next(x for x in (entry.get(role), inherited.get(role), role) if x is not None)
        given = given.get(GRID, ()) if isinstance(given, Mapping) else given
        return {column_key(str(x)) for x in (given if isinstance(given, list | tuple) else [given])}

    if _is_export(table) or not names("text") | names("label") <= have:
        return table
    roles = ("text", "test_text", "label", "split", "annotator", *OTHER_ROLES)
    wanted = set().union(*map(names, roles))
    pairs = zip(table.column_names, table.columns, strict=True)
    arrays = [
        values if column_key(name) in wanted else pa.nulls(len(table)) for name, values in pairs
    ]
    return pa.table(arrays, names=table.column_names)


def _is_export(table: pa.Table) -> bool:
    """Whether a labelling tool wrote this table, in which case its other columns matter too."""
    columns = tuple(table.column_names)
    if len(set(columns)) < len(columns):
        return False
    file = DataFile(
        "", columns, lambda some: iter([table.select(some)]), nested_columns(table.schema)
    )
    return bool(export_of(file))


def _texts_in(value: Any) -> list[str]:
    if pd.api.types.is_list_like(value):
        return list(map(str, value))
    return [] if pd.isna(value) else [str(value)]


def _array(column: pd.Series) -> pa.Array:
    if column.dtype != object:
        return pa.array(column, from_pandas=True)
    try:
        if any(pd.api.types.is_list_like(x) and not isinstance(x, Mapping) for x in column):
            return pa.array(list(map(_texts_in, column)), pa.list_(pa.large_string()))
        return pa.array([None if pd.isna(x) else str(x) for x in column], pa.large_string())
    except UnicodeError:
        raise BadInput(
            f'The column "{column.name}" holds text that is not valid Unicode.'
        ) from None
