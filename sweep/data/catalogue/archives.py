"""The files of a download. Nothing is unpacked, so no archive can write anywhere."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from sweep.errors import BadInput

Members = Iterator[tuple[PurePosixPath, IO[bytes]]]


def members(source: Path, pattern: str) -> Members:
    """Open each file whose path ends as `pattern` says, in a folder, a zip or a tar.

    `source` may also be the one file that matters. Raises `BadInput` if nothing matches.
    """
    found = False
    for name, file in _members(source, pattern):
        if not name.name.startswith("."):  # what macOS adds
            found = True
            yield name, file
    if not found:
        raise BadInput(f"{source.name} holds no file like {pattern}.")


def latin1_texts(source: Path, pattern: str) -> list[tuple[PurePosixPath, str]]:
    """Read the matching files as Latin-1, in an order that unpacking them does not change."""
    texts = [(name, file.read().decode("latin-1")) for name, file in members(source, pattern)]
    return sorted(texts, key=lambda each: each[0].parts[-2:])


def _members(source: Path, pattern: str) -> Members:
    if source.is_dir():
        files = {PurePosixPath(x): partial(x.open, "rb") for x in source.rglob("*") if x.is_file()}
        yield from _matching_files(files, pattern)
    elif tarfile.is_tarfile(source):
        with source.open("rb") as file:
            yield from _in_tar(file, pattern)
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
            yield from _matching_files(
                {PurePosixPath(x): partial(archive.open, x) for x in names}, pattern
            )
    elif source.match(PurePosixPath(pattern).name):
        with source.open("rb") as file:
            yield PurePosixPath(source), file


def _matching_files(files: Mapping[PurePosixPath, Callable[[], IO[Any]]], pattern: str) -> Members:
    """Open the files that match. If none does, look in the tars among them, as in Yelp's zip."""
    names = [name for name in files if not name.name.startswith(".")]
    matching = [name for name in names if name.match(pattern)]
    for name in matching or [x for x in names if x.name.endswith((".tar", ".tgz", ".tar.gz"))]:
        with files[name]() as file:
            yield from [(name, file)] if matching else _in_tar(file, pattern)


def _in_tar(file: IO[bytes], pattern: str) -> Members:
    with tarfile.open(fileobj=file, mode="r|*") as tar:
        for member in tar:
            if member.isfile() and PurePosixPath(member.name).match(pattern):
                stream = tar.extractfile(member)
                assert stream
                yield PurePosixPath(member.name), stream
