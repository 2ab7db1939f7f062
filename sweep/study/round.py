"""What a person hands in for one round of checking. `audit` and `repair` take the same."""

from dataclasses import dataclass
from pathlib import Path

from sweep.errors import BadInput

USUAL_SAMPLE = 200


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

    @property
    def files(self) -> list[Path]:
        return list(filter(None, (self.checked, self.fixes)))
