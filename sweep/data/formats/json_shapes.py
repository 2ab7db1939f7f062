"""The shapes in which one JSON document holds a table."""

from typing import Any

from sweep.data.formats.data_file import Notes
from sweep.data.formats.splits import SPLITS, are_splits
from sweep.wording import first_few


def records_in(document: Any, notes: Notes) -> list[dict[str, Any]]:
    """Give an object for each row, or nothing if the document is no table."""
    if isinstance(document, list):
        if _all_are(list, document):
            return [{f"column {n}": cell for n, cell in enumerate(row, 1)} for row in document]
        return document if _all_are(dict, document) else []
    if not isinstance(document, dict):
        return []
    splits = {key: records_in(document[key], notes) for key in document if key.lower() in SPLITS}
    if are_splits({key for key in splits if splits[key]}):
        if others := [key for key in document if key not in splits]:
            notes.add(f"passed over the keys {first_few(others)}")
        return [record | {"split": key} for key, records in splits.items() for record in records]
    return _records_of_object(document)


def _records_of_object(document: dict[str, Any]) -> list[dict[str, Any]]:
    """An object may wrap the rows, or be one of the forms that pandas writes."""
    values = list(document.values())
    if len(lists := [each for each in values if _all_are(dict, each)]) == 1:
        return lists[0]
    if all(isinstance(document.get(key), list) for key in ("columns", "data")):
        rows = (row if isinstance(row, list) else [] for row in document["data"])
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in rows]
    if all(isinstance(each, list) and len(each) == len(values[0]) for each in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if _all_are(dict, values):
        keys = dict.fromkeys(key for each in values for key in each)
        if len(keys) <= len(values):  # fewer inner keys than outer: a record for each id
            return values
        if len(keys) * len(values) <= 100 * sum(map(len, values)):  # columns are mostly filled
            return [{name: column.get(key) for name, column in document.items()} for key in keys]
    return []


def _all_are(kind: type, value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, kind) for x in value)
