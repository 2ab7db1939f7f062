"""A repair's figures, from the contest of its methods and from the repaired rows."""

from collections.abc import Mapping

import pandas as pd

from sweep.questions.repair.choice import Contest, right_rows
from sweep.questions.repair.curve import CheckingCurve
from sweep.questions.repair.record import ClassRows, CurvePoint, Method, Outcome, RepairFigures
from sweep.questions.repair.request import BASELINE
from sweep.stats.intervals import Interval


def figures_of_rows(method: Method, rows: pd.DataFrame) -> RepairFigures:
    """Give the figures that need no checked sample. `rows` is as `repaired_rows` gives it."""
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


def with_contest(
    figures: RepairFigures,
    contest: Contest,
    learner: Method,
    by_answers: Mapping[int, pd.Series],
    label_error_rate: Interval,
) -> RepairFigures:
    """Add what the checked sample shows.

    `by_answers` holds the predictions of `learner`, by the number of answers that its fits learnt
    from. It is empty where there is to be no curve.
    """
    checked, skipped = int(contest.truth.count()), int(contest.truth.isna().sum())
    outcomes = {method: contest.outcome(method) for method in contest.predictions}
    points: tuple[CurvePoint, ...] = ()
    if len(by_answers) > 1 and (last := outcomes[learner].after):
        right = {size: right_rows(each, contest.truth) for size, each in by_answers.items()}
        curve = CheckingCurve(right, skipped, now=checked + figures.fixes)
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
            "label_error_rate": label_error_rate,
            "curve": points,
            "curve_of": learner if points else None,
        }
    )
