"""`grid_search`, `train_size`, fixed parts, `test_noise` and added seeds: keys, rows, results."""

from collections import Counter

import pandas as pd
import pytest

import sweep
from sweep import BadInput
from sweep.data.inputs import Inputs
from sweep.engine.choice import InProcess
from sweep.grid.subsample import in_drawn_order, store_subsamples
from sweep.progress import Silent
from sweep.questions.run.dry_run import dry_run
from sweep.questions.run.seeds import rounds_of
from sweep.results.cells import Results
from sweep.store.folder import Folder
from sweep.store.store import Store
from sweep.study.loading import load_study
from sweep.tasks.fitting import Fitter
from sweep.tasks.noise_sets import injections_for
from tests.support import grid, planned, tickets

CROSSED = {"kind": "recipe", "parts": ["flip", {"kind": "typos", "level": grid([0, 0.3])}]}


@pytest.fixture(scope="module")
def study_of(tmp_path_factory):
    tickets().to_csv(path := tmp_path_factory.mktemp("data") / "a.csv")
    usual = {"models": ["svm"], "noise": ["flip"], "levels": [0, 0.4], "seeds": [0], "folds": 2}
    return lambda dataset=(), **keys: load_study(
        usual | {"datasets": [{"path": path, **dict(dataset)}]} | keys
    )


@pytest.fixture(scope="module")
def computed(study_of, tmp_path_factory):
    study = study_of(
        {"train_size": grid([30, 90, "all"])},
        models=[{"kind": "svm", "c": grid([0.5])}],
        noise=[CROSSED],
        evaluate=["clean", "noisy"],
        test_noise=[{"kind": "ocr", "levels": [0, 0.2]}],
        seeds=[0, 1],
    )
    folder = Folder(tmp_path_factory.mktemp("out"))
    [plan] = computing(study, folder)
    return Results.read(plan, folder.store, {}), folder


def computing(study, folder):
    """Compute each round with no report and no MLflow, and then yield its plan."""
    store = folder.store
    Inputs.scan(study, store, Silent()).ingest(store, Silent())
    for plan, work in rounds_of(study, *planned(study, store), folder, Silent()):
        left = work.missing_from(store)
        list(store_subsamples(left.subsamples, store))
        list(InProcess().inject(injections_for(left.sets, store)))
        for trial in left.trials:
            list(Fitter(store).fits(trial, "cpu"))
        yield plan


def keys(study, tmp_path):
    return {key for cell in planned(study, Store(tmp_path))[0].cells for key in cell.score_keys}


@pytest.mark.parametrize(
    ("entries", "values", "plainly"),
    [
        (lambda x: {"models": [{"kind": "svm", "c": x}]}, [1, 2.0], [1.0, 2]),
        (lambda x: {"remedies": [{"kind": "relabel", "checked": x}]}, [10, 20], [10, 20]),
        (lambda x: {"dataset": {"limit": x}}, [100, 200], [100, 200]),
        (lambda x: {"dataset": {"train_size": x}}, [50, "all"], [50, None]),
        (lambda x: {"dataset": {"train_size": x}}, [210], [None]),
    ],
)
def test_a_value_has_the_keys_that_it_has_when_written_plainly(
    study_of, tmp_path, entries, values, plainly
):
    each = [keys(study_of(**entries(value)), tmp_path) for value in plainly]
    in_grid = keys(study_of(**entries(grid(values))), tmp_path)
    assert in_grid == set().union(*each)
    assert len(in_grid) == sum(map(len, each))


def test_a_part_at_its_own_level_is_that_noise_alone_at_the_recipes_level_0(study_of, tmp_path):
    alone = keys(study_of(), tmp_path) | keys(study_of(noise=["typos"], levels=[0.3]), tmp_path)
    assert alone < keys(study_of(noise=[CROSSED]), tmp_path)


def test_subsamples_are_nested_and_drawn_for_each_seed_before_the_noise(computed):
    results, store = computed[0], computed[1].store
    rows = {
        (x.train_size, x.seed, x.level): store.documents(x.train_set).to_pandas().set_index("id")
        for x in results.plan.cells
        if not x.has_fixed_noise
    }
    small, large = rows[30, 0, 0.4], rows[90, 0, 0.4]
    assert small.equals(large.loc[small.index])
    assert list(small.index) == list(rows[30, 0, 0].index) != list(rows[30, 1, 0].index)
    assert list(rows[30, 0, 0]["label"].value_counts()) == [10, 10, 10]
    assert len({x.evaluations[0].test_set for x in results.plan.cells}) == 1


def test_a_subsample_has_the_classes_in_proportion_and_a_row_of_the_rarest():
    rows = pd.DataFrame({"id": range(1001), "label": ["a"] * 750 + ["b"] * 250 + ["c"]})
    labels = in_drawn_order(rows, seed=3)["label"]
    assert set(labels[:3]) == {"a", "b", "c"}
    assert dict(labels[:101].value_counts()) == {"a": 75, "b": 25, "c": 1}


def test_the_table_has_a_typed_column_for_each_axis(computed):
    results, table = computed[0], computed[0].table
    assert results.setting_axes == ["dataset.train_size", "model.c", "noise.typos.level"]
    assert list(map(str, table.dtypes[results.setting_axes])) == ["Int64", "float64", "float64"]
    assert list(table["dataset.train_size"]) == list(table["trained_on"])
    assert (set(table["model"]), set(table["dataset.train_size"])) == ({"svm"}, {30, 90, 210})


def test_each_test_set_has_the_noise_that_its_row_names(computed):
    table = computed[0].table
    fixed = table[(table["noise.typos.level"] == 0.3) & (table["level"] == 0)]
    assert (fixed["rate_deleted"] > 0.1).all()
    tests = fixed.groupby(["evaluation", fixed["test_noise"].fillna("own")])
    has_noise = tests[["test_rate_deleted", "test_rate_misread"]].min() > 0.1
    assert has_noise.T.to_dict("list") == {
        ("clean", "own"): [False, False],
        ("noisy", "own"): [True, False],
        ("noisy", "ocr"): [False, True],
    }
    assert set(table.loc[table["test_noise"] == "ocr", "test_level"]) == {0.2}


def test_a_small_sample_is_estimated_to_be_quicker_and_learns_vectors_from_its_own_rows(study_of):
    models = [{"kind": "fasttext", "vectors": "train"}]
    study = study_of({"train_size": grid([21, 210])}, models=models, levels=[0])
    _, work = planned(study, Store("unused"))
    assert work.trials[0].seconds < work.trials[1].seconds
    assert [x.train_set for x in work.vectors] == [x.train_set for x in work.trials]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dataset": {"train_size": 211}}, "210 training rows, too few for a train_size of 211"),
        ({"dataset": {"train_size": 2}}, "3 classes, and each needs a row"),
        ({"dataset": {"train_size": 4}, "folds": 5}, "too few for 5 folds"),
        ({"test_noise": ["flip"]}, "flip changes no text"),
    ],
)
def test_what_cannot_be_run_is_refused_before_any_work(study_of, tmp_path, changes, message):
    with pytest.raises(BadInput, match=message):
        keys(study_of(**changes), tmp_path)


def test_only_curves_with_wide_intervals_get_more_seeds_and_a_cut_run_ends_the_same(
    study_of, tmp_path
):
    noise = [{"kind": "flip", "levels": [0.5]}, {"kind": "typos", "levels": [0]}]
    study = study_of(noise=noise, evaluate="clean", seeds={"until": 0.5, "most": 7})
    folder = Folder(tmp_path)

    def seeds(plan):
        return Counter(cell.noise for cell in plan.cells)

    def outlook():
        found = dry_run(study, folder, Silent())
        return [(curve.cells, curve.to_run) for curve in found.curves], found.may_add

    assert outlook() == ([(3, 3), (3, 3)], 8)
    assert seeds(next(computing(study, folder))) == {"flip": 3, "typos": 3}  # and then it is cut
    assert outlook() == ([(6, 3), (3, 0)], 1)
    assert [seeds(plan)["flip"] for plan in computing(study, folder)] == [6, 7]
    assert outlook() == ([(7, 0), (3, 0)], 0)
    assert seeds(folder.plans()[0]) == {"flip": 7, "typos": 3}

    list(computing(study_of(noise=noise[1:], evaluate="clean", seeds=[3]), folder))
    assert list(map(seeds, computing(study, folder))) == [{"flip": 7, "typos": 3}]


def test_a_row_of_the_results_leads_to_its_texts_labels_and_predictions(computed, tmp_path):
    results, folder = computed
    results.table.to_csv(tmp_path / "results.csv")
    table = pd.read_csv(tmp_path / "results.csv")
    for _, row in table.query("seed == 1 and level > 0 and trained_on == 30").iterrows():
        rows = sweep.predictions(folder.path, row)
        assert (rows["predicted"] == rows["label"]).mean() == pytest.approx(row["accuracy"])
        changed = (rows["text"] != rows["original_text"]).mean()
        assert changed == pytest.approx(row["test_rate_changed_texts"])
        assert list(rows["original_text"]) == list(tickets()["text"][rows.index])


def test_the_predictions_of_cross_validation_have_each_noised_row_once(finished):
    place = {"model": "svm", "noise": "historical", "level": 0.5, "seed": 0}
    rows = sweep.predictions(finished / "out", evaluation="dirty-cv", **place)
    table = pd.read_csv(finished / "out/results.csv").query("evaluation == 'dirty-cv'")
    [row] = table.merge(pd.DataFrame([place])).itertuples()
    assert (rows.index.nunique(), set(rows["fold"])) == (row.scored_on, {0, 1})
    assert (rows["predicted"] == rows["label"]).mean() == pytest.approx(row.accuracy)
    assert (rows["label"] != rows["true_label"]).mean() == pytest.approx(row.rate_wrong_labels)
    assert rows["original_text"].notna().all()


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ({"level": 0, "evaluation": "clean"}, "name more of their axes. seed has 0 and 1"),
        ({"level": 0.5}, "No such score has the level 0.5. level has 0 and 0.4"),
        ({"c": 0.5}, 'no axis "c"'),
    ],
)
def test_predictions_say_which_axes_would_name_one_score(computed, place, message):
    with pytest.raises(BadInput, match=message):
        sweep.predictions(computed[1].path, **place)
