"""Applying a remedy before a fit. In a study, the true labels play the person who checks rows."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from noise.draws import Draws
from sweep.grid.work import Answered, Trial
from sweep.store.copies import first_copies
from trainables.model import Training
from trainables.remedies.base import NO_CLASS, CheckedRows, Repaired
from trainables.texts import Texts

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def with_remedy(
    trial: Trial, training: Training, documents: pa.Table, texts: Texts, left_out: NDArray[np.bool_]
) -> tuple[Repaired, str]:
    """Give the training rows' labels and weights, and a warning if too few could be checked.

    `training` holds those of the set's `documents` and `texts` that are not `left_out`.
    """
    if not trial.remedy:
        return Repaired.unchanged(training), ""
    if trial.answers:
        checked = _answered_rows(trial.answers, documents["id"].filter(~left_out), trial.classes)
        if "votes" in documents.column_names:
            votes = _as_matrix(documents["votes"].filter(~left_out), len(trial.classes))
            training = replace(training, votes=votes)
        return trial.remedy.apply(training, checked, trial.model), ""
    asked, checked = trial.remedy.rows_to_check, CheckedRows.none()
    if count := len(documents) if trial.remedy.checks_every_row else asked:
        checked = checked_rows(
            documents, texts.strings, left_out, count=count, classes=trial.classes, seed=trial.seed
        )
    shortfall = f"only {len(checked):,} rows could be checked, and not {asked:,}"
    repaired = trial.remedy.apply(training, checked, trial.model)
    return repaired, shortfall if len(checked) < asked else ""


def checked_rows(
    documents: pa.Table,
    texts: pa.Array,
    left_out: NDArray[np.bool_],
    *,
    count: int,
    classes: tuple[str, ...],
    seed: int,
) -> CheckedRows:
    """Draw `count` of the rows that a fit trains on, or as many of them as can be checked.

    A row cannot be checked if it has no true label, or if it is a replica or a copy of a row that
    is left out, whose true label it would give away. Rows are ranked by their ids and the seed
    alone. So all remedies and levels check the same rows, and a larger count only adds to them.
    """
    barred = documents["true_label"].is_null().to_numpy()
    if left_out.any():
        copies = first_copies(texts, documents["true_label"].to_pandas())
        for groups in (documents["source_id"].to_numpy(), copies):
            barred = barred | np.isin(groups, groups[left_out])
    trained_on = documents.filter(~left_out)
    allowed = np.flatnonzero(~barred[~left_out])
    draws = Draws(seed, "checked rows").uniform(trained_on["id"].to_numpy()[allowed])
    rows = np.sort(allowed[draws.argsort()[:count]])
    labels = pc.index_in(trained_on["true_label"].take(rows), pa.array(classes, pa.large_string()))
    return CheckedRows(rows, labels.fill_null(NO_CLASS).to_numpy().astype(np.int64))


def _answered_rows(
    answers: Answered, ids: pa.ChunkedArray, classes: tuple[str, ...]
) -> CheckedRows:
    """Give the answers for those rows that a fit trains on, which have these `ids`."""
    _, rows, kept = np.intersect1d(ids.to_numpy(), answers.rows, return_indices=True)
    numbers = {None: NO_CLASS} | {name: number for number, name in enumerate(classes)}
    labels = np.array([numbers[label] for label in answers.labels], np.int64)
    return CheckedRows(rows, labels[kept], np.array(answers.chosen, bool)[kept])


def _as_matrix(votes: pa.ChunkedArray, classes: int) -> "csr_array":
    """Count each row's votes, which the store lists by their columns."""
    from scipy.sparse import csr_array

    columns = pc.list_flatten(votes).to_numpy()
    starts = np.r_[0, pc.list_value_length(votes).to_numpy().cumsum()].astype(columns.dtype)
    shape = (len(votes), (columns.max(initial=0) // classes + 1) * classes)
    return csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
