"""What `repair` was asked for, and the study whose cells it chooses from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sweep.checking.request import FINDER, Request
from sweep.errors import BadInput
from sweep.study.schema import Study

BASELINE = "svm"  # on the given labels, this is `before`
DEFAULT_MODEL = "ngram-svm"
TRIED_REMEDIES = ("none", "fix", "prune", "relabel", "checked-only")
LEARNING_REMEDIES = ("relabel", "checked-only")  # all that these do rests on the checked rows


@dataclass(frozen=True)
class RepairRequest(Request):
    """The options of `repair`. Making one validates the models."""

    metric: str = "accuracy"

    def __post_init__(self) -> None:
        if self.metric not in ("accuracy", "macro_f1"):
            raise BadInput(f'--metric is accuracy or macro_f1, not "{self.metric}".')
        for setting in self.settings:
            if not setting.startswith("models."):
                raise BadInput(
                    f'In a repair, --set takes models.NAME.PARAMETER=VALUE, and not "{setting}".'
                )
        for model in self._asked.models:
            if model.pretrained:
                raise BadInput(f"repair cannot give {model.name} pretrained word vectors.")

    @property
    def contenders(self) -> tuple[str, ...]:
        """The names of the models that get every remedy. The first is preferred in a tie.

        An encoder harms some data, such as long texts, so the default model competes with it.
        """
        names = [model.name for model in self._asked.models]
        has_encoder = any(model.kind == "encoder" for model in self._asked.models)
        return tuple(dict.fromkeys(names + [DEFAULT_MODEL] * has_encoder))

    def study(self, seed: int, folds: int, answers: int, with_new_rows: bool) -> Study:
        """Describe every model with every remedy. A repair runs only some of these cells.

        `with_new_rows` adds a second dataset, which has the rows as the remedies are to see them.
        """
        names = [model.name for model in self._asked.models]
        further = dict.fromkeys((*self.contenders, BASELINE, FINDER))
        checked = {"checked": max(answers, 1)}
        options = {"none": {}, "prune": {}, "relabel": checked | {"aim": self.metric}}
        return self.cross_validation(
            "repair",
            "with new rows" if with_new_rows else None,
            self.settings,
            models=[*self._entries, *(name for name in further if name not in names)],
            remedies=[{"kind": x, **options.get(x, checked)} for x in TRIED_REMEDIES],
            seeds=[seed],
            folds=folds,
            save_models=True,
        )

    @property
    def _entries(self) -> tuple[Any, ...]:
        return self.models or (DEFAULT_MODEL,)

    @cached_property
    def _asked(self) -> Study:
        keys = {"models": self._entries, "seeds": [self.round.seed or 0]}
        return self.cross_validation("repair", None, self.settings, **keys)
