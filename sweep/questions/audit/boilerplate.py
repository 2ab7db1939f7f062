"""Passages that recur in many different texts: signatures, disclaimers and system messages."""

import re
from collections import Counter
from collections.abc import Iterator

import pandas as pd

_SAMPLE = 4000  # texts, in which passages are looked for. They are then counted in all
_CHARACTERS = 1200  # at each end of a text
_WORDS_ANYWHERE, _WORDS_AT_THE_END, _WORDS_ON_A_LINE = 8, 4, 3
_SHARE, _FEWEST = 0.01, 5
_MOST_TRIED, _MOST_FOUND = 1000, 10
_AGREEMENT = 0.8
_SPACES = "[" + "".join(filter(str.isspace, map(chr, range(0x3001)))) + "]+"  # as `split` has them
_WORD = re.compile(r"[\u3040-\u9fff] ?|[^ \u3040-\u9fff]+ ?")  # in Chinese and Japanese, a letter


def passages(texts: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """Find each recurring passage, and which texts hold it. Copies of a whole text count once."""
    distinct = texts.drop_duplicates()
    sample = [_ends(text) for text in distinct.sample(min(len(distinct), _SAMPLE), random_state=0)]
    counts = Counter(piece for text in sample for piece in _pieces(text))
    flat = [" ".join(text.split()) for text in sample]
    found: dict[str, str] = {}  # by the piece that it was grown from
    for piece, count in counts.most_common(_MOST_TRIED):
        if count < max(_FEWEST, _SHARE * len(sample)) or len(found) == _MOST_FOUND:
            break
        if any(piece in each for each in found.values()):
            continue
        passage = _grown(piece, [text for text in flat if piece in text])
        if not any(each in passage for each in found):
            found[piece] = passage
            pattern = _SPACES.join(map(re.escape, piece.split()))
            yield passage.lstrip(".!? "), texts.str.contains(pattern)


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _CHARACTERS else f"{text[:_CHARACTERS]}\n{text[-_CHARACTERS:]}"


def _pieces(text: str) -> list[str]:
    words = _WORD.findall(" ".join(text.split()))
    starts = range(len(words) - _WORDS_ANYWHERE + 1)
    pieces = ["".join(words[start : start + _WORDS_ANYWHERE]) for start in starts]
    pieces += ["".join(words[-_WORDS_AT_THE_END:])] * (len(words) > _WORDS_AT_THE_END)
    lines = map(str.split, text.splitlines())
    pieces += [" ".join(line) for line in lines if _WORDS_ON_A_LINE <= len(line) < _WORDS_ANYWHERE]
    return [each for each in dict.fromkeys(map(str.strip, pieces)) if any(map(str.isalpha, each))]


def _grown(piece: str, holders: list[str]) -> str:
    """Lengthen a piece on both sides, for as long as most of the texts that hold it agree."""
    before, _, after = zip(*(text.partition(piece) for text in holders[:200]), strict=True)
    return (_shared([text[::-1] for text in before])[::-1] + piece + _shared(list(after))).strip()


def _shared(texts: list[str]) -> str:
    needed, shared = _AGREEMENT * len(texts), ""
    while True:
        [(letter, count)] = Counter(text[len(shared) :][:1] for text in texts).most_common(1)
        if not letter or count < needed:
            return shared
        shared += letter
        texts = [text for text in texts if text.startswith(shared)]
