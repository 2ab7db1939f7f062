"""Each different text is encoded once, and its vector is found again in the store."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sweep
from sweep.data.vectors.sentences import StoredVectors
from sweep.models.existing import loading
from sweep.models.model_format import SavedModel
from sweep.store.store import Store
from sweep.study.loading import load_study, stored_study
from tests.support import planned, printed, tickets, write_study
from tests.tiny_encoder import tiny_encoder
from trainables.models.encoder import Encoder
from trainables.neural import sentence_vectors
from trainables.pretrained import ENGLISH, MULTILINGUAL

SECOND_RUN = """
import sys, sweep
results = sweep.run(sys.argv[1], out=sys.argv[2], store=sys.argv[3], quiet=True)
print(set(results["status"]), {"ray", "torch", "transformers"} & set(sys.modules))
"""


def stored_hashes(store):
    files = store.glob("sentence-vectors/*/hashes/*.parquet")
    return pd.concat(map(pd.read_parquet, files))["hash"]


def test_a_text_is_encoded_once_for_all_cells_and_for_a_relabelled_file(tmp_path, monkeypatch):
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
    devices, on_cpu = [], sentence_vectors.loaded
    with monkeypatch.context() as patch:
        patch.setattr(
            sentence_vectors,
            "loaded",
            lambda device, *x, **y: devices.append(device) or on_cpu("cpu", *x, **y),
        )
        stressed = loading._of_saved(saved, "cuda")
        assert stressed.predict(list(new["text"])) and devices == [stressed.device] == ["cuda"]

    study = write_study(tmp_path, noise=["systematic"], **keys)
    tickets().assign(label=["a", "b"] * 150).to_csv(tmp_path / "tickets.csv")
    command = [sys.executable, "-c", SECOND_RUN, study, tmp_path / "again", store]
    assert subprocess.check_output(command, text=True) == "{'done'} set()\n"
    assert len(stored_hashes(store)) == texts.nunique()


def test_the_encoder_asks_for_what_the_entry_says_and_the_fit_for_no_gpu(tmp_path):
    tiny_encoder(tmp_path / "tiny")
    model = {"kind": "encoder", "encoder": "tiny", "gpu": 1, "memory_gb": 3}
    study = write_study(tmp_path, models=[model], levels=[0], seeds=[0])
    _, work = planned(load_study(study), store := Store(tmp_path / "store"))
    asked = {(x.needs.gpu, x.needs.memory_gb) for x in (*work.encodings, *work.trials)}
    assert asked == {(1, 3), (0, 3)} and not work.trials[0].needs.gpu
    shown = printed("run", study, "--out", tmp_path / "out", "--store", store.uri, "--dry-run")
    assert "to encode" in shown and "1 GPU" in " ".join(shown.split())


@pytest.mark.parametrize("damaged", ["vectors", "hashes"])
def test_vectors_come_back_in_the_order_asked_and_damaged_ones_are_made_again(tmp_path, damaged):
    encoder = Encoder(tiny_encoder(tmp_path / "tiny")).resolved().sentence_encoder
    stored = StoredVectors(Store(tmp_path / "store"), encoder)
    stored.encode(pa.array(["one", "two"]))
    stored.encode(pa.array(["three", ""]))
    next(tmp_path.glob(f"store/sentence-vectors/*/{damaged}/*")).write_text("damaged")
    texts = pa.array(["three", "one", "new", "three", "", "two"])
    np.testing.assert_allclose(stored.of(texts), encoder.encode(texts), atol=1e-6)


@pytest.fixture
def hub_cache(tmp_path, monkeypatch):
    """Gives a function that puts a config into the hub's cache, as a model's latest commit."""
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    def publish(name, commit, **config):
        model = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
        for folder in (model / "refs", model / "snapshots" / commit):
            folder.mkdir(parents=True, exist_ok=True)
        (model / "refs/main").write_text(commit)
        (folder / "config.json").write_text(json.dumps({"model_type": "bert", **config}))

    return publish


def test_the_stored_study_names_each_commit_and_keeps_its_results(tmp_path, hub_cache):
    labels = dict(enumerate(sorted(set(tickets()["label"]))))
    classifier = {"architectures": ["BertForSequenceClassification"], "id2label": labels}
    hub_cache(ENGLISH, "1" * 40, **classifier)
    models = ["encoder", "transformer", {"kind": "existing", "model": ENGLISH}]
    store = Store(tmp_path / "store")
    plan, _ = planned(load_study(write_study(tmp_path, models=models, seeds=[0])), store)
    assert {cell.parameters["model.revision"] for cell in plan.cells} == {"1" * 40}

    hub_cache(ENGLISH, "2" * 40, **classifier)
    again, _ = planned(stored_study(plan.study), store)
    assert (again.cells, again.study) == (plan.cells, plan.study)


def test_each_dataset_gets_a_default_encoder_that_reads_its_language(tmp_path, hub_cache):
    hub_cache(ENGLISH, "1" * 40)
    hub_cache(MULTILINGUAL, "2" * 40)
    russian = tickets().assign(text=[f"посылка номер {n}" for n in range(300)])
    russian.to_csv(tmp_path / "russian.csv", index=False)
    models = ["encoder", "transformer", {"kind": "encoder", "name": "named", "encoder": ENGLISH}]
    study = write_study(tmp_path, datasets=["tickets.csv", "russian.csv"], models=models)
    plan, _ = planned(load_study(study), store := Store(tmp_path / "store"))
    for cell in plan.cells:
        is_english = "tickets" in cell.dataset or cell.model == "named"
        assert cell.parameters["model.encoder"] == (ENGLISH if is_english else MULTILINGUAL)
    assert planned(stored_study(plan.study), store)[0].cells == plan.cells
