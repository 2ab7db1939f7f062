"""From a study's entry to a model with a key. A key must change whenever predictions might."""

import json
import uuid
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sweep.errors import BadInput, require_extra
from sweep.models.existing.loading import LoadedModel, keep_loaded, load
from sweep.models.existing.locating import locate
from sweep.models.existing.mlflow_models import flavors_of
from sweep.models.existing.model import ExistingModel, Location
from sweep.models.existing.users_code import library_versions
from sweep.store.keys import key_of
from sweep.study.existing import ExistingEntry
from trainables.models import MODELS


def resolve(entry: ExistingEntry) -> ExistingModel:
    """Find and check the model. Raises `BadInput` if it cannot label texts."""
    location = locate(entry)
    if location.form == "huggingface":  # its weights are loaded by the workers alone
        require_extra("transformer", location.given, "transformers")
        identity = key_of(location.version, version("transformers"))
        classes = _classes_in(_config_of(location), location.given)
        return ExistingModel(
            entry.name, location, identity, True, classes, entry.classes, neural=True
        )
    loaded = load(location, Path(location.path) if location.path else None)
    code = _code_behind(location, loaded)
    identity = key_of(location.version, code) if code else uuid.uuid4().hex
    model = ExistingModel(entry.name, location, identity, bool(code), loaded.classes, entry.classes)
    keep_loaded(model, loaded)
    return model


def _code_behind(location: Location, loaded: LoadedModel) -> list[Any] | None:
    """Give the versions of all code that the model runs, or None if they cannot be known."""
    if not location.path:
        return None
    if location.form == "saved":
        kind = json.loads(Path(location.path, "data/model.json").read_bytes())["kind"]
        return [version("noisesweep"), MODELS[kind].version] if kind in MODELS else None
    if location.form == "mlflow" and "transformers" in flavors_of(Path(location.path)):
        return [version("mlflow"), version("transformers")]
    return library_versions(loaded.made_of)


def _config_of(location: Location) -> dict[str, Any]:
    if location.path:
        file = Path(location.path, "config.json")
    else:
        from huggingface_hub import hf_hub_download

        file = Path(hf_hub_download(location.given, "config.json", revision=location.version))
    try:
        return dict(json.loads(file.read_bytes()))
    except (ValueError, TypeError) as error:
        raise BadInput(f"The config.json of {location.given} is damaged: {error}") from None


def _classes_in(config: dict[str, Any], given: str) -> tuple[str, ...]:
    """Transformers would put a random head on any other model, and its labels would be noise."""
    architectures = config.get("architectures") or ["model of no named architecture"]
    if not any(name.endswith("ForSequenceClassification") for name in architectures):
        raise BadInput(
            f"{given} is a {architectures[0]}, and not a text classifier. Name a model that was "
            "fine-tuned for sequence classification."
        )
    classes = tuple(config.get("id2label", {0: "LABEL_0", 1: "LABEL_1"}).values())
    if len(classes) < 2 or config.get("problem_type") not in (None, "single_label_classification"):
        raise BadInput(
            f"{given} gives a number or several labels for each text. Regression and multi-label "
            "models are out of scope."
        )
    return tuple(map(str, classes))
