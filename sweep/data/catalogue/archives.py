"""The files of a download. Nothing is unpacked, so no archive can write anywhere."""

import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from sweep.errors import BadInput


def members(source: Path, pattern: str) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """Files whose path ends as the pattern says, in a folder, a zip or a tar; or a lone file."""
    found = False
    for name, file in _members(source, pattern):
        if not name.name.startswith("."):  # what macOS adds
            found = True
            yield name, file
    if not found:
        raise BadInput(f"{source.name} holds no file like {pattern}.")


def latin1_texts(source: Path, pattern: str) -> list[tuple[PurePosixPath, str]]:
    """In the order of their names, which is the same whether or not they were unpacked."""
    texts = [(name, file.read().decode("latin-1")) for name, file in members(source, pattern)]
    return sorted(texts, key=lambda each: each[0].parts[-2:])


def _members(source: Path, pattern: str) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    if source.is_dir():
        for path in source.rglob("*"):
            if path.is_file() and path.match(pattern):
                with path.open("rb") as file:
                    yield PurePosixPath(path), file
    elif tarfile.is_tarfile(source):
        with tarfile.open(source, "r|*") as tar:
            for member in tar:
                if member.isfile() and PurePosixPath(member.name).match(pattern):
                    stream = tar.extractfile(member)
                    assert stream
                    yield PurePosixPath(member.name), stream
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            for entry in archive.infolist():
                if not entry.is_dir() and PurePosixPath(entry.filename).match(pattern):
                    with archive.open(entry) as stream:
                        yield PurePosixPath(entry.filename), stream
    elif source.match(PurePosixPath(pattern).name):
        with source.open("rb") as file:
            yield PurePosixPath(source), file
