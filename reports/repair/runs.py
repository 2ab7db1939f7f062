"""Repairs of one label set, with its true labels in the place of the person who checks."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import MagicMock, patch

import pandas as pd
from scoring import Bench

import sweep
from sweep.checking.handing_in import gather_answers
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import Round
from sweep.questions.repair.result import RepairResult
from sweep.running.arguments import entry_of
from sweep.stats.intervals import wilson
from sweep.store.folder import Folder

NO_MLFLOW = ("sweep.questions.repair.stages.mirroring",)
NO_PAGES = (
    "sweep.questions.repair.stages.write_repair_report",
    "sweep.checking.rounds.check_page",
)


@dataclass(frozen=True)
class Run:
    """One draw of the checked rows, and the rounds that follow from it."""

    model: str  # "default", or as `--model` takes it
    labels: str  # "given", or "clean" for the true ones
    draw: int  # the seed
    checked: int = 200
    then: str = "nothing"  # or a second round: "next" fills in next.csv, "sample" doubles that
    skipped: tuple[str, ...] = (*NO_MLFLOW, *NO_PAGES)  # no result depends on these

    def records(self, bench: Bench) -> Iterator[dict[str, object]]:
        """Give a line of runs.csv for each round."""
        shutil.rmtree(_folder(bench), ignore_errors=True)
        result = self._repair(bench, checked=self._sample(bench, self.checked), sample=self.checked)
        yield self._record(bench, result, "first")
        if self.then == "next":
            fixes = result.next.assign(true_label=bench.rows["label"])
            yield self._record(bench, self._repair(bench, fixes=fixes), self.then)
        elif self.then == "sample":
            checked = self._sample(bench, 2 * self.checked)
            yield self._record(bench, self._repair(bench, checked=checked), self.then)

    def _repair(self, bench: Bench, **answers: object) -> RepairResult:
        data = self._data(bench)
        with ExitStack() as stack:
            for name in self.skipped:
                stack.enter_context(
                    patch(name, return_value=MagicMock() if name in NO_MLFLOW else b"")
                )
            return sweep.repair(
                data,
                out=_folder(bench),
                store=bench.store,
                models=() if self.model == "default" else self.model,
                new_classes=sorted(set(bench.rows["label"]) - set(data["label"])),
                seed=self.draw,
                quiet=True,
                **answers,
            )

    def _data(self, bench: Bench) -> pd.DataFrame:
        return pd.DataFrame({"text": bench.rows["text"], "label": _labels(bench, self.labels)})

    def _sample(self, bench: Bench, size: int) -> pd.DataFrame:
        """Fill in the rows that check.csv would list. The command refuses any others."""
        folder = Folder(_folder(bench), bench.store)
        data = LabelledFile.read(entry_of(self._data(bench), folder))
        rows = bench.rows.iloc[
            gather_answers(data, Round(sample=size, seed=self.draw), folder, []).drawn
        ]
        return pd.DataFrame({"row": rows.index, "text": rows["text"], "true_label": rows["label"]})

    def _record(self, bench: Bench, result: RepairResult, round: str) -> dict[str, object]:
        figures = result.figures
        truths = {
            "before": _unrepaired(bench, self.labels, "svm"),
            "model_alone": _unrepaired(bench, self.labels, figures.model),
            "after": bench.saved(result.model),
        }
        low, high = wilson(figures.after.estimate * figures.checked, figures.checked)
        doubled = next((point for point in figures.curve if point.extrapolated), None)
        intervals = {"after": figures.after, "gain": figures.gain}
        if doubled:
            intervals |= {"doubled": doubled.accuracy}
        return {
            "set": bench.name,
            **{name: getattr(self, name) for name in ("model", "labels", "draw", "checked")},
            "round": round,
            "saved": figures.model,
            "remedy": figures.remedy,
            **{f"true_{a}_{b}": x for a, scores in truths.items() for b, x in scores.items()},
            **{
                f"{name}_{end}": x
                for name, each in intervals.items()
                for end, x in vars(each).items()
            },
            "doubled_gain_estimate": doubled and doubled.gain,
            "wilson_width": high - low,
        }


def _folder(bench: Bench) -> Path:
    """Each process has its own, so that parts can run side by side."""
    return bench.out / f"folder-{os.getpid()}"


def _labels(bench: Bench, labels: str) -> pd.Series:
    return bench.rows["label" if labels == "clean" else "noisy_label"]


@cache
def _unrepaired(bench: Bench, labels: str, kind: str) -> dict[str, float]:
    return bench.fitted(kind, bench.training(_labels(bench, labels)))
