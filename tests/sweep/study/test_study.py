import pytest
import yaml
from sklearn.svm import LinearSVC

from sweep import BadInput
from sweep.study.loading import PRESETS, as_yaml, load_study, stored_study
from tests.support import grid

BASE = {"datasets": ["docstrings"], "models": ["svm", "fasttext"], "noise": ["typos"]}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"seed": [1]}, 'there is no key "seed". Did you mean "seeds"?'),
        ({"models": ["svm", "fastext"]}, 'models[1]: there is no model "fastext". Did you mean "fasttext"?'),
        ({"models": [{"kind": "word-cnn", "epoch": 1}]}, 'models[0]: there is no key "epoch". Did you mean "epochs"?'),
        ({"models": [{"kind": "svm", "c": "high"}]}, "models[0].c: must be a valid number, not high"),
        ({"models": [{"kind": "svm", "c": 0}]}, "models[0]: c must be above 0"),
        ({"models": [{"name": "svm"}]}, 'models[0]: the key "kind" is missing'),
        ({"models": [{"kind": "svm", "vectors": "v"}]}, "svm takes no vectors"),
        ({"models": [{"kind": "svm", "datasets": ["docs"]}]}, 'Did you mean "docstrings"?'),
        ({"models": ["svm", "svm"]}, '2 models are called "svm"'),
        ({"models": [{"kind": "svm", "gpu": 1}]}, "svm cannot use a GPU"),
        ({"datasets": [{"name": "x", "compose": ["a/d.csv", "b/d.csv"]}]}, '2 parts of compose are called "d"'),
        ({"models": []}, "models: must not be empty"),
        ({"noise": ["typo"]}, 'noise[0]: there is no noise kind "typo". Did you mean "typos"?'),
        ({"datasets": [{"path": "a.csv", "lable": "x"}]}, 'datasets[0]: there is no key "lable". Did you mean "label"?'),
        ({"evaluate": ["dirty_cv"]}, 'evaluate[0]: there is no evaluation "dirty_cv". Did you mean "dirty-cv"?'),
        ({"levels": [0, 25]}, "levels[1]: must be less than or equal to 1, not 25"),
        ({"levels": [0.5, "0.50"]}, "levels: 0.5 is there twice"),
        ({"seeds": 3}, "seeds: must be a list"),
        ({"test_levels": [0.1]}, 'for the evaluation "noisy"'),
        ({"seeds": list(range(20_000))}, "120,000 cells are more than 100,000"),
        ({"models": [{"kind": "fasttext", "dim": grid(range(1, 10**9 + 1))}]}, "9,000,000,000 cells are more than"),
        ({"models": [{"kind": "svm", "c": grid([])}]}, "models[0]: c: grid_search has no values"),
        ({"models": [{"kind": "svm", "c": grid([1, 2, "1.0"])}]}, "models[0]: c: 1.0 is in grid_search twice"),
        ({"models": ["fasttext", {"kind": "svm", "c": grid([1, "high"])}]}, "models[1].c: must be a valid number, not high"),
        ({"models": [{"kind": "svm", "c": grid(3)}]}, "takes a list of values"),
        ({"models": [{"kind": "svm", "c": grid([1, grid([2])])}]}, "cannot hold another"),
        ({"models": [{"kind": "svm", "c": [1, 2]}]}, "To try several values, write c: {grid_search: [...]}"),
        ({"models": [{"kind": "mine:Model", "c": {"grid-serch": [1]}}]}, 'c: there is no key "grid-serch". Did you mean "grid_search"?'),
        ({"models": [{"kind": "svm", "grid_search": {"c": [1]}}]}, "grid_search stands alone as a key's value"),
        ({"models": [{"kind": LinearSVC(C=grid([1]))}]}, """beside the object: {"kind": model, "C": {'grid_search': [1]}}"""),
        ({"models": [grid(["svm", "fasttext"])]}, "To try several entries, list them"),
        ({"models": ["svm", {"kind": "svm", "c": grid([1, 2])}]}, '2 models are called "svm"'),
        ({"models": grid(["svm"])}, "models takes a plain list"),
        ({"seeds": grid([1, 2])}, "seeds takes a plain list"),
        ({"folds": grid([2, 3])}, "folds cannot be an axis"),
        ({"noise": [{"kind": "typos", "levels": grid([0.1])}]}, "noise[0]: levels takes a plain list"),
        ({"noise": [{"kind": "typos", "level": grid([0.1])}]}, "level is for the parts of a recipe. Give typos levels"),
        ({"noise": [{"kind": "recipe", "parts": [{"kind": "flip", "level": 0.1}]}]}, "every part has its own level"),
        ({"noise": [], "test_noise": ["ocr"]}, "the test noise ocr needs levels"),
        ({"datasets": [{"path": "a.csv", "train_size": 0.5}]}, "train_size: must be a number of rows, such as 500, or all"),
        ({"seeds": {"until": 0}}, "seeds.until: must be greater than 0"),
    ],
)  # fmt: skip
def test_a_fault_is_refused_with_its_place_and_the_nearest_right_name(keys, message):
    with pytest.raises(BadInput) as refusal:
        load_study(BASE | keys)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"name: a\nmodels: [svm\nnoise: b", "line 3: not valid YAML"),
        (b"models: [svm]\nmodels: [fasttext]", 'line 2: .* "models" is there twice'),
        (b"", "is no study"),
        (b"name: caf\xe9", "UTF-8"),
        (b"models: [svm]", "datasets: this key is missing"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    (tmp_path / "s.yaml").write_bytes(content)
    with pytest.raises(BadInput, match=message):
        load_study(tmp_path / "s.yaml")


def test_names_stay_as_typed_and_paths_are_relative_to_the_file(tmp_path):
    text = "datasets: [{path: d/a.csv, text: 007, label: no}]\r\nnoise: typos\r\n"
    text += "models: {kind: fasttext, learning_rate: 1e-2, epochs: null}"
    (tmp_path / "mine.yaml").write_text(text, "utf-8-sig")
    study = load_study(tmp_path / "mine.yaml")
    [dataset], [model] = study.datasets, study.models
    assert (study.name, dataset.name, dataset.text, dataset.label) == ("mine", "a", ("007",), "no")
    assert dataset.path == str(tmp_path / "d/a.csv")
    assert (model.learning_rate, model.epochs) == (0.01, None)


def test_set_reaches_a_key_and_an_entry_by_name_or_number():
    settings = ["seeds=[7]", "models.svm.c=2", "models.1.dim=8", "datasets.docstrings.limit=99"]
    study = load_study(BASE, settings)
    assert (study.seeds, study.models[0].c, study.models[1].dim) == ((7,), 2, 8)
    assert study.datasets[0].limit == 99
    with pytest.raises(BadInput, match='Did you mean "svm"'):
        load_study(BASE, ["models.svn.c=2"])
    with pytest.raises(BadInput, match="KEY=VALUE"):
        load_study(BASE, ["seeds"])


def test_set_neither_mislabels_an_entry_nor_does_nothing():
    study = load_study(BASE, ["models.0.kind=word-cnn", "noise.typos.alphabet=#@!"])
    assert (study.models[0].name, study.noise[0].alphabet) == ("word-cnn", "#@!")
    with pytest.raises(BadInput, match="would change nothing"):
        load_study("demo", ["levels=[0.9]"])


@pytest.mark.parametrize("preset", PRESETS)
def test_a_resolved_study_states_every_default_and_reads_back_the_same(tmp_path, preset):
    study = load_study(preset)
    (tmp_path / "resolved.yaml").write_text(as_yaml(study))
    assert load_study(tmp_path / "resolved.yaml") == study == stored_study(as_yaml(study))
    assert all(len(model) > 4 for model in yaml.safe_load(as_yaml(study))["models"])
