"""The contents of the files that a repair writes: the repaired rows, and those to check next."""

import pandas as pd
import pyarrow as pa

from sweep.checking import forms
from sweep.checking.page import check_page
from sweep.checking.review_files import ReviewFile
from sweep.questions.repair.inputs import RepairInputs
from sweep.spreadsheet import for_excel

_NEXT_ROWS = 200


def repaired_rows(inputs: RepairInputs, trained_on: pd.DataFrame) -> pd.DataFrame:
    """Give `label`, `given_label`, `weight` and `reason` for every row of the file.

    `trained_on` has the `repaired_label` and the `weight` of the final fit's rows. A row that fits
    no class loses its label.
    """
    given, by_person = inputs.data.labels, inputs.by_person
    labels = trained_on["repaired_label"].reindex(given.index).fillna(given)
    labels[by_person.index] = by_person
    weights = trained_on["weight"].astype(float).round(4).reindex(given.index, fill_value=0)
    reasons = pd.Series("kept", given.index, dtype="str").case_when(
        [
            (~inputs.data.index["has_text"], "no text"),
            (given.index.isin(list(inputs.answers.checked)), "checked"),
            (given.index.isin(by_person.index), "fixed"),
            (given.isna(), "no label"),
            (weights == 0, "dropped"),
            (labels != given, "relabelled"),
        ]
    )
    return pd.DataFrame(
        {"label": labels, "given_label": given, "weight": weights, "reason": reasons}
    )


def repaired_table(inputs: RepairInputs, rows: pd.DataFrame) -> pa.Table:
    """Give the user's own rows and columns with the label repaired, and our three columns.

    A column of theirs that has one of our names gets a prefix.
    """
    data, label = inputs.data, inputs.data.columns.label
    changes = rows["label"][rows["label"].fillna("") != rows["given_label"].fillna("")]
    table = forms.cleaned(data, changes)
    ours = {
        "given_label": forms.cleaned(data, changes[:0])[label],
        "weight": pa.array(rows["weight"]),
        "reason": pa.array(rows["reason"]),
    }
    names = table.column_names
    for place, name in enumerate(names):
        while name in ours and names[place] in (*ours, *names[:place], *names[place + 1 :]):
            names[place] = f"{'repaired' if name == label else 'input'}_{names[place]}"
    return pa.table([*table.columns, *ours.values()], names=[*names, *ours])


def rows_to_check_next(
    inputs: RepairInputs, trust: pd.Series, suggested: pd.Series
) -> pd.DataFrame:
    """List the rows of the least `trust`, in the form that `--fixes` takes.

    Each text comes once. Texts that are answered, or that belong to the sample, are left out.
    """
    data = inputs.data
    hashes = data.index["hash"]
    taken = hashes[inputs.by_person.index.union(inputs.answers.drawn(data))]
    ranked = hashes[trust.sort_values(kind="stable").index].drop_duplicates()
    rows = ranked.index[~ranked.isin(taken)][:_NEXT_ROWS]
    scored = pd.DataFrame({"predicted": suggested[rows], "label_score": trust[rows]})
    form = forms.rank_suspects(data, scored).loc[rows].drop(columns="score")
    return form.assign(true_label=None)


def write_repair_files(
    inputs: RepairInputs, repaired: pa.Table, to_check: pd.DataFrame
) -> dict[str, ReviewFile]:
    """Write the repaired data and the forms for the next round, and give their record."""
    files, answers, classes = inputs.review_files, inputs.answers, inputs.classes
    files.give_data("repaired", repaired)
    files.give("labels.txt", forms.label_list(classes))
    if len(to_check):
        files.give("next.csv", for_excel(to_check))
        name = files.given["next.csv"].name
        page = check_page(to_check, classes, name=name, subject=answers.data, option="--fixes")
        files.give("next.html", page)
    if len(answers.checked) < len(answers.drawn(inputs.data)):
        forms.give_sample(files, inputs.data, inputs.answers, lambda: answers.checked)
    return files.given
