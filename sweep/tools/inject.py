"""`inject`: a user's file, noised into a folder of Parquet."""

import json
from collections.abc import Iterator
from pathlib import Path

from sweep.data.corpus.ingest import shards
from sweep.engine.choice import engine_for
from sweep.errors import BadInput
from sweep.grid.work import Workload
from sweep.privacy import private
from sweep.progress import Progress
from sweep.store.folder import require_outside
from sweep.store.path import StorePath
from sweep.store.records import DocumentSet
from sweep.tasks.noise_file import FileToNoise
from sweep.tasks.noise_shards import Injection, NoiseSettings, ShardJob

# Parquet readers skip names that begin with an underscore.
_RECORD = "_noisesweep.json"
_STAGING = "_staging"


def inject(file: FileToNoise, dest: str, address: str | None, progress: Progress) -> DocumentSet:
    """Write every row with noise, and give the record of what the noise did."""
    folder = StorePath.at(dest)
    _require_ours(folder, file.source)
    workload = Workload.of_noise(file.settings.steps, file.megabytes)
    records: list[DocumentSet] = []
    with private(address), engine_for(workload, address, progress) as engine:
        progress.stage(f"Reading {file.name}")
        (folder / _RECORD).write_bytes(b"{}")  # it is ours, and not finished
        engine.check(folder, needs={})
        for name in filter(_is_ours, folder.names()):
            (folder / name).delete()
        jobs = list(_staged(file, folder))
        progress.follow(
            "Injecting noise", engine.inject([Injection(jobs, records.append)]), len(jobs)
        )
    (folder / _STAGING).delete()
    (folder / _RECORD).write_bytes(_description(file.name, file.settings, records[0]))
    return records[0]


def _staged(file: FileToNoise, folder: StorePath) -> Iterator[ShardJob]:
    """Copy the rows to shards that any worker can read, and give a job for each shard."""
    for number, shard in enumerate(shards(file.documents())):
        staged = (folder / _STAGING).part(number)
        staged.write_table(shard)
        yield ShardJob(staged.read_table, folder.part(number), file.settings)


def _description(source: str, settings: NoiseSettings, written: DocumentSet) -> bytes:
    steps = [
        {"kind": step.operation.kind, "level": step.level, **vars(step.operation)}
        for step in settings.steps
    ]
    record = {"format": 1, "source": source, "seed": settings.seed, "steps": steps}
    record |= written.model_dump(exclude={"examples"})
    return json.dumps(record, indent=2, ensure_ascii=False).encode()


def _is_ours(name: str) -> bool:
    return name == _STAGING or (name.startswith("part-") and name.endswith(".parquet"))


def _require_ours(folder: StorePath, source: Path) -> None:
    require_outside(Path(folder.path), source)
    if source.resolve().is_relative_to(Path(folder.path).resolve()):
        raise BadInput(f"{source.name} lies in {folder.path}. Write to another folder.")
    if Path(folder.path).is_file() or (folder.names() and not (folder / _RECORD).exists()):
        raise BadInput(f"{folder.path} is not an empty folder, nor one that inject wrote.")
