"""What `audit` was asked for: the study that answers it, and the file's columns of predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import yaml

from sweep.checking.class_names import class_meant
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import FINDER, Request
from sweep.data.corpus.labels import with_plain_labels
from sweep.errors import BadInput
from sweep.progress import Progress
from sweep.questions.audit.record import Audit
from sweep.store.plans import Plan
from sweep.study.datasets import DatasetEntry
from sweep.study.schema import Study
from sweep.wording import counted, shortened


@dataclass(frozen=True)
class AuditRequest(Request):
    """The options of `audit`. Making one validates the models."""

    models: tuple[Any, ...] = ("svm",)
    predictions: tuple[str, ...] = ()  # columns of the file

    def __post_init__(self) -> None:
        if not self.models:
            raise BadInput("An audit needs at least one model, such as svm.")
        if FINDER not in (model.name for model in self.study(self.round.seed or 0, folds=2).models):
            raise BadInput(f"In an audit, {FINDER} ranks the suspects, and must keep its name.")

    @classmethod
    def repeating(cls, earlier: Plan, entry: DatasetEntry) -> Self:
        """Ask of this data what an earlier audit was asked."""
        figures = Audit(**earlier.details).figures
        entries = (
            x for x in yaml.safe_load(earlier.study)["models"] if x["name"] in figures.models
        )
        return cls(
            entry,
            tuple(FINDER if each["name"] == FINDER else each for each in entries),
            predictions=tuple(x.removesuffix(" (column)") for x in figures.prediction_columns),
        )

    def study(self, seed: int, folds: int, with_fixes: bool = False) -> Study:
        """Describe the cells: each model in cross-validation, before and after any fixes."""
        finder = {"kind": FINDER, "datasets": [self.entry.name]}
        return self.cross_validation(
            "audit",
            "fixed" if with_fixes else None,
            [self._in_full(setting) for setting in self.settings],
            models=self.models if FINDER in self.models else [*self.models, finder],
            seeds=[seed],
            folds=folds,
        )

    def _in_full(self, setting: str) -> str:
        """With one model, `c=2` is short for `models.NAME.c=2`."""
        if setting.startswith("models."):
            return setting
        if len(self.models) > 1:
            raise BadInput(f"Say which model this is for: --set models.NAME.{setting}")
        return f"models.0.{setting}"


def read_predictions(
    data: LabelledFile, request: AuditRequest, classes: Sequence[str], progress: Progress
) -> dict[str, pd.Series]:
    """Read each column as classes, by row. A blank or unknown value is missing, and so wrong."""
    file, found, notes = data.columns.file, {}, []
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
    progress.notes(request.entry.name, notes)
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
