"""Decide which of a file's columns holds the text, which the label, and so on."""

from dataclasses import dataclass

from sweep.data.corpus.annotated_column import annotated_column
from sweep.data.corpus.entry_files import open_entry
from sweep.data.corpus.guessing import USUAL_NAMES, ColumnGuesser, listed_columns, option_for
from sweep.data.corpus.label_values import with_plain_labels
from sweep.data.formats.data_file import DataFile, column_key
from sweep.data.labelling.tools import Export, Question, export_of
from sweep.data.labelling.votes import column_as_question, with_answers
from sweep.errors import BadInput
from sweep.study.datasets import TableEntry
from sweep.wording import first_few, quoted

_NO_TOOL = Export(tool="")


@dataclass(frozen=True)
class Columns:
    """An opened file, and the role of each column that is used."""

    file: DataFile  # whose label column holds one label or none in each row
    text: tuple[str, ...]
    label: str | None
    others: dict[str, str]  # by role: true_label, id, split, split_by_date, split_by_group

    @classmethod
    def of(cls, entry: TableEntry, *, labelled: bool) -> "Columns":
        """Open a file and choose its columns. Raises `BadInput` if the choice is not obvious.

        With `labelled` false, the file need not have labels. A label column is then taken only if
        the user has named it, or if it is called `label`.
        """
        file = open_entry(entry)
        if not file.columns:
            raise BadInput(f"{file.name} is empty.")
        export, guesser = export_of(file) or _NO_TOOL, ColumnGuesser(file)
        others = {role: _named(file, export, x, role) for role, x in entry.other_columns.items()}
        if split := file.find("split") or file.find(f"{export.prefix}split"):
            others["split"] = split
        needs_label = bool(labelled or entry.label or entry.label_map)
        question = _question(file, export, entry.label) if needs_label else None
        label = (
            question.name
            if question
            else entry.label and _named(file, export, entry.label, "label")
        )
        if question and question.name in {*file.columns} - {*question.columns, *file.nested}:
            question = None  # the answers have been settled in that column, as in cleaned.csv

        taken = {label, *others.values(), *export.own_columns}
        text = tuple(_named(file, export, name, "text") for name in entry.text or ())
        text = text or (
            (export.prefix and file.find(f"{export.prefix}text")) or guesser.guess("text", taken),
        )
        if label in text:
            raise BadInput(f'{file.name}: "{label}" cannot be both text and label.')

        if needs_label:
            if export.annotation and not label:
                label = annotated_column(file, export, guesser, {*taken, *text})
            label = label or guesser.guess("label", {*taken, *text})
            if export.item and not export.questions:
                question = column_as_question(file, label)
            if question:
                file = with_answers(file, export, question, text)
            for column in dict.fromkeys((label, others.get("true_label", label))):
                file = with_plain_labels(file, column, entry.label_map or {})
        elif "label" not in {*map(column_key, (*file.nested, *text))}:
            label = file.find("label")
        if others.get("split") in (*text, label):
            others.pop("split", None)
        return cls(file, text, label, others)

    @property
    def notes(self) -> tuple[str, ...]:
        """Say what was chosen and left out. This is complete once the whole file has been read."""
        roles = {
            "text": " and ".join(map(quoted, self.text)),
            "label": self.label and quoted(self.label),
        }
        roles |= {role.replace("_", " "): quoted(name) for role, name in self.others.items()}
        taken = ", ".join(f"{names} for the {role}" for role, names in roles.items() if names)
        return (f"took the column {taken}", *self.file.notes)


def _named(file: DataFile, export: Export, wanted: str, role: str) -> str:
    """Find the column that the user has named. A number will do where a column has no name."""
    for name in (wanted, export.prefix + wanted, f"column {wanted}"):
        if found := file.find(name, lists_too=role.endswith("label")):
            return found
    raise BadInput(
        f'{file.name} has no column "{wanted}". Its columns: {listed_columns(file)}. Name the '
        f"right one with {option_for(role)}. If those are not its header, see --header-row."
    )


def _question(file: DataFile, export: Export, wanted: str | None) -> Question | None:
    """Give the labelling tool's question whose answers are the labels, if it is one of those."""
    questions = export.questions
    if wanted:
        named = (
            x for x in questions if column_key(wanted) in map(column_key, (x.name, x.columns[0]))
        )
        return next(named, None)
    usual = [each for each in questions if column_key(each.name) in USUAL_NAMES["label"]]
    if len(questions) > 1 and len(usual) != 1:
        names = first_few([each.name for each in questions], 20)
        raise BadInput(
            f"{file.name} has answers to the questions {names}. "
            f"Choose one with {option_for('label')}."
        )
    return next(iter(usual or questions), None)
