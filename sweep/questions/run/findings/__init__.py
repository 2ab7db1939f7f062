"""What a study found on one dataset. One finding is one class, with its numbers and its words.

To add a finding, write a class that has the two methods of `Finding`, and add it to `FINDINGS`.
The report, the terminal and Python then all say it.
"""

from collections.abc import Iterator
from typing import Protocol, Self

from sweep.questions.run.curves import DatasetResults
from sweep.questions.run.findings import ablation, cross_validation, noise, ranking, remedies, trust


class Finding(Protocol):
    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        """Give each finding of this kind that the results support. There may be none."""

    def sentence(self) -> str:
        """Say what the numbers show, and no more. It is empty if only a table shows them."""


# In the order in which they are told. Those that put the scores in doubt come first.
FINDINGS: tuple[type[Finding], ...] = (
    trust.Overlap,
    trust.ModelWarning,
    trust.MissingScores,
    trust.NotTrained,
    trust.WrongLabels,
    remedies.RemedyEffects,
    remedies.RemedyLimit,
    ranking.Ranking,
    ranking.Baseline,
    noise.NoiseLoss,
    noise.NoiseComparison,
    ablation.Ablation,
    cross_validation.CrossValidationError,
    cross_validation.CrossValidationChoice,
    cross_validation.RepeatedTexts,
    trust.Limit,
)
