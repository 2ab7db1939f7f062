"""What `sweep.stress` gives back."""

from dataclasses import dataclass
from pathlib import Path

from sweep.questions.stress.findings import StressFindings
from sweep.questions.stress.page import notebook_html
from sweep.questions.stress.sentences import sentences, verdict, warnings


@dataclass(frozen=True, repr=False)
class StressResult(StressFindings):
    """What `sweep.stress` gives. A notebook shows its findings and its ranking of the noises.

    A share has an `estimate`, and the `low` and `high` end of its 95% interval.

    Attributes:
        accuracy: The share of untouched texts that the model has right, or None without labels.
        damages: One for each noise and level, the largest drop first. Each has `noise`, `level`,
            the measured `rates`, and the shares `accuracy`, `drop` and `changed`.
        is_clear: Whether the largest drop is above 0, allowing for its having been picked.
        classes: What the noise of the largest drop does to each class.
        edits: The smallest edits that changed a prediction.
        table: The rows of `results.csv`.
        report: The path of `report.html`.
    """

    report: Path

    def __repr__(self) -> str:
        return "\n".join(filter(None, [*warnings(self), *sentences(self), verdict(self)]))

    def _repr_html_(self) -> str:
        return notebook_html(self)
