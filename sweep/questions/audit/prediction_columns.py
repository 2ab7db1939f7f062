"""Predictions that the file already holds, from any system, for `audit --predictions`."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from sweep.checking.class_names import class_meant
from sweep.checking.labelled_file import LabelledFile
from sweep.data.corpus.labels import with_plain_labels
from sweep.errors import BadInput
from sweep.questions.audit.request import AuditRequest
from sweep.wording import counted, shortened


def read_predictions(
    data: LabelledFile, request: AuditRequest, classes: Sequence[str], notes: list[str]
) -> dict[str, pd.Series]:
    """Read each column as classes, by row. A blank or unknown value is missing, and so wrong."""
    file, found = data.columns.file, {}
    for name in request.predictions:
        if not (column := file.find(name)):
            raise BadInput(
                f'{file.name} has no column "{name}" for --predictions. '
                f"Its columns: {', '.join(file.columns)[:500]}."
            )
        if column == data.columns.label:
            notes.append(f'"{column}" is read as the labels too, so it agrees with all of them')
            mapped = file
        else:
            mapped = with_plain_labels(file, column, request.entry.label_map or {})
        written = pa.concat_tables(mapped.strings([column])).to_pandas()[column]
        found[column] = _as_classes(column, written[data.audited_rows], classes, notes)
    return found


def _as_classes(
    column: str, written: pd.Series, classes: Sequence[str], notes: list[str]
) -> pd.Series:
    filled = written[written.fillna("").str.strip() != ""]
    if filled.empty:
        raise BadInput(f'The column "{column}" of --predictions is empty.')
    # A column of scores or texts has too many values to match each against every class.
    common = filled.value_counts().index[: 10 * len(classes) + 1000]
    meant = {name: name for name in classes} | {each: class_meant(each, classes) for each in common}
    predicted = filled.map(meant).astype("str")
    if not (unknown := filled[predicted.isna()]).empty:
        example = shortened(unknown.mode().iloc[0], 60)
        if len(unknown) > len(filled) / 2:
            raise BadInput(
                f'Most predictions in the column "{column}", such as "{example}", are none of the '
                f"labels: {', '.join(classes)[:300]}. Rename each with --label-map OLD=NEW."
            )
        notes.append(
            f'"{column}" predicts no known class in {counted(len(unknown), "row")}, such as '
            f'"{example}", which counts as wrong'
        )
    if blank := len(written) - len(filled):
        notes.append(f'"{column}" is blank in {counted(blank, "row")}, which counts as wrong')
    return predicted.reindex(written.index)
