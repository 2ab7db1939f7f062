"""What `audit` was asked for, and the study that answers it."""

from dataclasses import dataclass
from pathlib import Path

from sweep.study.datasets import DatasetEntry
from sweep.study.loading import load_study
from sweep.study.schema import Study

FINDER = "committee"  # the model that ranks the suspects


@dataclass(frozen=True)
class AuditRequest:
    """The options of `audit`. Making one validates the models."""

    entry: DatasetEntry
    models: tuple[str, ...] = ("svm",)
    sample: int | None = None  # by default, as in the folder's last audit
    seed: int | None = None
    checked: Path | None = None
    fixes: Path | None = None
    new_classes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.study(self.seed or 0, folds=2)

    def study(self, seed: int, folds: int, with_fixes: bool = False) -> Study:
        """Describe the cells: each model in cross-validation, before and after any fixes."""
        given = self.entry.model_dump(exclude_none=True)
        fixed = given | {"name": f"{self.entry.name[:190]}, fixed"}
        finder = {"kind": FINDER, "datasets": [self.entry.name]}
        return load_study(
            {
                "name": f"audit of {self.entry.name}"[:200],
                "datasets": [given, fixed] if with_fixes else [given],
                "models": self.models if FINDER in self.models else [*self.models, finder],
                "seeds": [seed],
                "evaluate": ["dirty-cv-grouped"],
                "folds": folds,
            }
        )
