"""The store's folders, and reading sets and predictions from them."""

import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

import pyarrow as pa
from pydantic import ValidationError

from sweep.errors import BadInput, nearest
from sweep.store.audits import Audit
from sweep.store.path import Damaged, StorePath
from sweep.store.plans import Plan
from sweep.store.records import Corpus, DocumentSet, Failure, Identity, Record, StoredScore, Vectors
from sweep.store.repairs import Repair

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
_WAY_ON = "Run the command that made it again. That keeps all that is intact."

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class RecordFolder(Generic[R]):
    """JSON records by key. A record is written after its tables, so it proves them complete."""

    folder: StorePath
    record: type[R]

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: str) -> R:
        file = self._file(key)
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
        return {
            name.removesuffix(".json") for name in self.folder.names() if name.endswith(".json")
        }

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
        self.audits = RecordFolder(root / "audits", Audit)
        self.repairs = RecordFolder(root / "repairs", Repair)
        self.checkpoints = root / "checkpoints"
        self.outbox = root / "outbox" / owner
        try:
            identity = self._identity.get("store")
        except OSError as error:
            raise BadInput(f"Cannot open the store {uri}: {error}") from None
        if identity and identity.format > FORMAT:
            raise BadInput(f"The store {uri} has format {identity.format}. Upgrade noisesweep.")

    @property
    def id(self) -> str:
        self.create()  # again, if its record was damaged
        return self._identity["store"].id

    def create(self) -> None:
        if "store" not in self._identity:
            try:
                self._identity["store"] = Identity(format=FORMAT, id=uuid.uuid4().hex)
            except OSError as error:
                raise BadInput(f"Cannot write to the store {self.uri}: {error}") from None

    def plans_latest_first(self) -> dict[str, Plan]:
        """Give the plan of every study that has run on this store, by its key."""
        plans = ((key, plan) for key in self.plans.keys() if (plan := self.plans.get(key)))  # noqa: SIM118
        return dict(sorted(plans, key=lambda each: -each[1].started))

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
