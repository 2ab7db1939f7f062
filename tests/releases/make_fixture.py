"""Write the folders that `test_format_1.py` opens: `python make_fixture.py FOLDER ARCHIVE`.

Run it with the release that is to be kept working, and not with today's code. It uses nothing but
that release's commands and its `tests.support`.
"""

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
OWN_CODE = """
class Commonest:
    def fit(self, texts, labels):
        self.label = max(sorted(labels), key=labels.count)

    def predict(self, texts):
        return [self.label] * len(texts)
"""


def run(*arguments):
    done = noisesweep(*arguments, cwd=folder)
    assert done.returncode == 0, done.stderr


folder, archive = map(Path, sys.argv[1:])
noise = [{"kind": "historical", "levels": [0.5]}]
study = write_study(folder, models=MODELS, noise=noise, seeds=[0], folds=2, save_models=True)
truth = tickets(90)
given = truth.assign(label=truth["label"].mask(truth.index % 9 == 0, "bug"))
given.to_csv(folder / "tickets.csv", index=False)
(folder / "mine.py").write_text(OWN_CODE)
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


def without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if member.name.endswith(("ray.log", ".pdf", ".png", "__pycache__")) else member


with tarfile.open(archive, "w:xz") as tar:
    tar.add(folder, ".", filter=without_owner)
