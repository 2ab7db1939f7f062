"""What is sent to MLflow, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from sweep.store.keys import key_of, key_of_bytes

if TYPE_CHECKING:
    from sweep.stats.intervals import Interval

PARENT_TAG = "mlflow.parentRunId"
STUDY_TAG = "noisesweep.study"
CONTENT_TAG = "noisesweep.key."
"""Begins the tags that say which data and parameters a run's numbers come from."""


@dataclass(frozen=True)
class Destination:
    uri: str | None  # None for the output folder's own database
    database: Path
    artifacts: Path
    send_texts: bool = False  # to a URI. The folder's own database always gets them

    def experiment_for(self, study: str) -> str:
        """On Databricks, an experiment's name must be an absolute path in the workspace."""
        on_databricks = (self.uri or "").startswith("databricks")
        return f"/Shared/{study.replace('/', '-')}" if on_databricks else study


class StudyName(NamedTuple):
    experiment: str
    identity: str  # of the parent run


class Receipt(NamedTuple):
    """MLflow's answer to runs that it was sent."""

    run_id: str  # of the last one
    experiment_id: str
    notes: tuple[str, ...]  # for the user


def database_uri(path: Path) -> str:
    return f"sqlite:///{quote(str(path))}"


def millis(seconds: float) -> int:
    return int(1000 * seconds)


class Metric(NamedTuple):
    name: str
    value: float
    step: int = 0


class Input(NamedTuple):
    """A dataset that a run has read."""

    name: str
    digest: str
    rows: int


@dataclass(frozen=True)
class Run:
    name: str
    identity: str  # there is one run for each
    status: str
    started: float
    ended: float
    params: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    metrics: list[Metric] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    inputs: list[Input] = field(default_factory=list)
    # The parent run alone has these, and gives both to its experiment too.
    description: str = ""
    views: dict[str, str] = field(default_factory=dict)

    @property
    def state(self) -> str:
        """Changes with anything that is logged."""
        files = {name: key_of_bytes(content) for name, content in self.files.items()}
        logged = self.params, self.tags, self.metrics, files, self.inputs
        return key_of(self.status, *logged, self.description, self.views)


@dataclass(frozen=True)
class Curve:
    """One model's line in a chart of a score against the noise level."""

    noise: str  # with the dataset, if there are several
    score: str  # such as "clean accuracy". The table beside the charts has a noise's first
    model: str
    scores: Mapping[float, float]  # by level

    @property
    def chart(self) -> str:
        return f"{self.noise}: {self.score}"


@dataclass(frozen=True)
class Conclusion:
    """What a question gives MLflow besides its cells."""

    files: tuple[Path, ...]  # for the parent run, with the report first: see `texts.py`
    params: Mapping[str, object] = field(default_factory=dict)  # of a run for the findings
    figures: Mapping[str, "Interval | None"] = field(default_factory=dict)  # of that run
    cell_metrics: Mapping[str, Metric] = field(default_factory=dict)  # by the cell's key
    sentences: Sequence[str] = ()  # with which the report opens
    curves: Sequence[Curve] = ()
