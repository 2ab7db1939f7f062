"""Loading each form of model as one thing: a function from texts to labels."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, nullcontext
from dataclasses import dataclass
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sweep.errors import BadInput, nearest
from sweep.models.existing.model import ExistingModel, Location, fetch_from_store
from sweep.models.existing.outputs import NotALabel, label_of, labels_in
from sweep.models.model_format import SavedModel
from sweep.store.store import Store
from sweep.study.entries import OBJECT_FILE
from sweep.study.own.code import errors_as_bad_input, importing_afresh
from sweep.wording import first_few

Predict = Callable[[list[str]], list[str]]

_TRIAL_TEXTS = ["The parcel is late.", "This is a good film.", "Please send the invoice again."]


@dataclass(frozen=True)
class LoadedModel:
    predict: Predict
    classes: tuple[str, ...] | None  # if the model says what they are
    made_of: Any = None  # the user's object, where there is one
    saved: SavedModel | None = None  # if it is one of ours
    columns: tuple[str, ...] = ()  # those that its texts come from, if it says so
    device: str = "cpu"  # that it predicts on. The user's own code may use the one that it is given


_last_loaded: dict[tuple[str, str], LoadedModel] = {}  # at most one, by its key and device


def keep_loaded(model: ExistingModel, loaded: LoadedModel, device: str = "cpu") -> None:
    _last_loaded.clear()
    _last_loaded[model.key, device] = loaded


def loaded_once(model: ExistingModel, store: Store, device: str = "cpu") -> LoadedModel:
    """Give the model that this process has loaded already, or else load it from the store."""
    if (model.key, device) not in _last_loaded:
        path = fetch_from_store(model.location, store)
        keep_loaded(model, load(model.location, path, device), device)
    return _last_loaded[model.key, device]


def load(location: Location, path: Path | None, device: str = "cpu") -> LoadedModel:
    """Load a model from its files at `path`. Whatever goes wrong in its code is bad input."""
    # An object that was given in memory belongs with the modules that its caller has imported.
    imports = nullcontext() if location.given.endswith(OBJECT_FILE) else importing_afresh()
    with errors_as_bad_input(f"Loading {location.given}"), _working_in(location), imports:
        if location.form == "huggingface":
            from trainables.neural.hub_classifier import HubClassifier

            revision = None if path else location.version
            classifier = HubClassifier(str(path or location.given), revision, device)
            return LoadedModel(classifier.predict, classifier.classes, device=device)
        if not path:
            return _of_object(_imported(location), location, device)
        if location.form == "saved":
            return _of_saved(SavedModel.load(path, location.card), device)
        if location.form == "mlflow":
            import mlflow.pyfunc

            model = mlflow.pyfunc.load_model(str(path), suppress_warnings=True)
            return _of_object(model, location, device)
        return _of_object(_unpickled(path, location.given), location, device)


def _of_saved(saved: SavedModel, device: str) -> LoadedModel:
    device = saved.classifier.move_to(device)

    def predict(texts: list[str]) -> list[str]:
        column = pa.chunked_array([texts], pa.large_string())
        return list(saved.labelled(column)["predicted"].to_pylist())

    card = saved.card
    return LoadedModel(predict, card.classes, None, saved, card.text_columns, device)


def _unpickled(path: Path, given: str) -> Any:
    import joblib

    try:
        return joblib.load(path)  # which reads plain pickles too
    except (ImportError, AttributeError) as error:
        raise BadInput(
            f"{given} needs code that cannot be imported here: {error}. Run the command in the "
            "folder that has this code, or install it."
        ) from None
    except Exception as error:  # bytes that are no pickle can raise almost anything
        raise BadInput(
            f"{given} cannot be read as a pickle or joblib file ({error!r:.200}). "
            "The model comes first, and then the file of texts."
        ) from None


def _of_object(model: Any, location: Location, device: str) -> LoadedModel:
    if getattr(model, "__name__", None) == "predict":  # a method's object knows its columns
        model = getattr(model, "__self__", model)
    inputs: list[str] = []
    if is_mlflow := type(model).__name__ == "PyFuncModel":
        model, inputs = _inside_mlflow(model)
    if isinstance(model, SavedModel):
        return _of_saved(model, device)
    call = getattr(model, "predict", model)
    given = "The model" if location.given.endswith(OBJECT_FILE) else location.given
    if not callable(call):
        raise BadInput(
            f"{given} is a {type(model).__name__}. A model is a function of a list of "
            "texts, or an object with such a method `predict`, like a scikit-learn Pipeline."
        )
    inputs = inputs or [*getattr(model, "feature_names_in_", ())]
    column = location.column or next(iter(inputs), None)

    def taking(shape: Callable[[list[str]], Any]) -> Predict:
        def predict(texts: list[str]) -> list[str]:
            with _working_in(location):
                return labels_in(call(shape(texts)), len(texts))

        return predict

    def as_frame(texts: list[str]) -> pd.DataFrame:
        return pd.DataFrame({column or "text": texts}, dtype=object)

    shapes: list[Callable[[list[str]], Any]] = [as_frame] if column else [list]
    if is_mlflow and not column:  # MLflow leaves the input's type to each model
        shapes += [as_frame, lambda texts: np.array(texts, object)]
    predict = _first_that_works([taking(shape) for shape in shapes], given, inputs)
    classes = getattr(model, "classes_", None)
    classes = None if classes is None else tuple(map(label_of, classes))
    columns = tuple(x for x in inputs if x == column)
    return LoadedModel(predict, classes, model, None, columns, device)


def _first_that_works(ways: list[Predict], given: str, inputs: Sequence[str]) -> Predict:
    errors = []
    for predict in ways:
        try:
            predict(_TRIAL_TEXTS)
            return predict
        except Exception as error:
            errors.append(error)
    if unreadable := next((each for each in errors if isinstance(each, NotALabel)), None):
        raise BadInput(f"{given} takes the texts, but {unreadable}.")
    cause = f"{type(errors[0]).__name__}: {str(errors[0])[:300].rstrip('.')}"
    advice = (
        "It must start from raw text, so include its vectoriser. If it takes a DataFrame, name the "
        "column with --set column=NAME."
    )
    if len(inputs) > 1:
        advice = (
            f"It takes the columns {first_few([*inputs])}, and is given one. If it reads only one, "
            "name that with --set column=NAME. Otherwise give a function that fills in the others."
        )
    raise BadInput(f"{given} cannot label a list of texts ({cause}). {advice}")


def _inside_mlflow(model: Any) -> tuple[Any, list[str]]:
    """Give an object that has `predict`, and the columns that its signature names."""
    if model.loader_module in ("mlflow.sklearn", "sweep.saved.model"):  # which tell their classes
        return model.get_raw_model(), []
    schema = model.metadata.get_input_schema()
    return model, schema.input_names() if schema and schema.has_input_names() else []


@contextmanager
def _working_in(location: Location) -> Iterator[None]:
    """Let code find its modules and files as it would if the user had started it in its folder."""
    if not Path(location.folder).is_dir():  # on a cluster's node, only installed modules are found
        yield
        return
    file = _file_of(location)
    roots = [str(_root_of(file)), location.folder] if file else [location.folder]
    sys.path[:0] = roots
    try:
        with chdir(location.folder):
            yield
    finally:
        for root in roots:
            sys.path.remove(root)


def _file_of(location: Location) -> Path | None:
    """Give the file of a function that is named by a path, and not by its module."""
    module = location.given.rpartition(":")[0]
    if location.form != "function" or not (module.endswith(".py") or "/" in module):
        return None
    file = Path(location.folder, Path(module.removesuffix(".py") + ".py").expanduser())
    return file.parent.resolve() / file.name


def _root_of(file: Path) -> Path:
    """Give the folder from which a file is imported: its own, or the one above its package."""
    return next(each for each in file.parents if not (each / "__init__.py").is_file())


def _imported(location: Location) -> Any:
    """Give what `module:name` or `path/to/module.py:name` stands for."""
    module, _, name = location.given.rpartition(":")
    if file := _file_of(location):
        if not file.is_file():
            raise BadInput(f"{location.given}: there is no file {file}.")
        module = ".".join(file.relative_to(_root_of(file)).with_suffix("").parts)
    found = import_module(module)
    if file and not (getattr(found, "__file__", None) and file.samefile(str(found.__file__))):
        raise BadInput(f"{file} has the name of another module, {module}. Rename the file.")
    try:
        return attrgetter(name)(found)
    except AttributeError:
        names = (each for each in vars(found) if not each.startswith("_"))
        raise BadInput(f'{module} has no "{name}". {nearest(name, names)[:400]}') from None
