"""`stress`, from the command line and from Python, on real models of every form."""

import shlex
import string
import sys
from unittest.mock import MagicMock

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import noise
import sweep
from reports.claims.gate import failures
from sweep.errors import BadInput, CellsFailed
from sweep.privacy import private
from sweep.questions.stress.damage import Predictions
from sweep.questions.stress.request import class_pairs
from sweep.study.loading import load_study
from sweep.tracking.run import database_uri
from tests.support import parsed, printed, said, tickets
from tests.sweep.reading import mlflow_runs, scores, stored_scores

ROWS = tickets(420).assign(text=lambda rows: rows["text"].str[:29])  # short, and so not easy
TRAIN, TEST = ROWS[:300], ROWS[300:].reset_index(drop=True)
TYPOS = ["--noise", "typos", "--level", "0.1"]


def fitted(rows=TRAIN):
    return make_pipeline(TfidfVectorizer(), LinearSVC(random_state=0)).fit(rows.text, rows.label)


PIPELINE = fitted()
ACCURACY = PIPELINE.score(TEST.text, TEST.label)


def noised():
    return noise.corrupt(TEST.text, "typos", level=0.1)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch, request):
    if "mirrored" not in request.fixturenames:  # MLflow would take most of the time
        for question in "run", "stress":
            monkeypatch.setattr(f"sweep.questions.{question}.stages.mirroring", MagicMock())
    monkeypatch.chdir(tmp_path)
    TEST.to_csv("test.csv", index=False)
    joblib.dump(PIPELINE, "model.joblib")
    yield tmp_path
    sys.modules.pop("triage", None)


@pytest.fixture
def mirrored():
    """Keeps the mirror in MLflow on."""


def stress(model, data="test.csv", **keys):
    keys = {"noise": "typos", "levels": [0.1], "out": "out", "quiet": True} | keys
    return sweep.stress(model, data, **keys)


def test_a_failed_gate_writes_the_models_own_figures_and_exits_with_3(here, mirrored):
    shown = printed("stress", "model.joblib", "test.csv", "--out", "out", *TYPOS, "--max-drop", "1", status=3)  # fmt: skip
    noisy = PIPELINE.score(noised(), TEST.label)
    changed = (PIPELINE.predict(noised()) != PIPELINE.predict(TEST.text)).mean()
    table = scores(here / "out")
    assert 0.6 < ACCURACY < 1
    assert list(table["accuracy"]) == pytest.approx([ACCURACY, noisy])
    assert list(table["changed"]) == pytest.approx([0, changed])
    assert {*table["evaluation"]} == {"noisy"} and {*table["scored_on"]} == {len(TEST)}
    assert f"{100 * (ACCURACY - noisy):.1f} points, is above the limit of 1" in shown

    page, before = (here / "out/report.html").read_text(), stored_scores(here / "out")
    assert shown.index("Failed") < shown.index("drop, points")
    assert page.index("Failed") < page.index("<figure") < page.index("<li>") < page.index("Checks")
    assert "smallest edits" in page and "Failed" in page
    printed("sync", "out")
    assert (here / "out/report.html").read_text() == page
    runs = {run.info.run_name: run.data for run in mlflow_runs(here / "out")[2]}
    assert len(runs) == 3 and runs["stress"].params["passed"] == "False"
    assert runs["test · model.joblib · typos 0.1 · seed 0"].metrics["noisy/changed"] == changed

    printed("stress", "model.joblib", "test.csv", "--out", "out", *TYPOS, "--max-drop", "90")
    assert stored_scores(here / "out") == before and not (here / "out/harden.yaml").exists()


def test_the_default_noises_are_ranked_and_each_edit_really_changes_a_prediction():
    found = stress(PIPELINE, TEST, noise=(), levels=())
    drops = [each.drop.estimate for each in found.damages]
    assert len({each.noise for each in found.damages}) == 7 and drops == sorted(drops)[::-1]
    assert found.damages[0].noise in [each.noise for each in found.comparison.damages]
    assert found.passed is None and found.edits and "<figure" in found._repr_html_()
    for edit in found.edits:
        predicted = PIPELINE.predict([edit.before, edit.after])
        assert list(predicted) == [edit.predicted_before, edit.predicted_after]
        assert edit.before == TEST.text[edit.row] and predicted[0] != predicted[1]


def test_a_replaced_pickle_is_predicted_again():
    stress("model.joblib")
    joblib.dump(weaker := fitted(TRAIN[:9]), "model.joblib")
    assert (
        stress("model.joblib").accuracy.estimate == weaker.score(TEST.text, TEST.label) < ACCURACY
    )


def test_a_function_that_loads_weights_is_never_answered_from_the_store(here):
    (here / "triage.py").write_text("import joblib\nlabel = joblib.load('model.joblib').predict\n")
    assert stress("triage:label").accuracy.estimate == ACCURACY
    joblib.dump(weaker := fitted(TRAIN[:9]), "model.joblib")
    assert stress("triage:label").accuracy.estimate == weaker.score(TEST.text, TEST.label)


def test_a_pickle_that_calls_the_users_code_is_never_answered_from_the_store(here, monkeypatch):
    (here / "triage.py").write_text("def label(texts):\n    return [open('answer').read()] * len(texts)\n")  # fmt: skip
    (here / "label.pkl").write_bytes(b"ctriage\nlabel\n.")
    for answer, accuracy in (("billing", 2 / 3), ("bug", 1 / 3)):
        (here / "answer").write_text(answer)
        rows = TEST[:3].assign(label=["billing", "billing", "bug"])
        assert stress("label.pkl", rows).accuracy.estimate == accuracy


def answering(label):
    return f"def label(texts):\n    return [{label!r}] * len(texts)\n"


THREE = TEST[:3].assign(label=["billing", "billing", "bug"])


def test_a_path_names_that_very_file_with_the_modules_beside_it(here, monkeypatch):
    (here / "ci").mkdir()
    for folder, answer in ((here, "billing"), (here / "ci", "bug")):
        (folder / "triage.py").write_text("from rules import label\n")
        (folder / "rules.py").write_text(answering(answer))
    assert stress("ci/triage.py:label", THREE).accuracy.estimate == 1 / 3
    monkeypatch.chdir("ci")
    assert stress("../triage.py:label", THREE).accuracy.estimate == 2 / 3
    assert stress("triage:label", THREE).accuracy.estimate == 1 / 3
    assert not {"triage", "rules"} & sys.modules.keys()


def test_a_named_model_is_imported_afresh_and_the_caller_keeps_its_modules(here, monkeypatch):
    (here / "triage.py").write_text("from rules import label\n")
    (here / "rules.py").write_text(answering("billing"))
    (here / "label.pkl").write_bytes(b"ctriage\nlabel\n.")
    monkeypatch.syspath_prepend(here)
    import triage

    (here / "rules.py").write_text(answering("bug"))
    for model, accuracy in (("triage:label", 1 / 3), ("label.pkl", 1 / 3), (triage.label, 2 / 3)):
        assert stress(model, THREE).accuracy.estimate == accuracy
    assert sys.modules["triage"] is triage and sys.modules.pop("rules").label is triage.label


def test_a_gate_that_tested_nothing_does_not_pass(here):
    gate = ["stress", "model.joblib", "test.csv", "--out", "out", "--max-drop", "90"]
    shown = printed(*gate, "--noise", "mojibake", status=2)
    assert "Not passed: no noise changed any text" in shown
    assert "Not passed" in (here / "out/report.html").read_text()
    swapped = stress(PIPELINE, classes={"bug": "billing", "billing": "bug"}, max_drop=90)
    assert (swapped.passed, swapped.untested) == (False, "the classes look mixed up")


def test_a_model_that_is_no_better_than_the_commonest_class_was_not_tested(here):
    (here / "triage.py").write_text(answering("billing"))
    gate = ["stress", "triage:label", "test.csv", "--out", "out", *TYPOS, "--max-drop", "5"]
    for labels, why in ([], "better than the commonest class"), (["--no-labels"], "the same class"):
        shown = printed(*gate, *labels, status=2)
        assert why in shown and "Passed" not in shown + (here / "out/report.html").read_text()


@pytest.mark.parametrize(("found_bugs", "passed"), [(0, False), (2, False), (12, True)])
def test_on_a_skewed_file_the_lead_over_the_commonest_class_must_be_beyond_chance(
    found_bugs, passed
):
    words = tickets(300)["text"].str[:23]  # so that no two texts are copies
    texts = [f"{'crash' if n < found_bugs else 'hello'} {words[n]}" for n in range(300)]
    rows = pd.DataFrame({"text": texts, "label": ["bug"] * 12 + ["billing"] * 288})

    def triage(texts):
        return ["bug" if "crash" in text else "billing" for text in texts]

    for use_labels in True, False:
        keys = {"classes": {"billing": "billing"}, "use_labels": use_labels}
        found = stress(triage, rows, levels=[0.01], max_drop=5, **keys)
        assert found.drop < 5 and found.passed is passed


@pytest.mark.parametrize("use_labels", [True, False])
def test_a_skewed_file_does_not_hide_that_noise_took_all_that_the_model_knew(use_labels):
    words = tickets(300)["text"].str[:23]  # so that no two texts are copies
    texts = [f"{'crash' if n < 12 else 'hello'} {words[n]}" for n in range(300)]
    rows = pd.DataFrame({"text": texts, "label": [True] * 12 + [False] * 288})

    def is_bug(texts):
        return ["crash" in text for text in texts]

    found = stress(is_bug, rows, noise="delete", levels=[1], max_drop=5, use_labels=use_labels)
    assert (found.drop, found.passed, found.untested) == (4, False, None)
    assert found.damages[0].recall_loss.estimate == pytest.approx(0.5)
    assert repr(found).startswith("Failed: under delete at 1, the classes' ")


@pytest.mark.parametrize("kind", [bool, float])
def test_a_model_needs_no_class_option_for_the_labels_that_it_was_trained_on(kind):
    train, test = (x.assign(label=(x.label == "bug").astype(kind)) for x in (TRAIN, TEST))
    test.to_csv("test.csv", index=False)
    model = fitted(train)
    found = stress(model, test if kind is bool else "test.csv")
    assert found.accuracy.estimate == model.score(test.text, test.label)


def test_a_noise_that_cannot_work_in_a_script_is_named_and_fails_the_gate_if_it_was_chosen():
    chinese = str.maketrans({x: chr(0x4E00 + 7 * n) for n, x in enumerate(string.ascii_lowercase)})
    rows = TEST.assign(text=TEST.text.str.translate(chinese) + " ok")
    model = fitted(TRAIN.assign(text=TRAIN.text.str.translate(chinese)))
    chosen = stress(model, rows, noise=["delete", "keyboard"], max_drop=100)
    assert (chosen.passed, chosen.untested) == (False, "keyboard made too little noise in these texts")  # fmt: skip
    default = stress(model, rows, noise=(), max_drop=100)
    assert default.passed and repr(default).splitlines()[0].endswith("not tested under keyboard.")
    assert "keyboard" not in [each.noise for each in default.comparison.damages]


def test_noises_are_compared_at_an_equal_measured_rate_and_not_at_one_level():
    levels = {"typos": [0.055, 0.1], "delete": [0.1]}
    found = stress(PIPELINE, noise=[{"kind": k, "levels": x} for k, x in levels.items()], levels=())
    worst, compared = found.damages[0], found.comparison
    assert (worst.noise, worst.level) == ("typos", 0.1) and worst.characters_changed > 0.15
    assert {(x.noise, x.level) for x in compared.damages} == {("typos", 0.055), ("delete", 0.1)}
    assert all(f"({each.characters_changed:.1%})" in repr(found) for each in compared.damages)

    found = stress(PIPELINE, noise=[{"kind": "typos", "levels": [0.3]}, "delete"], levels=[0.01])
    assert not found.comparison.is_clear and "No two noises changed the same share" in repr(found)


def test_the_hint_for_mixed_up_classes_can_be_pasted_and_mends_them(here):
    names = {"billing": "<=1", "bug": ">=2", "delivery": "-3"}
    TEST.assign(label=TEST.label.map(names)).to_csv("odd.csv", index=False)
    wrong = ["--class", "billing=>=2", "--class", "bug=-3", "--class", "delivery=<=1"]
    hint = printed("stress", "model.joblib", "odd.csv", *TYPOS, *wrong).splitlines()[-1]
    assert class_pairs(parsed(hint)[1]["classes"]) == names
    assert f"right on {ACCURACY:.1%}" in printed(*shlex.split(hint)[1:])
    assert class_pairs(["<=1=<=1", "<unk>=a"]) == {"<=1": "<=1", "<unk>": "a"}


def test_the_findings_warn_of_few_labels_and_of_many_pairs_left_out():
    noisy = TRAIN.text.str.replace("a", "o").where(TRAIN.index >= 90, "7" * 200)
    pairs = TRAIN.assign(noisy_text=noisy)
    rows = TEST.assign(label=TEST.label.where(TEST.index < 12))
    shown = repr(stress(PIPELINE, rows, noise={"kind": "learnt", "pairs": pairs}, levels=[1]))
    assert "rest on only 12 of the 120 rows" in shown
    assert "30.0% of the pairs of learnt were left out" in shown


def test_the_top_of_all_scores_is_the_label_and_no_pair_of_classes_is_guessed():
    def all_scores(texts):
        scores = PIPELINE.decision_function(texts).astype("float32")
        return [[{"label": c, "score": x} for c, x in zip(PIPELINE.classes_, row, strict=True)] for row in scores]  # fmt: skip

    assert stress(all_scores).accuracy.estimate == ACCURACY
    with pytest.raises(BadInput, match='predicts "0", "1", and .* has "1", "2"') as refusal:
        stress(lambda texts: [n % 2 for n in range(len(texts))], THREE.assign(label=[1, 2, 2]))
    assert "0=2" not in str(refusal.value)


def test_a_model_that_we_saved_says_how_many_texts_it_was_trained_on(here):
    study = {"datasets": [{"data": TRAIN, "test": TEST}], "models": ["svm"], "seeds": [0]}
    own = sweep.run(study | {"evaluate": "clean", "save_models": True}, out="study", quiet=True)
    model = here / "study" / own["saved_model"][0]
    found = stress(model)
    assert (found.accuracy.estimate, found.test.seen) == (own["accuracy"][0], 0)
    assert "trained on 20 of these 140 texts" in repr(stress(model, ROWS[280:]))
    with pytest.raises(BadInput, match="holds the results of noisesweep"):
        stress(model, out="study")


def test_an_mlflow_model_is_found_by_its_folder_and_by_an_alias_that_moves(here, mirrored):
    uri, weaker = database_uri(here / "registry.db"), fitted(TRAIN[:9])
    with private():
        import mlflow.sklearn

        client = mlflow.MlflowClient(uri, uri)
        client.create_registered_model("triage")
        for version, model in enumerate((PIPELINE, weaker), 1):
            folder = here / f"v{version}"
            mlflow.sklearn.save_model(model, folder, pip_requirements=[], serialization_format="cloudpickle")  # fmt: skip
            client.create_model_version("triage", folder.as_uri())
    assert stress("v1").accuracy.estimate == ACCURACY
    for version, model in enumerate((PIPELINE, weaker), 1):
        client.set_registered_model_alias("triage", "live", version)
        found = stress("models:/triage@live", tracking_uri=uri)
        assert found.accuracy.estimate == model.score(TEST.text, TEST.label)


def test_a_python_function_model_of_mlflow_gets_the_frame_that_its_signature_names(here):
    with private():
        import mlflow.pyfunc

        class Triage(mlflow.pyfunc.PythonModel):
            def predict(self, context, model_input: pd.DataFrame, params=None):
                return pd.DataFrame({"label": self.pipeline.predict(model_input["body"]), "n": 1})

        (model := Triage()).pipeline = PIPELINE
        signature = mlflow.models.infer_signature(pd.DataFrame({"body": ["a"]}))
        mlflow.pyfunc.save_model("pyfunc", python_model=model, signature=signature, pip_requirements=[])  # fmt: skip
    assert stress("pyfunc").accuracy.estimate == ACCURACY


def test_a_hugging_face_folder_gives_its_pipelines_labels_on_ray_under_learnt_noise(
    here, ray_is_up
):
    import torch
    import transformers

    from tests.tiny_encoder import tiny_encoder

    folder = tiny_encoder(here / "bert")
    with pytest.raises(BadInput, match="not a text classifier"):
        stress("bert")
    config = transformers.AutoConfig.from_pretrained(folder, num_labels=3, initializer_range=1.0)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        transformers.BertForSequenceClassification(config).save_pretrained(folder)
    with pytest.raises(BadInput, match='Only the model has "LABEL_0"'):
        stress("bert")
    classes = {"LABEL_0": "billing", "LABEL_1": "bug", "LABEL_2": "delivery"}
    pairs = TRAIN.assign(noisy_text=TRAIN.text.str.replace("a", "o"))
    found = stress("bert", classes=classes, noise={"kind": "learnt", "pairs": pairs}, levels=[1])
    own = transformers.pipeline("text-classification", folder, device="cpu")
    before, after = (
        pd.Series([classes[each["label"]] for each in own(list(texts))])
        for texts in (TEST.text, noise.corrupt(TEST.text, "learnt", level=1, pairs=pairs))
    )
    assert found.accuracy.estimate == (before == TEST.label).mean()
    assert found.damages[0].changed.estimate == (before != after).mean() > 0


def test_without_labels_the_drop_is_the_share_of_changed_predictions():
    found = stress("model.joblib", TEST[["text"]], max_drop=1)
    changed = (PIPELINE.predict(noised()) != PIPELINE.predict(TEST.text)).mean()
    assert found.drop == pytest.approx(100 * changed) and found.passed is False
    assert found.accuracy is None and found.table["accuracy"].isna().all()


def test_rows_without_a_label_or_a_text_are_scored_as_far_as_they_can_be():
    rows = TEST.copy()
    rows.loc[:9, "label"], rows.loc[10:11, "text"] = None, None
    found = stress("model.joblib", rows)
    assert (found.rows, found.labelled_rows) == (120, 110)
    assert found.table["accuracy"][0] == PIPELINE.score(rows.text[10:].fillna(""), rows.label[10:])


def test_classes_under_other_names_are_refused_until_they_are_mapped():
    def shouting(texts):
        return [label.upper() for label in PIPELINE.predict(texts)]

    with pytest.raises(BadInput, match="--class BILLING=billing"):
        stress(shouting)
    right = {name.upper(): name for name in PIPELINE.classes_}
    assert stress(shouting, classes=right).accuracy.estimate == ACCURACY
    swapped = stress(shouting, classes=right | {"BUG": "billing", "BILLING": "bug"})
    assert f"look mixed up. The accuracy would be {ACCURACY:.1%}" in repr(swapped)


@pytest.mark.parametrize("stop", [ValueError("too odd"), SystemExit(0)])
def test_a_model_that_fails_under_noise_gives_no_verdict_and_no_old_report(here, stop):
    first = noised()[0]

    def brittle(texts):
        if first in texts:
            raise stop
        return PIPELINE.predict(texts)

    stress(PIPELINE, max_drop=100)
    with pytest.raises(CellsFailed, match="typos 0.1"):
        stress(brittle, max_drop=100)
    assert "Passed" not in (here / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("model", "keys", "message"),
    [
        ("gone.pkl", {}, "no file or folder gone.pkl"),
        ("test.csv", {}, "The model comes first"),
        ("absent:label", {}, "No module named 'absent'"),
        (LinearSVC().fit([[0], [1]], [0, 1]), {}, "include its vectoriser"),
        (lambda texts: ["bug"], {}, "a label for each, and gave 1 for 3 texts.$"),
        (lambda texts: [0.5] * len(texts), {}, "takes the texts, but .* gave 0.5.$"),
        ("../absent.py:label", {}, "there is no file .*absent.py"),
        ("model.joblib", {"noise": "flip"}, "changes labels"),
        ("model.joblib", {"noise": "learnt"}, "pairs: this key is missing"),
        ("model.joblib", {"levels": [0]}, "a level above"),
        ("model.joblib", {"classes": {"bugs": "bug"}}, 'Did you mean "bug"'),
        ("model.joblib", {"max_drop": float("nan")}, "(?s)points.*is the argument max_drop"),
        ("model.joblib", {"metric": "f1"}, "accuracy or macro_f1"),
        ("model.joblib", {"metric": "macro_f1", "use_labels": False}, "needs labels"),
    ],
)
def test_bad_input_is_explained_before_any_work(here, model, keys, message):
    with pytest.raises(BadInput, match=message):
        stress(model, **keys)
    assert not (here / "out/store").exists()


def test_a_study_sets_an_existing_model_beside_a_trained_one(here):
    existing = {"kind": "existing", "name": "production", "model": "model.joblib"}
    study = {"datasets": [{"data": TRAIN, "test": TEST}], "models": ["svm", existing]}
    study |= {"noise": ["typos", "flip"], "levels": [0, 0.2], "evaluate": "noisy"}
    table = sweep.run(study | {"save_models": True}, out="out", quiet=True)
    own = table.query("model == 'production'")
    assert {*own.query("level == 0 or noise == 'flip'")["accuracy"]} == {ACCURACY}
    assert (own.query("level > 0 and noise == 'typos'")["accuracy"] < ACCURACY).all()
    assert own["saved_model"].isna().all() and {*table["status"]} == {"done"}
    assert "This study did not train production." in (here / "out/report.html").read_text()


def test_pairs_are_read_like_any_file_and_their_content_is_in_the_key(here):
    def with_pairs(old, new, blank=0):
        pairs = pd.DataFrame({"Text": TRAIN.text, "Noisy Text": TRAIN.text.str.replace(old, new)})
        pairs.iloc[:blank, 1] = ""
        pairs.to_csv("pairs.csv", sep=";", index=False)
        return stress("model.joblib", noise={"kind": "learnt", "pairs": "pairs.csv"}, levels=[1])

    assert with_pairs("a", "A").drop == 0 < with_pairs("a", "ä").drop
    with_pairs("a", "ä", blank=3)
    shown = said("preview", "--noise", "learnt", "--level", "1", "--set", "pairs=pairs.csv")
    assert "learnt from 300 pairs" in shown and "took 3 pairs with a blank" in shown
    word = TRAIN.text[3:].str.split().explode().loc[lambda x: x.str.contains("a")].mode()[0]
    assert f"{word} → {word.replace('a', 'ä')}" in shown


def test_copies_of_a_text_do_not_narrow_the_intervals():
    def intervals(rows, out):
        found = stress(PIPELINE, rows, noise={"kind": "truncate"}, levels=[1e-9], out=out)
        return [*vars(found.accuracy).values(), *vars(found.damages[0].loss).values()]

    rows = TEST.drop_duplicates("text")[:30]
    assert intervals(pd.concat([rows] * 20), "copied") == pytest.approx(intervals(rows, "once"))


def test_a_notebooks_class_still_sees_the_notebooks_variables_afterwards():
    notebook = {"__name__": "__main__", "ANSWER": TEST.label[0]}
    exec("class Model:\n def predict(self, texts): return [ANSWER] * len(texts)", notebook)
    model = notebook["Model"]()
    stress(model)
    notebook["ANSWER"] = "changed"
    assert model.predict(["a text"]) == ["changed"]


def test_stress_does_not_write_into_the_folder_that_it_reads(tmp_path):
    with pytest.raises(BadInput, match="is in what is to be read"):
        sweep.stress("model.joblib", tmp_path, out=tmp_path / "out", quiet=True)


def test_a_class_that_collapses_fails_the_gate_unless_accuracy_alone_is_asked_for():
    words = tickets(600)["text"].str[:23]
    texts = [f"{'crash' if n < 55 else 'hello'} {words[n]}" for n in range(600)]
    rows = pd.DataFrame({"text": texts, "label": ["bug"] * 60 + ["billing"] * 540})

    def triage(texts):
        return ["bug" if "crash" in text else "billing" for text in texts]

    keys = {"noise": "delete", "max_drop": 5}
    found, after = stress(triage, rows, **keys), noise.corrupt(rows.text, "delete", level=0.1)
    kept = triage(after).count("bug") / 60
    assert found.is_above_limit and found.passed is False and found.drop < 5 and kept < 0.7
    assert f"mean recall drops by {50 * (55 / 60 - kept):.1f} points" in repr(found).splitlines()[0]
    assert load_study(found.hardening).metric == "macro_f1"

    found = stress(triage, rows, metric="accuracy", **keys)
    assert found.passed and not found.hardening
    headline = repr(found).splitlines()[0]
    assert "Passed:" not in headline and f'"bug" falls from 91.7% to {kept:.1%}' in headline

    found = stress(triage, rows, metric="macro_f1", **keys)
    before, after = (f1_score(rows.label, triage(x), average="macro") for x in (texts, after))
    assert found.macro_f1.estimate == pytest.approx(before) and found.passed is False
    assert found.drop == pytest.approx(100 * (before - after)) and "of macro-F1" in repr(found)
    assert repr(stress(triage, rows, levels=[0.005], **keys)).startswith("Passed: the largest")


def test_the_chance_losses_of_tiny_classes_seldom_fail_a_sound_model():
    assert failures([500, 12, 5, 3, 1], 20) <= 0.05 < 0.8 < failures([540, 60], 10, 0.01, 0.34)


def test_macro_f1s_intervals_cover_and_a_stray_prediction_adds_no_class():
    random, shares = np.random.default_rng(0), [0.7, 0.2, 0.07, 0.03]

    def drawn(rows):
        labels = random.choice(4, rows, p=shares)
        before = np.where(random.random(rows) < 0.8, labels, random.choice(4, rows, p=shares))
        after = np.where(random.random(rows) < 0.1 * labels, 0, before)
        after[0] = 4
        return Predictions([*"abcde"], labels, before, {"": after}, np.arange(rows))

    world, cells = drawn(200_000), [MagicMock(key="")]
    before, after = (
        f1_score(world.labels, x, labels=range(4), average="macro")
        for x in (world.untouched, world.of_cell[""])
    )
    assert world.loss("macro_f1", cells).estimate == pytest.approx(before - after)
    samples = [drawn(400) for _ in range(200)]
    for true, found in (
        (before, [each.score("macro_f1") for each in samples]),
        (before - after, [each.loss("macro_f1", cells) for each in samples]),
    ):
        assert np.mean([each.low <= true <= each.high for each in found]) >= 0.94
        spread = 3.92 * np.std([each.estimate for each in found])
        assert np.mean([each.high - each.low for each in found]) < 1.5 * spread


def test_a_failed_gate_writes_a_study_that_hardens_our_model_until_it_passes(here, monkeypatch):
    monkeypatch.setattr("sweep.questions.run.stages.write_study_report", MagicMock())
    study = {"datasets": [{"data": TRAIN, "test": TEST}], "models": [{"kind": "ngram-svm", "c": 2}]}
    study |= {"seeds": [0], "evaluate": "clean", "save_models": True}
    model = here / "study" / sweep.run(study, out="study", quiet=True)["saved_model"][0]
    keys = {"noise": [{"kind": "insert", "levels": [0.001, 0.3]}, "swap"], "levels": [0.001]}
    failed = stress(model, max_drop=5, **keys)
    hardening = load_study(failed.hardening)
    assert [(x.kind, x.levels) for x in hardening.test_noise] == [("insert", (0.3,))]
    assert hardening.models[0].c == 2 and "It trains ngram-svm again" in repr(failed)
    table = sweep.run(failed.hardening, out="hard", settings=["seeds=[0]"], quiet=True)
    saved = table.set_index("remedy")["saved_model"].groupby("remedy").first()
    assert stress(here / "hard" / saved["none"], **keys).drop == failed.drop
    assert stress(here / "hard" / saved["augment"], **keys).drop < failed.drop


def test_a_model_that_is_not_ours_gets_a_stand_in_and_no_labels_get_no_study():
    failed = stress(PIPELINE, TEST, max_drop=1, metric="macro_f1")
    study = load_study(failed.hardening)
    assert [x.kind for x in study.remedies] == ["none", "augment", "spellcheck"]
    assert study.metric == "macro_f1" and "We cannot retrain your model" in repr(failed)
    unlabelled = stress(PIPELINE, TEST[["text"]], max_drop=1)
    assert unlabelled.hardening is None and "takes labelled rows" in repr(unlabelled)
