"""Classes, functions and pipelines that are defined in a notebook."""

import subprocess
import sys
import threading

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import sweep
from sweep.store.keys import definition, key_of
from sweep.study.loading import as_yaml, load_study, stored_study
from tests.sweep.study.own.notebook import CELL, notebook
from trainables.model import Training
from trainables.texts import Texts


def study(models):
    return load_study({"datasets": ["tickets.csv"], "models": models})


def built(model):
    return study(model).models[0].build().resolved()


def key(model):
    return key_of(definition(built(model)))


def test_the_key_changes_with_a_method_a_helper_a_variable_or_a_parameter():
    edits = [("", ""), ("pass", "print()"), ("return ANSWER", "return 'x'"), ('"bug"', '"x"')]
    keys = [key(notebook(CELL.replace(*edit))["Constant"]) for edit in edits]
    keys += [key(make_pipeline(CountVectorizer(), MultinomialNB(alpha=x))) for x in (1, 2)]
    assert len(set(keys)) == 6


def test_the_same_cell_has_the_same_key_in_another_process():
    program = f"""
from sweep.study.own.in_memory import with_snapshot
exec(compile({CELL!r}, __import__("sys").argv[1], "exec"))
print(with_snapshot(Constant)["object_snapshot"], with_snapshot(Constant())["object_snapshot"])
"""
    first, second = (subprocess.check_output([sys.executable, "-c", program, x]) for x in "ab")
    assert first == second


def test_the_users_class_still_sees_the_notebooks_variables_afterwards():
    variables = notebook(CELL.replace("answer() for", "ANSWER for"))
    before = key(variables["Constant"])
    variables["ANSWER"] = "billing"
    assert variables["Constant"]().predict([""]) == ["billing"]
    assert key(variables["Constant"]) != before


@pytest.mark.parametrize(
    "cell",
    [
        "import helper\ndef make(): return helper.Model()",
        "from helper import Model as make",
        "def make():\n    from helper import Model\n    return Model()",
    ],
)
def test_an_edit_to_a_file_that_it_imports_changes_the_key(tmp_path, monkeypatch, cell):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "helper", raising=False)
    (tmp_path / "helper.py").write_text("class Model:\n    fit = predict = print")
    make = notebook(cell)["make"]
    before = key(make)
    assert key(make) == before
    (tmp_path / "helper.py").write_text("class Model:\n    fit = predict = repr")
    assert key(make) != before


@pytest.mark.parametrize(
    ("value", "message"),
    [(threading.Lock, "cannot be sent to the workers"), (lambda: np.zeros(3_000_000), "24 MB")],
)
def test_what_cannot_be_sent_is_refused_by_name(value, message):
    variables = notebook(CELL)
    variables["ANSWER"] = value()
    with pytest.raises(sweep.BadInput, match=f"Constant .*{message}"):
        study(variables["Constant"])


def test_the_stored_study_opens_and_says_where_it_can_run():
    [entry] = stored_study(as_yaml(study([notebook(CELL)["Constant"]]))).models
    with pytest.raises(sweep.BadInput, match="Constant was defined in a notebook"):
        entry.build()


def test_a_fitted_pipeline_is_pointed_to_stress():
    model = built(make_pipeline(CountVectorizer(), MultinomialNB()).fit(["aa", "bb"], ["a", "b"]))
    assert model.is_already_fitted() and "sweep.stress" in model.refit_warning


def test_its_fitted_model_can_be_saved_and_restored():
    model = built(notebook(CELL)["Constant"])
    texts = Texts.of(["aa", "bb"])
    state = model.fit(Training(texts, np.arange(2), 2, names=("a", "bug"))).state()
    assert model.restore(state, 2).scores(texts).argmax(1).tolist() == [1, 1]
