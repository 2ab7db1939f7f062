"""The contents of the files that an audit writes for a person to read or fill in."""

import io
from collections.abc import Sequence
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sweep.data.formats.data_file import as_strings, column_key
from sweep.data.labelling.tools import export_of
from sweep.errors import BadInput
from sweep.labels.class_names import NO_CLASS, equal_as_numbers, safe_spellings
from sweep.labels.labelled_file import LabelledFile
from sweep.store.audits import Suspect
from sweep.wording import shortened

_SUSPECTS_SHOWN = 10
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


def top_suspects(ranked: pd.DataFrame) -> tuple[Suspect, ...]:
    """Give the first few suspects, as the report shows them."""
    rows = ranked.dropna(subset="score")[:_SUSPECTS_SHOWN].to_dict("records")
    return tuple(Suspect(**row | {"text": shortened(row["text"])}) for row in rows)


def check(data: LabelledFile, rows: pd.Index, answers: pd.Series | None = None) -> pd.DataFrame:
    """Make the form to fill in. It has no label or prediction, which would sway the person."""
    texts = data.texts[rows].str[:_MOST_CHARACTERS]
    filled = None if answers is None else answers.reindex(rows)
    return pd.DataFrame({"row": rows, "text": texts, "true_label": filled}).rename_axis(None)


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


def require_distinct_columns(data: LabelledFile) -> None:
    """Refuse a file whose columns could not all be written back."""
    file = data.columns.file
    if len(set(file.columns)) < len(file.columns):
        raise BadInput(f"{file.name} has two columns of one name. Rename one.")


def cleaned(data: LabelledFile, fixes: pd.Series) -> pa.Table:
    """Give the user's own rows and columns, with the labels fixed. A missing fix clears one."""
    file, label = data.columns.file, data.columns.label
    require_distinct_columns(data)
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


def as_parquet(table: pa.Table) -> bytes:
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()
