"""The data that a Python function is given. A command reads files, so a DataFrame becomes one."""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from sweep.data.corpus.frames import saved_whole
from sweep.errors import BadInput, nearest
from sweep.output.folder import Folder
from sweep.store.keys import key_of_bytes
from sweep.study.datasets import DatasetEntry, TableEntry
from sweep.study.existing import OBJECT_FILE
from sweep.study.loading import load_table
from sweep.study.own.in_memory import pickled
from sweep.study.round import Round

Data: TypeAlias = str | PathLike[str] | pd.DataFrame

_READING = TableEntry.model_fields.keys() - {"name", "source", "path", "huggingface", "subset"}


def entry_of(data: Data, folder: Folder, **reading: Any) -> DatasetEntry:
    """Describe a file or a DataFrame, with the options for reading it."""
    for name in reading.keys() - _READING:
        raise BadInput(f'There is no argument "{name}". {nearest(name, sorted(_READING))}')
    return load_table(file_of(data, folder, "data"), **reading)


def file_of(data: Data, folder: Folder, name: str) -> Path:
    """Give a path as it is. Save a DataFrame in the folder, as a file that messages call `name`."""
    if isinstance(data, str | PathLike):
        return Path(data).expanduser()
    return saved_whole(data, folder.path, name)


def round_of(
    folder: Folder,
    checked: Data | None,
    fixes: Data | None,
    new_classes: Any,
    sample: int | None,
    seed: int | None,
) -> Round:
    """Describe a round of checking, whose answers may be DataFrames."""
    return Round(
        None if checked is None else file_of(checked, folder, "checked"),
        None if fixes is None else file_of(fixes, folder, "fixes"),
        tuple(map(str, one_or_more(new_classes))),
        sample,
        seed,
    )


def model_file_of(model: Any, folder: Folder) -> tuple[str, str | None]:
    """Give an existing model as the command line would. An object is pickled, and has a name."""
    if isinstance(model, str | PathLike):
        return fspath(model), None
    name = getattr(model, "__name__", type(model).__name__)
    try:
        content = pickled(model)
    except Exception as error:  # an object's own code decides how it is pickled
        raise BadInput(
            f"{name} cannot be pickled ({error}). Put it in a module, and name it as "
            '"module:function".'
        ) from None
    path = folder.path / "data" / f"{key_of_bytes(content)}{OBJECT_FILE}"
    folder.write(path, content)
    return str(path), name


def with_pairs_saved(noise: Any, folder: Folder) -> Any:
    """In a noise entry, `pairs` may be a DataFrame."""
    if isinstance(noise, Mapping) and "pairs" in noise:
        return {**noise, "pairs": file_of(noise["pairs"], folder, "pairs")}
    return noise


def one_or_more(given: Any) -> tuple[Any, ...]:
    """Take one name or model as a list of one. A pipeline can be indexed, and is still one."""
    if given is None:
        return ()
    is_several = isinstance(given, Iterable) and not isinstance(given, str | dict)
    return tuple(given) if is_several else (given,)
