"""A first pass over a dataset, which checks it and chooses its rows, and writes nothing."""

import re
from dataclasses import dataclass

from sweep.corpus.files import MULTI_LABEL, folded
from sweep.corpus.index import Index, index_of, part_of, sample
from sweep.corpus.sources import Source, source_of
from sweep.corpus.split import stratified
from sweep.errors import BadInput
from sweep.store.keys import key_of
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.entries import DatasetEntry

_VERSION = 1  # raised whenever the same source would give other rows
_FILLER_DOCUMENTS = 5000
MOST_CLASSES = 10_000
_LIST_OF_LABELS = re.compile(r"""\[(['"]).*\1,? ?\1.*\1\]""")  # as pandas writes one to CSV


@dataclass(frozen=True)
class Selection:
    key: str
    source: Source
    rows: Index


@dataclass(frozen=True)
class Survey:
    key: str
    entry: DatasetEntry
    corpus: Corpus
    to_store: tuple[Selection, ...] = ()


def survey(entry: DatasetEntry, store: Store) -> Survey:
    key = source_key(entry)
    if known := store.corpora.get(key):
        parts = (known.train, known.test, known.filler)
        if all(part.key in store.sets for part in parts if part):
            return Survey(key, entry, known)

    source = source_of(entry)
    index = index_of(source.batches())
    notes: list[str] = []
    rows = _keep(index, index["has_text"], "no text", notes)
    rows = _keep(rows, rows["has_label"], "no label", notes)
    published = {"train", "test"} <= set(rows["split"].unique())
    if published:
        reason = 'a split other than "train" and "test"'
        rows = sample(
            _keep(rows, rows["split"].isin(["train", "test"]), reason, notes), entry.limit
        )
        train, test = rows[rows["split"] == "train"], rows[rows["split"] == "test"]
        if shared := int(test["hash"].isin(train["hash"]).sum()):
            notes.append(f"{shared:,} test texts are also in the published training set")
    else:
        if rows["split"].notna().any():
            notes.append(
                'the column "split" is ignored, as it does not hold both "train" and "test"'
            )
        train, test = stratified(sample(rows, entry.limit))
    classes = _classes(entry.name, train, test, notes)

    chosen = [(source, train), (source, test)]
    if entry.filler:
        chosen.append(_filler(entry.filler, test))
    parts_chosen = [part_of(rows) for _, rows in chosen]
    corpus = Corpus(
        train=parts_chosen[0],
        test=parts_chosen[1],
        filler=parts_chosen[2] if entry.filler else None,
        classes=classes,
        next_id=len(index),
        split="published" if published else "stratified",
        notes=tuple(notes),
    )
    selections = (Selection(p.key, *pair) for p, pair in zip(parts_chosen, chosen, strict=True))
    return Survey(key, entry, corpus, tuple(selections))


def source_key(entry: DatasetEntry) -> str:
    filler = entry.filler and (source_of(entry.filler).fingerprint(), entry.filler.limit)
    return key_of(_VERSION, source_of(entry).fingerprint(), entry.limit, filler)


def _keep(rows: Index, kept: Index, reason: str, notes: list[str]) -> Index:
    if left_out := int((~kept).sum()):
        notes.append(f"left out {left_out:,} {'row' if left_out == 1 else 'rows'} with {reason}")
    return rows[kept]


def _classes(name: str, train: Index, test: Index, notes: list[str]) -> tuple[str, ...]:
    classes = tuple(sorted(train["label"].unique()))
    if not classes:
        raise BadInput(f"{name} has no training row with both a text and a label.")
    if listed := next(filter(_LIST_OF_LABELS.fullmatch, classes), None):
        raise BadInput(f"The label column of {name}, with {listed[:80]}, {MULTI_LABEL}.")
    if len(classes) == 1:
        raise BadInput(f'{name} has one class only, "{classes[0][:80]}". A classifier needs two.')
    if test.empty or len(classes) > MOST_CLASSES:
        raise BadInput(
            f"{name} has {len(classes):,} classes in {len(train) + len(test):,} rows. A study "
            f"needs several different texts in a class, and at most {MOST_CLASSES:,} classes. "
            "Is that the right label column?"
        )
    spelt: dict[str, str] = {}
    for label in sorted({*classes, *test["label"].unique()}):
        if (other := spelt.setdefault(folded(label), label)) != label:
            notes.append(
                f'"{other}" and "{label}" differ only in case or spacing, and are two classes'
            )
    if unseen := int((~test["label"].isin(classes)).sum()):
        notes.append(f"{unseen:,} test rows are of classes that no training row has")
    return classes


def _filler(entry: DatasetEntry, test: Index) -> tuple[Source, Index]:
    source = source_of(entry, labelled=False)
    index = index_of(source.batches())
    rows = index[index["has_text"] & ~index["hash"].isin(test["hash"])]
    if rows.empty:
        raise BadInput(f"The filler {entry.name} has no text, other than texts of the test set.")
    return source, sample(rows, entry.limit or _FILLER_DOCUMENTS)
