"""What a person hands in for one round of checking. `audit` and `repair` take the same."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sweep.errors import BadInput
from sweep.running.arguments import Data, file_of, one_or_more
from sweep.store.folder import Folder

USUAL_SAMPLE = 200
FOLDS = 5
FINDER = "committee"  # the model that ranks the suspects


@dataclass(frozen=True)
class Round:
    """The files of answers, and which random sample they belong to."""

    checked: Path | None = None
    fixes: Path | None = None
    new_classes: tuple[str, ...] = ()
    sample: int | None = None  # by default the folder's, as is the seed
    seed: int | None = None

    def __post_init__(self) -> None:
        if self.sample is not None and self.sample < 1:
            raise BadInput(f"The sample must have at least 1 row, and not {self.sample}.")

    @classmethod
    def of(
        cls,
        folder: Folder,
        checked: Data | None,
        fixes: Data | None,
        new_classes: Any,
        sample: int | None,
        seed: int | None,
    ) -> Self:
        """Take the arguments of a Python function, whose answers may be DataFrames."""
        return cls(
            None if checked is None else file_of(checked, folder, "checked"),
            None if fixes is None else file_of(fixes, folder, "fixes"),
            tuple(map(str, one_or_more(new_classes))),
            sample,
            seed,
        )

    @property
    def files(self) -> list[Path]:
        return list(filter(None, (self.checked, self.fixes)))
