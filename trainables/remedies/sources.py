"""Learning from the checked rows which source to trust for what.

This is a logistic regression from a row's votes to its true class. It starts as a plain vote, and
the checked rows pull it away from that: first by source, and then by source and class. Dawid and
Skene's model takes sources to err independently, which rules and language models do not.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from trainables.remedies.base import NO_CLASS, CheckedRows
from trainables.utf8 import Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix = NDArray[np.floating]

_FOLDS = 5
_STEPS = 30
_MOST_TEACHERS = 1000
_USUAL_WORTH = 1.5  # of a vote, in log odds, before any row is checked
_USUAL_VOTES = 5  # for a row. With more, each is expected to say less
_UNSEEN_VOTES = 5  # with which the company of a rare kind of vote is smoothed
# The usual size of each effect on a vote's worth: for all, by source, by class, and by both.
_WORTH = (2, 0.6, 0.3, 0.5)
# What speaks for other classes: that a source voted at all, the class that it named, and both.
_HINTS = (0.2, 0.3, 0.8)


def source_chances(votes: "csr_array", checked: CheckedRows, classes: int) -> NDArray[np.float32]:
    """Estimate each row's chance of being in each class, from its votes alone.

    `votes` counts each row's votes in the column `source * classes + class`. A checked row's
    chances come from a fit that has not seen its answer.
    """
    from scipy.special import softmax

    kinds = _Kinds.of(votes, classes)
    # A chosen row with no vote is a trusted one, and is not like the rows that no source knew.
    is_useful = (checked.labels != NO_CLASS) & ~(checked.was_chosen & kinds.is_silent(checked.rows))
    order = np.random.default_rng(0).permutation(np.flatnonzero(is_useful))
    order = order[np.argsort(checked.was_chosen[order], kind="stable")][:_MOST_TEACHERS]
    rows, truth, chosen = checked.rows[order], checked.labels[order], checked.was_chosen[order]

    folds = np.arange(len(rows)) % _FOLDS
    own, mean = np.zeros((2, len(rows), classes)), np.zeros((2, *kinds.tallied.shape), np.float32)
    for fold in range(_FOLDS):
        others = folds != fold
        tables = kinds.fit(rows[others], truth[others], chosen[others])
        own[:, ~others] = [kinds.votes[rows[~others]] @ each for each in tables]
        mean += tables / _FOLDS

    # The rows that a fit has not seen show how much of it holds. The rest stays a plain vote.
    parts = np.array([*own, kinds.votes[rows] @ kinds.tallied])
    start = np.array([1, 1, 0])
    shares = start + 0.5 * _most_likely(
        lambda x: np.tensordot(start + 0.5 * x, parts, 1),
        lambda errors: 0.5 * np.tensordot(parts, errors, 2),
        truth,
        len(parts),
    )
    shares = shares.clip(0)  # a fold's scores lean away from its answers, and so would show them
    table = np.tensordot(shares, np.array([*mean, kinds.tallied]), 1).astype(np.float32)
    scores = kinds.votes @ table
    scores[rows] = np.tensordot(shares, parts, 1)
    return np.asarray(softmax(scores, axis=1), np.float32)


@dataclass(frozen=True)
class _Kinds:
    """A kind of vote is a source with a class. A table gives each kind a score for each class.

    The last kind is a vote for nothing, which every row has.
    """

    votes: "csr_array"  # rows by kinds
    tallied: Matrix  # the table of a plain vote
    company: Matrix  # the table of the classes that other sources name beside each kind
    worth: "csr_array"  # kinds by the effects on their own class's score
    hints: "csr_array"  # kinds by the effects on every class's score

    @classmethod
    def of(cls, votes: "csr_array", classes: int) -> Self:
        from scipy.sparse import csr_array, hstack

        used = np.flatnonzero(np.bincount(votes.indices))
        votes = csr_array(hstack([votes[:, used], csr_array(np.ones((votes.shape[0], 1), "f4"))]))
        sources, named = np.divmod(used, classes)
        groups = (0 * used, sources, named, np.arange(len(used)))
        every, by_source, by_class, by_both = (
            csr_array((np.ones(len(x)), (groups[-1], x)), (len(x) + 1, x.max(initial=0) + 1))
            for x in groups
        )
        tallied = np.zeros((len(used) + 1, classes), np.float32)
        tallied[groups[-1], named] = 1
        counts = votes.sum(0)[:, None]
        beside = votes.T @ (votes @ tallied) - counts * tallied
        usual = (beside[-1] + 1) / (beside[-1] + 1).sum()
        for_a_row = max(counts[:-1].sum() / counts[-1].sum(), 1)
        company = np.log1p(beside / usual / _UNSEEN_VOTES) / for_a_row
        company[-1] = np.log(usual)

        scale = min(1, (_USUAL_VOTES / for_a_row) ** 0.5)
        worth = [x * y for x, y in zip(_WORTH, (every, by_source, by_class, by_both), strict=True)]
        hints = [x * y * scale for x, y in zip(_HINTS, (by_source, by_class, by_both), strict=True)]
        hints.append(csr_array(1 - every.toarray()))
        return cls(votes, tallied * scale, company, hstack(worth, "csr"), hstack(hints, "csr"))

    def is_silent(self, rows: Indices) -> NDArray[np.bool_]:
        return np.asarray(np.diff(self.votes.indptr)[rows] == 1)

    def fit(self, rows: Indices, truth: Indices, chosen: NDArray[np.bool_]) -> Matrix:
        """Give two tables: what votes are worth, and what they hint at besides."""
        votes, classes = self.votes[rows], self.tallied.shape[1]
        tally, hinted = votes @ self.tallied, votes @ self.hints
        seen = np.unique(hinted.indices)
        hinted, backwards, worth_backwards = hinted[:, seen], votes.T, self.worth.T
        # A row may have been chosen because its vote was wrong, so those have a trend of their own.
        trends = np.array([votes @ self.company, 2 * tally * chosen[:, None]])
        hinted_backwards, cuts = hinted.T, np.cumsum([len(trends), self.worth.shape[1]])

        def worth_table(effects: Matrix) -> Matrix:
            return np.asarray(self.tallied * (_USUAL_WORTH + self.worth @ effects)[:, None])

        def scores(effects: Matrix) -> Matrix:
            trend, worth, hints = np.split(effects, cuts)
            own = votes @ worth_table(worth) + np.tensordot(trend, trends, 1)
            return np.asarray(own + hinted @ hints.reshape(-1, classes))

        def slopes(errors: Matrix) -> Matrix:
            worth = worth_backwards @ ((backwards @ errors) * self.tallied).sum(1)
            return np.r_[
                np.tensordot(trends, errors, 2), worth, (hinted_backwards @ errors).ravel()
            ]

        effects = _most_likely(scores, slopes, truth, cuts[-1] + len(seen) * classes)
        trend, worth, hints = np.split(effects, cuts)
        hinting = self.hints[:, seen] @ hints.reshape(-1, classes)
        return np.array([worth_table(worth) + trend[0] * self.company, hinting], np.float32)


def _most_likely(
    scores: Callable[[Matrix], Matrix],
    slopes: Callable[[Matrix], Matrix],
    truth: Indices,
    size: int,
) -> Matrix:
    """Fit effects with a standard normal prior. `scores` is linear, and `slopes` its transpose."""
    from scipy.optimize import minimize

    def loss(effects: Matrix) -> tuple[float, Matrix]:
        now, true = scores(effects), (np.arange(len(truth)), truth)
        now -= now.max(1, keepdims=True)
        totals = (errors := np.exp(now)).sum(1, keepdims=True)
        errors /= totals
        errors[true] -= 1
        value = np.log(totals).sum() - now[true].sum() + effects @ effects / 2
        return value, effects + slopes(errors)

    options = {"maxiter": _STEPS, "maxcor": 5, "ftol": 1e-4}
    return np.asarray(
        minimize(loss, np.zeros(size), jac=True, method="L-BFGS-B", options=options).x
    )
