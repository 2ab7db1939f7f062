"""Keys: what is shared, and what a change makes new."""

import numpy as np
import pyarrow as pa
import pytest

from sweep import BadInput
from sweep.data.inputs import Inputs
from sweep.grid.expand import expand
from sweep.grid.work import Fold
from sweep.progress import Silent
from sweep.store.store import Store
from sweep.study.loading import load_study
from sweep.tasks.fitting import held_out
from tests.support import tickets

STUDY = {
    "models": ["svm", "fasttext"],
    "noise": ["historical", "typos"],
    "levels": [0, 0.5],
    "seeds": [0],
    "folds": 3,
}


def grid(inputs):
    return expand(inputs.study, inputs.corpora, inputs.vectors, Store("unused"))


@pytest.fixture
def inputs(tmp_path):
    def inputs(frame=None, dataset=(), **keys):
        (tickets() if frame is None else frame).to_csv(tmp_path / "a.csv")
        study = load_study(
            STUDY | {"datasets": [{"path": tmp_path / "a.csv", **dict(dataset)}]} | keys
        )
        return Inputs.scan(study, Store(tmp_path / "store"), Silent())

    return inputs


@pytest.fixture
def new_after(inputs):
    """Those (model, noise, level, seed, evaluation) that a change leaves without stored scores."""
    known = {s.key for trial in grid(inputs())[1].trials for s in trial.scorings}
    return lambda **change: {
        (cell.model, cell.noise, cell.level, cell.seed, evaluation.name)
        for cell in grid(inputs(**change))[0].cells
        for evaluation in cell.evaluations
        if not known.issuperset(evaluation.scores)
    }


def test_kinds_share_the_fit_at_level_0_and_models_share_noised_sets(inputs):
    plan, work = grid(inputs())
    assert (len(plan.cells), len(work.trials), len(work.sets)) == (8, 6, 2)


def test_one_fit_serves_all_test_sets(inputs):
    _, work = grid(inputs(evaluate=["clean", "original", "noisy"], test_levels=[0, 0.1, 0.2]))
    assert {len(trial.fits) for trial in work.trials} == {1}
    assert {len(trial.scorings) for trial in work.trials} == {3, 5}


def test_names_and_resources_are_in_no_key(new_after):
    models = [{"kind": "svm", "name": "mine", "cpus": 2, "c": 1.0}]
    noise = [{"kind": "typos", "name": "slips"}]
    assert not new_after(name="other", models=models, noise=noise, dataset={"name": "renamed"})


def test_a_new_seed_is_all_that_is_new(new_after):
    new = new_after(seeds=[0, 1])
    assert (len(new), {seed for _, _, _, seed, _ in new}) == (16, {1})


def test_grouped_folds_are_new_only_where_there_are_replicas(new_after):
    assert new_after(evaluate=["clean", "dirty-cv", "dirty-cv-grouped"]) == {
        (model, "historical", 0.5, 0, "dirty-cv-grouped") for model in STUDY["models"]
    }


def test_a_parameter_affects_its_own_cells(new_after):
    new = new_after(models=[{"kind": "svm", "c": 2}, "fasttext"])
    assert (len(new), {each[0] for each in new}) == (8, {"svm"})
    new = new_after(noise=["historical", {"kind": "typos", "alphabet": "x"}])
    assert {each[1:3] for each in new} == {("typos", 0.5)}


def test_filler_affects_only_noise_that_uses_it(new_after, tmp_path):
    tickets(seed=5).to_csv(tmp_path / "other.csv")
    new = new_after(dataset={"filler": str(tmp_path / "other.csv")})
    assert {each[1:3] for each in new} == {("historical", 0.5)}


@pytest.mark.parametrize(("part", "affected"), [(0, {"clean", "dirty-cv"}), (1, {"clean"})])
def test_a_training_row_affects_everything_and_a_test_row_no_fold(
    inputs, new_after, part, affected
):
    frame = tickets()
    frame.loc[inputs().scans[0].to_store[part].rows["id"].iloc[0], "text"] += "!"
    new = new_after(frame=frame)
    assert (len(new), {each[4] for each in new}) == (8 * len(affected), affected)


def test_fresh_noise_affects_only_neural_models_under_text_noise(inputs):
    def keys(fresh):
        study = inputs(
            models=["svm", "char-cnn"], noise=["typos", "flip-classes"], fresh_noise=fresh
        )
        return {(c.model, c.noise, c.level, c.key) for c in grid(study)[0].cells}

    assert {cell[:3] for cell in keys(True) - keys(False)} == {("char-cnn", "typos", 0.5)}


def test_a_datasets_levels_replace_all_others(inputs):
    plan, _ = grid(inputs(dataset={"levels": [0.1]}, noise=[{"kind": "typos", "levels": [0.3]}]))
    assert {cell.level for cell in plan.cells} == {0.1}


def test_a_positive_class_that_the_data_lacks_is_refused(inputs):
    with pytest.raises(BadInput, match=r'no class "bugs" for positive\. Did you mean "bug"'):
        grid(inputs(dataset={"positive": "bugs"}))


def test_removed_characters_leave_the_corpus_that_never_had_them(inputs):
    expected = inputs().scans[0].corpus
    marked = tickets().assign(text=lambda frame: "^(" + frame["text"] + "]\\🙂-")
    assert inputs(marked, {"remove": "^(-]\\🙂"}).scans[0].corpus == expected


def test_long_cells_come_first(inputs, tmp_path):
    _, work = grid(inputs(models=["svm", "word-cnn"]))
    trials = work.missing_from(Store(tmp_path / "store")).trials
    assert [trial.model.kind for trial in trials] == ["word-cnn"] * 3 + ["svm"] * 3


@pytest.mark.parametrize("grouped", [False, True])
def test_folds_hold_each_row_once_and_only_grouped_ones_keep_replicas_together(grouped):
    table = pa.table({"id": range(200), "source_id": [*range(100)] * 2})
    masks = np.array([held_out(table, Fold(n, 5, grouped), 0, store=None) for n in range(5)])
    assert (masks.sum(0) == 1).all()
    assert (masks.sum(1) == 40).all()
    assert (masks[:, :100] == masks[:, 100:]).all() == grouped


def test_the_keys_of_stored_cells_stay_as_they_are(inputs):
    """If this fails, users' stores would be computed again. That is right for a new version only."""
    plan, _ = grid(inputs(models=["svm", "fasttext", "word-cnn"], levels=[0.5]))
    keys = " ".join(cell.evaluations[1].scores[0][:8] for cell in plan.cells)
    assert keys == "42fbb8ef 9de90012 6bb4d7ae e0eae694 40828c00 a4af575e"
