"""Read a file's content, whether it is compressed or not.

fsspec and Arrow unpack it. The rest is here because a small file can unpack to any size.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO

import fsspec
import pyarrow as pa

from sweep.errors import BadInput

MOST_IN_A_LINE = 64_000_000
MOST_WHOLE_BYTES = 1_000_000_000  # of a format that cannot be read piece by piece

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")


def decompressed(path: Path) -> IO[bytes]:
    """Open a file as bytes, unpacking it if its suffix says that it is compressed."""
    if path.suffix.lower() not in _COMPRESSED:
        return path.open("rb")
    if path.suffix.lower() == ".zip":  # fsspec would take the first member, whatever it is
        with zipfile.ZipFile(path) as archive:
            return archive.open(_only_member(path))
    if path.suffix.lower() == ".zst":  # for which fsspec needs one more package
        return pa.input_stream(path, compression="zstd")
    return fsspec.filesystem("file").open(str(path), compression="infer")


def content_suffix(path: Path) -> str:
    """Give the suffix of what the file holds: ".csv" for a.csv.gz."""
    if path.suffix.lower() == ".zip":
        return PurePath(_only_member(path)).suffix.lower()
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def lines_of(path: Path, encoding: str | None) -> Iterator[str]:
    """Read a file's lines, with their ends.

    A lone carriage return is part of a text, unless most lines end in one, as on an old Mac.
    """
    with io.TextIOWrapper(decompressed(path), encoding or "utf-8-sig", newline="") as file:
        ends = re.findall(r"\r{0,2}\n|\r", re.sub('"[^"]*"', "", file.read(2**16)))
    newline = "" if ends[:1] == ["\r"] and ends.count("\r") > len(ends) / 2 else "\n"
    with io.TextIOWrapper(decompressed(path), encoding or "utf-8-sig", newline=newline) as file:
        while line := file.readline(MOST_IN_A_LINE):
            if len(line) == MOST_IN_A_LINE:
                raise BadInput(
                    f"{path.name} has a line of more than {MOST_IN_A_LINE / 1e6:.0f} MB. "
                    "Cut it, or take it out."
                )
            yield line


def whole_text(path: Path, encoding: str | None, most: int, advice: str) -> str:
    """Read all of a file's text. One of more than `most` bytes is refused, with `advice`."""
    with io.TextIOWrapper(_at_most(path, most, advice), encoding or "utf-8-sig") as file:
        return file.read()


def seekable(path: Path) -> str | IO[bytes]:
    """Give a path or a stream for a library that needs to seek in the file."""
    if path.suffix.lower() not in _COMPRESSED:
        return str(path)
    with _at_most(path, MOST_WHOLE_BYTES, "Unpack it first.") as file:
        return io.BytesIO(file.read())


def _at_most(path: Path, most: int, advice: str) -> IO[bytes]:
    """Open a file, having counted its bytes without keeping any of them."""
    size = path.stat().st_size
    if path.suffix.lower() in _COMPRESSED:
        size = 0
        with decompressed(path) as file:
            while size <= most and (piece := file.read(2**20)):
                size += len(piece)
    if size > most:
        raise BadInput(f"{path.name} holds more than {most / 1e6:,.0f} MB. {advice}")
    return decompressed(path)


def _only_member(path: Path) -> str:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not PurePath(name).name.startswith(".")]  # macOS adds these
    if len(names) != 1:
        raise BadInput(f"{path.name} holds {', '.join(names)[:300] or 'nothing'}. Unpack it first.")
    return names[0]
