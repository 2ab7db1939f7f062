"""All that an audit reads: the file, the folder's last audit, and a person's answers."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from sweep.checking.answer_files import read_checked
from sweep.checking.answers import Answers
from sweep.checking.handed_in import FOLDS
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.review_files import ReviewFiles
from sweep.checking.rounds import folder_answers, gather_answers, keep_answers
from sweep.errors import BadInput
from sweep.progress import Progress
from sweep.questions.audit.prediction_columns import read_predictions
from sweep.questions.audit.request import AuditRequest
from sweep.store.folder import Folder, require_outside
from sweep.store.records import Corpus
from sweep.study.schema import Study


@dataclass(frozen=True)
class AuditInputs:
    """An audit's input, read and validated."""

    request: AuditRequest
    data: LabelledFile
    answers: Answers
    prediction_columns: dict[str, pd.Series]
    review_files: ReviewFiles
    continues: bool  # the folder's last round had these rows and this seed

    @classmethod
    def read(cls, request: AuditRequest, folder: Folder, progress: Progress) -> "AuditInputs":
        """Find all that can be wrong with the input, before anything is written."""
        progress.stage(f"Reading {request.entry.name}")
        file = Path(request.entry.path or "")
        require_outside(folder.path, file)
        folder.require_only("audit", "repair")
        data = LabelledFile.read(request.entry)
        progress.notes(request.entry.name, data.notes)
        answers = gather_answers(data, request.round, folder, progress)
        notes: list[str] = []
        columns = read_predictions(data, request, answers.classes(data), notes)
        progress.notes(request.entry.name, notes)
        review_files = ReviewFiles(folder, [file, *request.round.files])
        continues = answers.continues(folder_answers(folder))
        return cls(request, data, answers, columns, review_files, continues)

    @cached_property
    def checked_rows(self) -> pd.Series | None:
        return self.answers.checked_rows(self.data)

    @cached_property
    def changes(self) -> pd.Series:
        return self.answers.changes(self.data)

    @cached_property
    def study(self) -> Study:
        """The cells that the audit needs: no noise, and cross-validation on all rows."""
        folds = min(FOLDS, self.data.usable["hash"].nunique())
        return self.request.study(self.answers.seed, folds, with_fixes=len(self.changes) > 0)

    @property
    def models(self) -> list[str]:
        """The names of the models that are scored. The one that finds suspects may follow them."""
        return [model.name for model in self.study.models[: len(self.request.models)]]

    @cached_property
    def versions(self) -> dict[str, LabelledFile]:
        """The file as given and, if there are fixes, with them. Each is a dataset of `study`."""
        files = [self.data]
        if len(self.changes):
            # A row of the sample always counts, so it needs a prediction even if no class fits.
            stays = self.changes.isna() & self.changes.index.isin(self.answers.drawn(self.data))
            files.append(self.data.with_fixes(self.changes[~stays]))
        return {entry.name: file for entry, file in zip(self.study.datasets, files, strict=True)}

    @property
    def corpora(self) -> dict[str, Corpus]:
        return {name: file.corpus for name, file in self.versions.items()}

    def keep(self, folder: Folder) -> None:
        """Save the answers in the folder, and copy the rows into its store."""
        keep_answers(self.answers, folder)
        for file in self.versions.values():
            file.ingest(folder.store)

    def answers_so_far(self) -> dict[int, str]:
        """Give the answers that a longer sample starts with, those not yet handed in included."""
        answers, path = self.answers, self.review_files.earlier("check.csv")
        typed: dict[int, str] = {}
        if self.continues and path:
            with suppress(BadInput):  # an unreadable file stays beside the new one
                found, rows = read_checked(path, self.data, answers, answers.sample, [])
                typed = rows if found.draw == answers.draw else {}
        return typed | answers.checked
