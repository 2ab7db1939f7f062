"""A training set's text noise, drawn again for each epoch."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from noise.context import Context
from noise.operation import text_steps
from noise.steps import run_steps
from sweep.grid.work import NoisedSet
from trainables.texts import Texts

_SEEDS = 2**32  # a study's own are below this, so no epoch repeats another seed's noise


def fresh_texts(
    noised: NoisedSet, before: pa.Table, source_ids: pa.ChunkedArray, context: Context
) -> Callable[[int], Texts]:
    """Epoch 0 is the stored draw. Labels are not drawn again, and a replica follows its source."""
    steps = text_steps(noised.steps)
    rows = np.searchsorted(before["id"].to_numpy(), source_ids.to_numpy())

    def of_epoch(epoch: int) -> Texts:
        table = run_steps(before, steps, noised.seed + epoch * _SEEDS, context).table
        return Texts.of(table["text"]).take(rows)

    return of_epoch
