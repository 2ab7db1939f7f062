"""What is done to a label as it is read.

A list of one is unpacked, the apostrophe of our own CSV files is taken off, and `label_map` is
applied.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from sweep.data.formats.data_file import DataFile, Notes, as_strings
from sweep.data.labelling.lists import as_list, is_printed_list, only_label
from sweep.wording import counted, inert, quoted

_TEXT = pa.large_string()


def with_plain_labels(file: DataFile, column: str, label_map: Mapping[str, str]) -> DataFile:
    """Give the file with one label or none in each row of `column`."""
    is_nested = column in file.nested
    rules = {_nfc(old): new for old, new in label_map.items()}

    def plain(values: pa.ChunkedArray, used: Counter[str]) -> pa.ChunkedArray:
        strings = as_strings(values)
        marked = pc.or_(pc.starts_with(strings, "["), pc.starts_with(strings, "'"))
        if not (is_nested or rules or pc.any(marked).as_py()):
            return values  # with their own type
        counts = strings.drop_null().value_counts()
        labels = []
        for label, count in zip(*(each.to_pylist() for each in counts.flatten()), strict=True):
            if is_nested or is_printed_list(label):
                label = only_label(as_list(label), column, file.name)
            if label and _nfc(label) not in rules:
                label = _without_apostrophe(label, file.notes)
            if label and (rule := _rule_for(_nfc(label), rules)):
                label = rules[rule] or None
                used[rule] += count
            labels.append(label)
        return pa.array(labels, _TEXT).take(pc.index_in(strings, counts.field("values")))

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        used = Counter[str]()
        for table in file.batches(columns):
            if column in columns:
                table = table.set_column(columns.index(column), column, plain(table[column], used))
            yield table
        if column in columns:
            file.notes.add(*(_report(column, old, new, used[old]) for old, new in rules.items()))

    return replace(file, _read=read, nested=file.nested - {column})


def nfc_labels(labels: pa.ChunkedArray) -> pa.ChunkedArray:
    """Normalise labels, so that é is the same whether it is stored as one code point or two."""
    names = labels.unique().drop_null()
    return pa.array(list(map(_nfc, names.to_pylist())), _TEXT).take(pc.index_in(labels, names))


def _without_apostrophe(label: str, notes: Notes) -> str:
    """Read '+ve as +ve. Our CSV files have that apostrophe, so that no spreadsheet runs a label."""
    if inert(plain := label[1:]) != label:
        return label
    notes.add(
        f"read the label {quoted(label)} as {quoted(plain)}: the apostrophe is for spreadsheets"
    )
    return plain


def _rule_for(label: str, rules: Mapping[str, str]) -> str | None:
    """Find the map's key for a label: the label itself, or `*,*` for any that holds a comma."""
    if label in rules:
        return label
    parts = (
        rule
        for rule in rules
        if len(rule) > 2 and rule.count("*") == 2 and rule[0] == rule[-1] == "*"
    )
    return next((rule for rule in parts if rule[1:-1] in label), None)


def _report(column: str, old: str, new: str, rows: int) -> str:
    if not rows:
        return f"the label map names {quoted(old)}, which no row has in {quoted(column)}"
    if not new:
        return f"dropped the label {quoted(old)} from {counted(rows, 'row')}"
    return f"renamed {quoted(old)} to {quoted(new)} in {counted(rows, 'row')}"


def _nfc(label: str) -> str:
    return unicodedata.normalize("NFC", label)
