"""A DataFrame in a study becomes a file in the output folder, so that `study.yaml` can name it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sweep.corpus.files import MULTI_LABEL, folded
from sweep.errors import BadInput
from sweep.folder import Folder
from sweep.store.keys import key_of_bytes
from sweep.store.place import Place


def with_frames_saved(study: Mapping[str, Any], folder: Folder) -> dict[str, Any]:
    """An entry may be a DataFrame, or have one under `data` where a file's has `path`."""
    entries = study.get("datasets")
    if entries is None:
        return dict(study)
    listed = entries if isinstance(entries, list | tuple) else [entries]
    return {**study, "datasets": [_saved(entry, folder) for entry in listed]}


def _saved(entry: Any, folder: Folder) -> Any:
    entry = {"data": entry} if isinstance(entry, pd.DataFrame) else entry
    if not (isinstance(entry, Mapping) and isinstance(entry.get("data"), pd.DataFrame)):
        return entry
    frame = entry["data"].rename(columns=str)
    wanted = {folded(str(entry.get(role, role))) for role in ("text", "label", "split")}
    # The other columns keep their names, for a message that lists them, and none of their values.
    arrays = [
        _array(column) if folded(name) in wanted else pa.nulls(len(frame))
        for name, column in frame.items()
    ]
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(arrays, names=list(frame.columns)), sink)
    data = sink.getvalue().to_pybytes()
    path = folder.path / "data" / f"{key_of_bytes(data)}.parquet"
    Place.at(path).write_bytes(data)
    return {"name": "data", "path": path} | {key: entry[key] for key in entry if key != "data"}


def _array(column: pd.Series) -> pa.Array:
    if column.dtype != object:
        return pa.array(column, from_pandas=True)
    if any(map(pd.api.types.is_list_like, column)):
        raise BadInput(f'The column "{column.name}" of the DataFrame {MULTI_LABEL}.')
    try:
        return pa.array(
            [None if pd.isna(value) else str(value) for value in column], pa.large_string()
        )
    except UnicodeError:
        raise BadInput(
            f'The column "{column.name}" holds text that is not valid Unicode.'
        ) from None
