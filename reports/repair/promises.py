"""Whether a repair's intervals, probabilities and promises hold on new texts.

`python promises.py OUT DRAWS` makes promises.csv, and goes on where it was stopped. With no
arguments it prints the figures. Each draw splits its set anew, since draws that share their test
rows would also share those rows' luck.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from unittest.mock import MagicMock, patch

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import sweep
from sweep.checking.handing_in import gather_answers
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import Round
from sweep.models.model_format import SavedModel
from sweep.questions.repair.result import RepairResult
from sweep.running.arguments import entry_of
from sweep.stats.intervals import Interval, Z, wilson
from sweep.store.folder import Folder
from trainables.model import Training
from trainables.models import MODELS
from trainables.texts import Texts

SETS = (
    *("trec-rules", "hausa-topics", "mr-llm", "weather-crowd", "banking-sources", "terms-sources"),
    *("agnews-rules", "chemprot-rules", "semeval-llm", "movies-crowd", "noisy-ag-news"),
    "jira-types",
)
PRECISIONS = (0.95, 0.9, 0.8)
TRAINING_ROWS, TEST_ROWS, CHARACTERS = 800, 2000, 200  # so that a run takes seconds
TABLE = Path(__file__).with_name("promises.csv")
SKIPPED = {  # no figure depends on these
    "sweep.questions.repair.stages.mirroring": MagicMock(),
    "sweep.questions.repair.stages.write_repair_report": None,
    "sweep.questions.repair.rows.Repaired.give_forms": None,
    "sweep.models.serving._own_wheel": ("0", "none.whl", b""),
}


def recorded(
    result: RepairResult, train: pd.DataFrame, test: pd.DataFrame, texts: Texts | None = None
) -> dict[str, float]:
    """Set a repair's claims beside the truth. Both frames have `text` and the true `label`.

    Give the test rows' `texts` too if their sentence vectors are stored.
    """
    model, truth = SavedModel.load(result.model), test["label"].to_numpy(str)
    texts = Texts.of(test["text"].tolist()) if texts is None else texts
    scores = model.classifier.scores(texts)
    before, after = _baseline(result, train, texts), np.array(model.card.classes)[scores.argmax(1)]
    right, changes = after == truth, (after == truth).astype(int) - (before == truth)
    old_f1, new_f1 = (
        f1_score(truth, each, labels=np.unique(truth), average="macro") for each in (before, after)
    )
    low, high = wilson(result.after.estimate * result.figures.checked, result.figures.checked)
    record = {
        **_claim("after", result.after, right.mean(), right.std() / len(right) ** 0.5),
        **_claim("gain", result.gain, changes.mean(), changes.std() / len(right) ** 0.5),
        **_claim("f1", result.macro_f1.after, new_f1),
        **_claim("f1_gain", result.macro_f1.gain, new_f1 - old_f1),
        "wilson_width": high - low,
        "model_calibration": _calibration_error(
            model.calibration.probability(scores.max(1)), right
        ),
    }
    for precision in PRECISIONS:
        routed = scores.max(1) >= model.calibration.least_score(precision)
        record[f"routed_{precision}"] = routed.mean()
        record[f"precision_{precision}"] = right[routed].mean() if routed.any() else None
    rows = result.repaired.assign(right=result.repaired["label"] == train["label"])
    if result.relabelled and result.relabelled.right:
        true_share = rows.query("reason == 'relabelled'")["right"].mean()
        record |= _claim("relabelled", result.relabelled.right, true_share)
    rows = rows.query("reason not in ('checked', 'fixed')").dropna(subset="probability")
    error = _calibration_error(rows["probability"].to_numpy(), rows["right"].to_numpy())
    return {f"claim_{name}": x for name, x in (record | {"row_calibration": error}).items()}


def _baseline(result: RepairResult, train: pd.DataFrame, texts: Texts) -> np.ndarray:
    given = result.repaired["given_label"].dropna()
    numbers, classes = given.factorize(sort=True)
    training = Training(Texts.of(train["text"][given.index].tolist()), numbers, len(classes))
    scores = MODELS["svm"]().fit(training).scores(texts)
    return classes.to_numpy(str)[scores.argmax(1)]


def _claim(name: str, said: Interval, true: float, error: float = 0) -> dict[str, float]:
    """`error` is the standard error of the true value, which comes from a test set."""
    return {f"{name}_{end}": x for end, x in (vars(said) | {"true": true, "error": error}).items()}


def _calibration_error(probabilities: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between the probability and the share that is right, over five equal parts."""
    gaps = (probabilities - right)[probabilities.argsort(kind="stable")]
    return float(np.mean([abs(part.mean()) for part in np.array_split(gaps, 5)]))


def two_rounds(name: str, draw: int, out: Path) -> Iterator[dict[str, object]]:
    """Repair with 200 checked rows, and again with the rows of `next` as well."""
    rows = pd.read_parquet(Path(os.environ["NOISESWEEP_DATA"], f"{name}.parquet"))
    rows = rows.sample(frac=1, random_state=draw).reset_index(drop=True)
    rows["text"] = rows["text"].str[:CHARACTERS]
    size = min(TRAINING_ROWS, round(0.7 * len(rows)))
    train, test = rows[:size], rows[size : size + TEST_ROWS]
    data = pd.DataFrame({"text": train["text"], "label": train["noisy_label"]})
    shutil.rmtree(out, ignore_errors=True)
    file = LabelledFile.read(entry_of(data, Folder(out)))
    sample = train.iloc[gather_answers(file, Round(seed=draw), Folder(out), []).drawn]
    form = pd.DataFrame(
        {"row": sample.index, "text": sample["text"], "true_label": sample["label"]}
    )
    answers, new = {"checked": form}, sorted({*train["label"]} - {*data["label"]})
    for number in (1, 2):
        result = sweep.repair(data, out=out, new_classes=new, seed=draw, quiet=True, **answers)
        run = {"set": name, "draw": draw, "round": number, "remedy": result.remedy}
        yield run | recorded(result, train, test)
        answers = {"fixes": result.next.assign(true_label=train["label"])}


def measure(out: Path, draws: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        for name, value in SKIPPED.items():
            stack.enter_context(patch(name, return_value=value))
        for draw, name in product(range(draws), SETS):
            if not (file := out / f"{name}-{draw:02}.json").exists():
                file.write_text(json.dumps([*two_rounds(name, draw, out / f"{os.getpid()}")]))
    lines = (line for file in sorted(out.glob("*.json")) for line in json.loads(file.read_text()))
    pd.DataFrame(lines).round(4).to_csv(TABLE, index=False)


def figures(runs: pd.DataFrame) -> dict[str, float]:
    """Give the shares of these runs in which each claim holds, and the mean sizes of the claims."""
    runs = runs.filter(like="claim_").rename(columns=lambda name: name.removeprefix("claim_"))
    found = {"runs": len(runs)}
    for name in ("after", "gain", "f1", "f1_gain", "relabelled"):
        said = runs.filter(regex=f"^{name}_[a-z]+$").rename(columns=lambda x: x.split("_")[-1])
        said = said.dropna(subset="estimate")
        off = said["true"] - said["estimate"]
        margin = (said["high"].where(off > 0, said["low"]) - said["estimate"]).abs()
        found[f"{name} covers"] = (off.abs() <= np.hypot(margin, Z * said["error"]) + 1e-4).mean()
        if name in ("after", "gain"):
            found[f"{name} covers, strictly"] = (off.abs() <= margin + 1e-4).mean()
    found["width"] = ((runs["after_high"] - runs["after_low"]) / runs["wilson_width"]).mean()
    for precision in PRECISIONS:
        promised = runs[runs[f"routed_{precision}"] > 0]
        found[f"{precision:.0%}: promises"] = len(promised)
        found[f"{precision:.0%}: kept"] = (promised[f"precision_{precision}"] >= precision).mean()
        found[f"{precision:.0%}: routed"] = promised[f"routed_{precision}"].mean()
    return found | runs[["model_calibration", "row_calibration"]].mean().to_dict()


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(Path(sys.argv[1]), int(sys.argv[2]))
    every = pd.read_csv(TABLE)
    groups = {"all": every, **dict([*every.groupby("round"), *every.groupby("set")])}
    print(pd.DataFrame({name: figures(runs) for name, runs in groups.items()}).round(3).to_string())
