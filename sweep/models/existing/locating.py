"""From what a user typed to a model's form, its files and their version."""

import os
import re
from pathlib import Path

from sweep.errors import BadInput, require_extra
from sweep.models.existing.files import hash_of
from sweep.models.existing.mlflow_models import downloaded
from sweep.models.existing.model import Form, Location
from sweep.models.model_format import CARD
from sweep.study.existing import ExistingEntry

_FORMS = (
    "A model is a folder that noisesweep or MLflow saved, an MLflow URI, a pickle or joblib file, "
    "module:function, or a Hugging Face text classifier's name or folder."
)
# The file by which a folder is known. Our own models are MLflow models too, so they come first.
_FOLDERS: dict[str, Form] = {CARD: "saved", "MLmodel": "mlflow", "config.json": "huggingface"}
_URI = re.compile(r"(models|runs|mlflow-artifacts):/|\w+://")
_FUNCTION = re.compile(r"[^:]+:[\w.]+")
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(?<!\.pkl)(?<!\.pickle)(?<!\.joblib)")


def locate(entry: ExistingEntry) -> Location:
    given, folder = entry.model, Path(entry.folder)
    path = downloaded(given) if _URI.match(given) else folder / os.path.expanduser(given)  # noqa: PTH111
    if path.exists():
        form = _form_of(path, given)
        return Location(form, given, entry.folder, str(path), hash_of(path), entry.column)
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
        example = Path(given, found.parent.relative_to(path))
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
