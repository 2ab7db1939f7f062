"""Do the intervals cover the truth while the data changes? `python reports/audit/months.py OUT`.

Each month starts with 200 checked rows of a made-up file, and goes on with random steps. No model
is trained: a column of predictions stands in for one. The figures are read after every step.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from sweep.checking.answers import Answers
from sweep.checking.estimates import on_sample, right
from sweep.checking.forms import blank_form
from sweep.checking.handing_in import gather_answers, keep_answers
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import Round
from sweep.store.folder import Folder
from sweep.study.loading import load_table

MONTHS, STEPS, ROWS = 200, 6, 2000
CLASSES = np.array(["billing", "bug", "delivery", "refund"])


class Month:
    """A user's file, which also has the truth, and their folder."""

    def __init__(self, seed: int, path: Path) -> None:
        self.random, self.folder, self.made = np.random.default_rng(seed), Folder(path), 0
        self.label_map: dict[str, str] = {}
        self.frame = self._new_rows(ROWS)
        self.answers = self.audit()

    def audit(self, *checked: Path) -> Answers:
        self.frame = self.frame.sample(frac=1, random_state=self.random, ignore_index=True)
        self.frame[["text", "label"]].to_parquet(file := self.folder.path / "data.parquet")
        data = LabelledFile.read(load_table(file, label_map=self.label_map or None))
        self.answers = gather_answers(data, Round(checked), self.folder, [])
        keep_answers(self.answers, self.folder)
        return self.answers

    def check(self) -> list[Path]:
        form = blank_form(self.answers.data, self.answers.drawn)
        form.assign(true_label=self.frame["truth"]).to_csv(path := self.folder.path / "check.csv")
        return [path]

    def refresh(self) -> None:
        """The oldest rows may go. The new ones have another share of wrong labels."""
        new = self._new_rows(int(ROWS * self.random.choice([0.02, 0.1, 0.3])))
        kept = self.frame.sort_values("age")[len(new) * self.random.integers(2) :]
        self.frame = pd.concat([kept, new])

    def correct_some(self) -> None:
        self._correct(self.random.random(len(self.frame)) < self.random.choice([0.05, 0.3]))

    def relabel_all(self) -> None:
        self.frame["label"] = self._noisy(self.frame["truth"].to_numpy())

    def copy_answers(self) -> None:
        rows = self.answers.checked.index[: self.random.choice([20, 100, 200])]
        self._correct(self.frame.index.isin(rows))

    def delete_wrong_rows(self) -> None:
        checked = self.answers.checked
        wrong = checked.index[self.answers.data.labels[checked.index] != checked]
        self.frame = self.frame.drop(wrong[: self.random.choice([3, 200])])

    def merge_classes(self) -> None:
        self.label_map = {"refund": "billing"}

    def figures(self) -> Iterator[dict[str, object]]:
        answers, frame = self.answers, self.frame.replace(self.label_map)
        wrong = (frame["label"] != frame["truth"])[frame["label"].notna()].mean()
        found = {"wrong labels": (wrong, answers.judged.error_rate())}
        if (truth := answers.truth) is not None:
            accuracy = on_sample(right(frame["predicted"], truth), truth)
            found["true accuracy"] = ((frame["predicted"] == frame["truth"]).mean(), accuracy)
        for figure, (true, interval) in found.items():
            yield {"figure": figure, "has_estimate": interval is not None} | (
                {
                    "covered": float(interval.low <= true <= interval.high),
                    "width": interval.high - interval.low,
                    "bias": interval.estimate - true,
                }
                if interval
                else {}
            )

    def _correct(self, rows: np.ndarray) -> None:
        self.frame["label"] = self.frame["label"].mask(rows, self.frame["truth"])

    def _noisy(self, truth: np.ndarray) -> np.ndarray:
        is_drawn = self.random.random(len(truth)) < self.random.choice([0.05, 0.2, 0.6])
        return np.where(is_drawn, self.random.choice(CLASSES, len(truth)), truth)

    def _new_rows(self, count: int) -> pd.DataFrame:
        """A tenth has no label, and there the predictions are wrong."""
        ages, truth = self.made + np.arange(count), self.random.choice(CLASSES, count)
        self.made += count
        rows = pd.DataFrame({"age": ages, "text": [f"order {n}" for n in ages], "truth": truth})
        rows = rows.assign(label=self._noisy(truth), predicted=self._noisy(truth))
        rows.loc[ages % 10 == 0, ["label", "predicted"]] = None
        return rows


def month(seed: int) -> Iterator[dict[str, object]]:
    steps = ["check", "check", "refresh", "refresh", "correct_some", "relabel_all"]
    steps += ["copy_answers", "delete_wrong_rows", "merge_classes"]
    with tempfile.TemporaryDirectory() as path:
        user = Month(seed, Path(path))
        for step in ("check", *user.random.choice(steps, STEPS)):
            user.audit(*getattr(user, step)() or ())
            yield from ({"after": step} | each for each in user.figures())


def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    rows = pd.DataFrame(each for seed in range(MONTHS) for each in month(seed))
    steps = pd.concat([rows, rows.assign(after="any step")]).groupby(["figure", "after"])
    steps.mean().assign(steps=steps.size()).round(4).to_csv(out / "months.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
