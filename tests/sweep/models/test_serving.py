"""A saved model, as MLflow serves it and pip installs it."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import sweep
from sweep.models.calibration import Calibration
from sweep.models.model_format import CALIBRATION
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
    [list, tuple, np.array, pd.Series, lambda x: {"text": x}, lambda x: pd.DataFrame({"body": x}), lambda x: pd.DataFrame({"n": 1, "text": x}), lambda x: [{"n": 1, "text": y} for y in x]],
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


def answer(model, body):
    from mlflow.pyfunc.scoring_server import invocations

    response = invocations(json.dumps(body), "application/json", model, None).response
    return json.loads(response)["predictions"]


def test_a_served_model_holds_back_unsure_labels_only_once_it_is_calibrated(
    model, folder, tmp_path
):
    import mlflow.pyfunc

    with pytest.raises(sweep.BadInput, match="no checked rows have calibrated it"):
        model.predict(TEXTS, params={"precision": 0.9})
    scores = model.predict(TEXTS, params={"scores": True})["score"]
    sure = Calibration(
        scores=[scores.median()] * 50 + [-9] * 50,
        right=[True] * 50 + [False] * 50,
        probabilities=[0.99] * 50 + [0.01] * 50,
    )
    (shutil.copytree(folder, tmp_path / "model") / CALIBRATION).write_text(sure.model_dump_json())
    model = mlflow.pyfunc.load_model(tmp_path / "model")
    expected = [None if x == scores.min() else y for x, y in zip(scores, LABELS, strict=True)]
    assert answer(model, {"inputs": TEXTS, "params": {"precision": 0.9}}) == expected
    table = answer(model, {"inputs": TEXTS, "params": {"precision": 0.9, "scores": True}})
    assert [row["predicted"] for row in table] == expected
    assert [row["probability"] < 0.99 for row in table] == [x is None for x in expected]
    assert answer(model, {"inputs": TEXTS}) == LABELS
    with pytest.raises(sweep.BadInput, match="such as 0.95"):
        model.predict(TEXTS, params={"precision": 95.0})


RECORDS = [{"id": text[::-1], "text": text} for text in TEXTS]


@pytest.mark.parametrize(
    "body",
    [
        {"inputs": RECORDS},
        {"instances": RECORDS},
        {"dataframe_records": RECORDS},
        {"dataframe_split": pd.DataFrame(RECORDS).to_dict("split")},
        {"dataframe_split": {"data": [[text] for text in TEXTS]}},
        {"inputs": {"id": [1, 2, 3], "text": TEXTS}},
        {"inputs": [[text] for text in TEXTS]},
    ],
)
def test_a_request_is_read_by_its_columns(model, body):
    assert answer(model, body) == LABELS


@pytest.mark.parametrize(
    "inputs",
    [None, 5, [1, 2], [True], [TEXTS], [{"text": TEXTS}], [{"text": {"a": "b"}}], [{"id": "a", "n": "b"}], [RECORDS[0], {"id": "a"}], [RECORDS[0], "a"], {"id": [1]}],
)  # fmt: skip
def test_what_is_no_text_is_refused_with_its_cause_and_never_printed(model, inputs):
    from mlflow.exceptions import MlflowException

    with pytest.raises(MlflowException, match="no text|lacks the column") as refusal:
        answer(model, {"inputs": inputs})
    assert refusal.value.get_http_status_code() == 400
    with pytest.raises(sweep.BadInput):
        model.predict(inputs)


def test_mlflows_check_for_unity_catalog_takes_the_signature(model, folder):
    from mlflow.store._unity_catalog.registry.rest_store import UcModelRegistryStore

    UcModelRegistryStore._validate_model_signature(None, str(folder))
    assert model.metadata.get_output_schema().input_types()[0].name == "string"


def test_pip_finds_our_wheel_from_another_folder_as_in_a_docker_build(folder, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "-t."]
    subprocess.run([*pip, "-r", folder / "requirements.txt"], cwd=tmp_path, check=True)
    program = (
        "import sweep.models.serving as x, importlib.metadata as m;"
        "print(x.__file__, m.distribution('noisesweep').locate_file(''), *m.requires('noisesweep'))"
    )
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    code, installed, *needs = run.stdout.decode().split()
    assert code.startswith(str(tmp_path)) and installed == "." and "mlflow" in "".join(needs)
    assert (tmp_path / "noise/filler.txt").exists()
