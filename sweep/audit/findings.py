"""An audit's figures, from the predictions of its cells."""

from dataclasses import dataclass

import pandas as pd

from sweep.audit import estimates
from sweep.audit.data import Data
from sweep.audit.estimates import Predictions
from sweep.audit.signs import signs_of
from sweep.store.audits import Accuracy, AfterFixes, Figures


@dataclass(frozen=True)
class Scored:
    """Each prediction is by a model that has seen neither that row nor a copy of its text."""

    data: Data
    predictions: Predictions

    @property
    def labels(self) -> pd.Series:
        return self.data.usable["label"]

    def accuracies(self, checked: pd.Series | None) -> dict[str, Accuracy]:
        return {
            model: estimates.accuracy(predicted, self.labels, checked)
            for model, predicted in self.predictions.items()
        }


def figures_of(given: Scored, fixed: Scored | None, checked: pd.Series | None) -> Figures:
    models = given.accuracies(checked)
    name, first = next(iter(models.items()))
    figures = Figures(
        **dict(first),
        rows=len(given.labels),
        models=models,
        signs=signs_of(given.data, given.predictions[name]),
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


def _after_fixes(given: Scored, fixed: Scored, checked: pd.Series | None) -> AfterFixes:
    changed, models = (given.labels != fixed.labels).sum(), fixed.accuracies(checked)
    if checked is None:
        return AfterFixes(changed=changed, models=models)
    pairs = {}
    for model, after in fixed.predictions.items():
        both = {"before": given.predictions[model], "after": after}
        [pairs[model]] = estimates.comparisons(both, checked)
    wrong = estimates.error_rate(fixed.labels, checked)
    return AfterFixes(changed=changed, models=models, label_error_rate=wrong, comparisons=pairs)
