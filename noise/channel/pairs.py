"""Pairs of right and noisy text, and which of them can be learnt from."""

import math
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pyarrow as pa
from pyarrow import csv, parquet
from rapidfuzz.distance import Levenshtein

COLUMNS = ("text", "noisy_text")
FEWEST_PAIRS = 30

Pair = tuple[str, str]

# Two unrelated texts differ in about 75% of their characters, and a poor transcript in 30%.
_MOST_DIFFERENCE = 0.6
_EDITS_ALWAYS_ALLOWED = 3  # a short word can be wrong in most of its letters
_LONGEST_REMNANT = 16  # characters, such as "play <unk>"
_RIVALS = 30


def as_pairs(given: Any) -> tuple[Pair, ...]:
    """Take a Parquet or CSV file, a table with the two columns, or the pairs themselves."""
    if isinstance(given, str | PathLike):
        given = _read(Path(given))
    if hasattr(given, "__arrow_c_stream__"):
        table = pa.table(given)
        if not {*COLUMNS} <= {*table.column_names}:
            raise ValueError(
                'the pairs need the columns "text" and "noisy_text", and have '
                f"{', '.join(table.column_names):.300}"
            )
        given = zip(
            *(table[name].cast(pa.large_string()).to_pylist() for name in COLUMNS), strict=True
        )
    return tuple((normalize("NFC", x or ""), normalize("NFC", y or "")) for x, y in given)


def usable(pairs: Iterable[Pair]) -> list[Pair]:
    """Give the pairs that belong together, and are not blank. Raises `ValueError` if too few."""
    every = list(pairs)
    # A channel may lose all capitals. The rivals of a pair are right texts from all over the set.
    rights = sorted({right.lower() for right, _ in every})
    rivals = rights[:: len(rights) // _RIVALS + 1]
    kept = [
        (right, noisy)
        for right, noisy in every
        if _belong_together(right.lower(), noisy.lower(), rivals)
    ]
    if 2 * len(kept) < len(every):
        raise ValueError(
            f"in {len(every) - len(kept):,} of {len(every):,} pairs, noisy_text is blank or is not "
            "a noisy copy of text. Check that the two columns are in the same order"
        )
    if len(kept) < FEWEST_PAIRS:
        raise ValueError(
            f"{len(kept)} usable pairs are too few to learn from. Give at least {FEWEST_PAIRS}, "
            "and 1,000 if you can"
        )
    return kept


def _belong_together(right: str, noisy: str, rivals: list[str]) -> bool:
    """The worst real errors do the most damage, so a pair is kept if any one sign speaks for it."""
    if not (right.strip() and noisy.strip()):
        return False
    most = max(int(_MOST_DIFFERENCE * max(len(right), len(noisy))), _EDITS_ALWAYS_ALLOWED)
    if Levenshtein.distance(right, noisy, score_cutoff=most, score_hint=64) <= most:
        return True
    if len(noisy) <= min(_LONGEST_REMNANT, len(right) / 2):  # nearly all of the text was lost
        return True
    own, *others = (_likeness(each, noisy) for each in (right, *{*rivals} - {right}))
    return own > max(others, default=1)


def _likeness(right: str, noisy: str) -> float:
    """The cosine of the two texts' sets of character triples."""
    old, new = ({text[n : n + 3] for n in range(len(text[:1000]))} for text in (right, noisy))
    return len(old & new) / math.sqrt(len(old) * len(new) or 1)


def _read(path: Path) -> pa.Table:
    try:
        if path.suffix == ".parquet":
            return parquet.read_table(path)
        strings = csv.ConvertOptions(column_types=dict.fromkeys(COLUMNS, pa.large_string()))
        return csv.read_csv(path, None, csv.ParseOptions(newlines_in_values=True), strings)
    except (OSError, pa.ArrowException) as error:
        raise ValueError(f"cannot read {path} as Parquet or as CSV in UTF-8: {error}") from None
