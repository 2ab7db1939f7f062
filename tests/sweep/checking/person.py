"""A person with a data file and a folder, who hands in files of answers. No model is trained."""

import pandas as pd

from sweep.checking.handing_in import gather_answers, keep_answers
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import Round
from sweep.checking.review_files import ReviewFiles
from sweep.checking.rounds import Checking
from sweep.store.folder import Folder
from sweep.study.loading import load_table


class Person:
    def __init__(self, path, frame, name="a.parquet", **reading):
        path.mkdir(exist_ok=True)
        self.folder, self.said = Folder(path), ""
        self.export(frame, name, **reading)

    def export(self, frame, name="a.parquet", **reading):
        """Save a new version of the data."""
        self.frame, file = frame.reset_index(drop=True), self.folder.path / name
        getattr(self.frame, f"to_{file.suffix[1:]}")(file, index=False)
        self.data = LabelledFile.read(load_table(file, **reading))
        return self

    @property
    def order(self):
        return list(gather_answers(self.data, Round(), self.folder, []).lots.index)

    def form(self, truth=None, **options):
        """Run a round, and fill in its sample from a column of true labels or a dict by text."""
        check = self.checking(self.give(**options)).check
        if truth is None:
            return check
        return check.assign(
            true_label=check["text"].map(truth) if isinstance(truth, dict) else truth
        )

    def checking(self, answers):
        return Checking(answers, self.folder, ReviewFiles(self.folder, []))

    def save(self, rows, name, column="true_label", extra=None):
        """Save a table, a text, or labels by row."""
        if isinstance(rows, dict):
            rows = pd.DataFrame({"row": list(rows), column: list(rows.values())} | (extra or {}))
        path = self.folder.path / name
        path.write_text(rows if isinstance(rows, str) else rows.to_csv(index=False))
        return path

    def give(self, column="true_label", extra=None, name=None, keep=True, **options):
        """`checked` and `fixes` are what `save` takes, or a list of paths."""
        for option in options.keys() & {"checked", "fixes"}:
            if not isinstance(rows := options[option], list):
                options[option] = [self.save(rows, name or f"{option}.csv", column, extra)]
        answers = gather_answers(self.data, Round(**options), self.folder, notes := [])
        self.said = " ".join(notes)
        if keep:
            keep_answers(answers, self.folder)
        return answers
