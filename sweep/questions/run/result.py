"""What a study found, and what `sweep.run_study` gives back."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from sweep.data.catalogue.locations import has_true_labels
from sweep.questions.run.curves import DatasetResults
from sweep.questions.run.findings import FINDINGS, Finding
from sweep.questions.run.points import CurvePoint, points_of
from sweep.results.cells import Results
from sweep.stats.significance import by_text
from sweep.store.copies import stored_copies
from sweep.store.store import Store
from sweep.study.loading import stored_study
from sweep.study.schema import Study

_Kind = TypeVar("_Kind", bound=Finding)


@dataclass(frozen=True)
class StudyAnalysis:
    """What a study found. Wherever a model is named, the name is that of `Cell.method`."""

    study: Study
    results: Results
    table: pd.DataFrame  # `Results.by_method`, with each score's baseline
    datasets: dict[str, DatasetResults]
    findings: dict[str, list[Finding]]  # by dataset

    @cached_property
    def points(self) -> list[CurvePoint]:
        """The accuracy of every curve at every level."""
        return points_of(self.table)

    @property
    def sentences(self) -> dict[str, list[str]]:
        """The findings in words, by dataset."""
        found = self.findings.items()
        return {name: [said for x in own if (said := x.sentence())] for name, own in found}

    def found(self, kind: type[_Kind]) -> dict[str, list[_Kind]]:
        """Give the findings of one kind, by dataset."""
        found = self.findings.items()
        return {name: [x for x in own if isinstance(x, kind)] for name, own in found}


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult:
    """A study's results and findings. `print` shows the findings.

    Attributes:
        report: The path of `report.html`.
        analysis: The statistics from which the report is made.
    """

    report: Path
    analysis: StudyAnalysis

    @property
    def table(self) -> pd.DataFrame:
        """The rows of `results.csv`."""
        return self.analysis.results.table

    @property
    def findings(self) -> dict[str, list[str]]:
        """The report's sentences on each dataset, by its name."""
        return self.analysis.sentences

    @property
    def failures(self) -> list[str]:
        """The name and the error of each cell that failed."""
        return [f"{x.cell.title} failed: {x.error}" for x in self.analysis.results.unfinished]

    def __repr__(self) -> str:
        lines = [f"{name}: {each}" for name, found in self.findings.items() for each in found]
        return "\n".join([*lines, *self.failures])


def analyse_study(results: Results, store: Store) -> StudyAnalysis:
    """Make the findings from the results. The tests of significance read the predictions too."""
    study, table = stored_study(results.plan.study), _with_baselines(results)
    datasets, recipes = {}, recipes_of(study)
    for entry in study.datasets:
        corpus = results.plan.corpora[entry.name]
        copies: NDArray[np.integer] = np.arange(corpus.test.documents)
        if corpus.repeated_test_rows and {corpus.train.key, corpus.test.key} <= store.sets.keys():
            tested = store.documents(corpus.test.key)["id"].to_numpy()
            copies = stored_copies(store, corpus.train.key, corpus.test.key)[tested].factorize()[0]
        datasets[entry.name] = DatasetResults(
            rows=table[table["dataset"] == entry.name],
            corpus=corpus,
            has_true_labels=has_true_labels(entry),
            right_by_text=partial(_right_by_text, store, copies),
            copies=copies,
            checked_rows=checked_rows(results),
            existing_models=tuple(x.name for x in study.models_on(entry) if x.kind == "existing"),
            recipes=recipes,
        )
    findings = {name: findings_on(data) for name, data in datasets.items()}
    return StudyAnalysis(study, results, table, datasets, findings)


def findings_on(data: DatasetResults) -> list[Finding]:
    # Several findings read the same predictions, which are not kept afterwards.
    data = replace(data, right_by_text=lru_cache(maxsize=256)(data.right_by_text))
    return [each for kind in FINDINGS for each in kind.find(data)]


def recipes_of(study: Study) -> dict[str, tuple[str, ...]]:
    """Give each recipe of which the study also runs several operations alone, and their names."""
    steps = {entry.name: entry.build().steps(1) for entry in study.noise if not entry.reads_files}
    parts = {
        recipe: tuple(name for name, own in steps.items() if len(own) == 1 and own[0] in whole)
        for recipe, whole in steps.items()
        if len(whole) > 1
    }
    return {recipe: names for recipe, names in parts.items() if len(names) > 1}


def checked_rows(results: Results) -> dict[str, int]:
    """Give how many rows each remedy has checked."""
    return {
        x.remedy: x.parameters.get("remedy.checked") or 0 for x in results.plan.cells if x.remedy
    }


def _right_by_text(store: Store, copies: NDArray[np.integer], key: str) -> NDArray[np.float64]:
    rows = store.predictions([key], ["label", "predicted"])
    return by_text(np.asarray(pc.equal(rows["label"], rows["predicted"])), copies)


def _with_baselines(results: Results) -> pd.DataFrame:
    """Add to each score the commonest class of the rows that it was scored on, and its share."""
    names, shares = {}, {}
    for result in (result for cell in results.cells for result in cell.evaluations):
        keys, sizes = " ".join(result.evaluation.scores), result.confusion.sizes
        names[keys] = max(sorted(sizes), key=sizes.__getitem__)
        shares[keys] = sizes[names[keys]] / sizes.total()
    column = results.by_method["score_keys"]
    return results.by_method.assign(
        commonest_class=column.map(names), baseline=column.map(shares).astype(float)
    )
