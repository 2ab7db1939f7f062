"""A repair's findings in words, for the page, the terminal and a notebook."""

from collections.abc import Iterator
from dataclasses import astuple

from sweep.checking.estimates import in_quotes, on_checkers, on_open_rows, shown, to_settle
from sweep.checking.request import USUAL_SAMPLE
from sweep.questions.repair.choice import ENOUGH_ROWS
from sweep.questions.repair.record import Repair, RepairFigures
from sweep.questions.repair.request import LEARNING_REMEDIES
from sweep.stats.intervals import Interval
from sweep.wording import counted, listed, signed
from trainables.remedies.relabel import FEWEST_CHECKED

MEANINGS = {
    "none": "trains on the labels as they were given",
    "fix": "corrects the rows that you checked, and no others",
    "prune": "drops the rows whose labels look wrong",
    "relabel": "learns from the checked rows how labels go wrong, and relabels the others",
    "checked-only": "trains on the rows that you checked, and on no others",
}


def sentences(repair: Repair, in_python: bool = False) -> list[str]:
    """Give all findings, the main one first, and then what to do next."""
    figures = repair.figures
    return [lead(figures), *details(figures), *warnings(figures), *next_steps(repair, in_python)]


def lead(figures: RepairFigures) -> str:
    """Give the main finding. It claims a gain only if the whole interval is above 0."""
    if kept := figures.kept_model:
        few = f"only {counted(figures.checked, 'checked row')}" if figures.checked else "no answers"
        return (
            f"This run cannot repair, since its random sample has {few}. The model and the "
            "repaired files of the last repair stay in place. They rest on "
            f"{counted(kept.checked + kept.fixes, 'answer')}."
        )
    if not (figures.before and figures.after and figures.gain):
        return (
            "No row of the random sample has been checked, so nothing shows whether the saved "
            f"model is better than {figures.baseline} on your labels."
        )
    by, before = f"By {counted(figures.checked, 'checked row')}", f"{figures.before.estimate:.1%}"
    if (figures.model, figures.remedy) == (figures.baseline, "none"):
        return (
            f"{by}, nothing that was tried is likely to beat {figures.baseline} on your labels. "
            f"Its true accuracy is {shown(figures.after)}."
        )
    if figures.is_proven:
        return (
            f"{by}, the saved model gains {points(figures.gain)} of true accuracy, from {before} "
            f"to {figures.after.estimate:.1%}."
        )
    verdict = "the saved model is worse" if figures.gain.high < 0 else "no gain is proven"
    return (
        f"{by}, {verdict}: true accuracy goes from {before} to {figures.after.estimate:.1%}, a "
        f"change of {points(figures.gain)}."
    )


def details(figures: RepairFigures) -> Iterator[str]:
    """Say what was chosen, and what it did to the rows."""
    yield from on_checkers(figures.agreement)
    if figures.kept_model:
        return
    yield (
        f"The saved model is {figures.model}, and the remedy is {figures.remedy}, which "
        f"{MEANINGS[figures.remedy]}."
    )
    unchanged = figures.remedies.get("none")
    if (
        figures.model != figures.baseline
        and figures.remedy != "none"
        and unchanged
        and unchanged.gain
    ):
        yield (
            f"It is compared with {figures.baseline} on your labels. Changing only the model gives "
            f"{points(unchanged.gain)}."
        )
    said = (
        [f"Of your labels, {shown(wrong)} are wrong."]
        if (wrong := figures.label_error_rate)
        else []
    )
    done = [
        f"{verb} {figures.reasons[verb]:,}"
        for verb in ("relabelled", "dropped")
        if verb in figures.reasons
    ]
    if done:
        said.append(f"The remedy has {' and '.join(done)} of the {counted(figures.rows, 'row')}.")
        said.append("Some labels will still be wrong.")
    yield from [" ".join(said)] if said else []
    if figures.fixes and figures.checked and figures.remedy != "none":
        yield (
            f"The saved model also learns from {counted(figures.fixes, 'answer')} outside the "
            "sample. Only the sample is scored, and it cannot show a change of a few points "
            "between rounds."
        )


def warnings(figures: RepairFigures) -> Iterator[str]:
    """Say where the sample is too small, and which classes have shrunk."""
    if figures.kept_model:
        return
    if 0 < figures.checked < ENOUGH_ROWS:
        yield (
            f"A sample of {counted(figures.checked, 'row')} is too small to compare remedies, so "
            f"the choice is largely a guess. Check at least {ENOUGH_ROWS}, and better "
            f"{USUAL_SAMPLE}."
        )
    if figures.different_texts:
        yield (
            f"The sample holds only {counted(figures.different_texts, 'different text')}. "
            "The copies of a text count as one, so the intervals are wide."
        )
    few = [each for each in figures.classes if each.before and each.checked < FEWEST_CHECKED]
    if few and figures.checked and figures.remedy not in ("none", "checked-only"):
        names = listed([in_quotes(each.label) for each in few])
        moved = " Other rows may still be moved into it." * (figures.remedy == "relabel")
        yield (
            f"Too few rows are checked to relabel {len(few):,} of the {len(figures.classes):,} "
            f"classes: {names}. A class keeps its given labels until {FEWEST_CHECKED} of its rows "
            f"are checked.{moved}"
        )
    if figures.remedy != "checked-only" and (shrunk := [x for x in figures.classes if x.lost_half]):
        names = listed([f"{in_quotes(x.label)} ({x.before:,} to {x.after:,})" for x in shrunk])
        yield (
            f"These classes lose half of their rows or more: {names}. To see those rows, filter "
            "the repaired data by given_label."
        )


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
        for point in [each for each in figures.curve if each.extrapolated][:1]:
            more = counted(point.checked - figures.checked - figures.fixes, "more row")
            to = "" if figures.remedy in LEARNING_REMEDIES else " to relabel, which was not chosen"
            yield f"By a rough extrapolation, checking {more} would add {roughly(point.gain)}{to}."
        yield f"The rows most worth checking next have been picked. {how('next', 'fixes')}"


def points(change: Interval | None) -> str:
    """Write a change of accuracy with its interval, as in "+4.5 points (−0.5 to +9.5)"."""
    if not change:
        return "–"
    estimate, low, high = (signed(100 * value, plus=True) for value in astuple(change))
    return f"{estimate} points ({low} to {high})"


def roughly(gain: float | None) -> str:
    """Write an extrapolated gain in whole points, since it is no more exact than that."""
    if gain is None:
        return "–"
    return f"about {counted(round(100 * gain), 'point')}" if gain > 0.005 else "less than a point"
