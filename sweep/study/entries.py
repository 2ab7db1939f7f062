"""A study's datasets, models and noise. The last two follow from their kinds' dataclasses."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, TypeVar, Union

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    create_model,
    model_validator,
)

from noise.kinds import KINDS
from sweep.errors import nearest
from sweep.spelling.operation import Language
from trainables.model import Size
from trainables.models import MODELS

EVALUATIONS = ("clean", "original", "noisy", "dirty-cv", "dirty-cv-grouped")
LEARNT = "train"  # in place of the name of vectors
T = TypeVar("T")


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{getattr(value, 'name', value)} is there twice")
    return values


def require_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f'{count} {what} are called "{name}". Give each its own name')


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | Mapping) else value


def _known_evaluation(name: str) -> str:
    if name not in EVALUATIONS:
        raise ValueError(f'there is no evaluation "{name}". {nearest(name, EVALUATIONS)}')
    return name


def is_path(name: str) -> bool:
    return "/" in name or Path(name).suffix[1:2].isalpha()


def _absolute(path: str | Path, info: ValidationInfo) -> str:
    """Relative to the study file. `Path.expanduser` would raise for a file called `~a.csv`."""
    return str((info.context or {}).get("folder", Path.cwd()) / os.path.expanduser(path))  # noqa: PTH111


def _name_or_absolute(name: str, info: ValidationInfo) -> str:
    return _absolute(name, info) if is_path(name) else name


def _path_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


Some = Annotated[tuple[T, ...], Field(min_length=1), AfterValidator(_distinct)]
OneOrMore = Annotated[Some[T], BeforeValidator(as_list)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Level = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Folds = Annotated[int, Field(ge=2, le=100)]
Evaluation = Annotated[str, AfterValidator(_known_evaluation)]
File = Annotated[str, BeforeValidator(_path_as_text), AfterValidator(_absolute)]
NameOrFile = Annotated[str, BeforeValidator(_path_as_text), AfterValidator(_name_or_absolute)]


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        given = cls.named(given)
        for key in given if isinstance(given, Mapping) else ():
            if key not in cls.model_fields:
                raise ValueError(f'there is no key "{key}". {nearest(key, cls.model_fields)}')
        return given

    @classmethod
    def spelt_out(cls, given: Any) -> Any:
        """The long form of what may be written short."""
        return given

    @classmethod
    def named(cls, given: Any) -> Any:
        """The long form, with the name that follows from it where none is given."""
        return given


class DatasetEntry(Strict):
    name: Name
    source: Name | None = None  # a dataset's name, where `name` is to be another
    path: File | None = None
    compose: "tuple[DatasetEntry, ...] | None" = (
        None  # their rows together, labelled by their names
    )
    text: str = "text"
    label: str = "label"
    limit: PositiveInt | None = None
    remove: str | None = None  # these characters, from every text
    filler: "DatasetEntry | None" = None
    spellcheck: Language | None = None
    positive: str | None = None  # the class whose own F1 is wanted
    levels: Some[Level] | None = None  # in place of the study's and of each noise entry's

    @classmethod
    def spelt_out(cls, given: Any) -> Any:
        if isinstance(given, str | Path):
            return {"path" if is_path(str(given)) else "source": given}
        return given

    @classmethod
    def named(cls, given: Any) -> Any:
        given = cls.spelt_out(given)
        if isinstance(given, Mapping) and "name" not in given:
            stem = Path(str(given.get("path") or "")).name.split(".")[0]
            if name := given.get("source") or stem:
                return {"name": name, **given}
        return given

    @property
    def origin(self) -> str:
        """The name under which to look for it, if it is no file or composition."""
        return self.source or self.name

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(origin is not None for origin in (self.source, self.path, self.compose)) > 1:
            raise ValueError("give only one of source, path and compose")
        require_distinct("parts of compose", (part.name for part in self.compose or ()))
        for inner in filter(None, (self.filler, *(self.compose or ()))):
            for key in ("filler", "spellcheck", "positive", "levels"):
                if getattr(inner, key):
                    raise ValueError(f"{key} is for a whole dataset, and not for {inner.name}")
        return self


class KindEntry(Strict):
    """Each kind gets a subclass that has its parameters as further keys."""

    unit: ClassVar[Any]
    kind: str
    name: Name

    @classmethod
    def spelt_out(cls, given: Any) -> Any:
        return {"kind": given} if isinstance(given, str) else given

    @classmethod
    def named(cls, given: Any) -> Any:
        given = cls.spelt_out(given)
        if isinstance(given, Mapping) and "kind" in given:
            return {"name": given["kind"], **given}
        return given

    @property
    def parameters(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self.unit)}

    def build(self) -> Any:
        return self.unit(**self.parameters)

    @model_validator(mode="after")
    def _builds(self) -> Self:
        self.build()
        return self


class ModelEntry(KindEntry):
    vectors: NameOrFile | None = None
    # A costly model may take part in less of the study.
    datasets: OneOrMore[Name] | None = None
    seeds: Some[Seed] | None = None
    evaluate: OneOrMore[Evaluation] | None = None
    folds: Folds | None = None
    # What a trial asks for, in place of the model's own estimate.
    cpus: PositiveFloat | None = None
    gpu: Annotated[float, Field(ge=0, le=1)] | None = None
    memory_gb: PositiveFloat | None = None

    @classmethod
    def named(cls, given: Any) -> Any:
        given = super().named(given)
        if isinstance(given, Mapping) and hasattr(cls, "unit") and cls.unit.needs_vectors:
            return {**given, "vectors": given.get("vectors") or LEARNT}
        return given

    @property
    def pretrained(self) -> str | None:
        return None if self.vectors == LEARNT else self.vectors

    @model_validator(mode="after")
    def _suits_the_kind(self) -> Self:
        if self.vectors and not self.unit.takes_vectors:
            raise ValueError(f"{self.kind} takes no vectors")
        if self.gpu and not self.build().needs(Size(1, 1, 2)).gpu:
            raise ValueError(f"{self.kind} cannot use a GPU")
        return self


class NoiseEntry(KindEntry):
    levels: Some[Level] | None = None


def _any_kind(base: type[KindEntry], units: Mapping[str, Any], noun: str) -> Any:
    def entry(kind: str) -> type[KindEntry]:
        keys: dict[str, Any] = {f.name: (f.type, f.default) for f in fields(units[kind])}
        keys["kind"] = (Literal[kind], ...)
        made = create_model(kind, __base__=base, **keys)
        made.unit = units[kind]
        return made

    def known(given: Any) -> Any:
        given = base.named(given)
        if isinstance(given, Mapping):
            if "kind" not in given:
                raise ValueError(f'the key "kind" is missing. {nearest(given.get("name"), units)}')
            if str(given["kind"]) not in units:
                kind = given["kind"]
                raise ValueError(f'there is no {noun} "{kind}". {nearest(kind, units)}')
        return given

    union = Union[tuple(map(entry, units))]  # type: ignore[valid-type]  # noqa: UP007
    return Annotated[union, Field(discriminator="kind"), BeforeValidator(known)]


if TYPE_CHECKING:
    AnyModel = ModelEntry
    AnyNoise = NoiseEntry
else:
    AnyModel = _any_kind(ModelEntry, MODELS, "model")
    AnyNoise = _any_kind(NoiseEntry, KINDS, "noise kind")
