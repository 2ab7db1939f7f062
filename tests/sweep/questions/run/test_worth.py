"""What a dirty row is worth, on learning curves whose answer is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reports.claims.worth import CASES, misses
from sweep.questions.run.findings.worth import Worth, WorthLimit
from sweep.stats.worth import clean_rows_worth
from sweep.wording import TRAIN_SIZE
from tests.sweep.questions.run.made_up import made_up

DOCUMENTS = 4000
CLEAN = {250: 0.6, 1000: 0.7, 4000: 0.8}


def study(by_curve, seeds=2, own_noise=None, **corpus):
    """From {(remedy, level): {size: accuracy}} of the model svm under flip."""
    rows = pd.DataFrame(
        {"model": "svm" if remedy == "none" else f"svm + {remedy}", "remedy": remedy}
        | {"level": level, TRAIN_SIZE: size, "seed": seed, "score": score, "score_keys": str(score)}
        | {"rate_wrong_labels": level or own_noise}
        for (remedy, level), curve in by_curve.items()
        for size, score in curve.items()
        for seed in range(seeds)
    ).assign(model_alone="svm", noise="flip", evaluation="clean")
    return replace(
        made_up({("svm", "flip", 0, "clean"): [0.5]}, DOCUMENTS, wrong_labels=own_noise, **corpus),
        all_rows=rows.astype({"rate_wrong_labels": float}),
        score_by_text=lambda key: 1.0 * (np.arange(DOCUMENTS) < round(float(key) * DOCUMENTS)),
        axes=(TRAIN_SIZE,),
    )


def said(data):
    return " ".join(each.sentence() for kind in (Worth, WorthLimit) for each in kind.find(data))


@pytest.mark.parametrize(
    ("clean", "dirty", "seeds", "words", "figures"),
    [
        (CLEAN, 0.65, 2, "about 500 clean ones (95% interval: 370 to 670).", [500, 375, 663]),
        (CLEAN, 0.5, 2, "fewer than 250 clean ones.", [0, 0, 250]),
        (CLEAN, 0.85, 2, "more than 4,000 clean ones.", [0, 4000, 0]),
        (CLEAN, 0.8, 2, "about 4,000 clean ones (at least 3,800).", [4000, 3883, 0]),
        (CLEAN, 0.65, 1, "about 500 clean ones (on one seed).", [500, 0, 0]),
        (CLEAN, 0.5, 1, "fewer than 250 clean ones (on one seed).", [0, 0, 0]),
        (dict.fromkeys(CLEAN, 0.7), 0.7, 2, "an unknown number of clean ones. From 250 to 4,000 rows, the score rises too little for 2 seeds to tell.", [0, 0, 0]),
    ],
)  # fmt: skip
def test_dirty_rows_are_placed_on_the_clean_curve_and_never_beyond_it(
    clean, dirty, seeds, words, figures
):
    data = study({("none", 0): clean, ("none", 0.2): {4000: dirty}}, seeds)
    opening = "For svm, 4,000 rows with 20% of the labels made wrong by flip are worth "
    assert said(data) == opening + words
    [row] = Worth.csv({"d": list(Worth.find(data))}).fillna(0).to_numpy().tolist()
    assert row[:5] == ["d", "svm", "flip", 0.2, 4000]
    assert row[5:8] == pytest.approx(figures, rel=0.02)


def test_the_figure_marks_the_clean_rows_that_score_the_same():
    [found] = Worth.find(study({("none", 0): CLEAN, ("none", 0.2): {250: 0.5, 4000: 0.65}}))
    [mark] = found.figure().figure.axes[0].texts
    assert (mark.get_text(), *mark.xy) == ("500", pytest.approx(500, rel=0.01), 0.65)


def test_a_curve_that_crosses_the_dirty_score_twice_has_both_crossings_in_its_interval():
    def right(*scores):
        return np.array([[1.0 * (np.arange(1000) < 1000 * score)] * 2 for score in scores])

    found = clean_rows_worth(right(0.7)[0], right(0.5, 0.8, 0.6, 0.9), [100, 200, 400, 800])
    assert 100 < found.low < 160 < found.estimate < 504 < found.high < 800


def test_the_model_that_scores_highest_is_told_first():
    weak = {size: score - 0.1 for size, score in CLEAN.items()}
    data, better = (study({("none", 0): x, ("none", 0.2): weak}) for x in (weak, CLEAN))
    rows = pd.concat([data.all_rows, better.all_rows.assign(model="b", model_alone="b")])
    assert said(replace(data, all_rows=rows.reset_index(drop=True))).startswith("For b, ")


def test_a_remedy_is_measured_against_the_model_without_it():
    curves = {("none", 0): CLEAN, ("prune", 0): dict.fromkeys(CLEAN, 0.1)}
    text = said(study(curves | {("prune", 0.2): {4000: 0.7}}))
    assert text.startswith("For svm + prune, 4,000") and "about 1,000 clean ones for svm (" in text


def test_a_datasets_own_wrong_labels_are_measured_against_the_oracle_and_never_called_clean():
    given = {("none", 0): {250: 0.5, 1000: 0.6, 4000: 0.7}, ("none", 0.3): {4000: 0.65}}
    text = said(study(given | {("oracle", 0): CLEAN}, own_noise=0.19))
    assert "rows with their own labels (19% wrong) are worth about 1,000 clean ones" in text
    assert "With their own labels and flip at 0.3, they are worth about 500" in text

    without = said(study(given, own_noise=0.19))
    assert "about 2,000 rows with no added noise" in without and "[none, oracle]" in without
    partly = said(study(given | {("oracle", 0): CLEAN}, own_noise=0.19, known_true_labels=10))
    assert "clean ones" not in partly and "Some training rows have no true label" in partly


def test_without_level_0_the_report_says_what_to_add():
    assert said(study({("none", 0.2): CLEAN})).endswith("run level 0 and the evaluation clean.")


@pytest.mark.parametrize("case", [CASES[0], CASES[-2]])
def test_the_interval_holds_the_true_worth(case):
    assert misses(*case, studies=100) < 0.08
