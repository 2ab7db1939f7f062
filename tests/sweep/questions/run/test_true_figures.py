"""Studies whose right answer is known, on data that tempts a wrong one."""

import numpy as np
import pandas as pd
import pytest

import sweep
from tests.support import templates, tickets
from tests.sweep.reading import mlflow_runs


def run(tmp_path, datasets, **keys):
    study = {"datasets": datasets, "models": ["svm"], "seeds": [0], "evaluate": ["clean"]} | keys
    return sweep.run(study, out=tmp_path / "out", quiet=True)


def respelt(frame):
    """Give four copies of each row, which differ in case and spacing."""
    text = frame["text"]
    texts = (text, text + " ", text.str.upper(), text.str.replace(" ", "\n "))
    return pd.concat([frame.assign(text=each) for each in texts])


@pytest.mark.parametrize(
    "copied", [lambda frame: pd.concat([frame] * 4), respelt], ids=["exact", "respelt"]
)
def test_copies_of_a_text_share_a_grouped_fold_also_under_noise(tmp_path, copied):
    frame = tickets(400).assign(label=np.random.default_rng(0).choice(["a", "b"], 400))
    table = run(
        tmp_path,
        [copied(frame)],
        noise=[{"kind": "recipe", "parts": [{"kind": "typos", "share": 0.1}, "duplicates"]}],
        levels=[0, 0.2],
        evaluate=["dirty-cv", "dirty-cv-grouped"],
    ).groupby("evaluation")["accuracy"]
    assert table.first()["dirty-cv"] > 0.65  # at level 0, where the copies have no typos
    assert list(table.get_group("dirty-cv-grouped")) == pytest.approx([0.5, 0.5], abs=0.09)


def test_near_copies_cross_neither_the_split_nor_a_grouped_fold(tmp_path):
    frame = templates(120, 5)[["text", "label"]]
    given = {"name": "given", "data": frame[frame.index % 5 > 0], "test": frame[::5]}
    datasets = [{"name": "ours", "data": frame}, {"name": "cases", "data": respelt(frame[::5])}]
    evaluate = ["clean", "dirty-cv", "dirty-cv-grouped"]
    table = run(tmp_path, [*datasets, given], evaluate=evaluate).set_index(
        ["evaluation", "dataset"]
    )
    assert table["accuracy"]["dirty-cv"].min() > 0.95
    assert table["accuracy"]["dirty-cv-grouped"].max() < 0.65
    assert table["accuracy"]["clean"][["ours", "cases"]].max() < 0.7
    assert np.isnan(table["accuracy_unseen"]["clean", "given"])


def test_wrong_labels_are_a_share_of_the_rows_whose_true_label_is_known(tmp_path):
    frame = tickets(4000).assign(split=["train"] * 3900 + ["test"] * 100)
    known = {"quarter": frame.index % 4 == 0, "test only": frame["split"] == "test"}
    datasets = [
        {"name": name, "data": frame.assign(gold=frame["label"].where(rows)), "true_label": "gold"}
        for name, rows in known.items()
    ]
    table = run(tmp_path, datasets, noise=["flip", "duplicates"], levels=[0, 0.2])
    rates = table.set_index(["dataset", "noise", "level"]).sort_index()
    assert rates["rate_wrong_labels"]["quarter", "flip", 0.2] == pytest.approx(0.2, abs=0.04)
    assert rates["rate_wrong_labels"]["test only"].isna().all()
    for name in known:
        assert rates["rate_replicated"][name, "duplicates", 0.2] == pytest.approx(0.04, abs=0.01)


def test_unseen_test_texts_have_an_accuracy_of_their_own(tmp_path):
    frame = tickets(300).assign(label=np.random.default_rng(0).choice(["a", "b"], 300))
    tests = {"all seen": frame[:100], "half seen": frame[100:], "none seen": frame[200:]}
    tests["respelt"] = respelt(frame[100:])
    datasets = [{"name": name, "data": frame[:200], "test": rows} for name, rows in tests.items()]
    table = run(tmp_path, datasets, evaluate=["clean", "dirty-cv"])
    clean = table[table["evaluation"] == "clean"].set_index("dataset")
    honest = clean["accuracy"]["none seen"]
    assert clean["accuracy"]["half seen"] > honest + 0.1
    assert list(clean["accuracy_unseen"]) == pytest.approx(
        [np.nan, honest, honest, honest], nan_ok=True
    )
    assert table.loc[table["evaluation"] == "dirty-cv", "accuracy_unseen"].isna().all()


def test_copies_of_a_test_text_make_no_score_more_certain(tmp_path):
    frame = tickets(130).assign(label=np.random.default_rng(0).choice(["a", "b"], 130))
    tests = {"once": frame[100:], "copied": pd.concat([respelt(frame[100:])] * 5)}
    datasets = [{"name": name, "data": frame[:100], "test": rows} for name, rows in tests.items()]
    run(tmp_path, datasets, models=["svm", "ngram-svm"])
    page = (tmp_path / "out/report.html").read_text()
    margin = "a test score has a sampling error of up to 16.8 points"  # Wilson's, for 15 of 30
    assert f"With 30 test rows, {margin}" in page
    assert f"With 600 test rows that hold only 30 different texts, {margin}" in page
    assert page.count("may be chance") == 2 and "is beyond the chance" not in page


def test_a_test_sets_rates_are_those_of_its_own_noise_and_not_of_the_spelling_check(tmp_path):
    frame = tickets(300).assign(text=lambda rows: rows["text"] + " pacakge")
    datasets = [{"name": "d", "data": frame, "spellcheck": "en"}]
    keys = {"levels": [0], "test_levels": [0.2], "evaluate": ["clean", "noisy", "dirty-cv"]}
    table = run(tmp_path, datasets, noise=["delete", "flip"], folds=2, **keys)
    rates = table.set_index(["noise", "evaluation"])["test_rate_changed_characters"]
    assert list(rates["delete"]) == pytest.approx([0, 0.2, np.nan], abs=0.02, nan_ok=True)
    assert rates["flip", "noisy"] == 0 and "test_rate_corrected_words" not in table
    shown = (tmp_path / "out/tables/test_rates-delete.md").read_text()
    assert f"{rates['delete', 'noisy']:.1%} (20.0%)" in shown
    logged = [run.data.metrics for run in mlflow_runs(tmp_path / "out")[2]]
    assert max(x.get("noisy-0.2/rate/deleted", 0) for x in logged) == rates["delete", "noisy"]
