"""Noising one shard, and adding up what the shards report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from noise.context import Context
from noise.operation import Rate, Step
from noise.steps import as_documents, pooled, run_steps
from sweep.store.path import StorePath
from sweep.store.records import DocumentSet, Example, Record
from sweep.study.own.units import OwnNoise

_EXAMPLES = 5
_EXAMPLES_AMONG = 500  # the first rows of a shard
EXAMPLE_CHARACTERS = 2000


@dataclass(frozen=True)
class NoiseSettings:
    steps: tuple[Step, ...]
    seed: int
    context: Context

    def warm_up(self) -> None:
        """Compile the kernels here, so that workers load them from numba's cache.

        A user's own noise is left out, since it could end this process.
        """
        steps = tuple(step for step in self.steps if not isinstance(step.operation, OwnNoise))
        label = self.context.classes[:1] or pa.nulls(1, pa.large_string())
        documents = as_documents(pa.table({"text": ["two words"], "label": label}))
        run_steps(documents, steps, self.seed, self.context)


@dataclass(frozen=True)
class ShardJob:
    read: Callable[[], pa.Table]
    target: StorePath
    settings: NoiseSettings


class ShardReport(Record):
    documents: int
    rates: dict[str, Rate]
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class Injection:
    """One set's jobs, and what to do with its record when all of them are written."""

    jobs: Sequence[ShardJob]
    keep: Callable[[DocumentSet], None]

    def finish(self, reports: list[ShardReport]) -> None:
        settings = self.jobs[0].settings
        class_rates = {
            step.operation.kind: rates
            for step in settings.steps
            if (
                rates := step.operation.class_rates(
                    step.level, step.draws(settings.seed), settings.context
                )
            )
        }
        record = DocumentSet(
            shards=len(reports),
            documents=sum(report.documents for report in reports),
            rates=pooled(report.rates for report in reports),
            class_rates=class_rates,
            examples=tuple(each for report in reports for each in report.examples)[:_EXAMPLES],
        )
        self.keep(record)


def noise_shard(job: ShardJob) -> ShardReport:
    before = job.read()
    noised = run_steps(before, job.settings.steps, job.settings.seed, job.settings.context)
    job.target.write_table(noised.table)
    examples = changed_rows(before.slice(0, _EXAMPLES_AMONG), noised.table, _EXAMPLES)
    return ShardReport(documents=len(noised.table), rates=dict(noised.rates), examples=examples)


def changed_rows(before: pa.Table, after: pa.Table, most: int) -> tuple[Example, ...]:
    """The first rows that noise has changed or added."""
    originals = {row["id"]: row for row in before.select(["id", "text", "label"]).to_pylist()}
    rows = after.filter(pc.is_in(after["source_id"], before["id"])).sort_by("source_id")
    examples = []
    for row in rows.select(["id", "text", "label", "true_label", "source_id"]).to_pylist():
        original = originals[row.pop("source_id")]
        if any(row[name] != value for name, value in original.items()):
            old, new = original["text"] or "", row.pop("text") or ""
            examples.append(
                Example(**row, before=old, after=new, replica=row["id"] != original["id"])
            )
    # Cutting a long text would show as an edit, so short ones are taken where there are any.
    examples.sort(key=lambda each: max(len(each.before), len(each.after)) > EXAMPLE_CHARACTERS)
    return tuple(
        each.model_copy(
            update={x: getattr(each, x)[:EXAMPLE_CHARACTERS] for x in ("before", "after")}
        )
        for each in examples[:most]
    )
