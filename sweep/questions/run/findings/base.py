"""What a finding is. To add one, write a frozen dataclass like this, and list it in `FINDINGS`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Self

import pandas as pd

from sweep.pages.outline import Rank
from sweep.pages.table import Table
from sweep.questions.run.curves import DatasetResults
from sweep.questions.run.figures import Drawing

__all__ = ["Finding", "Rank"]


class Finding(ABC):
    """Something that a study found on one dataset: its numbers, its words, and how it is shown."""

    # A finding with a table or with figures of its own has a section of the report.
    name: ClassVar[str] = ""  # the stem of its files
    title: ClassVar[str] = ""
    caption: ClassVar[str] = ""  # how to read the section. `{metric}` is filled in

    @classmethod
    @abstractmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        """Give each finding of this kind that the results support, the most important first."""

    @property
    def rank(self) -> Rank:
        return Rank.FURTHER

    @abstractmethod
    def sentence(self) -> str:
        """Say what the numbers show, and no more. It is empty if only a table shows them."""

    def headline(self) -> str:
        """Say it in a sentence or two, to open the report."""
        return self.sentence()

    def figure(self) -> Drawing | None:
        """Draw it in one row of panels, for its section and as a file."""
        return None

    def opening_figure(self) -> Drawing | None:
        """Draw what the headline says."""
        return self.figure()

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table | None:
        return None

    @classmethod
    def csv(cls, by_dataset: Mapping[str, Sequence[Self]]) -> pd.DataFrame | None:
        return None
