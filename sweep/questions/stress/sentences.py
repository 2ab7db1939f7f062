"""The findings of `stress` as sentences."""

from collections.abc import Iterator

from sweep.models.existing.model import class_options
from sweep.questions.stress.damage import FEWEST_ROWS, ClassDamage, Damage
from sweep.questions.stress.findings import StressFindings
from sweep.stats.intervals import Interval
from sweep.wording import class_list, counted, listed, quoted, signed


def points(fraction: float) -> str:
    return signed(100 * fraction)


def interval(share: Interval) -> str:
    return f"{points(share.low)} to {points(share.high)}"


def named(damage: Damage) -> str:
    return f"{damage.noise} at {damage.level:g}"


def measured(damage: Damage) -> str:
    return ", ".join(f"{rate:.1%} {name.replace('_', ' ')}" for name, rate in damage.rates.items())


def metric_name(found: StressFindings) -> str:
    return "macro-F1" if found.test.metric == "macro_f1" else "accuracy"


def unit(found: StressFindings) -> str:
    return "points of macro-F1" if found.test.metric == "macro_f1" else "points"


def verdict(found: StressFindings) -> str | None:
    """Say whether the gate was passed, with enough digits to show why."""
    if (limit := found.test.max_drop) is None:
        return None
    if found.untested and not found.is_above_limit:
        return f"Not passed: {found.untested}. The limit of {limit:g} was not put to the test."
    if found.is_above_limit and found.drop <= limit:
        hidden = found.hidden_drops[0]
        return (
            f"Failed: under {named(hidden.under)}, the classes' {hidden.figure} drops by "
            f"{points(hidden.loss.estimate)} points ({interval(hidden.loss)}), above the limit of "
            f"{limit:g}. Over all rows, the largest drop is only {found.drop:z.1f}."
        )
    drop = f"{found.drop:z.1f}"
    if (float(drop) <= limit) != found.passed:
        drop = f"{found.drop:z.6g}"
    what = f"{drop} {unit(found)}" if found.accuracy else f"{drop}% of the predictions"
    if found.passed:
        unable = [each.noise for each in found.unable]
        but = f" It was not tested under {listed(unable, None)}." if unable else ""
        within = f"largest drop, {what}, is within the limit of {limit:g}."
        if collapse := found.collapse:
            fall = _fall(collapse.of, collapse.under, found)
            return f"Passed on the whole, but one class collapses: {fall}. The {within}{but}"
        return f"Passed: the {within}{but}"
    worst = named(found.damages[0])
    return f"Failed: the drop under {worst}, {what}, is above the limit of {limit:g}."


def answer(found: StressFindings) -> list[str]:
    """Give what the report opens with. The first is its headline."""
    return [*filter(None, [verdict(found)]), _on_the_worst(found), _on_level_0(found)]


def findings(found: StressFindings) -> list[str]:
    """Give at most three, which follow the figure."""
    return [x for part in (_on_classes, _on_equal_rates, _on_edits) for x in part(found)]


def all_said(found: StressFindings) -> list[str]:
    return [*answer(found), *warnings(found), *findings(found), *remedy(found), *checks(found)]


def remedy(found: StressFindings) -> list[str]:
    """Say how to harden a model that failed the gate."""
    retraining = found.test.retraining
    return retraining.advice(found.failures) if retraining and found.failures else []


def warnings(found: StressFindings) -> Iterator[str]:
    """Say what would make the figures mislead, which the reader must act on."""
    caveats = found.caveats
    if caveats.better_names:
        yield (
            f"The classes look mixed up. The accuracy would be {caveats.better_accuracy:.1%} with "
            f"{class_options(caveats.better_names)}."
        )
    else:
        yield from _on_the_baseline(found)
    if 0 < found.labelled_rows < found.rows / 2:
        yield (
            f"Most rows have no label. The accuracy and the drop rest on only "
            f"{found.labelled_rows:,} of the {found.rows:,} rows. To judge all rows by the "
            "predictions that change, give --no-labels."
        )
    yield from found.test.noise_warnings
    if seen := found.test.seen:
        yield (
            f"The model was trained on {seen:,} of these {counted(found.rows, 'text')} "
            f"({seen / found.rows:.1%}), so its figures on new texts may differ."
        )
    if caveats.unsteady_rows:
        yield (
            f"In {counted(caveats.unsteady_rows, 'row')} the prediction changed although the text "
            "did not. The model is not deterministic, and not every change is due to noise."
        )
    if found.untested:
        yield from _on_unable_noises(found)


def checks(found: StressFindings) -> Iterator[str]:
    """Give the remarks that need no action, for the foot of the page."""
    caveats = found.caveats
    if not found.untested:
        yield from _on_unable_noises(found)
    if (rows := caveats.never_predicted) and found.baseline.is_beaten:
        yield (
            f"On the untouched texts the model never predicts {class_list(rows)}, which "
            f"{counted(sum(rows.values()), 'row')} of the file {_verb(rows, 'has', 'have')}."
        )
    if rows := caveats.not_in_file:
        yield (
            f"For {counted(sum(rows.values()), 'untouched text')} the model predicts "
            f"{class_list(rows)}, which no row has as its label. That counts as wrong."
        )


def _on_unable_noises(found: StressFindings) -> Iterator[str]:
    for each in found.unable:
        made = "changed no text"
        if each.texts_changed:
            made = f"made only {each.made:.0%} of the noise that it stands for ({measured(each)})"
        yield (
            f"The model was not tested under {each.noise}. In these texts, {named(each)} {made}. "
            "That kind may not suit their script or their length."
        )


def _on_the_baseline(found: StressFindings) -> Iterator[str]:
    baseline, name = found.baseline, quoted(found.baseline.name)
    if not baseline.is_beaten and found.accuracy:
        yield (
            f"Always answering {name} is right on {baseline.share:.1%} of the labelled rows, and "
            f"the model on {found.accuracy.estimate:.1%}. These rows do not show that it is "
            "better, so a small drop says nothing about it."
        )
    elif not baseline.is_beaten:
        yield (
            f"The model predicts {name} for {baseline.share:.1%} of the "
            f"{counted(found.rows, 'untouched text')}. That cannot be told from a model that "
            "ignores the text, so a small drop says nothing about it."
        )
    elif found.passed and not baseline.is_beaten_under_noise:
        yield (
            f"Under {named(found.damages[0])}, the model is not clearly better than always "
            f"answering {name}."
        )


def _verb(rows: dict[str, int], one: str, many: str) -> str:
    return one if sum(rows.values()) == 1 else many


def _on_level_0(found: StressFindings) -> str:
    worst = found.damages[0]
    if not (found.accuracy and found.macro_f1 and worst.accuracy and worst.macro_f1):
        return (
            f"The {counted(found.rows, 'text')} came with no labels, so damage is the share of "
            "predictions that change. A changed prediction is not always a wrong one."
        )
    other = f"Macro-F1 is {found.macro_f1.estimate:.1%}, and {worst.macro_f1.estimate:.1%}"
    if found.test.metric == "macro_f1":
        other = f"It is right on {worst.accuracy.estimate:.1%}"
    return (
        f"With no noise added, the model is right on {found.accuracy.estimate:.1%} of "
        f"{counted(found.labelled_rows, 'labelled row')} (95% interval "
        f"{interval(found.accuracy)}). {other} under {named(worst)}."
    )


def _on_the_worst(found: StressFindings) -> str:
    worst, metric = found.damages[0], found.test.metric
    if not any(each.changed.estimate for each in found.damages):
        return "No noise changed any prediction, at the levels that were tried."
    drop = f"{points(worst.drop.estimate)} points ({interval(worst.drop)})"
    if not found.is_clear:
        return (
            f"These rows do not show that any of the noises lowers the {metric_name(found)}. The "
            f"largest drop is {drop}, under {named(worst)}."
        )
    effect = f"{worst.changed.estimate:.1%} of the predictions change ({interval(worst.changed)})"
    if found.accuracy:
        before, after = (getattr(each, metric).estimate for each in (found, worst))
        effect = f"{metric_name(found)} falls from {before:.1%} to {after:.1%}, by {drop}"
    which = ", the most harmful noise that was tried" * (len(found.damages) > 1)
    return f"Under {named(worst)}{which}, {effect}."


def _on_equal_rates(found: StressFindings) -> Iterator[str]:
    """A level means something else to each kind, so kinds are compared by their measured rates."""
    compared = found.comparison
    if not (found.is_clear and compared.damages):
        return
    of = " points" if found.accuracy else "%"
    drops = [
        f"{points(each.drop.estimate)}{of} under {named(each)} ({each.characters_changed:.1%})"
        for each in compared.damages
    ]
    opening = "No two noises changed the same share of the characters. At the nearest shares"
    if compared.has_equal_rates:
        opening = "Where noises change about the same share of the characters"
    ending = "This does not show which of them does the most harm for its rate."
    if compared.is_clear:
        ending = f"Of these, {compared.damages[0].noise} does the most harm for its rate."
    yield f"{opening}, the drop is {listed(drops, None)}. {ending}"


def _on_classes(found: StressFindings) -> Iterator[str]:
    """Name the class with the largest drop that is surely one, since tiny classes swing widely."""
    surest = max(found.classes, key=lambda each: (each.rows >= FEWEST_ROWS, each.drop.low))
    is_sure = found.is_clear and surest.rows >= FEWEST_ROWS and surest.drop.low > 0
    under = found.damages[0]
    if found.collapse:
        surest, under, is_sure = found.collapse.of, found.collapse.under, True
    if is_sure and len(found.classes) > 1 and surest.becomes:
        fall, becomes = _fall(surest, under, found), quoted(surest.becomes)
        if found.passed and found.collapse:  # as the verdict has said
            yield f"The rows that {quoted(surest.name)} loses most often become {becomes}."
        else:
            yield f"{fall[0].upper()}{fall[1:]}. The commonest new answer for them is {becomes}."


def _fall(of: ClassDamage, under: Damage, found: StressFindings) -> str:
    rows, name = counted(of.rows, "row"), quoted(of.name)
    effect = f"{of.drop.estimate:.1%} of the {rows} predicted as {name} change"
    if found.accuracy:
        effect = (
            f"the accuracy on the {rows} of {name} falls from {of.before:.1%} to {of.after:.1%}"
        )
    return f"under {named(under)}, {effect}"


def _on_edits(found: StressFindings) -> Iterator[str]:
    for edit in found.edits[:1]:
        yield (
            f"An edit of {counted(edit.characters, 'character')} turned the prediction for row "
            f"{edit.row} from {quoted(edit.predicted_before)} to {quoted(edit.predicted_after)}."
        )
