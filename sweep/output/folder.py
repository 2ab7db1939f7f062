"""The output folder: its files, its lock, and which study of the store it shows."""

import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from sweep.errors import BadInput
from sweep.store.audits import Audit, ReviewFile
from sweep.store.keys import key_of
from sweep.store.path import StorePath
from sweep.store.plans import Plan
from sweep.store.records import Record
from sweep.store.repairs import Repair
from sweep.store.store import Store


class InUse(BadInput):
    """Another command is writing into the folder."""


def default_path(study: str) -> Path:
    return Path("out", re.sub(r"[^\w-]+", "-", study))


def require_outside(out: Path, source: Path) -> None:
    """Refuse to write into a folder of data that is to be read."""
    if out.resolve().is_relative_to(source.resolve()):
        raise BadInput(f"{out} is in what is to be read. Write to another folder.")


def _key(plan: Plan) -> str:
    return key_of(plan.model_dump(exclude={"started"}))


class _Marker(Record):
    """`.noisesweep.json`, which also marks the folder as one that we may write over."""

    store: str | None = None  # None for the folder's own, so that the folder can be moved
    plan: str | None = None
    repair: str | None = None  # which may share the folder with an audit


@dataclass(frozen=True)
class LastAudit:
    """What the next audit in a folder takes over from the last one."""

    data: str  # the key of its rows
    fixed: str | None  # the key of its rows with fixes
    seed: int
    draw: int = 0
    sample: int = 0
    review_files: dict[str, ReviewFile] = field(default_factory=dict)
    note: str | None = None  # why its findings are computed again


class Folder:
    def __init__(self, path: Path, store: str | Path | None = None) -> None:
        self.path = path.expanduser().absolute()
        self.study = self.path / "study.yaml"
        self.results = self.path / "results.csv"
        self.report = self.path / "report.html"
        self.audit = self.path / "audit.json"
        self.repair = self.path / "repair.json"
        self.repair_report = self.path / "repair.html"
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
        self.store = Store(
            self._store_uri or self.path / "store", key_of(socket.gethostname(), str(self.path))
        )

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Lock the folder. One command writes here at a time, and never over others' files."""
        if not self._marker.exists():
            written = (self.study, self.results, self.report, self.audit, self.figures, self.tables)
            for path in (*written, self.repair, self.repair_report, self.database, self.log):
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
            if not self._marker.exists():
                self._mark(None)
            yield
        finally:
            lock.release()

    def begin_study(self, plan: Plan) -> None:
        """Make this the folder's study. An earlier `study.yaml` stays while its results do."""
        if self.audit.exists():
            raise BadInput(f"{self.path} holds an audit. Choose another folder for the study.")
        if self.has_repair:
            raise BadInput(f"{self.path} holds a repair. Choose another folder for the study.")
        self.adopt(plan)
        if not self.results.exists():
            self.write(self.study, plan.study)

    def adopt(self, plan: Plan) -> None:
        """Store a plan, and make it the folder's."""
        self.store.plans[_key(plan)] = plan
        self._mark(_key(plan))

    def choose_study(self, study: str) -> None:
        """Make one of the store's studies the folder's. `study` is its name or its key."""
        key = self.store.find_plan(study)
        if (held := self.earlier_plan()) and held.name != self.store.plans[key].name:
            raise BadInput(f"{self.path} holds {held.name}. Give a new folder for {study}.")
        with self.claimed():
            self._mark(key)

    def remember_plan(self) -> None:
        """Make the study that `plan` gives the folder's own. This writes nothing to the store."""
        self._mark(self._plan_key())

    def earlier_plan(self) -> Plan | None:
        """Give the plan of what ran in this folder last, if anything did."""
        return self.store.plans.get(self._marked().plan or "")

    def keep_audit(self, plan: Plan, audit: Audit) -> None:
        """Store an audit's findings, and make them and their plan the folder's."""
        self.store.audits[key := key_of(audit.model_dump())] = audit
        self.adopt(plan.model_copy(update={"audit": key}))

    def audit_of(self, plan: Plan) -> Audit:
        """Read an audit's stored findings, without any figure that is now known to be unsafe."""
        with suppress(BadInput, FileNotFoundError):
            return self.store.audits[plan.audit or ""].without_unsafe_figures()
        raise BadInput(
            f"The stored findings of the audit in {self.path} are damaged or missing. Run the same "
            "audit command again. It keeps your answers, and trains nothing anew."
        )

    def last_audit(self, command: str = "audit") -> LastAudit | None:
        """Describe the folder's audit. If its findings are damaged, its plan says enough."""
        plan = self.earlier_plan()
        if plan and not plan.audit:
            raise BadInput(f"{self.path} holds a study. Choose another folder for the {command}.")
        if not plan:
            return None
        data, *fixed = (corpus.train.key for corpus in plan.corpora.values())
        last = LastAudit(data, fixed[0] if fixed else None, plan.cells[0].seed)
        try:
            audit = self.audit_of(plan)
        except BadInput:
            return replace(last, note="The last audit's findings are damaged, and are made anew.")
        if audit.figures.after_fixes and audit.figures.after_fixes.withheld:
            why = "an earlier version counted them in a sample that the fixes may have touched"
            last = replace(last, note=f"The wrong labels after fixes are estimated anew: {why}.")
        return replace(last, draw=audit.draw, sample=audit.sample, review_files=audit.review_files)

    @property
    def has_repair(self) -> bool:
        return bool(self._marked().repair)

    def keep_repair(self, repair: Repair) -> None:
        """Store a repair's findings, and make them the folder's. Its audit stays as it is."""
        key = key_of(repair.model_dump(exclude={"plan"}), _key(repair.plan))
        self.store.repairs[key] = repair
        self._mark(self._marked().plan, key)

    def last_repair(self) -> Repair | None:
        """Give the folder's repair, unless it has none or its findings are damaged."""
        return self.store.repairs.get(self._marked().repair or "")

    def plan(self) -> Plan:
        """Give the folder's study, or for a new folder the last one that ran on its store."""
        return self.store.plans[self._plan_key()]

    @staticmethod
    def write(path: Path, content: str | bytes) -> None:
        StorePath.at(path).write_bytes(content.encode() if isinstance(content, str) else content)

    def _plan_key(self) -> str:
        own = self._marked().plan
        if own and own not in self.store.plans.keys():  # noqa: SIM118
            raise BadInput(f"The study of {self.path} is not in the store {self.store.uri}.")
        if key := own or self._latest_plan_key():
            return key
        raise BadInput(f"No study has run in {self._store_uri or self.path}.")

    def _latest_plan_key(self) -> str | None:
        return next(iter(self.store.plans_latest_first()), None)

    def _read_marker(self) -> _Marker | None:
        """Give None if it is damaged."""
        try:
            content = self._marker.read_bytes() if self._marker.exists() else "{}"
            return _Marker.model_validate_json(content)
        except ValidationError:
            return None

    def _marked_store(self) -> str | None:
        if marker := self._read_marker():
            return marker.store
        if not (self.path / "store").is_dir():
            raise BadInput(
                f"{self._marker} is damaged, and it said where this folder's store is. "
                "Give the store with --store once, and nothing is lost."
            )
        return None

    def _marked(self) -> _Marker:
        """If the marker is damaged, the store's latest study is taken for the folder's."""
        return self._read_marker() or _Marker(plan=self._latest_plan_key())

    def _mark(self, plan: str | None, repair: str | None = None) -> None:
        repair = repair or (self._read_marker() or _Marker()).repair
        marker = _Marker(store=self._store_uri, plan=plan, repair=repair)
        self.write(self._marker, marker.model_dump_json())
