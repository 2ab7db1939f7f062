"""All the findings on one dataset, in the order in which they are told."""

from dataclasses import dataclass

from sweep.questions.run.dataset import DatasetResults
from sweep.questions.run.findings import caveats, data_quality
from sweep.questions.run.findings.cross_validation import (
    CrossValidationChoice,
    CrossValidationError,
    cross_validation,
)
from sweep.questions.run.findings.model_comparison import Ranking, rankings
from sweep.questions.run.findings.noise_comparison import (
    CostOfWrongLabels,
    WorstNoise,
    noise_comparisons,
)
from sweep.questions.run.findings.noise_loss import NoiseLoss, losses
from sweep.questions.run.findings.remedies import (
    CheckerKnowsOnlyAddedNoise,
    NothingToCompareWith,
    RemedyEffects,
    limit_of_checker,
    remedy_effects,
)

Finding = (
    data_quality.Overlap
    | caveats.ModelWarning
    | caveats.MissingScores
    | caveats.NotTrained
    | data_quality.WrongLabels
    | RemedyEffects
    | NothingToCompareWith
    | CheckerKnowsOnlyAddedNoise
    | Ranking
    | caveats.NoRanking
    | data_quality.Baseline
    | NoiseLoss
    | WorstNoise
    | CostOfWrongLabels
    | CrossValidationError
    | CrossValidationChoice
    | data_quality.RepeatedTexts
    | caveats.OneSeed
    | caveats.GivenLabels
)


@dataclass(frozen=True)
class DatasetSummary:
    """One dataset's findings, and the figures of its rows in the report's tables."""

    findings: tuple[Finding, ...]
    rankings: tuple[Ranking, ...]  # in every scenario
    losses: tuple[NoiseLoss, ...]
    remedies: tuple[RemedyEffects, ...]
    baseline: float | None  # the test accuracy of always guessing the commonest class
    sampling_errors: tuple[float, float]  # of the best clean accuracy, and of 0.5


def summarise(data: DatasetResults) -> DatasetSummary:
    """Make the findings. Those that put the scores in doubt come first."""
    ranked, lost = tuple(rankings(data)), tuple(losses(data))
    baselines = tuple(data_quality.baseline(data))
    remedies = tuple(remedy_effects(data))
    # A further scenario's ranking is told only if another model is first in it.
    further = [each for each in ranked[1:] if each.models[0].model != ranked[0].models[0].model]
    findings: list[Finding] = [
        *data_quality.overlap(data),
        *caveats.model_warnings(data),
        *caveats.missing_scores(data),
        *[caveats.NotTrained(data.existing_models)] * bool(data.existing_models),
        *data_quality.wrong_labels(data),
        *remedies,
        *limit_of_checker(data),
        *ranked[:1],
        *further,
        *[caveats.NoRanking()] * (data.has_honest_scores and not ranked),
        *baselines,
        *(each.without_remedies() for each in lost),
        *noise_comparisons(data),
        *cross_validation(data),
        *data_quality.repeated_texts(data),
        *caveats.one_seed(data),
        *[caveats.GivenLabels()] * (not data.has_true_labels),
    ]
    clean = data.rows.loc[data.rows["evaluation"] == "clean", "accuracy"].dropna()
    best = max(clean, default=0.5)
    return DatasetSummary(
        findings=tuple(findings),
        rankings=ranked,
        losses=lost,
        remedies=tuple(each for each in remedies if isinstance(each, RemedyEffects)),
        baseline=baselines[0].accuracy if baselines else None,
        sampling_errors=(data.sampling_error(best), data.sampling_error(0.5)),
    )
