"""The mix of text and label noise that an old archive has."""

from dataclasses import dataclass

from noise.kinds.irrelevant import Irrelevant
from noise.kinds.some_classes import Duplicates, FlipClasses
from noise.kinds.truncate import Truncate
from noise.operation import Noise, Step


@dataclass(frozen=True)
class Historical(Noise):
    """A recipe: truncate, irrelevant, flip-classes and duplicates in turn, each at p.

    The recipe of Apostolova and Kreek (2018). At level 1 no original text is left.
    """

    kind = "historical"

    def steps(self, level: float) -> tuple[Step, ...]:
        operations = (Truncate(), Irrelevant(), FlipClasses(), Duplicates())
        return tuple(step for operation in operations for step in operation.steps(level))
