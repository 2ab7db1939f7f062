"""One round of checking: the folder's earlier answers, and the files that add to them.

A folder's answers are in `answers.json`. Nothing can compute them again, so they are kept beside
the report and not in the store. Those for other data or another seed are set aside, and are used
again when that data and seed come back.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from sweep.checking import forms
from sweep.checking.answer_files import read_checked, read_fixes
from sweep.checking.answers import Answers, as_series
from sweep.checking.class_names import NO_CLASS, class_meant
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.own_types import in_own_type
from sweep.checking.request import FOLDS, USUAL_SAMPLE, Request, Round
from sweep.checking.review_files import ReviewFiles
from sweep.checking.samples import draw_for
from sweep.errors import BadInput
from sweep.progress import Progress
from sweep.results.cells import Results
from sweep.running.workspace import Workspace
from sweep.store.folder import Folder, require_outside
from sweep.store.records import Record
from sweep.tracking.mirror import Mirror
from sweep.tracking.run import Conclusion


@dataclass(frozen=True)
class Checking:
    """The data, and all that a person has said about it."""

    data: LabelledFile
    answers: Answers
    files: ReviewFiles
    frame: pd.DataFrame | None  # if the data was given as one
    continues: bool  # the folder's last round had these rows and this seed

    @property
    def folds(self) -> int:
        return min(FOLDS, self.data.usable["hash"].nunique())

    @property
    def classes(self) -> tuple[str, ...]:
        return self.answers.classes(self.data)

    @cached_property
    def truth(self) -> pd.Series | None:
        """The true labels of the random sample, which are missing where a row was skipped."""
        return self.answers.checked_rows(self.data)

    @cached_property
    def changes(self) -> pd.Series:
        return self.answers.changes(self.data)

    @cached_property
    def by_person(self) -> pd.Series:
        """Every label that a person gave, also in an earlier repair. Missing if no class fits."""
        labels = as_series(self.data.labels[self.data.answered].to_dict() | self.answers.latest)
        labels = labels[self.data.index["has_text"][labels.index].to_numpy()].sort_index()
        return labels if NO_CLASS in self.classes else labels.mask(labels == NO_CLASS)

    def give_sample(self) -> None:
        """Write the sample's forms. A longer one has the answers that are not yet handed in too."""

        def so_far() -> dict[int, str]:
            answers, path = self.answers, self.files.earlier("check.csv")
            typed: dict[int, str] = {}
            if self.continues and path:
                with suppress(BadInput):  # an unreadable file stays beside the new one
                    found, rows = read_checked(path, self.data, answers, answers.sample, [])
                    typed = rows if found.draw == answers.draw else {}
            return typed | answers.checked

        forms.give_sample(self.files, self.data, self.answers, so_far)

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
            return in_own_type(labels, self.data.own_labels)
        return in_own_type(labels, self.frame.iloc[:, names.index(self.data.columns.label)])


@contextmanager
def round_of_checking(
    request: Request, workspace: Workspace, *own_files: str
) -> Iterator[Checking]:
    """Read the data, lock the folder, and add the files of answers to those that it keeps."""
    folder, progress, entry = workspace.folder, workspace.progress, request.entry
    progress.stage(f"Reading {entry.name}")
    require_outside(folder.path, file := Path(entry.path or ""))
    data = LabelledFile.read(entry)
    progress.notes(entry.name, data.notes)
    with folder.claimed(*own_files):
        answers = gather_answers(data, request.round, folder, progress)
        continues = answers.continues(folder_answers(folder))
        keep_answers(answers, folder)
        files = ReviewFiles(folder, [file, *request.round.files])
        yield Checking(data, answers, files, request.frame, continues)


def publish(
    results: Results,
    findings: Record,
    conclude: Callable[[Results, Folder], Conclusion],
    workspace: Workspace,
    mirror: Mirror,
) -> None:
    """Keep the findings with their plan, write the report from them, and update MLflow."""
    results = replace(results, plan=results.plan.answering(results.plan.question, findings))
    workspace.folder.adopt(results.plan)
    conclusion = conclude(results, workspace.folder)
    workspace.progress.stage("Updating MLflow")
    mirror.finish(results, conclusion)


def folder_answers(folder: Folder) -> Answers | None:
    try:
        stored = folder.stored_answers()
        return Answers(**stored) if stored else None
    except (ValueError, TypeError):
        raise _damaged(folder.answers) from None


def gather_answers(data: LabelledFile, given: Round, folder: Folder, progress: Progress) -> Answers:
    """Add this round's answers to the folder's. This writes nothing.

    The seed and the sample are by default the folder's. Call `keep_answers` in the claimed folder.
    """
    current = folder_answers(folder)
    if current and not current.texts:
        current = current.model_copy(update={"texts": data.texts_key})
    if current and current.data != data.corpus.train.key and given.files:
        raise BadInput(
            f"The texts or labels of {data.name} are not those that {folder.path.name} was "
            "made from. Give that file and its columns again, with corrections as --fixes. To "
            "start anew on this one, leave out --checked and --fixes."
        )
    notes: list[str] = []
    if (seed := given.seed) is None:
        seed = current.seed if current else 0
    answers = _earlier(current, data, folder, seed, notes)
    new_classes = _declared(answers, data, given.new_classes)
    answers = answers.model_copy(update={"new_classes": new_classes})
    sample = max(given.sample or 0, answers.sample) or USUAL_SAMPLE
    of_sample: dict[int, str] = {}
    if given.checked:
        answers, of_sample = read_checked(given.checked, data, answers, sample, notes)
    chosen = read_fixes(given.fixes, data, answers, notes) if given.fixes else {}
    order = data.order(answers.seed, answers.draw)
    sample = max(sample, order.get_indexer(list(of_sample)).max(initial=0) + 1)
    answers = answers.with_round(of_sample, chosen, notes)
    if earlier := len(answers.latest.keys() - {*of_sample, *chosen}):
        notes.append(f"answers kept from earlier rounds in {folder.answers.name}: {earlier:,}")
    progress.notes(data.name, notes)
    return answers.model_copy(update={"sample": int(min(sample, len(order)))})


def keep_answers(answers: Answers, folder: Folder) -> None:
    """Make these the folder's answers. Any that they do not build on are set aside first."""
    old = _read(folder.answers)
    if old and old.latest and _subject(old) != _subject(answers):
        folder.write(_set_aside(folder, *_subject(old)), old.model_dump_json(indent=1))
    folder.write(folder.answers, answers.model_dump_json(indent=1))


def _earlier(
    current: Answers | None, data: LabelledFile, folder: Folder, seed: int, notes: list[str]
) -> Answers:
    """Find the answers that hold for this data and seed."""
    blank = Answers(
        data=data.corpus.train.key,
        texts=data.texts_key,
        seed=seed,
        draw=draw_for(data, current),
        sample=0,
    )
    if current and _subject(current) == _subject(blank):
        return current
    if current and current.latest:
        aside = _set_aside(folder, *_subject(current)).name
        notes.append(
            f"your earlier answers were for other rows or another seed, and move to {aside}"
        )
    if found := _read(_set_aside(folder, *_subject(blank))):
        blank = found
    if not current or current.data != blank.data:
        return blank
    # The labelled rows are the same, so their fixes hold. So does the sample, with the same seed.
    rows = data.labels.index if current.texts == blank.texts else data.usable.index
    fixes = {row: current.latest[row] for row in current.fixes if row in rows}
    kept = {"new_classes": current.new_classes}
    if current.seed == seed:
        blank = blank.with_round(current.checked, {}, [])
        sample = {"draw": current.draw, "sample": current.sample}
        return blank.with_round({}, fixes, []).model_copy(update=kept | sample)
    return blank.with_round({}, fixes, []).model_copy(update=kept)


def _declared(answers: Answers, data: LabelledFile, names: Sequence[str]) -> tuple[str, ...]:
    """Add new classes, and refuse one that is only another spelling of a class."""
    classes = list(answers.classes(data))
    for name in (each.strip() for each in names if each.strip() not in classes):
        if not name or name == NO_CLASS:
            raise BadInput(f'"{name}" cannot be the name of a new class.')
        if known := class_meant(name, (*classes, NO_CLASS)):
            raise BadInput(f'The new class "{name}" is another spelling of "{known}". Use that.')
        classes.append(name)
    return tuple(classes[len(data.corpus.classes) :])


def _subject(answers: Answers) -> tuple[str, str, int]:
    return answers.data, answers.texts, answers.seed


def _set_aside(folder: Folder, data: str, texts: str, seed: int) -> Path:
    return folder.answers.with_stem(f"answers-{data[:8]}{texts[:4]}-seed-{seed}")


def _read(path: Path) -> Answers | None:
    try:
        return Answers.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise _damaged(path) from None


def _damaged(path: Path) -> BadInput:
    return BadInput(
        f"{path} is damaged. It holds the answers of your earlier rounds. Restore it, or move "
        "it away and give each round's files again as --checked and --fixes."
    )
