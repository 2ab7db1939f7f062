from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sweep.data.catalogue.fetching import fetch_named
from sweep.data.catalogue.locations import datasets_at_hand
from sweep.display import Display


def path_of(name: str) -> Path:
    if name not in datasets_at_hand():
        fetch_named(name, None, Display())
    return datasets_at_hand()[name]


def table_of(name: str) -> pa.Table:
    return pq.read_table(path_of(name), columns=["text", "label"])
