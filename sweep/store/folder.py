"""The output folder: its files, its lock, and which study of the store it shows."""

import json
import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
from filelock import FileLock, Timeout
from pydantic import ValidationError

from sweep.errors import BadInput
from sweep.store import migration
from sweep.store.keys import key_of
from sweep.store.path import StorePath
from sweep.store.plans import Holdings, Plan
from sweep.store.records import Record


class InUse(BadInput):
    """Another command is writing into the folder."""


def default_path(study: str) -> Path:
    return Path("out", re.sub(r"[^\w-]+", "-", study))


def require_outside(out: Path, source: Path) -> None:
    """Refuse to write into a folder of data that is to be read."""
    if out.resolve().is_relative_to(source.resolve()):
        raise BadInput(f"{out} is in what is to be read. Write to another folder.")


def _key(plan: Plan) -> str:
    return key_of(plan.model_dump(exclude={"started", "uses"}))


class Marker(Record):
    """`.noisesweep.json`, which also marks the folder as one that we may write over."""

    store: str | None = None  # None for the folder's own, so that the folder can be moved
    plans: dict[str, str] = {}  # the key of the latest plan of each question that was asked here


class Folder:
    def __init__(self, path: Path, store: str | Path | None = None) -> None:
        self.path = path.expanduser().absolute()
        self.study = self.path / "study.yaml"
        self.results = self.path / "results.csv"
        self.report = self.path / "report.html"
        self.model = self.path / "model"
        self.answers = self.path / "answers.json"
        self.tables = self.path / "tables"
        self.figures = self.path / "figures"
        self.models = self.path / "models"
        self.database = self.path / "mlflow.db"
        self.artifacts = self.path / "mlartifacts"
        self.log = self.path / "ray.log"
        self._marker = self.path / ".noisesweep.json"

        for each in (self.path, *self.path.parents):
            if each.is_file():
                raise BadInput(f"{each} is a file. Results need a folder.")
        absolute = StorePath.at(store).path if store and "://" not in str(store) else store
        self._store_uri = str(absolute) if absolute else self._marked_store()
        # A Slurm job that is submitted again finds this folder from another node.
        machine = os.getenv("SLURM_CLUSTER_NAME") or socket.gethostname()
        owner, own_store = key_of(machine, str(self.path.resolve())), self.path / "store"
        self.store = migration.opened_store(self._store_uri or own_store, owner)
        self.has_own_store = Path(self.store.uri).resolve() == own_store.resolve()
        self.key = "own" if self.has_own_store else owner  # among the store's folders
        if self.has_own_store:
            migration.note_own_plans(self.store, self._marked().plans)

    @contextmanager
    def claimed(self, *own_files: str) -> Iterator[None]:
        """Lock the folder. One command writes here at a time, and never over others' files.

        `own_files` names what this command writes besides the files that all commands have.
        """
        if not self._marker.exists():
            written = (self.study, self.results, self.report, self.figures, self.tables)
            for path in (*written, self.database, self.log, *map(self.path.joinpath, own_files)):
                if path.exists():
                    raise BadInput(f"{path} would be overwritten. Choose another folder.")
        lock = FileLock(self.path / ".lock")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except Timeout:
            raise InUse(
                f"{self.path} is in use by another run. Wait, or choose another folder."
            ) from None
        except OSError as error:
            raise BadInput(f"Cannot write to {self.path}: {error.strerror}.") from None
        try:
            if not self._marker.exists() and (held := self.store.folders.get(self.key)):
                # The folder that had this path may have been moved, so it keeps its results.
                self.store.folders[key_of(self.key, held.plans)] = held
                self.store.folders.discard(self.key)
            self._mark(self._marked().plans)  # also in place of a damaged one
            yield
        finally:
            lock.release()

    @property
    def questions(self) -> list[str]:
        """The questions whose results the folder holds."""
        return list(self._marked().plans)

    @property
    def plan_keys(self) -> list[str]:
        return list(self._marked().plans.values())

    def require_only(self, question: str, *companions: str) -> None:
        """Refuse to answer a question here if that would write over another question's results."""
        for other in set(self.questions) - {question, *companions}:
            raise BadInput(
                f"{self.path} holds the results of noisesweep {other}. "
                f"Choose another folder for {question}."
            )

    def begin_study(self, plan: Plan) -> None:
        """Make this the folder's study. An earlier `study.yaml` stays while its results do."""
        self.adopt(plan)
        if not self.results.exists():
            self.write(self.study, plan.study)

    @property
    def begun(self) -> Plan | None:
        """The plan that a command is computing here, or was when it stopped, if not yet adopted."""
        return self._holdings().begun if self._marker.exists() else None

    def begin(self, plan: Plan) -> None:
        """Tell `status` and `gc` of a plan before its work starts."""
        if _key(plan) not in self.plan_keys:
            self.store.folders[self.key] = self._holdings().model_copy(update={"begun": plan})

    def adopt(self, plan: Plan) -> None:
        """Store a plan, and make it the folder's latest for its question."""
        self.store.create()
        held, latest = self._holdings(), {plan.question: _key(plan)}
        earlier = {*held.earlier, *held.plans.values()} - {*(held.plans | latest).values()}
        self.store.folders[self.key] = Holdings(
            plans=held.plans | latest, earlier=(*sorted(earlier),)
        )
        self.store.plans[_key(plan)] = plan
        self._mark(self._marked().plans | latest)

    def choose_study(self, study: str | None) -> None:
        """Make one of the store's studies the folder's, by its name or key, or else the latest.

        This writes nothing to the store.
        """
        key = self.store.find_plan(study) if study else self._latest_plan_key()
        chosen = self.store.plans[key]
        if (held := self.earlier_plans()) and chosen.name not in (plan.name for plan in held):
            raise BadInput(f"{self.path} holds {held[0].name}. Give a new folder for {study}.")
        with self.claimed():
            self._mark(self._marked().plans | {chosen.question: key})

    def earlier_plan(self, question: str) -> Plan | None:
        """Give the plan of the last time that this question was asked here, if it is intact."""
        return self.store.plans.get(self._marked().plans.get(question, ""))

    def earlier_plans(self) -> list[Plan]:
        """Give the latest plan of each question that was asked here, if it is intact."""
        return list(filter(None, map(self.earlier_plan, self.questions)))

    def plans(self) -> list[Plan]:
        """Give the plans that the folder's reports are made from. None of them may be missing."""
        keys = self.plan_keys or [self._latest_plan_key()]
        if not self.store.plans.keys().issuperset(keys):
            raise BadInput(f"The study of {self.path} is not in the store {self.store.uri}.")
        return [self.store.plans[key] for key in keys]

    def stored_answers(self, rows: pa.Table, column: migration.ColumnReader) -> dict[str, Any]:
        """Give the content of `answers.json`. Raises `ValueError` if that is damaged.

        The data's `rows` and a reader of its columns help to convert an older format.
        """
        return migration.answers(self.answers, self.earlier_plan, self.store, rows, column)

    @staticmethod
    def write(path: Path, content: str | bytes) -> None:
        StorePath.at(path).write_bytes(content.encode() if isinstance(content, str) else content)

    def _holdings(self) -> Holdings:
        return self.store.folders.get(self.key) or Holdings()

    def _latest_plan_key(self) -> str:
        if plans := self.store.plans_latest_first():
            return next(iter(plans))
        raise BadInput(f"No study has run in {self._store_uri or self.path}.")

    def _read_marker(self) -> dict[str, Any] | None:
        """Give None if it is damaged."""
        try:
            return dict(json.loads(self._marker.read_bytes())) if self._marker.exists() else {}
        except (ValueError, TypeError):
            return None

    def _marked_store(self) -> str | None:
        if (stored := self._read_marker()) is not None:
            return stored.get("store")
        if not (self.path / "store").is_dir():
            raise BadInput(
                f"{self._marker} is damaged, and it said where this folder's store is. "
                "Give the store with --store once, and nothing is lost."
            )
        return None

    def _marked(self) -> Marker:
        """If the marker is damaged, take the store's latest plans of the latest datasets."""
        if (stored := self._read_marker()) is not None:
            with suppress(ValidationError):
                return Marker(**migration.marker(stored, self.store))
        plans = list(self.store.plans_latest_first().items())
        latest = [(key, x) for key, x in plans if x.corpora.keys() & plans[0][1].corpora.keys()]
        return Marker(plans={plan.question: key for key, plan in reversed(latest)})

    def _mark(self, plans: dict[str, str]) -> None:
        self.write(self._marker, Marker(store=self._store_uri, plans=plans).model_dump_json())
