"""Write the folders that this folder's tests open: `python make_fixture.py NAME FOLDER`.

Run it with the release that is to be kept working, and not with today's code: 2527607 for the NAME
`format-1` or `wrong-results`, and e14b93d for any other.
It uses nothing but that release's commands and its `tests.support`.
"""

import json
import shutil
import sys
import tarfile
from pathlib import Path

import pandas as pd

from tests.support import noisesweep, tickets, write_study

TINY = {"epochs": 2, "filters": 4}
MODELS = [
    "svm",
    {"kind": "committee", "seeds": [0]},
    {"kind": "fasttext", "dim": 4},
    {"kind": "word-cnn", "dim": 4, **TINY},
    {"kind": "char-cnn", "window": 3, **TINY},
    {"kind": "char-word-attention", "hidden_size": 4, **TINY},
    "mine:Commonest",
]
COMMONEST = """
class Commonest:
    def fit(self, texts, labels):
        self.label = max(sorted(labels), key=labels.count)

    def predict(self, texts):
        return [self.label] * len(texts)
"""
ONE_COLUMN = """
class OneColumn:
    def fit(self, texts, labels):
        words = [{w for t, x in zip(texts, labels) if x == name for w in t.split()} for name in "ab"]
        self.words = words[1] - words[0]

    def predict_proba(self, texts):
        return [0.9 if self.words & set(text.split()) else 0.1 for text in texts]
"""


def run(*arguments):
    done = noisesweep(*arguments, cwd=folder)
    assert done.returncode == 0, done.stderr


def format_1():
    """A study with saved models, and an audit with checked rows and fixes."""
    noise = [{"kind": "historical", "levels": [0.5]}]
    study = write_study(folder, models=MODELS, noise=noise, seeds=[0], folds=2, save_models=True)
    truth = tickets(90)
    given = truth.assign(label=truth["label"].mask(truth.index % 9 == 0, "bug"))
    given.to_csv(folder / "tickets.csv", index=False)
    (folder / "mine.py").write_text(COMMONEST)
    run("run", study, "--out", "study")

    audit = ["audit", "tickets.csv", "--out", "audit", "--sample", 30]
    run(*audit)
    check = pd.read_csv(folder / "audit/check.csv")
    check["true_label"] = truth["label"][check["row"]].to_numpy()
    check.to_csv(folder / "audit/check.csv", index=False)
    fixes = truth[(truth.index % 9 == 0) & ~truth.index.isin(check["row"])]
    fixes.to_csv(folder / "fixes.csv", index_label="row")
    run(*audit, "--checked", "audit/check.csv", "--fixes", "fixes.csv")

    for model in sorted(folder.glob("study/models/*")):
        run("predict", model, "tickets.csv", "--out", f"predicted/{model.name}.csv")


def wrong_results():
    """A study with each result that this release gets wrong."""
    study = write_study(
        folder,
        datasets=[
            {"path": "copies.csv", "levels": [0]},
            {"path": "partial.csv", "true_label": "gold"},
            {"path": "tickets.csv", "levels": [0]},
        ],
        models=["svm", {"kind": "mine:OneColumn", "datasets": "tickets", "evaluate": "clean"}],
        noise=["flip", "duplicates"],
        levels=[0.5],
        seeds=[0],
        evaluate=["clean", "dirty-cv-grouped"],
        folds=3,
    )
    frame = tickets(200, classes="ab")
    frame.to_csv(folder / "tickets.csv", index=False)
    shuffled = frame[:60].assign(label=frame["label"][:60].sample(frac=1, random_state=0).values)
    pd.concat([shuffled] * 4).to_csv(folder / "copies.csv", index=False)
    frame.assign(gold=frame["label"].where(frame.index % 8 < 2)).to_csv(folder / "partial.csv")
    (folder / "mine.py").write_text(ONE_COLUMN)
    run("run", study, "--out", "study")


def e14b93d():
    """A study with saved models, an audit and a repair in one folder, and a stress test."""
    models = [
        *("svm", "ngram-svm", {"kind": "fasttext", "dim": 4}),
        {"kind": "word-cnn", "dim": 4, "clip_norm": 0, "gpu": 0, **TINY},  # a default, spelt out
    ]
    noise = [{"kind": "historical", "levels": [0.5]}, {"kind": "typos", "levels": [0.1]}]
    study = write_study(folder, models=models, noise=noise, seeds=[0], folds=2, save_models=True)
    truth = tickets(150)
    given = truth.assign(label=truth["label"].mask(truth.index % 5 == 0, "bug"))
    given.to_csv(folder / "tickets.csv", index=False)
    run("run", study, "--out", "study")

    def answer(form, name, rows):
        filled = pd.read_csv(folder / "checked" / form)[:rows]
        filled["true_label"] = truth["label"][filled["row"]].to_numpy()
        filled.to_csv(folder / name, index=False)

    options = ["tickets.csv", "--out", "checked"]
    run("audit", *options, "--sample", 20, "--seed", 1)
    answer("check.csv", "seed-1.csv", 20)
    run("audit", *options, "--checked", "seed-1.csv")
    run("audit", *options, "--sample", 70, "--seed", 0)  # this sets those answers aside
    answer("check.csv", "checked.csv", 60)
    answer("check.csv", "not-handed-in.csv", 70)
    run("audit", *options, "--checked", "checked.csv")
    run("repair", *options)
    answer("next.csv", "fixes.csv", 10)
    run("repair", *options, "--fixes", "fixes.csv")

    tickets(240)[150:].to_csv(folder / "held-out.csv", index=False)
    noises = ["--noise", "typos", "--noise", "word-drop", "--level", 0.1]
    run("stress", "checked/model", "held-out.csv", "--out", "stress", *noises, "--max-drop", 50)
    for model in [*sorted(folder.glob("study/models/*")), folder / "checked/model"]:
        run("predict", model, "held-out.csv", "--out", f"predicted/{model.name}.csv")


def encoders():
    """A study of a plain encoder, and of one that pools by its first token."""
    from tests.tiny_encoder import tiny_encoder

    layers = [("", "Transformer"), ("1_Pooling", "Pooling")]
    listed = [{"name": x, "path": path, "type": f"sentence_transformers.models.{x}"} for path, x in layers]  # fmt: skip
    pooling = {"word_embedding_dimension": 16, "pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}  # fmt: skip
    models = [
        {"kind": "encoder", "name": x, "encoder": x, "tf_idf": False} for x in ("plain", "cls")
    ]
    study = write_study(
        folder, models=models, noise=[], seeds=[0], evaluate="clean", save_models=True
    )
    for name in ("plain", "cls"):
        tiny_encoder(folder / name)
    (folder / "cls/1_Pooling").mkdir()
    (folder / "cls/1_Pooling/config.json").write_text(json.dumps(pooling))
    (folder / "cls/modules.json").write_text(json.dumps(listed))
    run("run", study, "--out", "study")
    run("predict", *folder.glob("study/models/*-cls-*"), "tickets.csv", "--out", "predicted.csv")


def misread():
    """A study and an audit of files that e14b93d misreads, and a folder that it reads rightly."""
    frame = tickets(45)
    datasets = ["./twice", "./shards", "argilla.json", "./backed-up", "suggested.json", "nfd.csv"]
    study = write_study(folder, datasets=datasets, levels=[0], seeds=[0], folds=2)
    for n, (text, label) in enumerate(frame.values):
        for place in [label, f"backup/{label}"][: 1 + (n % 9 == 0)]:
            (folder / "backed-up" / place).mkdir(parents=True, exist_ok=True)
            (folder / "backed-up" / place / f"{n}.txt").write_text(text)
    suggested = frame.rename(columns={"label": "label.suggestion"}).assign(_server_id="s")
    suggested.to_json(folder / "suggested.json", orient="records")
    frame.replace("a", "a\u0301", regex=True).to_csv(folder / "nfd.csv", index=False)
    for name, halves in {"twice": (frame, frame), "shards": (frame[:20], frame[20:])}.items():
        (folder / name).mkdir()
        halves[0].to_csv(folder / name / "0.csv", index=False)
        halves[1].to_parquet(folder / name / "1.parquet", index=False)
    records = frame.assign(
        fields=[{"text": text} for text in frame["text"]],
        responses=[{"label": [{"value": label}]} for label in frame["label"]],
        status=["pending"] * 9 + ["completed"] * 36,
    )
    records[["fields", "responses", "status"]].to_json(folder / "argilla.json", orient="records")
    run("run", study, "--out", "study")
    run("audit", "twice", "--out", "audit", "--sample", 20)


def chinese():
    """The linear models and the remedies that use them, on English and on Chinese."""
    models, remedies = (
        ["svm", "ngram-svm", "committee"],
        ["none", "prune", {"kind": "relabel", "checked": 30}],
    )
    study = write_study(
        folder,
        datasets=["tickets.csv", "chinese.csv"],
        models=models,
        remedies=remedies,
        noise=[{"kind": "flip", "levels": [0.2]}],
        seeds=[0],
        evaluate=["clean"],
        save_models=True,
    )
    frame = tickets(60)
    frame["text"] = frame["text"].str[:47]
    frame.to_csv(folder / "tickets.csv", index=False)
    letters = {ord(x): 0x4E00 + 9 * n for n, x in enumerate("abcdefghijklmnopqrstuvwxyz")}
    frame["text"] = frame["text"].str.replace(" ", "").str.translate(letters)
    frame.to_csv(folder / "chinese.csv", index=False)
    run("run", study, "--out", "study")
    for model in sorted(folder.glob("study/models/chinese*none*")):
        run("predict", model, "chinese.csv", "--out", f"predicted/{model.name}.csv")


def languages():
    """A study of text noises in English, Ukrainian, Chinese and upper case."""
    frame = tickets(60, classes="ab")
    scripts = {"en": "", "uk": "абцдіфгхийклмнопєрстувїшюз", "zh": "己已未末人入土士大太日曰我找的约是足中申国园们门不下"}  # fmt: skip
    for name, letters in scripts.items():
        texts = frame["text"].str.translate(dict(enumerate(letters, ord("a"))))
        frame.assign(text=texts).to_csv(folder / f"{name}.csv", index=False)
    frame.assign(text=frame["text"].str.upper()).to_csv(folder / "upper.csv", index=False)
    frame.assign(noisy_text=frame["text"].str.replace("a", "o")).to_csv(folder / "pairs.csv")
    own = {"kind": "typos", "name": "own-letters", "letters": scripts["uk"]}
    study = write_study(
        folder,
        datasets=[f"{name}.csv" for name in (*scripts, "upper")],
        models=["svm"],
        noise=["typos", own, "ocr", "keyboard", {"kind": "learnt", "pairs": "pairs.csv"}],
        levels=[0.2],
        seeds=[0],
        evaluate=["noisy"],
    )
    run("run", study, "--out", "study")
    for path in folder.glob("study/*"):  # `report` makes all of these again
        if path.name.startswith(("ml", "figures", "tables", "report")):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def missed_steps():
    """A model of two columns and a spell-checked one, each with a stress test that lacks that."""
    folder.mkdir(parents=True, exist_ok=True)
    labels, body = ["billing", "delivery"] * 30, "please help me today"
    for name, words in ("train", ["invoice", "parcel"]), ("misspelt", ["invioce", "parecl"]):
        subjects = [f"{words[n % 2]} {n // 2}" for n in range(60)]
        frame = pd.DataFrame({"subject": subjects, "body": body, "label": labels})
        frame.to_csv(folder / f"{name}.csv", index=False)
    datasets = [
        {"name": "both", "path": "train.csv", "text": ["subject", "body"]},
        {"name": "spelt", "path": "train.csv", "text": "subject", "spellcheck": "en"},
    ]
    study = write_study(folder, datasets=datasets, noise=[], seeds=[0], evaluate="clean", save_models=True)  # fmt: skip
    (folder / "tickets.csv").unlink()
    run("run", study, "--out", "study")
    both, spelt = (x.relative_to(folder) for x in sorted(folder.glob("study/models/*")))
    noise = ["--noise", "word-drop", "--level", 0.5]
    run("stress", both, "train.csv", "--out", "both", *noise)
    run("stress", spelt, "misspelt.csv", "--text", "subject", "--out", "spelt", *noise)


def near_copies():
    """A study and an audit of templates with random labels. The study saves its model."""
    folder.mkdir(parents=True, exist_ok=True)
    frame = tickets(30).sample(frac=1, random_state=0)
    frame = frame.assign(text=frame["text"].str[:47] + " É", label=["a", "b"] * 15)
    frame = pd.concat([frame.assign(text=frame["text"] + f" #{100 + n}") for n in range(5)])
    frame.to_csv(folder / "templates.csv", index=False)
    evaluate = ["clean", "dirty-cv", "dirty-cv-grouped"]
    study = write_study(folder, datasets=["templates.csv"], noise=[], seeds=[0], evaluate=evaluate, save_models=True)  # fmt: skip
    (folder / "tickets.csv").unlink()
    run("run", study, "--out", "study")
    run("audit", "templates.csv", "--out", "audit")
    for path in folder.glob("*/*"):  # `report` makes all of these again
        if path.name.startswith(("ml", "figures", "tables", "report")):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    is_bulk = member.name.endswith(("ray.log", ".pdf", ".png", ".whl", "__pycache__"))
    return None if is_bulk else member


name, folder = sys.argv[1], Path(sys.argv[2])
globals()[name.replace("-", "_")]()
with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz"), "w:xz") as archive:
    archive.add(folder, ".", filter=without_owner)
