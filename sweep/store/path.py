"""A path on any file system that Arrow knows, to which writes are atomic."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from sweep.errors import BadInput


class CannotWrite(BadInput):
    """The disk is full or read-only, so all further work would be lost too."""


class Damaged(BadInput):
    """A file is there, but is not as it was written."""


@contextmanager
def explaining_write_errors(folder: str | Path) -> Iterator[None]:
    """Turn a full disk or a missing permission into a message that says what to do."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            remedy = "What was finished is kept. Make room, and run the same command again."
        elif error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            remedy = "Nothing in it is lost. Allow writing there, or copy it to where you may."
        else:
            raise
        raise CannotWrite(
            f"Cannot write to {folder}: {os.strerror(error.errno)}. {remedy}"
        ) from None


def _with_single_puts(uri: str) -> str:
    """By default, Arrow spends the three requests of a multipart upload even on a tiny file."""
    if not uri.startswith("s3://"):
        return uri
    return f"{uri}{'&' if '?' in uri else '?'}allow_delayed_open=true"


@dataclass(frozen=True)
class StorePath:
    system: fs.FileSystem
    path: str

    @classmethod
    def at(cls, uri: str | Path) -> "StorePath":
        if "://" not in str(uri):
            return cls(fs.LocalFileSystem(), str(Path(uri).expanduser().absolute()))
        try:
            return cls(*fs.FileSystem.from_uri(_with_single_puts(str(uri))))
        except (pa.ArrowException, OSError) as error:
            raise BadInput(f"Cannot open {uri}: {error}") from None

    def __truediv__(self, name: str) -> "StorePath":
        return StorePath(self.system, f"{self.path}/{name}")

    def part(self, number: int) -> "StorePath":
        return self / f"part-{number:05}.parquet"

    @property
    def is_local(self) -> bool:
        return isinstance(self.system, fs.LocalFileSystem)

    @property
    def _is_object(self) -> bool:
        """An object store needs no folders, and its put is atomic already."""
        return self.system.type_name in ("s3", "gcs")

    def exists(self) -> bool:
        return bool(self.system.get_file_info(self.path).type != fs.FileType.NotFound)

    def size(self) -> int:
        """Give the file's bytes, or 0 if there is no such file."""
        return int(self.system.get_file_info(self.path).size or 0)

    def names(self) -> list[str]:
        listing = self.system.get_file_info(fs.FileSelector(self.path, allow_not_found=True))
        return sorted(entry.base_name for entry in listing)

    def sizes(self) -> dict[str, int]:
        """Give the bytes of every file under this folder, by its path from here."""
        selector = fs.FileSelector(self.path, allow_not_found=True, recursive=True)
        files = (each for each in self.system.get_file_info(selector) if each.is_file)
        return {each.path.removeprefix(f"{self.path}/"): each.size for each in files}

    def read_bytes(self) -> bytes:
        with self.system.open_input_stream(self.path, compression=None) as stream:
            return bytes(stream.read())

    def mapped(self) -> pa.Buffer:
        """Give a local file's bytes. They are read as they are used, and shared by processes."""
        with pa.memory_map(self.path) as file:
            return file.read_buffer()

    def copy_to(self, target: "StorePath") -> None:
        with self.system.open_input_stream(self.path, None) as source, target.writing() as stream:
            shutil.copyfileobj(source, stream, 2**24)

    def read_table(self, columns: list[str] | None = None) -> pa.Table:
        content = self.read_bytes()  # first, so that a network's error is not taken for damage
        try:
            file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
            return file.read(columns, use_threads=False)
        except (pa.ArrowException, OSError) as error:
            raise Damaged(f"{self.path} is damaged: {error}") from None

    def write_bytes(self, data: bytes | pa.Buffer) -> None:
        with self._open() if self._is_object else self.writing() as stream:
            stream.write(data)

    def write_table(self, table: pa.Table) -> None:
        labels = [name for name in table.column_names if name.endswith(("label", "predicted"))]
        pq.write_table(
            table,
            content := pa.BufferOutputStream(),
            compression="zstd",
            use_dictionary=labels,
            write_statistics=False,
            write_page_checksum=True,
        )
        self.write_bytes(content.getvalue())

    def delete(self) -> None:
        with explaining_write_errors(self.path), suppress(FileNotFoundError):
            if self.system.get_file_info(self.path).type == fs.FileType.Directory:
                self.system.delete_dir(self.path)
            else:
                self.system.delete_file(self.path)

    @contextmanager
    def writing(self) -> Iterator[pa.NativeFile]:
        """Give a stream. The file appears when the `with` ends well, and then appears whole."""
        folder = self.path.rpartition("/")[0]
        # Arrow cannot abandon an upload, so one that the caller breaks off is deleted afterwards.
        draft = self if self._is_object else replace(self, path=f"{folder}/.{uuid.uuid4().hex}.tmp")
        try:
            with explaining_write_errors(folder):
                if not self._is_object:
                    self.system.create_dir(folder)
                with draft._open() as stream:
                    yield stream
                if not self._is_object:
                    self.system.move(draft.path, self.path)
        except BaseException:
            with suppress(OSError, CannotWrite):
                draft.delete()
            raise

    def _open(self) -> pa.NativeFile:
        return self.system.open_output_stream(self.path, compression=None)
