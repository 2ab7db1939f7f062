"""Sentences on what each remedy does under each noise."""

from sweep.questions.run.curves import Scenario
from sweep.questions.run.findings.remedies import (
    CheckerKnowsOnlyAddedNoise,
    NothingToCompareWith,
    RemedyEffect,
    RemedyEffects,
)
from sweep.questions.run.report.sentences.trust import noise_and_level
from sweep.wording import counted, listed, signed

_TESTED: dict[Scenario, str] = {
    "clean": "on clean test text",
    "original": "on the original test text",
    "noisy": "on test text with the same text noise",
    "highest-test": "at the highest test level",
}


def effects(found: RemedyEffects) -> str:
    """Say where a remedy helps, where it harms, and where the scores cannot tell."""
    told = found.at_highest_levels
    clear = [each for each in told if each.is_significant]
    checked = f" with {counted(found.checked_rows, 'checked row')}" * bool(found.checked_rows)
    said = [f"The remedy {found.remedy}{checked}, for {found.model} {_TESTED[found.scenario]}:"]
    groups = {
        "raises accuracy": [each for each in clear if each.points.mean > 0],
        "lowers accuracy": [each for each in clear if each.points.mean < 0],
        "has no proven effect": [each for each in told if not each.is_significant],
    }
    for verdict, group in groups.items():
        if group:
            places = listed([_place_and_points(each) for each in group], most=None)
            said.append(f"{'It' if said[1:] else 'it'} {verdict} {places}.")
    if found.may_be_memorised:
        said.append("Any change may come from the test texts that are also training texts.")
    if any(each.points.seeds == 1 for each in clear):
        said.append("Some or all of this rests on one seed.")
    return " ".join(said)


def _place_and_points(effect: RemedyEffect) -> str:
    points = signed(effect.points.mean, plus=True)
    return f"{noise_and_level(effect.noise, effect.level)} ({points} points)"


def limit_of_checker(_: CheckerKnowsOnlyAddedNoise) -> str:
    return (
        "The dataset has no true_label, so checking a row undoes only the noise that this study "
        "added. These results cannot tell whether checking would mend the file's own wrong labels."
    )


def nothing_to_compare_with(_: NothingToCompareWith) -> str:
    return "This study cannot tell whether a remedy helps. To find out, add none to its remedies."
