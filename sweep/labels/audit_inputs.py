"""All that an audit reads: the file, the folder's last audit, and a person's answers."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from sweep.errors import BadInput
from sweep.labels import forms
from sweep.labels.answers import read_checked, read_fixes
from sweep.labels.labelled_file import LabelledFile
from sweep.labels.review_files import ReviewFiles
from sweep.output.folder import Folder
from sweep.output.spreadsheet import for_excel
from sweep.progress import Progress
from sweep.store.audits import ReviewFile
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.audit_request import AuditRequest
from sweep.study.schema import Study

_SAMPLE = 200
_FOLDS = 5


@dataclass(frozen=True)
class AuditInputs:
    request: AuditRequest
    data: LabelledFile
    seed: int
    sample: int
    checked_rows: pd.Series | None  # the true labels of the random sample, by row
    fixes: pd.Series | None
    review_files: ReviewFiles
    continues: bool  # the folder's last audit had these rows and this seed

    @classmethod
    def read(cls, request: AuditRequest, folder: Folder, progress: Progress) -> "AuditInputs":
        """Find all that can be wrong with the input, before anything is written."""
        progress.stage(f"Reading {request.entry.name}")
        file = Path(request.entry.path or "")
        if folder.path.resolve().is_relative_to(file.resolve()):
            raise BadInput(f"{folder.path} is in what is to be read. Write to another folder.")
        last, data = folder.last_audit(), LabelledFile.read(request.entry)
        seed = request.seed if request.seed is not None else last.seed if last else 0
        if last and last.data != data.corpus.train.key and (request.checked or request.fixes):
            raise BadInput(
                f"The texts or labels of {data.name} are not those that {folder.path.name} was "
                "made from. Give that file and its columns again, with corrections as --fixes. To "
                "start anew on this one, leave out --checked and --fixes."
            )
        same = last if last and (last.data, last.seed) == (data.corpus.train.key, seed) else None
        sample = max(request.sample or 0, same.sample if same else 0) or _SAMPLE
        checked_rows = None
        if request.checked:
            checked_rows = read_checked(request.checked, data, data.order(seed), sample)
            sample = max(sample, len(checked_rows))
        sample = min(sample, len(data.usable))
        fixes = read_fixes(request.fixes, data) if request.fixes else None
        paths = filter(None, (file, request.checked, request.fixes))
        review_files = ReviewFiles(folder, last.review_files if last else {}, paths)
        progress.notes(request.entry.name, data.notes)
        return cls(request, data, seed, sample, checked_rows, fixes, review_files, bool(same))

    @property
    def models(self) -> tuple[str, ...]:
        return self.request.models

    @cached_property
    def study(self) -> Study:
        """The cells that the audit needs: no noise, and cross-validation on all rows."""
        return self.request.study(self.seed, min(_FOLDS, self.data.usable["hash"].nunique()))

    @cached_property
    def versions(self) -> dict[str, LabelledFile]:
        """The file as given and, if there are fixes, with them. Each is a dataset of `study`."""
        files = [self.data] if self.fixes is None else [self.data, self.data.with_fixes(self.fixes)]
        return {entry.name: file for entry, file in zip(self.study.datasets, files, strict=True)}

    @property
    def corpora(self) -> dict[str, Corpus]:
        return {name: file.corpus for name, file in self.versions.items()}

    def ingest(self, store: Store) -> None:
        store.create()
        for file in self.versions.values():
            file.ingest(store)

    def write_review_files(self, suspects: pd.DataFrame) -> dict[str, ReviewFile]:
        """Write the files that a person reads and fills in, and give their record."""
        data, give = self.data, self.review_files.give
        rows = data.order(self.seed)[: self.sample]
        give("suspects.csv", for_excel(suspects))
        give("labels.txt", forms.label_list(data.corpus.classes))
        give(
            "check.csv",
            for_excel(forms.check(data, rows)),
            lambda: for_excel(forms.check(data, rows, self._earlier_answers())),
        )
        if self.fixes is not None:
            table = forms.cleaned(data, self.fixes)
            give("cleaned.parquet", forms.as_parquet(table))
            give("cleaned.csv", for_excel(table.to_pandas(integer_object_nulls=True)))
        return self.review_files.given

    def _earlier_answers(self) -> pd.Series | None:
        """Give the answers that a longer sample starts with. An unreadable file stays beside it."""
        path = self.review_files.earlier("check.csv")
        if self.checked_rows is None and self.continues and path:
            with suppress(BadInput):
                return read_checked(path, self.data, self.data.order(self.seed), self.sample)
        return self.checked_rows
