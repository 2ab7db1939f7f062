"""All that `stress` reads, checked before any work starts."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from noise.letters import find_alphabet
from noise.operation import text_steps
from sweep.data.corpus.checks import check_sizes, rows_and_classes
from sweep.data.corpus.columns import Columns
from sweep.data.corpus.index import Index, index_of, part_of, sample
from sweep.data.corpus.ingest import ingest_table
from sweep.data.corpus.sources import source_of
from sweep.data.pairs import built_noise, report_pairs
from sweep.errors import BadInput
from sweep.grid.expand import expand
from sweep.grid.work import Work
from sweep.models.existing.loading import loaded_once
from sweep.models.existing.model import ExistingModel, require_same_classes
from sweep.models.existing.resolving import resolve
from sweep.models.texts import reading_columns
from sweep.questions.stress.findings import StressTest
from sweep.questions.stress.hardening import Retraining
from sweep.questions.stress.request import DEFAULT_NOISES, StressRequest
from sweep.running.workspace import Workspace
from sweep.store.folder import require_outside
from sweep.store.plans import Plan
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry
from sweep.study.entries import ExistingEntry
from sweep.study.own.code import errors_as_bad_input
from sweep.study.schema import Study
from sweep.wording import counted

_SOME_TEXTS = 200  # enough to find the classes of a model, and the language of a file


@dataclass(frozen=True)
class ScoredFile:
    name: str
    corpus: Corpus
    table: pa.Table  # `id` and `text`
    rows: Index

    @classmethod
    def read(cls, entry: DatasetEntry, use_labels: bool) -> "ScoredFile":
        source = source_of(entry, labelled=use_labels and _has_labels(entry))
        columns, batches = source.columns(), list(source.batches())
        assert columns
        rows = index_of(batches)[["id", "hash", "bytes", "label", "has_text"]]
        if not rows["has_text"].any():
            raise BadInput(f"{columns.file.name} has no row with a text.")
        check_sizes(entry.name, rows)
        counts = rows["label"].value_counts().to_dict()
        notes = [*columns.notes, rows_and_classes(len(rows), counts), *_on_gaps(rows, use_labels)]
        # Nothing is trained. A cell reports the noise rates of its training rows, so those are
        # made the same as its test rows.
        part = part_of(rows).model_copy(update={"letters": find_alphabet(batches)})
        corpus = Corpus(
            train=part,
            test=part,
            filler=None,
            classes=tuple(sorted(counts)),
            next_id=len(rows),
            split="none",
            notes=tuple(notes),
            text_columns=columns.text,
        )
        table = pa.concat_tables(batches)
        texts = pa.table({"id": table["id"], "text": table["text"].fill_null("")})
        return cls(columns.file.name, corpus, texts, rows)

    def some_texts(self, most: int) -> list[str]:
        """Give a fixed random sample."""
        return list(self.table["text"].take(sample(self.rows, most)["id"].to_numpy()).to_pylist())

    def ingest(self, store: Store) -> None:
        ingest_table(self.table, self.rows, self.corpus.test.key, store)


def _has_labels(entry: DatasetEntry) -> bool:
    """Whether a label column is named, is called `label`, or is the obvious one."""
    if entry.label or Columns.of(entry, labelled=False).label:
        return True
    with suppress(BadInput):
        return bool(Columns.of(entry, labelled=True).label)
    return False


def _on_gaps(rows: Index, use_labels: bool) -> list[str]:
    notes, unlabelled = [], int(rows["label"].isna().sum())
    if empty := int((~rows["has_text"]).sum()):
        notes.append(f"scored {counted(empty, 'row')} with no text too")
    if not use_labels:
        notes.append("used no labels, as asked")
    elif unlabelled == len(rows):
        notes.append("found no labels, so there is no accuracy (--label COL names their column)")
    elif unlabelled:
        notes.append(f"left {counted(unlabelled, 'row')} with no label out of the accuracy")
    return notes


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
        _require_noise_of_texts(study)
        (entry,) = study.models
        assert isinstance(entry, ExistingEntry)
        progress.stage(f"Loading {entry.name}")
        model = resolve(entry)

        progress.stage(f"Reading {name}")
        dataset = reading_columns(model.columns, study.datasets[0])
        study = study.model_copy(update={"datasets": (dataset,)})
        file = ScoredFile.read(dataset, request.use_labels)
        progress.notes(name, file.corpus.notes)
        if request.metric == "macro_f1" and not file.corpus.classes:
            raise BadInput(f"Macro-F1 needs labels, and none were read from {file.name}.")
        noise_warnings = report_pairs(study.noise, progress)

        plan, work = expand(study, {name: file.corpus}, {}, folder.store, model)
        if not model.classes and file.corpus.classes:
            _require_same_classes_on_a_sample(model, file, folder.store)
        if not model.reusable:
            progress.note("The model runs code that may have changed, so no result is reused.")
        retraining = None
        if request.max_drop is not None:
            retraining = Retraining.of(model, dataset, file.corpus, file.some_texts(_SOME_TEXTS))
        test = StressTest(
            model=entry.name,
            file=file.name if request.is_of_a_file else "the DataFrame",
            version=model.location.version,
            seen=_texts_seen(model, file.table["text"], folder.store),
            max_drop=request.max_drop,
            noise_warnings=noise_warnings,
            metric=request.metric or "accuracy",
            guards_classes=not request.metric,
            retraining=retraining,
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
        predicted = loaded_once(model, store).predict(file.some_texts(_SOME_TEXTS))
    require_same_classes(model, {*predicted}, file.name, file.corpus.classes)


def _texts_seen(model: ExistingModel, texts: pa.ChunkedArray, store: Store) -> int | None:
    """Only a model that we saved can tell which texts it was trained on."""
    saved = None if model.neural else loaded_once(model, store).saved
    seen = saved.has_seen(texts) if saved else None
    return None if seen is None else int(seen.sum())
