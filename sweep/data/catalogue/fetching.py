"""Download and convert the catalogue's files. Each appears in the cache whole or not at all."""

import csv
import logging
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from itertools import islice
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from sweep.data.catalogue.converters import Rows, members
from sweep.data.catalogue.items import CATALOGUE, COMPOSITIONS, CorpusItem, GloveItem, Item
from sweep.data.catalogue.locations import (
    cache_folder,
    datasets_at_hand,
    missing_for,
    missing_vectors,
    vectors_at_hand,
)
from sweep.data.formats.compression import decompressed
from sweep.data.vectors.fasttext_format import is_fasttext_model
from sweep.errors import BadInput, nearest
from sweep.progress import Progress
from sweep.store.path import CannotWrite, StorePath
from sweep.study.datasets import DatasetEntry
from sweep.study.schema import Study
from sweep.wording import counted

_ROWS_AT_ONCE = 10_000
_DAMAGE = (
    OSError,
    EOFError,
    KeyError,
    ValueError,
    csv.Error,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


def to_fetch(study: Study) -> list[str]:
    """List the catalogue's datasets and vectors that a study needs and this machine lacks."""
    datasets = [name for entry in study.datasets for name in missing_for(entry)]
    pretrained = filter(None, (model.pretrained for model in study.models))
    vectors = [name for each in pretrained for name in missing_vectors(each)]
    return list(dict.fromkeys(datasets + vectors))


def how_to_fetch(name: str) -> str:
    """Give the command, or the steps by hand, that fetch this item of the catalogue."""
    item = CATALOGUE[name]
    if item.by_hand:
        return f"get {item.by_hand} from {item.url}, then: noisesweep fetch {name} --from PATH"
    return f"noisesweep fetch {name} (from {item.url})"


def fetch_missing(names: list[str], progress: Progress) -> list[Path]:
    """Fetch these items. Nothing is downloaded while one of them must first be got by hand."""
    for name in names:
        if CATALOGUE[name].by_hand:
            raise BadInput(f"{name} must be fetched by hand: {how_to_fetch(name)}")
    return [fetch(name, CATALOGUE[name], progress) for name in names]


def fetch_named(name: str, source: Path | None, progress: Progress) -> list[Path]:
    """Do what `noisesweep fetch NAME` asks, and give the files that were added to the cache."""
    if name in COMPOSITIONS and not source:
        return fetch_missing(missing_for(DatasetEntry(name=name)), progress)
    if name not in CATALOGUE:
        raise BadInput(f'The catalogue has no file "{name}". {nearest(name, CATALOGUE)}')
    if source:
        return [fetch(name, CATALOGUE[name], progress, source)]
    at_hand = name in datasets_at_hand() | vectors_at_hand()
    return [] if at_hand else fetch_missing([name], progress)


def fetch(name: str, item: Item, progress: Progress, source: Path | None = None) -> Path:
    """Convert an item into the cache. It is downloaded first, unless `source` is a copy of it."""
    progress.note(f"{name}: {item.about}. Credit: {item.credit}. Terms: {item.terms}.")
    if source:
        return _convert(name, item, source, progress)
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_folder(), prefix=".download-") as folder:
        return _convert(name, item, _download(name, item, Path(folder), progress), progress)


def _download(name: str, item: Item, folder: Path, progress: Progress) -> Path:
    import pooch

    pooch.get_logger().setLevel(logging.ERROR)
    bar = _ProgressBar(progress, f"Downloading {item.url}")
    downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**18)
    file = item.url.rpartition("/")[2]
    try:
        return Path(pooch.retrieve(item.url, item.sha256, file, folder, downloader=downloader))
    except OSError as error:
        cause = str(error)[:300]
    except ValueError:
        cause = "its checksum is not the known one"
    raise BadInput(
        f"Could not download {item.url}: {cause}. Try again, or get the file yourself and run: "
        f"noisesweep fetch {name} --from PATH"
    )


def _convert(name: str, item: Item, source: Path, progress: Progress) -> Path:
    if not source.exists():
        raise BadInput(f"There is no file or folder {source}.")
    progress.stage(f"Converting {source.name}")
    file = f"vectors/{name}.{'txt' if isinstance(item, GloveItem) else 'bin'}"
    target = cache_folder() / (f"{name}.parquet" if isinstance(item, CorpusItem) else file)
    try:
        with StorePath.at(target).writing() as stream:
            if isinstance(item, CorpusItem):
                _report_size(name, item, _write_rows(item.rows(source), stream), progress)
            elif isinstance(item, GloveItem):
                _copy_glove(source, item, stream)
            else:
                _copy_fasttext(source, stream)
    except CannotWrite:
        raise
    except _DAMAGE as error:
        cause = error if isinstance(error, BadInput) else f"{type(error).__name__}: {error}."
        raise BadInput(f"Cannot convert {source.name} to {name}. {cause}") from None
    return target


def _write_rows(rows: Rows, stream: IO[bytes]) -> int:
    count = 0
    table = pa.Table.from_pylist(list(islice(rows, _ROWS_AT_ONCE)))
    if not table:
        raise BadInput("None of its records belongs to that corpus.")
    with pq.ParquetWriter(stream, table.schema, compression="zstd") as writer:
        while table:
            writer.write_table(table)
            count += len(table)
            table = pa.Table.from_pylist(list(islice(rows, _ROWS_AT_ONCE)))
    return count


def _report_size(name: str, item: CorpusItem, count: int, progress: Progress) -> None:
    if item.size in (None, count):
        progress.note(f"{name}: {counted(count, 'row')}")
    else:
        progress.warn(
            f"{name} has {item.size:,} rows, and this has {count:,}: a part, or another edition. "
            "Its scores will not compare with published ones."
        )


def _copy_glove(source: Path, item: GloveItem, stream: IO[bytes]) -> None:
    for _, file in islice(members(source, item.member), 1):
        first = file.readline()
        if len(first.split()) != 1 + item.dim:
            raise BadInput(f"Its first line is not a word and {item.dim} numbers.")
        stream.write(first)
        shutil.copyfileobj(file, stream)


def _copy_fasttext(source: Path, stream: IO[bytes]) -> None:
    with decompressed(source) as file:
        if not is_fasttext_model(start := file.read(4)):
            raise BadInput("It is no fastText model. Give the .bin or .bin.gz.")
        stream.write(start)
        shutil.copyfileobj(file, stream)


class _ProgressBar:
    """Shows a download's progress, with the methods that pooch calls."""

    def __init__(self, progress: Progress, title: str) -> None:
        self._progress, self._title = progress, title
        self.total = self._received = 0

    def update(self, size: int) -> None:
        if not self._received:
            self._progress.stage(self._title, total=self.total or None)
        self._received += size
        self._progress.advance(size)
        self._progress.tally(f"{min(self._received, self.total or self._received) / 1e6:,.0f} MB")

    def reset(self) -> None: ...

    def close(self) -> None: ...
