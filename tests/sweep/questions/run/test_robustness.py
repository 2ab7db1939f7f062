"""Who scores highest and who loses least, and what it would take to tell."""

import numpy as np
import pytest

from reports.claims.robustness import CASES, advice, claims
from sweep.pages.table import with_margin
from sweep.questions.run.findings.precision import StoppedShort
from sweep.questions.run.findings.ranking import Ranking
from sweep.questions.run.findings.robustness import Robustness
from sweep.questions.run.points import points_of
from tests.sweep.questions.run.made_up import curves, made_up, outline


def study(**models):
    return made_up(curves({(x, "flip", "clean"): models[x] for x in models}, levels=(0, 0.4)))


@pytest.mark.parametrize(
    ("a", "b", "opening", "ending"),
    [
        ((0.85, 0.8), (0.9, 0.7), "a is more robust than b to flip at 0.4", "a loses 5.0 points, to 80.0%, and b loses 20.0 points, to 70.0%. The gap of 15.0 points is beyond the chance of seeds and test rows."),
        ((0.6, 0.58), (0.9, 0.7), "No model", "but a had less to lose and is not shown to end higher."),
        ((0.25, 0.25), (0.9, 0.2), "No model", "but a ends no better than guessing."),
        ((0.9, 0.802), (0.9, 0.8), "No model", "may be chance. No number of seeds would show the gap: the test set is too small."),
    ],
)  # fmt: skip
def test_a_model_is_more_robust_only_if_it_loses_less_and_ends_higher(a, b, opening, ending):
    said = next(Robustness.find(study(a=a, b=b))).sentence()
    assert said.startswith(opening) and said.endswith(ending)


def test_every_pair_is_compared_on_score_and_drop_as_the_ranking_compares_it():
    data = study(a=(0.9, 0.7), b=(0.85, 0.8), **{"c_&": (0.8, 0.796)})
    found = {"d": list(Robustness.find(data))}
    table = Robustness.csv(found).fillna({"noise": ""}).set_index(["noise", "on", "model", "other"])
    assert len(table) == 9 and table.eval("low < difference < high").all()
    assert table["difference"]["flip", "score", "b", "a"] == pytest.approx(0.1)
    assert table["difference"]["flip", "drop", "b", "a"] == pytest.approx(0.05 - 0.2)
    assert table["difference"]["flip", "drop", "b", "c_&"] == pytest.approx(0.05 - 0.004)
    [ranking] = Ranking.find(data)
    for pair in ranking.comparisons:
        assert table["p_value"]["", "score", "b", pair.other] == pair.p_value
    assert r"c\_\& & 0.4 (" in Robustness.table(found).latex()


def test_an_undecided_lead_says_how_many_more_seeds_it_needs():
    scores = {("a", "n", 0, "clean"): [0.83, 0.86, 0.81], ("b", "n", 0, "clean"): [0.8] * 3}
    [ranking] = Ranking.find(made_up(scores))
    assert ranking.sentence().endswith("as large as it looks, about 4 more seeds would show it.")
    [later] = Ranking.find(made_up({place: own * 2 for place, own in scores.items()}))
    assert later.sentence().endswith("is beyond the chance of seeds and test rows.")


def test_equal_models_are_seldom_told_apart_and_a_real_gap_is_found():
    false, _, missed = claims(CASES["two equal models"], studies=100)
    assert false < 0.08 and missed < 0.08
    assert (
        claims(CASES["one is more robust, by 5 points"], studies=5, documents=4000, by_seed=0.01)[1]
        > 0.7
    )


def test_the_advice_on_seeds_comes_true():
    (told, shown), _ = advice(0.02, 1000, 0.01, studies=40)
    assert shown > 0.6 * told > 5
    _, (told, shown) = advice(0.005, 100, 0.002, studies=60)
    assert shown < 0.1 * told and told > 2


SPREAD = {("a", "flip", 0, "clean"): [0.8] * 3, ("a", "flip", 0.4, "clean"): [0.7, 0.71, 0.72]}


def test_seeds_that_stopped_widen_the_intervals_and_a_curve_that_fell_short_is_named():
    data = made_up(SPREAD, columns={"until": 0.5, "most": 3})
    margin = 6.965 * 0.01 / np.sqrt(3)  # the 98% t interval
    assert points_of(data.rows)[1].scores["clean"].margin == pytest.approx(margin, rel=1e-3)
    [found] = StoppedShort.find(data)
    assert "3 seeds stopped 1 of 1 curve short of ± 0.5 points" in found.sentence()
    assert "± 4.02, for a under flip at 0.4" in found.sentence()
    assert not list(StoppedShort.find(made_up(SPREAD, columns={"until": 5, "most": 3})))


def test_a_study_that_noises_only_the_test_text_is_told_of_that_text():
    scores = {("a", "typos", 0, "clean"): [0.8] * 3}
    scores |= {("a", "typos", 0, ("noisy", 0.1)): [0.5, 0.51, 0.52]}
    told = outline(made_up(scores, columns={"until": 0.5, "most": 3}))
    assert "tested with typos at 0.1, a goes from 80.0% to 51.0%" in told.answer
    assert "for a with no noise added, tested with typos at 0.1." in told.doubts[0]


def test_under_limit_a_score_allows_for_another_sample_and_a_slope_claims_no_interval():
    start, end = points_of(made_up(SPREAD, columns={"sampled": 1600}).rows)
    assert with_margin(start.scores["clean"], 3) == "0.800 ± 0.020"  # 1.96 √(0.8 × 0.2 / 1600)
    assert end.slope.margin is None
