"""What `audit` was asked for, and the study that answers it."""

from dataclasses import dataclass, field
from typing import Any

from sweep.checking.handed_in import FINDER, Round
from sweep.errors import BadInput
from sweep.study.datasets import DatasetEntry
from sweep.study.loading import load_study
from sweep.study.schema import Study


@dataclass(frozen=True)
class AuditRequest:
    """The options of `audit`. Making one validates the models."""

    entry: DatasetEntry
    models: tuple[Any, ...] = ("svm",)  # each as in a study
    round: Round = field(default_factory=Round)
    predictions: tuple[str, ...] = ()  # columns of the file
    settings: tuple[str, ...] = ()  # as `--set` takes them

    def __post_init__(self) -> None:
        if not self.models:
            raise BadInput("An audit needs at least one model, such as svm.")
        if FINDER not in (model.name for model in self.study(self.round.seed or 0, folds=2).models):
            raise BadInput(f"In an audit, {FINDER} ranks the suspects, and must keep its name.")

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
            },
            [self._in_full(setting) for setting in self.settings],
        )

    def _in_full(self, setting: str) -> str:
        """With one model, `c=2` is short for `models.NAME.c=2`."""
        if setting.startswith("models."):
            return setting
        if len(self.models) > 1:
            raise BadInput(f"Say which model this is for: --set models.NAME.{setting}")
        return f"models.0.{setting}"
