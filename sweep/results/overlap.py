"""Scores on the test texts that are not in the training set, which no model has memorised."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sweep.store.copies import copy_hashes
from sweep.store.plans import Plan
from sweep.store.records import Corpus
from sweep.store.store import Store


def unseen_accuracies(plan: Plan, store: Store) -> dict[str, float | None]:
    """By a score's key, for the datasets whose test texts overlap their training texts.

    The accuracy is None where no unseen text is left.
    """
    found: dict[str, float | None] = {}
    for name, corpus in plan.corpora.items():
        if not corpus.seen_test_rows:
            continue
        evaluations = (e for cell in plan.cells if cell.dataset == name for e in cell.evaluations)
        keys = {each.scores[0] for each in evaluations if each.test_set} & store.scores.keys()
        unseen = _unseen_ids(corpus, store)
        for key in keys:
            rows = store.predictions([key], ["label", "predicted"])
            rows = rows.filter(pc.is_in(rows["id"], unseen))
            found[key] = pc.mean(pc.equal(rows["label"], rows["predicted"])).as_py()
    return found


def _unseen_ids(corpus: Corpus, store: Store) -> pa.ChunkedArray:
    """Read the training set a shard at a time, since it may be far larger than the test set."""
    test = store.documents(corpus.test.key)
    hashes, is_seen = copy_hashes(test["text"]), np.zeros(len(test), bool)
    for number in range(store.sets[corpus.train.key].shards):
        is_seen |= np.isin(hashes, copy_hashes(store.shard(corpus.train.key, number)["text"]))
    return test["id"].filter(~is_seen)
