"""From a user's columns to the texts that a model reads."""

import json
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from sweep.data.corpus.columns import open_entry
from sweep.data.formats.data_file import column_key
from sweep.errors import BadInput
from sweep.store.plans import Cell
from sweep.store.records import Corpus, ModelCard
from sweep.study.datasets import DatasetEntry, TableEntry
from sweep.study.text_columns import joined
from sweep.wording import first_few, listed, quoted

Entry = TypeVar("Entry", bound=TableEntry)

_NO_NAME = re.compile(r"text|(column)?\d+")
_FORMS = "Give a list of texts, a list of records, a dict of lists or a DataFrame."


def card_of(entry: DatasetEntry, corpus: Corpus, cell: Cell) -> ModelCard:
    """Record each step between a dataset's columns and the texts that a cell's model reads."""
    # What only some parts of a composition lose depends on the label, and cannot be repeated.
    of_parts = [set(part.remove or "") for part in entry.compose or ()] or [set()]
    remove = (entry.remove or "") + "".join(sorted(set.intersection(*of_parts)))
    defence = spellcheck_of(cell)
    return ModelCard(
        classes=corpus.classes,
        text_columns=corpus.text_columns,
        remove=remove or None,
        spellcheck=entry.spellcheck or defence,
        spellcheck_again=entry.spellcheck and defence,
    )


def spellcheck_of(cell: Cell) -> str | None:
    """Give the language of the cell's remedy, if that is `spellcheck`."""
    is_checked = cell.parameters.get("remedy.kind") == "spellcheck"
    return cell.parameters["remedy.language"] if is_checked else None


def reading_columns(own: tuple[str, ...], entry: Entry) -> Entry:
    """Make a file's entry read a model's `own` columns. Raises `BadInput` if it lacks one.

    The user may name other columns in their place, but may not leave one out.
    """
    if _keys(own) <= {"text"}:  # a name that says nothing, so the file is read as for any command
        return entry
    if entry.text and _keys(entry.text) < _keys(own):
        raise _other_columns(own, entry.text, entry)
    if entry.text and _keys(entry.text) != _keys(own):
        return entry
    file = open_entry(entry.model_copy(update={"text": (*own, "text")}))  # to find the header by
    if not file.columns:
        raise BadInput(f"{file.name} is empty.")
    return entry.model_copy(update={"text": _columns_among(own, file.columns, file.name)})


def require_columns(own: tuple[str, ...], entry: TableEntry, corpus: Corpus) -> None:
    """Refuse a study's dataset whose text is not what an existing model reads."""
    chosen = corpus.text_columns
    right = reading_columns(own, entry).text if entry.path else own if len(own) > 1 else None
    is_renamed = entry.text and not _keys(entry.text) <= _keys(own)
    if right and not is_renamed and [*map(column_key, right)] != [*map(column_key, chosen)]:
        raise _other_columns(own, chosen, entry)


def _other_columns(own: tuple[str, ...], chosen: tuple[str, ...], entry: TableEntry) -> BadInput:
    options = " ".join(f"--text {shlex.quote(name)}" for name in own)
    return BadInput(
        f"The model reads {_named(own)}, but the text of {entry.name} is {_named(chosen)}. "
        f"Give {options} (in a study, text: {json.dumps(own, ensure_ascii=False)})."
    )


def texts_in(given: Any, own: tuple[str, ...]) -> pa.ChunkedArray:
    """Read what Python or MLflow's server gives. A bare text is taken to be whole."""
    if isinstance(table := _plain(given), str):
        table = [table]
    elif isinstance(table, dict):  # whose values are those of one record, or whole columns
        names = _columns_among(own, list(table), "The input")
        columns = {name: x if isinstance(x := table[name], list) else [x] for name in names}
        if len({*map(len, columns.values())}) > 1:
            raise BadInput(f"The input has {_named(names)} with different numbers of rows.")
        return _joined(columns, own)
    elif not isinstance(table, list):
        raise BadInput(f"The input is {table!r:.60}, and holds no texts. {_FORMS}")
    if table and all(isinstance(row, dict) for row in table):
        names = _columns_among(own, list({name: 0 for row in table for name in row}), "The input")
        for number, row in enumerate(table):
            if lacking := [name for name in names if name not in row]:
                raise BadInput(f"Record {number} of the input lacks {_named(lacking)}.")
        return _joined({name: [row[name] for row in table] for name in names}, own)
    # A matrix of one column is a list of texts.
    return _strings(x[0] if isinstance(x, list) and len(x) == 1 else x for x in table)


def _columns_among(own: tuple[str, ...], offered: Sequence[str], of: str) -> tuple[str, ...]:
    found = {name: _spelt_like(name, offered, of) for name in own}
    if not (lacking := [name for name, spelt in found.items() if spelt is None]):
        return tuple(map(str, found.values()))
    if len(own) == 1 and (text := _spelt_like("text", offered, of)):
        return (text,)
    # A lone column will do if its name or the model's says nothing, as "text" or a number.
    if len(own) == len(offered) == 1 and any(map(_NO_NAME.fullmatch, _keys([*own, *offered]))):
        return (offered[0],)
    raise BadInput(
        f"{of} lacks {_named(lacking)}. The model reads {_named(own)}. The columns that are "
        f"there: {first_few(list(offered), 20)}. Add or rename the column, or in a command name "
        f"{'each' if len(own) > 1 else 'it'} with --text."
    )


def _spelt_like(name: str, offered: Sequence[str], of: str) -> str | None:
    alike = [each for each in offered if column_key(each) == column_key(name)]
    if name not in alike and len(alike) > 1:
        raise BadInput(f"{of} has {len(alike)} columns {quoted(name)}. Rename one.")
    return name if name in alike else next(iter(alike), None)


def _plain(given: Any) -> Any:
    """Turn frames and arrays into dicts and lists. MLflow makes even one text an array."""
    if given is None or isinstance(given, str | bytes):
        return given
    if hasattr(given, "to_pandas"):
        given = given.to_pandas()
    if isinstance(given, np.ndarray | np.generic):
        given = given.tolist()
    if isinstance(given, pd.DataFrame) and given.columns.has_duplicates:
        raise BadInput("The input has two columns of one name. Rename one.")
    if isinstance(given, Mapping | pd.DataFrame):
        return {str(name): _plain(value) for name, value in given.items()}
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return [_plain(each) for each in given]
    return given


def _joined(columns: dict[str, list[Any]], own: tuple[str, ...]) -> pa.ChunkedArray:
    """In one of the model's own columns, a whole number is a text, such as the subject 404."""
    texts = {
        name: _strings(str(x) if type(x) is int and name in own else x for x in values)
        for name, values in columns.items()
    }
    return joined(pa.table(texts), tuple(texts))


def _strings(values: Iterable[Any]) -> pa.ChunkedArray:
    texts = list(values)
    for number, text in enumerate(texts):
        if not (isinstance(text, str) or pd.isna(text) is True):
            raise BadInput(f"Row {number} of the input is {text!r:.60}, and no text. {_FORMS}")
    return pa.chunked_array([[x if isinstance(x, str) else None for x in texts]], pa.large_string())


def _keys(names: Iterable[str]) -> set[str]:
    return {*map(column_key, names)}


def _named(columns: Sequence[str]) -> str:
    return f"the column{'s' * (len(columns) > 1)} {listed([*map(quoted, columns)], None)}"
