"""What is done to a label as it is read, and warnings of labels that are likely not meant."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from sweep.data.corpus.index import Index
from sweep.data.formats.data_file import DataFile, Notes, as_strings, how_to_give
from sweep.data.labelling.lists import as_list, is_printed_list, only_label
from sweep.study.datasets import DatasetEntry
from sweep.wording import counted, first_few, inert, quoted

_TEXT = pa.large_string()
_MOST_NAMED = 5
_NUMBER = re.compile(r"\s*[+-]?\d{1,30}(,00|\.\d{0,30})?([eE][+-]\d\d)?\s*")
_JOINERS = ",;|#/+& "
_PATTERN = re.compile(r"\\*\*[^*]+\*")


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
        for value, count in zip(*(each.to_pylist() for each in counts.flatten()), strict=True):
            label = _plain(value, is_nested, column, file, rules)
            labels.append(_mapped(label, count, rules, used))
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


def plain_spellings(
    votes: Mapping[str, int], column: str, file: DataFile, label_map: Mapping[str, str]
) -> tuple[list[str | None], list[str | None]]:
    """Give the label that each of these votes means, before the label map and after it."""
    rules, used = {_nfc(old): _nfc(new) for old, new in label_map.items()}, Counter[str]()
    plain = (_plain(each, False, column, file, rules) for each in votes)
    before = [_nfc(each) if each and each.strip() else None for each in plain]
    after = [_mapped(*pair, rules, used) for pair in zip(before, votes.values(), strict=True)]
    file.notes.add(*(_report(column, old, new, used[old], "vote") for old, new in rules.items()))
    return before, after


def mapped(label: str, label_map: Mapping[str, str]) -> str | None:
    """Give what a label map makes of one label, or None for no label."""
    return _mapped(label, 1, {_nfc(old): new for old, new in label_map.items()}, Counter())


def _plain(
    value: str, is_list: bool, column: str, file: DataFile, rules: Mapping[str, str]
) -> str | None:
    is_list = is_list or is_printed_list(value)
    label = only_label(as_list(value), column, file.name) if is_list else value
    return _without_apostrophe(label, file.notes) if label and _nfc(label) not in rules else label


def _mapped(
    label: str | None, count: int, rules: Mapping[str, str], used: Counter[str]
) -> str | None:
    if not (label and (rule := _rule_for(_nfc(label), rules))):
        return label
    used[rule] += count
    return rules[rule] or None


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
    """Find the map's key for a label: its own, or `*,*` for any that holds a comma."""
    if (key := _key_for(label)) in rules:
        return key
    patterns = (rule for rule in rules if rule[:1] == "*" and _PATTERN.fullmatch(rule))
    return next((rule for rule in patterns if rule[1:-1] in label), None)


def _key_for(label: str) -> str:
    """A label that looks like a pattern is written with a backslash before it."""
    return f"\\{label}" if _PATTERN.fullmatch(label) else label


def _report(column: str, old: str, new: str, rows: int, noun: str = "row") -> str:
    if not rows:
        return f"the label map names {quoted(old)}, which no {noun} has in {quoted(column)}"
    if not new:
        return f"dropped the label {quoted(old)} from {counted(rows, noun)}"
    if new == old:
        return f"kept the label {quoted(old)} in {counted(rows, noun)}"
    return f"renamed {quoted(old)} to {quoted(new)} in {counted(rows, noun)}"


def _nfc(label: str) -> str:
    return unicodedata.normalize("NFC", label)


def spelt_as_classes(index: Index, entry: DatasetEntry, notes: list[str]) -> Index:
    """Respell each true label or test file's label that is no class, but means exactly one."""
    if not (entry.test or entry.true_label):
        return index
    training = index[index["split"] != "test"] if entry.test else index
    classes = {*training["label"].dropna().unique()}
    columns = index.columns.intersection(["label", "true_label"])
    others = {label for name in columns for label in index[name].dropna().unique()} - classes
    if not (meant := dict(_matches(sorted(others), classes))):
        return index
    pairs = [f"{quoted(label)} as {quoted(name)}" for label, name in meant.items()]
    more = f" and {len(pairs) - _MOST_NAMED:,} more" if len(pairs) > _MOST_NAMED else ""
    rows = counted(int(index[columns].isin(meant.keys()).any(axis=1).sum()), "row")
    notes.append(
        f"read {', '.join(pairs[:_MOST_NAMED])}{more} in {rows}, as the training labels are spelt"
    )
    return index.assign(**{name: index[name].replace(meant) for name in columns})


def _matches(labels: list[str], classes: Collection[str]) -> Iterator[tuple[str, str]]:
    for meaning in (number_in, loosely):
        spellings: dict[object, list[str]] = {}
        for name in classes:
            spellings.setdefault(meaning(name), []).append(name)
        for label in labels:
            if len(found := spellings.get(meaning(label), [])) == 1:
                yield label, found[0]


def loosely(label: str) -> str:
    """Give what is left of a label without its case and spacing."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split())


def label_warnings(counts: Mapping[str, int]) -> Iterator[str]:
    """Give a sentence for each doubt about the classes. `counts` has their numbers of rows."""
    yield from _same_meaning_warnings(counts, loosely, "differ only in case or spacing")
    yield from _same_meaning_warnings(counts, number_in, "are the same number")
    yield from _multi_label_warnings(counts)
    if lone := sorted(label for label in counts if counts[label] == 1):
        advice = how_to_map(lone[0], "")
        yield f"one row only is labelled {first_few(lone)}. To drop a class, {advice}"


def how_to_map(old: str, new: str) -> str:
    """Show the option and the key that give the label `old` the name `new`, or drop it."""
    rule = {_key_for(old): new} if len(old + new) < 300 else {"OLD": new and "NEW"}
    return how_to_give(label_map=rule)


def _same_meaning_warnings(
    counts: Mapping[str, int], meaning: Callable[[str], Hashable], how: str
) -> Iterator[str]:
    kept: dict[Hashable, str] = {}
    pairs = [
        (label, first)
        for label in sorted(counts, key=lambda label: (len(label), -counts[label], label))
        if (first := kept.setdefault(meaning(label), label)) != label
        and (meaning is loosely or loosely(first) != loosely(label))
    ]
    for label, first in pairs[:_MOST_NAMED]:
        both = " and ".join(map(quoted, sorted((label, first))))
        yield f"{both} {how}, and are two classes. To merge them, {how_to_map(label, first)}"
    if len(pairs) > _MOST_NAMED:
        yield f"{counted(len(pairs) - _MOST_NAMED, 'more pair')} of classes {how}"


def number_in(label: str) -> Hashable:
    """Give the number that a label spells, or else the label itself."""
    if label.strip().lower() in ("true", "false"):
        return Decimal(label.strip().lower() == "true")
    return Decimal(label.replace(",", ".")) if _NUMBER.fullmatch(label) else label


def _multi_label_warnings(counts: Mapping[str, int]) -> Iterator[str]:
    """Find labels such as "billing,login", of which two parts are classes themselves."""
    alone = {label.strip(" []()") for label in counts}
    left = sorted(counts)
    for joiner in _JOINERS:
        joined = [
            label
            for label in left
            if len({part.strip(" []()") for part in label.split(joiner)} & alone) > 1
        ]
        if joined:
            left = sorted({*left} - {*joined})
            # One rule can drop them all, unless a true class holds the same character.
            is_telling = sum(joiner in label for label in counts) == len(joined) > 1
            pattern = how_to_give(label_map={f"*{joiner}*": ""})
            advice = pattern if is_telling else how_to_map(joined[0], "")
            rows = counted(sum(counts[label] for label in joined), "row")
            yield (
                f"the file looks multi-label: in {rows}, the label joins other classes and counts "
                f"as a class of its own ({first_few(sorted(joined))}). To drop such rows, {advice}"
            )
