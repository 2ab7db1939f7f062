"""The contents of the files that `audit` and `repair` write for a person to read or fill in."""

from collections.abc import Sequence
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sweep.checking.answers import Answers
from sweep.checking.class_names import NO_CLASS, equal_as_numbers, safe_spellings
from sweep.checking.labelled_file import LabelledFile
from sweep.data.formats.data_file import as_strings, column_key
from sweep.data.labelling.tools import export_of

MOST_CHARACTERS = 16_000  # Excel's cell holds 32,767 units of UTF-16, and spills the rest
_OUR_COLUMNS = ("row", "text", "label", "suggested_label", "score", "true_label", "checker")


def id_column(data: LabelledFile) -> str | None:
    """Give the name under which a form has the user's ids."""
    if data.own_ids is None:
        return None
    name = str(data.own_ids.name)
    return f"input_{name}" if column_key(name) in map(column_key, _OUR_COLUMNS) else name


def blank_form(data: LabelledFile, rows: pd.Index) -> pd.DataFrame:
    """Make a form for these rows. It shows no label, which would sway a person."""
    form = pd.DataFrame({"row": rows, "text": data.texts[rows].str[:MOST_CHARACTERS]})
    if data.own_ids is not None:
        form[id_column(data)] = data.own_ids[rows].fillna("")
    return form.assign(true_label=None).rename_axis(None)


def disagreements(answers: Answers) -> pd.DataFrame:
    """Make the form that settles the rows on which checkers disagree."""
    said = {
        row: "; ".join(f"{answers.label_of(x)} ({x.checker})" for x in voices)
        for row, voices in answers.disputes.items()
    }
    form = blank_form(answers.data, pd.Index(sorted(said)))
    form.insert(form.shape[1] - 1, "answers", pd.Series(said))
    return form


def rank_suspects(data: LabelledFile, scored: pd.DataFrame) -> pd.DataFrame:
    """List every row, likeliest wrong first. Those with no text or label come last, unscored."""
    table = pd.DataFrame(
        {
            "row": data.texts.index,
            "text": data.texts.str[:MOST_CHARACTERS],
            "label": data.labels,
            "suggested_label": scored["predicted"],
            "score": (1 - scored["label_score"].astype(float)).round(6),
        }
    )
    if name := id_column(data):
        table[name] = data.own_ids
    return table.sort_values("score", ascending=False, kind="stable")


def label_list(classes: Sequence[str]) -> bytes:
    """Write `labels.txt`, which lists the labels to choose from."""
    lines = [
        "Give each row its true_label, from the top and without gaps, for as long as you like.",
        f'Type one of these labels, or "{NO_CLASS}":',
        "",
        *safe_spellings(classes).values(),
    ]
    if equal_as_numbers(classes):
        lines += [
            "",
            "Type the brackets too. Without them, a spreadsheet would merge these numbers.",
        ]
    return "\n".join([*lines, ""]).encode()


def cleaned(data: LabelledFile, fixes: pd.Series) -> pa.Table:
    """Give the user's own rows and columns, with the labels fixed. A missing fix clears one."""
    file, label = data.columns.file, data.columns.label
    file.require_distinct_columns()
    table = pa.concat_tables(file.batches(file.columns), promote_options="permissive")
    labels = as_strings(table[label]).to_pandas()
    labels = labels.mask(labels == "'" + data.labels, data.labels)
    labels[fixes.index] = fixes
    column = pa.array(labels)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):  # a new class may be no number
        column = column.cast(table[label].type)
    table = table.set_column(table.column_names.index(label), label, column)
    export = export_of(file)
    if export and export.tool == "Prodigy" and export.questions[0].name == label:
        # The label is now the outcome, which an old "reject" or "ignore" would overturn.
        answers = pc.if_else(pc.is_valid(column), "accept", as_strings(table["answer"]))
        table = table.set_column(table.column_names.index("answer"), "answer", answers)
    return table
