"""The one module that knows older formats. All other code sees today's.

Format 1 is what the releases 2527607 and e14b93d wrote. Its records are converted in memory when
a store or a folder is opened, so `report` works on a read-only one. The first command that computes
anything writes them. A plan keeps its key and its scores' keys, so its report shows what it showed.
Only a result that is now known to be wrong is marked as `outdated`, and is never shown again.
"""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import compress, product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from sweep.errors import BadInput
from sweep.store.identity import key_of_labels, text_identities
from sweep.store.keys import key_of, key_of_bytes
from sweep.store.path import StorePath
from sweep.store.plans import Cell, Evaluation, Plan
from sweep.store.records import Corpus, DocumentSet, Part
from sweep.store.store import FORMAT, Store

Json = dict[str, Any]

SPLIT_COPIES = (
    "an earlier noisesweep let identical texts fall into different folds of dirty-cv-grouped"
)
SPLIT_NEAR_COPIES = "an earlier noisesweep tested models on near copies of their training texts"
COUNTED_COPIES = "an earlier noisesweep counted each copy of a text in its intervals"
MISSED_REPLICAS = "an earlier noisesweep made no duplicates of rows whose true label is missing"
MISREAD_PROBABILITIES = (
    "an earlier noisesweep misread your model's predict_proba or decision_function"
)
READ_TWICE = "an earlier noisesweep read rows twice that are in two files of the folder"
MISSED_UNLABELLED = "an earlier noisesweep left the rows with no label out of the checked sample"
READ_DRAFTS = "an earlier noisesweep took drafts and discarded answers in Argilla for labels"
ONLY_SPACES = "an earlier noisesweep's ocr misread no letter of this script, and only added spaces"
OTHER_CASE = "an earlier noisesweep's learnt missed words whose case was not that of the pairs"
FOREIGN_LETTERS = "an earlier noisesweep's noise wrote letters that this language does not have"
UNCHECKED_SPELLING = "an earlier noisesweep left out the spell-checking of a saved model"
MISSED_COLUMNS = "an earlier noisesweep did not give a saved model the columns that it reads"
IGNORED_LAYERS = "an earlier noisesweep did not use an encoder's own pooling, prompt and layers"

_BUILT_IN_MODELS = (
    *("svm", "ngram-svm", "committee", "fasttext", "encoder", "transformer", "existing"),
    *("word-cnn", "char-cnn", "fasttext-gru", "char-word-rnn", "char-word-attention"),
)


def opened_store(uri: str | Path, owner: str) -> Store:
    """Open a store of any format. This writes nothing."""
    store = Store(uri, owner)
    if store.format != FORMAT:
        for key, plan in _plans_of_format_1(store):
            with suppress(ValueError, KeyError, BadInput):  # a damaged one stays damaged
                store.plans.converted[key] = _corrected(Plan(**plan), store)
        _correct_noise(store)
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


def earlier_corpus(identity: tuple[object, ...], store: Store) -> Corpus | None:
    """Format 1 hashed the reader's version into a corpus's key, so only its file can find it."""
    keys = (key_of(version, *identity) for version in (4, 3, 2, 1))
    return next(filter(None, map(store.corpora.get, keys)), None)


# Answers

ColumnReader = Callable[[str], list[str | None] | None]


def answers(
    path: Path, audit: Plan | None, store: Store, rows: pa.Table, column: ColumnReader
) -> Json:
    """Give a folder's answers as today's ledger. `rows` has each `text` and unmapped `label`.

    Format 1 knew a row by its number, and kept a file for each version of the data and each seed.
    Each file becomes a sample that has those numbers, so its rows, folds and keys stay the same.
    """
    current = dict(json.loads(path.read_bytes())) if path.exists() else _of_audit(audit, store)
    if not current or "samples" in current:
        return current
    ledger: Json = {name: [] for name in ("texts", "labels", "numberings", "samples", "answers")}
    known: dict[tuple[int, int], int] = {}
    set_aside = sorted(path.parent.glob("answers-*-seed-*.json"), key=lambda x: x.stat().st_mtime)
    for old in (*filter(None, (_json(StorePath.at(each)) for each in set_aside)), current):
        label_map = _old_label_map(old, store)
        if found := _old_rows(old, label_map, store, rows):
            _add_sample(old, *found, _old_salt(old, column), ledger, known)
            _add_answers(old, label_map, ledger)
        elif old is current and old["latest"]:
            raise BadInput(
                f"An earlier noisesweep wrote {path}, and the store no longer has its rows. Give "
                "the file that it was made from once. After that, the data may change."
            )
    ids, classes = [""] * len(known), current.get("new_classes", ())
    return ledger | {"ids": ids, "seed": current["seed"], "new_classes": classes}


def _of_audit(plan: Plan | None, store: Store) -> Json:
    """2527607 kept no `answers.json`, but its fixes show in the rows that it trained on."""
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


def _old_salt(old: Json, column: ColumnReader) -> str:
    """A file that `repair` wrote had an order of its own, and so had each "draw"."""
    reasons = column("given_label") and column("weight") and column("reason")
    answered = sum(reason in ("checked", "fixed") for reason in reasons or ())
    salt = f"check after {answered}" if answered else "check"
    return f"{salt}/{old['draw']}" if old.get("draw") else salt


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
    asked = np.append(
        np.sort(lots[is_usable])[: old["sample"]], lots[[*map(int, old.get("checked", ()))]]
    )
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
    state = {"sublinear": dict.fromkeys(own, kind != "svm"), "biases": biases, "is_composed": False}
    for name, (terms, idf, weights) in own.items():
        state |= {name: terms, f"{name}_idf": idf, f"{name}_weights": weights}
    return state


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
    points, left = (
        np.frombuffer("".join(plain).encode("utf-32-le"), "<u4"),
        np.array([*map(len, plain)], int),
    )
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


def _missed_steps(plan: Plan, store: Store) -> Iterator[tuple[tuple[str, str], str]]:
    """Give each dataset and existing model that were scored without one of the model's steps."""
    if not any(cell.parameters["model.kind"] == "existing" for cell in plan.cells):
        return
    models, datasets = _entries(plan.study, "models"), _entries(plan.study, "datasets")
    for name, entry in models.items():
        model = Path(entry.get("folder", ""), entry.get("model", ""))
        copy = store.root / "existing" / plan.details.get("version", "") / "model"
        cards = (place / "data/card.json" for place in (copy, StorePath.at(model)))
        if entry["kind"] != "existing" or not (card := next(filter(None, map(_json, cards)), None)):
            continue
        for dataset, corpus in plan.corpora.items():
            own, chosen = card["text_columns"], list(corpus.text_columns)
            is_renamed = datasets[dataset].get("text") and not {*chosen} <= {*own}
            if len(own) > 1 and str(own).lower() != str(chosen).lower() and not is_renamed:
                yield (dataset, name), MISSED_COLUMNS
            elif model_card(card, model)["spellcheck"]:
                yield (dataset, name), UNCHECKED_SPELLING


def _entries(study: str, axis: str) -> dict[str, Json]:
    return {entry["name"]: entry for entry in yaml.safe_load(study)[axis]}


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


def _json(file: StorePath) -> Json | None:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        return dict(json.loads(file.read_bytes()))
    return None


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


# Wrong results

_HARMLESS_LEAK = 0.01  # a share of the rows, too small to move a score by a point


def _corrected(plan: Plan, store: Store) -> Plan:
    """Give the plan with today's counts of its rows, and with its wrong results marked."""
    corpora = {name: _with_counts(corpus, store) for name, corpus in plan.corpora.items()}
    # A repair's intervals took the copies in its sample for different texts, and it said so.
    was_too_sure = plan.details.get("figures", {}).get("different_texts")
    leaks = {name: _leaks(x, store) for name, x in corpora.items() if plan.question != "stress"}
    misread = {name: _misreading(name, plan, store) for name in corpora}
    missed_steps = dict(_missed_steps(plan, store))
    versions = {name: _versions_that_read_alike(x, store) for name, x in corpora.items()}
    cells = []
    for cell in plan.cells:
        corpus = corpora[cell.dataset]
        stored = plan.corpora[cell.dataset]
        is_first_release = stored.seen_test_rows is None and corpus != stored
        evaluations = []
        for each in cell.evaluations:
            fault = _fault_of_2527607(cell, each, corpus, store) if is_first_release else None
            fault = fault or misread[cell.dataset] or missed_steps.get((cell.dataset, cell.model))
            fault = fault or (IGNORED_LAYERS if _ignored_layers(cell) else None)
            if not fault and _is_inflated(cell, each, leaks.get(cell.dataset, set())):
                fault = SPLIT_NEAR_COPIES
            fault = fault or (COUNTED_COPIES if was_too_sure else None)
            evaluations.append(each.model_copy(update={"outdated": fault}))
            of_folds = fault == SPLIT_NEAR_COPIES and each.name.startswith("dirty-cv")
            if of_folds or fault in (MISSED_REPLICAS, MISREAD_PROBABILITIES):  # keys may stay
                store.scores.converted.update(dict.fromkeys(each.scores))
        if is_first_release and cell.level and corpus.lacks_true_labels:
            _correct_set(cell.train_set, corpus, store)
        cells.append(cell.model_copy(update={"evaluations": tuple(evaluations)}))
        _keep_under_todays_keys(cells[-1], corpus, versions[cell.dataset], store)
    return plan.model_copy(update={"corpora": corpora, "cells": tuple(cells)})


def _misreading(name: str, plan: Plan, store: Store) -> str | None:
    """Say why a dataset's stored rows are not those of its file, if they are not."""
    corpus = plan.corpora[name]
    notes = "\n".join(corpus.notes)
    figures = plan.details.get("figures", {})
    is_judged = figures.get("true_accuracy") or figures.get("after")  # of an audit, or a repair
    if is_judged and "with no label" in notes and "dropped the label" not in notes:
        return MISSED_UNLABELLED
    if "export of Argilla" in notes and corpus.text_columns[0].startswith("fields."):
        # The store does not show a record's status. Only the file can clear the result.
        paths = {x["name"]: x.get("path") for x in yaml.safe_load(plan.study)["datasets"]}
        with suppress(OSError, UnicodeError):
            if '"pending"' not in Path(paths.get(name) or "").read_text("utf-8"):
                return None
        return READ_DRAFTS
    keys = {part.key for part in (corpus.train, corpus.test) if part.documents}
    if re.search(r"read (?!1 )\S+ of the folder's", notes) and all(x in store.sets for x in keys):
        rows = pa.concat_tables(store.documents(key).select(["text"]) for key in keys)
        counts = rows["text"].value_counts().field("counts").to_numpy()
        return READ_TWICE if np.mean(counts > 1) > 0.9 else None
    return None


def _ignored_layers(cell: Cell) -> bool:
    """Version 1 of `encoder` took the mean of any model's states. Only some models mean that."""
    if cell.versions.get("encoder") != 1:
        return False
    name = cell.parameters["model.encoder"]
    if Path(name).is_absolute():
        return Path(name, "modules.json").is_file()
    mean_pooled = "sentence-transformers/(all|paraphrase)-|(google-bert|distilbert|FacebookAI)/"
    return "/" in name and not re.match(mean_pooled, name)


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


def _leaks(corpus: Corpus, store: Store) -> set[str]:
    """Say whether format 1 parted so many near copies, in its "split" or "folds", that it matters.

    It kept only identical texts together. A study's folds also ignored case and spacing.
    """
    if corpus.train.key not in store.sets:
        return set()
    from sweep.store.copies import stored_copies

    train = store.documents(corpus.train.key)
    if corpus.split == "none":
        parted = len(train["source_id"].unique()) - stored_copies(store, corpus.train.key).nunique()
    elif parted := corpus.repeated_train_rows or 0:
        folded = {" ".join(text.lower().split()) for text in train["text"].to_pylist()}
        parted -= len(train) - len(folded)
    seen = (corpus.seen_test_rows or 0) * (corpus.split == "stratified")
    shares = {"folds": parted / len(train), "split": seen / max(1, corpus.test.documents)}
    return {name for name, share in shares.items() if share >= _HARMLESS_LEAK}


def _is_inflated(cell: Cell, evaluation: Evaluation, leaks: set[str]) -> bool:
    """Plain `dirty-cv` is meant to part copies, but a remedy may not check a test row's."""
    if evaluation.test_set:
        return "split" in leaks and cell.parameters["model.kind"] != "existing"
    return "folds" in leaks and (
        evaluation.name != "dirty-cv" or "remedy.checked" in cell.parameters
    )


def _fault_of_2527607(
    cell: Cell, evaluation: Evaluation, corpus: Corpus, store: Store
) -> str | None:
    noised = _stored(store.root / "sets", cell.train_set) if corpus.lacks_true_labels else None
    if noised and "replicated" in noised["rates"]:
        return MISSED_REPLICAS
    if evaluation.name == "dirty-cv-grouped" and corpus.repeated_train_rows:
        return SPLIT_COPIES
    is_own = cell.parameters["model.kind"] not in _BUILT_IN_MODELS
    has_pairs = "'ovo'" in repr(cell.parameters) and len(corpus.classes) > 2  # as an SVC's option
    if has_pairs and any(_stored(store.root / "scores", key) for key in evaluation.scores):
        return MISREAD_PROBABILITIES
    if is_own and any(is_misread(key, store) for key in evaluation.scores):
        return MISREAD_PROBABILITIES
    return None


def _stored(folder: StorePath, key: str) -> Json | None:
    """Give a set or a score as it was stored, if 2527607 wrote it. e14b93d added `revision`."""
    record = _json(folder / f"{key}.json")
    return record if record and "revision" not in record else None


def _correct_set(key: str, corpus: Corpus, store: Store) -> None:
    """2527607 divided the wrong labels by all rows, and copied no row that lacks a true label."""
    if not (stored := _stored(store.root / "sets", key)):
        return
    rates = stored["rates"]
    wrong = rates.pop("wrong_labels") * stored["documents"]
    if corpus.known_true_labels:
        rates["wrong_labels"] = wrong / corpus.known_true_labels
    store.sets.converted[key] = None if "replicated" in rates else store.sets.record(**stored)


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


# Noise in other languages

# By script: a letter that all its languages have, default ones that some lack, and the rates of
# the kinds that wrote those.
_DEFAULTS_WRITTEN = {
    "CYRILLIC": ("а", "иы", {"inserted", "substituted", "mistyped", "misread"}),
    "ARABIC": ("ا", "ي", {"inserted", "substituted"}),
}
_RATES_OF_LETTERS = {
    "deleted",
    "swapped",
    "misdecoded",
    "words_changed",
    *_DEFAULTS_WRITTEN["CYRILLIC"][2],
}
_RATES_OF_ANY_KIND = ("changed_texts", "wrong_labels")
_LEAST_HARM = 0.05  # the share of a text's letters that a fault must concern to spoil a result
_MOST_CASE_GAP = 0.1  # a difference in the share of capitals. Prose has 0.03, and Title Case 0.2


class _Census:
    """What the texts of a part of a corpus are made of."""

    def __init__(self, key: str, store: Store) -> None:
        from noise.buffers import characters_in
        from noise.letters import find_alphabet
        from noise.scripts import script_of

        rows = store.documents(key)
        self.alphabet, self.counts = find_alphabet([rows]) or "", characters_in(rows["text"])
        self.scripts = Counter[str | None]()
        for character, count in self.counts.items():
            self.scripts[script_of(character)] += count * character.isalpha()

    def share(self, is_counted: Callable[[str], object]) -> float:
        return sum(n for x, n in self.counts.items() if is_counted(x)) / (self.counts.total() or 1)

    def fault(self, rates: Json, parameters: str) -> str | None:
        """Say why noise with these rates was wrong for these texts, if it was."""
        least = _LEAST_HARM * self.scripts.total()
        used = {script for script, count in self.scripts.items() if script and count > least}
        if "misread" in rates and used - {"LATIN", "CYRILLIC"}:
            return ONLY_SPACES
        if "words_changed" in rates and (named := re.search(r'"pairs": (".*?")', parameters)):
            ours, theirs = _capitals(self.counts), _capitals_in_pairs(json.loads(named[1]))
            if ours is not None and theirs is not None and abs(ours - theirs) > _MOST_CASE_GAP:
                return OTHER_CASE
        has_letters = re.search(r'"(letters|alphabet)": "', parameters)
        for script in used & _DEFAULTS_WRITTEN.keys() if not has_letters else ():
            usual, lacked, written_by = _DEFAULTS_WRITTEN[script]
            if usual in self.alphabet and {*lacked} - {*self.alphabet} and written_by & {*rates}:
                return FOREIGN_LETTERS
        return None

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


def _correct_noise(store: Store) -> None:
    """Format 1 knew only the letters of English and Russian, and its rates hid that."""
    census = cache(partial(_Census, store=store))
    corrected: dict[str, DocumentSet] = {}

    def fault_of(key: str | None, part: Part, cell: Cell) -> str | None:
        record = store.sets.get(key) if key and part.key in store.sets else None
        if not (key and record and _RATES_OF_LETTERS & record.rates.keys()):
            return None
        rates = census(part.key).true_rates(record.rates)
        corrected[key] = record.model_copy(update={"rates": rates})
        return census(part.key).fault(rates, json.dumps(_parameters(cell, "noise")))

    def marked(cell: Cell, corpus: Corpus) -> Cell:
        of_training, evaluations = fault_of(cell.train_set, corpus.train, cell), []
        for each in cell.evaluations:
            fault = fault_of(each.test_set, corpus.test, cell) or of_training
            evaluations.append(each.model_copy(update={"outdated": each.outdated or fault}))
        return cell.model_copy(update={"evaluations": tuple(evaluations)})

    for key, plan in store.plans.converted.items():
        with suppress(BadInput):  # a damaged one stays damaged
            if plan:
                cells = tuple(marked(cell, plan.corpora[cell.dataset]) for cell in plan.cells)
                store.plans.converted[key] = plan.model_copy(update={"cells": cells})
    store.sets.converted.update(corrected)


# Right results whose keys have changed

_WHOLE_DEFAULTS = {
    "word-cnn": {"clip_norm": 0, "length_percentile": 90},
    "char-cnn": {"clip_norm": 0},
    **{kind: {"clip_norm": 1} for kind in ("fasttext-gru", "char-word-rnn", "char-word-attention")},
}


# From this version on, these read characters in scripts without case, and compose all letters.
_READ_CHARACTERS = {"svm": 3, "ngram-svm": 2, "committee": 2, "prune": 2, "relabel": 2}


def _keep_under_todays_keys(cell: Cell, corpus: Corpus, versions: Json, store: Store) -> None:
    """Take over the scores that today's `versions` would give again.

    Also, a default such as 0 was spelt 0.0 in a key if the study named it. Today it is always 0.
    A score is taken over only if we can build its old key again, which proves what it is of.
    """
    kind, old = cell.parameters["model.kind"], _parameters(cell, "model")
    defaults = _WHOLE_DEFAULTS.get(kind, {})
    new = {name: defaults[name] if defaults.get(name, ()) == x else x for name, x in old.items()}
    version, of_remedy = (
        cell.versions[kind],
        versions.get(cell.parameters.get("remedy.kind", ""), 1),
    )
    was, now = ((kind, version, old), 1), ((kind, versions.get(kind, version), new), of_remedy)
    if key_of(was) == key_of(now):
        return
    for vectors, each in product([None, *store.vectors.keys()], cell.evaluations):
        before, after = (_score_keys(x, vectors, cell, each, corpus) for x in (was, now))
        for old_key, new_key in zip(before, after, strict=True):
            if old_key in each.scores and not each.outdated:
                store.scores.keep_also_as(old_key, new_key)


def _versions_that_read_alike(corpus: Corpus, store: Store) -> Json:
    """Give those versions if no letter is decomposed, and under 1% of texts have a caseless one.

    Characters are read from a tenth on, so no fold and no noise of such a corpus comes near it.
    """

    def reads_alike(part: Part) -> bool:
        texts = store.documents(part.key)["text"]
        others = texts.filter(pc.invert(pc.string_is_ascii(texts)))
        caseless = others.filter(pc.match_substring_regex(others, r"[^\P{Lo}ªº]"))
        is_composed = all(unicodedata.is_normalized("NFC", x) for x in others.to_pylist())
        return is_composed and len(caseless) < len(texts) / 100

    parts = (corpus.train, corpus.test, corpus.filler)
    with suppress(BadInput, OSError):  # without its rows, we cannot tell
        if all(reads_alike(part) for part in parts if part and part.documents):
            return _READ_CHARACTERS
    return {}


def earlier_fits(plan: Plan, digits: set[str], store: Store) -> dict[str, Cell]:
    """Find the cells whose scores were taken over from a fit whose key began with such digits.

    The model that was saved under that key is theirs too, and keeps its name.
    """

    def fit_of(cell: Cell) -> str | None:
        score = store.scores.get(cell.score_keys[0]) if cell.score_keys else None
        return score.model_dump_json() if score else None

    plans = store.plans_latest_first().values() if digits else ()
    cells = (cell for earlier in plans for cell in earlier.cells if cell.key[:8] in digits)
    fits = {fit: cell.key[:8] for cell in cells if (fit := fit_of(cell))}
    return {fits[x]: cell for cell in reversed(plan.cells) if fits and (x := fit_of(cell)) in fits}


def _parameters(cell: Cell, axis: str) -> Json:
    named = ((*name.split(".", 1), value) for name, value in cell.parameters.items())
    own = {name: value for of, name, value in named if of == axis and value is not None}
    return {name: value for name, value in own.items() if name not in ("kind", "vectors")}


def _score_keys(
    units: tuple[object, int],
    vectors: str | None,
    cell: Cell,
    evaluation: Evaluation,
    corpus: Corpus,
) -> list[str]:
    """Give every key that format 1 could have given this evaluation's scores."""
    model, of_remedy = units  # the model's definition, and the remedy's version
    key = key_of(model, vectors, cell.train_set, cell.seed)
    if cell.parameters.get("noise.fresh"):
        key = key_of(key, "fresh")
    if (remedy := cell.parameters.get("remedy.kind", "none")) != "none":
        key = key_of(key, (remedy, of_remedy, _parameters(cell, "remedy")), 1)
    if evaluation.test_set:
        return [key_of(key, evaluation.test_set)]
    folds = len(evaluation.scores)
    ways: list[Json] = [
        {"grouped": False},
        {"grouped": True},
        {"grouped": True, "copies_in": corpus.train.key},
    ]
    return [key_of(key, 1, {"number": n, "of": folds, **way}) for way in ways for n in range(folds)]
