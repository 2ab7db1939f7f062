"""A saved model's files. MLflow reads `MLmodel`, and then loads them by `sweep.saved.model`."""

import json
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from noise.forms import composed
from sweep.data.corpus.index import is_filled
from sweep.data.spelling.operation import spell_checked
from sweep.errors import BadInput, require_extra
from sweep.models.calibration import Calibration, on_no_promise
from sweep.models.serving import PRECISION, SCORES, serving_files
from sweep.models.texts import texts_in
from sweep.store import migration
from sweep.store.copies import template_hashes
from sweep.store.path import StorePath
from sweep.store.records import ModelCard
from sweep.study.own.code import Code
from sweep.study.own.units import OwnModel
from sweep.study.text_columns import without
from sweep.wording import counted
from trainables.model import Classifier, Model, restored
from trainables.models import MODELS
from trainables.pretrained import EncoderUnavailable
from trainables.texts import Texts

FORMAT = 2
DESCRIPTION = "data/model.json"
CARD = "data/card.json"  # written last
CALIBRATION = "data/calibration.json"  # only a repair with checked rows writes one
_WITH_EXTRA = ("transformer", "encoder")
Hashes = NDArray[np.int64]

_HASHES = "data/template_hashes.npy"


def save(
    place: StorePath, card: ModelCard, model: Model, classifier: Classifier, texts: pa.Array
) -> None:
    """Of its training `texts`, a model keeps hashes, which tell whether it has seen a text."""
    with (place / _HASHES).writing() as stream:
        np.save(stream, np.unique(template_hashes(texts)), allow_pickle=False)
    state = classifier.state()
    arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
    with (place / "data/arrays.npz").writing() as stream:
        np.savez(stream, allow_pickle=False, **arrays)
    values = {name: value for name, value in state.items() if name not in arrays}
    described = {"kind": model.kind, "version": model.version, "parameters": vars(model)}
    described = {"format": FORMAT, **described, "state": values}
    (place / DESCRIPTION).write_bytes(json.dumps(described).encode())
    requirements = model.home.requirements if isinstance(model, OwnModel) else []
    write_card(place, card, model.kind, requirements)


def write_card(place: StorePath, card: ModelCard, kind: str, requirements: list[str]) -> None:
    """Write the card, and the files by which MLflow serves the model with that card's steps."""
    extras = ["spelling"] * bool(card.spellcheck) + ["transformer"] * (kind in _WITH_EXTRA)
    for name, content in serving_files(extras, requirements).items():
        (place / name).write_bytes(content)
    (place / CARD).write_bytes(card.model_dump_json(indent=2).encode())


def read_card(folder: Path) -> ModelCard:
    with _reading(folder):
        return ModelCard(**migration.model_card(json.loads((folder / CARD).read_bytes()), folder))


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, TypeError, BadZipFile) as error:
        raise BadInput(
            f"The model {folder} is damaged: {str(error)[:200]}. Run the command that "
            "saved it again, and it is trained anew."
        ) from None


@dataclass(frozen=True)
class SavedModel:
    card: ModelCard
    classifier: Classifier
    training_hashes: Hashes | None = None
    hashes_of: Callable[[pa.ChunkedArray], Hashes] = template_hashes
    composes: bool = True  # whether it was fitted on texts in NFC
    calibration: Calibration | None = None

    @classmethod
    def load(cls, folder: Path, card: ModelCard | None = None) -> "SavedModel":
        """For a copy of a model's folder, give the `card` that was read from the original."""
        if not (folder / CARD).is_file():
            raise BadInput(
                f"{folder} is no saved model. A repair keeps one in its folder model. A study with "
                "save_models: true keeps them in its folder models, and results.csv names each in "
                "the column saved_model."
            )
        card = card or read_card(folder)
        with _reading(folder), np.load(folder / "data/arrays.npz") as arrays:
            described = json.loads((folder / DESCRIPTION).read_bytes())
            state = described["state"] | dict(arrays)
            todays = folder / _HASHES, template_hashes
            file, hashes_of = migration.earlier_hashes(folder) or todays
            hashes, calibration = np.load(file) if file.is_file() else None, None
            if (folder / CALIBRATION).is_file():
                calibration = Calibration.model_validate_json((folder / CALIBRATION).read_bytes())
        if card.spellcheck:
            require_extra("spelling", "This model checks spelling, and", "symspellpy", "wordfreq")
        if described["format"] > FORMAT:
            raise BadInput(
                f"The model {folder} has format {described['format']}. Upgrade noisesweep."
            )
        state = migration.saved_state(described["kind"], state)
        model = _model(described["kind"], described["parameters"])
        try:
            classifier = restored(model, state, len(card.classes))
            composes = migration.composes_texts(described)
            return cls(card, classifier, hashes, hashes_of, composes, calibration)
        except EncoderUnavailable as error:
            raise BadInput(f"The model {folder} cannot be used: {error}.") from None

    def has_seen(self, texts: pa.ChunkedArray) -> np.ndarray | None:
        """Mark the texts that were among its training rows, or give None if it cannot tell."""
        if self.training_hashes is None:
            return None
        return np.isin(self.hashes_of(self._prepared(texts)), self.training_hashes)

    def least_score(self, precision: float, warn: Callable[[str], object]) -> float:
        """Give the score that a label needs to be routed at this precision. Warn if none has it."""
        if not 0 < precision < 1:
            raise BadInput(
                f"A precision lies between 0 and 1, such as 0.95, and cannot be {precision:g}."
            )
        if not self.calibration:
            raise BadInput(
                "This model cannot promise a precision, since no checked rows have calibrated it. "
                "Run noisesweep repair with a checked sample, and use the model that it saves."
            )
        if (least := self.calibration.least_score(precision)) == math.inf:
            reason = on_no_promise(self.calibration.route(precision), self.calibration.skipped)
            if best := self.calibration.best_promise:
                reason += f" The highest precision that it can promise is {best:g}."
            warn(f"Every text is held back. {reason}")
        return least

    def labelled(
        self, texts: pa.ChunkedArray, each_class: bool = False, least_score: float | None = None
    ) -> pa.Table:
        """Give `predicted`, `score`, a calibrated model's `probability`, and any `score_NAME`.

        With `least_score`, `predicted` is missing where the score is lower or is only a guess.
        """
        scores = np.empty((0, len(self.card.classes)), np.float32)
        if len(texts):
            texts = self._prepared(texts)
            scores = self.classifier.scores(Texts.as_given(texts))
        best, held_back = scores.max(1), None
        if least_score is not None and len(texts):
            held_back = (best < least_score) | self._is_guess(texts, scores)
        names = pa.array(self.card.classes, pa.large_string())
        columns = {
            "predicted": names.take(pa.array(scores.argmax(1), mask=held_back)),
            "score": best,
        }
        if self.calibration:
            columns["probability"] = self.calibration.probability(best)
        classes = enumerate(self.card.classes if each_class else ())
        return pa.table(columns | {f"score_{name}": scores[:, number] for number, name in classes})

    def predict(
        self, given: Any, params: Mapping[str, Any] | None = None
    ) -> np.ndarray | pd.DataFrame:
        """Give an array of labels or, with the parameter `scores`, a DataFrame with scores too.

        With the parameter `precision`, a label that is held back is None.
        """
        texts, least = texts_in(given, self.card.text_columns), None
        with_scores, precision = map((params or {}).get, (SCORES, PRECISION))
        if precision:
            least = self.least_score(precision, warnings.warn)
        elif blank := count_blank(texts):
            warnings.warn(on_blank_texts(blank), stacklevel=2)
        table = self.labelled(texts, bool(with_scores), least)
        labels = np.array(table["predicted"].to_pylist(), object)
        if not with_scores:
            return labels
        # In a column of strings a missing label would be NaN, which JSON does not have.
        return table.to_pandas().assign(predicted=pd.Series(labels, dtype=object))

    def _is_guess(self, texts: pa.ChunkedArray, scores: np.ndarray) -> NDArray[np.bool_]:
        """Mark the texts that are empty, that score as an empty one does, or that are foreign.

        Where one class has most rows, such a text gets that class with a high score.
        """
        assert self.calibration
        default = self.classifier.scores(Texts.of([""]))
        is_blank = ~is_filled(texts).to_numpy() | np.isclose(scores, default).all(1)
        return np.asarray(is_blank | self.calibration.is_foreign(texts))

    def _prepared(self, texts: pa.ChunkedArray) -> pa.ChunkedArray:
        """Do to new texts what was done to the training texts."""
        as_read = composed if self.composes else lambda given: given
        if self.card.remove:
            texts = without(self.card.remove, as_read(texts))
        for language in filter(None, (self.card.spellcheck, self.card.spellcheck_again)):
            checked = [
                spell_checked(text or "", language)[0] for text in as_read(texts).to_pylist()
            ]
            texts = pa.chunked_array([checked], pa.large_string())
        return as_read(texts)


def count_blank(texts: pa.ChunkedArray) -> int:
    return int(np.count_nonzero(~is_filled(texts).to_numpy()))


def on_blank_texts(count: int) -> str:
    return (
        f"Found {counted(count, 'empty text')}. The model gives an empty text a label too, "
        "but that label is only its default guess."
    )


def _model(kind: str, parameters: dict[str, Any]) -> Model:
    if kind == OwnModel.kind:
        return OwnModel(tuple(Code(*step) for step in parameters["steps"]))
    if kind in _WITH_EXTRA:
        require_extra("transformer", "This model", "transformers")
    return MODELS[kind](**parameters)
