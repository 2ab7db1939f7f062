"""Recognise the export of Label Studio, Argilla, Prodigy or doccano, and find the answers in it.

A model's predictions and suggestions are never taken for answers.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

from sweep.data.formats.data_file import DataFile, column_key
from sweep.data.labelling.lists import as_list
from sweep.wording import quoted

Record = dict[str, str | None]

_LABEL_STUDIOS_OWN = (
    "id",
    "annotation_id",
    "annotator",
    "created_at",
    "updated_at",
    "lead_time",
    "agreement",
)
_LABEL_STUDIOS_KINDS = ("choices", "taxonomy", "rating", "number")
_LABEL_STUDIOS_STATES = {"skipped": "cancelled", "rejected": "turned down in review"}
_ARGILLAS_ANSWERS = re.compile(r"(.+)\.responses|responses\.([^.]+)")
_ARGILLAS_OWN = re.compile(r"(^|\.)(response|suggestion)s?\.|[.-](response|suggestion)s?($|-)")
_ONLY_IN_ARGILLA = re.compile(r"_server_id|.+\.suggestion|suggestions\..+\.value")
_ARGILLAS_STATES = {
    "draft": "left as a draft",
    "edited": "left as a draft",
    "discarded": "discarded",
    "pending": "not completed",
    "default": "not completed",
}
_PRODIGYS_ANSWERS = {"accept": "given", "reject": "rejected", "ignore": "ignored"}
_UNKNOWN = "neither accepted, rejected nor ignored"


class Answer(NamedTuple):
    """What one person said of one item."""

    labels: list[Any]
    state: str = "given"  # or else why it does not count, such as "rejected" or "cancelled"
    person: str = ""  # if the answer itself names one


@dataclass(frozen=True)
class Question:
    """Something that people were asked of each item, whose answers can be the labels."""

    name: str
    columns: tuple[str, ...]  # that `answers` reads, with the one that holds the labels first
    answers: Callable[[Record], Iterator[Answer]]


@dataclass(frozen=True)
class Export:
    """How a labelling tool has laid out its export."""

    tool: str
    questions: tuple[Question, ...] = ()  # none where the answers are in an ordinary column
    item: str | None = None  # the column by which several people's rows for one item are known
    own_columns: tuple[str, ...] = ()  # the tool's records, which are neither text nor label
    prefix: str = ""  # that the tool puts before the names of the user's columns
    annotation: str | None = None  # a column that is empty in the rows that nobody annotated
    person: str | None = None  # the column that says whose answers a row holds


def export_of(file: DataFile) -> Export | None:
    """Tell from its columns which tool wrote a file. Gives None for an ordinary file."""
    recognisers = (_label_studio, _label_studio_table, _argilla, _older_argilla, _prodigy, _doccano)
    return next(filter(None, (recognise(file) for recognise in recognisers)), None)


def _label_studio(file: DataFile) -> Export | None:
    """In Label Studio's JSON, a task has `data`, and `annotations` that list the choices made."""
    column = "completions" if "completions" in file.columns else "annotations"  # before version 1
    if column not in file.columns or not any(x.startswith("data.") for x in file.columns):
        return None

    def annotations(record: Record) -> list[dict[str, Any]]:
        return [each for each in as_list(record[column]) if isinstance(each, dict)]

    def choices(annotation: dict[str, Any]) -> dict[str, list[Any]]:
        return {
            str(each.get("from_name")): label_studio_labels(each["value"])
            for each in as_list(annotation.get("result"))
            if isinstance(each, dict)
            and each.get("type") in _LABEL_STUDIOS_KINDS
            and isinstance(each.get("value"), dict)
        }

    def question(name: str) -> Question:
        def answers(record: Record) -> Iterator[Answer]:
            every = annotations(record)
            for each in [x for x in every if x.get("ground_truth")] or every:
                state = _LABEL_STUDIOS_STATES.get(str(each.get("last_action")), "given")
                state = "cancelled" if each.get("was_cancelled") else state
                yield Answer(choices(each).get(name, []), state, _name(each.get("completed_by")))

        return Question(name, (column,), answers)

    names = {
        name: None
        for record in records_of(file, [column])
        for annotation in annotations(record)
        for name in choices(annotation)
    }
    if not names:
        file.notes.add("the annotations hold no choice or rating, so no label comes from them")
    own = tuple(name for name in file.columns if not name.startswith("data."))
    questions = tuple(map(question, names))
    return Export("Label Studio", questions, own_columns=own, prefix="data.") if names else None


def label_studio_labels(value: dict[str, Any]) -> list[Any]:
    """Give the labels in the value of one result. A path in a taxonomy is one label."""
    labels = (x for kind in _LABEL_STUDIOS_KINDS for x in as_list(value.get(kind)))
    return [" / ".join(map(str, x)) if isinstance(x, list) else x for x in labels]


def _label_studio_table(file: DataFile) -> Export | None:
    """Label Studio's CSV and JSON-MIN have a row for each annotation."""
    if not {"id", "annotation_id", "annotator"} <= {*file.columns}:
        return None
    own = _LABEL_STUDIOS_OWN
    return Export("Label Studio", (), "id", own, annotation="annotation_id", person="annotator")


def _argilla(file: DataFile) -> Export | None:
    """A question's answers are in `NAME.responses` if flattened, and `responses.NAME` if nested.

    Argilla 1 puts them in `NAME`, beside `NAME-suggestion`.
    """
    questions, is_argilla = [], any(map(_ONLY_IN_ARGILLA.fullmatch, file.columns))
    for column in file.columns:
        if column in file.nested and any(
            x.startswith(f"{column}-suggestion") for x in file.columns
        ):
            questions.append(_argilla_question(file, column, column))
        elif (found := _ARGILLAS_ANSWERS.fullmatch(column)) and (
            is_argilla
            or column in file.nested
            or {f"{column}.status", f"{column}.users", found[2]} & {*file.columns}
        ):
            questions.append(_argilla_question(file, found[1] or found[2], column))
    own = (*filter(_ARGILLAS_OWN.search, file.columns), "status")
    export = Export("Argilla", tuple(questions), own_columns=own, prefix="fields.")
    return export if questions or is_argilla else None


def _argilla_question(file: DataFile, name: str, column: str) -> Question:
    status, users = f"{column}.status", f"{column}.users"

    def answers(record: Record) -> Iterator[Answer]:
        lists = (as_list(record.get(each)) for each in (column, status, users))
        for each, state, user in zip_longest(*lists):
            value = each
            if isinstance(each, dict):
                value, state, user = each.get("value"), each.get("status"), each.get("user_id")
            labels = value if isinstance(value, list) else [value]
            # `to_json` drops a response's own status, so the record's has to speak for it.
            state = state or record.get("status")
            yield Answer(labels, _ARGILLAS_STATES.get(str(state).lower(), "given"), _name(user))

    others = (each for each in (status, users, "status") if each in file.columns)
    return Question(name, (column, *others), answers)


def _name(person: Any) -> str:
    """A person is given as an id, or as an object with an id and perhaps an address."""
    if isinstance(person, dict):
        person = person.get("email") or person.get("id")
    return "" if person is None else str(person)


def _older_argilla(file: DataFile) -> Export | None:
    """Argilla 1's records for text classification have one `annotation`, and its `status`."""
    if not {"annotation", "annotation_agent", "status"} <= {*file.columns}:
        return None

    def answers(record: Record) -> Iterator[Answer]:
        label, state = record["annotation"], str(record["status"]).lower()
        labels = as_list(label) if "annotation" in file.nested else [label]
        yield Answer(labels, _ARGILLAS_STATES.get(state, "given"))

    question = Question("annotation", ("annotation", "status"), answers)
    return Export("Argilla", (question,), prefix="inputs.")


def _prodigy(file: DataFile) -> Export | None:
    """Prodigy's `answer` accepts or rejects the choices in `accept`, or else the `label` shown."""
    asked = "accept" if "accept" in file.columns else "label"
    if not {"answer", asked} <= {*file.columns}:
        return None
    states, shown = Counter[str](), set()
    for record in records_of(file, ["answer", asked]):
        if record["answer"]:
            states[_prodigy_state(record["answer"])] += 1
            shown.add(record[asked])
    if states[_UNKNOWN] >= states.total() / 2 or not (shown := shown - {None}):
        return None

    def answers(record: Record) -> Iterator[Answer]:
        if not record["answer"]:
            return
        state = _prodigy_state(record["answer"])
        if asked == "label" and len(shown) == 1 and state == "rejected":
            opposite = f"not {record['label']}"
            file.notes.add(f"one label only was offered, so a rejection is {quoted(opposite)}")
            yield Answer([opposite])
        else:
            # Merged datasets mix both kinds of task. Only a task with choices has `accept`.
            yield Answer(as_list(record[asked] or record.get("label")), state)

    item = "_input_hash" if "_input_hash" in file.columns else None
    columns = (*(name for name in ("accept", "label") if name in file.columns), "answer")
    person = next((x for x in ("_annotator_id", "_session_id") if x in file.columns), None)
    return Export("Prodigy", (Question(asked, columns, answers),), item, person=person)


def _prodigy_state(answer: str) -> str:
    return _PRODIGYS_ANSWERS.get(column_key(answer), _UNKNOWN)


def _doccano(file: DataFile) -> Export | None:
    """doccano writes a file for each person, with the same ids and texts in each.

    Its older versions write no `Comments`, so only those repeats tell them from ordinary shards.
    """
    columns = {*file.columns}
    text = next((name for name in ("text", "data") if name in columns), None)
    if not (text and columns >= {"id", "label"}):
        return None
    is_doccano = "Comments" in columns or (file.overlapping and _repeats_items(file, ["id", text]))
    return Export("doccano", item="id", own_columns=("id", "Comments")) if is_doccano else None


def _repeats_items(file: DataFile, key: list[str]) -> bool:
    """Whether most rows agree with another row in these columns."""
    counts = Counter(hash(tuple(record.values())) for record in records_of(file, key))
    return sum(count for count in counts.values() if count > 1) > counts.total() / 2


def records_of(file: DataFile, columns: list[str]) -> Iterator[Record]:
    """Read these columns as text, one row at a time."""
    for table in file.strings(columns):
        yield from table.to_pylist()
