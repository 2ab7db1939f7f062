"""`--set KEY=VALUE`. A key is a dotted path, in which a list's entry goes by name or number."""

from collections.abc import Iterable
from typing import Any

from sweep.errors import BadInput, nearest
from sweep.study.datasets import DatasetEntry
from sweep.study.entries import KindEntry
from sweep.study.values import Strict, as_list
from sweep.study.yaml_text import Unquoted, parse_yaml

_ENTRIES: dict[str, type[Strict]] = {
    "datasets": DatasetEntry,
    "compose": DatasetEntry,
    "models": KindEntry,
    "remedies": KindEntry,
    "noise": KindEntry,
    "parts": KindEntry,
}
_ALSO_IN = {"levels": "noise", "seeds": "models", "folds": "models", "evaluate": "models"}


def overridden(study: dict[str, Any], setting: str) -> dict[str, Any]:
    """Give a copy of a study that is not yet validated, with one `KEY=VALUE` applied."""
    key, equals, text = setting.partition("=")
    if not (key and equals):
        raise BadInput(f'--set takes KEY=VALUE, such as --set "seeds=[0, 1]", not "{setting}".')
    entries = as_list(study.get(_ALSO_IN.get(key, "")))
    if isinstance(entries, list) and all(
        isinstance(each, dict) and key in each for each in entries
    ):
        raise BadInput(
            f"--set {key} would change nothing: each entry of {_ALSO_IN[key]} has its own. "
            f"Use --set {_ALSO_IN[key]}.NAME.{key}=..."
        )
    is_yaml = text.lstrip().startswith(("[", "{", '"', "'")) or text == "null"
    return _with(
        study, key.split("."), parse_yaml(text, f"--set {key}") if is_yaml else Unquoted(text), key
    )


def _with(mapping: Any, path: list[str], value: Any, key: str) -> dict[str, Any]:
    if not isinstance(mapping, dict):
        raise BadInput(f'--set {key}: what stands before "{path[0]}" has no keys.')
    first, *rest = path
    inner = mapping.get(first) or {}
    if rest and first in _ENTRIES:
        entries = [_ENTRIES[first].long_form(entry) for entry in as_list(inner or [])]
        for place in _places(map(_ENTRIES[first].with_defaults, entries), rest[0], key):
            entries[place] = _with(entries[place], rest[1:], value, key) if rest[1:] else value
        value = entries
    elif rest:
        value = _with(
            DatasetEntry.long_form(inner) if first in ("filler", "test") else inner,
            rest,
            value,
            key,
        )
    return mapping | {first: value}


def _places(entries: Iterable[Any], wanted: str, key: str) -> list[int]:
    names = [str(entry.get("name")) if isinstance(entry, dict) else "" for entry in entries]
    places = [place for place, name in enumerate(names) if wanted in (name, str(place))]
    if not places:
        raise BadInput(f'--set {key}: there is no entry "{wanted}". {nearest(wanted, names)}')
    return places
