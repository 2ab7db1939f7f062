"""The votes of several sources, such as people, rules or models, and the label that they elect."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from noise.draws import Draws
from sweep.data.corpus.labels import plain_spellings
from sweep.data.formats.data_file import DataFile, as_strings
from sweep.data.labelling.ballots import Ballots
from sweep.errors import BadInput
from sweep.store.identity import text_identities
from sweep.study.text_columns import joined
from sweep.wording import counted, first_few


@dataclass(frozen=True)
class Votes:
    """What each source said of each item. An item is a row of the file that `elect` gives."""

    table: pd.DataFrame  # `row`, and as categories `source`, `label` and that label as `written`
    written: pd.Series  # by item, its label before the label map
    renames: dict[str, str]  # what the label map made of the labels. "" is no label
    first_rows: NDArray[np.int64]  # of each item, in the user's file
    in_columns: bool  # each source has a column, and the labels have a new one

    @property
    def are_several(self) -> bool:
        return self.table["source"].nunique() > 1 or not self.table["row"].is_unique

    @property
    def hashes(self) -> NDArray[np.int64]:
        """A number for each item that changes with its votes, and not with who gave them."""
        names = self.table["written"].cat
        small = text_identities(names.categories) % 2**32
        return np.bincount(self.table["row"], small[names.codes], len(self.written)).astype(
            np.int64
        )

    @classmethod
    def elect(
        cls,
        file: DataFile,
        ballots: Ballots,
        text: Sequence[str],
        label_map: Mapping[str, str],
        break_ties: bool,
    ) -> tuple[DataFile, Self]:
        """Give the file with one row for each item, and the label of most votes in one column."""
        table, renames = _with_labels(ballots, file, label_map)
        tally = _tally(table)
        leaders = tally[tally["leads"]]
        tied = np.flatnonzero(np.bincount(leaders.drop_duplicates(["row", "label"])["row"]) > 1)
        lots = np.zeros(len(ballots.first_rows), np.int64)
        if break_ties and len(tied):
            lots[tied] = _identities(_items(file, ballots), text, tied)
        else:
            leaders = leaders[~leaders["row"].isin(tied)]
        winners = _by_lot(leaders, lots)
        report = list(_report(ballots, tally, winners.index, len(tied) * break_ties))
        if len(lots) and not (table["weight"] > 0).any():
            raise BadInput(f"{file.name} has no answer that counts. We {', and '.join(report)}.")
        file.notes.add(*report, *_strangers(table))

        is_dropped = table["label"].isna() & ~table["row"].isin(tally["row"])
        dropped = table[is_dropped].groupby("row")["written"].first().astype("str")
        written = winners["written"].combine_first(dropped).reindex(range(len(lots)))
        labels = pa.array(winners["label"].reindex(written.index), pa.large_string())
        given = table[(table["weight"] > 0) & table["label"].notna()].drop(columns="weight")
        votes = cls(given, written, renames, ballots.first_rows, ballots.in_columns)
        return _with_column(_items(file, ballots), ballots, labels), votes


def _with_labels(
    ballots: Ballots, file: DataFile, label_map: Mapping[str, str]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Apply the label map to every vote. In a source's own column, a dropped label is a blank."""
    table = ballots.table
    counts = table["written"].value_counts(sort=False).to_dict()
    written, labels = plain_spellings(counts, ballots.column, file, label_map)

    def respelt(names: list[str | None]) -> pd.Categorical:
        return pd.Categorical(pd.Series(names, dtype="str")).take(table["written"].cat.codes)

    table = table.assign(written=respelt(written), label=respelt(labels))
    table = table.dropna(subset="label" if ballots.in_columns else "written")
    pairs = zip(written, labels, strict=True)
    return table, {old: new or "" for old, new in pairs if old and old != new}


def _tally(table: pd.DataFrame) -> pd.DataFrame:
    """Give a line for each label that an item has votes for, and say whether it `leads`."""
    lines = table.assign(against=table["weight"] < 0).groupby(["row", "label", "written"])
    tally = lines.agg(net=("weight", "size"), against=("against", "sum")).reset_index()
    tally = tally[tally["net"] > tally["against"]]
    net = (tally["net"] - 2 * tally["against"]).groupby([tally["row"], tally["label"]])
    net = net.transform("sum")
    return tally.assign(leads=(net > 0) & (net == net.groupby(tally["row"]).transform("max")))


def _by_lot(leaders: pd.DataFrame, identities: NDArray[np.int64]) -> pd.DataFrame:
    """Draw one leader for each item, by a hash of its text and the label.

    So a tie favours no class and no source, and has the same winner in next week's export.
    """
    names = leaders["written"].cat
    keys = identities[leaders["row"]] ^ text_identities(names.categories)[names.codes]
    drawn = leaders.iloc[Draws(0, "ties").uniform(keys).argsort()].drop_duplicates("row")
    return drawn.set_index("row")[["label", "written"]].astype("str")


def _identities(file: DataFile, text: Sequence[str], rows: NDArray[np.int64]) -> NDArray[np.int64]:
    texts = joined(pa.concat_tables(file.strings(text)).take(rows), tuple(text))
    return text_identities(texts.fill_null("").to_pylist())


def _items(file: DataFile, ballots: Ballots) -> DataFile:
    """Give the first row of each item."""

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        start, rows = 0, ballots.first_rows
        for table in file.batches(columns):
            first, last = np.searchsorted(rows, [start, start + len(table)])
            yield table.take(rows[first:last] - start)
            start += len(table)

    return replace(file, _read=read)


def _with_column(file: DataFile, ballots: Ballots, labels: pa.Array) -> DataFile:
    """Put the labels into their column, as numbers if the votes were numbers."""
    name = ballots.column
    own = next((each[0].type for each in file.batches([ballots.origin])), pa.null())
    if pa.types.is_integer(own) or pa.types.is_floating(own) or pa.types.is_boolean(own):
        with suppress(pa.ArrowInvalid):  # the label map has made words of them
            typed = labels.cast(own)
            labels = typed if as_strings(typed).equals(labels) else labels

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        start = 0
        for table in file.batches([x for x in columns if x != name] or [ballots.origin]):
            arrays = [labels.slice(start, len(table)) if x == name else table[x] for x in columns]
            yield pa.table(arrays, names=list(columns))
            start += len(table)

    columns = file.columns if name in file.columns else (*file.columns, name)
    return replace(file, columns=columns, _read=read, nested=file.nested - {name})


def _report(ballots: Ballots, tally: pd.DataFrame, won: pd.Index, broken: int) -> Iterator[str]:
    yield from ballots.notes
    labels = tally.groupby("row").agg(kinds=("label", "nunique"), against=("against", "sum"))
    if len(disputed := labels.index[(labels["kinds"] > 1) | (labels["against"] > 0)]):
        left = len(disputed.difference(won))
        outcomes = [f"took the majority's label for {len(disputed) - left - broken:,}"]
        outcomes += [f"drew lots for {counted(broken, 'tie')}"] * bool(broken)
        outcomes += [f"no label for {counted(left, 'tie')}"] * bool(left or not broken)
        who = "the sources" if ballots.in_columns else "people"
        yield f"{who} disagree on {counted(len(disputed), 'item')}: {', and '.join(outcomes)}"
    yield from ballots.unanswered


def _strangers(table: pd.DataFrame) -> Iterator[str]:
    """Point out the sources that seem to have other names for the classes, such as LABEL_1."""
    pairs = table.groupby(["source", "label"]).size().reset_index()
    shares = pairs["label"].duplicated(keep=False).groupby(pairs["source"]).agg(["any", "size"])
    if len(shares) > 1 and (names := [*shares.index[~shares["any"] & (shares["size"] > 1)]]):
        yield (
            f"no other source gives any of the labels of {first_few(names)}. If those are other "
            "names for your classes, rename each with --label-map OLD=NEW"
        )
