"""Running a trial's fits, one at a time, or the predictions of a model that needs no fit."""

import io
import platform
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from importlib.metadata import PackageNotFoundError, version
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from noise.draws import Draws
from sweep.data.vectors import stored
from sweep.data.vectors.sentences import vectors_from
from sweep.grid.work import Fold, Trial
from sweep.models.existing.model import ExistingModel
from sweep.store.copies import copy_hashes, stored_copies
from sweep.store.keys import key_of
from sweep.store.path import StorePath
from sweep.store.records import Failure, StoredScore
from sweep.store.store import Store
from sweep.tasks.noise_sets import fresh_texts
from sweep.tasks.remedying import with_remedy
from sweep.wording import class_list
from trainables.model import ClassScores, Training
from trainables.remedies.base import Guesses
from trainables.texts import Texts

_CARRIED = ("id", "input_id", "label", "true_label")
_LIBRARIES = (
    "noisesweep",
    "fasttext-community",
    "numba",
    "numpy",
    "pyarrow",
    "ray",
    "scikit-learn",
    "torch",
    "transformers",
)
_SECONDS_WORTH_KEEPING = 30  # of a fit, in a checkpoint
_BATCH = 1024  # of the texts that an existing model is given


@dataclass(frozen=True)
class _Documents:
    table: pa.Table
    with_copies: Texts  # the rows' texts, and then each of their noised copies in the same order

    @property
    def texts(self) -> Texts:
        return self.with_copies.take(np.arange(len(self.table)))

    def take(self, chosen: NDArray[np.bool_]) -> "_Documents":
        return _Documents(self.table.filter(chosen), self.texts.take(np.flatnonzero(chosen)))


class Fitter:
    """Keeps its last sets tokenised, since a worker's next trial often reads the same ones."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._training_set = lru_cache(maxsize=1)(self._read)
        self._test_set = lru_cache(maxsize=2)(self._read)
        self._vectors = cache(partial(stored.load, store))

    def fits(self, trial: Trial, device: str) -> Iterator[bool]:
        """After each fit, once its scores are in the store, yields whether it was the last."""
        if isinstance(trial.model, ExistingModel):
            self._predict_only(trial.model, trial, device)
            yield True
            return
        classes = pa.array(trial.classes, pa.large_string())
        for number, (fold, scorings) in enumerate(trial.fits.items(), 1):
            card, outbox = None if fold else trial.card, self._store.outbox / trial.key
            if not card and all(scoring.key in self._store.scores for scoring in scorings):
                continue  # the trial was restarted after its worker died
            started = time.perf_counter()
            whole = self._training_set(*trial.text_sets)
            left_out = held_out(whole.table, fold, trial.seed, self._store)
            used = np.flatnonzero(np.tile(~left_out, len(trial.text_sets)))
            training = self._training(trial, whole, device).take(used)
            repaired, shortfall = with_remedy(trial, training, whole.table, whole.texts, left_out)
            given, training = training.labels, repaired.applied_to(training)
            saved = self._store.checkpoints / f"{key_of(trial.key, fold and fold.definition)}.npz"
            classifier = trial.model.fit(replace(training, checkpoint=StoredCheckpoint(saved)))
            fitting = time.perf_counter() - started

            for scoring in scorings:
                started = time.perf_counter()
                if isinstance(scoring.on, Fold):
                    test = whole.take(left_out)
                elif scoring.on == trial.train_set:
                    test = whole
                else:
                    test = self._test_set(scoring.on)
                predictions = _predictions(test.table, classifier.scores(test.texts), classes)
                if scoring.on == trial.train_set:  # a repair reads what its remedy made of them
                    labels = classes.take(pa.array(repaired.labels, mask=repaired.labels < 0))
                    labels = pc.coalesce(labels, predictions["predicted"])  # with weight 0
                    weights = [repaired.weights]
                    predictions = predictions.append_column("repaired_label", labels)
                    predictions = predictions.append_column("weight", weights)
                    guess = repaired.guesses or Guesses(given, np.ones_like(weights[0]))
                    labels = classes.take(pa.array(guess.labels, mask=guess.labels < 0))
                    predictions = predictions.append_column("guess", labels)
                    predictions = predictions.append_column("chance", [guess.probabilities])
                self._store.scores.table(scoring.key).write_table(predictions)
                self._store.scores[scoring.key] = StoredScore(
                    confusion=_confusion(predictions),
                    right_before_noise=_right_before_noise(predictions),
                    trained_on=len(training.texts),
                    losses=classifier.losses,
                    seconds=fitting + time.perf_counter() - started,
                    device=device,
                    warning="; ".join(filter(None, (shortfall, classifier.warning))),
                    versions=_versions(),
                    finished=time.time(),
                )
            if card:
                from sweep.models.model_format import save

                save(outbox, card, trial.model, classifier, whole.texts.strings)
            saved.delete()
            yield number == len(trial.fits)

    def _predict_only(self, model: ExistingModel, trial: Trial, device: str) -> None:
        from sweep.models.existing.loading import loaded_once

        for scoring in trial.scorings:
            if scoring.key in self._store.scores:
                continue  # another cell has the same test set, or the trial was restarted
            started, documents = time.perf_counter(), self._store.documents(str(scoring.on))
            predictions = predictions_of(model, documents, trial.classes, self._store, device)
            self._store.scores.table(scoring.key).write_table(predictions)
            self._store.scores[scoring.key] = StoredScore(
                confusion=_confusion(predictions),
                right_before_noise=_right_before_noise(predictions),
                trained_on=0,
                losses=(),
                seconds=time.perf_counter() - started,
                device=loaded_once(model, self._store, device).device,
                warning="",
                versions=_versions(),
                finished=time.time(),
            )

    def _training(self, trial: Trial, whole: _Documents, device: str) -> Training:
        fresh, groups, times = None, None, len(trial.text_sets)
        if noised := trial.redrawn:
            fresh = fresh_texts(noised, whole.table, self._store, trial.defended)
        if times > 1:
            groups = np.tile(whole.texts.strings.dictionary_encode().indices, times)
        labels = pc.index_in(whole.table["label"], pa.array(trial.classes, pa.large_string()))
        return Training(
            texts=whole.with_copies,
            labels=np.tile(labels.fill_null(-1).to_numpy().astype(np.int64), times),
            classes=len(trial.classes),
            seed=trial.seed,
            device=device,
            threads=max(1, int(trial.needs.cpus)),
            vectors=self._vectors(trial.vectors) if trial.vectors else None,
            fresh=fresh,
            names=trial.classes,
            groups=groups,
        )

    def _read(self, key: str, *copies: str) -> _Documents:
        table = self._store.documents(key)
        chunks = [x for each in copies for x in self._store.documents(each)["text"].chunks]
        strings = pa.chunked_array(table["text"].chunks + chunks, table["text"].type)
        texts = Texts.of(strings, partial(vectors_from, self._store))
        return _Documents(table.drop_columns("text"), texts)


def failure_of(error: Exception) -> Failure:
    trace = "".join(traceback.format_exception(error))
    return Failure(cause=f"{type(error).__name__}: {error}", traceback=trace)


def _predictions(documents: pa.Table, scores: ClassScores, classes: pa.Array) -> pa.Table:
    if np.isnan(scores).any():
        raise ArithmeticError("the model gave scores that are not numbers")
    rows, best = np.arange(len(scores)), scores.argmax(1)
    given = pc.index_in(documents["label"], classes).fill_null(-1).to_numpy()
    return pa.table(
        {
            **{name: documents[name] for name in _CARRIED if name in documents.column_names},
            "predicted": classes.take(best),
            "score": scores[rows, best],
            "label_score": pa.array(scores[rows, given], mask=given < 0),
        }
    )


def _right_before_noise(predictions: pa.Table) -> int | None:
    right = pc.equal(predictions["predicted"], predictions["true_label"])
    labelled = right.filter(predictions["label"].is_valid())
    return pc.sum(labelled, skip_nulls=False, min_count=min(len(right), 1)).as_py()


def _confusion(predictions: pa.Table) -> tuple[tuple[str, str, int], ...]:
    pairs = zip(predictions["label"].to_pylist(), predictions["predicted"].to_pylist(), strict=True)
    return tuple(
        sorted((*pair, count) for pair, count in Counter(pairs).items() if pair[0] is not None)
    )


@cache
def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def held_out(documents: pa.Table, fold: Fold | None, seed: int, store: Store) -> NDArray[np.bool_]:
    """Say which rows a fold leaves out. Folds are shuffled, and of equal size.

    A grouped fold takes a document together with its replicas, and with all documents that were
    its copies before noise.
    """
    if not fold:
        return np.zeros(len(documents), bool)
    dealt = documents["source_id" if fold.grouped else "id"].to_numpy()
    if fold.copies_in:
        dealt = _first_copies(fold.copies_in, fold.near_copies_with, store)[dealt].to_numpy()
    is_dealt = np.isin(documents["id"].to_numpy(), fold.rows) if fold.rows else slice(None)
    units = np.unique(dealt[is_dealt])
    ranks = Draws(seed, "folds").uniform(units).argsort().argsort()
    return np.isin(dealt, units[ranks % fold.of == fold.number])


def _first_copies(train: str, test: str | None, store: Store) -> pd.Series:
    if test:
        return stored_copies(store, train, test)
    rows = store.documents(train)
    ids = rows["id"].to_numpy()
    return pd.Series(ids, ids).groupby(copy_hashes(rows["text"])).transform("first")


class StoredCheckpoint:
    """A long fit's last epoch, kept in the store until the fit is scored."""

    def __init__(self, place: StorePath) -> None:
        self._place, self._since = place, time.monotonic()

    def load(self) -> bytes | None:
        try:
            state = self._place.read_bytes()
            return None if ZipFile(io.BytesIO(state)).testzip() else state
        except (FileNotFoundError, BadZipFile):
            return None

    def offer(self, state: Callable[[], bytes]) -> None:
        if time.monotonic() - self._since >= _SECONDS_WORTH_KEEPING:
            self._place.write_bytes(state())
            self._since = time.monotonic()


def predictions_of(
    model: ExistingModel, documents: pa.Table, classes: tuple[str, ...], store: Store, device: str
) -> pa.Table:
    """Give the table that the store keeps, with each class under the dataset's name for it."""
    from sweep.models.existing.loading import loaded_once  # which a fit need not wait for

    predict, labels = loaded_once(model, store, device).predict, []
    try:
        for first in range(0, len(documents), _BATCH):
            labels += predict(documents["text"].slice(first, _BATCH).fill_null("").to_pylist())
    except SystemExit as error:  # whose status could pass for a gate's verdict
        raise RuntimeError(f"the model called sys.exit({error.code!r})") from error
    names = {label: model.class_for(label, classes) for label in {*labels}}
    labels = [names[label] for label in labels]
    _require_a_known_class(model, {*labels}, classes)
    no_scores = pa.nulls(len(documents), pa.float32())
    table = documents.drop_columns(["text", "source_id"])
    table = table.append_column("predicted", pa.array(labels, pa.large_string()))
    return table.append_column("score", no_scores).append_column("label_score", no_scores)


def _require_a_known_class(model: ExistingModel, given: set[str], classes: tuple[str, ...]) -> None:
    """A model that does not list its classes is checked here, so it never scores 0% in silence."""
    if classes and not model.classes and given.isdisjoint({*classes, *model.renamed.values()}):
        raise ValueError(
            f"the model gave only {class_list(sorted(given))}, and the classes are "
            f"{class_list(classes)}. Say which is which with --class FROM=TO (in a study, classes:)"
        )
