"""`--set KEY=VALUE`. A key is a dotted path, in which a list's entry goes by name or number."""

from typing import Any

from sweep.errors import BadInput, nearest
from sweep.study.entries import DatasetEntry, KindEntry, as_list
from sweep.study.yaml_text import parse_yaml

_LONG_FORM = {
    "datasets": DatasetEntry.spelt_out,
    "compose": DatasetEntry.spelt_out,
    "models": KindEntry.spelt_out,
    "noise": KindEntry.spelt_out,
}


def overridden(study: dict[str, Any], setting: str) -> dict[str, Any]:
    key, equals, value = setting.partition("=")
    if not (key and equals):
        raise BadInput(f'--set takes KEY=VALUE, such as --set "seeds=[0, 1]", not "{setting}".')
    return _with(study, key.strip().split("."), parse_yaml(value, f"--set {key}"), key)


def _with(mapping: Any, path: list[str], value: Any, key: str) -> dict[str, Any]:
    if not isinstance(mapping, dict):
        raise BadInput(f'--set {key}: what stands before "{path[0]}" has no keys.')
    first, *rest = path
    inner = mapping.get(first) or {}
    if rest and first in _LONG_FORM:
        entries = [_LONG_FORM[first](entry) for entry in as_list(inner or [])]
        for place in _places(entries, rest[0], key):
            entries[place] = _with(entries[place], rest[1:], value, key) if rest[1:] else value
        value = entries
    elif rest:
        value = _with(
            DatasetEntry.spelt_out(inner) if first == "filler" else inner, rest, value, key
        )
    return mapping | {first: value}


def _places(entries: list[Any], wanted: str, key: str) -> list[int]:
    names = [str(entry.get("name")) if isinstance(entry, dict) else "" for entry in entries]
    places = [place for place, name in enumerate(names) if wanted in (name, str(place))]
    if not places:
        raise BadInput(f'--set {key}: there is no entry "{wanted}". {nearest(wanted, names)}')
    return places
