"""A saved model, as MLflow serves it and pip installs it."""

import json
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import sweep
from sweep.privacy import private
from tests.support import said, tickets

ROWS = tickets(60)
TEXTS, LABELS = list(ROWS["text"][:3]), list(ROWS["label"][:3])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("serving")
    study = {"datasets": [ROWS], "models": ["svm"], "seeds": [0], "evaluate": "clean"}
    return out / sweep.run(study | {"save_models": True}, out=out, quiet=True)["saved_model"][0]


@pytest.fixture(scope="module")
def model(folder):
    with private():
        import mlflow.pyfunc

        return mlflow.pyfunc.load_model(folder)


@pytest.mark.parametrize(
    "shape",
    [list, tuple, np.array, pd.Series, lambda x: {"text": x}, lambda x: pd.DataFrame({"body": x}), lambda x: pd.DataFrame({"n": 1, "text": x})],
)  # fmt: skip
def test_every_shape_of_input_gives_an_array_of_labels(model, shape):
    assert model.predict(shape(TEXTS)).tolist() == LABELS


def test_a_parameter_adds_the_score_of_each_class(model):
    table = model.predict(TEXTS, params={"scores": True})
    of_class = table.filter(like="score_")
    assert list(table["predicted"]) == list(of_class.idxmax(axis=1).str[6:]) == LABELS
    assert list(table["score"]) == list(of_class.max(axis=1)) and of_class.shape[1] == 3
    assert list(model.predict([], params={"scores": True})) == list(table)
    assert model.predict(TEXTS[0]).tolist() == LABELS[:1] and not len(model.predict([]))


def test_the_input_example_is_a_request_that_mlflows_server_answers(model, folder):
    from mlflow.pyfunc.scoring_server import invocations

    body = json.loads((folder / "serving_input_example.json").read_text())
    assert body["inputs"] == model.input_example
    request = json.dumps(body | {"params": {"scores": True}})
    answer = json.loads(invocations(request, "application/json", model, None).response)
    labels = [each["predicted"] for each in answer["predictions"]]
    assert labels == list(model.predict(body["inputs"]))


def test_an_empty_text_keeps_its_label_with_a_warning(model, folder, tmp_path):
    with pytest.warns(UserWarning, match="2 empty texts"):
        assert {*model.predict([TEXTS[0], " ", None])} <= {*LABELS}
    (tmp_path / "new.csv").write_text(f"n,text\n1,{TEXTS[0]}\n2,\n")
    assert "1 empty text" in said("predict", folder, tmp_path / "new.csv", "--out", tmp_path / "o")
    assert pd.read_csv(tmp_path / "o")["predicted"].isin(LABELS).tolist() == [True, True]


def test_the_requirements_name_a_wheel_in_the_folder_that_holds_our_code(folder, tmp_path):
    [wheel] = (folder / "requirements.txt").read_text().split()
    zipfile.ZipFile(folder / wheel).extractall(tmp_path)
    program = (
        "import sweep.models.serving as x, importlib.metadata as m;"
        "print(x.__file__, m.distribution('noisesweep').locate_file(''), *m.requires('noisesweep'))"
    )
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    code, installed, *needs = run.stdout.decode().split()
    assert code.startswith(str(tmp_path)) and installed == "." and "mlflow" in "".join(needs)
    assert (tmp_path / "noise/filler.txt").exists()
