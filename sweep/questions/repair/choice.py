"""How a repair chooses its method.

`Methods` says which are tried and which may be chosen. `Contest.winner` picks among those.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweep.checking.answers import Answers
from sweep.checking.estimates import right
from sweep.questions.repair.record import Method
from sweep.questions.repair.request import (
    BASELINE,
    LEARNING_REMEDIES,
    TRIED_REMEDIES,
    RepairRequest,
)
from sweep.stats.metrics import Metric

ENOUGH_ROWS = 50
"""A sample with fewer checked rows is too small to compare remedies, or to draw a curve."""

# A few rows won are mostly luck, so what is usually better starts ahead. With a normal prior on the
# difference between two methods, that lead is a number of rows whatever the sample's size.
_ROWS_BEHIND = {"relabel": 0, "none": 4, "fix": 4, "prune": 7, "checked-only": 8}
_ROWS_BEHIND_IN_A_SMALL_SAMPLE = {"relabel": 5}  # from so few rows, it harms as often as it helps
_ROWS_BEHIND_FIRST_MODEL = 2
_ROWS_BEHIND_WITHOUT_TRUSTED = 4
_COULD_HAVE_WON = 3  # standard errors behind the winner
_FEWEST_TO_TRAIN_ON, _FEWEST_FOR_A_CLASS = 20, 5
# How much of a method's merit is its macro-F1. Even by default, a little accuracy buys no class.
_SHARE_OF_F1 = {"accuracy": 0.2, "macro_f1": 1}


@dataclass(frozen=True)
class Choice:
    """The method of the saved model."""

    method: Method
    learner: Method  # which shows what more checking would buy
    contest: "Contest | None"  # None with no checked rows
    by_person: pd.Series  # the answers for the file's rows that the method uses


@dataclass(frozen=True)
class Methods:
    """The methods that a repair's options and answers call for."""

    request: RepairRequest
    answers: Answers

    def choose(self, predictions: Mapping[Method, pd.Series]) -> Choice:
        """Choose by the methods' predictions for the sample. With no sample, by the answers."""
        method, contest, first_model = self.fallback, None, self.fallback.model
        relabel = Method(model=first_model, remedy="relabel")
        # Fixes were picked for being wrong or doubtful, so only trusted rows can replace a sample.
        trusted = len(self.answers.trusted) + len(self.answers.trusted_elsewhere)
        if (truth := self.answers.truth) is not None:
            eligible = set(filter(self._may_choose, predictions))
            copies = self.answers.data.index["copy_of"]
            aim = self.request.metric
            contest = Contest(
                predictions, truth, self.baseline, eligible, first_model, copies, aim, trusted
            )
            method = contest.winner
        elif trusted >= ENOUGH_ROWS:
            method = relabel
        learner = method if method.remedy in LEARNING_REMEDIES else relabel
        used = self.answers.without_trusted if method.without_trusted else self.answers.by_person
        return Choice(method, learner, contest, used)

    @property
    def baseline(self) -> Method:
        return Method(model=BASELINE, remedy="none")

    @cached_property
    def fallback(self) -> Method:
        """The method that uses the answers and guesses nothing."""
        answers, given = self.answers.for_remedies[1], self.answers.judged.before_copying
        changes = answers.fillna("") != given.reindex(answers.index).fillna("")
        return Method(model=self.request.contenders[0], remedy="fix" if changes.any() else "none")

    @cached_property
    def to_try(self) -> list[Method]:
        """The methods to score on the sample. Of two that tie, the earlier is chosen."""
        if (truth := self.answers.truth) is None:
            return []
        has_enough = truth.count() >= _FEWEST_TO_TRAIN_ON
        remedies = [each for each in TRIED_REMEDIES if each != "checked-only" or has_enough]
        methods = [Method(model=x, remedy=y) for x in self.request.contenders for y in remedies]
        methods.append(self.baseline)
        if has_enough and len(self.answers.for_remedies[1]) > len(self.answers.without_trusted):
            # Trusted rows may be wrong, so the sample judges them.
            first = self.request.contenders[0]
            methods.append(Method(model=first, remedy="relabel", without_trusted=True))
        if not self.request.models:
            methods.append(Method(model=BASELINE, remedy=self.fallback.remedy))
        return list(dict.fromkeys(methods))

    def _may_choose(self, method: Method) -> bool:
        """No choice ignores a person's correction, or erases a class that they have not checked."""
        if self.request.models and method.model not in self.request.contenders:
            return False
        if method.remedy == "checked-only":
            counts = self.answers.for_remedies[1].value_counts()
            return all(counts.get(name, 0) >= _FEWEST_FOR_A_CLASS for name in self.answers.classes)
        if self.fallback.remedy == "none":  # then fix changes nothing, and relabel changes no label
            weighs_classes = method.remedy == "relabel" and self.request.metric == "macro_f1"
            return weighs_classes or method.remedy in ("none", "prune")
        return method.remedy != "none"


@dataclass(frozen=True)
class Contest:
    """Each method's cross-fitted predictions for the sample, beside the true labels."""

    predictions: Mapping[Method, pd.Series]
    truth: pd.Series  # by row, and missing where a row was skipped
    baseline: Method
    eligible: Collection[Method]  # those that may be chosen
    first_model: str
    copies: pd.Series  # by row, a number that the copies of a text share. They are one unit.
    aim: str = "accuracy"
    trusted: int = 0  # rows that the methods learn from besides the sample

    @cached_property
    def winner(self) -> Method:
        """The method of the best expected score, whether or not its lead is proven."""
        return max(self._eligible, key=self._merit)

    def right(self, method: Method) -> NDArray[np.int64]:
        """Give 1 for each checked row that the method has right, and else 0."""
        return self._right[method]

    def _merit(self, method: Method) -> float:
        """The method's score as a number of rows, less its handicap."""
        behind = _ROWS_BEHIND_FIRST_MODEL * (method.model != self.first_model)
        behind += _ROWS_BEHIND_WITHOUT_TRUSTED * method.without_trusted
        is_small = self.truth.count() + self.trusted < ENOUGH_ROWS
        priors = _ROWS_BEHIND | (_ROWS_BEHIND_IN_A_SMALL_SAMPLE if is_small else {})
        return self._scores[method] - priors[method.remedy] - behind

    @cached_property
    def _scores(self) -> dict[Method, float]:
        """Macro-F1 rests on the few rows of rare classes, so a lead in it counts for less."""
        truth, share = self.truth.dropna(), _SHARE_OF_F1[self.aim]
        sizes = truth.value_counts()
        luck = 1 - share + share / Metric("macro_f1").efficiency(Counter(truth)) ** 0.5

        def score(method: Method) -> float:
            hits = pd.Series(self.right(method), truth.index).groupby(truth).sum()
            said = self.predictions[method].reindex(truth.index).value_counts()
            f1 = (2 * hits / (sizes + said.reindex(sizes.index, fill_value=0))).mean()
            return float((1 - share) * hits.sum() + share * f1 * len(truth))

        return {method: score(method) / luck for method in self._eligible}

    @cached_property
    def rivals(self) -> list[Method]:
        """The winner, and the methods that another sample might have put first."""

        def is_near(method: Method) -> bool:
            differing = np.count_nonzero(self.right(method) - self.right(self.winner))
            behind = self._merit(self.winner) - self._merit(method)
            return bool(behind <= _COULD_HAVE_WON * np.sqrt(differing))

        return list(filter(is_near, self._eligible))

    @cached_property
    def _right(self) -> dict[Method, NDArray[np.int64]]:
        return {name: right(x, self.truth).to_numpy(int) for name, x in self.predictions.items()}

    @property
    def _eligible(self) -> list[Method]:
        return [method for method in self.predictions if method in self.eligible]
