"""Finding the alphabet of a corpus, so that noise writes no letter that its language lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noise.buffers import Offsets, characters_in
from noise.draws import Draws
from noise.forms import composed
from noise.scripts import DEFAULT_LETTERS, by_script, languages, script_of

_SAMPLE = 2000  # texts
_CHARACTERS = 500  # of each text
_NO_ROWS = pa.schema({"id": pa.int64(), "text": pa.large_string()}).empty_table()

_LEAST_SHARE = 0.001  # a rarer script, or a rarer letter of one, comes from names and quotations
# Of letters beyond the default ones. German has three times this, and Russian borrows none.
_LEAST_EXTRA_SHARE = {"LATIN": 0.005, "CYRILLIC": _LEAST_SHARE}
_ENOUGH_TO_MISS_A_LETTER = 500
_ENOUGH_TO_SHOW_ALL = 2000  # letters. Then one that never shows is of another language
_SHARED_SCRIPTS = ("LATIN", "CYRILLIC", "ARABIC")  # whose languages have very different letters
_NEARLY_AS_GOOD = 0.9
_ENOUGH_TO_MEET = 5  # texts in which two letters would be together by chance


def letters_of(texts: Iterable[str]) -> str | None:
    """Give the letters that these texts commonly use, or None if the default letters suit them.

    The defaults are those of English and Russian. Letters are in lower case. Han characters and
    Hangul syllables are left out, since there are thousands.

    >>> letters_of(["їжак і єнот"])
    'ажкнотєії'
    >>> letters_of(["the parcel is late", "посылка не пришла"]) is None
    True
    """
    column = pa.array(list(texts), pa.large_string(), from_pandas=True)
    sample = _sample([pa.table({"id": np.arange(len(column)), "text": column})])
    counts_of = _counts_by_script(sample)
    common = (_common(counts_of[x], sample)[0] for x in counts_of if x not in ("CJK", "HANGUL"))
    return "".join(sorted(set[str]().union(*common))) or None


def find_alphabet(tables: Iterable[pa.Table]) -> str | None:
    """Give the alphabet of tables of `id` and `text`, in any order and of any size.

    It has their common letters, and the rest of their language's, which a few texts may not show.
    Latin letters are left out if they could be English, and Cyrillic ones if they could be Russian.
    """
    sample, letters = _sample(tables), set[str]()
    for script, counts in (counts_of := _counts_by_script(sample)).items():
        common, rivals = _common(counts, sample)
        # Kana tell Japanese from Chinese, so all scripts have a say.
        others = {x for each in counts_of if each != script for x in counts_of[each]}
        rest = _of_best_languages(script, common, others)
        if script in _SHARED_SCRIPTS and counts.total() >= _ENOUGH_TO_SHOW_ALL:
            rest &= counts.keys()
        if script in _SHARED_SCRIPTS and not rivals.keys() <= rest:  # there are several languages
            in_all = set.intersection(*rivals.values()) | _of_best_languages(script, set(), set())
            common, rest = common & in_all, rest & in_all
        letters |= common | rest
    return "".join(sorted(letters)) or None


def sampled_ids(ids: Offsets) -> Offsets:
    """Give the ids of the rows that `find_alphabet` looks at. It needs no others."""
    return ids[_sampled(ids)]


def _sampled(ids: Offsets) -> Offsets:
    if len(ids) <= _SAMPLE:
        return np.arange(len(ids))
    return Draws(0, "letters").uniform(ids).argpartition(_SAMPLE)[:_SAMPLE]


def _sample(tables: Iterable[pa.Table]) -> pa.ChunkedArray:
    """Give the beginnings of some texts, chosen by their ids alone, and each only once."""

    def drawn(rows: pa.Table) -> pa.Table:
        return rows.take(_sampled(rows["id"].to_numpy())) if len(rows) > _SAMPLE else rows

    kept = _NO_ROWS
    for table in tables:
        own = drawn(table.select(["id", "text"])).cast(kept.schema)
        kept = drawn(pa.concat_tables([kept, own]))
    beginnings = pc.utf8_slice_codeunits(composed(kept["text"]), 0, _CHARACTERS)
    return pa.chunked_array([beginnings.drop_null().unique()])


def _counts_by_script(texts: pa.ChunkedArray) -> dict[str, Counter[str]]:
    """Count the letters of each script that needs an alphabet of its own."""
    found = defaultdict[str, Counter[str]](Counter)
    for character, count in characters_in(texts).items():
        if script := script_of(character):
            found[script][character.lower()[0]] += count
    least = _LEAST_SHARE * sum(counts.total() for counts in found.values())
    return {x: each for x, each in found.items() if each.total() >= least and not _suits(x, each)}


def _suits(script: str, counts: Counter[str]) -> bool:
    """Whether these letter counts could be those of English or of Russian."""
    if script not in _LEAST_EXTRA_SHARE:
        return False
    size, usual = counts.total(), DEFAULT_LETTERS[script] + "ё"
    extra = sum(count for letter, count in counts.items() if letter not in usual)
    # Bulgarian has no letter that Russian lacks. But ы is 2% of Russian, and ъ 2% of Bulgarian.
    lacks_yery = script == "CYRILLIC" and counts["ы"] < _LEAST_SHARE * size
    is_bulgarian = lacks_yery and (size >= _ENOUGH_TO_MISS_A_LETTER or counts["ъ"] > 0)
    return extra < _LEAST_EXTRA_SHARE[script] * size and not is_bulgarian


def _common(counts: Counter[str], texts: pa.ChunkedArray) -> tuple[set[str], dict[str, set[str]]]:
    """Give the common letters, but none that avoid each other, as ы and і do in a mixed file.

    Those rivals come second, each with the letters that it does meet.
    """
    least = _LEAST_SHARE * counts.total()
    letters = [letter for letter, count in counts.items() if count >= least]
    lower = pc.utf8_lower(texts)
    points = np.frombuffer("".join(lower.to_pylist()).encode("utf-32-le"), np.uint32)
    number = np.full(max(points.max(), ord(max(counts))) + 1, len(letters), np.int16)
    number[list(map(ord, letters))] = range(len(letters))
    has = np.zeros((len(texts), len(letters) + 1), np.float32)
    has[np.repeat(np.arange(len(texts)), pc.utf8_length(lower).to_numpy()), number[points]] = 1
    known, together = np.array(letters), has[:, :-1].T @ has[:, :-1]
    by_chance = np.outer(together.diagonal(), together.diagonal()) / len(texts)
    has_rival = ((by_chance >= _ENOUGH_TO_MEET) & (together < by_chance / 10)).any(1)
    rivals = {letters[n]: {*known[together[n] > 0].tolist()} for n in np.flatnonzero(has_rival)}
    return {*letters} - rivals.keys() or {*letters}, rivals


def _of_best_languages(script: str, letters: set[str], others: set[str]) -> set[str]:
    """Give the letters of this script that are in every language which these letters may be of."""
    telling = {x for x in letters if not x.isascii()}  # any language borrows words with q, w or x
    known = _languages_in(script)
    whole = [each for each in known if telling <= each]
    fits = {each: len((telling | others) & each) for each in whole or known}
    least = max(fits.values(), default=0) * (1 if whole else _NEARLY_AS_GOOD)
    best = [known[each] for each, fit in fits.items() if fit >= least]
    return set.intersection(*best) if best else set()


@cache
def _languages_in(script: str) -> dict[frozenset[str], set[str]]:
    """For all the letters of each language that has this script, those that are of this script."""
    found = {each: by_script(each).get(script) for each in languages().values()}
    return {frozenset(each): set(own) for each, own in found.items() if own}
