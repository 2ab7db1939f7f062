"""The sentences that the report opens with, and the statistics behind them."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sweep.analysis.findings import findings, sentences
from sweep.analysis.model_comparison import Lead, compare_with_best, p_value
from sweep.analysis.robustness import Curves
from sweep.output.folder import Folder
from sweep.study.loading import load_study


def table_of(curves, seeds=(0, 1)):
    """From {(model, noise, evaluation): an accuracy at each of the levels 0, 0.1 and 0.5}."""
    rows = [
        {
            "model": model,
            "noise": noise,
            "evaluation": evaluation,
            "level": level,
            "seed": seed,
            "accuracy": value + seed / 1000,
        }
        for (model, noise, evaluation), values in curves.items()
        for level, value in zip((0, 0.1, 0.5), values, strict=False)
        for seed in seeds
    ]
    table = pd.DataFrame(rows).assign(dataset="d", test_level=np.nan, scored_on=10_000, seconds=1)
    return table.assign(
        rate_wrong_labels=table["level"] * table["noise"].map({"flip": 1, "half": 0.5})
    )


def said(table, ahead=(), true=True):
    [curves] = Curves.of_each_dataset(table)
    return " ".join(sentences(curves, table, ahead, true))


TWO = table_of(
    {
        ("a", "flip", "clean"): [0.9, 0.88, 0.76],
        ("b", "flip", "clean"): [0.8, 0.8, 0.78],
        ("a", "flip", "dirty-cv"): [0.9, 0.7, 0.4],
        ("b", "flip", "dirty-cv"): [0.8, 0.75, 0.5],
    }
)


def test_the_area_is_the_trapezoid_rules():
    [curves] = Curves.of_each_dataset(TWO)
    assert curves.areas["a"].mean == pytest.approx(
        np.trapezoid([0.9, 0.88, 0.76], [0, 0.1, 0.5]) / 0.5 + 0.0005
    )


def test_the_findings_follow_from_the_scores():
    text = said(TWO, [Lead("b", 4.2, 2, 0.01)])
    assert (
        "a holds up best" in text and "4.2 points over b is beyond seed and test-set noise" in text
    )
    assert "5 points are lost by a at level 0.2, and not by b up to 0.5" in text
    assert "understated the true accuracy by up to 36 points (a, under flip at 0.5)" in text
    assert "wrong model at 1 of 3 levels: under flip at 0.1, b, which is 8.0 points below a" in text
    assert "one seed" not in text
    assert "may be chance" in said(TWO, [Lead("b", 4.2, 2, 0.2)])
    assert "the true accuracy" not in said(TWO, true=False)


def test_kinds_of_label_noise_are_compared_at_the_same_measured_share():
    table = table_of(
        {("a", "flip", "clean"): [0.9, 0.88, 0.8], ("a", "half", "clean"): [0.9, 0.89, 0.82]}
    )
    assert "flip at 0.5 (50% of labels wrong) hurts most: 10.0 points" in said(table)
    assert (
        "With 25% of labels wrong under each, the points lost are: half 8.0 and flip 5.0"
        in said(table)
    )


def test_one_cell_gives_its_score_and_says_what_it_cannot_tell():
    text = said(table_of({("a", "flip", "clean"): [0.9]}, seeds=[0]))
    assert text.startswith("a scores 90.0% (clean). With one seed, this cannot tell")


def test_a_models_warning_comes_first_and_counts_cells(finished):
    table = pd.read_csv(finished / "out/results.csv").query("model == 'svm'")
    warned = (table["level"] == 0.5).map({True: "no word is left", False: None})
    study, store = load_study(finished / "tickets.yaml"), Folder(finished / "out").store
    found = findings(SimpleNamespace(by_method=table.assign(message=warned)), study, store)
    assert found["tickets"][0] == "In 2 cells, no word is left."


def test_models_are_ranked_on_the_seeds_that_they_share():
    lucky = table_of({("b", "flip", "clean"): [0.8]}, seeds=[0, 500])
    [curves] = Curves.of_each_dataset(
        pd.concat([table_of({("a", "flip", "clean"): [0.81]}), lucky])
    )
    assert {name: area.mean for name, area in curves.areas.items()} == {"a": 0.81, "b": 0.8}


def test_the_paired_test_is_students_with_one_seed_and_resamplings_with_many():
    rng = np.random.default_rng(0)
    gaps = (
        0.05 + rng.normal(0, 0.2, (40, 1)) + rng.normal(0, 0.6, 300) + rng.normal(0, 0.3, (40, 300))
    )
    assert p_value(gaps[:1]) == pytest.approx(stats.ttest_1samp(gaps[0], 0).pvalue)
    resampled = [
        gaps[rng.integers(40, size=40)][:, rng.integers(300, size=300)].mean() for _ in range(2000)
    ]
    assert stats.norm.isf(p_value(gaps) / 2) == pytest.approx(
        abs(gaps.mean()) / np.std(resampled), rel=0.06
    )


def test_with_three_seeds_no_lead_is_seen_more_often_than_chance_allows():
    rng = np.random.default_rng(0)
    draws = (
        rng.normal(0, 0.05, (3, 1)) + rng.normal(0, 0.3, 200) + rng.normal(0, 0.3, (3, 200))
        for _ in range(2000)
    )
    assert np.mean([p_value(gaps) < 0.05 for gaps in draws]) < 0.07


def test_a_lead_from_the_stored_predictions_is_the_gap_between_the_areas(finished):
    [curves] = Curves.of_each_dataset(pd.read_csv(finished / "out/results.csv"))
    best, *others = (area.mean for area in curves.areas.values())
    found = compare_with_best(curves, Folder(finished / "out").store)
    assert [lead.points for lead in found] == pytest.approx(
        [100 * (best - each) for each in others]
    )
