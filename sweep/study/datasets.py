"""A study's datasets."""

import codecs
from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from sweep.study.axes import Entry
from sweep.study.values import (
    File,
    Language,
    Level,
    Name,
    OneOrMore,
    Some,
    Strict,
    is_path,
    require_distinct,
)
from sweep.wording import corpus_name

OTHER_ROLES = ("true_label", "id", "split_by_date", "split_by_group")

_NOT_FILES = ("docstrings", "synthetic")
_FOR_WHOLE_DATASETS = (
    "filler",
    "spellcheck",
    "positive",
    "levels",
    "test",
    "test_text",
    "train_size",
)


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f'there is no encoding "{name}". Try cp1252, cp1251 or utf-16') from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def _one_character(given: str) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(given.lower(), given)
    if len(character) != 1 or character in "\r\n\0\"'":
        raise ValueError("must be one character, such as ; or |, or the word tab")
    return character


def _number_as_name(given: Any) -> Any:
    """The columns of a DataFrame that was read without a header are called 0, 1 and so on."""
    return str(given) if isinstance(given, Integral) else given


Column = Annotated[str, BeforeValidator(_number_as_name)]


def _one_as_itself(given: Any) -> Any:
    """Take a list of one for its name, and a DataFrame's `columns` for a list."""
    if not isinstance(given, Iterable) or isinstance(given, str | Mapping):
        return given
    names = [*dict.fromkeys(map(str, given))]
    return names if len(names) > 1 else next(iter(names), None)


def _dropping_none(given: Any) -> Any:
    """In YAML, `{unsup: null}` is a natural way to drop a class."""
    if not isinstance(given, Mapping):
        return given
    return {old: "" if new is None else new for old, new in given.items()}


def _whole_rows(given: Any) -> Any:
    if str(given) != "all" and not (str(given).isdecimal() and int(given)):
        raise ValueError(f"must be a number of rows, such as 500, or all, not {given}")
    return given


TrainSize = Annotated[int | Literal["all"], BeforeValidator(_whole_rows)]


class TableEntry(Strict):
    """Where a table is, and how to read it."""

    name: Name
    source: Name | None = None  # the name to look for, if the results are to use another `name`
    path: File | None = None
    huggingface: Name | None = None
    subset: Name | None = None  # of the Hugging Face dataset
    text: Annotated[OneOrMore[Column], BeforeValidator(_number_as_name)] | None = None
    # Several columns, or a pattern such as by_*, are sources whose vote is the label.
    label: Annotated[Column | Some[Column], BeforeValidator(_one_as_itself)] | None = None
    annotator: Column | None = None  # who gave the label, if each row is one vote
    id: Column | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    header_row: Annotated[int, Field(ge=0, le=10_000)] | None = None
    sheet: str | None = None
    separator: Annotated[str, AfterValidator(_one_character)] | None = None
    quote: Literal['"', "'", "none"] | None = None
    # A label's new name. An empty one drops the class.
    label_map: Annotated[dict[str, str], BeforeValidator(_dropping_none)] | None = None

    @property
    def reading(self) -> dict[str, Any]:
        """The keys that change how the file is read, as they go into its key in the store."""
        return self.model_dump(include={*READING, *OTHER_ROLES})

    @classmethod
    def long_form(cls, given: Any) -> Any:
        if isinstance(given, str | Path):
            return {"path" if isinstance(given, Path) or is_path(given) else "source": given}
        return given

    @classmethod
    def with_defaults(cls, given: Any) -> Any:
        given = cls.long_form(given)
        if isinstance(given, Mapping) and "name" not in given:
            file = given.get("path") or given.get("huggingface")
            stem = Path(str(file)).absolute().name.lstrip(".").split(".")[0] if file else None
            if name := given.get("source") or stem:
                return {"name": name, **given}
        return given

    @property
    def is_named(self) -> bool:
        """Whether the table is found by its name, since neither a path nor the hub is given."""
        return not (self.path or self.huggingface)

    @property
    def origin(self) -> str:
        return self.source or self.name

    @property
    def label_columns(self) -> tuple[str, ...]:
        return (self.label,) if isinstance(self.label, str) else self.label or ()

    @property
    def other_columns(self) -> dict[str, str]:
        return {role: name for role in OTHER_ROLES if (name := getattr(self, role, None))}

    def _at_most_one(self, *keys: str) -> None:
        if len(given := [key for key in keys if getattr(self, key, None) is not None]) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}")

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        self._at_most_one("source", "path", "huggingface", "compose")
        if self.subset and not self.huggingface:
            raise ValueError("subset is for huggingface")
        return self


READING = TableEntry.model_fields.keys() - {"name", "source", "path", "huggingface", "subset"}
"""The keys that say how to read a table, and not where it is."""


class DatasetEntry(TableEntry, Entry):
    """A dataset of a study: its table, its split, and what is done to its texts."""

    role = "dataset"
    compose: "tuple[DatasetEntry, ...] | None" = None  # their rows, labelled by their names
    true_label: Column | None = None  # the test rows are scored on this column
    test: TableEntry | None = None
    test_text: OneOrMore[Column] | None = None  # in place of `text`, for a published test split
    split_by_date: Column | None = None
    date_format: str | None = None
    split_by_group: Column | None = None
    limit: PositiveInt | None = None
    train_size: TrainSize | None = None  # drawn again for each seed, with the same test set
    remove: str | None = None  # these characters, from every text
    filler: "DatasetEntry | None" = None
    spellcheck: Language | None = None
    positive: str | None = None  # the class whose own F1 is wanted
    levels: Some[Level] | None = None  # in place of the study's and of each noise entry's

    @property
    def corpus_name(self) -> str:
        return corpus_name(self.name, self.settings)

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        self._at_most_one("test", "test_text", "split_by_date", "split_by_group")
        if self.date_format and not self.split_by_date:
            raise ValueError("date_format is for split_by_date")
        if self.compose and self.other_columns:
            raise ValueError(f"a composition has no column for {min(self.other_columns)}")
        if self.label_map and (self.compose or (self.is_named and self.origin in _NOT_FILES)):
            raise ValueError("label_map is for a dataset that is read from a file")
        if self.test and self.test.is_named:
            raise ValueError("test needs a path")
        require_distinct("parts of compose", (part.name for part in self.compose or ()))
        for inner in filter(None, (self.filler, *(self.compose or ()))):
            for key in (*_FOR_WHOLE_DATASETS, *OTHER_ROLES):
                if getattr(inner, key):
                    raise ValueError(f"{key} is for a whole dataset, and not for {inner.name}")
        return self
