"""Edits and their probabilities, as a hash table that a kernel can read."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from noise.buffers import Bytes, Offsets, frozen, index
from noise.kernels import njit

# What a row of the table is about. The same bytes have another hash in each role.
WORD, WORD_PAIR, GAP, CHARACTER, RISK, GARBLED = range(1, 7)
# What an edit does. BACK_OFF sorts first in a row, and the next three use its text.
BACK_OFF, REPLACE, APPEND, PREPEND, EDIT_CHARACTERS = range(5)
MISSING = -1

_PRIME, _GOLDEN = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)


class Edit(NamedTuple):
    action: int
    text: str = ""
    characters: int = 0  # how many it edits, for EDIT_CHARACTERS and for a known word


Rows = Mapping[tuple[int, bytes], Mapping[Edit, float]]
"""The probability of each edit, by role and bytes. What is left to 1 is that of no edit."""


class EditTable(NamedTuple):
    """Row `r` has the edits from `firsts[r]` to `firsts[r + 1]`. Row 0 has none."""

    slots: NDArray[np.uint64]  # a hash and its row in each, or two zeros
    firsts: Offsets
    cumulative: NDArray[np.float64]  # of the probabilities within a row
    actions: Offsets
    characters: Offsets
    text_starts: Offsets
    texts: Bytes

    @classmethod
    def of(cls, rows: Rows) -> "EditTable":
        filled = {key: sorted(edits.items()) for key, edits in sorted(rows.items()) if edits}
        number_of = {key: number for number, key in enumerate(filled, 1)}
        keys = sorted(rows)
        slots = _slots(
            _joined([name for _, name in keys]),
            np.cumsum([0, *(len(name) for _, name in keys)]),
            np.array([(key[0], number_of.get(key, 0)) for key in keys], np.int64),
            size=2 ** (2 * len(keys)).bit_length(),
        )
        edits = [edit for row in filled.values() for edit, _ in row]
        texts = [edit.text.encode() for edit in edits]
        sums = [np.cumsum([chance for _, chance in row]) for row in filled.values()]
        return cls(
            slots=slots,
            firsts=np.cumsum([0, 0, *map(len, sums)]),
            cumulative=np.concatenate(sums),
            actions=np.array([edit.action for edit in edits], np.int64),
            characters=np.array([edit.characters for edit in edits], np.int64),
            text_starts=np.cumsum([0, *map(len, texts)]),
            texts=_joined(texts),
        )

    def read_only(self) -> "EditTable":
        """Pickling and Ray can change this flag, and Numba would then compile a kernel again."""
        return EditTable(*(frozen(array, array.dtype) for array in self))


def _joined(texts: list[bytes]) -> Bytes:
    return np.frombuffer(b"".join(texts), np.uint8)


@njit(cache=True, forceinline=True)
def hash_of(role: int, data: Bytes, start: int, stop: int) -> np.uint64:
    """FNV-1a, made odd so that it is never 0. Words are known by these 63 bits alone."""
    value = np.uint64(role) * _GOLDEN
    for at in range(start, stop):
        value = (value ^ np.uint64(data[index(at)])) * _PRIME
    return (value ^ (value >> np.uint64(29))) * _GOLDEN | np.uint64(1)


@njit(cache=True, forceinline=True)
def _slot_for(slots: NDArray[np.uint64], key: np.uint64) -> np.uint64:
    mask = np.uint64(len(slots) - 1)
    slot = (key >> np.uint64(32)) & mask
    while slots[slot, 0] and slots[slot, 0] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@njit(cache=True, forceinline=True)
def row_of(slots: NDArray[np.uint64], key: np.uint64) -> int:
    slot = _slot_for(slots, key)
    return int(np.int64(slots[slot, 1])) if slots[slot, 0] else MISSING


@njit(cache=True, forceinline=True)
def edit_for(firsts: Offsets, cumulative: NDArray[np.float64], row: int, chance: float) -> int:
    """Give the edit that a number from 0 to 1 picks in this row, or MISSING for none."""
    edit, stop = firsts[row], firsts[row + 1]
    if edit == stop or chance >= cumulative[stop - 1]:
        return MISSING
    while chance >= cumulative[edit]:
        edit += 1
    return int(edit)


@njit(cache=True)
def _slots(names: Bytes, starts: Offsets, roles_and_rows: Offsets, size: int) -> NDArray[np.uint64]:
    slots = np.zeros((size, 2), np.uint64)
    for number in range(len(roles_and_rows)):
        key = hash_of(roles_and_rows[number, 0], names, starts[number], starts[number + 1])
        slot = _slot_for(slots, key)
        slots[slot, 0], slots[slot, 1] = key, np.uint64(roles_and_rows[number, 1])
    return slots
