"""Noise that is learnt from pairs of right and noisy text."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from noise.buffers import buffers_of, frozen, with_texts
from noise.channel.kernel import transmit
from noise.channel.learning import Channel, learn_channel
from noise.channel.letter_case import cases
from noise.channel.pairs import as_pairs
from noise.context import Context
from noise.draws import Draws
from noise.operation import Noise, Noised, Operation, Rate, Step

MOST_STRENGTH = 20


@dataclass(frozen=True, eq=False)
class Learnt(Noise):
    """The errors in your own pairs of right and noisy text, p times as often as they are there.

    `pairs` is a file or a table with the columns `text` and `noisy_text`, or a list of such pairs.
    A `strength` of k gives each word k chances to go wrong at level 1, in place of one.
    """

    pairs: Any = None
    strength: float = 1.0

    kind = "learnt"

    def __post_init__(self) -> None:
        if self.pairs is None:
            raise ValueError('learnt needs pairs, a file with the columns "text" and "noisy_text"')
        if not 0 < self.strength <= MOST_STRENGTH:
            raise ValueError(f"strength must be above 0 and at most {MOST_STRENGTH}")

    @cached_property
    def channel(self) -> Channel:
        return learn_channel(as_pairs(self.pairs))

    def steps(self, level: float) -> tuple[Step, ...]:
        return LearntEdits(self.channel, self.strength).steps(level)


class LearntEdits(Operation):
    """The step of `learnt`. It carries its channel, so a worker needs no file of pairs."""

    # A key is made of `vars`, which leave out a slot and have the pairs' hash in its place.
    __slots__ = ("channel",)

    kind = "learnt"
    version = 2
    changes = "text"

    def __init__(self, channel: Channel, strength: float) -> None:
        self.channel, self.pairs, self.strength = channel, channel.digest, float(strength)

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        ids, edits = frozen(table["id"], np.int64), self.channel.table.read_only()
        texts, counts = transmit(
            buffers_of(table["text"]),
            ids,
            edits,
            self.channel.runs,
            self.channel.recasing,
            cases(),
            draws.key,
            level * self.strength,
        )
        rates = {
            "words_changed": Rate(counts.edited, counts.words),
            "spaces_changed": Rate(counts.joined, counts.gaps),
        }
        if any(self.channel.recasing):
            rates["case_changed"] = Rate(counts.recased, counts.words)
        return Noised(with_texts(table, texts), rates, counts.characters)
