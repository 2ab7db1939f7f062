"""Own code gets a new key when something that it used has changed, and only then."""

import json
import os
import pickle
import shutil
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sweep.grid.editions import with_edition
from sweep.models.model_format import SavedModel, save
from sweep.store.keys import definition, key_of
from sweep.store.path import StorePath
from sweep.store.records import ModelCard
from sweep.store.store import Store
from sweep.study.loading import load_study
from sweep.study.own import imports
from sweep.study.own.home import on_this_machine
from tests.sweep.study.own.notebook import notebook
from trainables.model import Training
from trainables.texts import Texts

TRAINING = Training(Texts.of(["aa", "bb"]), np.arange(2), 2, names=("a", "b"))
MODEL = """
import importlib, json, os, sqlite3
from pathlib import Path
import numpy as np, pandas as pd
{top}
class Rules:
    def __init__(self, path=None): self.path, self.here = path, Path(globals().get("__file__", "")).parent
    def fit(self, texts, labels): self.label = {fit}
    def predict(self, texts): return [{predict} for _ in texts]
"""
# A name that is joined from parts cannot be found in the code's text.
WAYS = {
    "open": ("json.load(open('rules' + '.json'))", "rules.json"),
    "beside the file": ("json.loads((self.here / ('rules' + '.json')).read_text())", "rules.json"),
    "a parameter": ("json.load(open(self.path))", "../far/rules.json"),
    "above": ("json.load(open(self.here.parent / 'far' / 'rules.json'))", "../far/rules.json"),
    "pandas": ("pd.read_csv('data/rules' + '.csv').columns[0]", "data/rules.csv"),
    "NumPy": ("str(np.loadtxt('data/rules' + '.csv', str))", "data/rules.csv"),
    "Arrow": ("importlib.import_module('pyarrow.parquet').read_table('parts/0' + '.parquet').column_names[0]", "parts/0.parquet"),
    "Arrow's folder": ("importlib.import_module('pyarrow.parquet').read_table('parts').column_names[0]", "parts/0.parquet"),
    "Arrow's map": ("importlib.import_module('pyarrow').memory_map('rules' + '.json').read().decode()[1]", "rules.json"),
    "SQLite": ("sqlite3.connect('file:rules' + '.db?mode=ro', uri=True).execute('select * from t').fetchone()[0]", "rules.db"),
    "DuckDB": ("__import__('duckdb').sql(\"from 'parts/0.parquet'\").columns[0]", "parts/0.parquet"),
    "a listing": ("next(Path('data').glob('*.csv')).read_text()", "data/rules.csv"),
    "a module by name": ("importlib.import_module('plug' + 'in').LABEL", "plugin.py"),
    "another process": ("os.popen(f'cat data/ru{\"les\"}.csv').read()", "data/rules.csv"),
}  # fmt: skip


def write_rules(folder, label):
    texts = {"rules.json": json.dumps(label), "../far/rules.json": json.dumps(label)}
    texts |= {"data/rules.csv": label, "plugin.py": f"LABEL = {label!r}" + " " * (label == "b")}
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "parts").mkdir(exist_ok=True)
    pq.write_table(pa.table({label: [0]}), folder / "parts/0.parquet")
    (folder / "rules.db").unlink(missing_ok=True)
    with closing(sqlite3.connect(folder / "rules.db")) as database:
        database.execute(f"create table t as select '{label}'")


@pytest.fixture
def folder(tmp_path):
    write_rules(tmp_path / "study", "a")
    return tmp_path / "study"


def write_model(folder, fit="None", top="", predict="self.label"):
    (folder / "mine.py").write_text(MODEL.format(top=top, fit=fit, predict=predict))


def planned(folder, kind="mine:Rules", **keys):
    entry = {"kind": kind, "folder": str(folder), **keys}
    model = load_study({"datasets": ["x.csv"], "models": [entry]}).models[0].build().resolved()
    (folder / "out").mkdir(exist_ok=True)
    (folder / "out/.noisesweep.json").touch()
    return with_edition(model, Store(folder / "out/store"))


def label_of(classifier):
    return "ab"[classifier.scores(TRAINING.texts).argmax(1)[0]]


def run(folder, **keys):
    """Give the key, what is said to have changed, and the label. A worker gets a pickle."""
    model = planned(folder, **keys)
    label = label_of(on_a_worker(pickle.dumps(model)).fit(TRAINING))
    return key_of(definition(model)), model.home.changes, label


def on_a_worker(pickled):
    model = pickle.loads(pickled)
    vars(model.home)["id"] += " on a worker"  # which has not imported it yet
    return model


@pytest.mark.parametrize("way", WAYS)
def test_an_edit_to_a_file_that_it_reads_gives_a_new_key_and_nothing_else_does(folder, way):
    expression, file = WAYS[way]
    write_model(folder, expression)
    path = {"path": str(folder.parent / "far/rules.json")} if way == "a parameter" else {}
    key, _, label = run(folder, **path)
    for name in ("notes.txt", "data/notes.txt", ".git/HEAD", "out/results.csv"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("unrelated")
    write_rules(folder, "a")
    assert (key, (), label) == run(folder, **path) == (key, (), "a")

    write_rules(folder, "b")
    new_key, changes, label = run(folder, **path)
    assert (new_key != key, label) == (True, "b")
    assert [(folder / each).resolve() for each in changes] == [(folder / file).resolve()]
    write_rules(folder, "a")
    assert run(folder, **path) == (key, (), "a")


@pytest.mark.parametrize("in_a_notebook", [False, True])
def test_an_environment_variable_counts_unless_it_is_a_secret(folder, monkeypatch, in_a_notebook):
    read, keys = "os.getenv('MY_API_KEY') and os.environ.get('MY_LABEL', 'a')", {}
    write_model(folder, read)
    if in_a_notebook:
        monkeypatch.chdir(folder)
        keys = {"kind": notebook((folder / "mine.py").read_text())["Rules"]}
    monkeypatch.setenv("MY_API_KEY", "old")
    key, *_ = run(folder, **keys)
    monkeypatch.setenv("MY_LABEL", "b")
    new_key, changes, label = run(folder, **keys)
    assert (new_key != key, changes, label) == (True, ("the environment variable MY_LABEL",), "b")
    monkeypatch.delenv("MY_LABEL")
    monkeypatch.setenv("MY_API_KEY", "new")
    assert run(folder, **keys) == (key, (), "a")


@pytest.mark.parametrize("when", ["at import", "in predict", "in a notebook"])
def test_it_does_not_matter_when_the_file_is_read(folder, monkeypatch, when):
    read, keys = WAYS["open"][0], {}
    if when == "at import":
        write_model(folder, top=f"LABEL = {read}", fit="LABEL")
    elif when == "in predict":
        write_model(folder, predict=read)
    else:
        monkeypatch.chdir(folder)
        keys = {"kind": notebook(MODEL.format(top="", fit=read, predict="self.label"))["Rules"]}
    key, *_ = run(folder, **keys)
    assert run(folder, **keys) == (key, (), "a")
    write_rules(folder, "b")
    assert run(folder, **keys)[1:] == (("rules.json",), "b")


@pytest.mark.parametrize(
    ("expression", "change"),
    [
        ("'b' if os.path.exists('data/zz' + '.csv') else 'a'", "data/zz.csv"),
        ("max(Path('data').glob('*.csv')).read_text()", "data/*.csv"),
    ],
)
def test_a_new_file_counts_if_the_code_has_looked_for_it(folder, expression, change):
    write_model(folder, expression)
    assert run(folder)[2] == "a"
    (folder / "data/zz.csv").write_text("b")
    assert run(folder)[1:] == ((change,), "b")


def test_a_log_and_temporary_files_are_no_inputs(folder):
    top = """
import subprocess, tempfile
def work():
    print("fit", file=open("calls.log", "a"), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "x").write_text("a")
        return Path(scratch, "x").read_text()
"""
    write_model(folder, "work()", top)
    key, *_ = run(folder)
    assert run(folder) == run(folder) == (key, (), "a")
    assert (folder / "calls.log").read_text() == "fit\n" * 3


def test_a_file_that_it_keeps_up_itself_counts_only_if_another_changes_it(folder):
    write_model(folder, "Path('count').write_text(Path('count').read_text() + 'x') and 'a'")
    (folder / "count").touch()
    key, *_ = run(folder)
    assert run(folder) == run(folder) == (key, (), "a")
    (folder / "count").write_text("edited")
    assert run(folder)[1] == ("count",)


def test_paths_start_in_the_working_folder_if_the_file_is_only_there(folder, monkeypatch):
    write_model(folder, "json.load(open('far/rules.json'))")
    monkeypatch.chdir(folder.parent)
    assert run(folder)[2] == "a"
    write_rules(folder, "b")
    assert run(folder)[2] == "b"


def test_a_moved_study_keeps_its_key_and_a_copied_one_follows_its_own_files(folder):
    write_model(folder, WAYS["beside the file"][0])
    key, *_ = run(folder)
    moved = folder.rename(folder.with_name("moved"))
    assert run(moved) == (key, (), "a")
    write_rules(copied := shutil.copytree(moved, folder.with_name("copied")), "b")
    assert run(copied)[1:] == (("rules.json",), "b")


@pytest.mark.parametrize(
    ("top", "fit"),
    [("import acme", "'a'"), ("", "importlib.import_module('ac' + 'me') and 'a'")],
    ids=["import", "by name"],
)
def test_an_upgrade_of_a_package_or_of_one_that_it_needs_gives_a_new_key(folder, monkeypatch, top, fit):  # fmt: skip
    def install(name, version, needs=""):
        (info := folder.parent / f"packages/{name}.dist-info").mkdir(parents=True, exist_ok=True)
        (info / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n{needs}")
        (info / "INSTALLER").write_text("pip")
        (info.parent / f"{name}.py").touch()

    install("acme", "1", "Requires-Dist: acme_core>=1\nRequires-Dist: absent; os_name == 'x'")
    install("acme_core", "1")
    monkeypatch.syspath_prepend(folder.parent / "packages")
    monkeypatch.setitem(imports._distributions(), "acme", ["acme"])
    write_model(folder, fit, top)
    key, *_ = run(folder)
    assert run(folder)[:2] == (key, ())
    install("acme_core", "2")
    new_key, [change], _ = run(folder)
    sys.modules.pop("acme", None)
    assert new_key != key and change.startswith("the package acme")


def test_a_pipeline_depends_on_the_version_of_scikit_learn(folder):
    import sklearn

    model = planned(folder, "sklearn", pipeline=["sklearn.svm.LinearSVC"])
    assert model.home.libraries["scikit-learn"] == sklearn.__version__
    assert {"numpy", "scipy"} < model.home.libraries.keys()


@pytest.mark.parametrize("way", WAYS)
def test_its_files_reach_a_worker_that_lacks_the_folder(folder, way):
    write_model(folder, WAYS[way][0])
    path = {"path": str(folder.parent / "far/rules.json")} if way == "a parameter" else {}
    model = planned(folder, **path)
    sent = pickle.dumps(model)
    hidden = {x: x.rename(x.with_suffix(".gone")) for x in (folder, folder.with_name("far"))}
    assert label_of(on_a_worker(sent).fit(TRAINING)) == "a"

    for place, gone in hidden.items():
        shutil.copytree(gone, place, dirs_exist_ok=True)
    assert planned(folder, **path).home.changes == ()
    write_rules(folder, "b")
    assert planned(folder, **path).home.changes


def test_environments_results_and_hidden_files_are_not_sent(folder):
    write_model(folder, top="if __name__ == '__main__': open('large.csv')")
    for name in ("venv/pyvenv.cfg", ".git/HEAD", ".env", "out/a/.noisesweep.json", "out/a/x.csv"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("a secret")
    (folder / "large.csv").touch()
    os.truncate(folder / "large.csv", 30 * 10**6)
    sent = pickle.dumps(planned(folder))
    assert b"a secret" not in sent and len(sent) < 10**5
    assert b"rules.db" in sent
    with on_this_machine():
        assert b"rules.db" not in pickle.dumps(planned(folder))


@pytest.mark.parametrize("way", [*WAYS, "a helper elsewhere"])
def test_a_saved_model_carries_the_files_that_it_used(folder, tmp_path, monkeypatch, way):
    (tmp_path / "far/far_helper.py").write_text("import json\nLABEL = json.load(open('rules.json'))")  # fmt: skip
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "far")])
    if way in WAYS:
        write_model(folder, predict=WAYS[way][0])
    else:
        write_model(folder, top="import far_helper", predict="far_helper.LABEL")
    (folder / "customers.csv").write_text("a secret")
    model = planned(folder, path=str(tmp_path / "far/rules.json"))
    label_of(classifier := model.fit(TRAINING))
    card = ModelCard(classes=("a", "b"), text_columns=("text",), remove=None)
    save(StorePath.at(tmp_path / "saved"), card, model, classifier, Texts.of(["a text"]).strings)
    assert b"a secret" not in (tmp_path / "saved/data/arrays.npz").read_bytes()

    write_rules(folder, "b")
    assert list(SavedModel.load(tmp_path / "saved").predict(["x"])) == ["a"]
    for each in (folder, tmp_path / "far"):
        shutil.rmtree(each)
    saved = SavedModel.load(tmp_path / "saved")
    assert [*saved.predict(["x"]), *pickle.loads(pickle.dumps(saved)).predict(["x"])] == ["a", "a"]


def carried_by_saved_model(folder):
    label_of(classifier := planned(folder).fit(TRAINING))
    return b" ".join(x.tobytes() for x in classifier.state().values() if isinstance(x, np.ndarray))


@pytest.mark.parametrize(
    ("top", "fit", "secret"),
    [
        ('"""Written for customers.csv in May."""', "'a'", "customers.csv"),
        ("def check(): raise ValueError('see customers.csv')", "'a'", "customers.csv"),
        ("", "json.load(open(self.here / 'rules.json'))", "../rules.json"),
        ("", "[json.load(open(x)) for x in self.here.iterdir() if x.is_file() and x.match('r*n')][0]", "customers.csv"),
    ],
    ids=["a docstring", "a message", "a namesake above", "passed in a listing"],
)  # fmt: skip
def test_a_file_that_it_never_opens_is_no_input_and_is_not_saved(folder, top, fit, secret):
    write_model(folder, fit, f"import yaml\n{top}")  # We cannot tell what a library opens.
    (folder / secret).write_text("a secret")
    assert b"a secret" not in carried_by_saved_model(folder)
    (folder / secret).write_text("another")
    assert planned(folder).home.changes == ()


def test_a_hidden_file_elsewhere_that_it_has_read_is_neither_sent_nor_saved(folder):
    (token := folder.with_name(".netrc")).write_text("a secret")
    write_model(folder, "open(self.here.with_name('.net' + 'rc')).read()[0]")
    assert b"a secret" not in carried_by_saved_model(folder) + pickle.dumps(planned(folder))
    token.write_text("b")
    assert run(folder)[1:] == ((str(token),), "b")


def test_a_listing_counts_although_the_code_makes_sure_of_the_folder(folder):
    write_model(folder, "os.makedirs('data', exist_ok=True) or max(Path('data').glob('*.csv')).read_text()")  # fmt: skip
    assert run(folder)[2] == "a"
    (folder / "data/zz.csv").write_text("b")
    assert run(folder)[1:] == (("data/*.csv",), "b")


def test_a_wheel_that_is_built_again_under_its_old_version_gives_a_new_key(folder, monkeypatch):
    (info := folder.parent / "packages/acme.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: acme\nVersion: 1")
    (info / "direct_url.json").write_text('{"url": "file:///acme.whl", "archive_info": {}}')
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setitem(imports._distributions(), "acme", ["acme"])
    write_model(folder, "'a'", "def later(): import acme")
    for content, script, changes in [(1, 1, None), (1, 2, ()), (2, 2, ("the package acme",))]:
        (info / "RECORD").write_text(f"acme.py,sha256={content},1\n../bin/x,sha256={script},1")
        assert run(folder)[1] == changes
    assert planned(folder).home.requirements.count("acme==1") == 1
