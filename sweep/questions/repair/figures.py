"""A repair's figures: of the repaired rows, of its methods, and of what checking has bought."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweep.checking.class_names import NO_CLASS
from sweep.checking.estimates import right
from sweep.checking.rounds import Checking
from sweep.questions.repair.choice import Choice, Contest
from sweep.questions.repair.estimates import Estimates
from sweep.questions.repair.new_labels import new_labels
from sweep.questions.repair.record import (
    Change,
    ClassRows,
    CurvePoint,
    Method,
    Outcome,
    RepairFigures,
)
from sweep.questions.repair.request import BASELINE
from sweep.stats.intervals import Interval, Z, share

_FEWEST_DIFFERENT = 0.8  # of the sample's texts. With fewer, its rows are far from independent.
# For each row that is right with half of the answers and not with most of them, or the reverse:
_MOST_ADDED = 0.15  # the right rows that the remaining answers may add
_LUCK = 0.3  # the variance that it adds


def repair_figures(
    checking: Checking,
    choice: Choice,
    rows: pd.DataFrame,
    guesses: pd.DataFrame,
    by_answers: Mapping[int, pd.Series],
) -> RepairFigures:
    """Compute the figures. `rows` is as `repaired_rows` gives it, and `guesses` as `guessed` does.

    `by_answers` holds the predictions of the choice's learner, by the number of answers that its
    fits learnt from. It is empty where there is to be no curve.
    """
    answers, has_label = checking.answers, guesses["given"].notna()
    known = answers.truth, choice.by_person.index, answers.data.index["copy_of"]
    figures = _of_rows(choice.method, rows)
    elsewhere = 0 if choice.method.without_trusted else len(answers.trusted_elsewhere)
    of_answers = {
        "agreement": answers.agreement,
        "fixes": figures.fixes + elsewhere,
        "relabelled": new_labels(guesses[has_label].query("guess != given"), *known),
        "labelled": new_labels(guesses[~has_label], *known),
    }
    figures = figures.model_copy(update=of_answers)
    if not (contest := choice.contest):
        return figures
    texts = checking.data.stored["source_id"][contest.truth.index].nunique()
    trusted = right(answers.trusted, contest.truth[contest.truth.index.isin(answers.trusted.index)])
    of_sample = {
        "no_class": 0 if NO_CLASS in answers.classes else int((contest.truth == NO_CLASS).sum()),
        "trusted_in_sample": len(trusted),
        "trusted_wrongly": int((~trusted).sum()),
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
    estimates = Estimates(contest, [each.label for each in figures.classes])
    outcomes = {method: estimates.outcome(method) for method in contest.predictions}
    points: tuple[CurvePoint, ...] = ()
    if len(by_answers) > 1:
        hits = {size: right(x, contest.truth).to_numpy(int) for size, x in by_answers.items()}
        curve = CheckingCurve(hits, skipped, now=checked + figures.fixes)
        points, outcomes[learner] = curve.points, curve.allowing_for_all_answers(outcomes[learner])
    by_model: dict[str, dict[str, Outcome]] = {}
    for method, outcome in outcomes.items():
        by_model.setdefault(method.model, {})[method.variant] = outcome
    return figures.model_copy(
        update={
            **dict(outcomes[contest.winner]),
            "remedies": by_model.pop(contest.winner.model),
            "other_models": by_model,
            "checked": checked,
            "skipped": skipped,
            "classes": tuple(
                each.model_copy(update=dict(estimates.of_class(each.label, contest.winner)))
                for each in figures.classes
            ),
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

    @property
    def points(self) -> tuple[CurvePoint, ...]:
        return tuple(
            CurvePoint(checked=size, accuracy=share(int(hits.sum()), len(hits), self.skipped))
            for size, hits in sorted(self.right.items())
        )

    def allowing_for_all_answers(self, outcome: Outcome) -> Outcome:
        """Make intervals that were measured on the folds' models hold for the saved one.

        It has the answers that each fold left out. They add what the curve says, as accuracy grows
        with about the root of the answers, unless few rows still turn on which answers a fit has.
        The more rows do, the more the saved model's own luck with its answers counts too.
        """
        *_, half, most = sizes = sorted(self.right)
        turning = (self.right[half] != self.right[most]).mean()
        slope = np.polyfit(np.sqrt(sizes), [self.right[size].mean() for size in sizes], 1)[0]
        more = np.clip(slope * (self.now**0.5 - most**0.5), 0, _MOST_ADDED * turning)
        luck = Z * math.sqrt(_LUCK * turning / len(self.right[most]))

        def of_saved(ends: Interval, least: float) -> Interval:
            below, above = (math.hypot(x - ends.estimate, luck) for x in (ends.low, ends.high))
            low = min(ends.low, ends.estimate + more - below)
            return replace(ends, low=max(low, least), high=min(ends.estimate + more + above, 1))

        def both(scores: Outcome | Change) -> dict[str, Interval]:
            return {
                x: of_saved(getattr(scores, x), least)
                for x, least in {"after": 0, "gain": -1}.items()
            }

        macro_f1 = outcome.macro_f1 and outcome.macro_f1.model_copy(update=both(outcome.macro_f1))
        return outcome.model_copy(update={**both(outcome), "macro_f1": macro_f1})
