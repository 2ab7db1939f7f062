"""What a study found on one dataset, in a few sentences."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sweep.analysis.model_comparison import Lead, compare_with_best
from sweep.analysis.results import Results
from sweep.analysis.robustness import POINTS, Curves
from sweep.analysis.statistics import Estimate, sampling_margin
from sweep.data.catalogue.locations import has_true_labels
from sweep.store.store import Store
from sweep.study.schema import Study
from sweep.wording import counted

_MOST_NAMED = 4


def findings(results: Results, study: Study, store: Store) -> dict[str, list[str]]:
    """By dataset."""
    every = {curves.dataset: curves for curves in Curves.of_each_dataset(results.by_method)}
    found = {}
    for entry in study.datasets:
        rows = results.by_method[results.by_method["dataset"] == entry.name]
        if curves := every.get(entry.name):
            said = list(
                sentences(curves, rows, compare_with_best(curves, store), has_true_labels(entry))
            )
        else:
            said = ["No model has a whole curve on the test set, so none can be judged."]
        found[entry.name] = [*_warning(rows), *said]
    return found


def _warning(rows: pd.DataFrame) -> Iterator[str]:
    """The commonest one. It comes first, since such scores may mean nothing."""
    warned = rows[rows["status"] == "done"].dropna(subset="message")
    if len(warned):
        message = warned["message"].mode()[0]
        cells = warned[warned["message"] == message].groupby(["model", "noise", "level", "seed"])
        yield f"In {counted(cells.ngroups, 'cell')}, {message}."


def sentences(
    curves: Curves, rows: pd.DataFrame, ahead: Sequence[Lead], true: bool
) -> Iterator[str]:
    yield _best_model(curves, ahead)
    worst = sorted(curves.sloped, key=lambda noise: -_cost(curves, noise).mean())
    if len(worst) > 1:
        yield from _worst_noise(curves, worst)
    for noise in worst[:2]:
        yield _five_points(curves, noise)
    if curves.evaluation == "clean":
        yield from _cross_validation(rows, "true accuracy" if true else "score on the test rows")
    if unranked := [model for model in rows["model"].unique() if model not in curves.areas]:
        yield f"This leaves out {_listed(unranked)}, for cells that did not finish."
    if min(area.seeds for area in curves.areas.values()) == 1:
        yield (
            "With one seed, this cannot tell how much would change with another draw of the noise "
            "or another training."
        )
    if not true:
        yield (
            "All this is against your given labels, and says nothing of true accuracy. "
            "For that, see noisesweep audit."
        )


def _best_model(curves: Curves, ahead: Sequence[Lead]) -> str:
    best, area = next(iter(curves.areas.items()))
    over = " on average over the levels" if len(curves.weights) > len(curves.levels) else ""
    score = f"{area.mean:.1%}{over} ({curves.evaluation})"
    if not ahead:
        return f"{best} scores {score}."
    said = f"{best} {'holds up best' if over else 'is best'}, at {score}."
    if level := [lead for lead in ahead if not lead.is_real]:
        named = _listed([f"{lead.over} ({lead.points:z.1f} points)" for lead in level])
        return f"{said} Its lead over {named} may be chance."
    nearest = min(ahead, key=lambda lead: lead.points)
    chance = (
        "seed and test-set noise" if all(lead.seeds > 1 for lead in ahead) else "test-set noise"
    )
    return f"{said} Its lead of {nearest.points:.1f} points over {nearest.over} is beyond {chance}."


def _cost(curves: Curves, noise: str) -> pd.Series:
    """By seed, the points that models lose on average at the highest level."""
    return curves.lost(noise).iloc[:, -1].groupby("seed").mean()


def _worst_noise(curves: Curves, ranked: list[str]) -> Iterator[str]:
    def dose(noise: str) -> str:
        labels, texts = (
            curves.rates(noise, name).iloc[-1] for name in ("wrong_labels", "changed_texts")
        )
        shares = [f"{labels:.0%} of labels wrong"] * bool(labels)
        shares += [f"{texts:.0%} of texts changed"] * bool(texts)
        return f"{noise} at {curves.levels[noise][-1]:g} ({', '.join(shares) or 'nothing changed'})"

    first, second = (_cost(curves, noise) for noise in ranked[:2])
    if first.mean() <= 0:
        yield "No kind of noise costs anything at the levels that were run."
        return
    gap = Estimate.of(first - second)
    is_close = gap and gap.margin and gap.margin >= gap.mean
    close = " These seeds cannot tell the two apart." if is_close else ""
    yield (
        f"At the highest levels run, {dose(ranked[0])} hurts most: {first.mean():.1f} points, "
        f"against {second.mean():z.1f} for {dose(ranked[1])}.{close}"
    )

    # A level means something else to each kind. Only kinds that change labels alone share a scale.
    wrong = {
        noise: rates
        for noise in ranked
        if (rates := curves.rates(noise, "wrong_labels")).iloc[-1] > rates.iloc[0]
        and not curves.rates(noise, "changed_texts").any()
    }
    if len(wrong) > 1:
        share = min(rates.iloc[-1] for rates in wrong.values())
        costs = {
            noise: np.interp(share, rates, curves.lost(noise).mean())
            for noise, rates in wrong.items()
        }
        named = [f"{noise} {costs[noise]:z.1f}" for noise in sorted(costs, key=lambda x: -costs[x])]
        yield f"With {share:.0%} of labels wrong under each, the points lost are: {_listed(named)}."


def _five_points(curves: Curves, noise: str) -> str:
    levels = {model: curves.level_losing(model, noise) for model in curves.areas}
    top = f"{curves.levels[noise][-1]:g}"
    fallen = sorted((level, model) for model, level in levels.items() if level is not None)
    if not fallen:
        return f"Under {noise}, no model has lost {POINTS} points by level {top}."
    said = _listed([f"by {model} at level {level:.2g}" for level, model in fallen])
    spared = [model for model, level in levels.items() if level is None]
    rest = f", and not by {_listed(spared)} up to {top}" if spared else ""
    return f"Under {noise}, {POINTS} points are lost {said}{rest}."


def _cross_validation(rows: pd.DataFrame, truth: str) -> Iterator[str]:
    line = next(
        (x for x in ("dirty-cv", "dirty-cv-grouped") if (rows["evaluation"] == x).any()), None
    )
    rows = rows[rows["evaluation"].isin(["clean", line])]
    place = ["noise", "level", "model", "seed"]
    both = rows.pivot(index=place, columns="evaluation", values="accuracy").dropna()
    if not line or both.empty:
        return
    means = both.groupby(place[:3]).mean()
    gaps = means[line] - means["clean"]
    margin = sampling_margin(
        means["clean"].max(), rows.loc[rows["evaluation"] == "clean", "scored_on"].max()
    )
    extremes = [
        (verb, at)
        for verb, at, sign in (("understated", gaps.idxmin(), -1), ("flattered", gaps.idxmax(), 1))
        if sign * gaps[at] > 2 * margin
    ]
    errors = [
        f"{verb} {'it' if number else f'the {truth}'} by up to {100 * abs(gaps[at]):.0f} points "
        f"({at[2]}, {_under(*at[:2])})"
        for number, (verb, at) in enumerate(extremes)
    ]
    near = f"been within {100 * gaps.abs().max():.1f} points of the {truth}"
    said = f"Cross-validation on the dirty rows would have {', and '.join(errors) or near}."
    yield f"{said} {_choice(both, line, margin)}".strip()


def _choice(both: pd.DataFrame, line: str, margin: float) -> str:
    regrets = {}  # all kinds share level 0
    for (noise, level), own in both.groupby(["noise", "level"]):
        scores = own.droplevel(["noise", "level"]).unstack("model").dropna().mean()
        if len(scores[line]) > 1 and scores.notna().all():
            chosen, best = scores[line].idxmax(), scores["clean"].idxmax()
            regret = scores["clean"][best] - scores["clean"][chosen]
            regrets[level and noise, level] = regret, noise, level, chosen, best
    if not regrets:
        return ""
    regret, noise, level, chosen, best = max(regrets.values())
    if regret <= margin:
        near = ", or one within the test set's sampling error of it," if regret else ""
        return f"It would have chosen the best model{near} at every level."
    wrong = sum(each[0] > margin for each in regrets.values())
    return (
        f"It would have chosen the wrong model at {wrong} of "
        f"{len(regrets)} levels: {_under(noise, level)}, {chosen}, which is "
        f"{100 * regret:.1f} points below {best}."
    )


def _under(noise: str, level: float) -> str:
    return f"under {noise} at {level:g}" if level else "with no noise added"


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
