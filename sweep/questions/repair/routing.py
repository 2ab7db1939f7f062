"""The saved model's calibration, and how many texts it lets a user route at each precision."""

import numpy as np
import pandas as pd

from sweep.checking.estimates import right
from sweep.checking.labelled_file import LabelledFile
from sweep.models.calibration import Calibration, letters_of
from sweep.questions.repair.choice import Contest
from sweep.questions.repair.record import RoutedShare, Routing
from sweep.stats.intervals import Interval, effective_rows, wilson
from sweep.stats.probabilities import calibrated


def calibration_of(contest: Contest, scores: pd.Series, data: LabelledFile) -> Calibration:
    """`scores` are those of the winner's predictions for the sample."""
    scores = scores[contest.truth.index].sort_values(ascending=False, kind="stable")
    hits = right(contest.predictions[contest.winner], contest.truth)
    return Calibration(
        scores=scores.tolist(),
        right=hits.reindex(scores.index, fill_value=False).tolist(),
        probabilities=calibrated(scores, hits).round(4).tolist(),
        worth=effective_rows(contest.copies[scores.index].factorize()[0]) / len(scores),
        skipped=len(scores) - len(hits),
        rows_left=len(data.audited_rows) - len(scores),
        letters=letters_of(data.table["text"]),
    )


def routing_of(calibration: Calibration) -> Routing:
    scores, hits = np.array(calibration.scores), np.array(calibration.right)

    def point(least_score: float) -> RoutedShare:
        taken = scores >= least_score
        precision, rows = hits[taken].mean(), calibration.worth * taken.sum()
        measured = Interval(precision, *wilson(precision * rows, rows))
        return RoutedShare(share=taken.mean(), precision=measured)

    tenths = np.unique(scores[np.arange(10, 0, -1) * len(scores) // 10 - 1])[::-1]
    return Routing(promises=calibration.promises, curve=tuple(map(point, tenths)))
