"""What a study found on one dataset. One finding is one class, as `base.py` describes."""

from sweep.questions.run.findings import (
    ablation,
    cross_validation,
    noise,
    other_metric,
    precision,
    ranking,
    remedies,
    robustness,
    trust,
    tuning,
    two_noises,
    worth,
)
from sweep.questions.run.findings.base import Finding

# Among findings of one rank, the earlier is told first. So the answer is that to the most
# particular question that the study's shape asks.
FINDINGS: tuple[type[Finding], ...] = (
    trust.Overlap,
    trust.ModelWarning,
    trust.MissingScores,
    trust.NotTrained,
    precision.StoppedShort,
    worth.Worth,
    worth.WorthLimit,
    other_metric.OtherWinner,
    remedies.BestRemedy,
    remedies.RemedyEffects,
    remedies.RemedyLimit,
    two_noises.Transfer,
    two_noises.Interaction,
    tuning.Tuning,
    tuning.TuningCost,
    ranking.Ranking,
    robustness.Robustness,
    ranking.Baseline,
    noise.NoiseLoss,
    noise.NoiseComparison,
    ablation.Ablation,
    cross_validation.CrossValidationScores,
    cross_validation.CrossValidationError,
    cross_validation.CrossValidationChoice,
    cross_validation.RepeatedTexts,
    trust.WrongLabels,
    precision.OneSample,
    trust.Limit,
)
