"""Typos beside textnoisr and nlpaug, and each other kind of text noise beside typos. One core."""

from collections.abc import Iterator
from functools import partial

import nlpaug.augmenter.char as nlpaug
import pyarrow as pa
from rapidfuzz.distance import Indel
from textnoisr.noise import CharNoiseAugmenter

import noise
from benchmarks.corpora import table_of
from benchmarks.timing import line, timed
from noise.kinds import KINDS
from noise.operation import Operation
from noise.steps import as_documents, run_steps
from sweep.data.catalogue.locations import datasets_at_hand

LEVEL, CHARACTERS = 0.1, 4_000_000
ENGLISH, RUSSIAN = "abcdefghijklmnopqrstuvwxyz", "абвгдежзийклмнопрстуфхцчшщъыьэюя"


def some_texts(name: str) -> list[str]:
    """A small corpus is repeated."""
    every, texts, size = table_of(name)["text"].to_pylist(), [], 0
    while size < CHARACTERS:
        texts.append(every[len(texts) % len(every)])
        size += len(texts[-1])
    return texts


def by_textnoisr(texts: list[str], letters: str) -> list[str]:
    augmenter = CharNoiseAugmenter(2 * LEVEL, ("delete", "insert"), tuple(letters), seed=0)
    return [augmenter.add_noise(text) for text in texts]


def by_nlpaug(texts: list[str], letters: str) -> list[str]:
    """It rounds each word's edits up, so about half the words get theirs. It spares spaces."""
    options = {"aug_char_p": LEVEL, "aug_word_p": 0.5, "aug_word_max": None, "min_char": 1}
    options |= {"tokenizer": str.split, "reverse_tokenizer": " ".join, "candidates": list(letters)}
    for action in ("delete", "insert"):
        augmenter = nlpaug.RandomCharAug(action=action, **options)
        texts = [augmenter.augment(text)[0] for text in texts]
    return texts


def compare(language: str, texts: list[str], letters: str) -> Iterator[str]:
    table = as_documents(pa.table({"text": texts}))
    context = noise.prepare(table)

    def seconds(kind: str) -> float:
        return timed(partial(run_steps, table, KINDS[kind]().steps(LEVEL), 0, context), 15)[0]

    def edits(noised: list[str]) -> int:
        return sum(map(Indel.distance, texts, noised))

    on_lists, noised = timed(lambda: noise.corrupt(texts, "typos", level=LEVEL), 15)
    typos = seconds("typos")
    for peer, work, runs, within in (
        ("textnoisr", by_textnoisr, 3, 0.1),
        ("nlpaug", by_nlpaug, 1, 0.25),
    ):
        theirs, expected = timed(partial(work, texts, letters), runs)
        same = abs(edits(noised) / edits(expected) - 1) < within
        yield line(f"{language} typos, on Arrow", typos, peer, theirs, same)
        yield line(f"{language} typos, list to list", on_lists, peer, theirs, same)
    others = [
        name
        for name, kind in KINDS.items()
        if issubclass(kind, Operation) and kind.changes == "text"
    ]
    rates = (f"{name} {typos / seconds(name):.2f}×" for name in others if name != "typos")
    yield f"{language}, as a share of the rate of typos: {', '.join(rates)}"


if __name__ == "__main__":
    print(*compare("English", some_texts("imdb"), ENGLISH), sep="\n")
    if tweets := sorted({"rutweets", "rutweets-sample"} & datasets_at_hand().keys()):
        print(*compare("Russian", some_texts(tweets[0]), RUSSIAN), sep="\n")
    else:
        print("Russian is not measured. It needs: noisesweep fetch rutweets --from FOLDER")
