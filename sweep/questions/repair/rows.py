"""The contents of the files that a repair writes: the repaired rows, and those to check next."""

from dataclasses import dataclass
from typing import Self

import pandas as pd
import pyarrow as pa

from sweep.checking import forms
from sweep.checking.rounds import Checking
from sweep.spreadsheet import for_excel

_NEXT_ROWS = 200
_ANSWERS_FOR_A_CLASS = 2


@dataclass(frozen=True)
class Repaired:
    """What a repair made of the user's rows."""

    rows: pd.DataFrame  # as `repaired_rows` gives them
    table: pa.Table  # the user's own columns, and ours
    to_check: pd.DataFrame

    @classmethod
    def of(cls, checking: Checking, rows: pd.DataFrame, found: pd.DataFrame | None) -> Self:
        """`found` holds the scores of the model that finds suspects.

        A relabeller needs none, since it learns most where it is unsure.
        """
        if found is None:
            sure = rows["probability"].fillna(rows["weight"])  # with no sample there is none
            found = rows.assign(predicted=rows["label"], label_score=sure)
            found = found.loc[checking.data.audited_rows]
        else:  # a row with no label is as doubtful as its prediction
            found = found.fillna({"label_score": found["score"]})
        return cls(rows, _repaired_table(checking, rows), _to_check_next(checking, found))

    def as_frame(self, checking: Checking) -> pd.DataFrame:
        """Give the table with the user's own types and index."""
        frame, own = self.table.to_pandas(), checking.frame
        if own is not None and len(own) == len(frame):
            names, ours = frame.columns, frame.iloc[:, own.shape[1] :].set_axis(own.index)
            frame = pd.concat([own, ours], axis=1).set_axis(names, axis=1)
        place = checking.data.columns.file.columns.index(str(checking.data.columns.label))
        for name, column in ((frame.columns[place], "label"), ("given_label", "given_label")):
            frame[name] = checking.typed(self.rows[column]).set_axis(frame.index)
        return frame

    def give_forms(self, checking: Checking) -> None:
        """Write the forms for the next round."""
        answers = checking.answers
        checking.give_forms(with_sample=len(answers.checked) < len(answers.drawn))
        if len(self.to_check):
            checking.files.give("next.csv", for_excel(self.to_check))
            checking.give_page("next", "--fixes", self.to_check.index)


def repaired_rows(
    checking: Checking, by_person: pd.Series, trained_on: pd.DataFrame
) -> pd.DataFrame:
    """Give `label`, `given_label`, `weight`, `reason` and `probability` for every row of the file.

    `trained_on` has the `repaired_label`, `weight` and `probability` of the final fit's rows. A row
    that fits no class loses its label.
    """
    given = checking.data.labels
    labels = trained_on["repaired_label"].reindex(given.index).fillna(given)
    labels[by_person.index] = by_person
    weights = trained_on["weight"].astype(float).round(4).reindex(given.index, fill_value=0)
    reasons = pd.Series("kept", given.index, dtype="str").case_when(
        [
            (~checking.data.index["has_text"], "no text"),
            (given.index.isin(checking.answers.checked.index), "checked"),
            (given.index.isin(by_person.index), "fixed"),
            (labels.isna(), "no label"),
            (given.isna(), "labelled"),
            (weights == 0, "dropped"),
            (labels != given, "relabelled"),
        ]
    )
    chances = trained_on["probability"].round(4).reindex(given.index)
    chances = chances.mask(given.index.isin(by_person.index), 1).where(labels.notna())
    rows = {"label": labels, "given_label": given, "weight": weights, "reason": reasons}
    return pd.DataFrame(rows).assign(probability=chances)


def _repaired_table(checking: Checking, rows: pd.DataFrame) -> pa.Table:
    """Give the user's own rows and columns with the label repaired, and our own columns.

    A column of theirs that has one of our names gets a prefix.
    """
    data, label = checking.data, checking.data.columns.label
    changes = rows["label"][rows["label"].fillna("") != rows["given_label"].fillna("")]
    table = forms.cleaned(data, changes)
    ours = {
        "given_label": forms.cleaned(data, changes[:0])[label],
        "weight": pa.array(rows["weight"]),
        "reason": pa.array(rows["reason"]),
        "probability": pa.array(rows["probability"]),
    }
    names = table.column_names
    for place, name in enumerate(names):
        while name in ours and names[place] in (*ours, *names[:place], *names[place + 1 :]):
            names[place] = f"{'repaired' if name == label else 'input'}_{names[place]}"
    return pa.table([*table.columns, *ours.values()], names=[*names, *ours])


def _to_check_next(checking: Checking, scored: pd.DataFrame) -> pd.DataFrame:
    """List the rows that are most worth checking, in the form that `--fixes` takes.

    Each text comes once. Texts that are answered, or that belong to the sample, are left out.
    """
    data = checking.data
    texts, answers = data.identities, checking.answers
    taken = texts[answers.by_person.index.union(answers.drawn)]
    scored = scored.assign(number=data.numbers).sort_values(["label_score", "number"])
    ranked = texts[scored.index].drop_duplicates()
    rows = worth_checking(scored.loc[ranked.index[~ranked.isin(taken)]], answers.for_remedies[1])
    form = forms.rank_suspects(data, scored.loc[rows]).loc[rows].drop(columns="score")
    return form.assign(true_label=None)


def worth_checking(scored: pd.DataFrame, answers: pd.Series) -> pd.Index:
    """Pick from rows that come least sure first. Up to half go to classes that have few answers.

    For those classes it takes rows of middling doubt, since the least sure belong to other classes.
    """
    by_class = scored.groupby("predicted")["label_score"]
    off_middle = (scored["label_score"] - by_class.transform("median")).abs()
    turn = off_middle.groupby(scored["predicted"]).rank("first")
    turn += answers.value_counts().reindex(scored["predicted"], fill_value=0).to_numpy()
    covering = turn[turn <= _ANSWERS_FOR_A_CLASS].sort_values(kind="stable")[: _NEXT_ROWS // 2]
    return covering.index.append(scored.index).unique()[:_NEXT_ROWS]
