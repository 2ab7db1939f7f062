"""The sentences that the report opens with, on results whose answers are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sweep.questions.run.findings.ablation import Ablation
from sweep.questions.run.findings.noise import NoiseLoss
from sweep.questions.run.findings.ranking import Baseline, Ranking
from sweep.questions.run.reading import recipes_of
from sweep.questions.run.result import analyse_study
from sweep.results.cells import Results
from sweep.store.folder import Folder
from sweep.study.loading import load_study
from tests.sweep.questions.run.made_up import curves, made_up, outline, sentences

TWO = curves(
    {
        ("a", "flip", "clean"): [0.9, 0.88, 0.76],
        ("b", "flip", "clean"): [0.8, 0.8, 0.78],
        ("a", "flip", "dirty-cv"): [0.9, 0.7, 0.4],
        ("b", "flip", "dirty-cv"): [0.8, 0.75, 0.5],
    }
)
LABEL_RATES = {
    "rate_wrong_labels": lambda table: (
        table["level"] * table["noise"].map({"flip": 1, "half": 0.5})
    ),
    "rate_changed_texts": 0.0,
}


def said(*arguments, **options):
    return " ".join(sentences(made_up(*arguments, **options)))


def test_a_models_mean_is_of_the_levels_that_were_run_and_of_nothing_between_them():
    [ranking] = Ranking.find(made_up(TWO))
    assert list(ranking.means) == ["a", "b"]
    assert ranking.means["a"].mean == pytest.approx((0.9 + 0.88 + 0.76) / 3 + 0.0005)


def test_five_points_are_lost_between_two_levels_and_at_no_level_that_was_not_run():
    scores = {"a": [0.9, 0.88, 0.6], "b": [0.9, 0.85, 0.9], "c": [0.9, 0.9, 0.86], "d": [0.9, 0.9, 0.8]}  # fmt: skip
    [found] = NoiseLoss.find(made_up(curves({(x, "flip", "clean"): scores[x] for x in scores})))
    assert found.sentence().endswith(
        "The loss reaches 5 points somewhere between levels 0 and 0.1 for b, "
        "and between levels 0.1 and 0.5 for a and d."
    )
    assert {row[2]: row[3] for row in NoiseLoss.table({"d": [found]}).rows} == {
        "a": "between 0.1 and 0.5",
        "b": "between 0 and 0.1",
        "c": "at no level that was run",
        "d": "between 0.1 and 0.5",
    }


def test_the_findings_follow_from_the_scores():
    text = said(TWO)
    assert "Trained with flip and tested on clean text, a has the highest accuracy" in text
    assert "5.3 points over b is beyond the chance of seeds and test rows" in text
    assert "The loss reaches 5 points somewhere between levels 0.1 and 0.5 for a." in text
    assert "below the true accuracy by as much as 36.0 points (a, under flip at 0.5)" in text
    assert "wrong at 1 of the 3 levels compared. At worst, under flip at 0.1, it gives b, which is 8.0 points below a" in text  # fmt: skip
    assert 'the commonest class of the test set, "spam", scores 30.0%.' in text
    assert "one seed" not in text and "given labels" not in text
    assert "the true accuracy" not in said(TWO, true=False)


@pytest.mark.parametrize(("ahead", "verdict"), [(5, "may be chance"), (6, "is beyond the chance")])
def test_a_lead_of_five_documents_to_none_may_be_chance(ahead, verdict):
    scores = {("a", "n", 0, "clean"): [0.8 + ahead / 1000], ("b", "n", 0, "clean"): [0.8]}
    assert verdict in sentences(made_up(scores))[0]


def test_a_loss_on_noisy_text_is_told_though_the_clean_score_holds():
    scores = {
        ("a", "typos", level, evaluation): [accuracy]
        for level, accuracies in {0: (0.834, 0.749), 0.1: (0.83, 0.8)}.items()
        for evaluation, accuracy in zip(("clean", ("noisy", 0.1)), accuracies, strict=True)
    }
    assert sentences(made_up(scores))[2:5] == [
        "Trained with no added noise and tested with typos at 0.1, a goes from 83.4% to 74.9%.",
        "Trained with typos at 0.1 and tested with the same text noise, a goes from 83.4% to 80.0%.",
        "Trained with typos at 0.1 and tested on clean text, a goes from 83.4% to 83.0%.",
    ]


def test_noisy_scores_that_only_repeat_the_clean_ones_get_no_sentence():
    data = made_up(curves({("a", "flip", "clean"): [0.9, 0.8]}))
    repeated = data.rows.assign(evaluation="noisy", test_level=data.rows["level"])
    both = replace(data, all_rows=pd.concat([data.rows, repeated]))
    assert sentences(both) == sentences(data)


def test_kinds_of_label_noise_are_compared_at_the_same_measured_share():
    by_curve = {("a", "flip", "clean"): [0.9, 0.85, 0.8], ("a", "half", "clean"): [0.9, 0.89, 0.82]}
    scores = curves(by_curve, levels=(0, 0.25, 0.5))
    assert (
        "Trained with 2 kinds of label noise at about the same measured rate and tested on clean text, "
        "a loses 8.0 points to half at 0.5 (25.0% of labels made wrong) and 5.0 points to flip at 0.25 "
        "(25.0% of labels made wrong). Of these, half costs most, and the gap is beyond the chance"
    ) in said(scores, columns=LABEL_RATES)

    unknown = said(scores, columns=LABEL_RATES | {"rate_wrong_labels": np.nan})
    assert "kinds of" not in unknown and "costs most" not in unknown


def compared_on_test_text(doses):
    """From {(noise, test level): (the share of characters changed, the accuracy)}."""
    scores = {("a", noise, 0, "clean"): [0.9] for noise, _ in doses}
    scores |= {("a", noise, 0, ("noisy", x)): [doses[noise, x][1]] for noise, x in doses}

    def rates(table):
        return [doses.get(x, [0])[0] for x in zip(table["noise"], table["test_level"], strict=True)]

    columns = {"test_rate_changed_characters": rates, "rate_changed_characters": 0.0}
    return "".join(x for x in sentences(made_up(scores, columns=columns)) if "kinds of" in x)


def test_kinds_of_text_noise_are_compared_at_the_same_measured_rate_of_the_test_text():
    doses = {("typos", 0.1): (0.19, 0.732), ("typos", 0.2): (0.33, 0.533)}
    doses |= {("ocr", 0.1): (0.1, 0.83), ("ocr", 0.2): (0.2, 0.73), ("rare", 0.2): (0.01, 0.9)}
    assert compared_on_test_text(doses) == (
        "Trained with no added noise and tested with 2 kinds of text noise at about the same measured "
        "rate, a loses 17.0 points to ocr at 0.2 (20.0% of test characters changed) and 16.8 points to "
        "typos at 0.1 (19.0% of test characters changed). Since ocr also changed more than typos, these "
        "levels do not tell which kind costs most at an equal rate. No level of rare has such a rate."
    )


@pytest.mark.parametrize(
    ("typos", "verdict"),
    [
        ((0.33, 0.533), "do not tell which kind costs most"),
        ((0.1, 0.533), "typos costs most"),
        ((0.2, 0.533), "typos costs most"),
        ((0.2, 0.728), "Any gap between typos and ocr may be chance"),
    ],
)
def test_a_kind_that_changed_more_is_never_named_the_costliest(typos, verdict):
    text = compared_on_test_text({("typos", 0.2): typos, ("ocr", 0.2): (0.2, 0.73)})
    assert verdict in text and ("at unequal rates" in text) == (typos[0] != 0.2)


def test_wrong_labels_are_not_compared_with_changed_characters_nor_either_with_both():
    def rate(*noises):
        return lambda table: table["level"] * table["noise"].isin(noises)

    scores = curves({("a", noise, "clean"): [0.9, 0.8] for noise in ("flip", "typos", "both")})
    columns = {"rate_wrong_labels": rate("flip", "both")}
    columns |= dict.fromkeys(
        ["rate_changed_texts", "rate_changed_characters"], rate("typos", "both")
    )
    assert "kinds of" not in said(scores, columns=columns)


def test_one_cell_gives_its_score_and_says_what_it_cannot_tell():
    first, baseline, last = sentences(made_up({("a", "as given", 0, "clean"): [0.3]}))
    assert first == "On the test set, the accuracy of a is 30.0%."
    assert "scores 30.0%. That is as good as a with no noise added" in baseline
    assert "one seed" in last


def test_a_models_warning_comes_first_and_counts_cells():
    warned = {"message": lambda table: (table["level"] == 0.5).map({True: "no word is left"})}
    assert sentences(made_up(TWO, columns=warned))[0] == "In 4 cells of a and b, no word is left."


def test_a_withheld_score_is_told_with_its_reason_and_not_used():
    withheld = {"status": lambda table: table["status"].replace("failed", "missing")}
    withheld["message"] = lambda table: table["message"].replace("out of memory", "it was wrong")
    scores = {("a", "n", 0, "clean"): [0.9], ("a", "n", 0, "dirty-cv-grouped"): [None]}
    text = said(scores, columns=withheld)
    assert text.startswith("A score is missing in 1 of 1 cell") and "cause: it was wrong." in text
    assert "of a is 90.0%" in text and "Cross-validation" not in text


def test_models_are_ranked_on_the_seeds_that_they_share():
    data = made_up({("a", "n", 0, "clean"): [0.81], ("b", "n", 0, "clean"): [0.8, 0.99]})
    [ranking] = Ranking.find(data)
    assert [(model, each.mean) for model, each in ranking.means.items()] == [
        ("a", 0.81),
        ("b", 0.8),
    ]
    assert sentences(data)[0].endswith("These scores are on the seeds that the models share.")


def test_overlap_comes_first_with_the_unseen_score_if_it_can_move_a_score_by_a_point():
    data = replace(made_up(TWO, seen_test_rows=400), unseen_score=lambda key: 0.897)
    first, *rest = sentences(data)
    assert first.startswith("400 of 1,000 test texts are also in the training set.")
    assert "On the other 600, with no noise added, a scores 89.7%" in first
    assert "may be too high" in first
    assert outline(data).doubts == [first]
    few = outline(made_up(TWO, seen_test_rows=5))
    assert few.opening == outline(made_up(TWO)).opening and few.checks[0].startswith("5 of 1,000")
    harmless = " ".join(few.sentences)
    for claim in ("beyond the chance", "the true accuracy"):
        assert claim in harmless and claim not in " ".join(rest)


def test_with_no_unseen_test_text_no_claim_is_made():
    [only] = sentences(made_up(TWO, seen_test_rows=1000))
    assert "there is no honest test score" in only


def test_repeated_training_texts_point_to_grouped_folds():
    assert "Add dirty-cv-grouped" in said(TWO, repeated_train_rows=750)
    assert "dirty-cv-grouped" not in said(TWO, repeated_train_rows=0)
    assert "dirty-cv" not in said({("a", "n", 0, "clean"): [0.9]}, repeated_train_rows=750)


@pytest.mark.parametrize(
    ("flips", "finding"),
    [
        ([0.7, 0.71, 0.69], "flip-classes costs most, 20.0 ± 2.5 points of clean accuracy. The gap of 18.0 points to truncate is beyond the chance of seeds"),
        ([0.7, 0.91, 0.85], "to truncate may be chance"),
        ([0.877] * 3, "to truncate may be chance"),
        ([0.88] * 3, "truncate and flip-classes cost the same, 2.0 points"),
        ([0.7], "on one seed"),
    ],
)  # fmt: skip
def test_the_ablation_names_what_costs_most_and_how_sure_that_is(flips, finding):
    kinds = ["historical", "truncate", "flip-classes", "typos"]
    study = load_study({"datasets": "d", "models": "svm", "noise": kinds})
    hurt = dict(zip(kinds, ([0.6] * 3, [0.88] * 3, flips, [0.1] * 3), strict=True))
    scores = {("m", kind, 0, "clean"): [0.9] * 3 for kind in kinds}
    scores |= {("m", kind, 0.5, "clean"): hurt[kind] for kind in kinds}
    [found] = Ablation.find(replace(made_up(scores), recipes=recipes_of(study)))
    assert finding in found.sentence()
    header = Ablation.table({"d": [found]}).header
    assert header[4:] == ["truncate", "flip-classes", "their sum", "together"]


def test_the_baseline_and_the_leads_of_a_real_study_are_those_of_its_predictions(finished):
    folder = Folder(finished / "out")
    results = Results.read(folder.plans()[0], folder.store, {})
    analysis = analyse_study(results, folder.store)
    baseline, ranking = (analysis.found(kind)["tickets"][0] for kind in (Baseline, Ranking))
    labels = folder.store.documents(results.plan.corpora["tickets"].test.key)["label"].to_pandas()
    assert baseline.score == pytest.approx(labels.value_counts(normalize=True).max())
    best, *others = (each.mean for each in ranking.means.values())
    assert [each.points for each in ranking.comparisons] == pytest.approx(
        [100 * (best - each) for each in others], abs=1e-6
    )


@pytest.mark.parametrize(
    ("test_levels", "sentence"),
    [
        ((0, 0.5), "tested on clean text, a goes from 87.0% to 63.0%"),
        ((0.1, 0.5), "tested at the highest test level, a goes from 77.0% to 53.0%"),
    ],
)
def test_training_noise_has_a_sentence_whatever_the_test_levels_are(test_levels, sentence):
    scores = {
        ("a", "typos", level, ("noisy", test_level)): [accuracy - test_level / 5]
        for level, accuracy in ((0, 0.87), (0.3, 0.63))
        for test_level in test_levels
    }
    assert f"Trained with typos at 0.3 and {sentence}" in said(scores)


def test_each_model_that_gave_a_warning_is_named():
    scores = {(model, "n", 0, "clean"): [0.8] for model in "abcd"}
    messages = {"message": ["it was hot", None, "it was cold", "it was hot"]}
    assert sentences(made_up(scores, columns=messages))[:2] == [
        "In 2 cells of a and d, it was hot.",
        "In 1 cell of c, it was cold.",
    ]


def test_a_plain_study_opens_with_the_leading_models_greatest_loss_and_three_more_findings():
    mild = curves({("a", "mild", "clean"): [0.9] * 3, ("b", "mild", "clean"): [0.8] * 3})
    told = outline(made_up({place: own[:1] for place, own in (mild | TWO).items()}))
    assert told.answer == (
        "Trained with flip at 0.5 and tested on clean text, a goes from 90.0% to 76.0% in accuracy, "
        "while cross-validation says 40.0%. At that level, b scores 78.0%."
    )
    assert len(told.further) == 3 and not told.doubts and told.checks[0].startswith("Always guess")
    assert ", b goes from" in outline(replace(made_up(TWO), existing_models=("a",))).answer


def test_a_study_of_cross_validation_alone_opens_with_that():
    told = outline(made_up({place: x[:1] for place, x in TWO.items() if place[3] == "dirty-cv"}))
    assert told.answer.startswith("By dirty-cv under flip at 0.5, the accuracy is 50.0% for b and")
