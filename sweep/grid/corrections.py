"""Results that the first release stored and that are now known to be wrong.

A plan that is made today has other keys for them, so `run` computes them again. A plan that is
read from the store still points at them, so they are marked here, and no report shows them.
"""

import numpy as np
import pyarrow.compute as pc

from sweep.store.copies import copy_hashes
from sweep.store.plans import Cell, Evaluation, Plan
from sweep.store.records import REVISION, Corpus
from sweep.store.store import Store
from trainables.models import MODELS

SPLIT_COPIES = (
    "an earlier noisesweep let identical texts fall into different folds of dirty-cv-grouped"
)
MISSED_REPLICAS = "an earlier noisesweep made no duplicates of rows whose true label is missing"
MISREAD_PROBABILITIES = (
    "an earlier noisesweep misread your model's predict_proba or decision_function"
)


def corrected(plan: Plan, store: Store) -> Plan:
    """Give a stored plan with today's counts of its rows, and with its wrong results marked."""
    corpora = {name: _with_counts(corpus, store) for name, corpus in plan.corpora.items()}

    def marked(cell: Cell) -> Cell:
        corpus, is_old = corpora[cell.dataset], plan.corpora[cell.dataset].seen_test_rows is None
        evaluations = tuple(
            each.model_copy(update={"outdated": _fault(cell, each, corpus, store)})
            for each in cell.evaluations
        )
        return cell.model_copy(update={"evaluations": evaluations}) if is_old else cell

    is_old = any(corpus.seen_test_rows is None for corpus in plan.corpora.values())
    cells = tuple(map(marked, plan.cells)) if is_old else plan.cells
    return plan.model_copy(update={"corpora": corpora, "cells": cells})


def faults_in(plan: Plan, store: Store) -> list[str]:
    """Give each reason for which some of a stored plan's results are wrong."""
    reasons = (each.outdated for cell in corrected(plan, store).cells for each in cell.evaluations)
    return list(dict.fromkeys(filter(None, reasons)))


def models_with_a_new_version(earlier: Plan, plan: Plan) -> list[str]:
    """Name the models of `plan` that `earlier` ran at a lower version. Their scores stay right."""
    before, now = _model_versions(earlier), _model_versions(plan)
    return [name for (name, kind), new in now.items() if before.get((name, kind), new) < new]


def _model_versions(plan: Plan) -> dict[tuple[str, str], int]:
    """Each model's version, by its name and kind. At the first release only `svm` was above 1."""
    recorded = {(x.model, x.parameters["model.kind"]): x.model_version for x in plan.cells}
    return {key: version or (2 if key[1] == "svm" else 1) for key, version in recorded.items()}


def misread_scores(plan: Plan, store: Store) -> list[str]:
    """Give the keys of wrong scores of users' own models. Their keys could not change."""
    return [key for cell in plan.cells for key in cell.score_keys if _is_misread(cell, key, store)]


def _fault(cell: Cell, evaluation: Evaluation, corpus: Corpus, store: Store) -> str | None:
    if evaluation.name == "dirty-cv-grouped" and corpus.repeated_train_rows:
        return SPLIT_COPIES
    noised = store.sets.get(cell.train_set) if corpus.lacks_true_labels else None
    if noised and "replicated" in noised.rates:
        return MISSED_REPLICAS
    if any(_is_misread(cell, key, store) for key in evaluation.scores):
        return MISREAD_PROBABILITIES
    return None


def _is_misread(cell: Cell, key: str, store: Store) -> bool:
    """Whether the stored predictions of an own model show that its scores were misread."""
    score = (
        None if cell.parameters["model.kind"] in (*MODELS, "existing") else store.scores.get(key)
    )
    if not score or score.revision >= REVISION:
        return False
    if score.warning:
        return "disagrees with its own predict" in score.warning
    classes = len({predicted for _, predicted, _ in score.confusion})
    rows = store.predictions([key], ["predicted", "score", "label_score"])
    # Only a probability of exactly 0 gave the other class, so only 0s and 1s were read rightly.
    above_zero = rows.filter(pc.field("score") != 0)
    were_right = classes == 2 and pc.all(pc.equal(above_zero["score"], 1)).as_py()
    if were_right:
        return False
    if len(above_zero) < len(rows) and not pc.any(pc.less(rows["label_score"], 0)).as_py():
        return True  # Likelihoods were too small for 32 bits, so that every class had 0.
    if classes > 2 or len(above_zero["predicted"].unique()) > 1:
        return False
    # One column from 0 to 1 was given to both classes, as it was or with its sign turned.
    return bool(pc.all(pc.equal(pc.abs(rows["label_score"]), rows["score"])).as_py())


def _with_counts(corpus: Corpus, store: Store) -> Corpus:
    """Count from the stored rows what the first release did not record."""
    is_counted = corpus.seen_test_rows is not None or corpus.split == "none"
    if is_counted or not all(part.key in store.sets for part in (corpus.train, corpus.test)):
        return corpus
    train, test = (store.documents(part.key) for part in (corpus.train, corpus.test))
    trained, tested = copy_hashes(train["text"]), copy_hashes(test["text"])
    counts: dict[str, float | None] = {
        "seen_test_rows": int(np.isin(tested, trained).sum()),
        "repeated_train_rows": len(train) - len(np.unique(trained)),
        "repeated_test_rows": len(test) - len(np.unique(tested)),
    }
    if corpus.wrong_labels is not None:
        counts["known_true_labels"] = len(train) - train["true_label"].null_count
        counts["wrong_labels"] = pc.mean(pc.not_equal(train["label"], train["true_label"])).as_py()
    return corpus.model_copy(update=counts)
