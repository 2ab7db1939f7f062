"""What a study found, and what `sweep.run_study` gives back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeVar

import pandas as pd

from sweep.pages.outline import Outline
from sweep.questions.run.curves import DatasetResults
from sweep.questions.run.findings import FINDINGS
from sweep.questions.run.findings.base import Finding, Rank
from sweep.questions.run.points import CurvePoint, points_of
from sweep.questions.run.reading import read_datasets
from sweep.results.cells import Results
from sweep.store.store import Store
from sweep.study.loading import stored_study
from sweep.study.schema import Study

_Kind = TypeVar("_Kind", bound=Finding)


@dataclass(frozen=True)
class StudyAnalysis:
    """What a study found. Wherever a model is named, the name is that of `Cell.method`."""

    study: Study
    results: Results
    table: pd.DataFrame  # the `rows` of all datasets
    datasets: dict[str, DatasetResults]
    findings: dict[str, list[Finding]]  # by dataset

    @cached_property
    def points(self) -> list[CurvePoint]:
        """The score of every curve at every level."""
        return points_of(self.table, "score")

    @cached_property
    def outlines(self) -> dict[str, Outline]:
        """The findings in words, each in its place, by dataset."""
        return {name: outline_of(found) for name, found in self.findings.items()}

    @property
    def opening(self) -> list[str]:
        """What the report opens with: each dataset's answer or, with only one, what follows too."""
        if len(self.outlines) == 1:
            return next(iter(self.outlines.values())).opening
        every = self.outlines.items()
        return [f"{name}: {said}" for name, x in every for said in (x.answer, *x.doubts) if said]

    @property
    def sentences(self) -> dict[str, list[str]]:
        """The findings in words, by dataset."""
        return {name: outline.sentences for name, outline in self.outlines.items()}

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
        """The report's sentences on each dataset, by its name. The first is the answer."""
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
    study = stored_study(results.plan.study)
    datasets = read_datasets(study, results, store)
    findings = {name: findings_on(data) for name, data in datasets.items()}
    table = pd.concat(data.rows for data in datasets.values())
    return StudyAnalysis(study, results, table, datasets, findings)


def findings_on(data: DatasetResults) -> list[Finding]:
    # Several findings read the same predictions, which are not kept afterwards.
    data = replace(data, score_by_text=lru_cache(maxsize=256)(data.score_by_text))
    return [each for kind in FINDINGS for each in kind.find(data)]


def answer_among(findings: Sequence[Finding]) -> Finding | None:
    return next((each for each in findings if each.rank is Rank.ANSWER and each.headline()), None)


def outline_of(findings: Sequence[Finding]) -> Outline:
    """Each kind of finding is heard once before any is heard twice, and the answer counts."""
    answer, heard, turns = answer_among(findings), Counter[type](), []
    for each in sorted(findings, key=lambda each: each is not answer):
        if sentence := each.sentence():
            rank = Rank.DETAIL if each is answer else each.rank
            turns.append((heard[type(each)], rank, sentence))
            heard[type(each)] += each.rank is not Rank.DETAIL
    in_turn = sorted(turns, key=lambda each: each[0])
    return Outline.of(answer.headline() if answer else "", (each[1:] for each in in_turn))
