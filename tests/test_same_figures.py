"""The same data gives the same figures, in any script, case, normal form, label type or file."""

import string
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch
from zlib import crc32

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import sweep
from tests.support import tickets

CLASSES = ["billing", "delivery"]
FRAME = tickets(240, CLASSES)
# Short texts, so that noise has an effect, and of many lengths, so that none seems cut off.
FRAME["text"] = [
    " ".join(word[: 3 + ord(word[0]) % 3] for word in x.split()[: 4 + n % 11])
    for n, x in enumerate(FRAME["text"])
]
TRUTH = FRAME["label"].copy()
FRAME.loc[::7, "label"] = "billing"


def letters(first):
    return "".join(chr(ord(first) + n) for n in range(26))


def in_chinese(word):
    """Give two of the 3,755 common letters, which GB 2312 lists first."""
    places = divmod(crc32(word.encode()) % 3600**2, 3600)
    return bytes(x for n in places for x in (0xB0 + n // 94, 0xA1 + n % 94)).decode("gb2312")


SCRIPTS = {
    "Latin": string.ascii_lowercase,
    "Russian": letters("а"),
    "Ukrainian": "абвгґдеєжзиіїйклмнопрстуфх",
    "Armenian": letters("ա"),
    "Arabic": letters("ء"),
    "Hindi": letters("क"),
    "Thai": letters("ง"),
    "Korean": "가나다라마바사아자차카타파하거너더러머버서어저처커터",
    "Chinese": None,
}
# Models read the others by their characters too, which is another model of the same strength.
READ_AS_WORDS = ("Latin", "Russian", "Ukrainian", "Armenian")
LABELS = {
    "names": CLASSES,
    "integers": [0, 1],
    "floats": [0.5, 1.5],
    "booleans": [False, True],
    "other script": ["发票", "送货"],
}
FORMATS = {
    "frame": None,
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv.gz": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


@dataclass(frozen=True)
class Form:
    """One way to hold the same data."""

    script: str = "Latin"
    case: str = "lower"
    labels: str = "names"
    columns: tuple = ("id", "text", "label")
    format: str = "frame"
    normal_form: str = "NFC"

    def written(self, texts):
        if self.script == "Chinese":  # a word has two letters, and no space follows it
            return texts.str.replace(r"(\w+) ?", lambda word: in_chinese(word[1]), regex=True)
        table = str.maketrans(string.ascii_lowercase, SCRIPTS[self.script])
        return getattr(texts.str.translate(table).str, self.case)().str.normalize(self.normal_form)

    def named(self, labels):
        return labels.map(dict(zip(CLASSES, LABELS[self.labels], strict=True)))

    def saved(self, folder):
        columns = {"text": self.written(FRAME["text"]), "label": self.named(FRAME["label"])}
        frame = pd.DataFrame(columns).assign(id=FRAME.index + 1000)[list(self.columns)]
        if self.format == "frame":
            return frame
        FORMATS[self.format](frame, path := folder / f"data.{self.format}")
        return path


@cache
def figures(form):
    """Give the figures that must be equal, and those that another random draw may move."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        for question in ("run", "audit", "stress"):  # MLflow would take most of the time
            stack.enter_context(patch(f"sweep.questions.{question}.stages.mirroring"))
        stack.enter_context(patch("sweep.questions.run.stages.write_study_report"))
        folder = Path(name)
        data = form.saved(folder)
        study = {
            "datasets": [data],
            "models": ["svm"],
            "noise": ["flip", "delete", "typos", "ocr"],
            "levels": [0, 0.2],
            "seeds": [0],
            "evaluate": ["clean", "noisy"],
            "save_models": True,
        }
        table = (
            sweep.run(study, out=folder / "run", quiet=True)
            .set_index(["noise", "level"])
            .sort_index()
        )
        model = folder / "run" / table["saved_model"].iloc[0]
        stress = sweep.stress(
            model, data, out=folder / "stress", noise="delete", levels=[0.2], quiet=True
        )
        audit = {"data": data, "out": folder / "audit", "sample": len(FRAME), "quiet": True}
        form_to_check = sweep.audit(**audit).check
        answers = form.named(TRUTH)[form_to_check["row"]].to_numpy()
        found = sweep.audit(**audit, checked=form_to_check.assign(true_label=answers))
    signs = {sign.name for sign in found.figures.signs if sign.rows}
    suspects = found.suspects["row"][:20]
    return {
        "always": (found.label_error_rate, signs, *table.loc["flip", "rate_wrong_labels"]),
        "accuracy": [table["accuracy"].iloc[0], stress.accuracy.estimate],
        "under noise": [*table.loc[["flip", "delete"], "accuracy"], stress.drop],
        "rates": [table.loc[("typos", 0.2), "rate_inserted"].mean(), table["rate_misread"].max()],
        "drawn": [found.true_accuracy.estimate, (FRAME["label"] != TRUTH)[suspects].mean()],
    }


forms = st.builds(
    Form,
    st.sampled_from(list(SCRIPTS)),
    st.sampled_from(["lower", "upper", "title"]),
    st.sampled_from(list(LABELS)),
    st.permutations(Form.columns).map(tuple),
    st.sampled_from(list(FORMATS)),
    st.sampled_from(["NFC", "NFD"]),
)


@settings(max_examples=3)
@given(forms)
@example(Form("Ukrainian", "upper", "booleans", ("label", "id", "text"), "xlsx", "NFD"))
@example(Form("Chinese", labels="integers", format="tsv.gz"))
@example(Form("Thai", labels="floats"))
@example(Form("Korean", normal_form="NFD"))
@example(Form(labels="other script", columns=("text", "label", "id"), format="jsonl"))
def test_the_same_data_in_another_form_gives_the_same_figures(form):
    found, plain = figures(form), figures(Form())
    assert found["always"] == plain["always"]
    if form.script in READ_AS_WORDS:
        assert (found["accuracy"], found["under noise"]) == (
            plain["accuracy"],
            plain["under noise"],
        )
    assert found["accuracy"] == pytest.approx(plain["accuracy"], abs=0.12)
    assert found["rates"] == pytest.approx(plain["rates"], abs=0.03)
    has_same_texts = (form.script, form.case) == ("Latin", "lower")
    assert found["drawn"] == pytest.approx(plain["drawn"], abs=0.15 * (not has_same_texts))
