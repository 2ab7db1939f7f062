"""From what a user typed to a model with a key. A key must change whenever predictions might."""

import json
import os
import pickle
import re
import shlex
import uuid
from importlib.metadata import version
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

from sweep.data.spelling.operation import SpellCheck
from sweep.errors import BadInput, require_extra
from sweep.models.existing.loading import LoadedModel, keep_loaded, load
from sweep.models.existing.model import ExistingModel, Form, Location, hash_of, lasting_folder
from sweep.models.model_format import CARD, DESCRIPTION, read_card
from sweep.store.keys import key_of
from sweep.study.entries import ExistingEntry
from trainables.models import MODELS

# Packages whose objects hold all that they know, by the names that they are installed under.
_LIBRARIES = {"sklearn": "scikit-learn", "numpy": "numpy", "scipy": "scipy"}
_PLAIN = {"builtins", "collections", "copyreg", "re", *_LIBRARIES}
_FORMS = (
    "A model is a folder that noisesweep or MLflow saved, an MLflow URI, a pickle or joblib file, "
    "module:function, or a Hugging Face text classifier's name or folder."
)
# The file by which a folder is known. Our own models are MLflow models too, so they come first.
_FOLDERS: dict[str, Form] = {CARD: "saved", "MLmodel": "mlflow", "config.json": "huggingface"}
_URI = re.compile(r"(models|runs|mlflow-artifacts):/|\w+://")
_FUNCTION = re.compile(r"[^:]+:[\w.]+")
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(?<!\.pkl)(?<!\.pickle)(?<!\.joblib)")


def resolve(entry: ExistingEntry) -> ExistingModel:
    """Find and check the model. Raises `BadInput` if it cannot label texts."""
    location = _locate(entry)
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
    model = ExistingModel(
        entry.name,
        location,
        identity,
        bool(code),
        loaded.classes,
        entry.classes,
        columns=loaded.columns,
    )
    keep_loaded(model, loaded)
    return model


def _code_behind(location: Location, loaded: LoadedModel) -> list[Any] | None:
    """Give the versions of all code that the model runs, or None if they cannot be known."""
    if not location.path:
        return None
    if card := location.card:
        kind = json.loads(Path(location.path, DESCRIPTION).read_bytes())["kind"]
        spelling = [card.spellcheck, SpellCheck.version] if card.spellcheck else []
        return [version("noisesweep"), MODELS[kind].version, *spelling] if kind in MODELS else None
    if getattr(loaded.made_of, "loader_module", None) == "mlflow.transformers":
        return [version("mlflow"), version("transformers")]
    return _library_versions(loaded.saved or loaded.made_of)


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


def _library_versions(model: Any) -> list[str] | None:
    """Give the versions of the libraries that a model is made of, or None if it holds other code.

    A pickle holds only the names of classes and functions. Their code can change, or can read
    other files, while the pickle's bytes stay the same.
    """
    packages: set[str] = set()

    class Walker(pickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            named = value if isinstance(value, type | FunctionType) else type(value)
            packages.add(str(named.__module__).partition(".")[0])
            return NotImplemented

    try:
        Walker(SimpleNamespace(write=lambda data: None), protocol=5).dump(model)
    except Exception:  # what cannot be pickled again is no plain estimator
        return None
    return [version(name) for name in _LIBRARIES.values()] if packages <= _PLAIN else None


def _locate(entry: ExistingEntry) -> Location:
    given, folder = entry.model, Path(entry.folder)
    path = _downloaded(given) if _URI.match(given) else folder / os.path.expanduser(given)  # noqa: PTH111
    if path.exists():
        form = _form_of(path, given)
        card = read_card(path) if form == "saved" else None
        return Location(form, given, entry.folder, str(path), hash_of(path), entry.column, card)
    if _FUNCTION.fullmatch(given):
        return Location("function", given, entry.folder, column=entry.column)
    is_in_a_folder = "/" in given and path.parent.exists()
    if _HUB_NAME.fullmatch(given) and not is_in_a_folder:
        return Location("huggingface", given, entry.folder, version=_commit(given, entry.revision))
    raise BadInput(f"There is no file or folder {given}. {_FORMS}")


def _form_of(path: Path, given: str) -> Form:
    if path.is_file():
        return "pickle"
    for name, form in _FOLDERS.items():
        if (path / name).is_file():
            return form
    inside = (card for depth in ("*", "*/*") for card in sorted(path.glob(f"{depth}/MLmodel")))
    if found := next(inside, None):
        example = shlex.quote(str(Path(given, found.parent.relative_to(path))))
        raise BadInput(f"{given} is not a model, but it holds some. Name one, such as {example}.")
    raise BadInput(f"The folder {given} holds no model. {_FORMS}")


def _commit(name: str, revision: str | None) -> str:
    require_extra("transformer", f"There is no file {name}, and a model on the hub", "transformers")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json", revision=revision)).parent.name
    except Exception as error:  # the hub's own errors, its HTTP library's and the system's
        cause = str(error).strip().splitlines()[0][:200]
        raise BadInput(
            f"There is no file or folder {name}, and Hugging Face gave no model of that name "
            f"({cause}). {_FORMS}"
        ) from None


def _downloaded(uri: str) -> Path:
    """Download the model that a URI stands for now. An alias is so resolved in every run."""
    if uri.startswith(("models:", "runs:")) and not os.environ.get("MLFLOW_TRACKING_URI"):
        raise BadInput(f"To find {uri}, give --tracking-uri or set MLFLOW_TRACKING_URI.")
    from mlflow.artifacts import download_artifacts

    try:
        return Path(download_artifacts(uri, dst_path=str(lasting_folder())))
    except Exception as error:  # MLflow's own errors, and those of each kind of storage
        raise BadInput(f"MLflow did not give {uri}: {str(error)[:300]}") from None
