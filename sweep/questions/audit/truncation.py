"""Texts that were cut off at a fixed length."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import pdtrc

# For each unit: the shortest limit that anyone would set, and how many lengths are neighbours.
_UNITS = {"characters": (20, 12), "bytes": (20, 12), "words": (8, 4)}
_FEWEST = 5
_TIMES_THE_NEIGHBOURS = 3
_BY_CHANCE = 1e-8
_TRIMMED = 3  # a cut may have lost its last spaces, or half a letter
_FINISHED = r"""[^.][.!?。！？]['"”»)]*$"""
_EDGE = 12


def cuts(texts: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """Find each length that far more texts have than the lengths near it, and those texts."""
    strings = pa.array(texts, pa.large_string())
    measured = (
        pc.utf8_length(strings),
        pc.binary_length(strings),
        pc.count_substring_regex(strings, r"\S+"),
    )
    distinct, explained = ~texts.duplicated(), pd.Series(False, texts.index)
    found = []
    for (unit, (shortest, near)), values in zip(_UNITS.items(), measured, strict=True):
        lengths = pd.Series(values.to_numpy(), texts.index)
        counts = np.bincount(lengths[distinct], minlength=shortest)
        for length in np.flatnonzero(counts >= _FEWEST).tolist():
            if length >= shortest and _stands_out(counts, length, near):
                found.append((counts[length], unit, length, lengths))
    for _, unit, length, lengths in sorted(found, key=lambda each: -each[0]):
        exact = lengths == length
        if explained[exact].mean() < 0.5 and _look_cut(texts[exact & distinct]):
            explained |= lengths.between(length - _TRIMMED * (unit != "words"), length)
            yield f"at {length:,} {unit}", exact


def _stands_out(counts: np.ndarray, length: int, near: int) -> bool:
    sides = counts[length - near : length], counts[length + 1 : length + 1 + near]
    usual = max(0.2, *(np.median(side) for side in sides if len(side)))
    count = counts[length]
    return bool(count >= _TIMES_THE_NEIGHBOURS * usual and pdtrc(count - 1, usual) < _BY_CHANCE)


def _look_cut(texts: pd.Series) -> bool:
    """A filled-in form has a fixed length too, but its texts begin or end alike, or in a stop."""
    varied = all(
        edge.nunique() > len(texts) / 5 for edge in (texts.str[:_EDGE], texts.str[-_EDGE:])
    )
    return varied and texts.str.rstrip().str.contains(_FINISHED).mean() < 0.5
