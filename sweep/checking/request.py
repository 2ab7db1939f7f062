"""The options that `audit` and `repair` share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count, repeat
from pathlib import Path
from typing import Any, Self

import pandas as pd

from sweep.errors import BadInput
from sweep.running.arguments import Data, file_of, one_or_more
from sweep.store.folder import Folder
from sweep.study.datasets import DatasetEntry
from sweep.study.loading import load_study
from sweep.study.schema import Study

USUAL_SAMPLE = 200
FOLDS = 5
FINDER = "committee"  # the model that ranks the suspects


@dataclass(frozen=True)
class Round:
    """The files of answers, and which random sample they belong to."""

    checked: tuple[Path, ...] = ()
    fixes: tuple[Path, ...] = ()
    new_classes: tuple[str, ...] = ()
    sample: int | None = None  # by default the folder's, as is the seed
    seed: int | None = None
    trusted: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        if self.sample is not None and self.sample < 1:
            raise BadInput(f"The sample must have at least 1 row, and not {self.sample}.")

    @classmethod
    def of(
        cls,
        folder: Folder,
        checked: Data | Sequence[Data] | None,
        fixes: Data | Sequence[Data] | None,
        new_classes: Any,
        sample: int | None,
        seed: int | None,
        trusted: Data | Sequence[Data] | None,
    ) -> Self:
        """Take the arguments of a Python function, whose answers may be DataFrames."""
        return cls(
            _files(checked, folder, "checked"),
            _files(fixes, folder, "fixes"),
            tuple(map(str, one_or_more(new_classes))),
            sample,
            seed,
            _files(trusted, folder, "trusted"),
        )


@dataclass(frozen=True)
class Request:
    """The data, the models and the answers of an audit or a repair."""

    entry: DatasetEntry
    models: tuple[Any, ...] = ()  # each as in a study
    round: Round = field(default_factory=Round)
    settings: tuple[str, ...] = ()  # as `--set` takes them
    frame: pd.DataFrame | None = None  # if the entry's file was saved from one
    # Brings the folder's other page up to date, from the `Checking` and the `Workspace`.
    afterwards: Callable[[Any, Any], None] | None = None

    def cross_validation(
        self, question: str, second: str | None, settings: Sequence[str], **keys: Any
    ) -> Study:
        """Describe a study with no noise. `second` names a second version of the data."""
        datasets = [self.entry.model_dump(exclude_none=True)]
        if second:
            datasets.append(datasets[0] | {"name": f"{self.entry.name[:180]}, {second}"})
        name = f"{question} of {self.entry.name}"[:200]
        study = {"name": name, "datasets": datasets, "evaluate": ["dirty-cv-grouped"]}
        return load_study(study | keys, settings).as_plain(question)


def frame_of(data: Data) -> pd.DataFrame | None:
    return data if isinstance(data, pd.DataFrame) else None


def _files(given: Any, folder: Folder, name: str) -> tuple[Path, ...]:
    several = given if isinstance(given, list | tuple) else [] if given is None else [given]
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return tuple(map(file_of, several, repeat(folder), names))
