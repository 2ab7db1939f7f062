"""Several noise kinds, applied one after another."""

from collections import Counter
from dataclasses import dataclass

from noise.operation import Noise, Step


@dataclass(frozen=True)
class Recipe(Noise):
    """Your own mix of kinds, in turn, each at its share of p."""

    parts: tuple[tuple[Noise, float], ...]

    kind = "recipe"

    def __post_init__(self) -> None:
        if not self.parts or not all(0 < share <= 1 for _, share in self.parts):
            raise ValueError("a recipe needs parts, each with a share above 0 and at most 1")
        for kind, count in Counter(step.operation.kind for step in self.steps(1)).items():
            if count > 1:  # both would have the same draws, and so hit the same places
                raise ValueError(f"{kind} is in the recipe twice")

    def steps(self, level: float) -> tuple[Step, ...]:
        return tuple(step for part, share in self.parts for step in part.steps(share * level))


@dataclass(frozen=True)
class AtLevel(Noise):
    """A part of a recipe that has a level of its own, whatever p is."""

    noise: Noise
    level: float

    kind = "at-level"

    def steps(self, level: float) -> tuple[Step, ...]:
        return self.noise.steps(self.level)
