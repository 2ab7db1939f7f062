"""An audit's figures, from the predictions of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from sweep.analysis import audit_estimates as estimates
from sweep.analysis.audit_estimates import Predictions
from sweep.store.audits import Accuracy, AfterFixes, Figures, Sign
from sweep.store.plans import Plan
from sweep.store.store import Store


@dataclass(frozen=True)
class OutOfFold:
    """Each prediction is by a model that has seen neither that row nor a copy of its text."""

    labels: pd.Series  # that the models were trained on, by row
    predictions: Predictions

    @classmethod
    def read(
        cls, plan: Plan, dataset: str, labels: pd.Series, models: Sequence[str], store: Store
    ) -> "OutOfFold":
        keys = {cell.model: cell.score_keys for cell in plan.cells if cell.dataset == dataset}
        tables = {model: store.predictions(keys[model], ["predicted"]) for model in models}
        by_row = {name: each.to_pandas().set_index("id") for name, each in tables.items()}
        return cls(labels, {name: each["predicted"] for name, each in by_row.items()})

    def accuracies(self, checked: pd.Series | None) -> dict[str, Accuracy]:
        return {
            model: estimates.accuracy(predicted, self.labels, checked)
            for model, predicted in self.predictions.items()
        }


def figures_of(
    given: OutOfFold, fixed: OutOfFold | None, checked: pd.Series | None, signs: tuple[Sign, ...]
) -> Figures:
    models = given.accuracies(checked)
    first = next(iter(models.values()))
    figures = Figures(
        **dict(first),
        rows=len(given.labels),
        models=models,
        signs=signs,
        after_fixes=_after_fixes(given, fixed, checked) if fixed else None,
    )
    if checked is None or not first.true_accuracy:
        return figures
    on_sample = {
        "label_error_rate": estimates.error_rate(given.labels, checked),
        "check": estimates.progress(checked, first.true_accuracy),
        "comparisons": estimates.comparisons(given.predictions, checked),
    }
    return figures.model_copy(update=on_sample)


def _after_fixes(given: OutOfFold, fixed: OutOfFold, checked: pd.Series | None) -> AfterFixes:
    changed, models = (given.labels != fixed.labels).sum(), fixed.accuracies(checked)
    if checked is None:
        return AfterFixes(changed=changed, models=models)
    pairs = {}
    for model, after in fixed.predictions.items():
        both = {"before": given.predictions[model], "after": after}
        [pairs[model]] = estimates.comparisons(both, checked)
    wrong = estimates.error_rate(fixed.labels, checked)
    return AfterFixes(changed=changed, models=models, label_error_rate=wrong, comparisons=pairs)
