"""The sentences that the report opens with, on results whose answers are known."""

import numpy as np
import pandas as pd
import pytest

from sweep.questions.run.analysis import analyse_study
from sweep.questions.run.findings.ablation import ablations
from sweep.questions.run.findings.summary import summarise
from sweep.questions.run.report import tables
from sweep.questions.run.report.sentences.scores import worst_part
from sweep.results.cells import Results
from sweep.store.folder import Folder
from sweep.study.loading import load_study
from tests.sweep.questions.run.made_up import curves, made_up, sentences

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


def test_the_area_is_the_trapezoid_rules():
    [ranking] = summarise(made_up(TWO)).rankings
    area = np.trapezoid([0.9, 0.88, 0.76], [0, 0.1, 0.5]) / 0.5 + 0.0005
    assert (ranking.models[0].model, ranking.models[0].area.mean) == ("a", pytest.approx(area))


def test_the_findings_follow_from_the_scores():
    text = said(TWO)
    assert "Trained with flip and tested on clean text, a has the highest accuracy" in text
    assert "4.2 points over b is beyond the chance of seeds and test rows" in text
    assert "By interpolation, the first 5 points are lost by a at level 0.2." in text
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
        "Trained with typos at 0.1 and tested on clean text, a goes from 83.4% to 83.0%.",
        "Trained with no added noise and tested with typos at 0.1, a goes from 83.4% to 74.9%. "
        "By interpolation, the first 5 points are lost by a at level 0.059.",
        "Trained with typos at 0.1 and tested with the same text noise, a goes from 83.4% to 80.0%.",
    ]


def test_noisy_scores_that_only_repeat_the_clean_ones_get_no_sentence():
    data = made_up(curves({("a", "flip", "clean"): [0.9, 0.8]}))
    repeated = data.rows.assign(evaluation="noisy", test_level=data.rows["level"])
    both = type(data)(**vars(data) | {"rows": pd.concat([data.rows, repeated])})
    assert sentences(both) == sentences(data)


def test_kinds_of_label_noise_are_compared_at_the_same_measured_share():
    scores = curves({("a", "flip", "clean"): [0.9, 0.88, 0.8], ("a", "half", "clean"): [0.9, 0.89, 0.82]})  # fmt: skip
    text = said(scores, columns=LABEL_RATES)
    assert "lose most to flip at 0.5 (50.0% of labels wrong): 10.0 points" in text
    assert "with 25.0% of labels wrong and" in text and "are 8.0 to half and 5.0 to flip" in text

    unknown = said(scores, columns=LABEL_RATES | {"rate_wrong_labels": np.nan})
    assert "lose most to flip at 0.5: 10.0 points" in unknown
    assert "labels wrong" not in unknown and "changed" not in unknown


def test_one_cell_gives_its_score_and_says_what_it_cannot_tell():
    first, baseline, last = sentences(made_up({("a", "as given", 0, "clean"): [0.3]}))
    assert first == "On the test set, a scores 30.0%."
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
    assert "a scores 90.0%" in text and "Cross-validation" not in text


def test_models_are_ranked_on_the_seeds_that_they_share():
    data = made_up({("a", "n", 0, "clean"): [0.81], ("b", "n", 0, "clean"): [0.8, 0.99]})
    [ranking] = summarise(data).rankings
    assert [(each.model, each.area.mean) for each in ranking.models] == [("a", 0.81), ("b", 0.8)]
    assert sentences(data)[0].endswith("These scores are on the seeds that the models share.")


@pytest.mark.parametrize(("seen", "is_grave"), [(5, False), (400, True)])
def test_overlap_comes_first_with_the_unseen_score_and_in_proportion(seen, is_grave):
    unseen = {"accuracy_unseen": lambda table: table["accuracy"] - 0.0035}
    first, *rest = sentences(made_up(TWO, columns=unseen, seen_test_rows=seen))
    assert first.startswith(f"{seen} of 1,000 test texts are also in the training set.")
    assert f"On the other {1000 - seen}, with no noise added, a scores 89.7%" in first
    assert ("may be too high" in first) == is_grave
    for claim in ("beyond the chance", "the true accuracy"):
        assert (claim in " ".join(rest)) != is_grave


def test_with_no_unseen_test_text_no_claim_is_made():
    [only] = sentences(made_up(TWO, columns={"accuracy_unseen": np.nan}, seen_test_rows=1000))
    assert "there is no honest test score" in only


def test_repeated_training_texts_point_to_grouped_folds():
    assert "Add dirty-cv-grouped" in said(TWO, repeated_train_rows=750)
    assert "dirty-cv-grouped" not in said(TWO, repeated_train_rows=0)
    assert "dirty-cv" not in said({("a", "n", 0, "clean"): [0.9]}, repeated_train_rows=750)


@pytest.mark.parametrize(
    ("flips", "finding"),
    [
        ([0.7, 0.71, 0.69], "flip-classes costs most, 20.0 ± 2.5 points. The gap of 18.0 points to truncate is beyond the chance of seeds"),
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
    [found] = ablations(study, {"d": made_up(scores)})
    assert finding in worst_part(found.costs[0])
    header = tables.ablation(found).header
    assert header[3:] == ["truncate", "flip-classes", "their sum", "historical"]


def test_the_baseline_and_the_leads_of_a_real_study_are_those_of_its_predictions(finished):
    folder = Folder(finished / "out")
    results = Results.read(folder.plans()[0], folder.store, {})
    summary = analyse_study(results, folder.store).datasets["tickets"]
    labels = folder.store.documents(results.plan.corpora["tickets"].test.key)["label"].to_pandas()
    assert summary.baseline == pytest.approx(labels.value_counts(normalize=True).max())
    best, *others = (each.area.mean for each in summary.rankings[0].models)
    assert [each.points for each in summary.rankings[0].comparisons] == pytest.approx(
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
