"""How good the repaired labels are, by what the remedy makes of the sample without its answers."""

import numpy as np
import pandas as pd

from sweep.checking.answers import Answers
from sweep.checking.estimates import right
from sweep.questions.repair.record import NewLabels
from sweep.stats.intervals import Interval, effective_rows, wilson
from sweep.stats.probabilities import calibrated

# Leaving out a row's answer tips a close call against that row, so the sample's share errs low.
_Z_OF_HIGH = 2.5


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


def new_labels(answers: Answers, changed: pd.DataFrame, answered: pd.Index) -> NewLabels | None:
    """Judge these rows of `guessed`, whose guess is not their given label."""
    others = changed.drop(answered, errors="ignore")
    if others.empty:
        return None
    truth = pd.Series() if answers.truth is None else _within(answers.truth, changed)
    if not truth.count():
        return NewLabels(rows=len(others))
    new, old = (right(changed[column], truth) for column in ("guess", "given"))
    in_sample = effective_rows(answers.data.index["copy_of"][truth.index].factorize()[0])
    size = 1 / (1 / in_sample + 1 / len(others))  # the other rows have their own luck
    skipped = 1 - len(new) / len(truth)
    # Once the least sure rows have been fixed, the others are surer than the sample's. Their
    # probabilities say by how much, give or take half.
    surer = others["probability"].mean() - changed["probability"][new.index].mean()

    def around(share: float) -> Interval:
        low = wilson(size * (share * (1 - skipped)), size)[0]
        high = wilson(size * min(share * (1 - skipped) + skipped, 1), size, _Z_OF_HIGH)[1]
        below, above = np.hypot([share - low, high - share], surer / 2)
        return Interval(share, max(share - below, 0), min(share + above, 1))

    share, decided = float(np.clip(new.mean() + surer, 0, 1)), new.sum() + old.sum()
    return NewLabels(
        rows=len(others),
        in_sample=len(new),
        right=around(share),
        were_right=around((1 - share) * old.sum() / max((~new).sum(), 1)),
        are_better=bool(decided and wilson(new.sum(), decided)[0] > 0.5),
    )


def _within(truth: pd.Series, rows: pd.Series | pd.DataFrame) -> pd.Series:
    return truth[truth.index.isin(rows.index)]
