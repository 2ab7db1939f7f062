"""A repair's figures: of the repaired rows, of its methods, and of what more checking would buy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweep.checking.estimates import right
from sweep.checking.rounds import Checking
from sweep.questions.repair.choice import Choice, Contest
from sweep.questions.repair.estimates import Estimates
from sweep.questions.repair.record import ClassRows, CurvePoint, Method, Outcome, RepairFigures
from sweep.questions.repair.request import BASELINE
from sweep.stats.intervals import Interval, Z, share

_FEWEST_DIFFERENT = 0.8  # of the sample's texts. With fewer, its rows are far from independent.
_FIRST_ROWS = 10  # from about this many checked rows on, each doubling adds the same


def repair_figures(
    checking: Checking, choice: Choice, rows: pd.DataFrame, by_answers: Mapping[int, pd.Series]
) -> RepairFigures:
    """Compute all figures. `rows` is as `repaired_rows` gives it.

    `by_answers` holds the predictions of the choice's learner, by the number of answers that its
    fits learnt from. It is empty where there is to be no curve.
    """
    answers = checking.answers
    figures = _of_rows(choice.method, rows).model_copy(update={"agreement": answers.agreement})
    if not (contest := choice.contest):
        return figures
    texts = checking.data.stored["source_id"][contest.truth.index].nunique()
    of_sample = {
        "label_error_rate": answers.judged.error_rate(),
        "different_texts": texts if texts < _FEWEST_DIFFERENT * len(contest.truth) else None,
    }
    return _with_contest(figures.model_copy(update=of_sample), contest, choice.learner, by_answers)


def _of_rows(method: Method, rows: pd.DataFrame) -> RepairFigures:
    """Give the figures that need no checked sample."""
    reasons, trained_on = rows["reason"].value_counts(), rows["label"][rows["weight"] > 0]
    answered = rows["given_label"][rows["reason"].isin(["checked", "fixed"])]
    columns = {"before": rows["given_label"][rows["reason"] != "no text"], "after": trained_on}
    counts = {name: x.value_counts() for name, x in (columns | {"checked": answered}).items()}
    by_class = pd.DataFrame(counts).fillna(0).astype(int).sort_index()
    return RepairFigures(
        **dict(method),
        baseline=BASELINE,
        remedies={method.remedy: Outcome(**dict(method))},
        rows=len(rows),
        checked=0,
        skipped=0,
        fixes=reasons.get("fixed", 0),
        reasons=reasons.to_dict(),
        classes=tuple(ClassRows(label=label, **each) for label, each in by_class.iterrows()),
    )


def _with_contest(
    figures: RepairFigures, contest: Contest, learner: Method, by_answers: Mapping[int, pd.Series]
) -> RepairFigures:
    checked, skipped = int(contest.truth.count()), int(contest.truth.isna().sum())
    estimates = Estimates(contest)
    outcomes = {method: estimates.outcome(method) for method in contest.predictions}
    points: tuple[CurvePoint, ...] = ()
    if len(by_answers) > 1 and (last := outcomes[learner].after):
        hits = {size: right(x, contest.truth).to_numpy(int) for size, x in by_answers.items()}
        curve = CheckingCurve(hits, skipped, now=checked + figures.fixes)
        points = curve.points(last, most=figures.rows - figures.reasons.get("no text", 0))
        outcomes[learner] = curve.allowing_for_all_answers(outcomes[learner])
    by_model: dict[str, dict[str, Outcome]] = {}
    for method, outcome in outcomes.items():
        by_model.setdefault(method.model, {})[method.remedy] = outcome
    return figures.model_copy(
        update={
            **dict(outcomes[contest.winner]),
            "remedies": by_model.pop(contest.winner.model),
            "other_models": by_model,
            "checked": checked,
            "skipped": skipped,
            "curve": points,
            "curve_of": learner if points else None,
        }
    )


@dataclass(frozen=True)
class CheckingCurve:
    """One method's score on the sample, as it learns from more and more of the answers."""

    right: Mapping[int, NDArray[np.int64]]  # 1 for each right row, by the answers of a fit
    skipped: int
    now: int  # the number of all answers, which only the saved model learns from

    def allowing_for_all_answers(self, outcome: Outcome) -> Outcome:
        """Raise the high ends by what the answers that each fold left out are expected to add."""
        more = self._slope * (_scaled(self.now) - _scaled(max(self.right)))
        ends = {"after": outcome.after, "gain": outcome.gain}
        raised = {
            name: replace(each, high=min(each.high + more, 1))
            for name, each in ends.items()
            if each
        }
        return outcome.model_copy(update=raised)

    def points(self, last: Interval, most: int) -> tuple[CurvePoint, ...]:
        """Give the measured points, and those at twice and four times the answers so far.

        `last` is the accuracy at the last measured point. No point lies beyond `most` rows.
        """
        *fewer, size = sorted(self.right)
        further = sorted({min(2 * self.now, most), min(4 * self.now, most)} - {self.now})
        return (
            *map(self._measured, fewer),
            CurvePoint(checked=size, accuracy=last),
            *(self._extrapolated(each, last) for each in further),
        )

    def _measured(self, size: int) -> CurvePoint:
        right = self.right[size]
        return CurvePoint(checked=size, accuracy=share(int(right.sum()), len(right), self.skipped))

    def _extrapolated(self, size: int, last: Interval) -> CurvePoint:
        """The low end is that of the last measured point, since more answers may add nothing."""
        margin = Z * self._slopes.std(ddof=1) / math.sqrt(len(self._slopes))
        slope = min(self._slope, self._recent_slope)
        from_last, from_now = (_scaled(size) - _scaled(x) for x in (max(self.right), self.now))
        above = math.hypot(last.high - last.estimate, margin * from_last)
        middle = min(last.estimate + slope * from_last, 1)
        accuracy = Interval(estimate=middle, low=last.low, high=min(middle + above, 1))
        gain = middle - min(last.estimate + slope * (from_last - from_now), 1)
        return CurvePoint(checked=size, accuracy=accuracy, extrapolated=True, gain=gain)

    @property
    def _slope(self) -> float:
        return max(float(self._slopes.mean()), 0)

    @property
    def _recent_slope(self) -> float:
        """The first answers often undo a habit at once. That jump says nothing of later ones."""
        later = {size: right.mean() for size, right in self.right.items() if size}
        if len(later) < 2:
            return 0
        return max(float(np.polyfit(list(map(_scaled, later)), list(later.values()), 1)[0]), 0)

    @cached_property
    def _slopes(self) -> NDArray[np.float64]:
        """Each row has a line of its own, so the rows' spread gives the error of the mean slope."""
        return np.polyfit(list(map(_scaled, self.right)), list(self.right.values()), 1)[0]


def _scaled(checked: int) -> float:
    return math.log(_FIRST_ROWS + checked)
