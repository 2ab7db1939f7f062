"""A model's files: their hash, and their copy in the store, from which any worker can load them."""

import atexit
import shutil
import tempfile
from pathlib import Path

from pyarrow import fs

from sweep.errors import BadInput
from sweep.models.existing.model import Location
from sweep.store.keys import key_of, key_of_file
from sweep.store.path import StorePath
from sweep.store.store import Store

_COPY = "model"
_COMPLETE = "complete"  # an empty file, which is written last


def hash_of(path: Path) -> str:
    return key_of([(name, key_of_file(file)) for name, file in _files(path).items()])


def copy_to_store(location: Location, store: Store) -> None:
    """Workers load this copy, so a model that is replaced during a run cannot spoil its results."""
    place = _place(location, store)
    if not location.path or (place / _COMPLETE).exists():
        return
    for name, file in _files(Path(location.path)).items():
        with file.open("rb") as source, (place / name).writing() as target:
            shutil.copyfileobj(source, target)
    if hash_of(Path(location.path)) != location.version:
        place.delete()
        raise BadInput(f"{location.given} changed while it was being read. Run again.")
    (place / _COMPLETE).write_bytes(b"")


def fetch_from_store(location: Location, store: Store) -> Path | None:
    """Give the store's copy as a path on this machine, or None for a model that has no files."""
    if not location.path:
        return None
    place = _place(location, store)
    if isinstance(place.system, fs.LocalFileSystem):
        return Path(place.path, _COPY)
    folder = lasting_folder()
    fs.copy_files(place.path, str(folder), source_filesystem=place.system)
    return folder / _COPY


def lasting_folder() -> Path:
    """Make a folder that lasts as long as this process, since a model may read its files late."""
    folder = tempfile.mkdtemp(prefix="noisesweep-model-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _place(location: Location, store: Store) -> StorePath:
    return store.root / "existing" / location.version


def _files(path: Path) -> dict[str, Path]:
    """The files by their names in the copy, without those of Git and of Python's cache."""
    if path.is_file():
        return {_COPY: path}
    inside = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
    return {
        f"{_COPY}/{name.as_posix()}": path / name
        for name in inside
        if not {".git", ".cache", "__pycache__"} & {*name.parts}
    }
