"""The page and the terminal's summary of two small studies, as a user runs them."""

import re

import pandas as pd

from sweep.questions.run.default_study import study_of
from sweep.study.loading import load_study
from tests.support import planned, printed, tickets, write_study


def test_a_study_without_noise_has_scores_and_a_baseline_but_no_curves(tmp_path):
    study = write_study(tmp_path, noise=[], seeds=[0], folds=2)
    tickets(classes=("bill\x1bing", "bill\x1bing", "bug")).to_csv(tmp_path / "tickets.csv")
    output = printed("run", study, "--out", tmp_path / "out")
    assert re.search(r"dataset +model +clean +dirty-cv +baseline *\n.*\n.*svm .* 0\.667", output)
    page = (tmp_path / "out/report.html").read_text()
    assert r"bill\x1bing" in page and "guessing" not in output  # a check, for the foot of the page
    for text in (output, page):
        assert "\x1b" not in text
        assert "On the test set, the accuracy of svm is" in text and not re.search(
            r"\bas given", text
        )
    assert "±" not in output and "<img" not in page and "curve" not in page


def test_run_on_a_file_tells_what_typos_do_to_a_model_trained_without_them(tmp_path):
    tickets().to_csv(tmp_path / "tickets.csv", index=False)
    smaller = ["--set", "models=[svm]", "--set", "seeds=[0]", "--set", "evaluate=[clean]"]
    smaller += ["--set", "noise.historical.levels=[0]", "--set", "noise.systematic.levels=[0]"]
    output = printed("run", "--data", tmp_path / "tickets.csv", "--out", tmp_path / "out", *smaller)
    rows = pd.read_csv(tmp_path / "out/results.csv").query("evaluation == 'noisy' and level == 0")
    start, middle, end = rows.query("noise == 'typos'")["accuracy"]
    assert re.search(f"svm +typos +0 +{start:.3f} +{middle:.3f} +{end:.3f}", output)
    assert (
        f"Trained with no added noise and tested with typos at 0.1, svm goes from {start:.1%} to {end:.1%}."
    ) in " ".join(output.split())  # fmt: skip


def test_the_noisy_test_text_of_that_study_changes_no_other_key(tmp_path, store):
    tickets().to_csv(tmp_path / "tickets.csv", index=False)
    study = study_of("tickets", {"path": tmp_path / "tickets.csv"})
    now, _ = planned(load_study(study), store)
    del study["noise"][-1]["test_levels"]
    before, _ = planned(load_study(study), store)
    for new, old in zip(now.cells, before.cells, strict=True):
        assert (new.key, new.evaluations[:2]) == (old.key, old.evaluations)
        assert len(new.evaluations) == (5 if new.noise == "typos" else 2)
