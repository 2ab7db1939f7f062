"""Remedies as an axis of a study."""

import numpy as np
import pyarrow as pa
import pytest

from sweep.data.inputs import Inputs
from sweep.engine.choice import InProcess
from sweep.errors import BadInput
from sweep.progress import Silent
from sweep.questions.run.findings.remedies import RemedyEffects
from sweep.questions.run.result import analyse_study
from sweep.results.cells import Results
from sweep.study.loading import as_yaml, load_study, stored_study
from sweep.tasks.fitting import Fitter
from sweep.tasks.noise_sets import injections_for
from sweep.tasks.remedying import checked_rows
from sweep.tracking.mirror import cell_run
from tests.support import planned, write_study
from trainables.remedies.base import NO_CLASS

MINE = """
def unswap(labels, checked):
    true_of = {labels[row]: label for row, label in checked.items()}
    return [true_of[label] for label in labels]

def halve(labels, weight):
    return [label if row % 2 else None for row, label in enumerate(labels)], [weight] * len(labels)

def short(labels): return labels[1:]
def novel(labels): return ["new"] * len(labels)
def needy(labels, more): return labels
"""


def study_with(folder, remedies, **keys):
    (folder / "remedy_functions.py").write_text(MINE)
    keys = {"noise": ["flip"], "levels": [0.4], "seeds": [0], "evaluate": "clean"} | keys
    return load_study(write_study(folder, remedies=remedies, **keys))


def results_of(study, store):
    Inputs.scan(study, store, Silent()).ingest(store, Silent())
    plan, work = planned(study, store)
    list(InProcess().inject(injections_for(work.sets, store)))
    for trial in work.trials:
        list(Fitter(store).fits(trial, "cpu"))
    return Results.read(plan, store, {})


def test_remedies_are_a_column_and_are_compared_as_models_are(tmp_path, store):
    study = study_with(tmp_path, ["none", "prune", {"kind": "checked-only", "checked": 100}])
    results = results_of(study, store)
    table = results.table.set_index("remedy")
    assert list(results.table)[:4] == ["dataset", "model", "remedy", "noise"]
    assert [cell.method for cell in results.cells_of_rows] == [
        "svm",
        "svm + prune",
        "svm + checked-only",
    ]
    assert table["trained_on"]["checked-only"] == 100
    assert table["trained_on"]["prune"] < table["trained_on"]["none"]
    assert table["accuracy"]["checked-only"] > 0.95 > 0.9 > table["accuracy"]["none"]
    assert stored_study(as_yaml(study)) == study

    effects = analyse_study(results, store).found(RemedyEffects)["tickets"][1]
    gain = 100 * (table["accuracy"]["checked-only"] - table["accuracy"]["none"])
    assert (effects.effects[0].remedy, effects.checked_rows) == ("checked-only", 100)
    assert effects.effects[0].points.mean == pytest.approx(gain)
    params = cell_run(results.cells[2], "study", name_levels=False).params
    assert (params["remedy"], params["remedy.checked"]) == ("checked-only", "100")


def test_the_oracle_scores_as_a_model_that_never_saw_a_wrong_label(tmp_path, store):
    study = study_with(tmp_path, ["none", "oracle"], levels=[0, 0.6])
    table = results_of(study, store).table.set_index(["remedy", "level"])
    assert table["accuracy"]["oracle", 0.6] == table["accuracy"]["none", 0]
    assert table["accuracy"]["none", 0.6] < 0.7 and table["message"].isna().all()


def test_a_study_without_remedies_shows_no_trace_of_them_and_none_shares_its_results(
    tmp_path, store
):
    plain = results_of(study_with(tmp_path, None), store)
    (cell,) = plain.plan.cells
    assert cell.title == "tickets · svm · flip 0.4 · seed 0"
    assert "remed" not in f"{plain.table.columns} {cell.axes} {cell.parameters}"
    assert "remedies:" not in plain.plan.study
    remedies = ["none", "checked-only", {"kind": "checked-only", "name": "few", "checked": 9}]
    none, *others = planned(study_with(tmp_path, remedies), store)[0].cells
    assert none.score_keys == cell.score_keys
    assert len({cell.key, *(other.key for other in others)}) == 3


def test_a_fold_checks_only_its_own_training_rows(tmp_path, store):
    remedy = {"kind": "checked-only", "checked": 200}
    study = study_with(tmp_path, [remedy], evaluate="dirty-cv", folds=2)
    results = results_of(study, store)
    half = results.plan.corpora["tickets"].train.documents // 2
    assert results.table["trained_on"][0] == half
    assert results.table["message"][0] == f"only {half} rows could be checked, and not 200"


def test_no_copy_of_a_held_out_row_is_checked_and_more_rows_only_add_to_fewer():
    texts = ["held out", "its replica", "Held  out", "no true label", "no class", *"abcdefgh"]
    true = ["a", "a", "a", None, "other", *"ab" * 4]
    documents = pa.table({"id": range(13), "source_id": [0, 0, *range(2, 13)], "true_label": true})

    def checked(count):
        found = checked_rows(
            documents, pa.array(texts), np.arange(13) == 0, count=count, classes=("a", "b"), seed=0
        )
        return {texts[1 + row]: label for row, label in zip(found.rows, found.labels, strict=True)}

    assert checked(99) == {"no class": NO_CLASS, **dict(zip("abcdefgh", [0, 1] * 4, strict=True))}
    assert len(checked(3)) == 3 and checked(3).keys() < checked(5).keys()


def test_a_users_function_gets_the_checked_rows_and_may_drop_and_weigh(tmp_path, store):
    remedies = [
        {"kind": "remedy_functions:unswap", "checked": 20},
        {"kind": "remedy_functions:halve", "weight": 0.5},
    ]
    (tmp_path / "rotation.py").write_text("def rotate(label, classes): return classes[classes.index(label) - 1]")  # fmt: skip
    study = study_with(tmp_path, remedies, noise=["rotation:rotate"], levels=[1])
    table = results_of(study, store).table
    assert table["accuracy"][0] > 0.95 and table["accuracy"][1] < 0.05
    assert table["trained_on"][1] == table["trained_on"][0] // 2
    assert planned(study_with(tmp_path, remedies), store)[1].workload.has_own_code


@pytest.mark.parametrize(
    ("remedies", "message"),
    [
        (["prun"], 'no remedy "prun". Did you mean "prune"'),
        ([{"kind": "prune", "name": "none"}], 'none, and no other, must be called "none"'),
        (["prune", "prune"], '2 remedies are called "prune"'),
        ([{"kind": "prune", "checked": 5}], r'remedies\[0\]: there is no key "checked"'),
        ([{"kind": "checked-only", "checked": 999}], "too few for checked-only to check 999"),
        (["remedy_functions:needy"], "missing a required argument: 'more'"),
        ([{"kind": "remedy_functions:short", "checked": 5}], "needs a parameter checked"),
        (["remedy_functions:short"], "must give a label for each"),
        (["remedy_functions:novel"], "gave 'new', which is none of the classes"),
        ([{"kind": "remedy_functions:halve", "weight": -1}], "not a number of 0 or more"),
    ],
)
def test_a_faulty_remedy_gets_a_message_that_names_the_cause(tmp_path, store, remedies, message):
    with pytest.raises(BadInput, match=message):
        results_of(study_with(tmp_path, remedies, levels=[0]), store)
