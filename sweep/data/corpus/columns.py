"""Decide which of a file's columns holds the text, which the label, and so on."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from statistics import fmean

from sweep.data.catalogue.locations import datasets_at_hand
from sweep.data.corpus.labels import with_plain_labels
from sweep.data.corpus.votes import Votes
from sweep.data.formats.data_file import DataFile, ReadOptions, column_key, how_to_give
from sweep.data.formats.huggingface import cached_files_of, open_from_hub
from sweep.data.formats.opening import files_at, open_file
from sweep.data.labelling.ballots import Ballots, column_as_question
from sweep.data.labelling.tools import Export, Question, export_of, records_of
from sweep.errors import BadInput
from sweep.study.datasets import TableEntry
from sweep.wording import first_few, quoted

_NO_TOOL = Export(tool="")
USUAL_NAMES = {
    "text": ("text", "body", "content", "message", "review", "description", "comment", "sentence"),
    "label": ("label", "class", "category", "target", "topic", "intent", "sentiment", "labels"),
}
_SAMPLED_IN_A_BATCH = 500
_DATE = re.compile(r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}")
_ID = re.compile(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$")
_NO_SOURCES = ("text", "id", "split", "truelabel")  # which no pattern takes
_USUAL_QUESTIONS = (*USUAL_NAMES["label"], "choice", "choices", "taxonomy", "rating")


@dataclass(frozen=True)
class Columns:
    """An opened file, and the role of each column that is used."""

    file: DataFile  # whose label column holds one label or none in each row
    text: tuple[str, ...]
    label: str | None
    others: dict[str, str]  # by role: true_label, id, split, split_by_date, split_by_group
    votes: Votes | None = None  # if the labels were elected

    @classmethod
    def of(cls, entry: TableEntry, *, labelled: bool, break_ties: bool = False) -> "Columns":
        """Open a file and choose its columns. Raises `BadInput` if the choice is not obvious.

        With `labelled` false, the file need not have labels. A label column is then taken only if
        the user has named it, or if it is called `label`. Where votes tie, a row has no label
        unless `break_ties` is true.
        """
        file = open_entry(entry)
        if not file.columns:
            raise BadInput(f"{file.name} is empty.")
        export, guesser = export_of(file) or _NO_TOOL, _Guesser(file)
        if labelled and file.overlapping and not (export.item or entry.annotator):
            raise BadInput(
                f"Texts of {first_few(list(file.overlapping))} are in other files of {file.name} "
                "too, and would be read twice. Give the one file that is right, or leave each row "
                "in one file only."
            )

        def named(wanted: str, role: str) -> str:
            """A number will do where a column has no name."""
            for name in (wanted, export.prefix + wanted, f"column {wanted}"):
                if found := file.find(name, lists_too=role.endswith("label")):
                    return found
            likely = get_close_matches(wanted, file.columns) or guesser.suited(role, ())
            raise BadInput(f'{file.name} has no column "{wanted}". {_advice(file, role, likely)}')

        others = {role: named(name, role) for role, name in entry.other_columns.items()}
        if split := file.find("split") or file.find(f"{export.prefix}split"):
            others["split"] = split
        if entry.annotator:
            export = replace(export, person=named(entry.annotator, "annotator"))
        needs_label = bool(labelled or entry.label or entry.label_map or entry.annotator)
        wanted = entry.label_columns
        is_one = needs_label and len(wanted) < 2
        question = _question(file, export, next(iter(wanted), None)) if is_one else None
        reserved = (*_NO_SOURCES, *(entry.text or ()), *others.values(), export.person or "")
        names = [] if question else [y for x in wanted for y in _matching(file, x, reserved)]
        sources = [*dict.fromkeys(named(name, "label") for name in names)]
        label = question.name if question else next(iter(sources), None)
        if question and question.name in {*file.columns} - {*question.columns, *file.nested}:
            question = None  # the answers have been settled in that column, as in cleaned.csv

        taken = {label, *sources, *others.values(), *export.own_columns, export.person}
        text = tuple(named(name, "text") for name in entry.text or ())
        text = text or (
            (export.prefix and file.find(f"{export.prefix}text")) or guesser.guess("text", taken),
        )
        for name in {label, *sources} & {*text}:
            raise BadInput(f'{file.name}: "{name}" cannot be both text and label.')
        if entry.annotator and (len(sources) > 1 or export.person in (label, *text)):
            raise BadInput("--annotator names who voted. Give one other column as --label.")

        votes, label_map = None, entry.label_map or {}
        if needs_label:
            if export.annotation and not label:
                label = _annotated_column(file, export, guesser, {*taken, *text})
            label = label or guesser.guess("label", {*taken, *text})
            if entry.annotator and not export.tool:
                ids = others.get("id") or likely_id(file, {*taken, *text})
                export = replace(export, item=ids if ids and _is_item(file, ids, text) else None)
            if (export.item or entry.annotator) and not export.questions:
                question = column_as_question(file, label)
            ballots = Ballots.of_columns(file, sources) if len(sources) > 1 else None
            if question and not ballots:
                # Joined exports may use one id for different texts, so the text is in the key.
                item = [*filter(None, [export.item]), *text] * bool(export.item or entry.annotator)
                ballots = Ballots.of_answers(file, export, question, item)
            if ballots:
                file, votes = Votes.elect(file, ballots, text, label_map, break_ties)
                label = ballots.column
            else:
                file = with_plain_labels(file, label, label_map)
            if (true := others.get("true_label", label)) != label:
                file = with_plain_labels(file, true, label_map)
            if entry.annotator and not export.tool:  # an item's row is no longer one person's
                file = replace(file, columns=tuple(x for x in file.columns if x != export.person))
        elif "label" not in {*map(column_key, (*file.nested, *text))}:
            label = file.find("label")
        if others.get("split") in (*text, label):
            others.pop("split", None)
        return cls(file, text, label, others, votes)

    @property
    def notes(self) -> tuple[str, ...]:
        """Say what was chosen and left out. This is complete once the whole file has been read."""
        roles = {
            "text": " and ".join(map(quoted, self.text)),
            "label": self.label
            and not (self.votes and self.votes.in_columns)
            and quoted(self.label),
        }
        roles |= {role.replace("_", " "): quoted(name) for role, name in self.others.items()}
        taken = ", ".join(f"{names} for the {role}" for role, names in roles.items() if names)
        return (f"took the column {taken}", *self.file.notes)


def likely_id(file: DataFile, taken: Collection[str | None]) -> str | None:
    """Find the column "id", or else the first like "ticket_id"."""
    likely = [x for x in file.columns if x not in {*taken, *file.nested} and _ID.search(x.strip())]
    return min(likely, key=lambda name: len(name.strip()) > len("id"), default=None)


def _is_item(file: DataFile, ids: str, text: Sequence[str]) -> bool:
    """Whether these are the ids of items, and neither of single votes nor of larger groups."""
    pairs, rows = set(), 0
    for record in records_of(file, [ids, *text]):
        pairs.add((record[ids], hash(tuple(record.values()))))
        rows += 1
    return len(pairs) < min(rows, 2 * len({each for each, _ in pairs}))


def _matching(file: DataFile, name: str, reserved: Collection[str]) -> list[str]:
    """Give the columns that a pattern such as by_* stands for. Any other name stays as it is."""
    if "*" not in name or column_key(name) in map(column_key, file.columns):
        return [name]
    pattern = re.compile(".*".join(map(re.escape, name.split("*"))), re.IGNORECASE | re.DOTALL)
    barred = {*map(column_key, reserved)}
    found = [
        x for x in file.columns if pattern.fullmatch(x.strip()) and column_key(x) not in barred
    ]
    return found or [name]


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
            f"Choose one: for example, {how_to_give(label=(usual or questions)[0].name)}."
        )
    return next(iter(usual or questions), None)


def open_entry(entry: TableEntry) -> DataFile:
    """Open the entry's table, with the entry's options for reading it."""
    if entry.huggingface:
        return open_from_hub(entry.huggingface, entry.subset)
    labels = entry.label_columns or USUAL_NAMES["label"]
    names = (*(entry.text or USUAL_NAMES["text"]), *labels)
    options = ReadOptions(
        entry.encoding, entry.header_row, entry.sheet, names, entry.separator, entry.quote
    )
    return open_file(_path(entry), options)


def files_of_entry(entry: TableEntry) -> list[Path]:
    """List the files that the entry's rows come from."""
    if entry.huggingface:
        return cached_files_of(entry.huggingface, entry.subset)
    return files_at(_path(entry))


def _path(entry: TableEntry) -> Path:
    return Path(entry.path) if entry.path else datasets_at_hand()[entry.origin]


class _Guesser:
    """Guesses a column's role from its name and from a sample of its values."""

    def __init__(self, file: DataFile) -> None:
        self._file = file

    def guess(self, role: str, taken: Collection[str | None]) -> str:
        """Give the column that is called `role`, or else the only one that suits it.

        Of several that suit, the only one with a usual name is taken.
        """
        file = self._file
        if (plain := file.find(role, lists_too=role == "label")) and plain not in taken:
            return plain
        suited = self.suited(role, taken)
        free = suited or [name for name in self._samples if name not in taken]
        usual = [name for name in free if column_key(name) in USUAL_NAMES[role]]
        lists = [name for name in sorted(file.nested) if column_key(name) in USUAL_NAMES[role]]
        for candidates in (usual, suited, lists[:1]):
            if len(candidates) == 1:
                return file.find(candidates[0], lists_too=role == "label") or ""
        advice = _advice(file, role, usual or suited)
        raise BadInput(f"Cannot tell which column of {file.name} is the {role}. {advice}")

    def suited(self, role: str, taken: Collection[str | None]) -> list[str]:
        """List the columns whose values suit a text or a label, with the likeliest first."""
        free = {name: values for name, values in self._samples.items() if name not in taken}
        if role == "text":
            prose = [name for name in free if _is_prose(free[name])]
            return sorted(prose, key=lambda name: -sum(map(len, free[name])))
        classes = [name for name in free if role == "label" and _is_classes(free[name])]
        # A label is filled in most rows, and has fewer values than a source or an author has.
        return sorted(classes, key=lambda name: len(set(free[name])) / len(free[name]))

    @cached_property
    def _samples(self) -> dict[str, list[str]]:
        """Take filled values from all through the file, since it may be sorted by class."""
        file = self._file
        samples: dict[str, list[str]] = {x: [] for x in file.columns if x not in file.nested}
        for table in file.strings(list(samples)):
            step = len(table) // _SAMPLED_IN_A_BATCH + 1
            for name, values in samples.items():
                values += [x[:200] for x in table[name][::step].to_pylist() if x and x.strip()]
        return samples


def _advice(file: DataFile, role: str, likely: list[str]) -> str:
    """List the file's columns, and show how to give this role to the likeliest."""
    how = f"Name the right one with --{role.replace('_', '-')} (in a study, {role}:)."
    if likely:
        number = likely[0].removeprefix("column ")
        name = number if number.isdigit() and number not in file.columns else likely[0]
        how = f"If it is {quoted(likely[0])}, {how_to_give(**{role: name})}."
    listed = ", ".join(name[:40] for name in file.columns)[:500]
    return f"Its columns: {listed}. {how} If those are not its header, see --header-row."


def _is_prose(values: list[str]) -> bool:
    def is_phrase(value: str) -> bool:
        words = len(value.split()) if value.isascii() else len(value) / 3  # Chinese has no spaces
        return words >= 3 and sum(map(str.isalpha, value)) > len(value) / 2

    return (
        bool(values) and fmean(map(is_phrase, values)) > 0.5 and len(set(values)) > len(values) / 5
    )


def _is_classes(values: list[str]) -> bool:
    return 2 <= len(set(values)) <= len(values) / 2 and not all(map(_DATE.match, values))


def _annotated_column(
    file: DataFile, export: Export, guesser: _Guesser, taken: Collection[str | None]
) -> str:
    """Give the column of people's answers. Raises `BadInput` if it could as well be another."""
    suited = {*guesser.suited("label", ()), *file.nested} - {"given_label"}  # which `repair` adds
    candidates = [
        name
        for name in file.columns
        if name not in taken and (name in suited or column_key(name) in _USUAL_QUESTIONS)
    ]
    imported, disputed = _evidence(file, export, candidates)
    possible = [x for x in candidates if x in (disputed or {*candidates} - imported)]
    if not possible:
        label = guesser.guess("label", taken)
        if label in imported:
            file.notes.add(f"{quoted(label)} is filled in rows that nobody annotated, and is kept")
        return label
    likely = [name for name in possible if column_key(name) in _USUAL_QUESTIONS] or possible
    if len(likely) > 1:
        raise BadInput(
            f"{file.name} does not show which of {first_few(likely, 20)} people filled in, and "
            f"which was imported into {export.tool}. Choose one: for example, "
            f"{how_to_give(label=likely[0])}."
        )
    if others := [name for name in possible if name not in likely]:
        file.notes.add(
            f"the export does not show whether people filled in {quoted(likely[0])} or "
            f"{first_few(others)}. To take the other, {how_to_give(label=others[0])}"
        )
    if passed_over := sorted(x for x in imported if column_key(x) in _USUAL_QUESTIONS):
        file.notes.add(
            f"took {first_few(passed_over)} to be imported: rows that nobody annotated have it"
        )
    return likely[0]


def _evidence(file: DataFile, export: Export, columns: list[str]) -> tuple[set[str], set[str]]:
    """Give the columns that are filled without an annotation, and those that differ in an item."""
    assert export.item
    assert export.annotation
    imported, disputed = set[str](), set[str]()
    first_values: dict[str | None, dict[str, str | None]] = {}
    for record in records_of(file, [export.item, export.annotation, *columns]):
        if not record[export.annotation]:
            imported.update(name for name in columns if record[name])
        elif record[export.item]:
            first = first_values.setdefault(record[export.item], record)
            disputed.update(name for name in columns if record[name] != first[name])
    return imported, disputed - imported
