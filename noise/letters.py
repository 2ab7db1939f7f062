"""Finding the letters of a corpus's language, for the `letters` parameter of the typo kinds."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from noise.scripts import DEFAULT_LETTERS, script_of

_LEAST_SCRIPT_SHARE = 0.05  # of all letters; a rarer script keeps its default letters
_LEAST_LETTER_SHARE = 0.001  # of its script; a rarer letter comes from names and quotations
_LEAST_EXTRA_SHARE = 0.005  # German's ä, ö, ü and ß together are about three times this
_ENOUGH_TO_MISS_A_LETTER = 2000


def letters_of(texts: Iterable[str]) -> str | None:
    """Give the letters that these texts commonly use, or None if the default letters suit them.

    The defaults are those of English and Russian. Letters are in lower case.

    >>> letters_of(["їжак і єнот"])
    'ажкнотєії'
    >>> letters_of(["the parcel is late", "посылка не пришла"]) is None
    True
    """
    by_script: dict[str, Counter[str]] = defaultdict(Counter)
    for letter, count in Counter("".join(texts).lower()).items():
        if script := script_of(letter):
            by_script[script][letter] = count
    total = sum(counts.total() for counts in by_script.values())
    letters: list[str] = []
    for script, counts in by_script.items():
        size = counts.total()
        is_alphabet = script not in ("CJK", "HANGUL")  # these have thousands of letters
        if is_alphabet and size >= _LEAST_SCRIPT_SHARE * total and not _suits(script, counts):
            letters += [x for x, count in counts.items() if count >= _LEAST_LETTER_SHARE * size]
    return "".join(sorted(letters)) or None


def _suits(script: str, counts: Counter[str]) -> bool:
    """Whether these letter counts could be those of English or of Russian."""
    if script not in ("LATIN", "CYRILLIC"):
        return False
    size, usual = counts.total(), DEFAULT_LETTERS[script] + "ё"
    extra = sum(count for letter, count in counts.items() if letter not in usual)
    # Bulgarian has no letter that Russian lacks, but it has no ы, which is 2% of Russian.
    lacks_yery = size >= _ENOUGH_TO_MISS_A_LETTER and counts["ы"] < _LEAST_LETTER_SHARE * size
    return extra < _LEAST_EXTRA_SHARE * size and not (script == "CYRILLIC" and lacks_yery)
