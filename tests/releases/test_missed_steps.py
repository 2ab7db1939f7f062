"""e14b93d gave a saved model one of its columns, and left out its spell-checking."""

import io
import shutil

import pandas as pd
import pytest
import yaml

from sweep.errors import BadInput
from tests.support import printed, said

NOISE = ["--noise", "word-drop", "--level", 0.5]


@pytest.fixture
def folder(released, monkeypatch):
    """The stress tests name their models by paths, which are made to lead into this copy."""
    folder = released("missed-steps")
    written_in = yaml.safe_load((folder / "both/study.yaml").read_text())["models"][0]["folder"]
    for plan in folder.glob("*/store/plans/*.json"):
        plan.write_text(plan.read_text().replace(written_in, str(folder)))
    monkeypatch.chdir(folder)
    return folder


def accuracy(model):
    rows = pd.read_csv(io.StringIO(printed("predict", model, "misspelt.csv")))
    return (rows["predicted"] == rows["label"]).mean()


def test_a_model_regains_its_spell_checking_from_its_study_and_keeps_it_after_a_run(folder):
    model = next(folder.glob("study/models/spelt*"))
    assert accuracy(model) == 1
    assert accuracy(shutil.copytree(model, folder / "too-early")) == 0.5
    printed("run", "tickets.yaml", "--out", "study")
    model = folder / "study" / pd.read_csv("study/results.csv")["saved_model"][1]
    assert "[spelling]" in (model / "requirements.txt").read_text()
    assert accuracy(shutil.copytree(model, folder / "copy")) == 1


@pytest.mark.parametrize(
    ("name", "file", "why"),
    [("both", "train.csv", "the columns that it reads"), ("spelt", "misspelt.csv", "spell-check")],
)
def test_a_stress_test_that_missed_a_step_is_withheld_and_computed_again(folder, name, file, why):
    assert pd.read_csv(f"{name}/results.csv")["accuracy"][0] == 0.5
    with pytest.raises(BadInput, match=f"withheld, since .*{why}"):
        printed("report", name)
    model = next(folder.glob(f"study/models/{name}*"))
    assert why in said("stress", model, file, "--out", name, *NOISE)
    assert pd.read_csv(f"{name}/results.csv")["accuracy"][0] == 1
