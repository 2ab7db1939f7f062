"""Finding a user's code, keying it, and what a run says about it."""

import hashlib
import inspect
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import LinearSVC

from sweep import BadInput
from sweep.progress import Silent
from sweep.running.recomputing import explain_recomputing
from sweep.store.folder import Folder
from sweep.study.loading import load_study
from sweep.study.own import imports
from sweep.study.own.code import Code
from sweep.study.own.units import OwnModel
from tests.support import planned, write_study
from trainables.model import Training
from trainables.texts import Texts

PIPELINE = """
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
def make(): return make_pipeline(CountVectorizer(), MultinomialNB())
def load(): return make().fit(["aa", "bb"], ["a", "b"])
def noise(text): return text
unfitted, fitted = make(), load()
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A folder on the import path, as `pip install -e` or PYTHONPATH would make it."""
    (folder := tmp_path / "installed").mkdir()
    monkeypatch.setattr(sys, "path", [*sys.path, str(folder)])
    yield folder
    for name in [name for name in sys.modules if name.startswith("acme")]:
        del sys.modules[name]


def digest(file):
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()[:24]


def test_keys_of_scikit_learn_and_of_self_contained_files_are_as_released(tmp_path, installed):
    files = {"mine.py": "import helper, json, numpy, yaml, noise\nx = 1", "helper.py": ""}
    write(tmp_path, files | {"installed/acme.py": "import yaml\ndef make(): ..."})
    assert Code.find("mine:x", {}, tmp_path) == ("mine", "x", {}, {"mine": files["mine.py"], "helper": ""}, "")  # fmt: skip
    assert Code.find("sklearn.svm.LinearSVC", {}, tmp_path)[3:] == ({}, digest(inspect.getfile(LinearSVC)))  # fmt: skip
    assert Code.find("acme:make", {}, tmp_path)[3:] == ({}, digest(installed / "acme.py"))


@pytest.mark.parametrize("path", ["acme.model:make", "acme.model:unfitted", "mine:make"])
@pytest.mark.parametrize(
    "edited", ["acme/model.py", "acme/__init__.py", "acme/deep/lazy.py", "acme_helper.py", "acme/unused.py"]
)  # fmt: skip
def test_an_edit_to_installed_code_changes_the_key_if_it_is_imported(tmp_path, installed, path, edited):  # fmt: skip
    model = f"{PIPELINE}\ndef later():\n    from .deep import lazy\n"
    files = {"acme/model.py": model, "acme/deep/lazy.py": "import acme_helper\n"}
    files |= dict.fromkeys(["acme/__init__.py", "acme_helper.py", "acme/unused.py"], "")
    write(installed, files)
    write(tmp_path, {"mine.py": "from acme.model import make"})
    before = Code.find(path, {}, tmp_path)
    write(installed, {edited: files[edited] + "edited = True"})
    assert (Code.find(path, {}, tmp_path) == before) == (edited == "acme/unused.py")


def test_an_edit_to_a_helper_of_a_versioned_package_changes_the_key(tmp_path, installed):
    info = {"METADATA": "Name: acme\nVersion: 1", "INSTALLER": "pip", "top_level.txt": "acme"}
    write(installed, {f"acme-1.dist-info/{name}": text for name, text in info.items()})
    write(
        installed, {"acme/__init__.py": "from . import rules\ndef make(): ...", "acme/rules.py": ""}
    )
    imports._distributions.cache_clear()
    try:
        before = Code.find("acme:make", {}, tmp_path)
        assert before.home.libraries == {"acme": "1"} and not before.home.installed
        write(installed, {"acme/rules.py": "edited = True"})
        assert Code.find("acme:make", {}, tmp_path) != before
    finally:
        imports._distributions.cache_clear()


@pytest.mark.parametrize("init", [{"tools/__init__.py": ""}, {}], ids=["package", "plain folder"])
@pytest.mark.parametrize("path", ["mine:answer", "tools.first:answer"])
def test_a_package_beside_the_study_travels_with_the_code(tmp_path, init, path):
    first = "def answer():\n    from .inner import second\n    return second.value"
    write(tmp_path, init | {"mine.py": "from tools.first import answer", "tools/first.py": first})
    codes = []
    for value in (1, 2):
        write(tmp_path, {"tools/inner/second.py": f"value = {value}"})
        codes.append(Code.find(path, {}, tmp_path))
    (tmp_path / "tools").rename(tmp_path / "gone")
    for value, code in enumerate(codes, 1):
        with code.home.running():
            assert code.load()() == value


def test_a_package_beside_the_study_finds_its_resources(tmp_path):
    code = "import importlib.resources as r, pkgutil\nx = r.files(__name__).joinpath('a.txt').read_bytes(), pkgutil.get_data(__name__, 'a.txt')"
    write(tmp_path, {"tools/__init__.py": code, "tools/a.txt": "rules"})
    assert Code.find("tools:x", {}, tmp_path).load() == (b"rules", b"rules")


@pytest.mark.parametrize(
    ("helper", "message"),
    [
        ("import sys\nsys.exit(0)", r"mine:x called sys.exit\(0\) in tools/bad.py, line 2"),
        ("1 / 0", "ZeroDivisionError in tools/bad.py, line 1"),
    ],
)
def test_a_module_that_exits_or_fails_is_bad_input(tmp_path, helper, message):
    write(tmp_path, {"mine.py": "import tools.bad", "tools/bad.py": helper})
    with pytest.raises(BadInput, match=message):
        Code.find("mine:x", {}, tmp_path)


class Heard(Silent, list):
    note = warn = list.append


def said(folder, **keys):
    """What a run says before it computes. Afterwards its cells count as stored."""
    out, heard = Folder(folder / "out"), Heard()
    plan, work = planned(
        load_study(write_study(folder, levels=[0.1], seeds=[0], **keys)), out.store
    )
    with out.claimed():
        explain_recomputing(plan, work, out, heard)
        out.begin_study(plan)
    codes = [x.model.steps[0] for x in work.trials if isinstance(x.model, OwnModel)]
    for code in codes + [vars(each.steps[0].operation).get("code") for each in work.sets]:
        if code:
            code.load()  # as a worker would, which notes what the code has used
    return heard


@pytest.mark.parametrize("name", ["fitted", "load", "unfitted", "make"])
def test_a_fitted_model_gets_a_warning_that_points_to_stress(tmp_path, name):
    write(tmp_path, {"mine.py": PIPELINE})
    warnings = said(tmp_path, models=[f"mine:{name}"])
    expected = {"fitted": ["mine:fitted FILE"], "load": ["MODEL.joblib FILE"]}.get(name, [])
    assert [each.partition("noisesweep stress ")[2] for each in warnings] == expected
    model = OwnModel((Code.find(f"mine:{name}", {}, tmp_path),))
    training = Training(Texts.of(["cc", "dd"]), np.arange(2), 2, names=("c", "d"))
    assert model.fit(training).warning == "".join(warnings)


def test_a_run_says_if_nothing_is_known_of_what_stored_results_used(tmp_path):
    models = [{"kind": "sklearn", "pipeline": ["sklearn.svm.LinearSVC"]}]
    plan, work = planned(load_study(write_study(tmp_path, models=models)), (out := Folder(tmp_path / "out")).store)  # fmt: skip
    cells = tuple(cell.model_copy(update={"evaluations": ()}) for cell in plan.cells)
    out.adopt(plan.model_copy(update={"cells": cells}))
    explain_recomputing(plan, work, out, heard := Heard())
    assert len(heard) == 1 and heard[0].startswith("sklearn is computed again, because the store")


@pytest.mark.parametrize("keys", [{"models": ["svm", "acme:make"]}, {"noise": ["acme:noise"]}])
def test_a_run_says_why_it_computes_own_code_again(tmp_path, installed, keys):
    write(installed, {"acme.py": f"import acme_helper\n{PIPELINE}", "acme_helper.py": ""})
    assert said(tmp_path, **keys) == said(tmp_path, **keys) == []
    write(installed, {"acme_helper.py": "edited = True"})
    [note] = said(tmp_path, **keys)
    assert note.startswith(f"{next(iter(keys.values()))[-1]} is computed again, because its code")
