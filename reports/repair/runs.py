"""Repairs of one label set, with its true labels in the place of the person who checks."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from unittest.mock import patch

import pandas as pd
from label_sets import label_set
from promises import SKIPPED, recorded
from scoring import Bench

import sweep
from sweep.checking.handing_in import gather_answers
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import Round
from sweep.running.arguments import entry_of
from sweep.store.folder import Folder

_SKIPPED = SKIPPED | {  # no figure depends on these either
    "sweep.questions.repair.cells.RepairGrid.curve": [],
    "sweep.engine.choice.reason_for_ray": None,
}


@dataclass(frozen=True)
class Run:
    """A repair from 200 checked rows."""

    model: str = "default"  # or as `--model` takes it
    labels: str = "given"  # or "sources", for all of their columns
    metric: str = "accuracy"

    def records(self, bench: Bench, draw: int) -> Iterator[dict[str, object]]:
        """Give the line of runs.csv."""
        rows, folder = bench.rows, Folder(bench.out / f"folder-{os.getpid()}", bench.store)
        shutil.rmtree(folder.path, ignore_errors=True)
        label = "by_*" if self.labels == "sources" else "label"
        data = rows.filter(regex="^text$|^by_")
        if self.labels == "given":
            data = rows[["text"]].assign(label=rows["noisy_label"])
        file = LabelledFile.read(entry_of(data, folder, label=label))
        sample = rows.iloc[gather_answers(file, Round(seed=draw), folder, []).drawn]
        with ExitStack() as stack:
            for name, value in _SKIPPED.items():
                stack.enter_context(patch(name, return_value=value))
            result = sweep.repair(
                data,
                label=label,
                checked=pd.DataFrame({"row": sample.index, "true_label": sample["label"]}),
                models=() if self.model == "default" else self.model,
                metric=self.metric,
                new_classes=sorted({*rows["label"]} - {*file.classes}),
                seed=draw,
                out=folder.path,
                store=bench.store,
                quiet=True,
            )
        line = {"set": bench.name, **vars(self), "draw": draw}
        line |= {"saved": result.figures.model, "remedy": result.remedy}
        for when, scores in {"before": _before(bench), "after": bench.saved(result.model)}.items():
            line |= {f"{when}_{name}": score for name, score in scores.items()}
        if self.labels == "given":
            line |= recorded(result, rows, label_set(bench.name).test, bench.test_texts)
        yield line


@cache
def _before(bench: Bench) -> dict[str, float]:
    return bench.fitted("svm", bench.training(bench.rows["noisy_label"]))
