"""A study's findings in words. Each sentence says only what the finding's numbers show."""

from collections.abc import Callable
from typing import Any

from sweep.questions.run.findings import caveats, cross_validation, data_quality, noise_comparison
from sweep.questions.run.findings.model_comparison import Ranking
from sweep.questions.run.findings.noise_loss import NoiseLoss
from sweep.questions.run.findings.remedies import (
    CheckerKnowsOnlyAddedNoise,
    NothingToCompareWith,
    RemedyEffects,
)
from sweep.questions.run.findings.summary import Finding
from sweep.questions.run.report.sentences import remedies, scores, trust

_WORDINGS: dict[type, Callable[[Any], str]] = {
    RemedyEffects: remedies.effects,
    NothingToCompareWith: remedies.nothing_to_compare_with,
    CheckerKnowsOnlyAddedNoise: remedies.limit_of_checker,
    Ranking: scores.ranking,
    NoiseLoss: scores.noise_loss,
    noise_comparison.WorstNoise: scores.worst_noise,
    noise_comparison.CostOfWrongLabels: scores.cost_of_wrong_labels,
    cross_validation.CrossValidationError: trust.cross_validation_error,
    cross_validation.CrossValidationChoice: trust.cross_validation_choice,
    data_quality.Overlap: trust.overlap,
    data_quality.RepeatedTexts: trust.repeated_texts,
    data_quality.WrongLabels: trust.wrong_labels,
    data_quality.Baseline: trust.baseline,
    caveats.ModelWarning: trust.model_warning,
    caveats.MissingScores: trust.missing_scores,
    caveats.NotTrained: trust.not_trained,
    caveats.NoRanking: trust.no_ranking,
    caveats.OneSeed: trust.one_seed,
    caveats.GivenLabels: trust.given_labels,
}


def in_words(finding: Finding) -> str:
    """Say one finding in a sentence or a few."""
    return _WORDINGS[type(finding)](finding)
