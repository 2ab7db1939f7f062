"""Reading votes as they are laid out: in a column for each source, or as people's answers."""

import re
from array import array
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from sweep.data.formats.data_file import DataFile, column_key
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
from sweep.wording import counted, first_few, quoted

# Label Studio's tables hold any answer but a single choice as JSON.
_RESULTS = re.compile(r'\[?\{"(choices|taxonomy|rating|number)": ')
_WHOLE_NUMBER = re.compile(r"-?\d+\.0")
_WEIGHTS = {"given": 1, "rejected": -1}
_FEWEST_TO_JUDGE = 100  # values that occur once, before a column is taken for scores or texts


@dataclass(frozen=True)
class Ballots:
    """The votes of a file, before they are counted."""

    table: pd.DataFrame  # `row` of the item, `source` or "", `written`, and `weight`: 1 or -1
    first_rows: NDArray[np.int64]  # of each item, in the file
    column: str  # that is to hold the winners
    origin: str  # a column that holds votes
    in_columns: bool
    notes: tuple[str, ...]
    unanswered: tuple[str, ...] = ()  # notes on the items with no vote

    @classmethod
    def of_columns(cls, file: DataFile, sources: Sequence[str]) -> Self:
        """Read a column for each source. An empty cell is no vote."""
        batches: dict[str, list[pa.Array]] = {name: [] for name in sorted(sources)}
        for table in file.strings(sources):
            for name, chunks in batches.items():
                chunks += table[name].dictionary_encode().chunks
        columns = {name: _as_votes(file, name, batches.pop(name)) for name in list(batches)}
        rows = {name: np.flatnonzero(x.codes >= 0).astype(np.int32) for name, x in columns.items()}
        sizes = list(map(len, rows.values()))
        votes = {
            "row": np.concatenate(list(rows.values())),
            "source": pd.Categorical(list(rows)).repeat(sizes),
            "written": pd.api.types.union_categoricals([columns[x][rows[x]] for x in rows]),
            "weight": np.int8(1),
        }
        column, taken = "label", {*map(column_key, file.columns)}
        while column_key(column) in taken:
            column = f"final_{column}"
        notes = (f"took the vote of {counted(len(sources), 'source')}: {first_few([*sources])}",)
        origin = list(rows)[np.argmax(sizes)]
        items = np.arange(len(columns[origin]))
        return cls(pd.DataFrame(votes), items, column, origin, True, notes)

    @classmethod
    def of_answers(
        cls, file: DataFile, export: Export, question: Question, item: Sequence[str]
    ) -> Self:
        """Read the answers to a question. Rows that agree in the columns `item` are one item."""
        numbers: dict[Hashable, int] = {}
        sources: dict[str, int] = {}
        labels: dict[str, int] = {}
        states: dict[int, str] = {}
        first_rows, votes, rows = array("q"), array("i"), 0
        columns = [*question.columns, *item, *filter(None, [export.person])]
        for rows, record in enumerate(records_of(file, columns), 1):
            has_key = item and (not export.item or record[export.item])
            key = tuple(map(record.__getitem__, item)) if has_key else rows
            if (number := numbers.setdefault(key, len(numbers))) == len(first_rows):
                first_rows.append(rows - 1)
            for given, state, person in question.answers(record):
                if state != "given":
                    states.setdefault(number, state)
                if state in _WEIGHTS and (label := only_label(given, question.name, file.name)):
                    name = (record.get(export.person or "") or person).strip()
                    source = sources.setdefault(name, len(sources))
                    code = labels.setdefault(label, len(labels))
                    votes.extend((number, source, code, _WEIGHTS[state]))

        table = pd.DataFrame(
            np.reshape(votes, (-1, 4)), columns=["row", "source", "written", "weight"]
        )
        if not export.tool:  # a row that is there twice is one vote
            table = table[~table.duplicated() | (table["source"] == sources.get("", -1))]
        for name, names in (("source", sources), ("written", labels)):
            table[name] = pd.Categorical(pd.Series(list(names), dtype="str")).take(table[name])
        notes = [f"read this export of {export.tool}"] * bool(export.tool)
        if len(numbers) < rows:
            notes.append(f"joined {rows:,} rows of answers into {counted(len(numbers), 'item')}")
        silent = np.setdiff1d(np.arange(len(numbers)), table["row"][table["weight"] > 0])
        unanswered = (
            f"took no label for {counted(n, 'item')} that {'were' if n > 1 else 'was'} {why}"
            for why, n in Counter(states.get(x, "not labelled") for x in silent).items()
        )
        name, origin = question.name, question.columns[0]
        return cls(table, np.array(first_rows), name, origin, False, (*notes,), (*unanswered,))


def _as_votes(file: DataFile, name: str, chunks: list[pa.Array]) -> pd.Categorical:
    """Give a source's column, or refuse one that cannot hold labels."""
    kind = pa.dictionary(pa.int32(), pa.large_string())
    votes = pa.chunked_array(chunks, kind).to_pandas().array
    votes = votes.set_categories([x for x in votes.categories if x.strip()])
    names, counts = list(votes.categories), votes.value_counts()
    if (counts == 1).sum() > max(counts.sum() / 2, _FEWEST_TO_JUDGE):
        raise BadInput(
            f"The column {quoted(name)} of {file.name} has {len(names):,} different values, so it "
            "is no source of labels. Leave it out of --label."
        )
    # pandas saves a column of whole numbers as 1.0 and 2.0 if it has blanks, and else as 1 and 2.
    if all(map(_WHOLE_NUMBER.fullmatch, names)):
        names = [each.removesuffix(".0") for each in names]
    if name in file.nested:
        labels = [only_label(as_list(each), name, file.name) for each in names]
        return pd.Categorical(pd.Series(labels, dtype="str")).take(votes.codes, allow_fill=True)
    return votes.rename_categories(pd.Index(names, dtype="str"))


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
