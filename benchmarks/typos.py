import random
import string

from rapidfuzz.distance import Indel

import noise
from benchmarks.timing import line, timed

LEVEL = 0.1


def plain(text: str) -> str:
    kept = []
    for character in text:
        if random.random() >= LEVEL:
            kept.append(character)
        if random.random() < LEVEL:
            kept.append(random.choice(string.ascii_lowercase))
    return "".join(kept)


def compare(texts: list[str]) -> str:
    ours, noised = timed(lambda: noise.corrupt(texts, "typos", level=LEVEL))
    theirs, expected = timed(lambda: [plain(text) for text in texts], repeats=1)
    edits = [sum(map(Indel.distance, texts[:2000], each)) for each in (noised, expected)]
    same = abs(edits[0] / edits[1] - 1) < 0.02
    return line("Typos, list to list", ours, "a Python loop", theirs, same)
