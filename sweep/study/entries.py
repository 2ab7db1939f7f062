"""The entries of a study's models, remedies and noise. A kind's parameters are its keys."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PositiveFloat, ValidationInfo, model_validator

from noise.operation import Noise, Step
from sweep.study.axes import Entry
from sweep.study.values import (
    Evaluation,
    File,
    Folds,
    Level,
    Name,
    NameOrFile,
    OneOrMore,
    Seeds,
    Some,
    absolute,
)
from trainables.model import Model, Size
from trainables.remedies.none import NoRemedy

LEARNT = "train"  # in place of the name of vectors
OBJECT_FILE = ".object.pkl"  # ends the name of the file that we write for a model in memory


class KindEntry(Entry):
    """One item of such a list. Each kind has a subclass, with its parameters as further keys."""

    unit: ClassVar[Any]
    # If so, validation does not build it, and a stored study opens without those files.
    reads_files: ClassVar[bool] = False
    kind: str
    name: Name

    @classmethod
    def long_form(cls, given: Any) -> Any:
        return {"kind": given} if isinstance(given, str) else given

    @classmethod
    def with_defaults(cls, given: Any) -> Any:
        given = cls.long_form(given)
        if isinstance(given, Mapping) and "kind" in given:
            return {"name": given["kind"], **given}
        return given

    @property
    def parameters(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self.unit)}

    @property
    def meaning(self) -> str:
        return str(type(self).__doc__).splitlines()[0]

    def build(self) -> Any:
        return self.unit(**self.parameters)

    @model_validator(mode="after")
    def _builds(self) -> Self:
        if not self.reads_files:
            self.build()
        return self


class ModelEntry(KindEntry):
    """The keys that every model has, beside its own parameters."""

    role = "model"
    vectors: NameOrFile | None = None
    fresh_noise: bool | None = None  # in place of the study's
    # A costly model may take part in less of the study.
    datasets: OneOrMore[Name] | None = None
    remedies: OneOrMore[Name] | None = None
    seeds: Seeds | None = None
    evaluate: OneOrMore[Evaluation] | None = None
    folds: Folds | None = None
    # What a trial asks for, in place of the model's own estimate.
    cpus: PositiveFloat | None = None
    gpu: Annotated[float, Field(ge=0, le=1)] | None = None
    memory_gb: PositiveFloat | None = None
    time_limit: PositiveFloat | None = None  # in seconds, for each fit

    @classmethod
    def with_defaults(cls, given: Any) -> Any:
        given = super().with_defaults(given)
        if isinstance(given, Mapping) and hasattr(cls, "unit") and cls.unit.needs_vectors:
            return {**given, "vectors": given.get("vectors") or LEARNT}
        return given

    @model_validator(mode="before")
    @classmethod
    def _finds_an_encoder(cls, given: Any, info: ValidationInfo) -> Any:
        """A folder beside the study goes before the hub's model of that name."""
        if isinstance(given, Mapping) and isinstance(given.get("encoder"), str | Path):
            folder = absolute(given["encoder"], info)
            return {**given, "encoder": folder} if Path(folder).is_dir() else given
        return given

    @property
    def pretrained(self) -> str | None:
        return None if self.vectors == LEARNT else self.vectors

    @property
    def resources(self) -> dict[str, float]:
        return self.model_dump(include={"cpus", "gpu", "memory_gb"}, exclude_none=True)

    @model_validator(mode="after")
    def _suits_the_kind(self) -> Self:
        if self.vectors and not self.unit.takes_vectors:
            raise ValueError(f"{self.kind} takes no vectors")
        if self.fresh_noise and not self.unit.takes_fresh_texts:
            raise ValueError(f"fresh_noise is for neural models, and not for {self.kind}")
        if self.gpu and not self.reads_files:
            model = self.build()
            if not (model.sentence_encoder or model.needs(Size(1, 1, 2)).gpu):
                raise ValueError(f"{self.kind} cannot use a GPU")
        return self


class RemedyEntry(KindEntry):
    """A remedy has no keys but its parameters."""

    role = "remedy"

    @model_validator(mode="after")
    def _keeps_the_name_none(self) -> Self:
        if (self.kind == NoRemedy.kind) != (self.name == NoRemedy.kind):
            raise ValueError('the remedy none, and no other, must be called "none"')
        return self


class NoiseEntry(KindEntry):
    """The keys that every noise kind has, beside its own parameters."""

    role = "noise"
    levels: Some[Level] | None = None
    test_levels: Some[Level] | None = None  # adds `noisy`, at these levels, for this noise alone
    share: Annotated[float, Field(gt=0, le=1)] | None = None  # of the level, in a recipe
    level: Level | None = None  # of a recipe's part that ignores the cell's level

    @property
    def has_fixed_noise(self) -> bool:
        """Whether it adds noise even at level 0."""
        return False

    def as_a_whole(self) -> Self:
        """Raise `ValueError` if it has a key that only a part of a recipe may have."""
        if self.share:
            raise ValueError("share is for the parts of a recipe")
        if self.level is not None:
            raise ValueError(f"level is for the parts of a recipe. Give {self.name} levels")
        return self


@dataclass(frozen=True)
class _NoNoise(Noise):
    kind = "none"

    def steps(self, level: float) -> tuple[Step, ...]:
        return ()


class _AsGiven(NoiseEntry):
    """The data as it was given, with no noise added."""

    unit = _NoNoise


AS_GIVEN = _AsGiven(kind=_NoNoise.kind, name="as given")


class ExistingEntry(ModelEntry):
    """A model that you already have, which is scored and never trained. See `stress`."""

    unit = Model
    reads_files = True
    kind: Literal["existing"]
    model: str = Field(min_length=1)  # a path, an MLflow URI, module:function, or a name on the hub
    classes: dict[str, str] = Field(default={})  # from the model's names to the dataset's
    revision: str | None = None  # of a model on the hub
    column: str | None = None  # the name of the texts' column, for a model that takes a DataFrame
    folder: File = Field(".", validate_default=True)  # where paths and modules are looked for
    evaluate: OneOrMore[Evaluation] | None = ("noisy",)

    @property
    def parameters(self) -> dict[str, Any]:
        pin = {"revision": self.revision} if self.revision else {}
        return {"model": self.model, "classes": self.classes, **pin}

    @model_validator(mode="after")
    def _needs_no_fit(self) -> Self:
        if not self.evaluate or any(name.startswith("dirty-cv") for name in self.evaluate):
            raise ValueError(
                "an existing model cannot be cross-validated, since it is never trained. "
                "Evaluate it as noisy, clean or original"
            )
        return self
