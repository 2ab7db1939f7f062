"""Reading the labels in the files of `--checked` and `--fixes`, which a spreadsheet has saved."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from sweep.checking.answer_rows import answer_rows, open_answers
from sweep.checking.answers import Answers
from sweep.checking.class_names import (
    NO_CLASS,
    as_number,
    class_meant,
    equal_as_numbers,
    is_plain_number,
)
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.samples import with_sample_of
from sweep.errors import BadInput, nearest
from sweep.wording import counted, shortened


def read_checked(
    path: Path, data: LabelledFile, earlier: Answers, sample: int, notes: list[str]
) -> tuple[Answers, dict[int, str]]:
    """Give `earlier` with the draw that this random sample follows, and its true labels."""
    file = open_answers(path, "true_label")
    if file.find("suggested_label"):
        raise BadInput(
            f"{file.name} holds suspects, which are no random sample and would bias the estimate. "
            "Give it as --fixes, and check.csv as --checked."
        )
    typed = answer_rows(file, data, "true_label")["true_label"]
    notes += (f"in {file.name}, {note}" for note in file.notes)
    answers = _as_classes(file.name, typed, earlier.classes(data))
    if not answers:
        raise BadInput(f"No row of {file.name} has a true_label yet. Fill it in from the top.")
    earlier = with_sample_of(answers, file.name, earlier, data, notes)
    order = data.order(earlier.seed, earlier.draw)
    if outside := answers.keys() - set(order[: max(sample, len(typed))]):
        raise BadInput(
            f"Row {min(outside)} in {file.name} is not in the random sample, and a chosen row "
            "would bias the estimate. Move it to a file for --fixes. Or was the sample drawn with "
            "another --seed, with a larger --sample, or for other data?"
        )
    return earlier, answers


def read_fixes(
    path: Path, data: LabelledFile, earlier: Answers, notes: list[str]
) -> dict[int, str]:
    """Read the labels of rows that were chosen.

    Every `true_label` is an answer, even one that confirms the given label. The column `label`
    comes filled in, so only a change to it is an answer. In a list of the user's own making, the
    given label also takes back an earlier fix. In suspects.csv it cannot, since every fresh copy
    shows the given labels.
    """
    file = open_answers(path, "true_label", "label")
    rows = answer_rows(file, data, "true_label", "label")
    notes += (f"in {file.name}, {note}" for note in file.notes)
    classes = earlier.classes(data)
    answers = _as_classes(file.name, rows["true_label"], classes)
    shown = _without_merged_numbers(file.name, rows["label"], data, notes)
    edited = _as_classes(file.name, shown[~shown.index.isin(answers)], classes)
    given = data.labels.to_dict()
    can_take_back = () if file.find("suggested_label") else earlier.fixes
    answers |= {
        row: label for row, label in edited.items() if label != given[row] or row in can_take_back
    }
    unanswered = (
        rows["label"][~rows.index.isin(answers)] if file.find("label") else rows["label"][:0]
    )
    no_answers = list(_no_answers(file.name, unanswered, data, earlier))
    if not answers:
        advice = "Correct its column label, or add one called true_label"
        raise BadInput(f"{file.name} changes no label. {'. '.join(no_answers) or advice}.")
    notes += no_answers
    return answers


def _no_answers(name: str, shown: pd.Series, data: LabelledFile, earlier: Answers) -> Iterator[str]:
    """Point out the cells of the column `label` that may be meant as answers, and are none."""
    is_emptied = (shown == "") & data.labels[shown.index].notna().to_numpy()
    if len(rows := shown.index[~is_emptied & shown.index.isin(earlier.changes(data).index)]):
        yield (
            f"{name} shows the given label for {counted(len(rows), 'row')} that you fixed earlier, "
            f"first row {rows[0]}. Those fixes stay. To take one back, write the given label in a "
            "column true_label"
        )
    if len(rows := shown.index[is_emptied]):
        yield (
            f"{name} has an empty label in {counted(len(rows), 'row')}, first row {rows[0]}, which "
            f'changes nothing. To take a label away, write "{NO_CLASS}"'
        )


def _without_merged_numbers(
    name: str, shown: pd.Series, data: LabelledFile, notes: list[str]
) -> pd.Series:
    """If a spreadsheet has made 1.1 of every given 1.10, those cells are no corrections."""
    given, groups = data.labels.reindex(shown.index), equal_as_numbers(data.corpus.classes)
    at_risk = given.isin([each for each in groups if not is_plain_number(each)])
    if not at_risk.any() or (at_risk & (shown == given)).any():
        return shown
    pairs = zip(shown, given.fillna(""), strict=True)
    untouched = pd.Series(
        [is_plain_number(now) and as_number(now) == as_number(was) for now, was in pairs],
        shown.index,
    )
    if (merged := at_risk & untouched).any():
        was, now = given[merged].iloc[0], shown[merged].iloc[0]
        notes.append(
            f'a spreadsheet seems to have made "{now}" of "{was}" in {name}, so the labels of '
            f"{counted(int(merged.sum()), 'row')} stay as given. To change one, write [{now}]"
        )
    return shown[~untouched]


def _as_classes(name: str, typed: pd.Series, classes: Sequence[str]) -> dict[int, str]:
    """Match each filled cell to its class, or refuse the file and name the first cell at fault."""
    typed = typed[typed != ""]
    spellings = set(typed)
    meant = {each: class_meant(each, (*classes, NO_CLASS)) for each in spellings}
    groups = equal_as_numbers(classes)
    # "1.1" can be trusted only if a bare "1.10" in the same column shows that zeros were kept.
    kept = {as_number(each) for each in spellings if not is_plain_number(each)}
    merged = {as_number(each): group for each, group in groups.items()}
    labels: dict[int, str] = {}
    for row, spelt in typed.items():
        if is_plain_number(spelt) and as_number(spelt) in merged.keys() - kept:
            group = merged[as_number(spelt)]
            raise BadInput(
                f'{name}, row {row}: "{spelt}" could be the class {" or ".join(group)}, since a '
                f"spreadsheet writes them alike. Write {' or '.join(f'[{x}]' for x in group)}, "
                "with the brackets."
            )
        if (label := meant[spelt]) is None:
            hint = shortened(nearest(spelt, (*classes, NO_CLASS)))
            raise BadInput(
                f'{name}, row {row}: "{spelt[:80]}" is none of the labels. '
                f"{hint} To add a class, use --new-class."
            )
        if labels.setdefault(row, label) != label:
            raise BadInput(f'{name} has row {row} twice, as "{labels[row]}" and "{label}".')
    return labels
