"""The contents of the files that `audit` and `repair` write for a person to read or fill in."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sweep.checking.answers import Answers, as_series
from sweep.checking.class_names import NO_CLASS, equal_as_numbers, safe_spellings
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.page import check_page
from sweep.checking.review_files import ReviewFiles
from sweep.data.formats.data_file import as_strings, column_key
from sweep.data.labelling.tools import export_of
from sweep.spreadsheet import for_excel

_MOST_CHARACTERS = 16_000  # Excel's cell holds 32,767 units of UTF-16, and spills the rest


def rank_suspects(data: LabelledFile, scored: pd.DataFrame) -> pd.DataFrame:
    """List every row, likeliest wrong first. Those with no text or label come last, unscored."""
    table = pd.DataFrame(
        {
            "row": data.texts.index,
            "text": data.texts.str[:_MOST_CHARACTERS],
            "label": data.labels,
            "suggested_label": scored["predicted"],
            "score": (1 - scored["label_score"].astype(float)).round(6),
        }
    )
    if data.own_ids is not None:
        name = str(data.own_ids.name)
        is_ours = column_key(name) in map(column_key, [*table.columns, "true_label"])
        table[f"input_{name}" if is_ours else name] = data.own_ids
    return table.sort_values("score", ascending=False, kind="stable")


def check(
    data: LabelledFile, answers: Answers, filled: Mapping[int, str] | None = None
) -> pd.DataFrame:
    """Make the sample's form, which is blank but for the labels in `filled`.

    It has no given label or prediction, which would sway the person.
    """
    rows, labels = answers.drawn(data), None
    if filled is not None:
        labels = as_series(filled).replace(safe_spellings(answers.classes(data))).reindex(rows)
    texts = data.texts[rows].str[:_MOST_CHARACTERS]
    return pd.DataFrame({"row": rows, "text": texts, "true_label": labels}).rename_axis(None)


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


def give_sample(
    files: ReviewFiles,
    data: LabelledFile,
    answers: Answers,
    so_far: Callable[[], Mapping[int, str]],
) -> None:
    """The browser keeps each seed's answers apart, since each seed has a sample of its own."""
    form = check(data, answers)
    page = check_page(
        form,
        answers.classes(data),
        name="check.csv",
        subject=f"{answers.data} {answers.seed}",
        option="--checked",
        answers=answers.checked,
    )
    files.give("check.html", page)
    files.give("check.csv", for_excel(form), lambda: for_excel(check(data, answers, so_far())))
