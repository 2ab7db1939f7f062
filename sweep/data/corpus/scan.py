"""A first pass over a dataset, which checks it and chooses its rows, and writes nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from noise.letters import find_alphabet, sampled_ids
from sweep.data.corpus.checks import check_labels, check_sizes, rows_and_classes
from sweep.data.corpus.index import (
    Index,
    chosen_rows,
    copies_of,
    index_and_fingerprints,
    keep_rows,
    part_of,
    sample,
)
from sweep.data.corpus.labels import how_to_map, spelt_as_classes
from sweep.data.corpus.sources import Source, Tables, source_of
from sweep.data.corpus.split import split
from sweep.data.formats.data_file import column_key, how_to_give
from sweep.errors import BadInput
from sweep.store import migration
from sweep.store.fingerprints import Fingerprints
from sweep.store.keys import key_of
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry
from sweep.wording import first_few

_VERSION = 8  # raised whenever the same source would give other rows, or other counts of them
_FILLER_DOCUMENTS = 5000


@dataclass(frozen=True)
class ChosenRows:
    """Some rows of a source, which are to be stored as the set `key`."""

    key: str
    batches: Callable[[], Tables]
    rows: Index


@dataclass(frozen=True)
class Scan:
    """A dataset as it was read and split, and the sets of it that the store may lack."""

    key: str
    entry: DatasetEntry
    corpus: Corpus
    to_store: tuple[ChosenRows, ...] = ()


def scan_dataset(entry: DatasetEntry, store: Store) -> Scan:
    """Read, check and split a dataset, unless the store has it already. This writes nothing.

    Raises `BadInput` if the dataset cannot be read, or no classifier can be tested on it.
    """
    key = key_of(*(identity := identity_of(entry)))
    stored = store.corpora.get(key) or migration.earlier_corpus(identity, store)
    if stored and stored.reader == _VERSION:
        parts = (stored.train, stored.test, stored.filler)
        if all(part.key in store.sets for part in parts if part):
            return Scan(key, entry, stored)

    source = source_of(entry)
    index, prints = index_and_fingerprints(source.batches())
    notes = _notes_on_columns(source)
    index = spelt_as_classes(index, entry, notes)
    copies = partial(copies_of, prints=prints, batches=source.batches)
    how, train, test = split(usable_rows(entry.name, index, notes), entry, copies, notes)
    if entry.test_text and how != "published":
        raise BadInput(
            f'test_text needs a column "split" that marks the rows of {entry.name} train or test.'
        )
    known, wrong_labels = train.iloc[:0], None
    if entry.true_label:
        test = keep_rows(test, test["true_label"].notna(), "no true label in the test set", notes)
        test = test.assign(label=test["true_label"])
        known = train.dropna(subset="true_label")
        wrong_labels = (known["label"] != known["true_label"]).mean() if len(known) else None
    classes = _classes(entry.name, train, test, notes)

    chosen = [(source, train), (source, test)]
    if entry.filler:
        chosen.append(_filler(entry.filler, prints[test["id"]]))
    parts_chosen = [part_of(rows) for _, rows in chosen]
    if stored and (stored.train.key, stored.test.key) != (parts_chosen[0].key, parts_chosen[1].key):
        notes.append(
            "an earlier version read or split this file differently, so its results are not used"
        )
        if (
            how == "stratified"
            and (rows := pd.concat([train, test]))["hash"].nunique() > rows["copy_of"].nunique()
        ):
            notes[-1] += ": it let near copies of a text fall on both sides of the split"
    letters, test_letters = _alphabets(source, train, test)
    corpus = Corpus(
        train=parts_chosen[0].model_copy(update={"letters": letters}),
        test=parts_chosen[1].model_copy(update={"letters": test_letters}),
        filler=parts_chosen[2] if entry.filler else None,
        classes=classes,
        next_id=len(index),
        split=how,
        text_columns=columns.text if (columns := source.columns()) else ("text",),
        known_true_labels=len(known) if entry.true_label else None,
        wrong_labels=wrong_labels,
        seen_test_rows=test["copy_of"].isin(train["copy_of"]).sum(),
        repeated_train_rows=train["copy_of"].duplicated().sum(),
        repeated_test_rows=test["copy_of"].duplicated().sum(),
        near_copies=train["is_near_copy"].sum() + test["is_near_copy"].sum(),
        notes=tuple(notes),
        reader=_VERSION,
    )
    selections = (
        ChosenRows(part.key, origin.batches, rows)
        for part, (origin, rows) in zip(parts_chosen, chosen, strict=True)
    )
    return Scan(key, entry, corpus, tuple(selections))


def identity_of(entry: DatasetEntry) -> tuple[object, ...]:
    """Give all that a dataset's key in the store depends on: its content, and how it is read."""
    filler = entry.filler and (source_of(entry.filler).fingerprint(), entry.filler.limit)
    return source_of(entry).fingerprint(), entry.limit, entry.date_format, filler


def usable_rows(name: str, index: Index, notes: list[str]) -> Index:
    """Give the rows that have a text and a label, and add to `notes` what was read."""
    check_sizes(name, index)
    rows = keep_rows(index, index["has_text"], "no text", notes)
    rows = keep_rows(rows, rows["label"].notna(), "no label", notes)
    notes.append(rows_and_classes(len(rows), rows["label"].value_counts().to_dict()))
    check_labels(name, rows, notes)
    return rows


def _notes_on_columns(source: Source) -> list[str]:
    if not (columns := source.columns()):
        return []
    used = {columns.label, *columns.others.values()}
    unused = [name for name in columns.file.columns if name not in used]
    return [*columns.notes, *source.test_notes()] + [
        f'the column "{name}" is not used: to score on it, {how_to_give(true_label=name)}'
        for name in unused
        if column_key(name) == "truelabel"
    ]


def _classes(name: str, train: Index, test: Index, notes: list[str]) -> tuple[str, ...]:
    classes = tuple(sorted(train["label"].unique()))
    if test.empty:
        raise BadInput(
            f"{name} leaves no row to test on. A study needs several different texts in a class."
        )
    if len(classes) < 2:
        raise BadInput(f"The training rows of {name} have one class only. A classifier needs two.")
    unseen = ~test["label"].isin(classes)
    if unseen.all():
        raise BadInput(
            f'No test row of {name} is of a class that a training row has: "{classes[0][:40]}" '
            f'there, and "{test["label"].iloc[0][:40]}" here. Are they spelt alike?'
        )
    if unseen.any():
        names = sorted(test["label"][unseen].unique())
        notes.append(
            f"{unseen.sum():,} test rows are of classes that no training row has: "
            f"{first_few(names)}. To drop a class, {how_to_map(names[0], '')}"
        )
    return classes


def _alphabets(source: Source, train: Index, test: Index) -> tuple[str | None, str | None]:
    """Give the letters for noise. The test rows have their own only if the others need none."""
    ids = [sampled_ids(rows["id"].to_numpy()) for rows in (train, test)]
    wanted = pd.DataFrame({"id": np.union1d(*ids)})
    table = pa.concat_tables(
        x.select(["id", "text"]) for x in chosen_rows(source.batches(), wanted)
    )
    letters, of_test = (find_alphabet([table.filter(pc.field("id").isin(each))]) for each in ids)
    return letters, letters or of_test


def _filler(entry: DatasetEntry, test: Fingerprints) -> tuple[Source, Index]:
    source = source_of(entry, labelled=False)
    index, prints = index_and_fingerprints(source.batches())
    rows = index[index["has_text"] & ~np.isin(prints["template"], test["template"])]
    if rows.empty:
        raise BadInput(f"The filler {entry.name} has no text, other than texts of the test set.")
    return source, sample(rows, entry.limit or _FILLER_DOCUMENTS)
