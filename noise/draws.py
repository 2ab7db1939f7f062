"""Counter-based random draws.

A draw is a hash of (seed, purpose, document id, counter). It does not depend on the level, on
other documents or on the order of calls, which is what lets any worker noise any shard.
"""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from noise.buffers import Bytes, Offsets, frozen
from noise.flag_positions import LANES, list_set_flags
from noise.kernels import njit

HALF, LOW, NEVER = np.uint64(32), np.uint64(2**32 - 1), np.uint64(0)

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Draws:
    """One stream of draws. Streams with different purposes are independent."""

    seed: int
    purpose: str

    @property
    def key(self) -> np.uint64:
        digest = hashlib.blake2b(f"{self.seed}/{self.purpose}".encode(), digest_size=8).digest()
        return np.uint64(int.from_bytes(digest, "little"))

    def branch(self, purpose: str) -> "Draws":
        """Give an independent stream for one part of the work."""
        return Draws(self.seed, f"{self.purpose}/{purpose}")

    def uniform(self, ids: NDArray[np.int64]) -> NDArray[np.float64]:
        """Give each id's first draw, as a number in [0, 1)."""
        return _uniform_for_each(self.key, frozen(ids, np.int64))

    def ranks(self, count: int) -> NDArray[np.int64]:
        """The place of each of `count` things in a seeded order."""
        return np.argsort(np.argsort(self.uniform(np.arange(count))))


@njit(cache=True, forceinline=True)
def draw(state: np.uint64, counter: int) -> np.uint64:
    """Output number `counter` of the SplitMix64 generator that starts from `state`."""
    z = state + np.uint64(counter + 1) * _GOLDEN
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@njit(cache=True, forceinline=True)
def uniform(state: np.uint64, counter: int) -> float:
    """Give draw number `counter` as a number in [0, 1)."""
    return float(draw(state, counter) >> np.uint64(11)) * 2.0**-53


def threshold_of(probability: float) -> np.uint64:
    """Give the number that a 32-bit half of a draw is below with this probability."""
    return np.uint64(round(probability * 2**32))


@njit(cache=True, forceinline=True)
def list_hits(
    state: np.uint64, count: int, low: np.uint64, high: np.uint64, flags: Bytes, hits: Offsets
) -> int:
    """List in `hits` the counters below `count` that are hit, and give how many there are.

    A counter is hit if its draw's low half is below `low`, or its high half is below `high`.
    """
    for counter in range(count + -count % LANES):
        chance = draw(state, counter)
        flags[counter] = ((chance & LOW) < low) | ((chance >> HALF) < high)
    return list_set_flags(flags, count, hits)


@njit(cache=True, forceinline=True)
def below(chance: np.uint64, count: int) -> int:
    """Turn the low half of a draw into a whole number from 0 to `count` - 1."""
    return int(np.int64(((chance & LOW) * np.uint64(count)) >> HALF))


@njit(cache=True, forceinline=True)
def share_of(count: int, share: float, chance: float) -> int:
    """Round `share * count` up or down by `chance`, so that short texts get their share too."""
    return min(int(share * count + chance), count)


@njit(cache=True)
def _uniform_for_each(key: np.uint64, ids: NDArray[np.int64]) -> NDArray[np.float64]:
    result = np.empty(len(ids))
    for row in range(len(ids)):
        result[row] = uniform(draw(key, ids[row]), 0)
    return result
