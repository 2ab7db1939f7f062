"""Scores that near copies inflated under e14b93d are never served again."""

import pandas as pd
import pyarrow as pa
import pytest

from sweep import BadInput
from sweep.models.model_format import SavedModel
from tests.support import printed, said


def accuracies(out):
    return pd.read_csv(out / "results.csv").set_index("evaluation")["accuracy"]


def test_a_study_withholds_them_and_then_computes_them_again_with_the_reason(released):
    folder = released("near-copies")
    out = folder / "study"
    assert accuracies(out).min() > 0.9  # on random labels
    printed("report", out)
    assert accuracies(out)[["clean", "dirty-cv-grouped"]].isna().all()

    output = said("run", folder / "tickets.yaml", "--out", out, "--set", "save_models=false")
    assert "near copies of their training texts" in " ".join(output.split())
    assert accuracies(out)[["clean", "dirty-cv-grouped"]].max() < 0.8


def test_an_audit_is_withheld_until_it_is_run_again_with_each_template_in_one_fold(released):
    folder = released("near-copies")
    out = folder / "audit"
    assert accuracies(out).min() > 0.9
    with pytest.raises(BadInput, match="withheld, since .* near copies"):
        printed("report", out)
    output = " ".join(said("audit", folder / "templates.csv", "--out", out).split())
    assert "found 120 rows whose text is another row's" in output
    assert accuracies(out).max() < 0.8


def test_a_saved_model_still_knows_its_training_texts(released):
    folder = released("near-copies")
    texts = pd.read_csv(folder / "templates.csv")["text"].str.upper().str.replace(" ", " \n")
    model = SavedModel.load(next(folder.glob("study/models/*")))
    seen = model.has_seen(pa.chunked_array([[*texts, "another text", ""]]))
    assert seen.sum() == pd.read_csv(folder / "study/results.csv")["trained_on"][0]
