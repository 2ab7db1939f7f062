"""Count people's answers, so that each item has one row and at most one label."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from sweep.data.formats.data_file import DataFile
from sweep.data.labelling.lists import as_list, is_printed_list, only_label
from sweep.data.labelling.tools import (
    Answer,
    Export,
    Question,
    Record,
    label_studio_labels,
    records_of,
)
from sweep.errors import BadInput
from sweep.wording import counted

# Label Studio's tables hold any answer but a single choice as JSON.
_RESULTS = re.compile(r'\[?\{"(choices|taxonomy|rating|number)": ')


class _Vote(NamedTuple):
    label: str | None
    state: str  # as in `Answer`


def column_as_question(file: DataFile, column: str) -> Question:
    """Treat an ordinary column as a question, for a tool that writes a row for each answer."""
    several = f"{column}.choices"  # where Label Studio puts more than one choice

    def answers(record: Record) -> Iterator[Answer]:
        if value := record[column] or record.get(several):
            if _RESULTS.match(value):
                results = as_list(value if value[0] == "[" else f"[{value}]")
                yield Answer(
                    [
                        x
                        for each in results
                        if isinstance(each, dict)
                        for x in label_studio_labels(each)
                    ]
                )
            else:
                is_list = column in file.nested or not record[column] or is_printed_list(value)
                yield Answer(as_list(value) if is_list else [value])

    return Question(column, (column, several) if several in file.columns else (column,), answers)


def with_answers(
    file: DataFile, export: Export, question: Question, text: Sequence[str]
) -> DataFile:
    """Give the file with one row for each item, and its label in the column `question.name`.

    An item keeps its first row. It has no label unless one has more votes than any other.
    """
    rows, votes = _votes_by_first_row(file, export, question, text)
    outcomes = {row: _outcome(each) for row, each in votes.items()}
    report = list(_report(export.tool, rows, Counter(why for _, why in outcomes.values())))
    if rows and not any(label for label, _ in outcomes.values()):
        raise BadInput(f"{file.name} has no answer that counts. We {', and '.join(report)}.")
    file.notes.add(*report)
    kept = pa.array([row in outcomes for row in range(rows)], pa.bool_())
    labels = pa.array([outcomes.get(row, [None])[0] for row in range(rows)], pa.large_string())

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        start = 0
        for table in file.batches([x for x in columns if x != question.name] or question.columns):
            own = labels.slice(start, len(table))
            arrays = [own if name == question.name else table[name] for name in columns]
            yield pa.table(arrays, names=list(columns)).filter(kept.slice(start, len(table)))
            start += len(table)

    columns = file.columns if question.name in file.columns else (*file.columns, question.name)
    return replace(file, columns=columns, _read=read, nested=file.nested - {question.name})


def _votes_by_first_row(
    file: DataFile, export: Export, question: Question, text: Sequence[str]
) -> tuple[int, dict[int, list[_Vote]]]:
    """Give the number of rows, and each item's votes under the number of its first row."""
    # Joined exports may use one id for different texts, so the text is part of an item's key.
    key_columns = [export.item, *text] if export.item else []
    first_rows: dict[Hashable, int] = {}
    votes: dict[int, list[_Vote]] = {}
    rows = 0
    for record in records_of(file, [*question.columns, *key_columns]):
        has_id = export.item and record[export.item]
        key = tuple(record[column] for column in key_columns) if has_id else rows
        of_item = votes.setdefault(first_rows.setdefault(key, rows), [])
        for labels, state in question.answers(record):
            counts = state in ("given", "rejected")
            of_item.append(
                _Vote(only_label(labels, question.name, file.name) if counts else None, state)
            )
        rows += 1
    return rows, votes


def _outcome(votes: list[_Vote]) -> tuple[str | None, str]:
    """Give the label, and how it came about. Rejecting a label is a vote against it."""
    tally = Counter(label for label, state in votes if label and state == "given")
    if not tally:
        return None, next((state for _, state in votes if state != "given"), "not labelled")
    against = Counter(x for x, state in votes if x and x in tally and state == "rejected")
    if len(tally) == 1 and not against:
        return next(iter(tally)), "agreed"
    tally.subtract(against)
    (label, most), (_, runner_up) = [*tally.most_common(2), (None, 0)][:2]
    return (label, "majority") if most > max(runner_up, 0) else (None, "tie")


def _report(tool: str, rows: int, outcomes: Counter[str]) -> Iterator[str]:
    yield f"read this export of {tool}"
    if outcomes.total() < rows:
        yield f"joined {rows:,} rows of answers into {counted(outcomes.total(), 'item')}"
    if disputed := outcomes["majority"] + outcomes["tie"]:
        yield (
            f"people disagree on {counted(disputed, 'item')}: took the majority's label for "
            f"{outcomes['majority']:,}, and no label for {counted(outcomes['tie'], 'tie')}"
        )
    for why, count in outcomes.items():
        if why not in ("agreed", "majority", "tie"):
            verb = "was" if count == 1 else "were"
            yield f"took no label for {counted(count, 'item')} that {verb} {why}"
