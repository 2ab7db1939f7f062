"""The findings of `stress` as sentences."""

from collections.abc import Iterator

from sweep.models.existing.model import class_options
from sweep.questions.stress.damage import Damage
from sweep.questions.stress.findings import StressFindings
from sweep.stats.intervals import Interval
from sweep.wording import class_list, counted, listed, quoted, signed

_FEWEST_ROWS = 10  # of a class that a sentence names


def points(fraction: float) -> str:
    return signed(100 * fraction)


def interval(share: Interval) -> str:
    return f"{points(share.low)} to {points(share.high)}"


def named(damage: Damage) -> str:
    return f"{damage.noise} at {damage.level:g}"


def measured(damage: Damage) -> str:
    return ", ".join(f"{rate:.1%} {name.replace('_', ' ')}" for name, rate in damage.rates.items())


def verdict(found: StressFindings) -> str | None:
    """Say whether the gate was passed, with enough digits to show why."""
    if (limit := found.test.max_drop) is None:
        return None
    if found.untested and not found.is_above_limit:
        return f"Not passed: {found.untested}. The limit of {limit:g} was not put to the test."
    is_hidden = found.is_above_limit and found.drop <= limit
    exact = found.hidden_drop if is_hidden else found.drop
    drop = f"{exact:z.1f}"
    if (float(drop) <= limit) != found.passed:
        drop = f"{exact:z.6g}"
    what = f"{drop} points" if found.accuracy else f"{drop}% of the predictions"
    if found.passed:
        unable = [each.noise for each in found.unable]
        but = f" It was not tested under {listed(unable, None)}." if unable else ""
        return f"Passed: the largest drop, {what}, is within the limit of {limit:g}.{but}"
    worst = named(found.damages[0])
    if is_hidden:
        return (
            f"Failed: under {worst}, the model is not clearly better than always answering "
            f"{quoted(found.baseline.name)}. With all classes weighing the same, the drop is "
            f"{what}, above the limit of {limit:g}."
        )
    return f"Failed: the drop under {worst}, {what}, is above the limit of {limit:g}."


def sentences(found: StressFindings) -> list[str]:
    parts = (_on_the_worst, _on_equal_rates, _on_classes, _on_edits)
    return [_on_level_0(found), *(x for part in parts for x in part(found))]


def warnings(found: StressFindings) -> Iterator[str]:
    """Say what would make the figures mislead."""
    caveats = found.caveats
    if caveats.better_names:
        yield (
            f"The classes look mixed up. The accuracy would be {caveats.better_accuracy:.1%} with "
            f"{class_options(caveats.better_names)}."
        )
    else:
        yield from _on_the_baseline(found)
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
    if not found.accuracy:
        return (
            f"The {counted(found.rows, 'text')} came with no labels, so damage is the share of "
            "predictions that change. A changed prediction is not always a wrong one."
        )
    return (
        f"With no noise added, the model is right on {found.accuracy.estimate:.1%} of "
        f"{counted(found.labelled_rows, 'labelled row')} (95% interval {interval(found.accuracy)})."
    )


def _on_the_worst(found: StressFindings) -> Iterator[str]:
    worst = found.damages[0]
    rates = measured(worst)
    if worst.characters_changed:
        rates = f"{worst.characters_changed:.1%} of the characters changed"
    which = f"{named(worst)} ({rates})" if rates else named(worst)
    if not any(each.changed.estimate for each in found.damages):
        yield "No noise changed any prediction, at the levels that were tried."
    elif not found.is_clear:
        yield (
            "These rows do not show that any of the noises lowers the accuracy. The largest drop "
            f"is {points(worst.drop.estimate)} points ({interval(worst.drop)}), under {which}."
        )
    else:
        effect = f"changes {worst.changed.estimate:.1%} of the predictions"
        if worst.accuracy:
            effect = (
                f"lowers the accuracy to {worst.accuracy.estimate:.1%}, by "
                f"{points(worst.drop.estimate)} points ({interval(worst.drop)}), and {effect}"
            )
        else:
            effect += f" ({interval(worst.changed)})"
        if len(found.damages) == 1:
            yield f"The noise {which} {effect}."
        else:
            yield f"Of the noises and levels tried, the largest drop is under {which}. It {effect}."


def _on_equal_rates(found: StressFindings) -> Iterator[str]:
    """A level means something else to each kind, so kinds are compared by their measured rates."""
    compared = found.comparison
    if not (found.is_clear and compared.damages):
        return
    unit = " points" if found.accuracy else "%"
    drops = [
        f"{points(each.drop.estimate)}{unit} under {named(each)} ({each.characters_changed:.1%})"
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
    surest = max(found.classes, key=lambda each: (each.rows >= _FEWEST_ROWS, each.drop.low))
    is_sure = found.is_clear and surest.rows >= _FEWEST_ROWS and surest.drop.low > 0
    if is_sure and len(found.classes) > 1 and surest.becomes:
        rows = f"{counted(surest.rows, 'row')}"
        if found.accuracy:
            effect = f"the accuracy on the {rows} of {quoted(surest.name)} falls"
            effect += f" from {surest.before:.1%} to {surest.after:.1%}"
        else:
            effect = f"{surest.drop.estimate:.1%} of the {rows} predicted as "
            effect += f"{quoted(surest.name)} change"
        yield (
            f"Under {named(found.damages[0])}, {effect}. The commonest new answer for them is "
            f"{quoted(surest.becomes)}."
        )


def _on_edits(found: StressFindings) -> Iterator[str]:
    for edit in found.edits[:1]:
        yield (
            f"An edit of {counted(edit.characters, 'character')} turned the prediction for row "
            f"{edit.row} from {quoted(edit.predicted_before)} to {quoted(edit.predicted_after)}."
        )
