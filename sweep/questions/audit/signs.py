"""Signs of trouble that show without any true label, after Apostolova and Kreek's Table 1."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import pdtrc

from sweep.checking.labelled_file import LabelledFile
from sweep.questions.audit.record import Instance, Sign
from sweep.wording import shortened

Found = Iterable[tuple[str, pd.Index]]  # what was found, and in which rows

_SHOWN = 5
_FEWEST = 5  # rows, before a confusion, a cut or a passage counts
_CONFUSED_SHARE = 0.1
_STOPS = ".!?。．｡！？।॥؟۔։።។៕။།"  # what ends a sentence, in each script that marks it

# What two code pages make of the later bytes of a letter in UTF-8.
_LATER = "[\u0080-\u00bf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
_LATER_CYRILLIC = "[" + bytes(range(0x80, 0xC0)).decode("cp1251", "ignore") + "]"
_BROKEN = {
    # A word in capitals may end in Ã or Å, before a closing quote.
    "UTF-8 read as Windows-1252": (
        f"(?:^|[^A-ZÇĐ])[ÂÃÄÅ]{_LATER}|[ÂÃÄÅ]{_LATER}[a-z]|Ã[‰‡ƒ¡-ª]|(?:[Â-ß]{_LATER}){{2}}"
        f"|â€{_LATER}|(?:[à-ï]{_LATER}{{2}}){{2}}|ðŸ|ï»¿|ï¿½"
    ),
    "UTF-8 read as Windows-1251": f"(?:[РС]{_LATER_CYRILLIC}){{3}}",
    "UTF-8 read as GBK or Shift JIS": "[锛銆鐨]|锟斤拷|[縺繧繝].*[縺繧繝]",  # from ，。的 and kana
    "another script read as Windows-1252": "[Ä-ÿ]{3}[¡-ÿ ,.]{22}",
    "the mark of a lost letter": "\ufffd",
    "a control character in place of a letter": "(?:^|[ -~])[\u0080-\u009f]",
}
# Only common names count as tags, so that <address@example.org> and "x<a and y>b" do not.
_TAGS = "a|b|i|u|p|br|hr|em|strong|div|span|font|img|ul|ol|li|table|tr|td|h[1-6]|html|body|script"
_NO_WORDS = "quot|apos|nbsp|[lr][sd]quo|[mn]dash"
_ENTITIES = f"amp|lt|gt|{_NO_WORDS}|#x?[0-9a-fA-F]+"
_HTML = {
    "tags, such as <br>": rf"(?i)</?(?:{_TAGS})(?:\s*/?|\s+[a-z-]+=[^<>]*)>",
    "entities, such as &amp;": f"&(?:{_ENTITIES});",
    # In prose, "order #12; thanks" and "my amp; it" go on with a space.
    "entities that have lost their &, such as #39;": (
        rf"(?:^|[^&])(?:\b(?:(?:{_NO_WORDS});|(?:amp|lt|gt);\S|amp; [A-Z])"
        r"|#(?:0?39;|15[01];|\d+;\w))"
    ),
}


def signs_of(data: LabelledFile, predicted: pd.Series) -> tuple[Sign, ...]:
    """Look for every sign. `predicted` holds an out-of-fold prediction for each usable row."""
    texts = data.texts[data.usable.index]
    found: dict[str, Found] = {
        "identical texts with conflicting labels": _conflicts(data.usable),
        "classes that are confused": _confused(data.usable["label"], predicted),
        "texts cut off at a fixed length": _where(_cuts(texts)),
        "repeated boilerplate": _where(_passages(texts)),
        "broken encoding": _matching(texts, _BROKEN),
        "HTML debris": _matching(texts, _HTML),
        "empty texts": _where([("left out of the audit", data.texts.str.strip() == "")]),
    }
    return tuple(_sign(name, each, data.texts) for name, each in found.items())


def _matching(texts: pd.Series, patterns: dict[str, str]) -> Found:
    return _where((name, texts.str.contains(pattern)) for name, pattern in patterns.items())


def _where(masks: Iterable[tuple[str, pd.Series]]) -> Found:
    return ((what, mask.index[mask]) for what, mask in masks if mask.any())


def _sign(name: str, found: Found, texts: pd.Series) -> Sign:
    ranked = sorted(found, key=lambda each: -len(each[1]))
    instances = tuple(
        Instance(what=shortened(what), rows=len(rows), row=rows[0], text=shortened(texts[rows[0]]))
        for what, rows in ranked[:_SHOWN]
    )
    return Sign(
        name=name, rows=len({row for _, rows in ranked for row in rows}), instances=instances
    )


def _conflicts(rows: pd.DataFrame) -> Iterator[tuple[str, pd.Index]]:
    torn = rows[rows.groupby("hash")["label"].transform("nunique") > 1]
    for _, labels in torn.groupby("hash")["label"]:
        yield "labelled " + " and ".join(f"“{name}”" for name in labels.unique()), labels.index


def _confused(given: pd.Series, predicted: pd.Series) -> Iterator[tuple[str, pd.Index]]:
    """Find pairs of classes in which the model takes a tenth of the rows for the other class."""
    sizes, wrong = given.value_counts(), given != predicted
    is_first = given < predicted
    pairs = pd.DataFrame(
        {"a": given.where(is_first, predicted), "b": predicted.where(is_first, given)}
    )
    for (a, b), rows in pairs[wrong].groupby(["a", "b"]).groups.items():
        share = len(rows) / (sizes[a] + sizes[b])
        if share >= _CONFUSED_SHARE and len(rows) >= _FEWEST:
            yield f"“{a}” and “{b}”, in {share:.0%} of their rows", rows


# Texts that were cut off at a fixed length

_SHORTEST = 20  # the shortest limit that anyone would set, in characters or bytes
# For each unit: its shortest limit, how many lengths are neighbours, and the steps in which lengths
# may come by nature. A letter has up to four bytes, and most Chinese words have two letters.
_UNITS = {
    "characters": (_SHORTEST, 12, (1, 2)),
    "bytes": (_SHORTEST, 12, (1, 2, 3, 4, 6)),
    "words": (8, 4, (1,)),
}
_TIMES_THE_NEIGHBOURS = 3
_BY_CHANCE = 1e-8
_TRIMMED = 3  # a cut may have lost its last spaces, or half a letter
_FINISHED = (
    rf"""[^.。][{_STOPS}]['"’”»)）」』》]*$|[!-~]{{20}}$"""  # by a stop, an address or a code
)
_COMPARED, _END, _PHRASE = 200, 24, 4  # texts, characters at their ends, and those of a phrase
_FORM_SHARE = 0.3  # of the phrases recur
_CLEAR_LEAD = 0.9  # several lengths in bytes must clearly explain more than one in characters


def _cuts(texts: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """Find each length that far more texts have than the lengths near it, and those texts."""
    strings = pa.array(texts, pa.large_string())
    measured = (
        pc.utf8_length(strings),
        pc.binary_length(strings),
        pc.count_substring_regex(strings, r"\S+"),
    )
    distinct, explained = ~texts.duplicated(), pd.Series(False, texts.index)
    is_wide, found = distinct & (measured[0].to_numpy() < measured[1].to_numpy()), []
    for (unit, (shortest, near, steps)), values in zip(_UNITS.items(), measured, strict=True):
        lengths = pd.Series(values.to_numpy(), texts.index)
        counts = np.pad(np.bincount(lengths[distinct]), (0, near))
        common = np.flatnonzero(counts >= _FEWEST).tolist()
        peaks = [x for x in common if x >= shortest and _stands_out(counts, x, near, steps)]
        for peak in peaks:
            # A limit in bytes leaves several lengths, since only whole letters are kept.
            own = [x for x in peaks if abs(x - peak) <= _TRIMMED] if unit == "bytes" else [peak]
            in_all = _CLEAR_LEAD * lengths[is_wide].isin(own).sum()
            found.append((max(counts[peak], in_all), unit, own, lengths))
    for _, unit, own, lengths in sorted(found, key=lambda each: -each[0]):
        cut, limit = lengths.isin(own), max(own)
        if cut.all() and texts.str.len().max() < _SHORTEST:  # names or codes of one length
            continue
        if explained[cut].mean() < 0.5 and _look_cut(texts[cut & distinct]):
            explained |= lengths.between(min(own) - _TRIMMED * (unit != "words"), limit)
            yield f"at {limit:,} {unit}", cut


def _stands_out(counts: np.ndarray, length: int, near: int, steps: tuple[int, ...]) -> bool:
    below, above = counts[length - near : length][::-1], counts[length + 1 : length + 1 + near]
    sides = (side[step - 1 :: step] for side in (below, above) for step in steps)
    usual = max(0.2, *map(np.median, sides))
    count = counts[length]
    return bool(count >= _TIMES_THE_NEIGHBOURS * usual and pdtrc(count - 1, usual) < _BY_CHANCE)


def _look_cut(texts: pd.Series) -> bool:
    """Whether texts of one length break off anywhere, as filled-in forms and codes do not.

    A form has the same character at some place near its end, or the same phrases there.
    """
    if texts.str.rstrip().str.contains(_FINISHED).mean() >= 0.5:
        return False
    some = texts.sample(min(len(texts), _COMPARED), random_state=0)
    backwards = [re.sub(r"\d", "0", text[::-1]) for text in some]
    mark = len(_shared(backwards))  # of the cut, such as "..."
    ends = [text[mark : mark + _END] for text in backwards]
    places = list(zip(*ends, strict=False))
    if len(places) < max(_PHRASE, min(mark, _END)):
        return False
    has_fixed_place = any(max(Counter(x).values()) > _AGREEMENT * len(ends) for x in places)
    phrases = Counter(x for end in ends for x in {end[n : n + _PHRASE] for n in range(len(end))})
    recurring = sum(x for x in phrases.values() if x >= max(_FEWEST, len(ends) / 20))
    return not has_fixed_place and recurring < _FORM_SHARE * phrases.total()


# Passages that recur in many different texts: signatures, disclaimers and system messages

_SAMPLE = 4000  # texts, in which passages are looked for. They are then counted in all
_CHARACTERS = 1200  # at each end of a text
_WORDS_ANYWHERE, _WORDS_AT_THE_END, _WORDS_ON_A_LINE = 8, 4, 3
_PASSAGE_SHARE = 0.01
_MOST_TRIED, _MOST_FOUND = 1000, 10
_AGREEMENT = 0.8
_SPACES = "[" + "".join(filter(str.isspace, map(chr, range(0x3001)))) + "]+"  # as `split` has them

# Where words have no spaces between them, so many letters count as one word.
_HAN = "\u3400-\u9fff"
_LETTERS_IN_A_WORD = {
    _HAN: 2,
    "\u3040-\u30ff\u0e00-\u0eff": 4,  # Japanese kana, Thai and Lao
    "\u0f00-\u109f\u1780-\u17ff\u200b": 7,  # Tibetan, Burmese, and Khmer with its unseen space
}
_UNSPACED = re.compile(f"[{''.join(_LETTERS_IN_A_WORD)}]")
_OTHERS = f"[^ {''.join(_LETTERS_IN_A_WORD)}]+"
_RUNS = "|".join(f"[{letters}]{{1,{most}}}" for letters, most in _LETTERS_IN_A_WORD.items())
_WORD = f"(?>{_OTHERS}|{_RUNS}) ?+"
_ANYWHERE = re.compile(f"(?=((?:{_WORD}){{{_WORDS_ANYWHERE}}}))(?:{_OTHERS}|.)")
_ENDING = re.compile(f"(?:{_WORD}){{{_WORDS_AT_THE_END}}}(?=.)")  # of a text that is reversed
_SHORT_LINE = re.compile(f"(?:{_WORD}){{{_WORDS_ON_A_LINE},{_WORDS_ANYWHERE - 1}}}")
_GAP = re.compile(f" (?<=[{_HAN}] )(?=[{_HAN}])")  # in Chinese, a space is as rare as a new line


def _passages(texts: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """Find each recurring passage, and which texts hold it. Copies of a whole text count once."""
    distinct = texts.drop_duplicates()
    sample = [_ends(text) for text in distinct.sample(min(len(distinct), _SAMPLE), random_state=0)]
    counts = Counter(piece for text in sample for piece in _pieces(text))
    flat = [" ".join(text.split()) for text in sample]
    found: dict[str, str] = {}  # by the piece that it was grown from
    for piece, count in counts.most_common(_MOST_TRIED):
        if count < max(_FEWEST, _PASSAGE_SHARE * len(sample)) or len(found) == _MOST_FOUND:
            break
        if any(piece in each for each in found.values()):
            continue
        passage = _grown(piece, [text for text in flat if piece in text])
        if not any(each in passage for each in found):
            found[piece] = passage
            pattern = _SPACES.join(map(re.escape, piece.split()))
            yield passage.lstrip(f"{_STOPS} "), texts.str.contains(pattern)


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _CHARACTERS else f"{text[:_CHARACTERS]}\n{text[-_CHARACTERS:]}"


def _pieces(text: str) -> list[str]:
    words = text.split()
    flat = " ".join(words)
    if _UNSPACED.search(flat):  # a word may begin at any letter
        pieces = _ANYWHERE.findall(flat)
    else:  # the same pieces, found sooner
        pieces = [*map(" ".join, zip(*(words[n:] for n in range(_WORDS_ANYWHERE)), strict=False))]
    if ending := _ENDING.match(flat[::-1]):
        pieces.append(ending[0][::-1])
    lines = (" ".join(line.split()) for line in _GAP.sub("\n", text).splitlines())
    pieces += filter(_SHORT_LINE.fullmatch, lines)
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
