"""The study that a failed gate leaves behind. It tries defences against the noises that failed."""

import json
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import yaml

from sweep.data.corpus.columns import Columns
from sweep.data.spelling.operation import language_of
from sweep.errors import BadInput
from sweep.models.existing.model import ExistingModel
from sweep.models.model_format import DESCRIPTION
from sweep.models.saved_models import saved_models
from sweep.questions.stress.damage import Damage
from sweep.store.folder import Folder
from sweep.store.keys import definition
from sweep.store.records import Corpus, Record
from sweep.study.axes import Entry
from sweep.study.datasets import DatasetEntry
from sweep.study.entries import NoiseEntry
from sweep.study.loading import load_table, stored_study
from sweep.wording import listed
from trainables.models import MODELS

HARDENING = "harden.yaml"

_STAND_IN = "ngram-svm"
_MISSPELLING = {"typos", "keyboard", "swap", "ocr", "insert", "delete", "substitute", "learnt"}
_HEADER = "# A failed gate writes this study anew, so copy it before you change it.\n"


class Retraining(Record):
    """What the study trains. It is the model itself, on its own data, as far as we know those."""

    model: dict[str, Any]
    dataset: dict[str, Any] | None  # None if we have no labelled rows
    is_own_model: bool
    is_own_data: bool
    can_spell: bool

    @classmethod
    def of(
        cls, stressed: ExistingModel, file: DatasetEntry, corpus: Corpus, texts: list[str]
    ) -> Self:
        model = dataset = None
        if stressed.location.form == "saved":
            model, dataset = _origin(Path(stressed.location.path or ""))
        return cls(
            model=model or {"kind": _STAND_IN},
            dataset=dataset or (_keys(file) if len(corpus.classes) > 1 else None),
            is_own_model=bool(model),
            is_own_data=bool(dataset),
            can_spell=bool(language_of(texts)),
        )

    def study(self, failures: Sequence[Damage], noises: Sequence[NoiseEntry], metric: str) -> str:
        """Give the YAML. Each noise is copied at its highest level that failed."""
        failed = [
            (_keys(entry, "levels"), levels)
            for entry in noises
            if (levels := sorted(x.level for x in failures if x.noise == entry.name))
        ]
        copied = [keys | {"level": own[-1]} for keys, own in failed]
        augment = {"kind": "augment", "noise": copied, "copies": 1 if len(failed) > 2 else 3}
        spells = self.can_spell and any(keys["kind"] in _MISSPELLING for keys, _ in failed)
        study = {
            "name": f"hardened {(self.dataset or {}).get('name', '')}"[:200],
            "datasets": [self.dataset],
            "models": [self.model],
            "remedies": ["none", augment, *["spellcheck"] * (spells and _has_speller())],
            "test_noise": [keys | {"levels": own} for keys, own in failed],
            "evaluate": ["clean"],
            "metric": metric,
            "save_models": True,
        }
        return _HEADER + yaml.safe_dump(
            study, sort_keys=False, allow_unicode=True, default_flow_style=None
        )

    def advice(self, failures: Sequence[Damage]) -> list[str]:
        kinds, kind = listed([*dict.fromkeys(x.noise for x in failures)], None), self.model["kind"]
        if not self.dataset:
            return [
                "Hardening a model takes labelled rows, and this file has none. Give stress a "
                f"file with labels, and it writes a study that tries defences against {kinds}."
            ]
        data = self.dataset["name"]
        if not self.is_own_data:
            data = "the tested file, which you should replace with your training rows"
        how = f"It trains {self.model.get('name', kind)} again on {data}, and saves the models."
        if not self.is_own_model:
            how = (
                f"We cannot retrain your model, so it trains {kind} on {data}. A defence may do "
                "more or less for yours. To augment your own rows, use noisesweep inject."
            )
        return [f"The study {HARDENING} tries defences against {kinds}.", how]


def _origin(saved: Path) -> tuple[dict[str, Any] | None, dict[str, Any] | None]:
    """Give the entries of a saved model and of its dataset, where they can still be found."""
    with suppress(BadInput, OSError):  # the folder around it has lost its store, or is not ours
        if entries := _in_a_study(Folder(saved.parent.parent), saved):
            return entries
    described = json.loads((saved / DESCRIPTION).read_bytes())
    if not (unit := MODELS.get(described["kind"])):
        return None, None
    parameters = definition(unit(**described["parameters"]))[2]
    model = {"kind": unit.kind} | {k: x for k, x in parameters.items() if x != getattr(unit, k)}
    with suppress(BadInput):  # or the files of the repair are gone
        return model, _in_a_repair(Folder(saved.parent))
    return model, None


def _in_a_study(folder: Folder, saved: Path) -> tuple[dict[str, Any], dict[str, Any]] | None:
    if not (plan := folder.earlier_plan("run")):
        return None
    paths, study = saved_models(folder, plan), stored_study(plan.study)
    for cell in (x for x in plan.cells if Path(paths.get(x.key, "")).name == saved.name):
        [dataset] = (x for x in study.datasets if x.variant == cell.variant("dataset"))
        [model] = (x for x in study.models_on(dataset) if x.variant == cell.variant("model"))
        if Path(dataset.path or "").exists() and not getattr(model, "object_snapshot", None):
            return _keys(model, "datasets", "remedies", "evaluate", "seeds"), _keys(
                dataset, "levels"
            )
    return None


def _in_a_repair(folder: Folder) -> dict[str, Any] | None:
    if not (plan := folder.earlier_plan("repair")):
        return None
    given = Columns.of(stored_study(plan.study).datasets[0], labelled=True)
    entry = load_table(folder.path / "repaired.parquet", text=given.text, label=given.label)
    return _keys(entry) if Columns.of(entry, labelled=True).label else None


def _keys(entry: Entry, *without: str) -> dict[str, Any]:
    """Give an entry as a person would write it. Its defaults are left out, but not its folder."""
    keys = entry.model_dump(mode="json", exclude_defaults=True, exclude={*without})
    return {name: x for name, x in keys.items() if (name, x) != ("name", keys.get("kind"))}


def _has_speller() -> bool:
    return all(map(find_spec, ("symspellpy", "wordfreq")))
