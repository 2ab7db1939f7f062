"""Which of a recipe's operations hurts most, where a study runs them alone beside it."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from sweep.analysis.statistics import Estimate
from sweep.report.table import Table, shown
from sweep.study.schema import Study


@dataclass(frozen=True)
class Ablation:
    recipe: str
    findings: list[str]
    table: Table


def ablations(study: Study, table: pd.DataFrame) -> Iterator[Ablation]:
    """An operation has the same level and draws alone as in the recipe, so they compare."""
    steps = {entry.name: entry.build().steps(1) for entry in study.noise if not entry.reads_files}
    for recipe, whole in steps.items():
        parts = [name for name, own in steps.items() if len(own) == 1 and own[0] in whole]
        if min(len(whole), len(parts)) > 1 and (found := _ablation(recipe, parts, table)).findings:
            yield found


def _ablation(recipe: str, parts: list[str], table: pd.DataFrame) -> Ablation:
    clean = table[(table["evaluation"] == "clean") & table["noise"].isin([recipe, *parts])]
    rows, findings = [], {}
    for (dataset, model), curves in clean.groupby(["dataset", "model"], sort=False):
        start = curves[curves["level"] == 0].groupby("seed")["accuracy"].first()
        for level, cells in curves[curves["level"] > 0].groupby("level"):
            accuracy = cells.pivot(index="seed", columns="noise", values="accuracy")
            lost = 100 * accuracy.reindex(columns=[*parts, recipe]).rsub(start, axis=0).dropna()
            if lost.empty:
                continue
            columns = [*(lost[name] for name in parts), lost[parts].sum(axis=1), lost[recipe]]
            rows.append(
                [dataset, model, f"{level:g}", *(shown(Estimate.of(c), 1) for c in columns)]
            )
            findings[dataset, model] = (
                f"{dataset} · {model}, at level {level:g}: {_verdict(lost[parts])}"
            )
    header = ["dataset", "model", "level", *parts, "their sum", recipe]
    return Ablation(recipe, list(findings.values()), Table(header, rows, names=2))


def _verdict(lost: pd.DataFrame) -> str:
    worst, second = lost.mean().sort_values(ascending=False).index[:2]
    own, lead = Estimate.of(lost[worst]), Estimate.of(lost[worst] - lost[second])
    assert own and lead
    if own.mean <= 0:
        return "no operation costs anything alone."
    found = f"{worst} costs most, {shown(own, 1)} points"
    if lead.margin is None:
        return f"{found}. One seed cannot say whether that is chance."
    if lead.mean > lead.margin:
        return f"{found}, and {shown(lead, 1)} more than {second}."
    return f"{found}, but these seeds cannot tell it from {second} ({shown(lead, 1)} apart)."
