"""cleanlab on the same rows, with the same features, final model and number of checked rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from scipy.special import softmax
from scoring import Bench

from trainables.models import MODELS
from trainables.remedies.out_of_fold import out_of_fold_scores

_CHECKED = 200
_SHARPNESS = np.geomspace(0.25, 16, 25)


def peer_records(bench: Bench, model: str, draw: int) -> Iterator[dict[str, object]]:
    """Give a line of peers.csv for each way of using cleanlab, and two for reference."""
    kind = "ngram-svm" if model == "default" else model
    given = replace(bench.training(bench.rows["noisy_label"]), seed=draw)
    true = bench.training(bench.rows["label"])
    present, labels = np.unique(given.labels, return_inverse=True)
    margins = out_of_fold_scores(MODELS[kind]().resolved(), given, folds=5)[:, present]
    chances = _probabilities(np.nan_to_num(margins, neginf=-10), labels)

    is_issue = find_label_issues(labels, chances, n_jobs=1)
    worst = get_label_quality_scores(labels, chances).argsort()[:_CHECKED]
    is_checked = np.isin(np.arange(len(labels)), worst)
    fixed = replace(given, labels=np.where(is_checked, true.labels, given.labels))
    trainings = {
        "cleanlab: drop its issues": given.weighted(1.0 * ~is_issue),
        "cleanlab: fix its top 200": fixed,
        "cleanlab: fix its top 200, drop the other issues": fixed.weighted(
            1.0 * (is_checked | ~is_issue)
        ),
    }
    if not draw:
        trainings |= {"given labels": given, "every label true": true}
    for method, training in trainings.items():
        place = {"set": bench.name, "model": model, "draw": draw, "method": method}
        yield place | bench.fitted(kind, training)


def _probabilities(margins: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Calibrate an SVM's margins by the temperature that suits the given labels best."""
    tried = (softmax(each * margins.astype(float), axis=1) for each in _SHARPNESS)
    return max(tried, key=lambda x: np.log(x[np.arange(len(x)), labels] + 1e-12).sum())
