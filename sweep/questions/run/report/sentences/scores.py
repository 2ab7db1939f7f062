"""Sentences on which model is best and on what noise costs. Each names the score that it means."""

from sweep.pages.table import with_margin
from sweep.questions.run.curves import Scenario
from sweep.questions.run.findings.ablation import PartCosts
from sweep.questions.run.findings.model_comparison import Ranking
from sweep.questions.run.findings.noise_comparison import CostOfWrongLabels, NoiseCost, WorstNoise
from sweep.questions.run.findings.noise_loss import POINTS, ModelLoss, NoiseLoss
from sweep.stats.significance import Comparison
from sweep.wording import listed

_MOST_MODELS = 4
_SCENARIOS: dict[Scenario, str] = {
    "clean": "Trained with {} and tested on clean text",
    "original": "Trained with {} and tested on the original text",
    "noisy": "Trained with {} and tested with the same text noise",
    "highest-test": "Trained with {} and tested at the highest test level",
    "noisy-test": "Trained with no added noise and tested with {}",
}


def ranking(found: Ranking) -> str:
    """Name the best model, and say whether its lead may be chance."""
    best = found.models[0]
    where = "On the original test set" if found.scenario == "original" else "On the test set"
    if found.noises:
        where = _SCENARIOS[found.scenario].format(listed(found.noises))
    score = f"{best.area.mean:.1%}{' on average over the levels' * found.is_average}"
    if tied := [each.other for each in found.comparisons if not each.points]:
        said = f"{where}, {listed([best.model, *tied])} tie for the highest accuracy: {score}."
    elif found.comparisons:
        said = f"{where}, {best.model} has the highest accuracy: {score}. {_lead_of_best(found)}"
    else:
        said = f"{where}, {best.model} scores {score}."
    if found.leaves_out_seeds:
        said += " These scores are on the seeds that the models share."
    if found.left_out:
        said += f" This leaves out {listed(found.left_out)}, for lack of some of these scores."
    return said


def _lead_of_best(found: Ranking) -> str:
    doubtful = [each for each in found.comparisons if not each.is_significant]
    if doubtful:
        named = listed([f"{each.other} ({_points(each.points)})" for each in doubtful])
        return f"Its lead over {named} may be chance."
    nearest = found.comparisons[0]
    lead = f"Its lead of {_points(nearest.points)} over {nearest.other}"
    if found.may_be_memorised:
        return f"{lead} may come from the test texts that it was trained on."
    return f"{lead} {_verdict(*found.comparisons)}."


def noise_loss(found: NoiseLoss) -> str:
    """Give the scores before and after one noise, for the models that lose most."""
    where = _SCENARIOS[found.scenario].format(f"{found.noise} at {found.level:g}")
    said = [f"{where}, {listed([_change(each) for each in found.models[:_MOST_MODELS]])}."]
    measured = [each for each in found.models if each.start is not None]
    if len(found.models) > _MOST_MODELS:
        other = "No other model" + " without a remedy" * found.leaves_out_remedies
        said.append(f"{other} {'loses more' if measured else 'scores lower'}.")
    fallen = sorted((x.level_losing, x.model) for x in measured if x.level_losing is not None)
    if fallen:
        levels = listed([f"by {model} at level {level:.2g}" for level, model in fallen])
        said.append(f"By interpolation, the first {POINTS} points are lost {levels}.")
    if weak := [each.model for each in found.models if not each.beats_baseline]:
        said.append(f"Guessing the commonest class then does as well as {listed(weak)}.")
    return " ".join(said)


def _change(loss: ModelLoss) -> str:
    if loss.start is None:
        return f"{loss.model} scores {loss.end:.1%}"
    start, end = f"{loss.start:.1%}", f"{loss.end:.1%}"
    if start == end:
        return f"{loss.model} scores {end} as before"
    return f"{loss.model} goes from {start} to {end}"


def worst_noise(found: WorstNoise) -> str:
    """Name the noise that costs most, and say whether its gap to the next may be chance."""
    where = _SCENARIOS[found.scenario].format("each noise at its highest level")
    models = _the_models(found.leaves_out_remedies)
    first, second = found.first, found.second
    if first.points <= 0:
        return f"{where}, {models} lose nothing on average."
    if not found.comparison.points:
        both = f"{_noise_and_rates(first)} and {_noise_and_rates(second)}"
        return f"{where}, {models} lose as much to {both}: {_points(first.points)} on average."
    return (
        f"{where}, {models} lose most to {_noise_and_rates(first)}: {_points(first.points)} "
        f"on average, against {second.points:z.1f} to {_noise_and_rates(second)}. "
        f"The difference {_verdict(found.comparison)}."
    )


def _noise_and_rates(cost: NoiseCost) -> str:
    shares = {"labels wrong": cost.wrong_labels, "training texts changed": cost.changed_texts}
    known = ", ".join(f"{share:.1%} of {what}" for what, share in shares.items() if share)
    return f"{cost.noise} at {cost.level:g}{f' ({known})' if known else ''}"


def cost_of_wrong_labels(found: CostOfWrongLabels) -> str:
    """Say what each kind of label noise costs at one share of wrong labels."""
    where = _SCENARIOS[found.scenario].format(f"{found.share:.1%} of labels wrong")
    costs = listed([f"{points:z.1f} to {noise}" for noise, points in found.points.items()])
    models = _the_models(found.leaves_out_remedies)
    return f"{where}, the points that {models} lose on average are {costs}."


def _the_models(leaves_out_remedies: bool) -> str:
    return "the models without a remedy" if leaves_out_remedies else "the models"


def worst_part(found: PartCosts) -> str:
    """Name the operation of a recipe that costs most when it runs alone."""
    where = f"{found.dataset} · {found.model}, at level {found.level:g}"
    cost, gap = found.parts[found.worst], found.comparison
    lost = f"{with_margin(cost, 1)} points"
    if cost.mean < 1e-9:
        return f"{where}: no operation costs anything alone."
    if not gap.points:
        return f"{where}: {found.worst} and {gap.other} cost the same, {lost}."
    return (
        f"{where}: {found.worst} costs most, {lost}. "
        f"The gap of {_points(gap.points)} to {gap.other} {_verdict(gap)}."
    )


def _verdict(*comparisons: Comparison) -> str:
    if not all(each.is_significant for each in comparisons):
        return "may be chance"
    if all(each.seeds > 1 for each in comparisons):
        return "is beyond the chance of seeds and test rows"
    return "is beyond the chance of test rows, on one seed"


def _points(points: float) -> str:
    return "under 0.1 points" if 0 < points < 0.05 else f"{points:z.1f} points"
