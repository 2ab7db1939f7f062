"""Read and write Parquet files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sweep.data.formats.compression import seekable
from sweep.data.formats.data_file import ROWS_AT_ONCE, DataFile, ReadOptions


def open_parquet(path: Path, options: ReadOptions) -> DataFile:
    """Open a Parquet file. Only the columns that are asked for are read."""

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        with pq.ParquetFile(seekable(path), pre_buffer=False, buffer_size=2**20) as file:
            for batch in file.iter_batches(ROWS_AT_ONCE, columns=columns):
                batch.validate(full=True)  # the kernels trust their input to be UTF-8
                yield pa.table(batch)

    schema = pq.read_schema(seekable(path))
    return DataFile(path.name, tuple(schema.names), read, nested_columns(schema))


def as_parquet(table: pa.Table) -> bytes:
    """Give the bytes of a Parquet file that holds this table."""
    pq.write_table(table, sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


def nested_columns(schema: pa.Schema) -> frozenset[str]:
    """Give the names of the columns that hold lists or objects."""
    return frozenset(field.name for field in schema if pa.types.is_nested(field.type))
