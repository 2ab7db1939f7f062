"""The kinds of value in a study, and the strictness that all its parts share."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PositiveFloat,
    Tag,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from sweep.errors import nearest

EVALUATIONS = ("clean", "original", "noisy", "dirty-cv", "dirty-cv-grouped")
T = TypeVar("T")


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{getattr(value, 'name', value)} is there twice")
    return values


def require_distinct(what: str, names: Iterable[str]) -> None:
    """Raise `ValueError` if two of these things have the same name."""
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f'{count} {what} are called "{name}". Give each its own name')


def as_list(value: Any) -> Any:
    """Put a single value into a list. It may be a user's own class, function or estimator."""
    is_single = isinstance(value, str | Mapping) or callable(value) or hasattr(value, "fit")
    return [value] if is_single else value


def _known_evaluation(name: str) -> str:
    if name not in EVALUATIONS:
        raise ValueError(f'there is no evaluation "{name}". {nearest(name, EVALUATIONS)}')
    return name


def is_path(name: str) -> bool:
    """Whether this looks like a file's path, and not like a name in the catalogue."""
    return "/" in name or Path(name).suffix[1:2].isalpha()


def absolute(path: str | Path, info: ValidationInfo) -> str:
    """Resolve a path from the study's folder. `Path.expanduser` would raise for `~a.csv`."""
    return str((info.context or {}).get("folder", Path.cwd()) / os.path.expanduser(path))  # noqa: PTH111


def _name_or_absolute(name: str, info: ValidationInfo) -> str:
    return absolute(name, info) if is_path(name) else name


def _path_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


Some = Annotated[tuple[T, ...], Field(min_length=1), AfterValidator(_distinct)]
OneOrMore = Annotated[Some[T], BeforeValidator(as_list)]
Language = Literal["en", "ru"]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Level = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Folds = Annotated[int, Field(ge=2, le=100)]
Evaluation = Annotated[
    str, AfterValidator(_known_evaluation), WithJsonSchema({"enum": [*EVALUATIONS]})
]
File = Annotated[str, BeforeValidator(_path_as_text), AfterValidator(absolute)]
NameOrFile = Annotated[str, BeforeValidator(_path_as_text), AfterValidator(_name_or_absolute)]


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        given = cls.with_defaults(given)
        for key in given if isinstance(given, Mapping) else ():
            if key not in cls.model_fields and cls.model_config["extra"] == "forbid":
                raise ValueError(f'there is no key "{key}". {nearest(key, cls.model_fields)}')
        return given

    @classmethod
    def long_form(cls, given: Any) -> Any:
        """Expand a short form, such as `svm` for `{kind: svm}`."""
        return given

    @classmethod
    def with_defaults(cls, given: Any) -> Any:
        """Give the long form, and add the default name if it has none."""
        return given


class Precision(Strict):
    """In place of a list of seeds: each curve gets as many as it needs."""

    until: PositiveFloat  # its intervals are within this many points
    most: Annotated[int, Field(ge=3, le=1000)] = 20


FORMS_OF_SEEDS = ("as a list", "as a precision")
Seeds = Annotated[
    Annotated[Some[Seed], Tag(FORMS_OF_SEEDS[0])] | Annotated[Precision, Tag(FORMS_OF_SEEDS[1])],
    Discriminator(lambda given: FORMS_OF_SEEDS[isinstance(given, Mapping | Precision)]),
]
