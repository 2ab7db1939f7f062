"""How good the repaired labels are, by what the remedy makes of the sample without its answers."""

import math

import numpy as np
import pandas as pd

from sweep.checking.estimates import right
from sweep.questions.repair.record import NewLabels
from sweep.stats.intervals import Interval, effective_rows, wilson
from sweep.stats.probabilities import calibrated

# A row of the sample is guessed from class centres that lack a third of the answers, and the other
# rows from the mean of three such fits. That raises their odds of being right by these factors.
_USUAL_EDGE, _MOST_EDGE = 1.25, 1.5


def guessed(
    given: pd.Series, truth: pd.Series | None, scored: pd.DataFrame, by_model: pd.DataFrame
) -> pd.DataFrame:
    """Give each row's `given` label, the `guess` at its true one, and that guess's `probability`.

    `scored` has a relabeller's own `guess` and its `chance`. Any other remedy keeps the given
    labels, and `scored` has the predictions of the model that finds suspects. A row that still has
    no label takes the `guess` and the `probability` that it has `by_model`. With no sample, no row
    has a probability.
    """
    if "guess" in scored:
        guess, scores = scored["guess"].dropna(), scored["chance"]
        marked = guess != given[guess.index]
    else:
        guess = given.reindex(scored.index).dropna()
        marked = guess != scored["predicted"][guess.index]
        scores = scored["score"][guess.index].mask(marked, np.negative)
    rows = pd.DataFrame({"guess": guess, "probability": np.nan})
    if truth is not None and len(hits := right(guess, _within(truth, guess))):
        rows["probability"] = calibrated(scores[guess.index], hits, marked)
    rows = pd.concat([rows, by_model.drop(rows.index, errors="ignore")])
    return rows.assign(given=given)


def new_labels(
    changed: pd.DataFrame, truth: pd.Series | None, answered: pd.Index, copies: pd.Series
) -> NewLabels | None:
    """Judge these rows of `guessed`, whose guess is not their given label, but the `answered`."""
    others = changed.drop(answered, errors="ignore")
    if others.empty:
        return None
    truth = pd.Series() if truth is None else _within(truth, changed)
    if not truth.count():
        return NewLabels(rows=len(others))
    new, old = (right(changed[column], truth) for column in ("guess", "given"))
    rows, in_sample = len(others), effective_rows(copies[truth.index].factorize()[0])
    size = 1 / (1 / in_sample + 1 / rows)  # the other rows have their own luck
    skipped = 1 - len(new) / len(truth)
    # Once the least sure rows have been fixed, the others are surer than the sample's. Their
    # probabilities say by how much, give or take half.
    surer = others["probability"].mean() - changed["probability"][new.index].mean()

    def around(share: float) -> tuple[float, float]:
        low = wilson(size * (share * (1 - skipped)), size)[0]
        high = wilson(size * min(share * (1 - skipped) + skipped, 1), size)[1]
        below, above = np.hypot([share - low, high - share], surer / 2)
        return max(share - below, 0), min(share + above, 1)

    def in_whole_rows(share: float, low: float, high: float) -> Interval:
        return Interval(share, math.floor(low * rows) / rows, math.ceil(high * rows) / rows)

    seen, decided = float(np.clip(new.mean() + surer, 0, 1)), new.sum() + old.sum()
    share, (low, high) = _with_edge(seen, _USUAL_EDGE), around(seen)
    were_right = (1 - share) * old.sum() / max((~new).sum(), 1)
    return NewLabels(
        rows=rows,
        in_sample=len(new),
        right=in_whole_rows(share, low, _with_edge(high, _MOST_EDGE)),
        were_right=in_whole_rows(were_right, *around(were_right)),
        are_better=bool(decided and wilson(new.sum(), decided)[0] > 0.5),
    )


def _with_edge(share: float, odds: float) -> float:
    return share * odds / (1 - share + share * odds)


def _within(truth: pd.Series, rows: pd.Series | pd.DataFrame) -> pd.Series:
    return truth[truth.index.isin(rows.index)]
