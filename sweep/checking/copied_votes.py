"""Keeping a sample from judging a source whose votes were copied from its own answers.

The votes that a row had when the sample first asked for it are safe. Later ones count too, unless
they follow the answers too closely. That source is then taken with its first votes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import bdtrc

_BY_CHANCE = 1e-4
_MOST_DIFFERING = 0.02  # of copied votes, since a checker may have corrected a few answers since


@dataclass(frozen=True)
class JudgedVotes:
    """The votes that the sample may judge, and that a remedy may learn from."""

    table: pd.DataFrame  # `row`, `source` and `label`
    copied: tuple[str, ...]  # the sources that were put back

    @classmethod
    def of(
        cls, now: pd.DataFrame, first: pd.DataFrame, said: pd.Series, answered: pd.Index
    ) -> Self:
        """`said` has the sample's answers in the order in which they came.

        `answered` has all rows with an answer of any kind, and `first` the sample's first votes.
        """
        first = first[first["row"].isin(said.index)]
        on_sample = now.loc[now["row"].isin(said.index), ["row", "source", "label"]]
        both = on_sample.astype({"source": "str", "label": "str"}).merge(
            first, "outer", ["row", "source"], suffixes=("", "_first")
        )
        both = both[both["label"] != both["label_first"]]
        both = both.iloc[said.index.get_indexer(both["row"]).argsort(kind="stable")]
        truth = said[both["row"]].to_numpy()
        # To delete a wrong vote is to copy too.
        follows = (both["label"] == truth) | (both["label"].isna() & (both["label_first"] != truth))
        sources = set(now["source"].unique())
        copied = [x for x, own in follows.groupby(both["source"]) if x in sources and _is_copy(own)]
        if not copied:
            return cls(now, ())
        kept = now[~(now["source"].isin(copied) & now["row"].isin(answered))]
        earlier = first[first["source"].isin(copied) & first["label"].isin(now["label"].unique())]
        table = pd.concat([kept[first.columns], earlier.astype(now.dtypes[first.columns])])
        return cls(table, tuple(copied))

    def as_lists(self, rows: int, classes: Sequence[str]) -> pa.Array:
        """Give each row's votes as the store has them: source * classes + class, in order."""
        sources, labels = (self.table[name].cat for name in ("source", "label"))
        width = len(sources.categories) * len(classes)
        keys = self.table["row"].to_numpy(np.int64) * width
        keys += sources.codes.to_numpy(np.int64) * len(classes)
        keys += pd.Index(classes).get_indexer(labels.categories)[labels.codes]
        keys.sort()
        starts = np.searchsorted(keys, np.arange(rows + 1) * width)
        return pa.LargeListArray.from_arrays(starts, (keys % width).astype(np.int32))


def _is_copy(follows: pd.Series) -> bool:
    """Whether nearly all these votes follow the answers, or far more of the first than the rest."""
    rate, hits = follows.mean(), follows.to_numpy().cumsum()
    chances = bdtrc(hits - 1, np.arange(1, len(hits) + 1), rate)
    return bool(rate >= 1 - _MOST_DIFFERING or chances.min() < _BY_CHANCE)
