"""What `sweep.run_study` gives back."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sweep.questions.run.analysis import StudyAnalysis
from sweep.questions.run.report.sentences import in_words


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
        return {name: [*map(in_words, x.findings)] for name, x in self.analysis.datasets.items()}

    @property
    def failures(self) -> list[str]:
        """The name and the error of each cell that failed."""
        return [f"{x.cell.title} failed: {x.error}" for x in self.analysis.results.unfinished]

    def __repr__(self) -> str:
        lines = [f"{name}: {each}" for name, found in self.findings.items() for each in found]
        return "\n".join([*lines, *self.failures])
