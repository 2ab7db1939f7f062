"""Running steps over a table of documents, and measuring what they did."""

from collections.abc import Container, Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noise.buffers import buffers_of, count_characters, with_columns
from noise.context import Context
from noise.forms import as_written, composed
from noise.operation import ORIGINAL_LABEL, ORIGINAL_TEXT, Noised, Rate, Step, text_steps

COLUMNS = ("id", "text", "label", "true_label", "source_id")
CHANGED_CHARACTERS = "changed_characters"
"""The rate by which text noises can be compared: characters edited, over those before noise."""
_GIVEN_TEXT = "\0given"  # before it was composed


def as_documents(table: pa.Table) -> pa.Table:
    """`table` with `COLUMNS` first. Those it lacks, but for the text, follow from the others."""
    given = dict(zip(table.column_names, table.columns, strict=True))
    ids = given.get("id", pa.array(np.arange(len(table))))
    labels = _plain(given.get("label", pa.nulls(len(table), pa.large_string())))
    own = {
        "id": ids.cast(pa.int64()),
        "text": given["text"].cast(pa.large_string()),
        "label": labels,
        "true_label": given.get("true_label", labels).cast(labels.type),
        "source_id": given.get("source_id", ids).cast(pa.int64()),
    }
    return pa.table(own | {name: given[name] for name in given if name not in own})


def run_steps(documents: pa.Table, steps: Sequence[Step], seed: int, context: Context) -> Noised:
    """Apply the steps in order, and give the new rows with the rates that were measured."""
    texts = composed(given := documents["text"])
    table = with_columns(documents, text=texts).append_column(_GIVEN_TEXT, given)
    table = table.append_column(ORIGINAL_TEXT, texts)
    table = table.append_column(ORIGINAL_LABEL, documents["label"])
    rates: dict[str, Rate] = {}
    edits: list[int | None] = []
    for step in steps:
        level = float(step.level)  # for a level of `1`, Numba would compile the kernel again
        noised = step.operation.apply(table, level, step.draws(seed), context)
        table = noised.table
        rates |= {_free(name, step, rates): rate for name, rate in noised.rates.items()}
        if step.operation.changes == "text":
            edits.append(noised.edits)
    if edits and None not in edits:
        characters = count_characters(buffers_of(texts))
        rates[CHANGED_CHARACTERS] = Rate(sum(filter(None, edits)), characters)
    rates["changed_texts"] = _differing(table["text"], table[ORIGINAL_TEXT])
    known = len(table) - table["true_label"].null_count
    if known or table["label"].null_count == len(table):  # else nobody knows how many are wrong
        rates["wrong_labels"] = Rate(_differing(table["label"], table["true_label"]).hits, known)
    if texts is not given:
        written = as_written(table[_GIVEN_TEXT], table[ORIGINAL_TEXT], table["text"])
        table = with_columns(table, text=written)
    return Noised(table.drop_columns([_GIVEN_TEXT, ORIGINAL_TEXT, ORIGINAL_LABEL]), rates)


def asked_rates(steps: Sequence[Step]) -> dict[str, float]:
    """Give the value that each rate of `run_steps` should have."""
    rates: dict[str, float] = {}
    for step in steps:
        asked = step.operation.asked_rates(step.level)
        rates |= {_free(name, step, rates): rate for name, rate in asked.items()}
    return rates


def share_made(steps: Sequence[Step], rates: Mapping[str, float]) -> float | None:
    """Give the share of the promised noise that these steps really made, from their rates.

    It is about 1 where a kind works, and 0 where it can do nothing, as `keyboard` in Chinese. Of
    several steps, the weakest counts. It is None if they promise no rate and did change something.
    """
    # A step is judged by its best rate, since a short text may be hit and yet lose no whole word.
    shares, taken = [], set[str]()
    for step in steps:
        asked = step.operation.asked_rates(step.level)
        asked = {_free(name, step, taken): rate for name, rate in asked.items()}
        taken |= asked.keys()
        if asked:
            shares.append(max(rates.get(name, 0) / rate for name, rate in asked.items()))
    if shares:
        return min(*shares, 1.0)
    return 0.0 if text_steps(tuple(steps)) and not rates.get("changed_texts") else None


def pooled(shards: Iterable[Mapping[str, Rate]]) -> dict[str, float]:
    """Add up the rates of all shards, and give them as shares."""
    sums: dict[str, Rate] = {}
    for rates in shards:
        for name, rate in rates.items():
            hits, total = sums.get(name, (0, 0))
            sums[name] = Rate(hits + rate.hits, total + rate.total)
    return {name: rate.share for name, rate in sums.items()}


def _free(name: str, step: Step, taken: Container[str]) -> str:
    """Give a rate a name that is not taken. `typos` and `delete` both measure `deleted`."""
    return f"{name}_by_{step.operation.kind}" if name in taken else name


def _differing(left: pa.ChunkedArray, right: pa.ChunkedArray) -> Rate:
    return Rate(pc.sum(pc.not_equal(left, right), min_count=0).as_py(), len(left))


def _plain(labels: pa.ChunkedArray) -> pa.ChunkedArray:
    return labels.cast(labels.type.value_type) if pa.types.is_dictionary(labels.type) else labels
