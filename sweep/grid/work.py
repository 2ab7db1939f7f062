"""What the engine is asked to compute: sets and vectors, then trials."""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

from noise.context import stock_texts
from noise.operation import Step, text_steps
from sweep.data.spelling.operation import SpellCheck
from sweep.data.vectors.sentences import encoder_key
from sweep.data.vectors.stored import LearntVectors
from sweep.grid.encoding import Encoding
from sweep.grid.subsample import Subsample
from sweep.models.existing.model import ExistingModel
from sweep.store.keys import definition, key_of
from sweep.store.plans import Cell, Plan
from sweep.store.records import Corpus, ModelCard, Part
from sweep.store.store import Store
from sweep.study.own.units import OwnNoise, OwnRemedy
from sweep.study.values import Language
from trainables.model import Model, Needs, Size
from trainables.models import MODELS
from trainables.remedies.base import Remedy

# Rough times on one core. They only have to tell small work from large.
_NOISE_SECONDS_A_MB = 0.03
_SPELLING_SECONDS_A_MB = 2
_VECTORS_SECONDS = 30
_STORING_SECONDS = 0.01  # of one fit's scores


@dataclass(frozen=True)
class NoisedSet:
    """A set that is made by running noise steps over a part of a corpus."""

    corpus: Corpus
    part: Part
    steps: tuple[Step, ...]
    seed: int

    @classmethod
    def before_noise(cls, corpus: Corpus, part: Part, language: Language | None) -> "NoisedSet":
        """Give the part as noise finds it: spell-checked if there is a language, else unchanged."""
        return cls(corpus, part, SpellCheck(language).steps(1) if language else (), seed=0)

    def then(self, steps: tuple[Step, ...], seed: int) -> "NoisedSet":
        """Give the set that further steps make of this one."""
        return NoisedSet(self.corpus, self.part.model_copy(update={"key": self.key}), steps, seed)

    @property
    def texts_key(self) -> str:
        """The key of the earliest set with the same texts. Label noise leaves them as they are."""
        return self.key if text_steps(self.steps) else self.part.key

    @property
    def growth(self) -> float:
        """How many rows each of the part's becomes, on average."""
        rates = (step.operation.asked_rates(step.level) for step in self.steps)
        return math.prod(1 + each.get("replicated", 0) for each in rates)

    @cached_property
    def key(self) -> str:
        """With no steps this is the part itself, whatever the kind and the seed."""
        if not self.steps:
            return self.part.key
        operations = [step.operation for step in self.steps]
        steps = [(definition(step.operation), step.level) for step in self.steps]
        filler = self.corpus.filler and self.corpus.filler.key
        adds_rows = any(each.changes == "rows" for each in operations)
        alphabets = (each.letters_written(self.part.letters) for each in operations)
        return key_of(
            self.part.key,
            steps,
            self.seed,
            (filler or _stock_key()) if any(each.uses_filler for each in operations) else None,
            self.corpus.next_id if adds_rows else None,
            *filter(None, alphabets),
        )


@dataclass(frozen=True)
class Fold:
    """The part of the training rows that one fit of a cross-validation leaves out."""

    number: int
    of: int
    grouped: bool  # a document's replicas stay with it
    copies_in: str | None = None  # the set before noise, if its copies of a text stay together too
    near_copies_with: str | None = None  # the test set, if near copies were found in the two
    rows: tuple[int, ...] | None = None  # if only these ids and their copies are dealt into folds

    @property
    def definition(self) -> dict[str, object]:
        """What a key holds of it."""
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class ScoringJob:
    """One set of predictions to make, and the key to store it under."""

    key: str
    on: str | Fold  # a test set's key, or the fold that is held out


@dataclass(frozen=True)
class Answered:
    """The labels that a person gave, which a repair's remedies learn from."""

    rows: tuple[int, ...]  # ids, in order
    labels: tuple[str | None, ...]  # None where no class fits
    chosen: tuple[bool, ...]  # False for a row of the random sample


@dataclass(frozen=True)
class Trial:
    """What one worker does at a time: all fits of a cell, or of cells that share a classifier."""

    key: str
    model: Model
    vectors: str | None
    train_set: str
    redrawn: NoisedSet | None  # that set again, if each epoch is to have its own text noise
    classes: tuple[str, ...]
    seed: int
    needs: Needs  # of one fit
    scorings: tuple[ScoringJob, ...]
    card: ModelCard | None = None  # if the fit on all training rows is to be saved
    time_limit: float | None = None  # in seconds, for each fit
    remedy: Remedy | None = None  # applied to the training rows of each fit
    answers: Answered | None = None  # for the remedy, in place of the rows that a study checks
    defended: tuple[NoisedSet, ...] = ()  # what a defence makes of the training set
    size: Size = Size(0, 0, 0)  # noqa: RUF009  (of the fit on all rows, after noise)

    @property
    def text_sets(self) -> tuple[str, ...]:
        """The sets whose texts it trains on. All but the first hold noised copies of its rows."""
        return tuple(each.key for each in self.defended) or (self.train_set,)

    @property
    def fits(self) -> dict[Fold | None, list[ScoringJob]]:
        """Scorings by the fold that their fit leaves out. One fit serves all test sets."""
        fits: dict[Fold | None, list[ScoringJob]] = {None: []} if self.card else {}
        for scoring in self.scorings:
            left_out = scoring.on if isinstance(scoring.on, Fold) else None
            fits.setdefault(left_out, []).append(scoring)
        return fits

    @property
    def seconds(self) -> float:
        return (self.needs.seconds + _STORING_SECONDS) * len(self.fits)

    @property
    def has_own_code(self) -> bool:
        return self.model.kind not in MODELS or isinstance(self.remedy, OwnRemedy)


@dataclass(frozen=True)
class Workload:
    """What choosing an engine must know of some work."""

    seconds: float  # an estimate, for one core
    has_own_code: bool
    needs: frozenset[Needs] = frozenset()
    has_time_limit: bool = False

    @classmethod
    def of_noise(cls, steps: tuple[Step, ...], megabytes: float) -> "Workload":
        operations = [step.operation for step in steps]
        is_spelling = any(isinstance(each, SpellCheck) for each in operations)
        seconds = megabytes * (_SPELLING_SECONDS_A_MB if is_spelling else _NOISE_SECONDS_A_MB)
        return cls(seconds, any(isinstance(each, OwnNoise) for each in operations))


@dataclass(frozen=True)
class Work:
    """The stages of a plan, in order. Each may read what those above it have made."""

    spell_checked: tuple[NoisedSet, ...]
    subsamples: tuple[Subsample, ...]
    sets: tuple[NoisedSet, ...]
    vectors: tuple[LearntVectors, ...]
    encodings: tuple[Encoding, ...]
    trials: tuple[Trial, ...]

    @property
    def fits(self) -> int:
        return sum(len(trial.fits) for trial in self.trials)

    @property
    def waves_of_sets(self) -> Iterator[list[NoisedSet]]:
        """Give `sets` in turns, so that each comes after the one that it is made from."""
        left = {each.key: each for each in self.sets}
        while wave := [each for each in left.values() if each.part.key not in left]:
            yield wave
            left = {key: each for key, each in left.items() if each.part.key in left}

    @property
    def existing_models(self) -> list[ExistingModel]:
        """The model of each trial that only predicts."""
        return [trial.model for trial in self.trials if isinstance(trial.model, ExistingModel)]

    @property
    def uses(self) -> tuple[str, ...]:
        """The keys of all that the trials read from the store, besides their corpora."""
        keys = {each.key for each in (*self.spell_checked, *self.sets)}
        keys |= {each.part.key for each in self.subsamples}
        keys |= {trial.vectors for trial in self.trials if trial.vectors}
        keys |= {encoder_key(each.encoder) for each in self.encodings}
        return tuple(sorted(keys | {model.location.version for model in self.existing_models}))

    @property
    def workload(self) -> Workload:
        redrawn = (trial.redrawn for trial in self.trials if trial.redrawn)
        sets = (*self.spell_checked, *self.sets, *redrawn)
        noising = [Workload.of_noise(each.steps, each.part.megabytes) for each in sets]
        seconds = sum(each.seconds for each in noising) + _VECTORS_SECONDS * len(self.vectors)
        seconds += sum(each.seconds for each in self.encodings)
        seconds += sum(trial.seconds for trial in self.trials)
        has_own_code = any(each.has_own_code for each in noising)
        # An existing model is already loaded in this process, so Ray would add no isolation.
        fitted = (trial for trial in self.trials if not isinstance(trial.model, ExistingModel))
        has_own_code |= any(trial.has_own_code for trial in fitted)
        needs = frozenset(trial.needs for trial in self.trials)
        needs |= {replace(each.needs, gpu=0) for each in self.encodings}  # a few texts need no card
        return Workload(seconds, has_own_code, needs, any(t.time_limit for t in self.trials))

    def cells_among(self, plan: Plan) -> list[Cell]:
        """Give the cells of this plan that are not complete until this work is done."""
        scores = {scoring.key for trial in self.trials for scoring in trial.scorings}
        unsaved = {trial.key for trial in self.trials if trial.card}
        return [c for c in plan.cells if c.key in unsaved or not scores.isdisjoint(c.score_keys)]

    def missing_from(self, store: Store, saved: Container[str] = ()) -> "Work":
        """Give what is left to do, longest trial first. `saved` has the keys of saved models."""
        scored, noised = store.scores.keys(), store.sets
        left = (
            replace(
                trial,
                scorings=tuple(each for each in trial.scorings if each.key not in scored),
                card=None if trial.key in saved else trial.card,
            )
            for trial in self.trials
        )
        trials = [trial for trial in left if trial.fits]
        unlearnt = {t.vectors for t in trials if t.vectors and t.vectors not in store.vectors}
        read = {key for t in trials for key in (t.train_set, *t.text_sets)}
        read |= {s.on for t in trials for s in t.scorings if isinstance(s.on, str)}
        read |= {each.part.key for each in self.sets if each.key in read}
        return Work(
            spell_checked=tuple(
                each for each in self.spell_checked if trials and each.key not in noised
            ),
            subsamples=tuple(
                x for x in self.subsamples if x.part.key in read and x.part.key not in noised
            ),
            sets=tuple(each for each in self.sets if each.key in read and each.key not in noised),
            vectors=tuple(each for each in self.vectors if each.key in unlearnt),
            encodings=self._encodings_missing(trials, store),
            trials=tuple(sorted(trials, key=lambda trial: -trial.seconds)),
        )

    def _encodings_missing(self, trials: list[Trial], store: Store) -> tuple[Encoding, ...]:
        texts_of = {each.key: each.texts_key for each in self.sets}
        wanted = {
            (trial.model.sentence_encoder, texts_of.get(key, key))
            for trial in trials
            for key in (*trial.text_sets, *(s.on for s in trial.scorings if isinstance(s.on, str)))
        }
        needed = (each for each in self.encodings if (each.encoder, each.set) in wanted)
        return tuple(filter(None, (each.missing_from(store) for each in needed)))


@cache
def _stock_key() -> str:
    return key_of(stock_texts())
