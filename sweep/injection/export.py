"""`inject`: a user's file, noised into a folder of Parquet."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from noise.content import Content
from noise.context import Context, filler_from, stock_texts
from noise.operation import Step, text_steps, use_content
from noise.steps import COLUMNS, as_documents
from sweep.corpus.columns import Columns
from sweep.corpus.index import is_filled
from sweep.corpus.ingest import shards
from sweep.corpus.sources import joined
from sweep.display import Display
from sweep.errors import BadInput
from sweep.formats.data_file import DataFile, as_strings
from sweep.injection.shards import Injection, Recipe, ShardJob
from sweep.privacy import private
from sweep.store.place import Place
from sweep.store.records import DocumentSet
from sweep.study.datasets import TableEntry

# Parquet readers skip names that begin with an underscore.
_RECORD = "_noisesweep.json"
_STAGING = "_staging"


@dataclass(frozen=True)
class Export:
    source: Path
    columns: Columns

    @classmethod
    def of(cls, entry: TableEntry, steps: tuple[Step, ...], display: Display) -> "Export":
        """Text noise needs no labels, unless their column is named."""
        columns = Columns.of(entry, labelled=text_steps(steps) != steps)
        display.notes(entry.name, columns.notes)
        return cls(Path(entry.path or ""), columns)

    @property
    def file(self) -> DataFile:
        return self.columns.file

    def documents(self) -> Iterator[pa.Table]:
        """Every row, with the user's other columns. One that has a name of ours gets a prefix."""
        if len(set(self.file.columns)) < len(self.file.columns):
            raise BadInput(f"{self.file.name} has two columns of one name. Rename one.")
        first, text, label = 0, self.columns.text, self.columns.label
        for table in self.file.batches(self.file.columns):
            columns = {"id": np.arange(first, first + len(table)), "text": joined(table, text)}
            if label:
                columns["label"] = as_strings(table[label])
            for name in table.column_names:
                if name not in (*text, label):
                    columns[self._free(name)] = table[name]
            yield as_documents(pa.table(columns))
            first += len(table)

    def recipe(self, steps: tuple[Step, ...], seed: int) -> Recipe:
        """Reads the whole file, so that any fault in it is found before anything is written."""
        classes: set[str] = set()
        rows = 0
        for table in self.documents():
            classes.update(table["label"].filter(is_filled(table["label"])).unique().to_pylist())
            rows += len(table)
        if not rows:
            raise BadInput(f"{self.file.name} has no rows.")
        try:
            for step in steps:
                step.operation.check(sorted(classes))
        except ValueError as error:
            raise BadInput(f"{self.file.name}: {error}.") from None
        names = pa.array(sorted(classes), pa.large_string())
        content = Content.of(self.documents(), names) if use_content(steps) else None
        return Recipe(steps, seed, Context(names, rows, filler_from(stock_texts()), content))

    def _free(self, name: str) -> str:
        free = name
        while free in COLUMNS or (free != name and free in self.file.columns):
            free = f"input_{free}"
        return free


def inject(
    export: Export, recipe: Recipe, dest: str, address: str | None, display: Display
) -> DocumentSet:
    folder = Place.at(dest)
    _require_ours(folder, export.source)
    with private(address), tempfile.TemporaryDirectory() as logs:
        from sweep.engine.cluster import cluster
        from sweep.engine.injection import run_injections
        from sweep.engine.reach import require_reach

        display.stage("Starting Ray")
        with cluster(address, Path(logs, "ray.log")):
            display.stage(f"Reading {export.file.name}")
            (folder / _RECORD).write_bytes(b"{}")  # it is ours, and not finished
            require_reach(folder)
            for name in filter(_is_ours, folder.names()):
                (folder / name).delete()
            jobs = []
            for number, shard in enumerate(shards(export.documents())):
                staged = (folder / _STAGING).part(number)
                staged.write_table(shard)
                jobs.append(ShardJob(staged.read_table, folder.part(number), recipe))

            records: list[DocumentSet] = []
            shards_done = run_injections([Injection(jobs, records.append)])
            display.follow("Injecting noise", shards_done, len(jobs))
    (folder / _STAGING).delete()
    steps = [
        {"kind": s.operation.kind, "level": s.level, **vars(s.operation)} for s in recipe.steps
    ]
    record = {"format": 1, "source": export.file.name, "seed": recipe.seed, "steps": steps}
    record |= records[0].model_dump(exclude={"examples"})
    (folder / _RECORD).write_bytes(json.dumps(record, indent=2, ensure_ascii=False).encode())
    return records[0]


def _is_ours(name: str) -> bool:
    return name == _STAGING or (name.startswith("part-") and name.endswith(".parquet"))


def _require_ours(folder: Place, source: Path) -> None:
    if Path(folder.path).resolve().is_relative_to(source.resolve()):
        raise BadInput(f"{folder.path} is in what is to be read. Write to another folder.")
    if source.resolve().is_relative_to(Path(folder.path).resolve()):
        raise BadInput(f"{source.name} lies in {folder.path}. Write to another folder.")
    if Path(folder.path).is_file() or (folder.names() and not (folder / _RECORD).exists()):
        raise BadInput(f"{folder.path} is not an empty folder, nor one that inject wrote.")
