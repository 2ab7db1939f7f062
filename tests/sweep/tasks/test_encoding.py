"""Each different text is encoded once, and its vector is found again in the store."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sweep
from sweep.data.vectors.sentences import StoredVectors
from sweep.models.model_format import SavedModel
from sweep.store.store import Store
from tests.support import tickets, write_study
from tests.tiny_encoder import tiny_encoder
from trainables.models.encoder import Encoder

SECOND_RUN = """
import sys, sweep
results = sweep.run(sys.argv[1], out=sys.argv[2], store=sys.argv[3], quiet=True)
print(set(results["status"]), {"ray", "torch", "transformers"} & set(sys.modules))
"""


def stored_hashes(store):
    files = store.glob("sentence-vectors/*/hashes/*.parquet")
    return pd.concat(map(pd.read_parquet, files))["hash"]


def test_a_text_is_encoded_once_for_all_cells_and_for_a_relabelled_file(tmp_path):
    store, model = tmp_path / "store", {"kind": "encoder", "encoder": "tiny", "length": 16}
    tiny_encoder(tmp_path / "tiny")
    keys = {"models": [model], "levels": [0, 0.2], "seeds": [0], "folds": 2}
    study = write_study(tmp_path, noise=["flip", "word-drop"], save_models=True, **keys)
    results = sweep.run(study, out=tmp_path / "out", store=store, quiet=True)
    assert results["accuracy"].iloc[0] > 0.9
    texts = pd.concat(map(pd.read_parquet, store.glob("sets/*/*.parquet")))["text"]
    assert len(stored_hashes(store)) == texts.nunique() > 300

    saved = SavedModel.load(tmp_path / "out" / results["saved_model"].iloc[0])
    new = tickets(330)[300:]
    assert (saved.predict(new["text"]) == new["label"]).mean() > 0.9

    study = write_study(tmp_path, noise=["systematic"], **keys)
    tickets().assign(label=["a", "b"] * 150).to_csv(tmp_path / "tickets.csv")
    command = [sys.executable, "-c", SECOND_RUN, study, tmp_path / "again", store]
    assert subprocess.check_output(command, text=True) == "{'done'} set()\n"
    assert len(stored_hashes(store)) == texts.nunique()


@pytest.mark.parametrize("damaged", ["vectors", "hashes"])
def test_vectors_come_back_in_the_order_asked_and_damaged_ones_are_made_again(tmp_path, damaged):
    encoder = Encoder(tiny_encoder(tmp_path / "tiny")).resolved().sentence_encoder
    stored = StoredVectors(Store(tmp_path / "store"), encoder)
    stored.encode(pa.array(["one", "two"]))
    stored.encode(pa.array(["three", ""]))
    next(tmp_path.glob(f"store/sentence-vectors/*/{damaged}/*")).write_text("damaged")
    texts = pa.array(["three", "one", "new", "three", "", "two"])
    np.testing.assert_allclose(stored.of(texts), encoder.encode(texts), atol=1e-6)
