"""A saved model's files. MLflow reads `MLmodel`, and then loads them by `sweep.saved.model`."""

import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import ValidationError

from sweep.errors import BadInput, require_extra
from sweep.models.serving import SCORES, serving_files
from sweep.store import migration
from sweep.store.copies import copy_hashes
from sweep.store.path import StorePath
from sweep.store.records import ModelCard
from sweep.study.own.code import Code
from sweep.study.own.units import OwnModel
from sweep.study.text_columns import joined, without
from sweep.wording import counted
from trainables.model import Classifier, Model, restored
from trainables.models import MODELS
from trainables.pretrained import EncoderUnavailable
from trainables.texts import Texts

FORMAT = 1
CARD = "data/card.json"  # written last
_WITH_EXTRA = ("transformer", "encoder")
Hashes = NDArray[np.int64]

_HASHES = "data/copy_hashes.npy"


def save(place: StorePath, card: ModelCard, model: Model, classifier: Classifier) -> None:
    state = classifier.state()
    arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
    with (place / "data/arrays.npz").writing() as stream:
        np.savez(stream, allow_pickle=False, **arrays)
    values = {name: value for name, value in state.items() if name not in arrays}
    described = {"kind": model.kind, "version": model.version, "parameters": vars(model)}
    requirements = model.home.requirements if isinstance(model, OwnModel) else []
    files = {
        **serving_files(model.kind in _WITH_EXTRA, requirements),
        "data/model.json": json.dumps({"format": FORMAT, **described, "state": values}).encode(),
        CARD: card.model_dump_json(indent=2).encode(),
    }
    for name, content in files.items():
        (place / name).write_bytes(content)


@dataclass(frozen=True)
class SavedModel:
    card: ModelCard
    classifier: Classifier
    training_hashes: Hashes | None = None

    @classmethod
    def load(cls, folder: Path) -> "SavedModel":
        if not (folder / CARD).is_file():
            raise BadInput(
                f"{folder} is no saved model. A repair keeps one in its folder model. A study with "
                "save_models: true keeps them in its folder models, and results.csv names each in "
                "the column saved_model."
            )
        try:
            card = ModelCard.model_validate_json((folder / CARD).read_bytes())
            described = json.loads((folder / "data/model.json").read_bytes())
            with np.load(folder / "data/arrays.npz") as arrays:
                state = described["state"] | dict(arrays)
            hashes = read_hashes(folder)
        except (OSError, EOFError, ValueError, ValidationError, BadZipFile) as error:
            raise BadInput(
                f"The model {folder} is damaged: {str(error)[:200]}. Run the command that "
                "saved it again, and it is trained anew."
            ) from None
        if described["format"] > FORMAT:
            raise BadInput(
                f"The model {folder} has format {described['format']}. Upgrade noisesweep."
            )
        state = migration.saved_state(described["kind"], state)
        model = _model(described["kind"], described["parameters"])
        try:
            return cls(card, restored(model, state, len(card.classes)), hashes)
        except EncoderUnavailable as error:
            raise BadInput(f"The model {folder} cannot be used: {error}.") from None

    def has_seen(self, texts: pa.ChunkedArray) -> np.ndarray | None:
        """Mark the texts that were among its training rows, or give None if it cannot tell."""
        if self.training_hashes is None:
            return None
        texts = without(self.card.remove, texts) if self.card.remove else texts
        return np.isin(copy_hashes(texts), self.training_hashes)

    def labelled(self, texts: pa.ChunkedArray, each_class: bool = False) -> pa.Table:
        """The columns `predicted` and `score`, and with `each_class` a `score_NAME` for each."""
        texts = without(self.card.remove, texts) if self.card.remove else texts
        scores = np.empty((0, len(self.card.classes)), np.float32)
        if len(texts):
            scores = self.classifier.scores(Texts.of(texts))
        predicted = pa.array(self.card.classes, pa.large_string()).take(scores.argmax(1))
        classes = enumerate(self.card.classes if each_class else ())
        of_class = {f"score_{name}": scores[:, number] for number, name in classes}
        return pa.table({"predicted": predicted, "score": scores.max(1), **of_class})

    def predict(
        self, given: Any, params: Mapping[str, Any] | None = None
    ) -> np.ndarray | pd.DataFrame:
        """Give an array of labels or, with the parameter `scores`, a DataFrame with scores too."""
        texts, with_scores = self._texts_in(given), bool((params or {}).get(SCORES))
        if blank := count_blank(texts):
            warnings.warn(on_blank_texts(blank), stacklevel=2)
        table = self.labelled(texts, each_class=with_scores)
        return (
            table.to_pandas() if with_scores else np.array(table["predicted"].to_pylist(), object)
        )

    def _texts_in(self, given: Any) -> pa.ChunkedArray:
        """Take texts, or a DataFrame with the columns that it was trained on, or `text`, or one."""
        if isinstance(given, str | Mapping):
            given = [given] if isinstance(given, str) else pd.DataFrame(given)
        if isinstance(given, pd.DataFrame):
            options: Iterable[tuple[str, ...]] = (
                self.card.text_columns,
                ("text",),
                tuple(given)[:1] * (given.shape[1] == 1),
            )
            names = next((each for each in options if each and {*each} <= {*given}), None)
            if not names:
                raise BadInput(f"The frame needs the columns {', '.join(self.card.text_columns)}.")
            columns = {str(name): _strings(given[name]) for name in names}
            return joined(pa.table(columns), tuple(columns))
        return _strings(given)


def count_blank(texts: pa.ChunkedArray) -> int:
    return int(
        pc.sum(pc.equal(pc.utf8_trim_whitespace(texts.fill_null("")), ""), min_count=0).as_py()
    )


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


def _strings(values: Iterable[Any]) -> pa.ChunkedArray:
    return pa.chunked_array([[None if pd.isna(x) else str(x) for x in values]], pa.large_string())


def write_hashes(place: StorePath, texts: pa.Array | pa.ChunkedArray) -> None:
    with (place / _HASHES).writing() as stream:
        np.save(stream, np.unique(copy_hashes(texts)), allow_pickle=False)


def read_hashes(folder: Path) -> Hashes | None:
    """Give None for a model of an earlier release, which kept no hashes."""
    return np.load(folder / _HASHES) if (folder / _HASHES).is_file() else None
