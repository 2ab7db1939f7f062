"""All that a repair reads: the file, what the folder holds, and a person's answers."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from sweep.checking.answers import Answers, as_series
from sweep.checking.class_names import NO_CLASS
from sweep.checking.handed_in import FOLDS
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.review_files import ReviewFiles
from sweep.checking.rounds import gather_answers, keep_answers
from sweep.grid.expand import expand
from sweep.grid.work import Answered
from sweep.models.saved_models import refuse_others_model
from sweep.progress import Progress
from sweep.questions.repair.cells import RepairGrid
from sweep.questions.repair.record import Method
from sweep.questions.repair.request import BASELINE, TRIED_REMEDIES, RepairRequest
from sweep.store.folder import Folder, require_outside
from trainables.remedies.relabel import FEWEST_CHECKED

_FEWEST_TO_TRAIN_ON = 20


@dataclass(frozen=True)
class RepairInputs:
    """A repair's input, read and validated, and the methods that it calls for."""

    request: RepairRequest
    data: LabelledFile
    answers: Answers
    review_files: ReviewFiles

    @classmethod
    def read(cls, request: RepairRequest, folder: Folder, progress: Progress) -> "RepairInputs":
        """Find all that can be wrong with the input, before anything is written."""
        progress.stage(f"Reading {request.entry.name}")
        file = Path(request.entry.path or "")
        require_outside(folder.path, file)
        folder.require_only("repair", "audit")
        if "repair" not in folder.questions:
            refuse_others_model(folder)
        data = LabelledFile.read(request.entry)
        progress.notes(request.entry.name, data.notes)
        data.columns.file.require_distinct_columns()
        answers = gather_answers(data, request.round, folder, progress)
        return cls(request, data, answers, ReviewFiles(folder, [file, *request.round.files]))

    @cached_property
    def truth(self) -> pd.Series | None:
        """The true labels of the random sample, which are missing where a row was skipped."""
        return self.answers.checked_rows(self.data)

    @cached_property
    def by_person(self) -> pd.Series:
        """Every label that a person gave, also in an earlier repair. Missing if no class fits."""
        labels = as_series(self.data.labels[self.data.answered].to_dict() | self.answers.latest)
        labels = labels[self.data.index["has_text"][labels.index].to_numpy()].sort_index()
        return labels if NO_CLASS in self.classes else labels.mask(labels == NO_CLASS)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.answers.classes(self.data)

    @property
    def baseline(self) -> Method:
        return Method(model=BASELINE, remedy="none")

    @cached_property
    def methods(self) -> list[Method]:
        """The methods to score on the sample. Of two that tie, the earlier is chosen."""
        if self.truth is None:
            return []
        has_enough = self.truth.count() >= _FEWEST_TO_TRAIN_ON
        remedies = [each for each in TRIED_REMEDIES if each != "checked-only" or has_enough]
        methods = [Method(model=x, remedy=y) for x in self.request.contenders for y in remedies]
        methods.append(self.baseline)
        if not self.request.models:
            methods.append(Method(model=BASELINE, remedy=self.fallback.remedy))
        return list(dict.fromkeys(methods))

    @property
    def fallback(self) -> Method:
        """The method that uses the answers and guesses nothing. With no sample, it is chosen."""
        changes = self.by_person.fillna("") != self.data.labels[self.by_person.index].fillna("")
        return Method(model=self.request.contenders[0], remedy="fix" if changes.any() else "none")

    def may_choose(self, method: Method) -> bool:
        """No choice ignores a person's correction, or erases a class that they have not checked."""
        if self.request.models and method.model not in self.request.contenders:
            return False
        if method.remedy == "checked-only":
            counts = self.by_person.value_counts().reindex(self.classes, fill_value=0)
            return bool(counts.min() >= FEWEST_CHECKED)
        if self.fallback.remedy == "none":  # then fix and relabel change nothing
            return method.remedy in ("none", "prune")
        return method.remedy != "none"

    def grid(self) -> RepairGrid:
        """Describe the cells that the repair may run. This writes nothing."""
        usable, versions = self.data.usable, self._versions
        labels = self.by_person[self.by_person.index.isin(versions[-1].usable.index)]
        folds, count = min(FOLDS, usable["hash"].nunique()), min(len(labels), len(usable))
        study = self.request.study(self.answers.seed, folds, count, len(versions) > 1)
        corpora = {
            entry.name: file.corpus.model_copy(update={"classes": self.classes})
            for entry, file in zip(study.datasets, versions, strict=True)
        }
        answered = Answered(
            rows=tuple(labels.index.tolist()),
            labels=tuple(None if pd.isna(label) else label for label in labels),
            chosen=tuple(row not in self.answers.checked for row in labels.index),
        )
        sample = [] if self.truth is None else sorted(self.truth.index.tolist())
        plan, work = expand(study, corpora, {})
        plan = plan.model_copy(update={"question": "repair"})
        texts = usable["hash"][sample].unique()
        with_copies = int(usable["hash"].isin(texts).sum())
        return RepairGrid(plan, work, answered, tuple(sample), len(texts), with_copies)

    def keep(self, folder: Folder) -> None:
        """Save the answers in the folder, and copy the rows into its store."""
        keep_answers(self.answers, folder)
        for file in self._versions:
            file.ingest(folder.store)

    @cached_property
    def _versions(self) -> list[LabelledFile]:
        """The file as given and, if a person has labelled rows that had no label, with those."""
        new = self.by_person[~self.by_person.index.isin(self.data.usable.index)].dropna()
        return [self.data, self.data.with_fixes(new)] if len(new) else [self.data]
