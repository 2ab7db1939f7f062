"""Which classes lose most to a kind of noise."""

from collections.abc import Mapping
from dataclasses import dataclass

from sweep.questions.run.curves import Curves
from sweep.stats.confusion import Confusion
from sweep.store.records import StoredScore


@dataclass(frozen=True)
class RecallLoss:
    """The share of one class's test rows that is found, at level 0 and at the highest level."""

    name: str
    level: float
    documents: int
    before: float
    after: float


def recalls_lost(curves: Curves, noise: str, scores: Mapping[str, StoredScore]) -> list[RecallLoss]:
    """Pool all models and seeds with a whole curve. The class that loses most comes first."""
    if noise not in curves.noises_with_a_start:
        return []
    runs, highest = curves.of_noise(noise).complete.index, curves.levels[noise][-1]
    before, after = (
        Confusion.pooled(scores[curves.score_keys[model, noise, x, seed]] for model, seed in runs)
        for x in (0.0, highest)
    )
    found = (
        RecallLoss(
            name=name,
            level=highest,
            documents=count // len(runs),
            before=before.counts[name, name] / count,
            after=after.counts[name, name] / count,
        )
        for name, count in before.sizes.items()
    )
    lost = (each for each in found if each.after < each.before)
    return sorted(lost, key=lambda each: each.after - each.before)
