"""How `grid_search` is read, named and written back."""

import json

import jsonschema
import numpy as np
import pytest
import yaml
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sweep import BadInput
from sweep.study.json_schema import json_schema
from sweep.study.loading import as_yaml, load_study, stored_study
from tests.support import grid

STUDY = """
datasets: {path: a.csv, train_size: {grid_search: [500, all]}, text: {grid_search: [a, [a, b]]}}
models:
  - {kind: svm, c: {grid_search: [1e-5, 1]}}
  - {kind: "mine:Model", options: {depth: {grid_search: [2, null]}}, fast: {grid_search: [true]}}
  - kind: sklearn
    pipeline: [a.Counts, {class: b.Forest, sizes: {grid_search: [[1, 2], [1, 3]]}}]
remedies: [none, {kind: relabel, checked: {grid_search: [10, 20]}}]
noise: {kind: recipe, name: both, parts: [flip, {kind: typos, level: {grid_search: [0, 0.1]}}]}
test_noise: {kind: ocr, levels: [0.1]}
seeds: {until: 0.5, most: 10}
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY)
    return tmp_path / "study.yaml"


def test_each_combination_is_a_variant_that_knows_its_settings(file):
    study = load_study(file)
    assert [(entry.name, entry.settings) for entry in study.models] == [
        ("svm", {"model.c": 1e-5}),
        ("svm", {"model.c": 1}),
        ("mine:Model", {"model.options.depth": 2, "model.fast": True}),
        ("mine:Model", {"model.options.depth": "null", "model.fast": True}),
        ("sklearn", {"model.Forest.sizes": "[1, 2]"}),
        ("sklearn", {"model.Forest.sizes": "[1, 3]"}),
    ]
    assert study.models[3].parameters == {"options": {"depth": None}, "fast": True}
    assert [entry.variant for entry in (*study.datasets[::3], *study.remedies, *study.noise)] == [
        *("a (text=a, train_size=500)", 'a (text=["a", "b"], train_size=all)'),
        *("none", "relabel (checked=10)", "relabel (checked=20)"),
        *("both (typos.level=0)", "both (typos.level=0.1)"),
    ]


def test_the_resolved_study_keeps_its_grids_and_reads_back_the_same(file):
    study = load_study(file)
    file.write_text(written := as_yaml(study))
    assert load_study(file) == study == stored_study(written)
    assert yaml.safe_load(written)["models"][0]["c"] == grid([1e-5, 1])


def test_variants_that_were_pinned_apart_are_written_apart(file):
    study = load_study(file)
    pinned = study.models[0], study.models[1].model_copy(update={"folds": 2})
    study = study.model_copy(update={"models": pinned})
    assert stored_study(as_yaml(study)) == study


def test_set_makes_and_unmakes_an_axis(file):
    study = load_study(file, ["models.svm.c=3", "remedies.relabel.checked={grid_search: [5, 6]}"])
    assert (study.models[0].variant, study.remedies[2].variant) == ("svm", "relabel (checked=6)")


def test_a_value_that_is_a_list_or_empty_has_a_readable_name():
    noise = {"kind": "recipe", "parts": grid([["flip"], ["flip", "ocr"]])}
    dataset = {"path": "a.csv", "remove": grid(["", "x"])}
    study = load_study({"datasets": dataset, "models": "svm", "noise": noise})
    assert [x.variant for x in study.noise] == ["recipe (parts=flip)", "recipe (parts=flip+ocr)"]
    assert study.datasets[0].variant == 'a (remove="")'


def test_an_object_takes_a_grid_of_numpys_numbers():
    model = make_pipeline(TfidfVectorizer(), LinearSVC())
    entry = {"kind": model, "linearsvc__C": grid(np.logspace(-1, 0, 2))}
    first, second = load_study({"datasets": ["docstrings"], "models": [entry]}).models
    assert (first.parameters, second.variant) == (
        {"linearsvc__C": 0.1},
        "LinearSVC (linearsvc__C=1)",
    )


def test_the_json_schema_allows_grids_of_the_right_type():
    editor = jsonschema.Draft202012Validator(json.loads(json_schema()))
    assert editor.is_valid(study := yaml.safe_load(STUDY.replace("1e-5", "0.1")))
    for values in ([], ["high"]):
        assert not editor.is_valid(study | {"models": [{"kind": "svm", "c": grid(values)}]})


def test_a_class_or_a_switch_that_is_called_grid_search_is_no_grid():
    dataset = {"path": "a.csv", "label_map": {"grid-search": "tuning"}}
    study = load_study({"datasets": dataset, "models": {"kind": "mine:Model", "grid_search": True}})
    assert (study.models[0].parameters, study.datasets[0].settings) == ({"grid_search": True}, {})


def test_the_other_commands_refuse_a_grid(file):
    with pytest.raises(BadInput, match="audit cannot take grid_search"):
        load_study(file).as_plain("audit")
