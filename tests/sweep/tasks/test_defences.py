"""The remedies that work on texts: `augment` and `spellcheck`, and fresh noise."""

from collections import Counter
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import sweep
from sweep.data.inputs import Inputs
from sweep.data.spelling.operation import spell_checked
from sweep.engine.choice import InProcess
from sweep.errors import BadInput
from sweep.grid.subsample import store_subsamples
from sweep.models.model_format import SavedModel
from sweep.progress import Silent
from sweep.store.folder import Folder
from sweep.study.loading import as_yaml, load_study, stored_study
from sweep.tasks.fitting import Fitter
from sweep.tasks.noise_sets import injections_for
from sweep.tools.predictions import predictions_in
from tests.support import grid, planned, tickets, write_study
from tests.tiny_encoder import tiny_encoder
from trainables.model import Majority
from trainables.neural.loop import set_aside

AUGMENT = {"kind": "augment", "noise": "typos", "level": 0.2, "copies": 2}


def study_with(folder, remedies, **keys):
    keys = {"noise": [], "seeds": [0], "evaluate": "clean"} | keys
    return load_study(write_study(folder, remedies=remedies, **keys))


def prepared(study, store):
    Inputs.scan(study, store, Silent()).ingest(store, Silent())
    plan, work = planned(study, store)
    work = work.missing_from(store)
    list(store_subsamples(work.subsamples, store))
    for sets in work.waves_of_sets:
        list(InProcess().inject(injections_for(sets, store)))
    return plan, work


def trainings(trial, store):
    """What each of a trial's fits is given."""
    given = []

    def fit(model, training):
        given.append(training)
        return Majority.of(training, "this is a test")

    with patch.object(type(trial.model), "fit", fit):
        list(Fitter(store).fits(trial, "cpu"))
    return given


def test_an_augmented_svm_is_scikit_learns_on_the_rows_and_their_copies(tmp_path, store):
    study = study_with(tmp_path, [AUGMENT], test_noise={"kind": "typos", "levels": [0.4]})
    plan, work = prepared(study, store)
    [trial], tested = work.trials, plan.cells[0].evaluations[1]
    list(Fitter(store).fits(trial, "cpu"))
    rows = pd.concat(store.documents(key).to_pandas() for key in trial.text_sets)
    plain = make_pipeline(TfidfVectorizer(token_pattern=r"\w+"), LinearSVC()).fit(rows.text, rows.label)  # fmt: skip
    expected = plain.decision_function(store.documents(tested.test_set)["text"].to_pylist())
    found = store.predictions(tested.scores, ["score"])["score"]
    np.testing.assert_allclose(found, expected.max(1), atol=0.05)
    assert store.scores[tested.scores[0]].trained_on == 3 * 210 == len(rows)
    assert stored_study(as_yaml(study)) == study


def test_no_copy_of_a_held_out_row_trains_or_decides_when_to_stop(tmp_path, store):
    (tmp_path / "marks.py").write_text("def mark(text, level, random): return f'{text} {random.random()}'")  # fmt: skip
    study = study_with(
        tmp_path,
        [AUGMENT | {"noise": "marks:mark"}],
        datasets=[{"path": "tickets.csv", "train_size": 90}],
        noise=["flip"],
        levels=[0.3],
        evaluate="dirty-cv",
        folds=3,
    )
    plan, work = prepared(study, store)
    rows = store.documents(plan.cells[0].train_set).to_pandas().set_index("id")
    assert work.workload.has_own_code and len(rows) == 90

    def originals(training):
        return [text[:119] for text in training.texts.strings.to_pylist()]

    fits = trainings(work.trials[0], store)
    for training, key in zip(fits, plan.cells[0].score_keys, strict=True):
        kept = rows.drop(store.predictions([key], ["id"])["id"].to_numpy())
        labelled = zip(originals(training), np.array(training.names)[training.labels], strict=True)
        assert Counter(labelled) == dict.fromkeys(zip(kept.text, kept.label, strict=True), 3)
        assert len({*training.texts.strings.to_pylist()}) == 3 * 60
        rest, aside = set_aside(training, np.random.default_rng(0))
        assert {*originals(aside)}.isdisjoint(originals(rest)) and len(aside.labels) == 3 * 6


def test_copies_are_drawn_apart_from_each_other_and_from_the_training_noise(tmp_path, store):
    study = study_with(tmp_path, [AUGMENT | {"noise": "substitute"}], noise="substitute", levels=[0.2])  # fmt: skip
    plan, work = prepared(study, store)
    keys = (plan.corpora["tickets"].train.key, *work.trials[0].text_sets)
    clean, own, one, two = (np.array([*"".join(store.documents(x)["text"].to_pylist())]) for x in keys)  # fmt: skip
    hits = np.array([own != clean, one != own, two != own])[:, clean != " "]
    assert hits.mean(1) == pytest.approx(0.2, abs=0.02)
    np.testing.assert_allclose(np.corrcoef(hits), np.eye(3), atol=0.03)


def test_augments_parameters_are_axes_and_more_copies_only_add_to_fewer(tmp_path, store):
    recipe = {"kind": "recipe", "name": "both", "parts": ["ocr", "word-drop"]}
    axes = {"kind": "augment", "noise": grid(["typos", recipe]), "copies": grid([1, 2])}
    study = study_with(tmp_path, [axes, {"kind": "augment", "name": "plain", "copies": 2}])
    plan, work = planned(study, store)
    settings = [tuple(cell.settings.values())[::-1] for cell in plan.cells]
    assert settings == [("typos", 1), ("both", 1), ("typos", 2), ("both", 2), ()]
    assert plan.cells[2].key == plan.cells[4].key and len(work.trials) == len(work.sets) == 4
    assert stored_study(as_yaml(study)) == study


def test_the_encoder_is_given_the_vectors_of_the_copies_before_its_trial(tmp_path, store):
    model = {"kind": "encoder", "encoder": str(tiny_encoder(tmp_path / "bert"))}
    work = planned(study_with(tmp_path, [AUGMENT], models=[model]), store)[1].missing_from(store)
    assert {each.set for each in work.encodings} > {*work.trials[0].text_sets}


def test_one_study_compares_fresh_noise_and_draws_the_copies_again_too(tmp_path, store):
    keys = {"noise": ["typos"], "levels": [0, 0.2]}
    models = [{"kind": "word-cnn", "fresh_noise": grid([False, True])}]
    plan, work = prepared(study_with(tmp_path, ["none", AUGMENT], models=models, **keys), store)
    for fresh, cells in (False, plan.cells[:4]), (True, plan.cells[4:]):
        whole = study_with(tmp_path, ["none", AUGMENT], models="word-cnn", fresh_noise=fresh, **keys)  # fmt: skip
        assert [x.key for x in planned(whole, store)[0].cells] == [x.key for x in cells]
    assert len(work.trials) == 7  # with no noise and no copies, there is nothing to draw again
    for cell, redrawn in zip(plan.cells[6:], (2 / 3, 1), strict=True):
        [training] = trainings(next(x for x in work.trials if x.key == cell.key), store)
        stored, first, later = (np.array(x.strings) for x in (training.texts, *map(training.fresh, (0, 1))))  # fmt: skip
        assert (stored == first).all() and (stored != later).mean() == redrawn


@pytest.mark.parametrize("of_dataset", [None, "en"])
def test_spellcheck_corrects_noised_text_and_a_saved_model_keeps_it(tmp_path, of_dataset):
    words = {"billing": "invoice payment charged", "delivery": "parcel courier package"}
    rows = tickets(60, [*words]).assign(text=lambda x: x.label.map(words) + " " + x.text.str[:2])
    study = {
        "datasets": [{"data": rows, "spellcheck": of_dataset}],
        "models": ["svm"],
        "remedies": ["none", "spellcheck"],
        "noise": [{"kind": "swap", "levels": [0.1], "test_levels": [0.3]}],
        "seeds": [0],
        "evaluate": "noisy",
        "save_models": True,
    }
    with patch("sweep.questions.run.stages.mirroring"), patch("sweep.questions.run.stages.write_study_report"):  # fmt: skip
        table = sweep.run(study, out=tmp_path, quiet=True)
    folder = Folder(tmp_path)
    for cell, path in zip(folder.plans()[0].cells, table["saved_model"], strict=True):
        model, [tested] = SavedModel.load(tmp_path / path), cell.evaluations
        noised = folder.store.documents(tested.test_set)["text"]
        if cell.remedy == "spellcheck" and not of_dataset:
            scored = folder.store.predictions(tested.scores, ["score"])["score"]
            np.testing.assert_allclose(model.labelled(noised)["score"], scored, atol=1e-6)
            shown = predictions_in(folder, {"remedy": "spellcheck"})["text"]
            assert [*shown] == [spell_checked(x, "en")[0] for x in noised.to_pylist()]
            trained = folder.store.documents(cell.train_set)["text"].to_pylist()
            expected = {x for text in trained for x in spell_checked(text, "en")[0].split()}
            assert {*model.classifier.state()["words"]} == expected != {*" ".join(trained).split()}
        passes = [*filter(None, [model.card.spellcheck, model.card.spellcheck_again])]
        assert passes == ["en"] * (bool(of_dataset) + (cell.remedy == "spellcheck"))


@pytest.mark.parametrize(
    ("text", "language"),
    [("the parcel is late", "en"), ("мы ждём, а посылка не пришла", "ru"), ("le colis est là", None), ("її посилка не прийшла", None)],
)  # fmt: skip
def test_spellcheck_takes_the_datasets_language_or_is_refused(tmp_path, store, text, language):
    study = study_with(tmp_path, ["spellcheck"])
    tickets(30).assign(text=[f"{text} {n}" for n in range(30)]).to_csv(tmp_path / "tickets.csv")
    if language:
        assert planned(study, store)[0].cells[0].parameters["remedy.language"] == language
    else:
        with pytest.raises(BadInput, match="tickets seems to be in neither"):
            planned(study, store)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"remedies": [AUGMENT | {"noise": "flip"}]}, "flip changes no text"),
        ({"remedies": [AUGMENT | {"noise": "typo"}]}, 'Did you mean "typos"'),
        ({"remedies": [AUGMENT | {"copies": 0}]}, r"remedies\[0\].copies"),
        ({"remedies": [AUGMENT | {"noise": {"kind": "ocr", "levels": [0.1]}}]}, "one level"),
        ({"remedies": None, "models": [{"kind": "svm", "fresh_noise": True}]}, "for neural models"),
        ({"remedies": None, "models": [{"kind": "word-cnn", "loss": "mae"}]}, "'gce'"),
    ],
)
def test_a_faulty_defence_gets_a_message_that_names_the_cause(tmp_path, store, keys, message):
    with pytest.raises(BadInput, match=message):
        planned(study_with(tmp_path, **keys), store)


def test_test_rows_can_take_their_text_from_a_column_of_real_noise(read):
    rows = tickets(30).assign(heard=lambda x: x.text.str.upper(), split=["train", "test"] * 15)
    _, train, test = read(rows, text="text", test_text="heard")
    assert [*train.text, *test.text] == [*rows.text[::2], *rows.heard[1::2]]
    with pytest.raises(BadInput, match='test_text needs a column "split"'):
        read(rows.drop(columns="split"), test_text="heard")


def test_a_costly_model_may_take_part_in_only_some_remedies(tmp_path, store):
    models = ["svm", {"kind": "word-cnn", "remedies": "none"}]
    plan, _ = planned(study_with(tmp_path, ["none", AUGMENT], models=models), store)
    assert [cell.method for cell in plan.cells] == ["svm", "svm + augment", "word-cnn"]
    with pytest.raises(BadInput, match='for a remedy "none", which the study lacks'):
        study_with(tmp_path, [AUGMENT], models=models)
