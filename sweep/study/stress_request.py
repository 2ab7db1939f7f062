"""What `stress` was asked for, and the study that answers it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sweep.errors import BadInput
from sweep.study.datasets import DatasetEntry
from sweep.study.existing import ExistingEntry
from sweep.study.kinds import NOISE_ENTRIES
from sweep.study.loading import load_study, validated
from sweep.study.schema import Study
from sweep.study.values import Level

DEFAULT_NOISES = ("typos", "keyboard", "swap", "ocr", "word-drop", "truncate", "irrelevant")

_CHARACTER_LEVELS = (0.01, 0.05, 0.1)
_LEVELS = {  # of the kinds whose level is not a share of the characters
    "word-drop": (0.05, 0.1, 0.25),
    "truncate": (0.25, 0.5),
    "irrelevant": (0.25, 0.5),
    "mojibake": (0.25, 1),
    "learnt": (0.5, 1),
}


@dataclass(frozen=True)
class StressRequest:
    model: str
    entry: DatasetEntry
    noises: tuple[str | Mapping[str, Any], ...] = ()
    levels: tuple[float, ...] = ()
    classes: Mapping[str, str] = field(default_factory=dict)
    max_drop: float | None = None  # in points
    settings: tuple[str, ...] = ()
    use_labels: bool = True
    model_name: str | None = None  # for titles, where `model` is a file that we made
    is_of_a_file: bool = True  # and not of a DataFrame

    def __post_init__(self) -> None:
        for level in self.levels:
            validated(Level, level, "--level")
        if self.max_drop is not None and not (math.isfinite(self.max_drop) and self.max_drop >= 0):
            raise BadInput("--max-drop is in points of accuracy, from 0 to 100, such as 5.")
        if self.entry.label and not self.use_labels:
            raise BadInput("Give either --label or --no-labels.")

    @cached_property
    def study(self) -> Study:
        """The study that answers the request. Every noise has level 0 too."""
        name = self.model_name or re.split(r"[/\\](?=\D)", self.model.rstrip("/\\"))[-1][:150]
        model = {"kind": "existing", "name": name or "model", "model": self.model}
        noises = [self._noise(each) for each in self.noises or DEFAULT_NOISES]
        given = {
            "name": f"stress of {name} on {self.entry.name}"[:200],
            "datasets": [self.entry.model_dump(exclude_none=True)],
            "models": [model | {"classes": dict(self.classes)}],
            "noise": noises,
            "seeds": [0],
            "evaluate": ["noisy"],
        }
        settings = [full for each in self.settings for full in _spelt_out(each, noises)]
        study = load_study(given, settings)
        _require_a_stress_test(study)
        return study

    def _noise(self, given: str | Mapping[str, Any]) -> dict[str, Any]:
        entry = {"kind": given} if isinstance(given, str) else dict(given)
        usual = _LEVELS.get(str(entry.get("kind")), _CHARACTER_LEVELS)
        return entry | {"levels": sorted({0, *(entry.get("levels") or self.levels or usual)})}


def class_pairs(given: list[str]) -> dict[str, str]:
    """Read the values of `--class`."""
    pairs: dict[str, str] = {}
    for each in given:
        own, _, new = each.partition("=")
        if not (own and new):
            raise BadInput(f'--class takes FROM=TO, such as --class LABEL_1=pos, not "{each}".')
        if pairs.setdefault(own, new) != new:
            raise BadInput(f'--class gives "{own}" two names: "{pairs[own]}" and "{new}".')
    return pairs


def _spelt_out(setting: str, noises: list[dict[str, Any]]) -> list[str]:
    """Send a bare key to each noise that has such a parameter, or to the model, or to the study."""
    key = setting.partition("=")[0]
    if key == "seeds" or "." in key:
        return [setting]
    if key in ExistingEntry.model_fields:
        return [f"models.0.{setting}"]
    keys = [getattr(NOISE_ENTRIES.get(each.get("kind", "")), "model_fields", {}) for each in noises]
    takers = [n for n, each in enumerate(noises) if key in keys[n] or ":" in each.get("kind", "")]
    # If no noise has the key, the first one's error lists the keys that it does have.
    return [f"noise.{number}.{setting}" for number in takers or [0]]


def _require_a_stress_test(study: Study) -> None:
    if study.test_levels or {each.evaluate for each in study.models} != {("noisy",)}:
        raise BadInput("stress has one evaluation, noisy. For others, name the model in a study.")
    for noise in study.noise:
        if 0 not in (noise.levels or ()) or not any(noise.levels or ()):
            raise BadInput(f"{noise.name} needs level 0 and a level above it. Try --level 0.05.")
