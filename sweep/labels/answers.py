"""Labels that a person has typed, read from a file that has been through a spreadsheet."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from decimal import Decimal, InvalidOperation
from functools import cache, partial
from pathlib import Path

import pandas as pd

from sweep.data.corpus.checks import loosely
from sweep.data.formats.data_file import DataFile, NotText, ReadOptions
from sweep.data.formats.opening import open_file
from sweep.errors import BadInput, nearest
from sweep.labels.labelled_file import LabelledFile
from sweep.output.spreadsheet import inert

NO_CLASS = "none of these"

_COLUMNS = ("row", "text", "label", "true_label")
_ROW = re.compile(r"(\d{1,3}(?:[,.\s]\d{3})+|\d+)(?:[.,]0{1,2})?")  # 1234, 1,234 or 1234.0
_LETTERS_COMPARED = 200
_FEWEST_LETTERS = 12  # a shorter text may have been taken for a number or a date


def read_checked(path: Path, data: LabelledFile, order: pd.Index, sample: int) -> pd.Series:
    """True labels in the sample's order, up to the last filled row. A skipped one is missing."""
    file = _opened(path, "true_label")
    if file.find("suggested_label"):
        raise BadInput(
            f"{file.name} holds suspects, which are no random sample and would bias the estimate. "
            "Give it as --fixes, and check.csv as --checked."
        )
    rows = list(_rows(file, data, ["true_label"]))
    drawn = order[: max(sample, len(rows))]
    answers = _labels(file, rows, (*data.corpus.classes, NO_CLASS))
    if len(outside := answers.index.difference(drawn)):
        raise BadInput(
            f"Row {outside[0]} in {file.name} is not in the random sample, and a chosen row would "
            "bias the estimate. Move it to a file for --fixes. Or was the sample drawn with "
            "another --seed or a larger --sample?"
        )
    if answers.empty:
        raise BadInput(f"No row of {file.name} has a true_label yet. Fill it in from the top.")
    return answers.reindex(drawn[: drawn.get_indexer(answers.index).max() + 1])


def read_fixes(path: Path, data: LabelledFile) -> pd.Series:
    """The labels that differ from the data's: from `true_label`, and else from `label`."""
    file = _opened(path, "true_label", "label")
    labels = _labels(file, list(_rows(file, data, ["true_label", "label"])), data.corpus.classes)
    labels = labels[labels.index.isin(data.usable.index)]
    changed = labels[labels != data.usable["label"][labels.index]]
    if changed.empty:
        raise BadInput(
            f"{file.name} changes no label. Correct its column label, or add one called true_label."
        )
    return changed


def easily_mixed_up(classes: Sequence[str]) -> list[list[str]]:
    """Classes such as 1.1 and 1.10, which a spreadsheet would make one."""
    groups = defaultdict(list)
    for name in classes:
        groups[_as_number(name)].append(name)
    return [names for names in groups.values() if len(names) > 1]


def _opened(path: Path, *answers: str) -> DataFile:
    try:
        file = open_file(path, ReadOptions(names=_COLUMNS))
        for _ in file.batches(file.columns[:1]):
            pass
    except NotText:
        raise BadInput(f'{path.name} is not UTF-8. Save it as "CSV UTF-8", or as .xlsx.') from None
    if not file.find("row") or not any(map(file.find, answers)):
        raise BadInput(
            f"{file.name} needs the columns row and {' or '.join(answers)}. "
            f"Its columns: {', '.join(file.columns)[:300]}."
        )
    return file


def _rows(file: DataFile, data: LabelledFile, answers: list[str]) -> Iterator[tuple[int, str]]:
    """Each row's number, and the first of its `answers` that is filled."""
    found = {role: name for role in ("row", "text", *answers) if (name := file.find(role))}
    texts = data.texts.tolist()
    for table in file.strings(list(found.values())):
        for cells in table.to_pylist():
            own = {role: cells[name] or "" for role, name in found.items()}
            answer = next((own[role] for role in answers if own.get(role, "").strip()), "")
            if not (answer or own["row"].strip()):
                continue
            if not (number := _ROW.fullmatch(own["row"].strip())):
                raise BadInput(f'{file.name} has "{own["row"][:40]}" for the number of a row.')
            row = int(re.sub(r"\D", "", number[1]))
            if row >= len(texts):
                raise BadInput(
                    f"{file.name} has a row {row}, and {data.name} ends at {len(texts) - 1}."
                )
            if not _is_same_text(own.get("text", ""), texts[row]):
                raise BadInput(
                    f"The text of row {row} in {file.name} is not that of {data.name}. Has the "
                    "data changed, or was one column sorted without the others?"
                )
            yield row, answer


def _is_same_text(shown: str, own: str) -> bool:
    """By their letters. Saving in a code page turns those that it lacks into question marks."""
    if shown == own or not shown.strip():
        return True

    def letters(text: str) -> str:
        kept = filter(str.isalpha, unicodedata.normalize("NFC", text[: 10 * _LETTERS_COMPARED]))
        return "".join(each for each in kept if each.isascii() or "?" not in shown).casefold()

    ours, theirs = letters(own)[:_LETTERS_COMPARED], letters(shown)[:_LETTERS_COMPARED]
    return len(ours) < _FEWEST_LETTERS or ours == theirs


def _labels(file: DataFile, rows: list[tuple[int, str]], classes: Sequence[str]) -> pd.Series:
    meant, labels = cache(partial(_meant, classes=classes)), dict[int, str]()
    for row, typed in rows:
        if not typed:
            continue
        if (label := meant(typed)) is None:
            hint = nearest(typed, classes)[:500]
            raise BadInput(f'{file.name}, row {row}: "{typed[:80]}" is none of the labels. {hint}')
        if labels.setdefault(row, label) != label:
            raise BadInput(f'{file.name} has row {row} twice, as "{labels[row]}" and "{label}".')
    return pd.Series(labels, index=pd.Index(labels, dtype=int), dtype="str")


def _meant(typed: str, classes: Sequence[str]) -> str | None:
    """The only class that it equals, by the strictest measure under which it equals any."""
    measures: list[Callable[[str], Hashable]] = [str, inert, str.strip, loosely, _as_number]
    for spelt in (typed, typed.removeprefix("'")):
        for measure in measures:
            if alike := {name for name in classes if measure(name) == measure(spelt)}:
                return alike.pop() if len(alike) == 1 else None
    return None


def _as_number(label: str) -> Decimal | str:
    try:
        number = Decimal(label.replace(",", "."))
    except InvalidOperation:
        return label
    return number if number.is_finite() and "_" not in label else label
