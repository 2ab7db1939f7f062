"""What `stress` was asked for, and the study that answers it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike, fspath
from typing import Any

from sweep.errors import BadInput
from sweep.running.arguments import file_of
from sweep.store.folder import Folder
from sweep.store.keys import key_of_bytes
from sweep.study.datasets import DatasetEntry
from sweep.study.entries import OBJECT_FILE, ExistingEntry
from sweep.study.kinds import NOISE_ENTRIES
from sweep.study.loading import load_study, validated
from sweep.study.own.in_memory import pickled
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
    metric: str | None = None
    settings: tuple[str, ...] = ()
    use_labels: bool = True
    model_name: str | None = None  # for titles, where `model` is a file that we made
    is_of_a_file: bool = True  # and not of a DataFrame

    def __post_init__(self) -> None:
        for level in self.levels:
            validated(Level, level, "--level")
        if self.max_drop is not None and not (math.isfinite(self.max_drop) and self.max_drop >= 0):
            raise BadInput("--max-drop is in points, from 0 to 100, such as 5.")
        if self.metric not in (None, "accuracy", "macro_f1"):
            raise BadInput(f'--metric is accuracy or macro_f1, not "{self.metric}".')
        if self.entry.label and not self.use_labels:
            raise BadInput("Give either --label or --no-labels.")

    @cached_property
    def study(self) -> Study:
        """The study that answers the request. Every noise has level 0 too."""
        name = self.model_name or short_name(self.model)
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
        study = load_study(given, settings).as_plain("stress")
        _require_a_stress_test(study)
        return study

    def _noise(self, given: str | Mapping[str, Any]) -> dict[str, Any]:
        entry = {"kind": given} if isinstance(given, str) else dict(given)
        usual = _LEVELS.get(str(entry.get("kind")), _CHARACTER_LEVELS)
        return entry | {"levels": sorted({0, *(entry.get("levels") or self.levels or usual)})}


def short_name(model: str) -> str:
    """Give the last part of a path or a URI, with the version if that follows it."""
    return re.split(r"[/\\](?=\D)", model.rstrip("/\\"))[-1][:150]


def class_pairs(given: list[str]) -> dict[str, str]:
    """Read the values of `--class`."""
    pairs: dict[str, str] = {}
    for each in given:
        # A class may hold an equals sign itself, as "<=50K" does.
        own, new, *_ = *re.split(r"(?<![<>])=|=(?!.*=)", each, maxsplit=1), ""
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
    if len(study.models) > 1 or len(study.datasets) > 1 or study.models[0].kind != "existing":
        raise BadInput("stress tests one model on one file. For more, name the model in a study.")
    if study.test_levels or {each.evaluate for each in study.models} != {("noisy",)}:
        raise BadInput("stress has one evaluation, noisy. For others, name the model in a study.")
    for noise in study.noise:
        if 0 not in (noise.levels or ()) or not any(noise.levels or ()):
            raise BadInput(f"{noise.name} needs level 0 and a level above it. Try --level 0.05.")


def model_file_of(model: Any, folder: Folder) -> tuple[str, str | None]:
    """Give an existing model as the command line would. An object is pickled, and has a name."""
    if isinstance(model, str | PathLike):
        return fspath(model), None
    name = getattr(model, "__name__", type(model).__name__)
    try:
        content = pickled(model)
    except Exception as error:  # an object's own code decides how it is pickled
        raise BadInput(
            f"{name} cannot be pickled ({error}). Put it in a module, and name it as "
            '"module:function".'
        ) from None
    path = folder.path / "data" / f"{key_of_bytes(content)}{OBJECT_FILE}"
    folder.write(path, content)
    return str(path), name


def with_pairs_saved(noise: Any, folder: Folder) -> Any:
    """In a noise entry, `pairs` may be a DataFrame."""
    if isinstance(noise, Mapping) and "pairs" in noise:
        return {**noise, "pairs": file_of(noise["pairs"], folder, "pairs")}
    return noise
