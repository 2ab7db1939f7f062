from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_predict
from sklearn.svm import LinearSVC

import noise
from tests.support import tickets

CORPORA = {
    "two": lambda: tickets(6000, classes="ab"),
    "many": lambda: tickets(6000, classes=[f"c{n}" for n in range(120)]),
    "rare": lambda: tickets(6000, classes=["big"] * 997 + ["x", "y", "z"]),
    "alike": lambda: tickets(6000).assign(text="the same"),
    "above the sample": lambda: tickets(30_000),
}


@cache
def prepared(corpus):
    frame = CORPORA[corpus]()
    return frame, noise.prepare(pa.table(frame))


def noised(frame, kind, level, **options):
    return noise.apply(pa.table(frame), kind, level=level, **options).to_pandas()


def errors(rows):
    return rows[rows["label"] != rows["true_label"]]


@pytest.mark.parametrize("kind", ["flip", "confusable", "systematic"])
@pytest.mark.parametrize("corpus", CORPORA)
def test_the_level_is_the_share_made_wrong(kind, corpus):
    frame, context = prepared(corpus)
    for seed, level in enumerate((0.02, 0.3, 0.8, 1)):
        rows = noised(frame, kind, level, seed=seed, context=context)
        assert len(errors(rows)) / len(rows) == pytest.approx(level, abs=0.03 * level**0.5)
        assert set(rows["label"]) <= set(frame["label"])
        assert list(rows["text"]) == list(frame["text"])


def test_a_flip_is_even_over_the_other_classes():
    pairs = Counter(map(tuple, noised(tickets(9000), "flip", 1)[["true_label", "label"]].values))
    assert list(pairs.values()) == pytest.approx([1500] * 6, abs=100)


def test_confusion_goes_mostly_to_the_class_that_shares_words():
    frame = tickets(3000, classes="abcdef")
    frame["text"] += frame["label"].map({"a": " xa xb", "d": " xa xb"}).fillna("")
    wrong = noised(frame, "confusable", 1).query("true_label == 'a'")["label"].value_counts()
    assert (wrong.index[0], len(wrong)) == ("d", 3)
    assert wrong["d"] / 500 == pytest.approx(4 / 7, abs=0.06)


def test_a_given_matrix_is_followed_without_its_diagonal():
    matrix = {"bug": {"bug": 90, "billing": 3, "delivery": 1}, "billing": {"bug": 1, "delivery": 0}}
    wrong = errors(noised(tickets(9000), "confusable", 0.5, matrix=matrix)).groupby("true_label")
    assert set(wrong.get_group("billing")["label"]) == {"bug"}
    assert (wrong.get_group("bug")["label"] == "billing").mean() == pytest.approx(0.75, abs=0.04)
    with pytest.raises(ValueError, match='names "bugs"'):
        noised(tickets(), "confusable", 0.5, matrix={"bugs": {"billing": 1}})


def test_a_model_learns_systematic_errors_and_not_random_ones(real_data):
    frame = pd.read_parquet(real_data("rutweets-sample.parquet"), columns=["text", "label"])
    features = TfidfVectorizer().fit_transform(frame["text"])

    def dirty_minus_true(kind):
        rows = noised(frame, kind, 0.3)
        predicted = cross_val_predict(LinearSVC(), features, rows["label"])
        return np.mean(predicted == rows["label"]) - np.mean(predicted == rows["true_label"])

    assert dirty_minus_true("flip") < 0 < dirty_minus_true("systematic")


def test_a_recipe_gives_each_part_its_share_and_the_draws_that_it_has_alone():
    frame, parts = prepared("two")[0], [{"kind": "flip", "share": 0.5}, {"kind": "systematic"}]
    parts.insert(0, {"kind": "insert", "share": 0.1, "alphabet": "#"})
    mixed = noised(frame, "recipe", 0.4, parts=parts)
    assert list(mixed["text"]) == noise.corrupt(frame["text"], "insert", level=0.04, alphabet="#")
    alone = (errors(noised(frame, *each)).index for each in (("flip", 0.2), ("systematic", 0.4)))
    assert set(errors(mixed).index) == set().union(*alone)
    with pytest.raises(ValueError, match="twice"):
        noised(frame, "recipe", 0.4, parts=[{"kind": "truncate"}, {"kind": "historical"}])
