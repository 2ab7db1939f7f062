"""Reading the files of `--checked` and `--fixes`: which rows they mean, and which classes.

A spreadsheet may have saved them, and the data may have changed since they were written.
"""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from sweep.checking.answers import Answers
from sweep.checking.class_names import (
    NO_CLASS,
    as_number,
    class_meant,
    equal_as_numbers,
    is_plain_number,
)
from sweep.checking.forms import MOST_CHARACTERS, id_column
from sweep.checking.ledger import UNSEEN, Answer, matched, plain_ids
from sweep.data.formats.data_file import DataFile, NotText, ReadOptions
from sweep.data.formats.opening import open_file
from sweep.errors import BadInput, nearest
from sweep.store.identity import plain_text, text_identities
from sweep.wording import counted, shortened

Known = NDArray[np.int64]
Lines = list[tuple[Answer, bool]]  # each answer, and whether its file says when it was given

_COLUMNS = ("row", "text", "label", "true_label", "score", "checker", "answered_at")
_ROW = re.compile(r"(\d{1,3}(?:[,.\s]\d{3})+|\d{1,12})(?:[.,]0{1,2})?")  # 1234, 1,234 or 1234.0
_LONGEST_VALUE = 30
# What a spreadsheet writes for a text that it took for a number, a date or a truth value.
_VALUE = re.compile(
    r"(?i)true|false|(?:[\W\d]|e[+-]|[ap]m|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)+"
)


@dataclass(frozen=True)
class AnswerFile:
    """The lines of a file that a person has filled in, as they were typed."""

    file: DataFile
    source: str  # what the ledger calls the file
    lines: pd.DataFrame  # `_COLUMNS` and `id`, by a name such as "row 7". A blank cell is ""

    @classmethod
    def read(cls, path: Path, source: str, answers: Answers, *answer_columns: str) -> Self:
        """Read a file that must name its rows, and have one of `answer_columns`."""
        own_id = id_column(answers.data) or "id"
        options = ReadOptions(names=(*_COLUMNS, own_id), pad_short_rows=True, may_have_footer=False)
        try:
            file = open_file(path, options)
            found = {file.find(name): name for name in _COLUMNS} | {file.find(own_id): "id"}
            if "text" not in found.values() and len(answers.data.columns.text) == 1:
                found[file.find(answers.data.columns.text[0])] = "text"
            roles = {name: role for name, role in found.items() if name}
            tables = list(file.strings(list(roles) or file.columns[:1]))
        except NotText:
            advice = 'Save it as "CSV UTF-8", or as .xlsx.'
            raise BadInput(f"{path.name} is not UTF-8. {advice}") from None
        naming = {"row", "text", *["id"] * (answers.data.own_ids is not None)}
        if naming.isdisjoint(roles.values()) or {*answer_columns}.isdisjoint(roles.values()):
            raise BadInput(
                f"{file.name} needs the column {' or '.join(answer_columns)}, and one of row, text "
                f"and the data's id. Its columns: {', '.join(file.columns)[:300]}."
            )
        cells = pa.concat_tables(tables).to_pandas() if tables else pd.DataFrame()
        cells = cells.rename(columns=roles).reindex(columns=[*_COLUMNS, "id"])
        cells = cells.astype("str").fillna("")
        cells = cells.where(cells.apply(lambda column: column.str.strip() != ""), "")
        cells = cells.assign(id=plain_ids(cells["id"]) if "id" in naming else "")
        is_numbered = (cells["row"] != "").any()
        telling = [*answer_columns, *(["row"] if is_numbered else ["id", "text"])]
        cells = cells[(cells[telling] != "").any(axis=1)]
        places = "row " + cells["row"] if is_numbered else [f"line {n + 2}" for n in cells.index]
        return cls(file, source, cells.set_axis(pd.Index(places, dtype="str")))

    @property
    def name(self) -> str:
        return self.file.name

    def true_labels(self, answers: Answers) -> pd.Series:
        """Match each line's `true_label` to its class. A blank one is missing."""
        return _as_classes(self.name, self.lines["true_label"], answers)

    def fixes(self, known: Known, answers: Answers, notes: list[str]) -> pd.Series:
        """Give each line's answer, if it is a file of chosen rows.

        Every `true_label` is an answer, even one that confirms the given label. The column `label`
        comes filled in, so only a change to it is an answer. In a list of the user's own making,
        the given label also takes back an earlier fix. In suspects.csv it cannot, since every copy
        shows the labels that were given at its time. Its scores tell which those were.
        """
        ledger, true = answers.ledger, self.true_labels(answers)
        given = pd.Series(ledger.labels, dtype="str")[known].replace("", None).set_axis(true.index)
        shown = self.lines["label"].where(true.isna(), "")
        shown = _without_merged_numbers(self.name, shown, given, answers.data.classes, notes)
        is_ours = bool(self.file.find("suggested_label"))
        scores = pd.to_numeric(self.lines["score"].str.replace(",", "."), errors="coerce")
        had = [
            ledger.labels_shown(row, score) if is_ours else [ledger.labels[row]]
            for row, score in zip(known.tolist(), scores, strict=True)
        ]
        takes_back = np.isin(known, [each.row for each in answers.standing(None)]) & (not is_ours)

        def only_changes(labels: pd.Series) -> pd.Series:
            pairs = zip(labels.fillna(""), had, strict=True)
            mapped = answers.data.mapped
            is_given = np.array([x in old or x in map(mapped, old) for x, old in pairs], bool)
            return labels.mask(is_given & ~takes_back)

        # A label that a row once had may be no class today, so those are passed over first.
        edited = only_changes(_as_classes(self.name, only_changes(shown).fillna(""), answers))
        labels = true.where(true.notna(), edited.to_numpy())

        unanswered = labels.isna().to_numpy() & bool(self.file.find("label"))
        is_emptied = ((self.lines["label"] == "") & given.notna()).to_numpy()
        is_changed = np.isin(known, answers.known[answers.changes.index])
        remarks = list(
            _no_answers(
                self.name,
                undone=labels.index[unanswered & ~is_emptied & is_changed],
                emptied=labels.index[unanswered & is_emptied],
            )
        )
        is_known = any(each.file == self.source for each in ledger.answers)
        if not labels.count() and (remarks or not is_known):
            advice = "Correct its column label, or add one called true_label"
            raise BadInput(f"{self.name} changes no label. {'. '.join(remarks) or advice}.")
        notes += remarks
        return labels

    def as_answers(
        self, known: Known, labels: pd.Series, answers: Answers, sample: int | None
    ) -> Lines:
        """Give an answer for each label."""
        times = pd.to_datetime(
            self.lines["answered_at"], errors="coerce", utc=True, format="ISO8601"
        )
        now = round(1000 * time.time())
        found: dict[tuple[int, str], tuple[Answer, bool]] = {}
        lines = zip(labels.items(), known.tolist(), self.lines["checker"], times, strict=True)
        for (place, label), row, checker, when in lines:
            if pd.isna(label):
                continue
            answer = Answer(
                row=row,
                label=label,
                label_map=answers.data.label_map if label in (*answers.classes, NO_CLASS) else {},
                sample=sample,
                file=self.source,
                checker=checker.strip().removeprefix("'") or self.source,
                time=now if pd.isna(when) else round(1000 * when.timestamp()),
            )
            first, _ = found.setdefault((row, answer.checker), (answer, pd.notna(when)))
            if first.label != label:
                raise BadInput(f'{self.name} has {place} twice, as "{first.label}" and "{label}".')
        return list(found.values())

    def readings(self, answers: Answers) -> list[Known]:
        """Give the known rows that the lines mean. Without texts, there may be several readings.

        A form's row numbers and ids are those of its day. So they are tried against each version of
        the file that the folder has seen, and must fit the form's texts.
        """
        lines, ids = self.lines, answers.data.own_ids
        if lines.empty:
            return [np.zeros(0, np.int64)]
        has = {name: (lines[name] != "").any() for name in ("row", "text")}
        has_ids = ids is not None and (lines["id"] != "").all() and ids.is_unique
        if not has["text"] and (has_ids or not has["row"]):
            return self._by_ids(answers)
        if not has["row"]:
            return [self._by_texts(answers)]
        rows, versions = self._row_numbers(), answers.ledger.numberings[::-1]
        readings = _distinct(np.array(each)[rows] for each in versions if rows.max() < len(each))
        if not has["text"] and readings:
            return readings
        shown, texts = text_identities(lines["text"]), np.array(answers.ledger.texts)
        for known in sorted(readings, key=lambda each: (texts[each] != shown).sum()):
            if self._fits(known, shown, answers):
                return [known]
        if any(np.array_equal(np.sort(texts[each]), np.sort(shown)) for each in readings):
            raise BadInput(
                f"The texts of {self.name} are not those of its row numbers. Was one column sorted "
                "without the others? If not, delete its column row."
            )
        if not has["text"]:
            last = len(answers.data.texts) - 1
            raise BadInput(
                f"{self.name} has a row {rows.max()}, and {answers.data.name} ends at {last}."
            )
        return [self._by_texts(answers)]

    def _row_numbers(self) -> Known:
        numbers = []
        for typed in self.lines["row"]:
            if not (number := _ROW.fullmatch(typed.strip())):
                raise BadInput(f'{self.name} has "{typed[:40]}" for the number of a row.')
            numbers.append(int(re.sub(r"\D", "", number[1])))
        return np.array(numbers)

    def _fits(self, known: Known, shown: Known, answers: Answers) -> bool:
        """Whether the lines show these rows' texts, or what a spreadsheet would make of them.

        A number or a date proves little, and of a row that is gone only the hash is left. So most
        lines must be certain, and none may show another row's text.
        """
        texts, hashes = self.lines["text"].to_numpy(), np.array(answers.ledger.texts)
        is_another, doubtful = np.isin(shown, hashes), 0
        for line in np.flatnonzero((hashes[known] != shown) & (texts != "")):
            text, row = plain_text(texts[line]), answers.rows_by_known[known[line]]
            own = "" if row == UNSEEN else answers.data.texts[row]
            if _is_cut_or_recoded(text, own):
                continue
            may_be_a_value = _VALUE.fullmatch(text) and len(own) <= _LONGEST_VALUE
            if not (may_be_a_value or (row == UNSEEN and not is_another[line])):
                return False
            doubtful += 1
        return 2 * doubtful <= len(known)

    def _by_texts(self, answers: Answers) -> Known:
        lines = self.lines[["id", "label"]].assign(text=text_identities(self.lines["text"]))
        known = _likeliest_first(answers.ledger.rows(), answers, self.source)
        found = matched(lines.reset_index(drop=True), known).to_numpy()
        if (found == UNSEEN).any():
            raise BadInput(
                f"{self.name}, {lines.index[found == UNSEEN][0]}: no row of {answers.data.name} "
                "has that text, and none had in this folder. Is it the form of another audit?"
            )
        return found

    def _by_ids(self, answers: Answers) -> list[Known]:
        """Read the ids as today's, and as those of each earlier version, which may have others."""
        data, asked = answers.data, self.lines["id"]
        first, now = answers.ledger.rows()["id"], plain_ids(data.own_ids).set_axis(answers.known)
        for each in now[now.duplicated() & now.isin(asked)][:1]:
            raise BadInput(
                f'The id "{each[:40]}" in {self.name} stands for several rows of {data.name}. '
                "Add the column text."
            )
        for place, each in asked[~asked.isin(pd.concat([first, now])) | (asked == "")][:1].items():
            raise BadInput(f'{self.name}, {place}: no row of {data.name} has the id "{each[:40]}".')

        def reading(version: pd.Series) -> Known:
            ids = pd.concat([first, now, version]).loc[lambda x: x.isin(asked)]
            return asked.map(dict(zip(ids, ids.index, strict=True))).to_numpy(np.int64)

        earlier = (first[each] for each in answers.ledger.numberings)
        return _distinct(map(reading, (now, *earlier)))


def _distinct(readings: Iterable[Known]) -> list[Known]:
    return list({each.tobytes(): each for each in readings}.values())


def _likeliest_first(known: pd.DataFrame, answers: Answers, source: str) -> pd.DataFrame:
    """Of rows with one text, a file means one that it has answered, or else a drawn one."""
    rows, lots = known.index.to_numpy(), answers.sample.lots(known.index.to_numpy())
    answered = [each.row for each in answers.ledger.answers if each.file == source]
    is_gone = answers.rows_by_known[rows] == UNSEEN
    return known.iloc[
        np.lexsort((lots, is_gone, lots > answers.sample.reach, ~np.isin(rows, answered)))
    ]


def _is_cut_or_recoded(shown: str, own: str) -> bool:
    """Forms cut a long text. Saving in a code page turns letters that it lacks into ? or ??."""
    own = plain_text(own[:MOST_CHARACTERS])
    return any(
        len(shown) == len(each)
        and all(a == b or (a == "?" and not b.isascii()) for a, b in zip(shown, each, strict=True))
        for each in (own, re.sub(r"[^\0-\uffff]", "¿¿", own))
    )


def _no_answers(name: str, undone: pd.Index, emptied: pd.Index) -> Iterator[str]:
    """Point out the cells of the column `label` that may be meant as answers, and are none."""
    if len(undone):
        yield (
            f"{name} shows the given label for {counted(len(undone), 'row')} that you fixed "
            f"earlier, first {undone[0]}. Those fixes stay. To take one back, write the given "
            "label in a column true_label"
        )
    if len(emptied):
        yield (
            f"{name} has an empty label in {counted(len(emptied), 'row')}, first {emptied[0]}, "
            f'which changes nothing. To take a label away, write "{NO_CLASS}"'
        )


def _without_merged_numbers(
    name: str, shown: pd.Series, given: pd.Series, classes: Sequence[str], notes: list[str]
) -> pd.Series:
    """If a spreadsheet has made 1.1 of every given 1.10, those cells are no corrections."""
    at_risk = given.isin([each for each in equal_as_numbers(classes) if not is_plain_number(each)])
    if not at_risk.any() or (at_risk & (shown == given)).any():
        return shown
    pairs = zip(shown, given.fillna(""), strict=True)
    untouched = np.array(
        [is_plain_number(x) and as_number(x) == as_number(was) for x, was in pairs]
    )
    if (merged := at_risk & untouched).any():
        was, now = given[merged].iloc[0], shown[merged].iloc[0]
        notes.append(
            f'a spreadsheet seems to have made "{now}" of "{was}" in {name}, so the labels of '
            f"{counted(int(merged.sum()), 'row')} stay as given. To change one, write [{now}]"
        )
    return shown.mask(untouched, "")


def _as_classes(name: str, typed: pd.Series, answers: Answers) -> pd.Series:
    """Match each filled cell to its class, or refuse the file and name the first cell at fault.

    A class that the label map renames is still understood, and is given under its old name.
    """
    choices, spellings = (*answers.classes, NO_CLASS), typed[typed != ""].drop_duplicates()
    renamed = [each for each in answers.data.renames if each not in choices]
    # "1.1" can be trusted only if a bare "1.10" in the same column shows that zeros were kept.
    kept = {as_number(each) for each in spellings if not is_plain_number(each)}
    merged = {as_number(each): group for each, group in equal_as_numbers(choices).items()}
    meant = {}
    for place, spelt in spellings.items():
        if is_plain_number(spelt) and as_number(spelt) in merged.keys() - kept:
            group = merged[as_number(spelt)]
            raise BadInput(
                f'{name}, {place}: "{spelt}" could be the class {" or ".join(group)}, since a '
                f"spreadsheet writes them alike. Write {' or '.join(f'[{x}]' for x in group)}, "
                "with the brackets."
            )
        meant[spelt] = (
            spelt
            if spelt in renamed
            else class_meant(spelt, choices) or class_meant(spelt, renamed)
        )
        if meant[spelt] is None:
            raise BadInput(
                f'{name}, {place}: "{spelt[:80]}" is none of the labels. '
                f"{shortened(nearest(spelt, choices))} To add a class, use --new-class."
            )
    return typed.map(meant).astype("str")
