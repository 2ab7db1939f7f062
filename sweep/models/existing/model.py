"""An existing model as a value, which has a key and travels to workers in place of the weights."""

from dataclasses import dataclass, field
from typing import Literal, NoReturn

from sweep.store.keys import key_of
from trainables.model import Model, Needs, Size, State, Training

Form = Literal["saved", "mlflow", "pickle", "function", "huggingface"]


@dataclass(frozen=True)
class Location:
    """All that is needed to load a model."""

    form: Form
    given: str  # as the user named it
    folder: str  # where the user's modules are, and where their code runs
    path: str | None = None  # its file or folder on the driver's machine, if it has one
    version: str = ""  # the hash of that, or its commit on the hub
    column: str | None = None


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

    kind = "existing"
    version = 1

    @property
    def key(self) -> str:
        """The path is left out, so that a model that is moved or copied keeps its results."""
        return key_of(self.kind, self.version, self.identity, self.location.column, self.renamed)

    def needs(self, size: Size) -> Needs:
        if self.neural:
            return Needs(300 * size.megabytes, memory_gb=2, gpu=0.5)
        return Needs(0.2 * size.megabytes, memory_gb=0.5 + 0.01 * size.megabytes)

    def fit(self, training: Training) -> NoReturn:
        raise TypeError("An existing model is never trained.")

    def restore(self, state: State, classes: int) -> NoReturn:
        raise TypeError("An existing model is never saved.")
