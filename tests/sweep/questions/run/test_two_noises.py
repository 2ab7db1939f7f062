"""Training noise against test noise, and crossed noises, on results whose truth is known."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from sweep.questions.run.findings.two_noises import Contrast, Interaction, Transfer
from sweep.store.plans import Cell
from tests.sweep.questions.run.made_up import made_up

EMPTY = made_up({("svm", "flip", 0, "clean"): [0.9]})
RECIPE = Cell.model_construct(parameters={"noise.parts": [{"kind": "flip"}, {"level": 0}]})
EXCESS = (-1, 1, 1, -1)
SIZES = [(100, 3, 0), (1000, 3, 0.03), (1000, 2, 0.03), (5000, 5, 0.002)]  # rows, seeds, spread
CORNERS = [(0.0, 0.0), (0.3, 0.0), (0.0, 0.1), (0.3, 0.1)]


def fits(difficulty, truth, rng, seeds, spread):
    """Which texts each seed gets right. Some are luck, for all seeds or for one of them."""

    def in_part_anew(values):
        return np.where(rng.random(len(values)) < 0.1, rng.random(len(values)), values)

    lasting = in_part_anew(difficulty)
    return [1.0 * (in_part_anew(lasting) < truth + rng.normal(0, spread)) for _ in range(seeds)]


def simulated(places, truths, rng, documents=4000, seeds=3, **fields):
    difficulty, rows, right = rng.random(documents), [], {}
    for place, truth in zip(places, truths, strict=True):
        for seed, own in enumerate(fits(difficulty, truth, rng, seeds, spread=0.002)):
            right[key := str(len(right))] = own
            rows.append(place | {"seed": seed, "score_keys": key, "score": own.mean()})
    table = pd.DataFrame(rows).assign(model="svm", model_alone="svm", baseline=0.3)
    return replace(EMPTY, all_rows=table, score_by_text=right.get, **fields)


def crossed(truths, seed=0, **sizes):
    usual = {"noise_alone": "both", "evaluation": "clean", "test_level": np.nan, "cell": RECIPE}
    places = [
        usual | {"level": x, "noise.typos.level": y, "noise": f"both {y}"} for x, y in CORNERS
    ]
    fields = {"axes": ("noise.typos.level",)}
    [found] = Interaction.find(
        simulated(places, truths, np.random.default_rng(seed), **sizes, **fields)
    )
    return found


def transfer(truths, **sizes):
    trained = [("typos", 0.0), ("typos", 0.1), ("ocr", 0.1), ("flip", 0.1)]
    usual = {"evaluation": "noisy", "test_noise": "ocr", "test_level": 0.2}
    places = [usual | {"noise": noise, "level": level} for noise, level in trained]
    places.append(places[0] | {"evaluation": "clean", "test_noise": None, "test_level": np.nan})
    [found] = Transfer.find(simulated(places, (*truths, 0.9), np.random.default_rng(0), **sizes))
    return found


@pytest.mark.parametrize(
    ("truths", "sizes", "verdict"),
    [
        ((0.9, 0.8, 0.85, 0.65), {}, "points more than the sum"),
        ((0.9, 0.8, 0.8, 0.78), {}, "points less than the sum"),
        ((0.9, 0.5, 0.5, 0.4), {}, "would have left it below guessing"),
        ((0.9, 0.7, 0.75, 0.55), {"seeds": 5}, "The harms add up"),
        ((0.9, 0.8, 0.85, 0.75), {"documents": 200}, "cannot tell whether the harms add up"),
        ((0.9, 0.8, 0.85, 0.65), {"seeds": 1}, "is not tested"),
    ],
)
def test_crossed_noises_get_the_verdict_that_their_truth_has(truths, sizes, verdict):
    found = crossed(truths, **sizes)
    assert verdict in found.sentence()
    assert found.harms == pytest.approx([truths[0] - x for x in truths[1:]], abs=0.05)
    assert "to flip at 0.3" in found.sentence()


def test_a_noise_that_raises_the_score_is_not_called_a_loss():
    assert "svm goes from " in crossed((0.8, 0.85, 0.7, 0.7), documents=1000).sentence()


def test_the_matrix_tells_what_each_training_noise_does_under_a_test_noise():
    found = transfer((0.7, 0.7, 0.8, 0.6))
    assert {x: gain.sign for x, gain in found.gains["ocr at 0.2"].items()} == {
        "typos at 0.1": 0,
        "ocr at 0.1": 1,
        "flip at 0.1": -1,
    }
    said = found.sentence()
    assert said.startswith("Tested under ocr at 0.2, svm scores 70.")
    for part in ("ocr at 0.1 adds", "typos at 0.1 has no proven effect", "flip at 0.1 costs"):
        assert part in said
    assert "% on clean text and 70." in found.headline()
    assert "Under ocr at 0.2, training with ocr at 0.1 adds" in found.headline()
    assert found.curves == {"ocr": pytest.approx({0: 0.9, 0.2: 0.7}, abs=0.02)}  # for MLflow
    assert [row[2] for row in Transfer.table({"d": [found]}).rows][:2] == [
        "no added noise",
        "typos at 0.1",
    ]


def false_claims(studies, documents, seeds, spread):
    """The share of studies with a false claim. "They add up" is false just beyond its limit."""
    rng, found = np.random.default_rng(0), Counter()

    def contrast(weights, truths, tests=1):
        difficulty = rng.random(documents)
        right = [fits(difficulty, truth, rng, seeds, spread) for truth in truths]
        data = replace(EMPTY, score_by_text=lambda key: right[key[0]][key[1]])
        keys = ([(n, seed) for seed in range(seeds)] for n in range(len(truths)))
        rows = ({"seed": range(seeds), "score_keys": own} for own in keys)
        return Contrast.of(data, list(zip(weights, rows, strict=True)), tests)

    for _ in range(studies):
        gains = [contrast((1, -1), (0.7, 0.7), tests=4) for _ in range(4)]
        found["one of four noises helps or harms"] += any(gain.sign for gain in gains)
        found["the harms do not add up"] += bool(contrast(EXCESS, (0.9, 0.8, 0.85, 0.75)).sign)
        excess = contrast(EXCESS, (0.9, 0.7, 0.75, 0.514))
        found["the harms add up"] += Interaction(None, excess, 0.3, "accuracy", {}).adds_up
    return {claim: count / studies for claim, count in found.items()}


@pytest.mark.parametrize("sizes", SIZES[:2])
def test_claims_on_two_noises_are_seldom_false(sizes):
    assert max(false_claims(100, *sizes).values()) <= binom.ppf(0.95, 100, 0.05) / 100
