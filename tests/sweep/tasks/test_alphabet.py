"""Every command takes the alphabet from the texts, as `noise.corrupt` does."""

import pandas as pd
import pytest

import noise
from sweep.store.migration import opened_store
from sweep.study.loading import load_study
from sweep.tasks.noise_sets import fresh_texts
from tests.noise.languages import texts_in
from tests.support import planned, printed, write_study

TEXTS = texts_in("uk", 80)


@pytest.fixture
def file(tmp_path):
    pd.DataFrame({"text": TEXTS, "label": ["a", "b"] * 40}).to_csv(tmp_path / "uk.csv", index=False)
    return tmp_path / "uk.csv"


def assert_ukrainian(texts):
    letters = {*"".join(texts)}
    assert letters - {*"".join(TEXTS)} <= {*"бгґжмфцчюя"} and "є" in letters


def test_inject_writes_what_corrupt_gives(file, tmp_path):
    printed("inject", file, tmp_path / "out", "--noise", "typos", "--level", 0.3)
    written = list(pd.read_parquet(tmp_path / "out")["text"])
    assert written == noise.corrupt(TEXTS, "typos", level=0.3)
    assert_ukrainian(written)


def test_a_studys_training_sets_test_sets_and_fresh_noise_are_in_its_language(file, tmp_path):
    recipe = {"kind": "recipe", "name": "mix", "parts": ["flip", "typos"]}
    keys = {"noise": [recipe], "levels": [0.3], "seeds": [0], "evaluate": ["noisy"]}
    study = write_study(tmp_path, datasets=[file.name], models=["svm"], **keys)
    printed("run", study, "--out", tmp_path / "out")
    store = opened_store(tmp_path / "out/store", "test")
    sets = [each for each in planned(load_study(study), store)[1].sets if each.steps]
    assert len(sets) == 2
    for noised in sets:
        rows = store.documents(noised.key)
        assert_ukrainian(rows["text"].to_pylist())
        assert_ukrainian(fresh_texts(noised, rows, store)(1).strings.to_pylist())


def test_stress_adds_noise_in_the_files_language(file, tmp_path):
    (tmp_path / "model.py").write_text(
        "def predict(texts): return ['ab'[len(x) % 2] for x in texts]"
    )
    noises = "--noise", "typos", "--level", 0.3
    printed("stress", f"{tmp_path}/model.py:predict", file, "--out", tmp_path / "out", *noises)
    store = opened_store(tmp_path / "out/store", "test")
    for key in store.sets.keys():  # noqa: SIM118
        assert_ukrainian(store.documents(key)["text"].to_pylist())
