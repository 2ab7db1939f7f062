"""One round of checking, as `audit` and `repair` share it: answers come in, and forms go out."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd

from sweep.checking import forms
from sweep.checking.answer_files import AnswerFile
from sweep.checking.answers import Answers
from sweep.checking.class_names import safe_spellings
from sweep.checking.handing_in import HOW_TO_RECOVER, gather_answers, keep_answers, source_of
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.ledger import Answer
from sweep.checking.links import BASIS
from sweep.checking.own_types import in_own_type
from sweep.checking.page import Form, Row, check_page
from sweep.checking.request import FOLDS, Request
from sweep.checking.review_files import ReviewFiles
from sweep.errors import BadInput
from sweep.results.cells import Results
from sweep.running.workspace import Workspace
from sweep.spreadsheet import for_excel
from sweep.store.folder import Folder, require_outside
from sweep.store.keys import key_of
from sweep.store.records import Record
from sweep.tracking.mirror import Mirror
from sweep.tracking.run import Conclusion


@contextmanager
def round_of_checking(
    request: Request, workspace: Workspace, *own_files: str
) -> Iterator["Checking"]:
    """Read the data, lock the folder, and add the files of answers to those that it keeps."""
    folder, progress, entry = workspace.folder, workspace.progress, request.entry
    progress.stage(f"Reading {entry.name}")
    require_outside(folder.path, file := Path(entry.path or ""))
    data, given = LabelledFile.read(entry), request.round
    progress.notes(entry.name, data.notes)
    with workspace.claimed(*own_files):
        inputs = [file, *given.checked, *given.fixes, *given.trusted]
        files, notes = ReviewFiles(folder, inputs), list[str]()
        if files.earlier("check.html") and not folder.answers.exists():
            progress.warn(f"{folder.answers} is missing. {HOW_TO_RECOVER}")
        answers = gather_answers(data, given, folder, notes)
        progress.notes(entry.name, notes)
        keep_answers(answers, folder)
        yield Checking(answers, folder, files, _items_of(request.frame, data))
        if request.afterwards:
            request.afterwards(Checking(answers, folder, ReviewFiles(folder, inputs)), workspace)


def _items_of(frame: pd.DataFrame | None, data: LabelledFile) -> pd.DataFrame | None:
    """Where each row of a DataFrame is a vote, an item has the index and values of its first."""
    if frame is None or not (votes := data.columns.votes):
        return frame
    return frame.iloc[votes.first_rows, [str(x) in data.columns.file.columns for x in frame]]


def publish(
    checking: "Checking",
    results: Results,
    findings: Record,
    conclude: Callable[[Results, Folder], Conclusion],
    workspace: Workspace,
    mirror: Mirror,
) -> None:
    """Keep the findings with their plan, write the report from them, and update MLflow."""
    plan = results.plan.answering(results.plan.question, findings)
    plan = plan.model_copy(update={"details": plan.details | {BASIS: checking.answers.key}})
    results = replace(results, plan=plan)
    workspace.folder.adopt(results.plan)
    conclusion = conclude(results, workspace.folder)
    workspace.progress.stage("Updating MLflow")
    mirror.finish(results, conclusion)


@dataclass(frozen=True)
class Checking:
    """The data, all that a person has said about it, and the folder's forms."""

    answers: Answers
    folder: Folder
    files: ReviewFiles
    frame: pd.DataFrame | None = None  # if the data was given as one

    @cached_property
    def data(self) -> LabelledFile:
        return self.answers.numbered_data

    @property
    def folds(self) -> int:
        return min(FOLDS, self.data.usable["source_id"].nunique())

    @property
    def check(self) -> pd.DataFrame:
        """The random sample, with the answers so far."""
        return forms.blank_form(self.data, self.answers.drawn).assign(
            true_label=self.answers.checked
        )

    def give_forms(self, with_sample: bool = True) -> None:
        """Write the list of labels, the sample's forms, and the form for any disagreements."""
        answers = self.answers
        self.files.give("labels.txt", forms.label_list(answers.classes))
        if with_sample:
            blank = forms.blank_form(self.data, answers.drawn)
            self.give_page("check", "--checked", answers.drawn)
            self.files.give("check.csv", for_excel(blank), lambda: for_excel(self._filled(blank)))
        if answers.disputes:
            self.files.give("disagreements.csv", for_excel(forms.disagreements(answers)))

    def give_suspects(self, suspects: pd.DataFrame) -> None:
        """Write suspects.csv, and note what it shows for the rows that have had other labels."""
        answers, ledger = self.answers, self.answers.ledger
        scores = suspects["score"].set_axis(answers.known[suspects.index]).dropna()
        scores = scores[scores.index.isin(ledger.other_labels)]
        if len(scores):
            old = ledger.listed
            new = {row: old.get(row, {}) | {x: ledger.labels[row]} for row, x in scores.items()}
            ledger = ledger.model_copy(update={"listed": old | new})
            keep_answers(replace(answers, ledger=ledger), self.folder)
        self.files.give("suspects.csv", for_excel(suspects))

    def give_page(self, stem: str, option: Literal["--checked", "--fixes"], rows: pd.Index) -> None:
        """Write a page, with the rows of earlier ones too: a browser may hold answers for them."""
        answers, data = self.answers, self.data
        sample = answers.number if option == "--checked" else None
        if sample is None:
            offered = sorted({*answers.ledger.offered, *answers.known[rows].tolist()})
            ledger = answers.ledger.model_copy(update={"offered": offered})
            keep_answers(replace(answers, ledger=ledger), self.folder)
            asked = answers.known.index[answers.known.isin(offered)]
        else:
            asked = answers.lots.index[answers.lots <= answers.sample.reach]
        form = Form(
            stem=stem,
            option=option,
            identity=key_of(answers.ledger.name, sample),
            data_name=data.name,
            classes=answers.classes,
            rows=[*self._page_rows(rows, sample)],
            earlier=[*self._page_rows(asked.difference(rows), sample)],
            id_column=forms.id_column(data),
            renames=data.renames,
        )
        self.files.give(f"{stem}.html", check_page(form))

    def for_python(self, form: pd.DataFrame) -> pd.DataFrame:
        """Give a table of rows the index of the user's DataFrame, and its type of labels."""
        shown = {x: self.typed(form[x]) for x in ("label", "suggested_label") if x in form}
        if "true_label" in form:  # which must also be able to take "none of these"
            answered = self.typed(form["true_label"].dropna()).astype(object)
            shown["true_label"] = answered.reindex(form.index)
        form = form.assign(**shown)
        return form if self.frame is None else form.set_axis(self.frame.index.take(form["row"]))

    def typed(self, labels: pd.Series) -> pd.Series:
        """Give labels in the type that the user's own have."""
        if self.frame is None or self.data.columns.label not in (names := [*map(str, self.frame)]):
            return in_own_type(labels, self.data.own_labels.to_pandas())
        return in_own_type(labels, self.frame.iloc[:, names.index(self.data.columns.label)])

    def _page_rows(self, rows: pd.Index, sample: int | None) -> Iterator[Row]:
        answers, id_column = self.answers, forms.id_column(self.data)
        handed_in, heard = self._handed_in(sample), defaultdict[int, dict[str, int]](dict)
        for answer in answers.log:
            if answer.sample == sample:
                heard[answer.row][answer.checker] = answer.time
        for row, line in forms.blank_form(self.data, rows).iterrows():
            key = int(answers.known[row])
            each = Row(key, row, line["text"], line.get(id_column), heard=heard[key])
            if said := handed_in.get(key):
                label = answers.label_of(said)
                each = replace(each, answer=label, checker=said.checker, time=said.time)
            yield each

    def _handed_in(self, sample: int | None) -> dict[int, Answer]:
        answers = self.answers
        usable = (x for x in answers.standing(sample) if answers.label_of(x))
        return {each.row: each for each in usable if not answers.is_disputed(each)}

    def _filled(self, blank: pd.DataFrame) -> pd.DataFrame:
        """Carry the answers into a new check.csv, also those that are typed but not handed in.

        Each keeps its checker, or it would come back as a second opinion.
        """
        answers = self.answers
        said = self._not_handed_in() | self._handed_in(answers.number)
        rows = {
            row: said[known] for row, known in answers.known[blank.index].items() if known in said
        }
        if not rows:
            return blank
        labels = pd.Series({row: answers.label_of(each) for row, each in rows.items()})
        checkers = pd.Series({row: each.checker for row, each in rows.items()})
        return blank.assign(
            true_label=labels.replace(safe_spellings(answers.classes)), checker=checkers
        )

    def _not_handed_in(self) -> dict[int, Answer]:
        answers = self.answers
        if path := self.files.earlier("check.csv"):
            with suppress(BadInput):  # an unreadable file stays beside the new one
                file = AnswerFile.read(path, source_of(path, self.folder), answers, "true_label")
                known, *others = file.readings(answers)
                if not others and answers.sample.has_asked(known):
                    lines = file.as_answers(known, file.true_labels(answers), answers, None)
                    asked = {each.row for each in answers.standing(answers.number)}
                    return {each.row: each for each, _ in lines if each.row not in asked}
        return {}
