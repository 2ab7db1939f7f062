"""Keeping a sample from judging labels that were copied from its own answers.

People correct their data from the rows that they have checked, or delete the wrong ones. Counted
again, the sample would then show no wrong label. So it always judges each row by the label that it
first saw, and later changes are counted and subtracted, as fixes are.

That also needs the sample to tell how good the changes to the other rows are. It cannot if its own
rows were treated differently. The interval then allows for each such change to be wrong, and if
there are many, the sample is spent.
"""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd
from scipy.special import bdtr, bdtrc

from sweep.checking.class_names import NO_CLASS
from sweep.checking.estimates import contradicted, error_rate, error_rate_after
from sweep.stats.intervals import Interval

_BY_CHANCE = 0.001
_FEWEST_MENDED = 5  # fewer wrong labels may all go by chance
_MOST_LEFT = 0.05  # of those that went, if nearly all of them have
_MOST_IN_DOUBT = 0.1  # of the rows
_MOST_DELETED = 0.02  # of the sample. No model is scored on those rows any more


@dataclass(frozen=True)
class JudgedLabels:
    """The given labels as they are now, beside those that the sample may judge."""

    now: pd.Series  # by row, and missing where a row has none
    then: pd.Series  # only of rows with a label. Deleted rows of the sample have negative numbers
    truth: pd.Series  # of the sample's rows among those
    copied: pd.Index  # rows of the sample whose label was taken from their answer
    in_doubt: float  # the share of rows with a change that the sample cannot vouch for

    @classmethod
    def of(
        cls,
        then: pd.Series,
        now: pd.Series,
        truth: pd.Series | None,
        by_person: pd.Series,
        gone: pd.Series,
        answers: pd.Series,
    ) -> Self:
        """Compare the rows' first labels with today's.

        `gone` has the first labels of the rows that have left the data, and `answers` has all the
        sample's answers. Those two are by known row, and the others by the data's.
        """
        truth = now[:0] if truth is None else truth
        checked = truth.dropna()
        changed = then.fillna("") != now.fillna("")
        is_right = now[checked.index].fillna(NO_CLASS) == checked
        mended = checked.index[is_right & changed[checked.index]]
        left = int((~is_right & now[checked.index].notna()).sum())
        others = changed.drop(checked.index)

        copied, in_doubt = mended[:0], 0.0
        if len(mended) and (
            _is_unlikely(int(changed[checked.index].sum()), len(checked), others, either_way=True)
            or _are_nearly_all(len(mended), left)
        ):
            vouched = by_person.index[by_person.fillna("") == now[by_person.index].fillna("")]
            copied, in_doubt = mended, others.drop(vouched, errors="ignore").sum() / len(now)

        # A row's first label is judged as it stands, unless it was copied.
        then = then.fillna(now.drop(copied)).dropna()
        truth = truth[truth.index.isin(then.index)]

        answered = gone[gone.index.isin(answers.index)].dropna()
        deleted = answered[answered != answers[answered.index]]
        is_gone = pd.Series([True] * len(gone) + [False] * len(now), dtype=bool)[len(answered) :]
        if len(deleted) and (
            _is_unlikely(len(deleted), len(answers), is_gone)
            or _are_nearly_all(len(deleted), left + len(mended))
        ):
            places = -1 - deleted.index
            then = pd.concat([then, deleted.set_axis(places)])
            truth = pd.concat([truth, answers[deleted.index].set_axis(places)])
        return cls(now, then, truth, copied, float(in_doubt))

    @property
    def is_spent(self) -> bool:
        """Whether the sample can no longer stand for the data."""
        deleted = (self.truth.index < 0).sum()
        return bool(self.in_doubt > _MOST_IN_DOUBT or deleted > _MOST_DELETED * len(self.truth))

    @property
    def before_copying(self) -> pd.Series:
        """Today's labels, but the first ones where answers were copied in."""
        return self.now.mask(self.now.index.isin(self.copied), self.then)

    def error_rate(
        self, changes: pd.Series | None = None, fixes: pd.Series | None = None
    ) -> Interval | None:
        """Estimate the share of wrong labels, or give None if no checked row has a label.

        `fixes` are a person's as they were handed in, and `changes` those that are applied.
        """
        if not self.truth.count():
            return None
        labels = self.now if changes is None else self.now.mask(_has(self.now, changes), changes)
        labels = labels.reindex(labels.index.union(self.then.index))
        if labels.dropna().equals(self.then.sort_index()):
            return error_rate(self.then, self.truth)
        claimed = self.now.reindex(self.then.index).fillna(NO_CLASS)
        if fixes is not None:
            claimed = claimed.mask(_has(claimed, fixes), fixes)
        wrong_fixes = contradicted(self.then, claimed[claimed.index >= 0], self.truth)
        found = error_rate_after(self.then, labels, wrong_fixes, self.truth)
        # Each change in doubt was counted as one wrong label less, and may be one more.
        doubt = 2 * self.in_doubt * len(self.now) / max(labels.count(), 1)
        return replace(found, high=min(found.high + doubt, 1.0))


def _has(labels: pd.Series, some: pd.Series) -> pd.Series:
    return pd.Series(labels.index.isin(some.index), labels.index)


def _is_unlikely(count: int, rows: int, others: pd.Series, either_way: bool = False) -> bool:
    """Whether `count` of `rows` is beyond chance, if they are like the `others`."""
    if others.empty:
        return True
    rate = others.mean()
    too_few = bdtr(count, rows, rate) if either_way else 1
    return bool(min(bdtrc(count - 1, rows, rate), too_few) < _BY_CHANCE)


def _are_nearly_all(went: int, left: int) -> bool:
    return went >= _FEWEST_MENDED and left <= _MOST_LEFT * went
