"""What a noise kind is: a level turned into steps, each of which applies one operation."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

import pyarrow as pa

from noise.buffers import Buffers, buffers_of, count_characters, with_texts
from noise.context import Context
from noise.draws import Draws
from noise.scripts import by_script, check_letters

ORIGINAL_TEXT = "\0original"
ORIGINAL_LABEL = "\0original label"
"""The columns in which operations find a row as it was before the first step."""


class Rate(NamedTuple):
    """A measured share, kept as counts so that shards add up exactly."""

    hits: int
    total: int

    @property
    def share(self) -> float:
        return self.hits / self.total if self.total else 0.0


@dataclass(frozen=True)
class Noised:
    """The rows after noise, and the rates that were measured on them."""

    table: pa.Table
    rates: Mapping[str, Rate] = field(default_factory=dict)
    edits: int | None = None  # characters lost, added, replaced or moved, in our own text kinds


class Noise(ABC):
    """A noise kind, which is a frozen dataclass of its parameters.

    The first line of a kind's docstring says what the level means. Reports show that line.
    """

    kind: ClassVar[str]

    @abstractmethod
    def steps(self, level: float) -> tuple["Step", ...]:
        """What to do at this level, in order. Level 0 has no steps."""


class Operation(Noise):
    """A kind that is a single step."""

    version: ClassVar[int]  # raised whenever the output changes, so that stored sets are not reused
    changes: ClassVar[Literal["text", "labels", "rows"]]
    rate: ClassVar[str] = ""  # the name of the measured share that the level asks for
    uses_filler: ClassVar[bool] = False
    uses_content: ClassVar[bool] = False
    uses_letters: ClassVar[bool] = False

    def steps(self, level: float) -> tuple["Step", ...]:
        return (Step(self, level),) if level else ()

    @abstractmethod
    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        """Noise these rows. A row's result may depend only on that row and the arguments."""

    def asked_rates(self, level: float) -> dict[str, float]:
        """Give the value that each measured rate should have at this level."""
        return {self.rate: level} if self.rate else {}

    def check(self, classes: list[str]) -> None:
        """Raises `ValueError` if it cannot work on a corpus of these classes."""
        if self.changes != "text" and len(classes) < 2:
            raise ValueError(f"{self.kind} needs at least two classes, and has {len(classes)}")

    def letters_written(self, found: str | None) -> str | None:
        """Give the letters that it writes, or goes by, in texts that have the letters `found`.

        None stands for the defaults, and for a kind that has no use for an alphabet.
        """
        return None

    def class_rates(self, level: float, draws: Draws, context: Context) -> dict[str, float]:
        """The rate asked of each class, where the operation changes some classes only."""
        return {}


class WritesLetters(Operation):
    """A kind that writes letters. They are of the texts' language, unless `letters` is given."""

    changes = "text"
    uses_letters = True
    letters: str | None  # a parameter of each such kind

    def __post_init__(self) -> None:
        check_letters(self.letters)

    def letters_written(self, found: str | None) -> str | None:
        if not self.letters:
            return found
        letters = by_script(found) | by_script(self.letters)
        return "".join(sorted("".join(letters.values()))) or None


@dataclass(frozen=True)
class Step:
    """One operation at one level."""

    operation: Operation
    level: float

    def draws(self, seed: int) -> Draws:
        """An operation draws the same numbers alone as it does in a recipe."""
        return Draws(seed, self.operation.kind)


def use_content(steps: tuple[Step, ...]) -> bool:
    """Whether any of these steps needs to know the typical words of each class."""
    return any(step.operation.uses_content for step in steps)


def use_letters(steps: tuple[Step, ...]) -> bool:
    """Whether any of these steps needs to know the letters of the texts."""
    return any(step.operation.uses_letters for step in steps)


def text_steps(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """Keep the steps that change texts, and drop those that change labels or add rows."""
    return tuple(step for step in steps if step.operation.changes == "text")


def resized(table: pa.Table, texts: Buffers, rates: Mapping[str, Rate]) -> Noised:
    """Give the result of an operation that only removes characters, or only adds them."""
    edits = abs(count_characters(texts) - count_characters(buffers_of(table["text"])))
    return Noised(with_texts(table, texts), rates, edits)
