"""The remedies that work on texts. Each makes further sets of a cell's noised ones."""

from dataclasses import dataclass
from itertools import product

from noise.operation import Step
from sweep.data.spelling.operation import SpellCheck
from sweep.grid.work import NoisedSet
from sweep.study.values import Language

_SEEDS_A_COPY = 2**64  # far from a study's seeds and from fresh noise's, so no draw is shared


@dataclass(frozen=True)
class Defence:
    """Spell-checking of all that a model reads, or noised copies of what it trains on."""

    language: Language | None = None
    noises: tuple[tuple[Step, ...], ...] = ()
    copies: int = 0  # under each of the noises

    def as_read(self, noised: NoisedSet) -> NoisedSet:
        """Give a training or test set as the model reads it."""
        return noised.then(SpellCheck(self.language).steps(1), 0) if self.language else noised

    def training_sets(self, train: NoisedSet, seed: int) -> tuple[NoisedSet, ...]:
        """Give the sets whose texts a model trains on. All have the rows of `train`, in order."""
        numbered = enumerate(product(range(self.copies), self.noises), 1)
        copies = (train.then(steps, seed + n * _SEEDS_A_COPY) for n, (_, steps) in numbered)
        return (self.as_read(train), *copies)
