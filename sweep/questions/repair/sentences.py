"""A repair's findings in words, for the page, the terminal and a notebook."""

from collections.abc import Iterator
from dataclasses import astuple

from sweep.checking.estimates import in_quotes, on_checkers, on_open_rows, shown, to_settle
from sweep.checking.request import USUAL_SAMPLE
from sweep.models.calibration import CONFIDENCE, Route, on_no_promise
from sweep.models.saved_models import EARLIER_MODEL
from sweep.pages.outline import Outline, Rank
from sweep.questions.repair.choice import ENOUGH_ROWS
from sweep.questions.repair.record import FEWEST_TO_TELL, NewLabels, Repair, RepairFigures, Routing
from sweep.stats.intervals import Interval, wilson
from sweep.wording import counted, listed, signed

MEANINGS = {
    "none": "trains on the labels as they were given",
    "fix": "corrects the rows that you checked, and no others",
    "prune": "drops the rows whose labels look wrong",
    "relabel": "learns from the checked rows how labels go wrong, and relabels the others",
    "checked-only": "trains on the rows that you checked, and on no others",
}
REASONS = {
    "checked": "Your answer in the random sample, whether or not it changed the label",
    "fixed": "Your answer outside the sample, whether or not it changed the label",
    "kept": "The label stays as it was given",
    "relabelled": "The remedy changed the label",
    "labelled": "The row had no label, and the remedy gave it one",
    "dropped": "The model is not trained on the row",
    "no text": "The text is empty",
    "no label": "The row has no label",
}

_USUAL_PRECISION = 0.95
_SAFE_TO_WRITE = 0.9  # the share of new labels that must be right, at the low end
_VAGUE = 0.7  # an interval of that share that is wider says nothing
_NOTABLE = 0.05  # a share of the sample's answers

Ranked = Iterator[tuple[Rank, str]]


def sentences(repair: Repair, in_python: bool = False) -> list[str]:
    """Give all findings, the main one first, and then what to do next."""
    return [*outline(repair.figures).sentences, *next_steps(repair, in_python)]


def outline(figures: RepairFigures) -> Outline:
    others = [(Rank.FURTHER, each) for each in on_checkers(figures.agreement)]
    if figures.is_shown:
        others[:0] = [*_on_classes(figures), *_on_use(figures), *_on_method(figures)]
        others += _on_sample(figures)
    return Outline.of(_answer(figures), others)


def _answer(figures: RepairFigures) -> str:
    """Give the main finding. It claims a gain only if the whole interval is above 0."""
    if kept := figures.kept_model:
        few = f"only {counted(figures.checked, 'checked row')}" if figures.checked else "no answers"
        return (
            f"This run cannot repair, since its random sample has {few}. The model and the "
            "repaired files of the last repair stay in place. They rest on "
            f"{counted(kept.checked + kept.fixes, 'answer')}."
        )
    if not figures.changes:
        return (
            "No row of the random sample has been checked, so nothing shows whether the saved "
            f"model is better than {figures.baseline} on your labels."
        )
    (metric, aim), *others = figures.changes.items()
    by, change = f"By {counted(figures.checked, 'checked row')}", from_to(aim.before, aim.after)
    if figures.outdated:
        return (
            f"{by}, true {metric} goes {change}. The intervals are withheld, since "
            f"{figures.outdated}. Run repair again to see whether that is a gain."
        )
    if figures.is_baseline:
        beside = "".join(f", and its {name} is {x.after.estimate:.1%}" for name, x in others)
        return (
            f"{by}, nothing that was tried is likely to beat {figures.baseline} on your labels. "
            f"Its true {metric} is {shown(aim.after)}{beside}."
        )
    if aim.gain.low > 0:
        said = f"{by}, the saved model gains {points(aim.gain)} of true {metric}, {change}."
    else:
        verdict = "the saved model is worse" if aim.gain.high < 0 else "no gain is proven"
        said = f"{by}, {verdict}: true {metric} goes {change}, a change of {points(aim.gain)}."
    falling = [in_quotes(each.label) for each in figures.classes if each.falls]
    but = f", but it now misses much more of {listed(falling)}" if falling else ""
    return said + "".join(f" Its {x} goes {from_to(y.before, y.after)}{but}." for x, y in others)


def _on_classes(figures: RepairFigures) -> Ranked:
    falling = [
        f"{in_quotes(x.label)} {from_to(x.recall.before, x.recall.after, 0)} "
        f"({counted(x.in_sample, 'checked row')})"
        for x in figures.classes
        if x.falls and x.recall
    ]
    if falling:
        how = "check more rows"
        if figures.metric != "macro_f1":
            how = f"run repair again with --metric macro_f1, or {how}"
        yield Rank.DOUBT, f"Recall falls for {listed(falling)}. If that matters to you, {how}."
    few = [each for each in figures.classes if each.in_sample < FEWEST_TO_TELL]
    shrunk = [x for x in few if 0 < x.before >= 4 * x.after and x.checked < FEWEST_TO_TELL]
    if shrunk and figures.remedy != "checked-only":
        names = listed([f"{in_quotes(x.label)} ({x.before:,} to {x.after:,})" for x in shrunk])
        said = f"Few training rows are left of {names}, and too few are checked to tell if rightly."
        yield Rank.FURTHER, said
    if not figures.checked or figures.is_baseline:
        return
    if len(few) < len(figures.classes) and not falling:
        yield Rank.CHECK, "The sample shows no class that the saved model gives up."
    if few:
        said = f"Too few rows are checked to judge {len(few):,} of the {len(figures.classes):,}"
        yield Rank.DETAIL, f"{said} classes: {listed([in_quotes(each.label) for each in few])}."


def _on_use(figures: RepairFigures) -> Ranked:
    """Say what the model and the new labels are good for."""
    if fall := figures.earlier_model:
        said = (
            f"At {fall.precision:.0%} precision, the saved model routes {fall.after:.0%} of the "
            f"texts. An earlier one routed {fall.before:.0%}, by the sample that it had then, and "
            f"is kept in the folder {EARLIER_MODEL}."
        )
        if figures.skipped:
            rows = counted(figures.skipped, "new or skipped row")
            said += f" Checking the sample's {rows} should mend that: such rows count as wrong."
        yield Rank.DOUBT, said
    if figures.routing:
        yield Rank.FURTHER, _on_routing(figures.routing, figures.skipped)
    if figures.relabelled:
        yield Rank.FURTHER, _on_new_labels(figures.relabelled, had_labels=True)
    if figures.labelled:
        yield Rank.FURTHER, _on_new_labels(figures.labelled, had_labels=False)


def _on_routing(routing: Routing, skipped: int) -> str:
    """Give the highest precision that can be promised, and the next lower if it routes more."""
    usual = next(x for x in routing.promises if x.precision == _USUAL_PRECISION)
    if not (routes := [each for each in routing.promises if each.share]):
        return on_no_promise(routing.promises[-1], skipped)

    def texts(route: Route) -> str:
        share = "all" if route.share == 1 else f"about {route.share:.0%} of the"
        return f"{share} texts at {route.precision:.0%} precision"

    best = routes[0]
    said = (
        f"You can route {texts(best)}, with {CONFIDENCE:.0%} confidence: give predict --precision "
        f"{best.precision:g}. That is the highest that can be promised."
    )
    if lower := next((each for each in routes if each.share > best.share), None):
        said += f" You can also route {texts(lower)}."
    if usual.precision > best.precision and usual.obstacle in ("open rows", "small sample"):
        said += f" {on_no_promise(usual, skipped)}"
    return said


def _on_new_labels(labels: NewLabels, had_labels: bool) -> str:
    rows = counted(labels.rows, "row")
    done = f"The repair relabelled {rows}" if had_labels else f"The repair gave a label to {rows}"
    if not (labels.right and labels.were_right) or labels.right.high - labels.right.low > _VAGUE:
        return f"{done}. The sample cannot tell if rightly, so do not write them back unchecked."
    old = f", against {labels.were_right.estimate:.0%} of the old ones" * had_labels
    if labels.right.low >= _SAFE_TO_WRITE:
        advice = "They are safe to write back."
    elif labels.are_better or not had_labels:
        advice = "Write back only those that you have checked, or that have a high probability."
    else:
        advice = "They are not proven better, so do not write them back unchecked."
    estimate, low, high = (f"{each:.0%}" for each in astuple(labels.right))
    return f"{done}, and {estimate} ({low} to {high}) of the new labels are right{old}. {advice}"


def _on_method(figures: RepairFigures) -> Ranked:
    meaning = MEANINGS[figures.remedy]
    said = f"The saved model is {figures.model}, and the remedy is {figures.remedy}, which"
    yield Rank.FURTHER, f"{said} {meaning}."
    alone = figures.remedies.get("none")
    if figures.model != figures.baseline and figures.remedy != "none" and alone and alone.gain:
        said = f"It is compared with {figures.baseline} on your labels. Changing only the model"
        yield Rank.DETAIL, f"{said} gives {points(alone.gain)} of accuracy."
    if wrong := figures.label_error_rate:
        yield Rank.DETAIL, f"Of your labels, {shown(wrong)} are wrong."
    if dropped := figures.reasons.get("dropped"):
        yield Rank.DETAIL, f"The remedy dropped {dropped:,} of the {counted(figures.rows, 'row')}."


def _on_sample(figures: RepairFigures) -> Ranked:
    if 0 < figures.checked < ENOUGH_ROWS:
        said = (
            f"A sample of {counted(figures.checked, 'row')} is too small to compare remedies, so "
            f"the choice is largely a guess. Check at least {ENOUGH_ROWS}, and better "
            f"{USUAL_SAMPLE}."
        )
        yield Rank.DOUBT, said
    if figures.different_texts:
        said = f"The sample holds only {counted(figures.different_texts, 'different text')}."
        said += " The copies of a text count as one, so the intervals are wide."
        yield Rank.FURTHER, f"{said} The scores are for new texts, and not for more such copies."
    if figures.no_class > _NOTABLE * figures.checked:
        said = (
            f"No class fits {figures.no_class:,} of the {counted(figures.checked, 'checked row')}. "
            "Every model is wrong on such texts, until you give them a class with --new-class."
        )
        yield Rank.DOUBT, said
    wrong, seen = figures.trusted_wrongly, figures.trusted_in_sample
    if figures.without_trusted:
        said = "Your trusted rows were left out, since the model does worse on the sample with them"
        metric, aim = next(iter(figures.changes.items()))
        if tried := figures.remedies.get(figures.remedy):
            said += f": its {metric} goes {from_to(aim.after, tried.scores[metric].after)}"
        yield Rank.DOUBT, f"{said}. Their labels may be wrong, or follow other rules."
    elif wrong > 1 and wilson(wrong, seen)[0] > _NOTABLE:
        said = (
            f"Your answers contradict {wrong:,} of the {seen:,} trusted rows in the sample. The "
            "other trusted rows are still taken to be right, so correct them or give fewer."
        )
        yield Rank.DOUBT, said
    if figures.fixes and figures.checked and figures.remedy != "none":
        said = (
            f"The saved model also learns from {counted(figures.fixes, 'answer')} outside the "
            "sample. Only the sample is scored, and it cannot show a change of a few points "
            "between rounds."
        )
        yield Rank.DETAIL, said


def next_steps(repair: Repair, in_python: bool) -> Iterator[str]:
    """Say what more checking would buy, and how to do it."""
    figures, files = repair.figures, repair.review_files

    def how(form: str, option: str) -> str:
        page, table = (files[f"{form}.{kind}"].name for kind in ("html", "csv"))
        if in_python:
            return (
                f"Label them in {page} of the output folder, or fill in true_label in this "
                f"result's table {form}. Then call repair again, with the saved file or that table "
                f"as the argument {option}."
            )
        return (
            f"Open {page} in a browser, or fill in true_label in {table}. Then run the same repair "
            f"again, and give the saved file as --{option} FILE."
        )

    yield from to_settle(figures.agreement, files)
    if "check.csv" in files:
        yield from on_open_rows(repair.sample - figures.checked, figures.skipped)
        yield how("check", "checked")
    elif "next.csv" in files:
        yield f"The rows most worth checking next have been picked. {how('next', 'fixes')}"


def points(change: Interval | None) -> str:
    """Write a change of accuracy with its interval, as in "+4.5 points (−0.5 to +9.5)"."""
    if not change:
        return "–"
    estimate, low, high = (signed(100 * value, plus=True) for value in astuple(change))
    return f"{estimate} points ({low} to {high})"


def from_to(before: Interval, after: Interval, digits: int = 1) -> str:
    return f"from {before.estimate:.{digits}%} to {after.estimate:.{digits}%}"
