"""cleanlab on the same rows, with the same features, final model and number of checked rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.multiannotator import get_label_quality_multiannotator
from cleanlab.rank import get_label_quality_scores
from scipy.special import softmax
from scoring import Bench

from trainables.model import Training
from trainables.models import MODELS
from trainables.remedies.out_of_fold import out_of_fold_scores

_CHECKED = 200
_SHARPNESS = np.geomspace(0.25, 16, 25)


@dataclass(frozen=True)
class Peers:
    """The ways of using cleanlab with one model, and two lines for reference."""

    model: str

    def records(self, bench: Bench, draw: int) -> Iterator[dict[str, object]]:
        """Give the lines of peers.csv."""
        kind = "ngram-svm" if self.model == "default" else self.model
        given = replace(bench.training(bench.rows["noisy_label"]), seed=draw)
        true = bench.training(bench.rows["label"])
        present, labels = np.unique(given.labels, return_inverse=True)
        margins = out_of_fold_scores(MODELS[kind]().resolved(), given, folds=5)[:, present]
        chances = _probabilities(np.nan_to_num(margins, neginf=-10), labels)

        def worst(quality: np.ndarray) -> np.ndarray:
            return quality.argsort().argsort() < _CHECKED

        def fixed(labels: np.ndarray, is_checked: np.ndarray) -> Training:
            return replace(given, labels=np.where(is_checked, true.labels, labels))

        is_issue = find_label_issues(labels, chances, n_jobs=1)
        is_checked = worst(get_label_quality_scores(labels, chances))
        trainings = {
            "given labels": given,
            "every label true": true,
            "cleanlab: drop its issues": given.weighted(1.0 * ~is_issue),
            "cleanlab: fix its top 200": fixed(given.labels, is_checked),
            "cleanlab: fix its top 200, drop the other issues": fixed(
                given.labels, is_checked
            ).weighted(1.0 * (is_checked | ~is_issue)),
        }
        if len((votes := bench.rows.filter(regex="^by_")).columns):
            consensus, quality = _crowdlab(votes, bench.classes[present], labels, chances)
            trainings["CROWDLAB"] = replace(given, labels=present[consensus])
            trainings["CROWDLAB: fix its top 200"] = fixed(present[consensus], worst(quality))
        for method, training in trainings.items():
            place = {"set": bench.name, "model": self.model, "draw": draw, "method": method}
            yield place | bench.fitted(kind, training)


def _crowdlab(
    votes: pd.DataFrame, classes: np.ndarray, given: np.ndarray, chances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give each row's label and its quality. A row with no vote keeps its given label."""
    numbers = votes.apply(lambda x: x.map({name: n for n, name in enumerate(classes)}))
    numbers = numbers.astype(float).dropna(how="all").dropna(how="all", axis=1)
    found = get_label_quality_multiannotator(
        numbers, chances[numbers.index], return_annotator_stats=False, verbose=False
    )["label_quality"]
    labels, quality = given.copy(), chances[np.arange(len(given)), given]
    labels[numbers.index] = found["consensus_label"]
    quality[numbers.index] = found["consensus_quality_score"]
    return labels, quality


def _probabilities(margins: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Calibrate an SVM's margins by the temperature that suits the given labels best."""
    tried = (softmax(each * margins.astype(float), axis=1) for each in _SHARPNESS)
    return max(tried, key=lambda x: np.log(x[np.arange(len(x)), labels] + 1e-12).sum())
