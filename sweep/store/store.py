"""The store's folders, and reading sets and predictions from them."""

import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

import pyarrow as pa
from pydantic import ValidationError

from sweep.errors import BadInput, nearest
from sweep.store.path import Damaged, StorePath
from sweep.store.plans import Holdings, Plan
from sweep.store.records import (
    Activity,
    Corpus,
    DocumentSet,
    Failure,
    Identity,
    Record,
    StoredScore,
    Vectors,
)

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 2
_WAY_ON = "Run the command that made it again. That keeps all that is intact."

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class RecordFolder(Generic[R]):
    """JSON records by key. A record is written after its tables, so it proves them complete."""

    folder: StorePath
    record: type[R]
    # Records that `migration.py` has converted, or withdrawn with None, until they are written.
    converted: dict[str, R | None] = field(default_factory=dict)
    copied_from: dict[str, str] = field(default_factory=dict)  # where their tables still are

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: str) -> R:
        file = self._file(key)
        if key in self.converted:
            if record := self.converted[key]:
                return record
            raise FileNotFoundError(file.path)
        try:
            return self.record.model_validate_json(file.read_bytes())
        except ValidationError:
            raise Damaged(f"{file.path} is damaged. {_WAY_ON}") from None

    def __setitem__(self, key: str, record: R) -> None:
        self._file(key).write_bytes(record.model_dump_json().encode())

    def get(self, key: str) -> R | None:
        """A damaged record counts as missing, so that it is made again."""
        try:
            return self[key]
        except (FileNotFoundError, Damaged):
            return None

    def discard(self, key: str) -> None:
        self._file(key).delete()

    def keys(self) -> set[str]:
        names = [name for name in self.folder.names() if name.endswith(".json")]
        keys = {name.removesuffix(".json") for name in names} | self.converted.keys()
        return {key for key in keys if self.converted.get(key, True)}

    def intact(self) -> dict[str, R]:
        """Read every record that can be read."""
        return {key: record for key in self.keys() if (record := self.get(key))}

    def write_converted(self) -> None:
        for key, record in self.converted.items():
            if key in self.copied_from:
                with suppress(FileNotFoundError):  # the next run finds that it is damaged
                    self.table(self.copied_from[key]).copy_to(self.table(key))
            if record:
                self[key] = record
            else:
                self.discard(key)
        self.converted.clear()

    def table(self, key: str) -> StorePath:
        return self.folder / f"{key}.parquet"

    def matrix(self, key: str) -> StorePath:
        return self.folder / f"{key}.float32"

    def shard(self, key: str, number: int) -> StorePath:
        return (self.folder / key).part(number)

    def _file(self, key: str) -> StorePath:
        return self.folder / f"{key}.json"


class Store:
    """All that has been computed. Opening a store writes nothing, and `create` does."""

    def __init__(self, uri: str | Path, owner: str = "unowned") -> None:
        """`owner` tells apart the output folders that share this store."""
        self.uri, root = str(uri), StorePath.at(uri)
        self.root, self._identity = root, RecordFolder(root, Identity)
        self.corpora = RecordFolder(root / "corpora", Corpus)
        self.sets = RecordFolder(root / "sets", DocumentSet)
        self.vectors = RecordFolder(root / "vectors", Vectors)
        self.sentence_vectors = root / "sentence-vectors"
        self.scores = RecordFolder(root / "scores", StoredScore)
        self.failures = RecordFolder(root / "failures", Failure)
        self.plans = RecordFolder(root / "plans", Plan)
        self.folders = RecordFolder(root / "folders", Holdings)
        self.activity = RecordFolder(root / "running", Activity)
        self.checkpoints = root / "checkpoints"
        self.outbox = root / "outbox" / owner
        try:
            identity = self._identity.get("store")
        except OSError as error:
            raise BadInput(f"Cannot open the store {uri}: {error}") from None
        if identity and identity.format > FORMAT:
            raise BadInput(f"The store {uri} has format {identity.format}. Upgrade noisesweep.")
        self.format = identity.format if identity else None

    @property
    def id(self) -> str:
        if "store" not in self._identity:
            self.create()  # again, since its record was damaged
        return self._identity["store"].id

    def create(self) -> None:
        """Make the store ready to be written to, in today's format."""
        identity = self._identity.get("store")
        if identity and identity.format == FORMAT:
            return
        try:
            for records in (self.scores, self.sets, self.plans, self.folders):
                records.write_converted()
            own_id = identity.id if identity else uuid.uuid4().hex
            self._identity["store"] = Identity(format=FORMAT, id=own_id)
        except OSError as error:
            raise BadInput(f"Cannot write to the store {self.uri}: {error}") from None

    def running(self) -> dict[str, Activity]:
        """Give the commands that are working in this store now, by their folders' keys."""
        return {key: each for key, each in self.activity.intact().items() if each.is_alive}

    def plans_latest_first(self) -> dict[str, Plan]:
        """Give the plan of every study that has run on this store, by its key."""
        return dict(sorted(self.plans.intact().items(), key=lambda each: -each[1].started))

    def find_plan(self, study: str) -> str:
        """Give the key of the latest plan that has this name, or whose key begins so."""
        plans = self.plans_latest_first()
        named = [key for key, plan in plans.items() if plan.name == study]
        if found := named or [key for key in plans if len(study) >= 8 and key.startswith(study)]:
            return found[0]
        hint = nearest(study, {plan.name for plan in plans.values()}) if plans else ""
        raise BadInput(f'No study "{study}" has run on the store {self.uri}. {hint}'.strip())

    def documents(self, key: str) -> pa.Table:
        """Read a whole set, in the order of its ids, which no sharding can change."""
        with self._reading(key):
            shards = [self.sets.shard(key, n).read_table() for n in range(self.sets[key].shards)]
        return pa.concat_tables(shards).sort_by("id")

    def predictions(self, keys: Iterable[str], columns: list[str]) -> pa.Table:
        """Read the predictions on a test set or on all folds, in the order of their ids."""
        try:
            tables = [self.scores.table(key).read_table(["id", *columns]) for key in keys]
        except (Damaged, FileNotFoundError):
            raise Damaged(f"A file in {self.scores.folder.path} is damaged. {_WAY_ON}") from None
        return pa.concat_tables(tables).sort_by("id")

    def predictions_by_row(self, keys: Iterable[str], *columns: str) -> "pd.DataFrame":
        """Read the predictions as a DataFrame, whose index is the rows' ids."""
        return self.predictions(keys, list(columns)).to_pandas().set_index("id")

    def damaged_scores(self, keys: Iterable[str]) -> list[str]:
        """Give those of these scores that have been stored, but can no longer be read whole."""

        def is_damaged(key: str) -> bool:
            try:
                self.scores[key], self.scores.table(key).read_table()
            except (Damaged, FileNotFoundError):
                return True
            return False

        stored = sorted(self.scores.keys().intersection(keys))
        with ThreadPoolExecutor() as threads:  # on an object store, each read is a wait
            return list(compress(stored, threads.map(is_damaged, stored)))

    def shard(self, key: str, number: int) -> pa.Table:
        with self._reading(key):
            return self.sets.shard(key, number).read_table()

    @contextmanager
    def _reading(self, key: str) -> Iterator[None]:
        """A set that cannot be read loses its record, so that the next run makes it again."""
        try:
            yield
        except (Damaged, FileNotFoundError):
            self.sets.discard(key)
            raise BadInput(
                f"A shard in {self.sets.folder.path}/{key} is damaged or missing. "
                "Run the same command again, and the set is made anew."
            ) from None
