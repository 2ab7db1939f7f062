"""The manual's examples of users' own code, and saved models, in one whole run."""

import io
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import sweep
from sweep import BadInput
from sweep.models.model_format import SavedModel
from sweep.store.folder import Folder
from sweep.store.store import Store
from sweep.study.loading import load_study
from sweep.study.own import home
from tests.support import planned, printed, said, tickets, write_study
from tests.sweep.reading import scores
from tests.sweep.study.own.notebook import CELL, notebook

PAGE = Path(__file__).parents[3].joinpath("docs/own-code.md").read_text()
CODE = "\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))
BLOCKS = list(map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)))
OWN_MODELS, OWN_NOISE = (
    [x for each in BLOCKS for x in each.get(key, [])] for key in ("models", "noise")
)
TINY = {"epochs": 2, "filters": 8}
BUILT_IN = [
    "svm",
    "committee",
    "fasttext",
    {"kind": "word-cnn", **TINY},
    {"kind": "char-cnn", **TINY},
    {"kind": "fasttext-gru", "epochs": 2, "dim": 8, "hidden_size": 8},
    {"kind": "char-word-rnn", **TINY},
    {"kind": "char-word-attention", **TINY},
]
LOAD = """
import sys, pandas
from sweep.privacy import private
with private():
    import mlflow.pyfunc
    frame = pandas.read_csv(sys.argv[1])
    labels = {path: mlflow.pyfunc.load_model(path).predict(frame) for path in sys.argv[2:]}
pandas.DataFrame(labels).to_csv("labels.csv")
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory, ray_is_up):
    folder = tmp_path_factory.mktemp("own")
    parts = [{"kind": "systematic", "share": 0.5}, {"kind": "ocr", "share": 0.2}, *OWN_NOISE]
    study = write_study(
        folder,
        datasets=[{"path": "tickets.csv", "true_label": "gold", "id": "ticket"}],
        models=[*OWN_MODELS, *BUILT_IN],
        noise=[{"kind": "recipe", "parts": parts, "levels": [0.2]}],
        seeds=[0],
        evaluate=["clean"],
        save_models=True,
    )
    frame = tickets().rename(columns={"text": "body"})
    frame.assign(gold=frame["label"], ticket=[f"T-{n}" for n in range(300)]).to_csv(
        folder / "tickets.csv", index=False
    )
    (folder / "mine.py").write_text(CODE)
    printed("run", study, "--out", folder / "out")
    (folder / "mine.py").unlink()
    return folder


def predictions(folder, row):
    return pd.read_parquet(folder / f"out/store/scores/{row.score_keys}.parquet").set_index("id")


def test_the_manuals_models_learn_under_the_manuals_noise(ran):
    table = scores(ran / "out").set_index("model")
    assert table.loc[["logistic", "mine:Votes"], "accuracy"].min() > 0.6
    folder = Folder(ran / "out")
    rows = folder.store.documents(folder.plans()[0].cells[0].train_set).to_pandas()
    assert (rows["text"].str.len() == 40).mean() == pytest.approx(0.2, abs=0.07)
    assert (rows["label"] != rows["true_label"]).mean() == pytest.approx(
        table["rate_wrong_labels"].iloc[0]
    )
    assert table["rate_wrong_labels"].iloc[0] > table["rate_misjudged"].iloc[0] + 0.05


def test_the_report_is_made_again_without_the_users_code(ran):
    printed("report", ran / "out")
    assert "mine:clipped at p" in (ran / "out/report.html").read_text()
    assert not list((ran / "out/store/outbox").iterdir())


def test_each_saved_model_gives_its_cells_predictions_in_a_new_process(ran, tmp_path):
    table = scores(ran / "out")
    paths = [str(ran / "out" / path) for path in table["saved_model"]]
    subprocess.run(
        [sys.executable, "-c", LOAD, ran / "tickets.csv", *paths], cwd=tmp_path, check=True
    )
    labels = pd.read_csv(tmp_path / "labels.csv")
    for row, path in zip(table.itertuples(), paths, strict=True):
        stored = predictions(ran, row)
        assert list(labels[path][stored.index]) == list(stored["predicted"]), row.model


def test_predict_adds_to_the_files_own_columns(ran, tmp_path):
    [row] = scores(ran / "out").query("model == 'svm'").itertuples()
    model, stored = ran / "out" / row.saved_model, predictions(ran, row)
    labelled = pd.read_csv(io.StringIO(printed("predict", model, ran / "tickets.csv"))).loc[
        stored.index
    ]
    assert list(labelled) == ["body", "label", "gold", "ticket", "predicted", "score"]
    assert list(labelled["ticket"]) == list(stored["input_id"])
    assert list(labelled["predicted"]) == list(stored["predicted"])
    labelled.to_csv(tmp_path / "once.csv", index=False)
    twice = printed("predict", model, tmp_path / "once.csv")
    assert "ticket,predicted_given,score_given,predicted,score" in twice
    with pytest.raises(BadInput, match="would be overwritten"):
        printed("predict", model, ran / "tickets.csv", "--out", ran / "tickets.csv")
    with pytest.raises(BadInput, match="is no saved model"):
        printed("predict", tmp_path, ran / "tickets.csv")


def test_a_study_takes_a_notebooks_objects(tmp_path, monkeypatch, ray_is_up):
    (tmp_path / "words.py").write_text("def split(text): return text.split()")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(sys.modules["__main__"], "__file__", raising=False)
    noise = "def merge(label): return label.replace('billing', ANSWER)"
    defined = notebook(f"{CELL}\nimport words\n{noise}")
    pipeline = make_pipeline(CountVectorizer(analyzer=defined["words"].split), MultinomialNB())
    study = {"datasets": [tickets()], "models": [pipeline, defined["Constant"]], "seeds": [0]}
    study |= {"noise": defined["merge"], "levels": [1], "evaluate": "clean", "save_models": True}
    results = sweep.run(study, out="out", quiet=True).set_index("model")
    expected = {"MultinomialNB": 2 / 3, "Constant": 1 / 3}
    assert results["accuracy"].to_dict() == pytest.approx(expected, abs=0.08)
    assert not hasattr(pipeline, "classes_") and sys.modules["words"] is defined["words"]
    saved = SavedModel.load(tmp_path / "out" / results["saved_model"]["Constant"])
    assert list(saved.predict(["anything"])) == ["bug"]


READERS = """
import json, pathlib
def rule(name): return json.loads(pathlib.Path(__file__).with_name(f"{name}.json").read_text())
class Rules:
    def fit(self, texts, labels): self.label = rule("model")
    def predict(self, texts): return [self.label] * len(texts)
def noise(label): return rule("noise") if label == "bug" else label
def remedy(labels): return rule("remedy") and labels
"""


def test_workers_note_the_files_that_a_model_a_noise_and_a_remedy_read(
    tmp_path, monkeypatch, ray_is_up
):
    own = {"models": ["mine:Rules"], "noise": ["mine:noise"], "remedies": ["none", "mine:remedy"]}
    study = write_study(tmp_path, **own, levels=[0.5], seeds=[0], evaluate=["clean"])
    run = ["run", study, "--out", tmp_path / "out"]
    (tmp_path / "mine.py").write_text(READERS)
    for name in ("model", "noise", "remedy"):
        (tmp_path / f"{name}.json").write_text('"bug"')
    with monkeypatch.context() as patch:  # Workers then run in a copy, as they do on a cluster.
        patch.setattr(home, "_local_workers", [])
        patch.setattr(home, "_machine_of", lambda folder: "another machine")
        printed(*run)
    assert "2 done already, 0 to run" in printed(*run, "--dry-run")

    for name in ("model", "noise", "remedy"):
        (tmp_path / f"{name}.json").write_text('"billing"')
    notes = re.findall(r"mine:(\w+) is computed again, because (\S+) has changed", said(*run))
    assert dict(notes) == {"Rules": "model.json", "noise": "noise.json", "remedy": "remedy.json"}
    for row in scores(tmp_path / "out").itertuples():
        assert set(predictions(tmp_path, row)["predicted"]) == {"billing"}


def keys(folder, **study):
    loaded = load_study(write_study(folder, levels=[0.1], seeds=[0], **study))
    plan, _ = planned(loaded, Store(folder / "store"))
    return [cell.key for cell in plan.cells]


def test_an_edit_to_a_file_or_its_neighbour_changes_only_the_cells_that_use_it(tmp_path):
    (tmp_path / "mine.py").write_text(f"import helper\n{CODE}")
    found = []
    for helper in ("x = 1", "x = 1", "x = 2"):
        (tmp_path / "helper.py").write_text(helper)
        found.append(keys(tmp_path, models=["svm", "mine:Votes"], noise=["typos", "mine:clipped"]))
    assert found[0] == found[1]
    assert [a == b for a, b in zip(*found[1:], strict=True)] == [True, False, False, False]


@pytest.mark.parametrize(
    ("study", "code", "message"),
    [
        ({"models": ["theirs:Votes"]}, CODE, r"there is no file .*theirs\.py"),
        ({"models": ["mine:Vote"]}, CODE, 'Did you mean "Votes"'),
        ({"models": [{"kind": "mine:Votes", "size": 1}]}, CODE, "size"),
        ({"models": ["mine:Votes"]}, "def (", "SyntaxError"),
        (
            {"models": ["mine:Votes"]},
            "\nimport nothing_such",
            "ModuleNotFoundError in mine.py, line 2",
        ),
        ({"models": ["mine:Votes"]}, "class Votes: ...", "must make an object with fit"),
        ({"noise": [{"kind": "mine:clipped", "cut": 1}]}, CODE, "cut"),
        ({"noise": [{"kind": "confusable", "matrix": {"bugs": {"bug": 1}}}]}, "", 'names "bugs"'),
        (
            {"noise": [{"kind": "recipe", "parts": [{"kind": "ocr", "share": 2}]}]},
            "",
            r"noise\[0\].parts\[0\].share",
        ),
    ],
)
def test_a_fault_in_own_code_or_a_recipe_is_named_before_ray_starts(tmp_path, study, code, message):
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(BadInput, match=message):
        keys(tmp_path, **study)


def test_values_are_typed_unless_they_are_quoted(tmp_path):
    study = write_study(tmp_path)
    entry = "{kind: 'mine:Votes', a: 1e-4, b: '7', c: [1, 2], d: true, e: 007, f: no}"
    [model] = load_study(study, [f"models=[{entry}]", "models.0.g=3"]).models
    assert model.parameters == {
        "a": 1e-4,
        "b": "7",
        "c": [1, 2],
        "d": True,
        "e": "007",
        "f": "no",
        "g": 3,
    }
