"""What each axis does to one cell: the sets that it reads, its keys, and its trial."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from noise.operation import Noise, Step, text_steps
from sweep.data.pairs import built_noise
from sweep.data.spelling.operation import language_of
from sweep.data.vectors.stored import LearntVectors
from sweep.errors import BadInput, nearest, require_extra
from sweep.grid.defences import Defence
from sweep.grid.editions import with_edition
from sweep.grid.encoding import ENCODER_NEEDS, Encoding, some_texts, with_default_encoders
from sweep.grid.subsample import Subsample
from sweep.grid.work import Fold, NoisedSet, ScoringJob, Trial
from sweep.models.existing.model import ExistingModel, require_same_classes
from sweep.models.texts import card_of, require_columns
from sweep.store.keys import definition, key_of
from sweep.store.plans import Cell, Coordinates, Evaluation
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry
from sweep.study.entries import LEARNT, ExistingEntry, KindEntry, ModelEntry, NoiseEntry
from sweep.study.kinds import AugmentEntry, SpellCheckEntry
from sweep.study.schema import Study
from sweep.wording import TRAIN_SIZE
from trainables.model import Model, Needs, Size
from trainables.remedies.base import Remedy
from trainables.remedies.none import NoRemedy
from trainables.skipgram import Skipgram

_FOLDS_VERSION = 1  # raised whenever rows would fall into other folds
_CHECKER_VERSION = 1  # raised whenever a remedy would be given other checked rows


class Ingredients:
    """What the names in a cell's coordinates stand for.

    Each model and noise is built once for the whole study, since building may read files.
    """

    def __init__(
        self,
        study: Study,
        corpora: Mapping[str, Corpus],
        vectors: Mapping[str, str],
        store: Store,
        resolved: ExistingModel | None = None,
    ) -> None:
        self.corpora, self.vectors = corpora, vectors
        datasets = _with_sizes(study.datasets, corpora)
        self.datasets = {entry.variant: entry for entry in datasets}
        self.noise_entries = {entry.variant: entry for entry in study.noise_axis}
        self._models: dict[tuple[str, str], tuple[ModelEntry, Model]] = {}
        pinned = []
        for given in with_default_encoders(study, corpora).models:
            with _naming(given):
                model = with_edition(resolved or _built_model(given), store)
            pinned.append(entry := _pinned(given, model))
            for dataset in (x for x in datasets if x.name in (entry.datasets or [x.name])):
                if isinstance(model, ExistingModel) and dataset.corpus_name in corpora:
                    _require_suited(model, dataset, corpora[dataset.corpus_name])
                self._models[dataset.name, entry.variant] = entry, model
        self.study = study.model_copy(update={"datasets": datasets, "models": tuple(pinned)})
        self.remedies: dict[str, tuple[KindEntry, Remedy]] = {}
        self.defences: dict[tuple[str, str], Defence] = {}  # by the remedy's and the corpus's name
        at_hand = {x.corpus_name: x for x in datasets if x.corpus_name in corpora}
        for each in study.remedies or ():
            remedy: Remedy = NoRemedy()  # a defence leaves the labels as they are
            if isinstance(each, AugmentEntry):
                defence = _augmenting(each, corpora, store)
                self.defences |= {(each.variant, name): defence for name in at_hand}
            elif isinstance(each, SpellCheckEntry):
                self.defences |= {(each.variant, n): _spelling(each, x) for n, x in at_hand.items()}
            else:
                remedy = with_edition(_built_remedy(each, corpora), store)
            self.remedies[each.variant] = each, remedy
        self.noises = {x.variant: _built_noise(x, corpora, store) for x in study.noise_axis}
        self.test_noises: list[tuple[str, Noise, float]] = []  # each with its name and level
        for test_noise in study.test_noise or ():
            noise = _built_noise(test_noise, corpora, store)
            if not text_steps(noise.steps(1)):
                raise BadInput(
                    f"{test_noise.name} changes no text, so it cannot be a test noise: "
                    "test labels always stay as they are. Move it to noise."
                )
            levels = study.test_levels_of(test_noise)
            self.test_noises += [(test_noise.variant, noise, level) for level in levels]

    def model_at(self, place: Coordinates) -> tuple[ModelEntry, Model]:
        """Entries for different datasets may share a name, so the dataset is needed too."""
        return self._models[place.dataset, place.variant("model")]

    def are_at_hand(self, place: Coordinates) -> bool:
        """Whether this cell's dataset and word vectors have been read."""
        entry, _ = self.model_at(place)
        return place.corpus_name in self.corpora and entry.pretrained in (None, *self.vectors)


def _with_sizes(
    datasets: tuple[DatasetEntry, ...], corpora: Mapping[str, Corpus]
) -> tuple[DatasetEntry, ...]:
    """Check each `train_size`. On an axis, "all" becomes the number of rows."""
    found = {}
    for entry in datasets:
        if corpus := corpora.get(entry.corpus_name):
            rows, classes = corpus.train.documents, len(corpus.classes)
            size = entry.train_size if isinstance(entry.train_size, int) else rows
            if size > rows:
                raise BadInput(
                    f"{entry.name} has {rows:,} training rows, too few for a train_size of "
                    f"{size:,}. To train on all of them, write all in place of that number."
                )
            if size < classes:
                raise BadInput(
                    f"{entry.name} has {classes:,} classes, and each needs a row. "
                    f"Give a train_size of at least that, and not {size:,}."
                )
            if TRAIN_SIZE in entry.settings:
                entry = entry.model_copy(update={"train_size": size})
        found[entry.variant] = entry
    return tuple(found.values())


def _built_noise(entry: NoiseEntry, corpora: Mapping[str, Corpus], store: Store) -> Noise:
    with _naming(entry):
        noise = with_edition(built_noise(entry), store)
        for step in noise.steps(1):
            for corpus in corpora.values():
                step.operation.check(list(corpus.classes))
    return noise


def _built_model(entry: ModelEntry) -> Model:
    if not isinstance(entry, ExistingEntry):
        return entry.build().resolved()
    from sweep.models.existing.resolving import resolve

    return resolve(entry)


def _require_suited(model: ExistingModel, dataset: DatasetEntry, corpus: Corpus) -> None:
    require_columns(model.columns, dataset, corpus)
    if model.classes:
        require_same_classes(model, model.classes, dataset.name, corpus.classes)


def _pinned(entry: ModelEntry, model: Model) -> ModelEntry:
    """Write a Hugging Face model's commit into its entry, so that `study.yaml` loads the same."""
    pins = {name: vars(model).get(name) for name in ("encoder", "revision")}
    if isinstance(model, ExistingModel) and model.location.form == "huggingface":
        pins["revision"] = model.location.version
    return entry.model_copy(update={name: value for name, value in pins.items() if value})


def _built_remedy(entry: KindEntry, corpora: Mapping[str, Corpus]) -> Remedy:
    remedy: Remedy = entry.build()
    for name, corpus in corpora.items():
        if remedy.rows_to_check > corpus.train.documents:
            raise BadInput(
                f"{name} has {corpus.train.documents:,} training rows, too few for {entry.name} to "
                f"check {remedy.rows_to_check:,}. Give that remedy a lower number for checked."
            )
    return remedy


def _augmenting(entry: AugmentEntry, corpora: Mapping[str, Corpus], store: Store) -> Defence:
    noises = []
    for each in entry.noise:
        noise = _built_noise(each, corpora, store)
        if not text_steps(noise.steps(1)):
            raise BadInput(
                f"{entry.name} needs a noise of texts, such as typos. {each.name} changes no text."
            )
        noises.append(text_steps(noise.steps(entry.level_of(each))))
    return Defence(noises=tuple(noises), copies=entry.copies)


def _spelling(entry: SpellCheckEntry, dataset: DatasetEntry) -> Defence:
    require_extra("spelling", "spellcheck", "symspellpy", "wordfreq")
    if language := entry.language or dataset.spellcheck or language_of(some_texts(dataset)):
        return Defence(language)
    raise BadInput(
        f"spellcheck knows English and Russian, and {dataset.name} seems to be in neither. "
        "Leave that remedy out or, if we are wrong, give it language: en or ru."
    )


@contextmanager
def _naming(entry: KindEntry) -> Iterator[None]:
    """Turn a model's or a noise's `ValueError` into a message that names its entry."""
    try:
        yield
    except BadInput:
        raise
    except ValueError as error:
        raise BadInput(f"{entry.variant}: {str(error).removesuffix('.')}.") from None


class CellBuilder:
    """Builds one cell and its trial. Afterwards `sets` and `learnt` hold what the trial reads."""

    def __init__(self, ingredients: Ingredients, place: Coordinates) -> None:
        self.study, self.place = ingredients.study, place
        self.dataset = ingredients.datasets[place.variant("dataset")]
        self.corpus = corpus = ingredients.corpora[place.corpus_name]
        self.model_entry, self.model = ingredients.model_at(place)
        self.noise_entry = ingredients.noise_entries[place.variant("noise")]
        self.noise = ingredients.noises[place.variant("noise")]
        self.test_noises = ingredients.test_noises
        self.remedy_entry: KindEntry | None
        self.remedy_entry, remedy = ingredients.remedies.get(place.variant("remedy"), (None, None))
        # Doing nothing has the key, and so the results, of a study without remedies.
        self.remedy = None if isinstance(remedy, NoRemedy) else remedy
        self.defence = ingredients.defences.get((place.variant("remedy"), place.corpus_name))

        self.clean_train, self.clean_test = (
            NoisedSet.before_noise(corpus, part, self.dataset.spellcheck)
            for part in (corpus.train, corpus.test)
        )
        drawn, self.subsample = self.clean_train.then((), place.seed), None
        if isinstance(size := self.dataset.train_size, int) and size < corpus.train.documents:
            self.subsample = Subsample(drawn.part, size, place.seed)
            drawn = replace(drawn, part=self.subsample.part)
        self.train = drawn.then(self.noise.steps(place.level), place.seed)
        self.defended = self.defence.training_sets(self.train, place.seed) if self.defence else ()
        self.sets = [self.train, *self.defended]
        self.learnt: list[LearntVectors] = []
        self.vectors = ingredients.vectors.get(self.model_entry.pretrained or "")
        if self.model_entry.vectors == LEARNT:
            self.learnt.append(
                LearntVectors(Skipgram(vars(self.model)["dim"]), self.train.part.key)
            )
            self.vectors = self.learnt[0].key
        own = self.model_entry.fresh_noise
        self.fresh = bool(
            (self.study.fresh_noise if own is None else own)
            and self.model.takes_fresh_texts
            and (text_steps(self.train.steps) or self.defended[1:])
        )
        # An existing model's scores depend on its test set alone, and it has no fit to save.
        self.existing = self.model.key if isinstance(self.model, ExistingModel) else None
        if self.existing:
            self.key = key_of(self.existing, self.train.key)
        else:
            self.key = key_of(definition(self.model), self.vectors, self.train.key, place.seed)
        if self.fresh:
            self.key = key_of(self.key, "fresh")
        if self.remedy:
            self.key = key_of(self.key, definition(self.remedy), _CHECKER_VERSION)
        if self.defended:
            self.key = key_of(self.key, [each.key for each in self.defended])
        self.scorings: list[ScoringJob] = []

    def build(self) -> tuple[Cell, Trial]:
        names = self.model_entry.evaluate or self.study.evaluate
        if self.noise_entry.test_levels and "noisy" not in names:
            names = (*names, "noisy")
        evaluations = tuple(each for name in names for each in self._evaluations(name))
        evaluations += tuple(
            self._on_test_set("noisy", noise.steps(level), level, name)
            for name, noise, level in self.test_noises
        )
        cell = Cell(
            **dict(self.place),
            key=self.key,
            versions=self._versions(),
            train_set=self.train.key,
            train_size=self.subsample.size if self.subsample else None,
            has_fixed_noise=self.noise_entry.has_fixed_noise,
            positive=self._positive(),
            parameters=self._parameters(),
            evaluations=evaluations,
        )
        is_saved = self.study.save_models and not self.existing
        trial = Trial(
            key=self.key,
            model=self.model,
            vectors=self.vectors,
            train_set=self.train.key,
            redrawn=self.train if self.fresh else None,
            classes=self.corpus.classes,
            seed=self.place.seed,
            needs=self._needs(),
            scorings=tuple(self.scorings),
            card=card_of(self.dataset, self.corpus, cell) if is_saved else None,
            time_limit=self.model_entry.time_limit or self.study.time_limit,
            remedy=self.remedy,
            defended=self.defended,
            size=self._size(),
        )
        return cell, trial

    def encodings(self) -> list[Encoding]:
        """Give the sentence vectors that the built trial reads."""
        if not (encoder := self.model.sentence_encoder):
            return []
        asks = replace(ENCODER_NEEDS, **self.model_entry.resources)
        sizes = {x.texts_key: (x.part.documents, x.part.megabytes) for x in self.sets}
        return [Encoding(encoder, key, encoder.seconds(*size), asks) for key, size in sizes.items()]

    def _evaluations(self, name: str) -> list[Evaluation]:
        if name.startswith("dirty-cv"):
            return [self._cross_validation(name)]
        if name == "noisy":
            levels = self.noise_entry.test_levels or self.study.test_levels or [self.place.level]
            return [self._on_test_set(name, self.noise.steps(level), level) for level in levels]
        return [self._on_test_set(name, ())]

    def _on_test_set(
        self,
        name: str,
        steps: tuple[Step, ...],
        level: float | None = None,
        test_noise: str | None = None,
    ) -> Evaluation:
        # No test row has a training row's id, so the same seed gives it independent draws.
        test = self.clean_test.then(text_steps(steps), self.place.seed)
        if name == "original":
            test = replace(test, part=self.corpus.test)
        read = self.defence.as_read(test) if self.defence else test
        scoring = ScoringJob(key_of(self.existing or self.key, read.key), read.key)
        self.sets += [test, read]
        self.scorings.append(scoring)
        return Evaluation(
            name=name,
            test_level=level,
            test_noise=test_noise,
            test_set=test.key,
            scores=(scoring.key,),
        )

    def _cross_validation(self, name: str) -> Evaluation:
        count, grouped = self.model_entry.folds or self.study.folds, name == "dirty-cv-grouped"
        repeats = (self.corpus.repeated_train_rows or 0) * grouped
        if count > (units := min(self.corpus.train.documents - repeats, self.train.part.documents)):
            what = "different training texts" if repeats else "training rows"
            raise BadInput(f"{self.dataset.name} has {units} {what}, too few for {count} folds.")
        # With no copies of any kind there is nothing to group, and both evaluations share folds.
        has_copies = any(step.operation.changes == "rows" for step in self.train.steps)
        has_copies |= bool(repeats) or self.corpus.split == "none"
        copies_in = self.corpus.train.key if repeats else None
        test = self.corpus.test.key if repeats and self.corpus.near_copies else None
        folds = [Fold(n, count, grouped and has_copies, copies_in, test) for n in range(count)]
        scorings = [
            ScoringJob(key_of(self.key, _FOLDS_VERSION, fold.definition), fold) for fold in folds
        ]
        self.scorings += scorings
        keys = tuple(scoring.key for scoring in scorings)
        return Evaluation(name=name, test_level=None, test_set=None, scores=keys)

    def _versions(self) -> dict[str, int]:
        operations = [step.operation for each in self.sets for step in each.steps]
        units: list[Any] = [self.model, self.remedy, *operations]
        return {unit.kind: unit.version for unit in units if unit}

    def _positive(self) -> str | None:
        dataset, classes = self.dataset, self.corpus.classes
        if dataset.positive not in (None, *classes):
            hint = nearest(dataset.positive, classes)[:500]
            raise BadInput(f'{dataset.name} has no class "{dataset.positive}" for positive. {hint}')
        return dataset.positive

    def _parameters(self) -> dict[str, object]:
        """The settings of the model, the remedy and the noise, as MLflow shows them."""
        model, noise = self.model_entry, self.noise_entry
        of_model = {"kind": model.kind, **model.parameters}
        # In the spelling that the key has, or MLflow would take 1.0 in place of 1 for a change.
        of_model |= {k: x for k, x in definition(self.model)[2].items() if of_model.get(k) == x}
        if model.vectors:
            of_model["vectors"] = model.vectors.rpartition("/")[2]
        of_noise = {"kind": noise.kind, **noise.parameters} if self.study.noise else {}
        if self.fresh:
            of_noise["fresh"] = True
        of_remedy = {"kind": entry.kind, **entry.parameters} if (entry := self.remedy_entry) else {}
        if self.remedy and self.remedy.rows_to_check:
            of_remedy["checked"] = self.remedy.rows_to_check
        if self.defence and self.defence.language:
            of_remedy["language"] = self.defence.language
        of_dataset = {"train_size": self.subsample.size} if self.subsample else {}
        settings = {
            "dataset": of_dataset,
            "model": of_model,
            "remedy": of_remedy,
            "noise": of_noise,
        }
        return {f"{axis}.{name}": x for axis, own in settings.items() for name, x in own.items()}

    def _size(self) -> Size:
        train = self.train.part
        is_caseless = any(not letter.islower() for letter in train.letters or "")
        size = Size(train.documents, train.megabytes, len(self.corpus.classes), is_caseless)
        return size.times(self.train.growth * (len(self.defended) or 1))

    def _needs(self) -> Needs:
        size = self._size()
        estimate = self.model.needs(size)
        # An entry's GPU is for its encoder, if it has one. The fit on the vectors needs none.
        asked = self.model_entry.resources | ({"gpu": 0} if self.model.sentence_encoder else {})
        # Ray reuses a worker only for an identical request, so estimates are rounded.
        remedy_gb = self.remedy.memory_gb(size) if self.remedy else 0
        memory_gb = math.ceil(max(estimate.memory_gb, remedy_gb))
        seconds = estimate.seconds + (self.remedy.seconds(size) if self.remedy else 0)
        seconds *= 1 + self.place.level / 4  # noise adds words or passes
        return replace(estimate, **{"seconds": seconds, "memory_gb": memory_gb} | asked)
