"""The order in which a report and the terminal say things: the answer first."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

_MOST_FURTHER = 3


class Rank(Enum):
    """How much a sentence matters to the reader."""

    ANSWER = auto()  # it could open the report. Of several, the first does
    DOUBT = auto()  # the reader must act on it. Nothing else is red
    FURTHER = auto()  # the first three follow the answer
    DETAIL = auto()  # it is shown on demand
    CHECK = auto()  # it found nothing, and goes to the foot of the page


@dataclass(frozen=True)
class Outline:
    """A report's sentences, each in its place."""

    answer: str  # empty if the results hold none
    doubts: list[str]
    further: list[str]
    details: list[str]
    checks: list[str]

    @classmethod
    def of(cls, answer: str, others: Iterable[tuple[Rank, str]]) -> Self:
        """Place the sentences besides the answer, which come with the most important first."""
        said: dict[Rank, list[str]] = {rank: [] for rank in Rank}
        for rank, sentence in others:
            if sentence and sentence != answer:
                said[Rank.FURTHER if rank is Rank.ANSWER else rank].append(sentence)
        further, rest = said[Rank.FURTHER][:_MOST_FURTHER], said[Rank.FURTHER][_MOST_FURTHER:]
        return cls(answer, said[Rank.DOUBT], further, rest + said[Rank.DETAIL], said[Rank.CHECK])

    @property
    def opening(self) -> list[str]:
        """What is shown without being asked for."""
        return [*filter(None, [self.answer]), *self.doubts, *self.further]

    @property
    def sentences(self) -> list[str]:
        return [*self.opening, *self.details, *self.checks]
