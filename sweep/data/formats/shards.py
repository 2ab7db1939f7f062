"""Join the tables of a folder into one, with no rows read twice."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import bdtr

from sweep.data.formats.data_file import DataFile, Notes, column_key
from sweep.data.formats.folders import wording_hash
from sweep.data.formats.splits import are_splits, splits_in
from sweep.errors import BadInput
from sweep.store.copies import copy_hashes
from sweep.wording import first_few

_FEWEST_ROWS_TO_JUDGE = 10  # fewer may be in another file by chance
_HARMLESS_REPEATS = 0.01  # a share of the rows, too small to move a score by a point
_BY_CHANCE = 0.001
_NUMBERED = re.compile(r"part-\d{5}|.*?\d{5}(?=-of-\d{5})")  # by Spark or Hugging Face
_NO_DATA = re.compile(r"split|column1|unnamed:0|indexlevel0")  # or pandas' index, in each format
# What formats write differently: dates, long fractions, the end of 1.0, and the marks of a list.
_SPELLING = r"""^\d{4}-\d\d-\d\d.*|^\d{13,}$|^-?\d+\.\d{6}.*|\.0+$|[\s'",\[\]]"""


@dataclass(eq=False)
class _Shard:
    path: Path  # within the folder
    file: DataFile
    split: str | None  # that its path names

    @cached_property
    def added(self) -> dict[str, str]:
        """A folder called key=value gives the column `key`."""
        return dict(unquote(x).split("=", 1) for x in self.path.parent.parts if "=" in x)

    @property
    def names(self) -> dict[str, str]:
        return {column_key(name): name for name in (*self.added, *self.file.columns)}

    def read(self, keys: Sequence[str], as_text: bool = True) -> Iterator[list[pa.Array]]:
        """Read these columns in batches. One that the file lacks comes from its path."""
        file, own = self.file, [self.names.get(key, key) for key in keys]
        stored, added = [x for x in own if x in file.columns], {"split": self.split} | self.added
        for table in (file.strings if as_text else file.batches)(stored or file.columns[:1]):
            yield [
                table[x]
                if x in stored
                else pa.repeat(pa.scalar(added.get(x), "string"), len(table))
                for x in own
            ]


def open_shards(folder: Path, opened: Mapping[Path, DataFile], files: list[Path]) -> DataFile:
    """Join files that have the same columns. Only a test file may lack some, such as its labels."""
    paths = {str(path.relative_to(folder)): path for path in opened}
    splits, notes = splits_in(paths), Notes()
    every = [_Shard(Path(name), opened[path], splits.get(name)) for name, path in paths.items()]
    shards, overlapping = _without_copies(every)
    notes.add(f"read {len(shards):,} of the folder's {len(files):,} files")
    if copies := [str(each.path) for each in every if each not in shards]:
        notes.add(f"passed over {first_few(copies)}, whose rows the other files hold too")
    if passed_over := [path.name for path in files if path not in opened]:
        notes.add(f"passed over {first_few(passed_over)}")

    named = {each.split for each in shards if each.split}
    unnamed = [str(each.path) for each in shards if not each.split]
    is_split = not unnamed or are_splits(named)
    if unnamed and is_split:
        notes.add(f"no split is named by {first_few(unnamed)}")
    elif unnamed and "train" in named:
        notes.add(
            f"pooled the files, since no split is named by {first_few(unnamed)}. "
            'To keep a split, put "test" in the name of the test file'
        )
    columns = _common_columns(folder, shards, {"split": "split"} if is_split else {}, notes)
    # Shards of different formats agree on their types as text only.
    mixed = len({each.path.suffix for each in shards}) > 1

    def read(wanted: Sequence[str]) -> Iterator[pa.Table]:
        for shard in shards:
            for arrays in shard.read([*map(column_key, wanted)], as_text=mixed):
                yield pa.table(arrays, names=list(wanted))
            notes.add(*(f"in {shard.path.name}, {note}" for note in shard.file.notes))

    nested = frozenset().union(*(each.file.nested for each in shards))
    return DataFile(folder.name, columns, read, nested, notes, overlapping)


def _common_columns(
    folder: Path, shards: list[_Shard], split: dict[str, str], notes: Notes
) -> tuple[str, ...]:
    def is_test(shard: _Shard) -> bool:
        return bool(split) and shard.added.get("split", shard.split or "").lower() == "test"

    are_alike = len({frozenset(split | each.names) for each in shards}) == 1
    first = shards[0] if are_alike else min(shards, key=is_test)
    columns = split | first.names
    for shard in shards:
        own = split | shard.names
        if odd := sorted(columns.keys() - own.keys()) or sorted(own.keys() - columns.keys()):
            both, column = f"{first.path.name} and {shard.path.name}", (own | columns)[odd[0]]
            if is_test(first) or not is_test(shard):
                raise BadInput(
                    f'{both} in {folder.name} differ in the column "{column}". '
                    "Shards must be alike."
                )
            notes.add(f'{both} differ in the column "{column}"')
    return tuple(columns.values())


def _without_copies(shards: list[_Shard]) -> tuple[list[_Shard], tuple[str, ...]]:
    """Leave out the files whose rows the others hold, in any format and order.

    If files share their texts but not their rows, all are kept, since each may hold one person's
    answers. The names of those files are given too.
    """
    # Numbered shards may be huge, and repeat no row unless a second export repeats a number.
    places = {(each.path.parent, each.path.suffix) for each in shards}
    numbers = {found[0] for each in shards if (found := _NUMBERED.match(each.path.name))}
    if len(shards) == 1 or (len(places) == 1 and len(numbers) == len(shards)):
        return shards, ()
    # One column is enough to clear an ordinary folder, and is far quicker to read than all.
    text = _wordiest_column(shards)
    texts = {each: _wordings(each, text) for each in shards}
    if not _overlapping({each: pd.unique(own) for each, own in texts.items()}, fewest=1):
        return shards, ()
    rows = {x: _rows(x, text) for x in shards}
    kept = _in_one_format(_without_parts(rows), rows)
    left = _overlapping({each: texts[each] for each in kept}, _FEWEST_ROWS_TO_JUDGE)
    return shards if left else kept, tuple(str(each.path) for each in left)


def _wordiest_column(shards: list[_Shard]) -> str:
    """The text column has not been chosen yet. This one will do, as formats write words alike."""
    letters = Counter[str]()
    for shard in shards:
        for key, values in zip(shard.names, next(shard.read([*shard.names]), ()), strict=False):
            distinct = values[:100].drop_null().unique().to_pylist()
            letters[key] = sum(map(str.isalpha, "".join(distinct)))
        if letters.total():
            return letters.most_common(1)[0][0]
    return ""


def _without_parts(rows: Mapping[_Shard, Counter[int]]) -> list[_Shard]:
    """Keep a whole in place of its parts, unless they name splits, which all.csv would lose."""
    shards, kept = list(rows), list[_Shard]()
    # Parts come before their whole. Of equal files, the folder's first comes last, and stays.
    for whole in sorted(shards, key=lambda each: (rows[each].total(), -shards.index(each))):
        inside = [each for each in kept if rows[each] <= rows[whole]]
        # Rows that are in the training file and in the test file are a leak, and no copy.
        parts = [each for each in inside if each.split in (whole.split, None)]
        is_made_of_splits = inside != parts and (not whole.split or bool(parts))
        if is_made_of_splits and _summed(rows, inside) == rows[whole]:
            continue
        are_all = _summed(rows, parts) == rows[whole]
        for part in parts:  # A few rows, or rows that recur often, may be in both by chance.
            if are_all or len(rows[part]) >= max(_FEWEST_ROWS_TO_JUDGE, rows[part].total() / 2):
                kept.remove(part)
        kept.append(whole)
    return sorted(kept, key=shards.index)


def _in_one_format(shards: list[_Shard], rows: Mapping[_Shard, Counter[int]]) -> list[_Shard]:
    """One table may have been cut into other shards in each format."""
    formats: dict[tuple[str, str | None], list[_Shard]] = {}
    for each in shards:
        formats.setdefault((each.path.suffix, each.split), []).append(each)
    tables = {(x[0].split, frozenset(_summed(rows, x).items())): x for x in formats.values()}
    return sorted((each for some in tables.values() for each in some), key=shards.index)


def _summed(rows: Mapping[_Shard, Counter[int]], shards: list[_Shard]) -> Counter[int]:
    return Counter(row for shard in shards for row in rows[shard].elements())


def _wordings(shard: _Shard, text: str) -> np.ndarray:
    texts = (each or "" for [batch] in shard.read([text]) for each in batch.to_pylist())
    return np.fromiter(map(wording_hash, texts), np.int64)


def _rows(shard: _Shard, text: str) -> Counter[int]:
    """Count the rows, each by a hash that it has in every format."""
    rows = Counter[int]()
    others = sorted(key for key in shard.names if key != text and not _NO_DATA.fullmatch(key))
    for texts, *cells in shard.read([text, *others]):
        hashes = copy_hashes(texts.fill_null(""))
        for values in cells:
            plain = pc.replace_substring_regex(values.fill_null(""), _SPELLING, "")
            hashes = 31 * hashes + copy_hashes(plain)
        rows.update(hashes.tolist())
    return rows


def _overlapping(texts: Mapping[_Shard, np.ndarray], fewest: int) -> list[_Shard]:
    """Find the files that share texts with others of their split, unless those only recur.

    A text that recurs, such as "thanks", does so within a file too, as often as chance has it.
    """
    found: set[_Shard] = set()
    for split in {each.split for each in texts}:
        shards = [each for each in texts if each.split in (split, None)]
        sizes = np.array([len(texts[each]) for each in shards])
        rows = pd.DataFrame({"text": np.concatenate([texts[each] for each in shards])})
        rows["file"] = np.repeat(np.arange(len(shards)), sizes)
        again = rows.duplicated()
        distinct, recurring = rows[~again], rows["text"][again].unique()
        shared = distinct[distinct["text"].duplicated(keep=False)]
        counts = np.bincount(shared["file"], minlength=len(shards))
        found.update(compress(shards, (counts >= fewest) & (counts > sizes / 2)))
        spread = shared[~shared["text"].isin(recurring)]
        repeats = spread["text"].duplicated().sum()
        in_one_file = sizes @ sizes / max(len(rows), 1) ** 2  # the chance of that for two rows
        chance = bdtr(len(recurring), len(recurring) + spread["text"].nunique(), in_one_file)
        if repeats >= _HARMLESS_REPEATS * len(rows) and chance < _BY_CHANCE:
            found.update(shards[number] for number in spread["file"].unique())
    return [each for each in texts if each in found]
