"""Read a file's content and find its type, whether it is compressed or not.

A small compressed file can unpack to any size, so nothing here holds more than a set limit.
"""

import io
import zipfile
from pathlib import Path, PurePath
from typing import IO, Any

import fsspec
import pyarrow as pa

from sweep.errors import BadInput

MOST_LINE_BYTES = 64_000_000
MOST_WHOLE_BYTES = 1_000_000_000  # of a format that cannot be read piece by piece

_PIECE_BYTES = 2**20
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def decompressed(path: Path) -> IO[bytes]:
    """Open a file as bytes, unpacking it if its suffix says that it is compressed."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            return archive.open(_only_member(archive, path))
    if path.suffix.lower() == ".zst":
        return pa.input_stream(path, compression="zstd")
    return fsspec.filesystem("file").open(str(path), compression="infer")


def as_text(path: Path, encoding: str | None, newline: str | None = None) -> IO[str]:
    """Open a file to be read line by line."""
    content = io.BufferedReader(_LineLengthLimit(decompressed(path), path.name), _PIECE_BYTES)
    return io.TextIOWrapper(content, encoding or "utf-8-sig", newline=newline)


def whole_text(path: Path, encoding: str | None, most: int, advice: str) -> str:
    """Read all of a file's text. One of more than `most` bytes is refused, with `advice`."""
    require_at_most(path, most, advice)
    with io.TextIOWrapper(decompressed(path), encoding or "utf-8-sig") as file:
        return file.read()


def require_at_most(path: Path, most: int, advice: str) -> None:
    """Refuse a file that holds more than `most` bytes, without keeping any of them."""
    size = path.stat().st_size
    if is_compressed(path):
        size = 0
        with decompressed(path) as file:
            while size <= most and (piece := file.read(_PIECE_BYTES)):
                size += len(piece)
    if size > most:
        raise BadInput(f"{path.name} holds more than {most / 1e6:,.0f} MB. {advice}")


def seekable(path: Path) -> str | IO[bytes]:
    """Give a path or a stream for a library that needs to seek in the file."""
    if not is_compressed(path):
        return str(path)
    require_at_most(path, MOST_WHOLE_BYTES, "Unpack it first.")
    with decompressed(path) as file:
        return io.BytesIO(file.read())


def is_compressed(path: Path) -> bool:
    """Whether the file's suffix is that of a compressed file."""
    return path.suffix.lower() in (".zip", *_COMPRESSED)


def content_suffix(path: Path) -> str:
    """Give the suffix of what the file holds: ".csv" for a.csv.gz."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            return PurePath(_only_member(archive, path)).suffix.lower()
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


class _LineLengthLimit(io.RawIOBase):
    """Passes bytes on, and stops at a line that is too long to hold."""

    def __init__(self, source: IO[bytes], name: str) -> None:
        self._source, self._name, self._line_bytes = source, name, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._source.read(len(buffer))
        self._line_bytes = 0 if b"\n" in piece or b"\r" in piece else self._line_bytes + len(piece)
        if self._line_bytes > MOST_LINE_BYTES:
            raise BadInput(
                f"{self._name} has a line of more than {MOST_LINE_BYTES / 1e6:.0f} MB. "
                "Cut it, or take it out."
            )
        buffer[: len(piece)] = piece
        return len(piece)

    def close(self) -> None:
        self._source.close()
        super().close()


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not PurePath(name).name.startswith(".")]  # macOS adds these
    if len(names) != 1:
        raise BadInput(f"{path.name} holds {', '.join(names)[:300] or 'nothing'}. Unpack it first.")
    return names[0]
