"""What the engine is asked to compute: sets and vectors, then trials."""

from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cache, cached_property

from noise.context import stock_texts
from noise.operation import Step
from sweep.spelling.operation import Language, SpellCheck
from sweep.store.keys import definition, key_of
from sweep.store.records import Card, Corpus, Part
from sweep.store.store import Store
from sweep.vectors.learnt import LearntVectors
from trainables.model import Model, Needs


@dataclass(frozen=True)
class NoisedSet:
    corpus: Corpus
    part: Part
    steps: tuple[Step, ...]
    seed: int

    @classmethod
    def checked(cls, corpus: Corpus, part: Part, language: Language | None) -> "NoisedSet":
        return cls(corpus, part, SpellCheck(language).steps(1) if language else (), seed=0)

    def then(self, steps: tuple[Step, ...], seed: int) -> "NoisedSet":
        return NoisedSet(self.corpus, self.part.model_copy(update={"key": self.key}), steps, seed)

    @cached_property
    def key(self) -> str:
        """With no steps this is the part itself, whatever the kind and the seed."""
        if not self.steps:
            return self.part.key
        operations = [step.operation for step in self.steps]
        steps = [(definition(step.operation), step.level) for step in self.steps]
        filler = self.corpus.filler and self.corpus.filler.key
        return key_of(
            self.part.key,
            steps,
            self.seed,
            (filler or _stock_key()) if any(each.uses_filler for each in operations) else None,
            self.corpus.next_id if any(each.changes == "rows" for each in operations) else None,
        )


@dataclass(frozen=True)
class Fold:
    number: int
    of: int
    grouped: bool


@dataclass(frozen=True)
class Scoring:
    key: str
    on: str | Fold  # a test set's key, or the fold that is held out


@dataclass(frozen=True)
class Trial:
    """All scorings of one cell, or of several that train the same classifier."""

    key: str
    model: Model
    vectors: str | None
    train_set: str
    redrawn: NoisedSet | None  # that set again, if each epoch is to have its own text noise
    classes: tuple[str, ...]
    seed: int
    needs: Needs  # of one fit
    scorings: tuple[Scoring, ...]
    card: Card | None = None  # if the fit on all training rows is to be saved

    @property
    def fits(self) -> dict[Fold | None, list[Scoring]]:
        """Scorings by the fold that their fit leaves out. One fit serves all test sets."""
        fits: dict[Fold | None, list[Scoring]] = {None: []} if self.card else {}
        for scoring in self.scorings:
            left_out = scoring.on if isinstance(scoring.on, Fold) else None
            fits.setdefault(left_out, []).append(scoring)
        return fits

    @property
    def cost(self) -> float:
        return self.needs.seconds * len(self.fits)


@dataclass(frozen=True)
class Work:
    """Each field may read what those above it have made."""

    checked: tuple[NoisedSet, ...]
    sets: tuple[NoisedSet, ...]
    vectors: tuple[LearntVectors, ...]
    trials: tuple[Trial, ...]

    def missing_from(self, store: Store, saved: Container[str] = ()) -> "Work":
        scored, noised = store.scores.keys(), store.sets.keys()
        left = (
            replace(
                trial,
                scorings=tuple(each for each in trial.scorings if each.key not in scored),
                card=None if trial.key in saved else trial.card,
            )
            for trial in self.trials
        )
        trials = [trial for trial in left if trial.fits]
        unlearnt = {trial.vectors for trial in trials} - store.vectors.keys()
        read = {t.train_set for t in trials} | {s.on for t in trials for s in t.scorings}
        return Work(
            checked=tuple(each for each in self.checked if trials and each.key not in noised),
            sets=tuple(each for each in self.sets if each.key in read and each.key not in noised),
            vectors=tuple(each for each in self.vectors if each.key in unlearnt),
            trials=tuple(sorted(trials, key=lambda trial: -trial.cost)),
        )


@cache
def _stock_key() -> str:
    return key_of(stock_texts())
