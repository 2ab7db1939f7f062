"""How good the repaired labels are, by what the remedy makes of the sample without its answers."""

from dataclasses import astuple

import numpy as np
import pandas as pd

from sweep.checking.answers import Answers
from sweep.checking.estimates import right
from sweep.questions.repair.record import NewLabels
from sweep.stats.intervals import Interval, effective_rows, wilson
from sweep.stats.probabilities import calibrated


def guessed(answers: Answers, scored: pd.DataFrame, by_model: pd.DataFrame) -> pd.DataFrame:
    """Give each row's `given` label, the `guess` at its true one, and that guess's `probability`.

    `scored` has a relabeller's own `guess` and its `chance`. Any other remedy keeps the given
    labels, and `scored` has the predictions of the model that finds suspects. A row that still has
    no label takes the `guess` and the `probability` that it has `by_model`. With no sample, no row
    has a probability.
    """
    given = answers.judged.before_copying
    if "guess" in scored:
        guess, scores = scored["guess"].dropna(), scored["chance"]
        marked = guess != given[guess.index]
    else:
        guess = given.reindex(scored.index).dropna()
        marked = guess != scored["predicted"][guess.index]
        scores = scored["score"][guess.index].mask(marked, np.negative)
    rows = pd.DataFrame({"guess": guess, "probability": np.nan})
    if answers.truth is not None and len(hits := right(guess, _within(answers.truth, guess))):
        rows["probability"] = calibrated(scores[guess.index], hits, marked)
    rows = pd.concat([rows, by_model.drop(rows.index, errors="ignore")])
    return rows.assign(given=given)


def new_labels(answers: Answers, changed: pd.DataFrame) -> NewLabels | None:
    """Judge these rows of `guessed`, whose guess is not their given label."""
    answered = changed.index.intersection(answers.by_person.index)
    if not (rows := len(changed) - len(answered)):
        return None
    truth = pd.Series() if answers.truth is None else _within(answers.truth, changed)
    if not truth.count():
        return NewLabels(rows=rows)
    chosen = answers.by_person[answered.difference(truth.index)]
    new, old = (right(changed[column], truth) for column in ("guess", "given"))

    def on_other_rows(hits: pd.Series, column: str) -> Interval:
        """The sample stands for the chosen rows too. Those are known, and are taken out again."""
        others, skipped = rows + len(chosen), len(truth) - len(hits)
        in_sample = effective_rows(answers.data.index["copy_of"][truth.index].factorize()[0])
        size = 1 / (1 / in_sample + 1 / others)  # the other rows have their own luck
        low = wilson(size * (hits.sum() / len(truth)), size)[0]
        high = wilson(size * ((hits.sum() + skipped) / len(truth)), size)[1]
        known = (changed[column][chosen.index] == chosen).sum()
        ends = np.array(astuple(Interval(hits.mean(), low, high)))
        return Interval(*np.clip((ends * others - known) / rows, 0, 1))

    decided = new.sum() + old.sum()
    return NewLabels(
        rows=rows,
        in_sample=len(new),
        right=on_other_rows(new, "guess"),
        were_right=on_other_rows(old, "given"),
        are_better=bool(decided and wilson(new.sum(), decided)[0] > 0.5),
    )


def _within(truth: pd.Series, rows: pd.Series | pd.DataFrame) -> pd.Series:
    return truth[truth.index.isin(rows.index)]
