"""The one module that knows older formats. All other code sees today's.

Format 1 is what the releases 2527607 and e14b93d wrote. Its records are converted in memory when
a store or a folder is opened, so `report` works on a read-only one. The first command that computes
anything writes them. A plan keeps its key and its scores' keys, so its report shows what it showed.
Only a result that is now known to be wrong is marked as `outdated`, and is never shown again.

To mark another kind of wrong result, add a function with `@_fault` under "Wrong results".
"""

import hashlib
import html
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from sweep.errors import BadInput
from sweep.store.identity import key_of_labels, text_identities
from sweep.store.keys import key_of, key_of_bytes
from sweep.store.path import StorePath
from sweep.store.plans import Cell, Evaluation, Holdings, Plan
from sweep.store.records import Corpus, Part
from sweep.store.store import FORMAT, Store

Json = dict[str, Any]


def opened_store(uri: str | Path, owner: str) -> Store:
    """Open a store of any format. This writes nothing."""
    store = Store(uri, owner)
    if store.format != FORMAT:
        # Its plans did not say which vectors and models they use, so each keeps all from `gc`.
        folders = (store.vectors.folder, store.sentence_vectors, store.root / "existing")
        uses = sorted({name.partition(".")[0] for each in folders for name in each.names()})
        for key, plan in _plans_of_format_1(store):
            with suppress(ValueError, KeyError, BadInput):  # a damaged one stays damaged
                store.plans.converted[key] = _corrected(Plan(**plan, uses=(*uses,)), store)
        _correct_rates(store)
    return store


def marker(stored: Json, store: Store) -> Json:
    """Format 1 named one plan and one repair. Today a folder names a plan for each question."""
    if "plans" in stored:
        return stored
    plans = {}
    if key := stored.get("plan"):
        plans[plan.question if (plan := store.plans.get(key)) else "run"] = key
    if key := stored.get("repair"):
        plans["repair"] = key
    return {"store": stored.get("store"), "plans": plans}


def note_own_plans(store: Store, latest: dict[str, str]) -> None:
    """Format 1 did not record which folder ran a plan, so `gc` could take none of them.

    In a folder's own store, those with the name of its `latest` study were its own. Old answers may
    still need the plans of audits.
    """
    plans = {key: plan for key, plan in store.plans.converted.items() if plan and not plan.details}
    if study := plans.get(latest.get("run", "")):
        earlier = (key for key, plan in plans.items() if plan.name == study.name)
        store.folders.converted["own"] = Holdings(plans=latest, earlier=(*earlier,))


def earlier_corpus(identity: tuple[Any, ...], store: Store) -> Corpus | None:
    """Format 1 hashed the reader's version into a corpus's key, so only its file can find it."""
    source, limit, date_format, filler = identity
    parts = _hashed(source), limit, date_format, filler and (_hashed(filler[0]), filler[1])
    keys = (key_of(version, *parts) for version in (4, 3, 2, 1))
    return next(filter(None, map(store.corpora.get, keys)), None)


def _hashed(fingerprint: Any) -> object:
    """Format 1 hashed each step of a source's fingerprint, and had fewer ways to read a file."""
    match fingerprint:
        case list(parts):
            return key_of([(name, limit, _hashed(part)) for name, limit, part in parts])
        case files, dict(reading):
            given = reading | {"label_map": [*(reading["label_map"] or {}).items()]}
            later = ("separator", "quote", "annotator", "label_map")
            return key_of(files, {name: x for name, x in given.items() if x or name not in later})
        case source, str(removed):
            return key_of(_hashed(source), sorted(removed))
        case train, test:
            return key_of(_hashed(train), _hashed(test))
    return fingerprint


# Answers

ColumnReader = Callable[[str], list[str | None] | None]
PlanFinder = Callable[[str], Plan | None]  # the folder's latest, for a question


def answers(
    path: Path, plan_of: PlanFinder, store: Store, rows: pa.Table, column: ColumnReader
) -> Json:
    """Give a folder's answers as today's ledger. `rows` has each `text` and unmapped `label`.

    Format 1 knew a row by its number, and kept a file for each version of the data and each seed.
    Each file becomes a sample that has those numbers, so its rows, folds and keys stay the same.
    """
    current = dict(json.loads(path.read_bytes())) if path.exists() else _of_audit(plan_of, store)
    if not current or "samples" in current:
        return current
    ledger: Json = {name: [] for name in ("texts", "labels", "numberings", "samples", "answers")}
    known: dict[tuple[int, int], int] = {}
    set_aside = sorted(path.parent.glob("answers-*-seed-*.json"), key=lambda x: x.stat().st_mtime)
    for old in (*filter(None, (_json(StorePath.at(each)) for each in set_aside)), current):
        label_map = _old_label_map(old, store)
        if found := _old_rows(old, label_map, store, rows):
            _add_sample(old, *found, *_old_order(old, found[1], rows, column), ledger, known)
            _add_answers(old, label_map, ledger)
        elif old is current and old["latest"]:
            raise BadInput(
                f"An earlier noisesweep wrote {path}, and the store no longer has its rows. Give "
                "the file that it was made from once. After that, the data may change."
            )
    ids, classes = [""] * len(known), current.get("new_classes", ())
    return ledger | {"ids": ids, "seed": current["seed"], "new_classes": classes}


def _of_audit(plan_of: PlanFinder, store: Store) -> Json:
    """2527607 kept no `answers.json`, but its fixes show in the rows that it trained on."""
    plan = plan_of("audit")
    if not plan or "agreement" in plan.details["figures"]:  # which format 1 did not have
        return {}
    given, *fixed = (corpus.train.key for corpus in plan.corpora.values())
    fixes = {}
    if fixed and fixed[0] in store.sets:
        before, after = (
            store.documents(key).select(["id", "label"]).to_pandas().set_index("id")["label"]
            for key in (given, fixed[0])
        )
        fixes = after[after != before.reindex(after.index)].to_dict()
    drawn = {"seed": plan.details["seed"], "sample": plan.details["sample"]}
    return {"data": given, "fixes": fixes, "latest": fixes, **drawn}


def _old_rows(
    old: Json, label_map: dict[str, str], store: Store, rows: pa.Table
) -> tuple[list[str], list[str]] | None:
    """Give the texts of the old file by row, and its labels before the label map.

    The store has only the labelled rows, with mapped labels. Today's rows may tell the rest.
    """
    texts, labels = (rows[name].fill_null("").to_pylist() for name in ("text", "label"))
    hashes = b"".join(hashlib.sha256(text.encode()).digest()[:8] for text in texts)
    is_same = key_of_bytes(hashes) == old.get("texts")
    if old["data"] not in store.sets:
        return (texts, labels) if is_same or "texts" not in old else None
    stored = store.documents(old["data"]).select(["id", "text", "label"]).to_pylist()
    today = dict(zip(texts, labels, strict=True))
    unmapped = {new: name for name, new in label_map.items()}
    if not is_same:
        texts = [""] * (1 + max([stored[-1]["id"], *map(int, old["latest"])]))
    labels = [""] * len(texts)
    for row, text, label in (each.values() for each in stored):
        now = today.get(text, "")
        texts[row] = text
        labels[row] = now if label_map.get(now, now) == label else unmapped.get(label, label)
    return texts, labels


def _old_order(
    old: Json, labels: list[str], rows: pa.Table, column: ColumnReader
) -> tuple[str, list[int]]:
    """Give the salt of an old sample, and the rows that it left out, as far as they are known.

    A file that `repair` wrote had its answered rows left out, and their number was in its salt. If
    today's file is another, that number is the one that puts the checked rows first.
    """
    from noise.draws import Draws

    def salt(count: int) -> str:
        stem = f"check after {count}" if count else "check"
        return f"{stem}/{old['draw']}" if old.get("draw") else stem

    today = rows["label"].to_pylist()
    if len(today) == len(labels) and all(x in ("", y) for x, y in zip(labels, today, strict=True)):
        reasons = (column("given_label") and column("weight") and column("reason")) or ()
        left_out = [n for n, x in enumerate(reasons) if x in ("checked", "fixed") and labels[n]]
        return salt(len(left_out)), left_out
    checked = np.array([*map(int, old.get("checked", ()))], int)
    salts = map(salt, range(min(len(labels), 5000) if len(checked) >= 20 else 1))
    return min(salts, key=lambda x: Draws(old["seed"], x).uniform(checked).max(initial=0)), []


def _old_label_map(old: Json, store: Store) -> dict[str, str]:
    for plan in store.plans_latest_first().values():
        if any(corpus.train.key == old["data"] for corpus in plan.corpora.values()):
            return yaml.safe_load(plan.study)["datasets"][0].get("label_map") or {}
    return {}


def _add_sample(
    old: Json,
    texts: list[str],
    labels: list[str],
    salt: str,
    left_out: list[int],
    ledger: Json,
    known: dict[tuple[int, int], int],
) -> None:
    """`known` has the ledger's place for each text and each of its copies."""
    from noise.draws import Draws

    identities, copies, places = text_identities(texts), Counter[int](), []
    for text, label in zip(identities.tolist(), labels, strict=True):
        copies[text] += 1
        places.append(known.setdefault((text, copies[text]), len(known)))
        if places[-1] == len(ledger["texts"]):
            ledger["texts"].append(text)
            ledger["labels"].append(label)
    numbers, first = np.full(len(known), -1), np.full(len(known), "", object)
    numbers[places], first[places] = np.arange(len(places)), labels
    # Rows with no label were left out. They now fall into the sample, which grows by them.
    has_text = np.array([bool(text.strip()) for text in texts])
    is_usable = has_text & np.array(labels, object).astype(bool)
    lots = Draws(old["seed"], salt).uniform(np.arange(len(texts)))
    drawn = np.sort(lots[np.setdiff1d(np.flatnonzero(is_usable), left_out)])[: old["sample"]]
    asked = np.append(drawn, lots[[*map(int, old.get("checked", ()))]])
    ledger["numberings"].append(places)
    ledger["samples"].append(
        {
            "seed": old["seed"],
            "salt": salt,
            "drawn_for": key_of_labels(identities[is_usable], [*compress(labels, is_usable)]),
            "size": int((lots[has_text] <= asked.max()).sum()),
            "reach": float(asked.max()),
            "numbers": numbers.tolist(),
            "labels": first.tolist(),
        }
    )


def _add_answers(old: Json, label_map: dict[str, str], ledger: Json) -> None:
    """Who gave them is unknown. Of a row's two kinds of answer, the latest must come last."""
    places, kinds = ledger["numberings"][-1], {"checked": len(ledger["samples"]) - 1, "fixes": None}
    found = [(row, x, of) for kind, of in kinds.items() for row, x in old.get(kind, {}).items()]
    ledger["answers"] += (
        {"row": places[int(row)], "label": label, "sample": of, "label_map": label_map}
        for row, label, of in sorted(found, key=lambda each: each[1] == old["latest"][each[0]])
    )


# Own code

_MAY_READ = re.compile(r"(?i)open|read|load|file|path|line|connect|import_|exec|run|glob|\bos\b")


def first_edition(edition: str, sources: dict[str, str], libraries: dict[str, str]) -> str:
    """Format 1 kept no note of what own code used. Code that can use nothing keeps its keys."""
    is_closed = sources and not libraries and not _MAY_READ.search(" ".join(sources.values()))
    return "" if is_closed else edition


# Saved models


def saved_state(kind: str, state: Json) -> Json:
    """Add what the state of an earlier saved model lacks."""
    if kind in ("svm", "ngram-svm", "committee") and "words" in state and "sublinear" not in state:
        return _linear_state(kind, state)
    lacking: dict[str, Json] = {
        # These carry no files, and those of 2527607 never followed their `predict`.
        "own": {"follows_predict": False, "home": {}, "files": []},
        "encoder": {"own_layers": False},  # its SVM was fitted on the mean of the states
    }
    return lacking.get(kind, {}) | state


def _linear_state(kind: str, old: Json) -> Json:
    """Each linear model had a state of its own. It scaled its features, and now its weights."""
    if kind == "svm":
        own, biases = {"words": (old["words"], old["idf"], old["weights"])}, old["biases"]
    elif kind == "committee":
        kinds = enumerate({"words": old["words"], "parts": old["ngrams"]}.items())
        own = {name: (x, old[f"idf{n}"], old[f"weights{n}"] / 3) for n, (name, x) in kinds}
        biases = (old["biases0"] + old["biases1"]) / 3
    else:
        ends = np.cumsum([len(old["words"]), len(old["pairs"])])
        weights = np.split(old["weights"] * 3**-0.5, ends)
        blocks = zip(("words", "pairs", "parts"), weights, strict=True)
        own = {name: (old[name], old[f"idf{n}"], x) for n, (name, x) in enumerate(blocks)}
        biases = old["biases"]
    state = {"sublinear": dict.fromkeys(own, kind != "svm"), "biases": biases}
    for name, (terms, idf, weights) in own.items():
        state |= {name: terms, f"{name}_idf": idf, f"{name}_weights": weights}
    return state


def composes_texts(described: Json) -> bool:
    """A model of format 1 was fitted on its texts as they were written, and reads new ones so."""
    return bool(described["format"] > 1)


def earlier_hashes(model: Path) -> tuple[Path, Callable[[pa.ChunkedArray], np.ndarray]] | None:
    """e14b93d hashed a model's training texts without case and spacing. Give that file and hash."""
    file = model / "data/copy_hashes.npy"
    return (file, _hashes_of_e14b93d) if file.is_file() else None


def _hashes_of_e14b93d(texts: pa.ChunkedArray) -> np.ndarray:
    """FNV-1a over code points. All texts that are long enough take each step together."""
    small = {
        n: ord(x if len(x := chr(n).casefold()) == 1 else chr(n).lower()[0]) for n in range(2**16)
    }
    plain = [" ".join((text or "").split()).translate(small) for text in texts.to_pylist()]
    points = np.frombuffer("".join(plain).encode("utf-32-le"), "<u4")
    left = np.array([*map(len, plain)], int)
    hashes, ends = np.full(len(plain), 0xCBF29CE484222325, np.uint64), left.cumsum()
    rows = np.flatnonzero(left)
    while len(rows):
        hashes[rows] = (hashes[rows] ^ points[ends[rows] - left[rows]]) * 0x100000001B3
        left[rows] -= 1
        rows = rows[left[rows] > 0]
    return hashes.view(np.int64)


def model_card(stored: Json, model: Path) -> Json:
    """Format 1 left `spellcheck` out of a card. Its study knows it, if the model is still there."""
    if "spellcheck" in stored:
        return stored
    folder, language = model.resolve().parent.parent, None
    if marked := _json(StorePath.at(folder) / ".noisesweep.json"):
        with suppress(OSError, BadInput):  # its store may be out of reach
            plans = StorePath.at(marked.get("store") or folder / "store") / "plans"
            for plan in filter(None, (_json(plans / name) for name in plans.names())):
                datasets = _entries(plan["study"], "datasets")
                cells = (x for x in plan["cells"] if model.resolve().name.endswith(x["key"][:8]))
                for cell in cells:
                    language = language or datasets[cell["dataset"]].get("spellcheck")
    return stored | {"spellcheck": language}


# Plans


def _plans_of_format_1(store: Store) -> Iterator[tuple[str, Json]]:
    """An audit's findings were a record beside its plan, and a repair's record held its plan."""
    for key in store.plans.keys():  # noqa: SIM118
        plan = _json(store.root / "plans" / f"{key}.json")
        if not plan or "question" in plan:
            continue
        if plan.get("stress"):
            yield key, _plan(plan, "stress", plan["stress"])
        elif not plan.get("audit"):
            yield key, _plan(plan, "run", {})
        elif audit := _json(store.root / "audits" / f"{plan['audit']}.json"):
            audit["review_files"] = audit.pop("handouts")
            _withhold_unsafe_share(audit["figures"])
            audit["figures"]["signs"] = list(filter(_is_safe, audit["figures"]["signs"]))
            yield key, _plan(plan, "audit", audit)
        else:
            store.plans.converted[key] = None
    for name in (store.root / "repairs").names():
        if repair := _json(store.root / "repairs" / name):
            _withhold_narrow_intervals(repair["figures"])
            yield name.removesuffix(".json"), _plan(repair.pop("plan"), "repair", repair)


def _plan(plan: Json, question: str, details: Json) -> Json:
    for cell in plan["cells"]:
        kind = cell["parameters"]["model.kind"]
        # 2527607 recorded no version. Only its svm was above 1.
        cell["versions"] = {kind: cell.get("model_version") or (2 if kind == "svm" else 1)}
        if cell["parameters"].get("model.revision", "") is None:  # it was not recorded
            del cell["parameters"]["model.revision"]
    spell_checked = plan.get("checked", {})
    return plan | {"spell_checked": spell_checked, "question": question, "details": details}


def _is_safe(sign: Json) -> bool:
    """Format 1 saw cuts in texts whose letters have several bytes each. `audit` looks again."""
    examples = (x["text"] for x in sign["instances"] if re.fullmatch(r"at \S+ bytes", x["what"]))
    return not any(len(text.encode()) >= 2 * len(text) for text in examples)


def _withhold_unsafe_share(figures: Json) -> None:
    """2527607 counted the wrong labels that fixes left in the sample, which they may have touched.

    Its figure stays only if subtracting the fixes bears it out.
    """
    before, fixes = figures.get("label_error_rate"), figures.get("after_fixes")
    if not fixes or fixes.get("contradicted") is not None:
        return
    fixes["contradicted"] = 0
    if before and (said := fixes.get("label_error_rate")):
        expected = max(0.0, before["estimate"] - fixes["changed"] / figures["rows"])
        if not (said["low"] <= expected <= said["high"] and (said["estimate"] or not expected)):
            fixes |= {"label_error_rate": None, "withheld": True}


def _withhold_narrow_intervals(figures: Json) -> None:
    """A repair's scores are right, but its intervals covered 90%, and its extrapolation less."""
    figures["curve"] = [point for point in figures["curve"] if not point["extrapolated"]]
    if figures["after"]:
        figures["outdated"] = "an earlier noisesweep made them too narrow"


# Wrong results

_BUILT_IN_MODELS = (
    *("svm", "ngram-svm", "committee", "fasttext", "encoder", "transformer", "existing"),
    *("word-cnn", "char-cnn", "fasttext-gru", "char-word-rnn", "char-word-attention"),
)
_TESTED_ON_NEAR_COPIES = (
    "an earlier noisesweep tested models on near copies of their training texts"
)
# Those that have all their weights, and whose vector is the mean of their states.
_PLAIN_ENCODERS = re.compile(
    r"sentence-transformers/(all|paraphrase)-|(google-bert|distilbert|FacebookAI)/|[^/]*$"
)
_HARMLESS_LEAK = 0.01  # a share of the rows, too small to move a score by a point


class _Dataset:
    """One dataset of a stored plan."""

    def __init__(self, name: str, plan: Plan, store: Store) -> None:
        self.name, self.plan, self.store = name, plan, store
        self.corpus = _with_counts(stored := plan.corpora[name], store)
        self.is_of_2527607 = stored.seen_test_rows is None and self.corpus != stored
        self.notes = "\n".join(stored.notes)
        self.versions = _versions_that_read_alike(self.corpus, store)


class _Result(NamedTuple):
    dataset: _Dataset
    cell: Cell
    evaluation: Evaluation


class _Fault(NamedTuple):
    reason: str
    has_spoilt: Callable[[_Result], object]
    keeps_key: bool  # the right score may have the wrong one's key, so that is taken away


_FAULTS: list[_Fault] = []  # in the order below. A result gets the reason of its first


def _fault(reason: str, keeps_key: bool = False) -> Callable[[Callable[[_Result], object]], None]:
    """Add a known fault. The function under it says whether that has spoilt a result."""
    return lambda has_spoilt: _FAULTS.append(_Fault(reason, has_spoilt, keeps_key))


def _dataset_fault(
    reason: str, keeps_key: bool = False
) -> Callable[[Callable[[_Dataset], object]], None]:
    """Add a fault that spoils all results of a dataset, and so is looked for only once."""

    def add(has_spoilt: Callable[[_Dataset], object]) -> None:
        once = lru_cache(has_spoilt)
        _fault(reason, keeps_key)(lambda result: once(result.dataset))

    return add


def _corrected(plan: Plan, store: Store) -> Plan:
    """Give the plan with today's counts of its rows, and with its wrong results marked."""
    datasets, cells = {name: _Dataset(name, plan, store) for name in plan.corpora}, []
    uses = set(plan.uses)  # and the scores that its next run will look for
    for cell in plan.cells:
        dataset = datasets[cell.dataset]
        evaluations = tuple(_marked(_Result(dataset, cell, each)) for each in cell.evaluations)
        cells.append(cell.model_copy(update={"evaluations": evaluations}))
        if dataset.is_of_2527607 and cell.level and dataset.corpus.lacks_true_labels:
            _correct_set(cell.train_set, dataset.corpus, store)
        uses.update(_kept_under_todays_keys(cells[-1], dataset))
    corpora = {name: dataset.corpus for name, dataset in datasets.items()}
    return plan.model_copy(
        update={"corpora": corpora, "cells": (*cells,), "uses": (*sorted(uses),)}
    )


def _marked(result: _Result) -> Evaluation:
    fault = next((each for each in _FAULTS if each.has_spoilt(result)), None)
    if fault and fault.keeps_key:
        result.dataset.store.scores.converted.update(dict.fromkeys(result.evaluation.scores))
    return result.evaluation.model_copy(update={"outdated": fault and fault.reason})


@_fault(
    "an earlier noisesweep made no duplicates of rows whose true label is missing", keeps_key=True
)
def _missed_replicas(result: _Result) -> object:
    dataset, cell, _ = result
    is_affected = dataset.is_of_2527607 and dataset.corpus.lacks_true_labels
    noised = is_affected and _stored(dataset.store.root / "sets", cell.train_set)
    return noised and "replicated" in noised["rates"]


@_fault("an earlier noisesweep let identical texts fall into different folds of dirty-cv-grouped")
def _split_copies(result: _Result) -> object:
    has_copies = result.dataset.is_of_2527607 and result.dataset.corpus.repeated_train_rows
    return has_copies and result.evaluation.name == "dirty-cv-grouped"


@_fault(
    "an earlier noisesweep misread your model's predict_proba or decision_function", keeps_key=True
)
def _misread_probabilities(result: _Result) -> object:
    dataset, cell, evaluation = result
    if not dataset.is_of_2527607 or cell.parameters["model.kind"] in _BUILT_IN_MODELS:
        return False
    if "'ovo'" in repr(cell.parameters) and len(dataset.corpus.classes) > 2:  # an SVC's option
        return any(_stored(dataset.store.root / "scores", key) for key in evaluation.scores)
    return any(is_misread(key, dataset.store) for key in evaluation.scores)


@_dataset_fault("an earlier noisesweep left the rows with no label out of the checked sample")
def _missed_unlabelled(dataset: _Dataset) -> object:
    notes, figures = dataset.notes, dataset.plan.details.get("figures", {})
    is_judged = figures.get("true_accuracy") or figures.get("after")  # of an audit, or a repair
    return is_judged and "with no label" in notes and "dropped the label" not in notes


@_dataset_fault("an earlier noisesweep took drafts and discarded answers in Argilla for labels")
def _read_drafts(dataset: _Dataset) -> object:
    """The store does not show a record's status. Only the file can clear the result."""
    has_fields = dataset.corpus.text_columns[0].startswith("fields.")
    if not (has_fields and "export of Argilla" in dataset.notes):
        return False
    path = _entries(dataset.plan.study, "datasets").get(dataset.name, {}).get("path")
    with suppress(OSError, UnicodeError):
        return '"pending"' in Path(path or "").read_text("utf-8")
    return True


@_dataset_fault("an earlier noisesweep took Argilla's suggestions for labels")
def _read_suggestions(dataset: _Dataset) -> object:
    is_named = _entries(dataset.plan.study, "datasets").get(dataset.name, {}).get("label")
    return not is_named and re.search(r'suggestion[^"]*" for the label', dataset.notes)


@_dataset_fault("an earlier noisesweep may have read rows twice in this folder", keeps_key=True)
def _read_twice(dataset: _Dataset) -> object:
    """The store does not show which file a row is from, nor so whether a repeat was a backup."""
    if not re.search(r"read (?!1 )\S+ of the folder's|its folder is its label", dataset.notes):
        return False
    rows = _rows_of(dataset.corpus, dataset.store)
    wordings = rows["text"].map(lambda x: re.sub(r"<.*?>|\W", "", html.unescape(x).casefold()))
    of_classes = wordings.duplicated(keep=False).groupby(rows["label"]).mean()
    return rows.empty or wordings.duplicated().mean() >= _HARMLESS_LEAK or of_classes.max() > 0.5


@_dataset_fault("an earlier noisesweep read a letter in parts (NFD) as other letters")
def _read_parts(dataset: _Dataset) -> object:
    texts = _rows_of(dataset.corpus, dataset.store)["text"].tolist()
    return sum(not unicodedata.is_normalized("NFC", x) for x in texts) > _HARMLESS_LEAK * len(texts)


@_fault("an earlier noisesweep did not give a saved model the columns that it reads")
def _missed_columns(result: _Result) -> object:
    dataset, cell, _ = result
    if not (card := _card_of_existing(dataset, cell.model)):
        return False
    own, chosen = card["text_columns"], list(dataset.corpus.text_columns)
    is_named = _entries(dataset.plan.study, "datasets")[dataset.name].get("text")
    is_renamed = is_named and not {*chosen} <= {*own}
    return len(own) > 1 and str(own).lower() != str(chosen).lower() and not is_renamed


@_fault("an earlier noisesweep left out the spell-checking of a saved model")
def _unchecked_spelling(result: _Result) -> object:
    return _card_of_existing(result.dataset, result.cell.model).get("spellcheck")


@_fault("an earlier noisesweep did not use an encoder's own pooling, prompt and layers")
def _ignored_layers(result: _Result) -> object:
    """Version 1 of `encoder` took the mean of any model's states. Only some models mean that."""
    if result.cell.versions.get("encoder") != 1:
        return False
    name = result.cell.parameters["model.encoder"]
    if Path(name).is_absolute():
        return Path(name, "modules.json").is_file()
    return not _PLAIN_ENCODERS.match(name)


@_fault("an earlier noisesweep did not check that this encoder has all its weights", keeps_key=True)
def _random_weights(result: _Result) -> object:
    """It drew any that were missing, and the store does not show whether it did."""
    name = result.cell.parameters.get("model.encoder")
    is_ours = result.cell.parameters["model.kind"] in ("encoder", "transformer")
    return is_ours and name and not _PLAIN_ENCODERS.match(name)


@_fault(_TESTED_ON_NEAR_COPIES, keeps_key=True)
def _leaked_between_folds(result: _Result) -> object:
    """Plain `dirty-cv` is meant to part copies, but a remedy may not check a test row's."""
    name, is_checked = result.evaluation.name, "remedy.checked" in result.cell.parameters
    must_not_part = name == "dirty-cv-grouped" or (name == "dirty-cv" and is_checked)
    return must_not_part and _parted_share(result.dataset) >= _HARMLESS_LEAK


@_fault(_TESTED_ON_NEAR_COPIES)
def _leaked_into_test_rows(result: _Result) -> object:
    dataset, cell, evaluation = result
    if not evaluation.test_set:  # a repair scores on its sample, in folds
        return evaluation.name != "dirty-cv" and _parted_share(dataset) >= _HARMLESS_LEAK
    corpus, is_trained = dataset.corpus, cell.parameters["model.kind"] != "existing"
    seen = (corpus.seen_test_rows or 0) / max(1, corpus.test.documents)
    is_our_split = corpus.split == "stratified" and corpus.train.key in dataset.store.sets
    return is_trained and is_our_split and seen >= _HARMLESS_LEAK


@_dataset_fault("an earlier noisesweep counted each copy of a text in its intervals")
def _counted_copies(dataset: _Dataset) -> object:
    """A repair's intervals took the copies in its sample for different texts, and it said so."""
    return dataset.plan.details.get("figures", {}).get("different_texts")


@_fault("an earlier noisesweep's ocr misread no letter of this script, and only added spaces")
def _only_spaces(result: _Result) -> object:
    return any(texts.scripts - {"LATIN", "CYRILLIC"} for texts in _noised(result, "misread"))


@_fault("an earlier noisesweep's irrelevant added a word for each letter of this script")
def _too_much_filler(result: _Result) -> object:
    unspaced = {"CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"}
    return any(texts.scripts & unspaced for texts in _noised(result, "words_added"))


@_fault("an earlier noisesweep's learnt missed words whose case was not that of the pairs")
def _other_case(result: _Result) -> object:
    ours = {_capitals(texts.counts) for texts in _noised(result, "words_changed")}
    named = ours and re.search(r'"pairs": (".*?")', json.dumps(_parameters(result.cell, "noise")))
    theirs = _capitals_in_pairs(json.loads(named[1])) if named else None
    gaps = (abs(x - theirs) for x in ours if x is not None and theirs is not None)
    return any(gap > _MOST_CASE_GAP for gap in gaps)


@_fault("an earlier noisesweep's noise wrote letters that this language does not have")
def _foreign_letters(result: _Result) -> object:
    named = re.search(r'"(letters|alphabet)": "', json.dumps(_parameters(result.cell, "noise")))
    return not named and any(
        script in texts.scripts and usual in texts.alphabet and {*lacked} - {*texts.alphabet}
        for script, (usual, lacked, rates) in _DEFAULTS_WRITTEN.items()
        for texts in _noised(result, *rates)
    )


# The evidence for those faults


def _rows_of(corpus: Corpus, store: Store) -> pd.DataFrame:
    """Give each `text` and `label` that the store still has."""
    keys = {x.key for x in (corpus.train, corpus.test) if x.documents and x.key in store.sets}
    rows = [store.documents(key).select(["text", "label"]).to_pandas() for key in keys]
    return pd.concat(rows or [pd.DataFrame(columns=["text", "label"])], ignore_index=True).fillna(
        ""
    )


def _with_counts(corpus: Corpus, store: Store) -> Corpus:
    """Count from the stored rows what format 1 did not record, or recorded without near copies."""
    if corpus.split == "none" or not all(x.key in store.sets for x in (corpus.train, corpus.test)):
        return corpus
    from sweep.store.copies import stored_copies

    copies = stored_copies(store, corpus.train.key, corpus.test.key)
    train = store.documents(corpus.train.key)
    trained, tested = copies[ids := train["id"].to_numpy()], copies.drop(ids)
    counts: dict[str, float | None] = {
        "seen_test_rows": int(tested.isin(trained).sum()),
        "repeated_train_rows": int(trained.duplicated().sum()),
        "repeated_test_rows": int(tested.duplicated().sum()),
    }
    if corpus.wrong_labels is not None:
        counts["known_true_labels"] = len(train) - train["true_label"].null_count
        counts["wrong_labels"] = pc.mean(pc.not_equal(train["label"], train["true_label"])).as_py()
    return corpus.model_copy(update=counts)


def _correct_set(key: str, corpus: Corpus, store: Store) -> None:
    """2527607 divided the wrong labels by all rows, and copied no row that lacks a true label."""
    if not (stored := _stored(store.root / "sets", key)):
        return
    rates = stored["rates"]
    wrong = rates.pop("wrong_labels") * stored["documents"]
    if corpus.known_true_labels:
        rates["wrong_labels"] = wrong / corpus.known_true_labels
    store.sets.converted[key] = None if "replicated" in rates else store.sets.record(**stored)


def _stored(folder: StorePath, key: str) -> Json | None:
    """Give a set or a score as it was stored, if 2527607 wrote it. e14b93d added `revision`."""
    record = _json(folder / f"{key}.json")
    return record if record and "revision" not in record else None


def is_misread(key: str, store: Store) -> bool:
    """Whether the stored predictions of an own model show that 2527607 misread its scores."""
    if not (score := _stored(store.root / "scores", key)):
        return False
    if score["warning"]:
        return "disagrees with its own predict" in score["warning"]
    classes = len({predicted for _, predicted, _ in score["confusion"]})
    rows = store.predictions([key], ["predicted", "score", "label_score"])
    # Only a probability of exactly 0 gave the other class, so only 0s and 1s were read rightly.
    above_zero = rows.filter(pc.field("score") != 0)
    were_right = classes == 2 and pc.all(pc.equal(above_zero["score"], 1)).as_py()
    if were_right:
        return False
    if len(above_zero) < len(rows) and not pc.any(pc.less(rows["label_score"], 0)).as_py():
        return True  # Likelihoods were too small for 32 bits, so that every class had 0.
    if classes > 2 or len(above_zero["predicted"].unique()) > 1:
        return False
    # One column from 0 to 1 was given to both classes, as it was or with its sign turned.
    return bool(pc.all(pc.equal(pc.abs(rows["label_score"]), rows["score"])).as_py())


@lru_cache
def _parted_share(dataset: _Dataset) -> float:
    """Give the share of the training rows that format 1's folds parted from their near copies.

    It kept only identical texts together. A study's folds also ignored case and spacing.
    """
    from sweep.store.copies import stored_copies

    corpus, store = dataset.corpus, dataset.store
    if corpus.train.key not in store.sets:
        return 0
    train = store.documents(corpus.train.key)
    if corpus.split == "none":
        parted = len(train["source_id"].unique()) - stored_copies(store, corpus.train.key).nunique()
    elif parted := corpus.repeated_train_rows or 0:
        folded = {" ".join(text.lower().split()) for text in train["text"].to_pylist()}
        parted -= len(train) - len(folded)
    return parted / len(train)


@lru_cache
def _card_of_existing(dataset: _Dataset, name: str) -> Json:
    """Give the card of the plan's model of this name, if that is an existing one that we saved."""
    entry = _entries(dataset.plan.study, "models").get(name, {})
    if entry.get("kind") != "existing":
        return {}
    model = Path(entry.get("folder", ""), entry.get("model", ""))
    copy = dataset.store.root / "existing" / dataset.plan.details.get("version", "") / "model"
    card = _json(copy / "data/card.json") or _json(StorePath.at(model) / "data/card.json")
    return model_card(card, model) if card else {}


# Noise in other languages, of which format 1 knew only the letters of English and Russian

# By script: a letter that all its languages have, default ones that some lack, and the rates of
# the kinds that wrote those.
_DEFAULTS_WRITTEN = {
    "CYRILLIC": ("а", "иы", {"inserted", "substituted", "mistyped", "misread"}),
    "ARABIC": ("ا", "ي", {"inserted", "substituted"}),
}
_RATES_OF_LETTERS = {"deleted", "swapped", "misdecoded", "words_changed"}
_RATES_OF_LETTERS |= _DEFAULTS_WRITTEN["CYRILLIC"][2]
_RATES_OF_ANY_KIND = ("changed_texts", "wrong_labels")
_LEAST_HARM = 0.05  # the share of a text's letters that a fault must concern to spoil a result
_MOST_CASE_GAP = 0.1  # a difference in the share of capitals. Prose has 0.03, and Title Case 0.2


class _Census:
    """What the texts of a part of a corpus are made of."""

    def __init__(self, key: str, store: Store) -> None:
        from noise.buffers import characters_in
        from noise.letters import find_alphabet
        from noise.scripts import script_of

        rows, letters = store.documents(key), Counter[str | None]()
        self.alphabet, self.counts = find_alphabet([rows]) or "", characters_in(rows["text"])
        for character, count in self.counts.items():
            letters[script_of(character)] += count * character.isalpha()
        least = _LEAST_HARM * letters.total()
        self.scripts = {script for script, count in letters.items() if script and count > least}

    def share(self, is_counted: Callable[[str], object]) -> float:
        return sum(n for x, n in self.counts.items() if is_counted(x)) / (self.counts.total() or 1)

    def true_rates(self, rates: Json) -> Json:
        """Add `changed_characters` where it follows. `mistyped` left out letters with no key."""
        keys = self.share(re.compile("[0-9a-zа-яёєіїў]", re.IGNORECASE).match)
        bases = {
            "mistyped": keys,
            "substituted": self.share(str.isalpha),
            "misread": self.share(lambda character: character > " "),
            **dict.fromkeys(("deleted", "inserted", "swapped"), 1.0),
        }
        own = {name: x for name, x in rates.items() if name not in _RATES_OF_ANY_KIND}
        true = dict(rates)
        if own.keys() <= bases.keys():
            both = own.get("deleted", 0) * own.get("inserted", 0)
            true["changed_characters"] = sum(x * bases[name] for name, x in own.items()) - both
        if "mistyped" in rates:
            true["mistyped"] *= keys / (self.share(str.isalnum) or 1)
        if "misdecoded" in rates:  # it counted ASCII texts too, which come out as they were
            true["misdecoded"] = min(rates["misdecoded"], rates["changed_texts"])
        return true


_census = lru_cache(_Census)


def _noised(result: _Result, *rates: str) -> Iterator[_Census]:
    """Describe the texts, before noise, of each of its sets that has one of these rates."""
    store = result.dataset.store
    for key, part in _sets_of(result.cell, result.evaluation, result.dataset.corpus):
        record = store.sets.get(key)
        if record and record.rates.keys() & rates and part.key in store.sets:
            yield _census(part.key, store)


def _sets_of(cell: Cell, evaluation: Evaluation, corpus: Corpus) -> list[tuple[str, Part]]:
    """Give the key of each set that a result read, with the part that it was made from."""
    tested = [(evaluation.test_set, corpus.test)] if evaluation.test_set else []
    return [(cell.train_set, corpus.train), *tested]


def _correct_rates(store: Store) -> None:
    """Correct each set once, however many plans read it."""
    parts: dict[str, Part] = {}
    for plan in filter(None, store.plans.converted.values()):
        for cell in plan.cells:
            for evaluation in cell.evaluations:
                parts.update(_sets_of(cell, evaluation, plan.corpora[cell.dataset]))
    for key, part in parts.items():
        record = store.sets.get(key)
        if record and record.rates.keys() & _RATES_OF_LETTERS and part.key in store.sets:
            with suppress(BadInput):  # a damaged one stays damaged
                rates = _census(part.key, store).true_rates(record.rates)
                store.sets.converted[key] = record.model_copy(update={"rates": rates})


def _capitals(counts: Counter[str]) -> float | None:
    upper, lower = (
        sum(counts[x] for x in filter(is_so, counts)) for is_so in (str.isupper, str.islower)
    )
    return upper / (upper + lower) if upper + lower else None


@cache
def _capitals_in_pairs(path: str) -> float | None:
    """The store has only the pairs' hash, so this is unknown if their file has gone."""
    from noise.channel.pairs import as_pairs

    with suppress(ValueError):
        return _capitals(Counter("".join(right for right, _ in as_pairs(path))))
    return None


# Right results whose keys have changed

_NEURAL_DEFAULTS = {  # those that are whole numbers, of parameters that need not be
    "word-cnn": {"clip_norm": 0, "length_percentile": 90},
    "char-cnn": {"clip_norm": 0},
    **{x: {"clip_norm": 1} for x in ("fasttext-gru", "char-word-rnn", "char-word-attention")},
    "transformer": {"clip_norm": 1},
}
_ONLY_LOSS = {"loss": "ce", "label_smoothing": 0}  # with which format 1 trained them all

# From this version on, these read characters in scripts without case, and compose all letters.
_READ_CHARACTERS = {"svm": 3, "ngram-svm": 2, "committee": 2, "prune": 2}


def _kept_under_todays_keys(cell: Cell, dataset: _Dataset) -> Iterator[str]:
    """Take over the scores that today's code would give again, and give their new keys.

    A neural model's key now holds its loss. A default such as 0 was spelt 0.0 in a key if the study
    named it, and today it is always 0. A score is taken over only if we can build its old key
    again, which proves what it is of.
    """
    kind, old = cell.parameters["model.kind"], _parameters(cell, "model")
    if kind == "transformer":
        old["revision"] = _revision_at_hand(old["encoder"], old.get("revision"))
    defaults = _NEURAL_DEFAULTS.get(kind, {})
    new = {name: defaults[name] if defaults.get(name, ()) == x else x for name, x in old.items()}
    versions, store = cell.versions | dataset.versions, dataset.store
    was = (kind, cell.versions[kind], old), 1
    of_remedy = dataset.versions.get(cell.parameters.get("remedy.kind", ""), 1)
    now = (kind, versions[kind], new | (_ONLY_LOSS if defaults else {})), of_remedy
    if was == now:
        return
    candidates = store.vectors.keys() if "model.vectors" in cell.parameters else [None]
    for vectors in (x for x in candidates if _fit_key(was, x, cell) == cell.key):
        for each in (x for x in cell.evaluations if not x.outdated):
            fits = cell.key, _fit_key(now, vectors, cell)
            for key, new_key in zip(*(_score_keys(x, each, dataset) for x in fits), strict=True):
                if key in each.scores and (score := store.scores.get(key)):
                    store.scores.converted[new_key] = score.model_copy(update={"fit": cell.key})
                    store.scores.copied_from[new_key] = key
                    yield new_key


@cache
def _revision_at_hand(encoder: str, revision: str | None) -> str | None:
    """A plan did not hold an encoder's commit. It is likely the one that this machine has."""
    from trainables.pretrained import folder_of, revision_of

    with suppress(ImportError, OSError, ValueError):
        return revision_of(encoder, revision) if folder_of(encoder, revision) else revision
    return revision


def _versions_that_read_alike(corpus: Corpus, store: Store) -> Json:
    """Give those versions if under 1% of the texts have a letter without case.

    Characters are read from a tenth on, so no fold and no noise of such a corpus comes near it.
    """

    def reads_alike(part: Part) -> bool:
        texts = store.documents(part.key)["text"]
        others = texts.filter(pc.invert(pc.string_is_ascii(texts)))
        caseless = others.filter(pc.match_substring_regex(others, r"[^\P{Lo}ªº]"))
        return len(caseless) < len(texts) / 100

    parts = (corpus.train, corpus.test, corpus.filler)
    with suppress(BadInput, OSError):  # without its rows, we cannot tell
        if all(reads_alike(part) for part in parts if part and part.documents):
            return _READ_CHARACTERS
    return {}


def earlier_fits(plan: Plan, digits: set[str], store: Store) -> dict[str, Cell]:
    """Find the cells whose scores were taken over from a fit whose key began with such digits.

    The model that was saved under that key is theirs too, and keeps its name.
    """
    firsts = ((key, x) for x in reversed(plan.cells) if digits for key in x.score_keys[:1])
    scores = ((store.scores.get(key), cell) for key, cell in firsts)
    return {score.fit[:8]: cell for score, cell in scores if score and score.fit}


def _fit_key(units: tuple[object, int], vectors: str | None, cell: Cell) -> str:
    model, of_remedy = units  # the model's definition, and the remedy's version
    key = key_of(model, vectors, cell.train_set, cell.seed)
    if cell.parameters.get("noise.fresh"):
        key = key_of(key, "fresh")
    if (remedy := cell.parameters.get("remedy.kind", "none")) != "none":
        key = key_of(key, (remedy, of_remedy, _parameters(cell, "remedy")), 1)
    return key


def _score_keys(key: str, evaluation: Evaluation, dataset: _Dataset) -> list[str]:
    """Give every key that format 1 could have given the scores of the fit with this key."""
    if evaluation.test_set:
        return [key_of(key, evaluation.test_set)]
    folds = len(evaluation.scores)
    ways: list[Json] = [
        {"grouped": False},
        {"grouped": True},
        {"grouped": True, "copies_in": dataset.corpus.train.key},
    ]
    return [key_of(key, 1, {"number": n, "of": folds, **way}) for way in ways for n in range(folds)]


# Reading records


def _json(file: StorePath) -> Json | None:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        return dict(json.loads(file.read_bytes()))
    return None


@lru_cache
def _entries(study: str, axis: str) -> dict[str, Json]:
    return {entry["name"]: entry for entry in yaml.safe_load(study)[axis]}


def _parameters(cell: Cell, axis: str) -> Json:
    named = ((*name.split(".", 1), value) for name, value in cell.parameters.items())
    own = {name: value for of, name, value in named if of == axis and value is not None}
    return {name: value for name, value in own.items() if name not in ("kind", "vectors")}
