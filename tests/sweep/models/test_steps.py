"""A saved model carries every step between the user's columns and its label."""

import io
from unicodedata import normalize

import pandas as pd
import pytest

import noise
import sweep
from sweep.errors import BadInput
from sweep.models.model_format import SavedModel
from sweep.privacy import private
from tests.support import parsed, printed, tickets


def rows(count, words=("invoice", "parcel")):
    """Only the subject tells the class, and only once it is cleaned and spelt rightly."""
    subjects = [f"{words[n % 2]} {n // 2}" for n in range(count)]
    labels = ["billing", "delivery"] * (count // 2)
    bodies = [f"please help me with order {n // 2}" for n in range(count)]
    return pd.DataFrame({"body": bodies, "subject": subjects, "label": labels})


NEW = rows(40, ("inv#ioce", "par#ecl"))
BOTH = ["subject", "body"]


def study(out, frame, **keys):
    dataset = {"data": frame, "text": BOTH, "remove": "#", "spellcheck": "en"} | keys
    given = {"datasets": [dataset], "models": ["svm"], "seeds": [0], "evaluate": "clean"}
    return out / sweep.run(given | {"save_models": True}, out=out, quiet=True)["saved_model"][0]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return study(tmp_path_factory.mktemp("steps"), rows(60))


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NEW.to_csv("new.csv", index=False)


def test_predict_takes_each_step_whatever_the_order_and_the_case_of_the_columns(model):
    NEW.rename(columns=str.upper).to_csv("upper.csv", index=False)
    NEW.rename(columns={"subject": "title"}).to_csv("title.csv", index=False)
    for arguments in ["new.csv"], ["upper.csv"], ["title.csv", "--text", "title", "--text", "body"]:
        found = pd.read_csv(io.StringIO(printed("predict", model, *arguments)))
        assert list(found["predicted"]) == list(NEW["label"])
    for given in NEW, NEW.to_dict("records"), NEW.to_dict("list"):
        assert list(SavedModel.load(model).predict(given)) == list(NEW["label"])


def test_stress_adds_the_noise_before_the_models_own_steps(model):
    shown = printed("stress", model, "new.csv", "--out", "out", "--noise", "swap", "--level", 0.1)
    noised = noise.corrupt(NEW["subject"] + "\n" + NEW["body"], "swap", level=0.1)
    under_noise = (SavedModel.load(model).predict(noised) == NEW["label"]).mean()
    assert list(pd.read_csv("out/results.csv")["accuracy"]) == [1, under_noise]
    command, options = parsed(shown.splitlines()[-1])
    assert (command, list(options["text"])) == ("preview", BOTH)


def test_stress_gives_a_model_that_mlflow_has_loaded_its_columns_too(model):
    with private():
        import mlflow.pyfunc

        loaded = mlflow.pyfunc.load_model(model)
    for given in loaded, loaded.predict:
        found = sweep.stress(given, NEW, out="out", noise="swap", levels=[0.1], quiet=True)
        assert (found.accuracy.estimate, found.named_columns) == (1, (*BOTH,))


@pytest.mark.parametrize("forms", [("NFC", "NFD"), ("NFD", "NFC")])
def test_it_reads_composed_and_decomposed_texts_alike_whichever_it_was_trained_on(tmp_path, forms):
    old, new = (rows(60, [normalize(form, x) for x in ("청구서", "소포")]) for form in forms)
    given = {"datasets": [{"data": old, "text": BOTH}], "models": ["fasttext"], "seeds": [0]}
    table = sweep.run(given | {"evaluate": "clean", "save_models": True}, out="out", quiet=True)
    saved = SavedModel.load(tmp_path / "out" / table["saved_model"][0])
    assert list(saved.predict(new)) == list(new["label"])


def test_a_study_scores_it_on_its_own_columns_and_on_no_others(model):
    def scored(**keys):
        existing = {"kind": "existing", "model": str(model), "evaluate": "clean"}
        given = {"datasets": [{"path": "new.csv", **keys}], "models": [existing], "seeds": [0]}
        return sweep.run(given, out="out", quiet=True)["accuracy"][0]

    assert scored(text=BOTH) == 1
    for keys in {}, {"text": "body"}, {"text": BOTH[::-1]}:
        with pytest.raises(BadInput, match=r'text: \["subject", "body"\]'):
            scored(**keys)


@pytest.mark.parametrize("lacking", [NEW[["body", "label"]], NEW.rename(columns={"subject": "text"})])  # fmt: skip
def test_a_missing_column_is_named_and_never_guessed(model, lacking):
    lacking.to_csv("lacking.csv", index=False)
    for call in (
        lambda: printed("predict", model, "lacking.csv"),
        lambda: sweep.stress(model, lacking, out="out", quiet=True),
        lambda: SavedModel.load(model).predict(lacking),
    ):
        with pytest.raises(BadInput, match='lacks the column "subject"'):
            call()
    with pytest.raises(BadInput, match="Give --text subject --text body"):
        printed("predict", model, "new.csv", "--text", "body")


def test_a_model_follows_its_columns_when_a_study_renames_them(tmp_path):
    for name in "subject", "title":
        frame = tickets(30).rename(columns={"text": name})
        model = study(tmp_path / "out", frame, text=name, spellcheck=None)
        assert SavedModel.load(model).card.text_columns == (name,)
    with pytest.raises(BadInput, match='lacks the column "title"'):
        printed("predict", model, "new.csv")


def test_a_pipeline_that_names_its_column_is_given_that_column():
    from sklearn.compose import make_column_transformer
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    reader = make_column_transformer((CountVectorizer(), "subject"))
    pipeline = make_pipeline(reader, MultinomialNB()).fit(NEW[["subject"]], NEW["label"])
    found = sweep.stress(pipeline, "new.csv", out="out", noise="swap", levels=[0.1], quiet=True)
    assert found.accuracy.estimate == 1
