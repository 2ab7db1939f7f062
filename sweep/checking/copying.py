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
_FEWEST_FILLED = 10  # fewer first labels may all be right by chance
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
        is_left = ~is_right & now[checked.index].notna()
        left, was_blank = int(is_left.sum()), then[checked.index].isna()
        # Rows that were asked count as the sample's, also if their answers cannot be used.
        count, others = int(changed[truth.index].sum()), changed.drop(truth.index)
        rate = others.sum() / max(len(others), 1)
        is_unlike = (
            min(bdtr(count, len(truth), rate), _at_least(count, len(truth), rate)) < _BY_CHANCE
        )

        copied, in_doubt = mended[:0], 0.0
        if (
            is_unlike
            or _are_nearly_all(len(mended), left)
            or _are_nearly_all(was_blank[mended].sum(), is_left[was_blank].sum(), _FEWEST_FILLED)
        ):
            vouched = by_person.index[by_person.fillna("") == now[by_person.index].fillna("")]
            copied, in_doubt = mended, others.drop(vouched, errors="ignore").sum() / len(now)

        # A row's first label is judged as it stands, unless it was copied.
        then = then.fillna(now.drop(copied)).dropna()
        truth = truth[truth.index.isin(then.index)]

        deleted = _deleted_as_wrong(gone, answers, len(now), len(checked), left + len(mended))
        then = pd.concat([then, gone[deleted].set_axis(-1 - deleted)])
        truth = pd.concat([truth, answers[deleted].set_axis(-1 - deleted)])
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


def _deleted_as_wrong(
    gone: pd.Series, answers: pd.Series, rows: int, checked: int, still_wrong: int
) -> pd.Index:
    """Give the wrong rows that have left the sample, if they have not left it by chance.

    The data still has `rows`, of which `checked` are answered and `still_wrong` were found wrong.
    """
    answered = gone[gone.index.isin(answers.index)].dropna()
    wrong = answered.index[answered != answers[answered.index]]
    others, right = len(gone) - len(answered), len(answered) - len(wrong)
    like_others = _at_least(len(wrong), len(answers), others / (others + rows))
    like_right = _at_least(
        len(wrong), len(wrong) + still_wrong, right / max(right + checked - still_wrong, 1)
    )
    all_went = _are_nearly_all(len(wrong), still_wrong) and checked > still_wrong
    is_chosen = like_others < _BY_CHANCE or (all_went and like_right < _BY_CHANCE)
    return wrong if is_chosen else wrong[:0]


def _at_least(count: int, rows: int, rate: float) -> float:
    """Give the chance of `count` or more among `rows`."""
    return float(bdtrc(count - 1, rows, rate)) if count else 1.0


def _are_nearly_all(went: int, left: int, fewest: int = _FEWEST_MENDED) -> bool:
    return went >= fewest and left <= _MOST_LEFT * went
