"""`{grid_search: [...]}`, which makes any key of an entry an axis of the study.

Before it is validated, such an entry is expanded into its *variants*: one plain entry for each
combination of values. So a variant is checked, built and keyed as if it had been written plainly.
It differs only in knowing which of its keys are axes.
"""

import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import chain, groupby, product
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    PrivateAttr,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from sweep.study.values import Strict, as_list, require_distinct
from sweep.wording import Setting, variant_name

GRID = "grid_search"
LISTS = (
    "levels",
    "test_levels",
    "seeds",
    "evaluate",
    "datasets",
    "remedies",
)  # whose values are all run

Place = tuple[Any, ...]  # the keys and positions that lead to a value inside an entry

_NAMING = ("name", "kind", "class")


class Entry(Strict):
    """A dataset, a model, a remedy or a noise, or one of its variants."""

    role: ClassVar[str]  # with which the columns of its axes begin
    _axes: tuple[Place, ...] = PrivateAttr(())
    if TYPE_CHECKING:
        name: str

    @property
    def settings(self) -> dict[str, Setting]:
        """Its value on each of its axes, by the axis's column, as in `{"model.c": 0.1}`."""
        keys = self._written if self._axes else {}
        return {f"{self.role}.{_column(keys, x)}": _setting(_at(keys, x)) for x in self._axes}

    @property
    def variant(self) -> str:
        """The name that tells it from the other variants, as in "svm (c=0.1)"."""
        return variant_name(self.name, self.role, self.settings)

    @property
    def _written(self) -> dict[str, Any]:
        # For the user's own code, null need not be the default.
        return self.model_dump(mode="json", exclude_none=True) | (self.model_extra or {})


def _validated_variants(given: Any, validate: ValidatorFunctionWrapHandler) -> list[Entry]:
    # Sorted, so that neither names nor the order of cells depend on the order of the keys.
    grids = dict(sorted(grids_in(given), key=lambda each: str(each[0])))
    if () in grids:
        raise ValueError(f"{GRID} is for a key of an entry. To try several entries, list them")
    for key in {place[0] for place in grids} & {"name", *LISTS}:
        raise ValueError(misplaced(key))
    _refuse_grids_in_object(given.get("kind") if isinstance(given, Mapping) else given)
    variants: list[Entry] = [validate(each) for each in _combinations(given, grids)]
    if grids:
        for variant in variants:
            variant._axes = tuple(_place_in(variant._written, place) for place in grids)
        _refuse_repeats(variants, [len(values) for values in grids.values()])
    return variants


E = TypeVar("E", bound=Entry)
Variants = Annotated[
    tuple[Annotated[E, WrapValidator(_validated_variants)], ...],
    AfterValidator(lambda entries: tuple(chain.from_iterable(entries))),
    BeforeValidator(as_list),
]
"""A list of entries, in which each is replaced by its variants."""


def misplaced(key: str, is_list: bool = False) -> str:
    """Say why this key takes no grid, and what to do instead."""
    if is_list or key in LISTS:
        return f"{key} takes a plain list, with no {GRID}: every value in it is run"
    return (
        f"{key} cannot be an axis. {GRID} is for a parameter of a dataset, model, remedy or noise"
    )


def grids_in(given: Any, place: Place = ()) -> Iterator[tuple[Place, Collection[Any]]]:
    """Give the place and the values of each grid. Raises `ValueError` if one is written wrongly."""
    if isinstance(given, list | tuple):
        given = dict(enumerate(given))
    if not isinstance(given, Mapping):
        return
    where = ".".join(map(str, place)) + ": " * bool(place)
    # A class, or a switch of the user's own code, may happen to have such a name.
    if GRID not in given or (len(given) > 1 and isinstance(given[GRID], str | int)):
        for key, value in given.items():
            if isinstance(value, list) and get_close_matches(str(key).lower(), [GRID], cutoff=0.85):
                raise ValueError(f'{where}there is no key "{key}". Did you mean "{GRID}"?')
            yield from grids_in(value, (*place, key))
        return
    values = given[GRID]
    if len(given) > 1:
        raise ValueError(f"{where}{GRID} stands alone as a key's value: c: {{{GRID}: [0.1, 1]}}")
    if not isinstance(values, Collection) or isinstance(values, str | Mapping | set):
        raise ValueError(f"{where}{GRID} takes a list of values, written in [brackets]")
    if not len(values):
        raise ValueError(f"{where}{GRID} has no values. Give it some, or leave the key out")
    if isinstance(values, list | tuple) and any(grids_in(values)):
        raise ValueError(f"{where}a value of {GRID} cannot hold another. Write two entries")
    yield place, values


def first_variant(given: Any) -> tuple[Any, int]:
    """Give an entry with each grid cut to one value, and how many variants it stands for."""
    try:
        grids = dict(grids_in(given))
    except ValueError:
        return given, 1  # validation says what is wrong, and in which entry
    firsts = {place: [next(iter(values))] for place, values in grids.items()}
    return _with_grids(given, firsts), math.prod(map(len, grids.values()))


def as_written(variants: Iterable[Entry]) -> list[dict[str, Any]]:
    """Write variants as the entries that they came from, with every default filled in.

    Variants that differ in more than their axes, such as a pinned revision, stay separate entries.
    """
    entries = []
    for (_, axes), own in groupby(variants, lambda each: (each.name, each._axes)):
        plain = [each._written for each in own]
        grids = {x: _unique(_at(keys, x) for keys in plain) for x in axes}
        single = [_with_grids(keys, {x: [_at(keys, x)] for x in axes}) for keys in plain]
        expanded = _combinations(plain[0], {x: [{GRID: [y]} for y in grids[x]] for x in axes})
        is_whole = math.prod(map(len, grids.values())) == len(plain) and single == list(expanded)
        entries += [_with_grids(plain[0], grids)] if is_whole else single
    return entries


def require_distinct_variants(what: str, entries: Iterable[Entry]) -> None:
    """Entries may share a name only if they have the same axes, and other values on them."""
    found = [(entry.name, tuple(entry.settings), entry.variant) for entry in entries]
    require_distinct(what, (name for name, _ in {each[:2] for each in found}))
    require_distinct(what, (variant for _, _, variant in found))


def _combinations(given: Any, grids: Mapping[Place, Collection[Any]]) -> Iterator[Any]:
    for values in product(*grids.values()):
        variant = given
        for place, value in zip(grids, values, strict=True):
            # The values may be NumPy's, as from `np.logspace`.
            variant = _with(variant, place, value.tolist() if hasattr(value, "tolist") else value)
        yield variant


def _refuse_repeats(variants: Sequence[Entry], sizes: Sequence[int]) -> None:
    """Compare the values once they are validated, since 1 and 1.0 may be the same."""
    step = len(variants)
    for number, size in enumerate(sizes):
        step //= size
        seen = set()
        for variant in variants[: step * size : step]:
            column, value = list(variant.settings.items())[number]
            if value in seen:
                raise ValueError(f"{column.partition('.')[2]}: {value} is in {GRID} twice")
            seen.add(value)


def _refuse_grids_in_object(model: Any) -> None:
    if hasattr(model, "get_params") and not isinstance(model, type):
        for key, value in model.get_params().items():
            if isinstance(value, Mapping) and GRID in value:
                raise ValueError(
                    f'put the {GRID} beside the object: {{"kind": model, "{key}": {value}}}'
                )


def _with(given: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    copy = dict(given) if isinstance(given, Mapping) else list(given)
    copy[place[0]] = _with(_at(given, place[:1]), place[1:], value)
    return copy


def _with_grids(keys: Any, grids: Mapping[Place, list[Any]]) -> Any:
    for place, values in grids.items():
        keys = _with(keys, place, {GRID: values})
    return keys


def _at(given: Any, place: Place) -> Any:
    for step in place:
        given = given.get(step) if isinstance(given, Mapping) else given[step]
    return given


def _place_in(keys: Any, given: Place) -> Place:
    """Validation puts a single value into a list, and makes text of every key."""
    place: Place = ()
    for step in given:
        if isinstance(_at(keys, place), list):
            place += (step,) if isinstance(step, int) else (0, step)
        else:
            place += (str(step),)
    return place


def _column(keys: Any, place: Place) -> str:
    """An item of a list goes by its name, as in `typos.level` for `parts.1.level`."""
    words: list[str] = []
    for depth, step in enumerate(place):
        if isinstance(step, int) and place[depth + 1 :] and place[depth + 1] not in _NAMING:
            names = [_name_of(item) for item in _at(keys, place[:depth])]
            if names[step] and names.count(names[step]) == 1:
                words[-1] = names[step]
                continue
        words.append(str(step))
    return ".".join(words)


def _name_of(item: Any) -> str:
    names = (str(item[key]) for key in _NAMING if isinstance(item, Mapping) and key in item)
    return next(names, "").replace(":", ".").rpartition(".")[2]


def _setting(value: Any) -> Setting:
    if isinstance(value, list) and len(value) == 1:
        return _setting(value[0])
    if isinstance(value, list) and value and all(map(_is_only_a_name, value)):
        return "+".join(each["name"] for each in value)
    if isinstance(value, Mapping) and "name" in value and value.keys() & {"kind", "path", "source"}:
        return str(value["name"])
    if isinstance(value, str):
        return PurePath(value).name or value if value.startswith("/") else value
    return value if isinstance(value, int | float) else json.dumps(value, ensure_ascii=False)


def _is_only_a_name(value: Any) -> bool:
    return isinstance(value, Mapping) and value.keys() == {"kind", "name"}


def _unique(values: Iterable[Any]) -> list[Any]:
    return list({json.dumps(value): value for value in values}.values())
