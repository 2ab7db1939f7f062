"""The data that a Python function is given. A command reads files, so a DataFrame becomes one."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from sweep.data.corpus.frames import saved_whole
from sweep.errors import BadInput, nearest
from sweep.store.folder import Folder
from sweep.study.datasets import READING, DatasetEntry
from sweep.study.loading import load_table

Data: TypeAlias = str | PathLike[str] | pd.DataFrame


def entry_of(data: Data, folder: Folder, **reading: Any) -> DatasetEntry:
    """Describe a file or a DataFrame, with the options for reading it."""
    for name in reading.keys() - READING:
        raise BadInput(f'There is no argument "{name}". {nearest(name, sorted(READING))}')
    return load_table(file_of(data, folder, "data"), **reading)


def file_of(data: Data, folder: Folder, name: str) -> Path:
    """Give a path as it is. Save a DataFrame in the folder, as a file that messages call `name`."""
    if isinstance(data, str | PathLike):
        return Path(data).expanduser()
    return saved_whole(data, folder.path, name)


def one_or_more(given: Any) -> tuple[Any, ...]:
    """Take one name or model as a list of one. A pipeline can be indexed, and is still one."""
    if given is None:
        return ()
    is_several = isinstance(given, Iterable) and not isinstance(given, str | dict)
    return tuple(given) if is_several else (given,)
