"""An audit's figures, from the predictions of its cells and the rows that a person checked."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from sweep.checking.answers import Answers
from sweep.checking.copying import JudgedLabels
from sweep.checking.estimates import contradicted
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.rounds import Checking
from sweep.questions.audit import estimates
from sweep.questions.audit.estimates import Predictions, class_figures, label_pairs
from sweep.questions.audit.record import Accuracy, AfterFixes, Baseline, Figures, Sign
from sweep.questions.audit.signs import signs_of
from sweep.questions.audit.sources import sources_of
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
        return cls(file.usable["label"], {name: x["predicted"] for name, x in by_row.items()})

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
    data, answers = checking.data, checking.answers
    signs = signs_of(data, next(iter(given.predictions.values()))[data.usable.index])
    figures = figures_of(given, columns, answers.truth, answers.judged, signs)
    more: dict[str, object] = {
        "unlabelled": len(data.audited_rows) - figures.rows or None,
        "agreement": answers.agreement,
        "sources": sources_of(answers),
    }
    if fixed:
        more["after_fixes"] = _after_fixes(given, fixed, answers)
    return figures.model_copy(update=more)


def figures_of(
    given: OutOfFold,
    columns: Predictions,
    checked: pd.Series | None,
    judged: JudgedLabels,
    signs: tuple[Sign, ...],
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
        "label_error_rate": judged.error_rate(),
        "label_pairs": label_pairs(judged.before_copying, checked),
        "check": estimates.progress(checked, first.true_accuracy),
        "comparisons": estimates.comparisons(given.predictions, checked),
        "classes": {name: class_figures(x, checked) for name, x in given.predictions.items()},
        "classes_not_checked": len(set(given.labels.unique()) - set(checked)),
    }
    return figures.model_copy(update=on_sample)


def _after_fixes(given: OutOfFold, fixed: OutOfFold, answers: Answers) -> AfterFixes:
    """Compare the labels and the models before and after a person's fixes."""
    checked, judged = answers.truth, answers.judged
    found = AfterFixes(changed=len(answers.changes), models=fixed.accuracies(checked))
    if checked is None:
        return found
    pairs = [
        {"before": given.predictions[model], "after": after}
        for model, after in fixed.predictions.items()
    ]
    on_sample = {
        "contradicted": len(contradicted(judged.before_copying, answers.fixes, checked)),
        "label_error_rate": judged.error_rate(answers.changes, answers.fixes),
        "comparisons": dict(zip(fixed.predictions, estimates.compare(pairs, checked), strict=True)),
    }
    return found.model_copy(update=on_sample)


def _baseline(labels: pd.Series, checked: pd.Series | None) -> Baseline:
    commonest = labels.mode().iloc[0]
    rows = labels.index if checked is None else labels.index.union(checked.index)
    guesses = pd.Series(commonest, rows, dtype="str")
    return Baseline(label=commonest, **dict(estimates.accuracy(guesses, labels, checked)))
