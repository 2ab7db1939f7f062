"""Find a name's file: in the folder `NOISESWEEP_DATA`, or else in the user's cache."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from sweep.data.catalogue.items import CATALOGUE, COMPOSITIONS, CorpusItem, VectorsItem
from sweep.errors import BadInput, nearest
from sweep.study.datasets import DatasetEntry
from sweep.study.values import is_path

BUILT_IN = "docstrings"
_FILE_TYPE = re.compile(r"(\.txt|\.vec|\.bin)?(\.gz|\.bz2|\.xz|\.zip)?$")


def cache_folder() -> Path:
    """Give the folder into which files are fetched."""
    return user_cache_path("noisesweep")


def datasets_at_hand() -> dict[str, Path]:
    """Give the file of each named dataset that is on this machine."""
    return {path.stem: path for path in _files("*.parquet")}


def vectors_at_hand() -> dict[str, Path]:
    """Give the file of each named set of word vectors that is on this machine."""
    return {_FILE_TYPE.sub("", path.name): path for path in _files("vectors/[!.]*")}


def is_known_corpus(entry: DatasetEntry) -> bool:
    """Whether the entry names a corpus that is built in or is in the catalogue."""
    return entry.is_named and entry.origin in (BUILT_IN, *CATALOGUE, *COMPOSITIONS)


def has_true_labels(entry: DatasetEntry) -> bool:
    """Whether the test labels can be trusted.

    They can in a known corpus, in a composition, and where the user has given them as true.
    """
    return is_known_corpus(entry) or bool(entry.compose or entry.test or entry.true_label)


def parts_of(entry: DatasetEntry) -> tuple[DatasetEntry, ...]:
    """Give the datasets that this one is composed of, or none if it is no composition."""
    if entry.compose or not entry.is_named or entry.origin in datasets_at_hand():
        return entry.compose or ()
    return COMPOSITIONS.get(entry.origin, ())


def missing_for(entry: DatasetEntry) -> list[str]:
    """List the catalogue's names that must be fetched before this dataset can be read."""
    if parts := parts_of(entry):
        missing = [name for part in parts for name in missing_for(part)]
    elif not entry.is_named or entry.origin == BUILT_IN:
        missing = []
    else:
        known = [BUILT_IN, *COMPOSITIONS, *datasets_at_hand()]
        missing = _missing("dataset", entry.origin, known, CorpusItem)
    return missing + (missing_for(entry.filler) if entry.filler else [])


def missing_vectors(name: str) -> list[str]:
    """List `name` if these vectors must be fetched. Raises `BadInput` if they are unknown."""
    if not is_path(name):
        return _missing("set of vectors", name, list(vectors_at_hand()), VectorsItem)
    if not Path(name).is_file():
        raise BadInput(f"There is no file of vectors {name}.")
    return []


def vectors_file(name: str) -> Path:
    """Give the file of word vectors that a name or a path stands for."""
    return Path(name) if is_path(name) else vectors_at_hand()[name]


def _missing(noun: str, name: str, at_hand: list[str], kind: type) -> list[str]:
    if name in at_hand:
        return []
    offered = [each for each, item in CATALOGUE.items() if isinstance(item, kind)]
    if name not in offered:
        raise BadInput(
            f'There is no {noun} "{name}". {nearest(name, sorted({*at_hand, *offered}))} '
            "Others are looked for in the folder NOISESWEEP_DATA, or given by their path."
        )
    return [name]


def _files(pattern: str) -> Iterator[Path]:
    """List the cache's files first, so that the user's own come later and replace them."""
    for folder in filter(None, (str(cache_folder()), os.environ.get("NOISESWEEP_DATA"))):
        yield from sorted(Path(folder).expanduser().absolute().glob(pattern))
