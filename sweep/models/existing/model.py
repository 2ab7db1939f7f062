"""An existing model as a value, the names of its classes, and its copy in the store."""

import atexit
import re
import shlex
import shutil
import tempfile
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NoReturn

from pyarrow import fs

from sweep.errors import BadInput, nearest
from sweep.store.keys import key_of, key_of_file
from sweep.store.path import StorePath
from sweep.store.records import ModelCard
from sweep.store.store import Store
from sweep.wording import class_list
from trainables.model import Model, Needs, Size, State, Training

Form = Literal["saved", "mlflow", "pickle", "function", "huggingface"]
_COPY = "model"
_COMPLETE = "complete"  # an empty file, which is written last


@dataclass(frozen=True)
class Location:
    """All that is needed to load a model."""

    form: Form
    given: str  # as the user named it
    folder: str  # where the user's modules are, and where their code runs
    path: str | None = None  # its file or folder on the driver's machine, if it has one
    version: str = ""  # the hash of that, or its commit on the hub
    column: str | None = None
    card: ModelCard | None = None  # of a model that we saved


@dataclass(frozen=True)
class ExistingModel(Model):
    """A model that was trained elsewhere."""

    name: str  # for messages
    location: Location
    identity: str  # of its predictions. It is new in every run where `reusable` is false
    reusable: bool
    classes: tuple[str, ...] | None  # as the model names them, if it says what they are
    renamed: dict[str, str] = field(default_factory=dict)
    neural: bool = False
    columns: tuple[str, ...] = ()  # those that its texts come from, if it says so

    kind = "existing"
    version = 1

    @property
    def key(self) -> str:
        """The path is left out, so that a model that is moved or copied keeps its results."""
        return key_of(self.kind, self.version, self.identity, self.location.column, self.renamed)

    def class_for(self, predicted: str, classes: Collection[str]) -> str:
        """Give a dataset's name for one of the model's classes."""
        spelt = _spelt_as_in(classes, predicted)
        return self.renamed.get(predicted, self.renamed.get(spelt, spelt))

    def needs(self, size: Size) -> Needs:
        if self.neural:
            return Needs(300 * size.megabytes, memory_gb=2, gpu=0.5)
        return Needs(0.2 * size.megabytes, memory_gb=0.5 + 0.01 * size.megabytes)

    def fit(self, training: Training) -> NoReturn:
        raise TypeError("An existing model is never trained.")

    def restore(self, state: State, classes: int) -> NoReturn:
        raise TypeError("An existing model is never saved.")


def _spelt_as_in(classes: Collection[str], name: str) -> str:
    """Python and files spell one value in several ways, such as True and true, or 1 and 1.0."""

    def value(spelt: str) -> str:
        spelt = unicodedata.normalize("NFC", spelt)
        is_boolean = spelt.lower() in ("true", "false")
        return spelt.lower() if is_boolean else re.sub(r"^(-?\d+)\.0$", r"\1", spelt)

    return name if name in classes else next((x for x in classes if value(x) == value(name)), name)


def require_same_classes(
    model: ExistingModel, predicted: Collection[str], dataset: str, labels: Collection[str]
) -> None:
    """Refuse a model whose classes look like the dataset's under other names.

    `predicted` has the classes as the model names them: all of them, or those that it gave on a
    sample. Either side may have classes that the other lacks. If both do, the user must confirm
    that by mapping one of them to itself.
    """
    given, renamed = model.name, model.renamed
    for own, new in renamed.items():
        if model.classes and _spelt_as_in(model.classes, own) not in model.classes:
            hint = nearest(own, model.classes)[:500]
            raise BadInput(f'--class {own}={new}: {given} has no class "{own}". {hint}')
        if labels and new != own and new not in labels:
            hint = nearest(new, labels)[:500]
            raise BadInput(f'--class {own}={new}: {dataset} has no class "{new}". {hint}')
    reached = {model.class_for(name, labels) for name in (*predicted, *renamed)}
    strange, unreached = sorted(reached - {*labels}), sorted({*labels} - reached)
    shared = reached & {*labels}
    if not (strange and unreached) or (shared and renamed.keys() & strange):
        return
    otherwise = "If that column holds no labels, give stress --no-labels."
    if shared:
        confirming = class_options({strange[0]: strange[0]})
        otherwise = f"If the classes really differ, confirm it with {confirming}."
    # Only a name that differs in case alone is known to be the same class.
    spelt = {name.casefold(): name for name in unreached}
    alike = {own: spelt[own.casefold()] for own in strange if own.casefold() in spelt}
    example = f", such as {class_options(alike)}" if alike else ""
    raise BadInput(
        f"{given} predicts {class_list(sorted(reached))}, and {dataset} has "
        f"{class_list(sorted(labels))}. Only the model has {class_list(strange)}. Say which is "
        f"which with --class FROM=TO for each class (in a study, classes:){example}. {otherwise}"
    )


def class_options(names: dict[str, str]) -> str:
    """Give the options that rename these classes, as they can be pasted."""
    return " ".join(f"--class {shlex.quote(f'{own}={new}')}" for own, new in names.items())


def hash_of(path: Path) -> str:
    return key_of([(name, key_of_file(file)) for name, file in _files(path).items()])


def copy_to_store(location: Location, store: Store) -> None:
    """Workers load this copy, so a model that is replaced during a run cannot spoil its results."""
    place = _place(location, store)
    if not location.path or (place / _COMPLETE).exists():
        return
    for name, file in _files(Path(location.path)).items():
        with file.open("rb") as source, (place / name).writing() as target:
            shutil.copyfileobj(source, target)
    if hash_of(Path(location.path)) != location.version:
        place.delete()
        raise BadInput(f"{location.given} changed while it was being read. Run again.")
    (place / _COMPLETE).write_bytes(b"")


def fetch_from_store(location: Location, store: Store) -> Path | None:
    """Give the store's copy as a path on this machine, or None for a model that has no files."""
    if not location.path:
        return None
    place = _place(location, store)
    if isinstance(place.system, fs.LocalFileSystem):
        return Path(place.path, _COPY)
    folder = lasting_folder()
    fs.copy_files(place.path, str(folder), source_filesystem=place.system)
    return folder / _COPY


def lasting_folder() -> Path:
    """Make a folder that lasts as long as this process, since a model may read its files late."""
    folder = tempfile.mkdtemp(prefix="noisesweep-model-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _place(location: Location, store: Store) -> StorePath:
    return store.root / "existing" / location.version


def _files(path: Path) -> dict[str, Path]:
    """The files by their names in the copy, without those of Git and of Python's cache."""
    if path.is_file():
        return {_COPY: path}
    inside = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
    return {
        f"{_COPY}/{name.as_posix()}": path / name
        for name in inside
        if not {".git", ".cache", "__pycache__"} & {*name.parts}
    }
