"""A file's content and type, whether it is compressed or not."""

import io
import zipfile
from pathlib import Path, PurePath
from typing import IO

import fsspec
import pyarrow as pa

from sweep.errors import BadInput

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def decompressed(path: Path) -> IO[bytes]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            return archive.open(_only_member(archive, path))
    if path.suffix.lower() == ".zst":
        return pa.input_stream(path, compression="zstd")
    return fsspec.filesystem("file").open(str(path), compression="infer")


def as_text(path: Path, encoding: str | None, newline: str | None = None) -> IO[str]:
    return io.TextIOWrapper(decompressed(path), encoding or "utf-8-sig", newline=newline)


def seekable(path: Path) -> str | IO[bytes]:
    if type_of(path) == path.suffix.lower():
        return str(path)
    with decompressed(path) as file:
        return io.BytesIO(file.read())


def type_of(path: Path) -> str:
    """The suffix of what it holds."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            return PurePath(_only_member(archive, path)).suffix.lower()
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not PurePath(name).name.startswith(".")]  # macOS adds these
    if len(names) != 1:
        raise BadInput(f"{path.name} holds {', '.join(names)[:300] or 'nothing'}. Unpack it first.")
    return names[0]
