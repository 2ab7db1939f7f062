"""e14b93d took the mean of an encoder's states, whatever its own layers were."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from sweep.models.model_format import SavedModel
from tests.support import printed, said


@pytest.fixture
def folder(released):
    """The stored files name the encoders' folders, which have moved."""
    folder = released("encoders")
    for file in [*folder.glob("study/store/plans/*"), *folder.glob("study/models/*/data/m*.json")]:
        moved = json.dumps(f"{folder}/")[1:-1]
        file.write_text(re.sub(r"/[\w/]+/(?=(cls|plain)\b)", lambda _: moved, file.read_text()))  # noqa: B023
    return folder


def test_a_saved_model_goes_on_reading_the_vectors_that_it_was_fitted_on(folder):
    [model] = folder.glob("study/models/*-cls-*")
    before = pd.read_csv(folder / "predicted.csv")
    now = SavedModel.load(model).predict(list(before["text"]), {"scores": True})
    assert list(now["predicted"]) == list(before["predicted"])
    np.testing.assert_allclose(now["score"], before["score"], atol=1e-4)


def test_scores_that_may_lack_an_encoders_layers_or_weights_are_withheld_and_computed_again(folder):
    def accuracies():
        return pd.read_csv(folder / "study/results.csv", index_col="model")["accuracy"]

    old = accuracies()
    printed("report", folder / "study")
    assert accuracies().isna().all()
    output = said("run", folder / "tickets.yaml", "--out", folder / "study")
    assert "own pooling" in output and "has all its weights" in output
    assert "Cells with encoder are computed again" in output
    assert accuracies()["plain"] == old["plain"] and accuracies()["cls"] != old["cls"]
