"""A saved model's files. MLflow reads `MLmodel`, and then calls `_load_pyfunc` below."""

import json
import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import yaml
from pydantic import ValidationError

from sweep.errors import BadInput, require_extra
from sweep.output.training_hashes import Hashes, hashes_of, read_hashes
from sweep.store.path import StorePath
from sweep.store.records import ModelCard
from sweep.study.own.code import Code
from sweep.study.own.model import OwnModel
from sweep.study.text_columns import joined, without
from trainables.encoder_revision import EncoderUnavailable
from trainables.model import Classifier, Model, restored
from trainables.models import MODELS
from trainables.texts import Texts

FORMAT = 1
CARD = "data/card.json"  # written last
_WITH_EXTRA = ("transformer", "encoder")


def save(place: StorePath, card: ModelCard, model: Model, classifier: Classifier) -> None:
    state = classifier.state()
    arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
    with (place / "data/arrays.npz").writing() as stream:
        np.savez(stream, allow_pickle=False, **arrays)
    values = {name: value for name, value in state.items() if name not in arrays}
    described = {"kind": model.kind, "version": model.version, "parameters": vars(model)}
    needs = f"noisesweep{'[transformer]' * (model.kind in _WITH_EXTRA)}=={version('noisesweep')}"
    python = platform.python_version()
    environment = {"virtualenv": "python_env.yaml", "conda": "conda.yaml"}
    flavor = {
        "loader_module": "sweep.saved.model",
        "data": "data",
        "python_version": python,
        "env": environment,
    }
    files = {
        "data/model.json": json.dumps({"format": FORMAT, **described, "state": values}),
        "requirements.txt": f"{needs}\n",
        "python_env.yaml": yaml.safe_dump(
            {"python": python, "dependencies": ["-r requirements.txt"]}
        ),
        "conda.yaml": yaml.safe_dump(
            {"dependencies": [f"python={python}", "pip", {"pip": [needs]}]}
        ),
        "MLmodel": yaml.safe_dump({"flavors": {"python_function": flavor}}),
        CARD: card.model_dump_json(indent=2),
    }
    for name, text in files.items():
        (place / name).write_bytes(text.encode())


@dataclass(frozen=True)
class SavedModel:
    card: ModelCard
    classifier: Classifier
    training_hashes: Hashes | None = None

    @classmethod
    def load(cls, folder: Path) -> "SavedModel":
        if not (folder / CARD).is_file():
            raise BadInput(
                f"{folder} is no saved model. A study with save_models: true keeps them in its "
                "folder models, and results.csv names each in the column saved_model."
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
        return np.isin(hashes_of(texts), self.training_hashes)

    def labelled(self, texts: pa.ChunkedArray) -> pa.Table:
        """The columns `predicted` and `score`."""
        texts = without(self.card.remove, texts) if self.card.remove else texts
        scores = self.classifier.scores(Texts.of(texts))
        predicted = pa.array(self.card.classes, pa.large_string()).take(scores.argmax(1))
        return pa.table({"predicted": predicted, "score": scores.max(1)})

    def predict(self, given: Any, params: Mapping[str, Any] | None = None) -> np.ndarray:
        """For texts, or a DataFrame with the columns that it was trained on, or `text`, or one."""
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
            texts = joined(pa.table(columns), tuple(columns))
        else:
            texts = _strings(given)
        return np.array(self.labelled(texts)["predicted"].to_pylist() if len(texts) else [], object)


def _model(kind: str, parameters: dict[str, Any]) -> Model:
    if kind == OwnModel.kind:
        return OwnModel(tuple(Code(*step) for step in parameters["steps"]))
    if kind in _WITH_EXTRA:
        require_extra("transformer", "This model", "transformers")
    return MODELS[kind](**parameters)


def _strings(values: Iterable[Any]) -> pa.ChunkedArray:
    return pa.chunked_array([[None if pd.isna(x) else str(x) for x in values]], pa.large_string())
