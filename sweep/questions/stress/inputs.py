"""All that `stress` reads, checked before any work starts."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from noise.operation import text_steps
from sweep.data.pairs import built_noise, report_pairs
from sweep.errors import BadInput
from sweep.grid.expand import expand
from sweep.grid.work import Work
from sweep.models.existing.classes import require_same_classes
from sweep.models.existing.loading import loaded_once
from sweep.models.existing.model import ExistingModel
from sweep.questions.stress.findings import StressTest
from sweep.questions.stress.request import DEFAULT_NOISES, StressRequest
from sweep.questions.stress.scored_file import ScoredFile
from sweep.running.workspace import Workspace
from sweep.store.folder import require_outside
from sweep.store.plans import Plan
from sweep.store.store import Store
from sweep.study.own.code import errors_as_bad_input
from sweep.study.schema import Study

_TEXTS_TO_FIND_CLASSES = 200


@dataclass(frozen=True)
class StressInputs:
    file: ScoredFile
    plan: Plan
    work: Work

    @classmethod
    def read(cls, request: StressRequest, workspace: Workspace) -> "StressInputs":
        folder, progress = workspace.folder, workspace.progress
        folder.require_only("stress")
        require_outside(folder.path, Path(request.entry.path or ""))
        study, name = request.study, request.entry.name
        progress.stage(f"Reading {name}")
        file = ScoredFile.read(study.datasets[0], request.use_labels)
        progress.notes(name, file.corpus.notes)
        noise_warnings = report_pairs(study.noise, progress)
        _require_noise_of_texts(study)

        progress.stage(f"Loading {study.models[0].name}")
        plan, work = expand(study, {name: file.corpus}, {})
        model = work.trials[0].model
        assert isinstance(model, ExistingModel)
        if not model.classes and file.corpus.classes:
            _require_same_classes_on_a_sample(model, file, folder.store)
        if not model.reusable:
            progress.note("The model runs code that may have changed, so no result is reused.")
        test = StressTest(
            model=study.models[0].name,
            file=file.name if request.is_of_a_file else "the DataFrame",
            version=model.location.version,
            seen=_texts_seen(model, file.table["text"], folder.store),
            max_drop=request.max_drop,
            noise_warnings=noise_warnings,
        )
        return cls(file, plan.answering("stress", test), work)


def _require_noise_of_texts(study: Study) -> None:
    for entry in study.noise:
        if text_steps(steps := built_noise(entry).steps(1)) != steps:
            raise BadInput(
                f"{entry.name} changes labels, which a trained model never sees. Choose a noise "
                f"of texts, such as {', '.join(DEFAULT_NOISES)}."
            )


def _require_same_classes_on_a_sample(model: ExistingModel, file: ScoredFile, store: Store) -> None:
    with errors_as_bad_input(model.name):
        predicted = loaded_once(model, store).predict(file.some_texts(_TEXTS_TO_FIND_CLASSES))
    require_same_classes(model, {*predicted}, file.name, file.corpus.classes)


def _texts_seen(model: ExistingModel, texts: pa.ChunkedArray, store: Store) -> int | None:
    """Only a model that we saved can tell which texts it was trained on."""
    saved = loaded_once(model, store).saved if model.location.form == "saved" else None
    seen = saved.has_seen(texts) if saved else None
    return None if seen is None else int(seen.sum())
