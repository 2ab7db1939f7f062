"""An audit's figures, from the predictions of its cells and the rows that a person checked."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from sweep.checking.answers import as_series
from sweep.checking.estimates import contradicted, error_rate, error_rate_after
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.rounds import Checking
from sweep.questions.audit import estimates
from sweep.questions.audit.estimates import Predictions, class_figures, label_pairs
from sweep.questions.audit.record import Accuracy, AfterFixes, Baseline, Figures, Sign
from sweep.questions.audit.signs import signs_of
from sweep.store.plans import Plan
from sweep.store.store import Store


@dataclass(frozen=True)
class OutOfFold:
    """Labels, and predictions by models that have seen neither that row nor a copy of its text."""

    labels: pd.Series  # that the models were trained on, by row
    predictions: Predictions

    @classmethod
    def read(
        cls, plan: Plan, dataset: str, file: LabelledFile, models: Sequence[str], store: Store
    ) -> "OutOfFold":
        """Read the predictions of `models` for one version of the file."""
        keys = {cell.model: cell.score_keys for cell in plan.cells if cell.dataset == dataset}
        by_row = {model: file.predictions(store, keys[model], "predicted") for model in models}
        labels = file.usable["label"]
        return cls(labels, {name: each["predicted"][labels.index] for name, each in by_row.items()})

    def of_rows(self, rows: pd.Index) -> "OutOfFold":
        return OutOfFold(self.labels[rows], {name: x[rows] for name, x in self.predictions.items()})

    def accuracies(self, checked: pd.Series | None) -> dict[str, Accuracy]:
        """Score each model against the labels and, if there are any, the checked rows."""
        return {
            model: estimates.accuracy(predicted, self.labels, checked)
            for model, predicted in self.predictions.items()
        }


def audit_figures(
    checking: Checking, columns: Predictions, given: OutOfFold, fixed: OutOfFold | None = None
) -> Figures:
    """Compute all figures. `columns` holds the file's own predictions."""
    data, checked = checking.data, checking.truth
    signs = signs_of(data, next(iter(given.predictions.values())))
    given, after = given.of_rows(data.audited_rows), None
    if fixed:
        fixed = fixed.of_rows(fixed.labels.index.difference(data.answered))
        fixes = as_series(checking.answers.fixes)
        after = after_fixes(given, fixed, fixes, checking.changes, checked)
    figures = figures_of(given, columns, checked, signs)
    return figures.model_copy(update={"after_fixes": after, "left_out": len(data.answered) or None})


def figures_of(
    given: OutOfFold, columns: Predictions, checked: pd.Series | None, signs: tuple[Sign, ...]
) -> Figures:
    """Compute the figures for the given labels."""
    columns = {x + " (column)" * (x in given.predictions): each for x, each in columns.items()}
    given = OutOfFold(given.labels, {**columns, **given.predictions})
    models = given.accuracies(checked)
    first = next(iter(models.values()))
    figures = Figures(
        **dict(first),
        rows=len(given.labels),
        models=models,
        prediction_columns=tuple(columns),
        baseline=_baseline(given.labels, checked),
        signs=signs,
    )
    if checked is None or not first.true_accuracy:
        return figures
    on_sample = {
        "label_error_rate": error_rate(given.labels, checked),
        "check": estimates.progress(checked, first.true_accuracy),
        "comparisons": estimates.comparisons(given.predictions, checked),
        "label_pairs": label_pairs(given.labels, checked),
        "classes": {name: class_figures(x, checked) for name, x in given.predictions.items()},
        "classes_not_checked": len(set(given.labels.unique()) - set(checked)),
    }
    return figures.model_copy(update=on_sample)


def after_fixes(
    given: OutOfFold,
    fixed: OutOfFold,
    fixes: pd.Series,
    changes: pd.Series,
    checked: pd.Series | None,
) -> AfterFixes:
    """Compare the labels and the models before and after a person's fixes.

    `fixes` holds the labels by row as they were handed in, and `changes` those that were applied.
    """
    found = AfterFixes(changed=len(changes), contradicted=0, models=fixed.accuracies(checked))
    if checked is None:
        return found
    pairs = [
        {"before": given.predictions[model], "after": after}
        for model, after in fixed.predictions.items()
    ]
    wrong_fixes = contradicted(given.labels, fixes, checked)
    labels = fixed.labels.mask(fixed.labels.index.isin(changes.index), changes)
    labels = labels.reindex(labels.index.union(given.labels.index))
    on_sample = {
        "contradicted": len(wrong_fixes),
        "label_error_rate": error_rate_after(given.labels, labels, wrong_fixes, checked),
        "comparisons": dict(zip(fixed.predictions, estimates.compare(pairs, checked), strict=True)),
    }
    return found.model_copy(update=on_sample)


def _baseline(labels: pd.Series, checked: pd.Series | None) -> Baseline:
    commonest = labels.mode().iloc[0]
    guesses = pd.Series(commonest, labels.index, dtype="str")
    return Baseline(label=commonest, **dict(estimates.accuracy(guesses, labels, checked)))
