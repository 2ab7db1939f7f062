import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import pyarrow as pa
from pydantic import ValidationError

from sweep.errors import BadInput
from sweep.store.audits import Audit
from sweep.store.place import Damaged, Place
from sweep.store.records import Corpus, DocumentSet, Failure, Identity, Plan, Record, Score, Vectors

FORMAT = 1

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Shelf(Generic[R]):
    """Records by key. A record is written after its tables, and so vouches for them."""

    place: Place
    record: type[R]

    def __contains__(self, key: str) -> bool:
        return self._file(key).exists()

    def __getitem__(self, key: str) -> R:
        file = self._file(key)
        try:
            return self.record.model_validate_json(file.read_bytes())
        except ValidationError:
            raise BadInput(f"{file.path} is damaged. Delete it, and run the study again.") from None

    def __setitem__(self, key: str, record: R) -> None:
        self._file(key).write_bytes(record.model_dump_json().encode())

    def get(self, key: str) -> R | None:
        try:
            return self[key]
        except FileNotFoundError:
            return None

    def discard(self, key: str) -> None:
        self._file(key).delete()

    def keys(self) -> set[str]:
        return {name.removesuffix(".json") for name in self.place.names() if name.endswith(".json")}

    def table(self, key: str) -> Place:
        return self.place / f"{key}.parquet"

    def matrix(self, key: str) -> Place:
        return self.place / f"{key}.float32"

    def shard(self, key: str, number: int) -> Place:
        return (self.place / key).part(number)

    def _file(self, key: str) -> Place:
        return self.place / f"{key}.json"


class Store:
    """Opening a store writes nothing; `create` does."""

    def __init__(self, uri: str | Path) -> None:
        self.uri, root = str(uri), Place.at(uri)
        self.place, self._root = root, Shelf(root, Identity)
        self.corpora = Shelf(root / "corpora", Corpus)
        self.sets = Shelf(root / "sets", DocumentSet)
        self.vectors = Shelf(root / "vectors", Vectors)
        self.scores = Shelf(root / "scores", Score)
        self.failures = Shelf(root / "failures", Failure)
        self.plans = Shelf(root / "plans", Plan)
        self.audits = Shelf(root / "audits", Audit)
        self.checkpoints = root / "checkpoints"
        self.outbox = root / "outbox"
        try:
            identity = self._root.get("store")
        except OSError as error:
            raise BadInput(f"Cannot open the store {uri}: {error}") from None
        if identity and identity.format > FORMAT:
            raise BadInput(f"The store {uri} has format {identity.format}. Upgrade noisesweep.")

    @property
    def id(self) -> str:
        return self._root["store"].id

    def create(self) -> None:
        if "store" not in self._root:
            try:
                self._root["store"] = Identity(format=FORMAT, id=uuid.uuid4().hex)
            except OSError as error:
                raise BadInput(f"Cannot write to the store {self.uri}: {error}") from None

    def documents(self, key: str) -> pa.Table:
        """A set in the order of its ids, which no sharding can change."""
        with self._reading(key):
            shards = [self.sets.shard(key, n).read_table() for n in range(self.sets[key].shards)]
        return pa.concat_tables(shards).sort_by("id")

    def predictions(self, keys: Iterable[str], columns: list[str]) -> pa.Table:
        """Of a test set or of all folds, in the order of their ids."""
        tables = [self.scores.table(key).read_table(["id", *columns]) for key in keys]
        return pa.concat_tables(tables).sort_by("id")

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
                f"A shard in {self.sets.place.path}/{key} is damaged or missing. "
                "Run the same command again, and the set is made anew."
            ) from None
