"""An audit's findings in words, for the page, the terminal and a notebook."""

from collections.abc import Iterator

from sweep.checking.estimates import in_quotes, on_checkers, on_open_rows, shown, to_settle
from sweep.pages.outline import Outline, Rank
from sweep.questions.audit.record import AfterFixes, Audit, Comparison, Figures
from sweep.questions.audit.sources import on_copies, on_sources
from sweep.wording import counted, listed

_SCOPE = (
    "The audit measures label noise on the text as it is. It does not tell how future text will "
    "differ from it."
)
_MOST_CLASSES_NAMED = 3
_FEWEST_ROWS_WORTH_NAMING = 5
_VERDICTS = {
    "flatters": "which flatters it",
    "understates": "which understates it",
    "cannot tell": "and the sample cannot tell whether that is too high or too low",
}


def sentences(audit: Audit, in_python: bool = False) -> list[str]:
    """Give all findings, the main one first, and then what to do next."""
    return [*outline(audit.figures).sentences, *next_steps(audit, in_python)]


def outline(figures: Figures) -> Outline:
    """Put each finding in its place."""
    return Outline.of(lead(figures), _others(figures))


def lead(figures: Figures) -> str:
    """Give the main finding in one sentence."""
    name, model = _named(figures, figures.subject), figures.models[figures.subject]
    if not (figures.check and model.true_accuracy and figures.label_error_rate):
        return (
            f"Against your {counted(figures.rows, 'label')}, {name} scores "
            f"{model.dirty_accuracy.estimate:.1%}, but only checked rows can tell its true "
            "accuracy."
        )
    labels = "the labels from your sources' vote" if figures.sources else "your labels"
    return (
        f"By {counted(figures.check.filled, 'checked row')}, {shown(figures.label_error_rate)} of "
        f"{labels} are wrong, and the true accuracy of {name} is {shown(model.true_accuracy)}."
    )


def _others(figures: Figures) -> Iterator[tuple[Rank, str]]:
    """Give the findings that follow the main one, the most important first."""
    name, model = _named(figures, figures.subject), figures.models[figures.subject]
    further = [*_on_fixes(figures.after_fixes)] if figures.after_fixes else []
    further += on_sources(figures)
    further += on_copies(figures)
    further += [_on_models(figures)] if figures.comparisons else []
    further += on_checkers(figures.agreement)
    yield from ((Rank.FURTHER, each) for each in further)
    if verdict := model.dirty_score:
        score = f"Against your labels, {name} scores {model.dirty_accuracy.estimate:.1%}"
        rank = Rank.DETAIL if verdict == "cannot tell" else Rank.FURTHER
        yield rank, f"{score}, {_VERDICTS[verdict]}."
    if guess := figures.baseline:
        truly = f", and truly {shown(guess.true_accuracy)}" if guess.true_accuracy else ""
        ours = model.true_accuracy or model.dirty_accuracy
        is_near = (guess.true_accuracy or guess.dirty_accuracy).high >= ours.low
        yield (
            Rank.FURTHER if is_near else Rank.DETAIL,
            f"Always guessing {in_quotes(guess.label)}, the commonest label, scores "
            f"{guess.dirty_accuracy.estimate:.1%} against your labels{truly}.",
        )
    yield from ((Rank.FURTHER, each) for each in _on_wrong_labels(figures))
    yield from _on_weak_classes(figures, name)
    if signs := [f"{x.name} ({counted(x.rows, 'row')})" for x in figures.signs if x.rows]:
        yield Rank.FURTHER, f"Signs of trouble: {'; '.join(signs)}."
    if figures.unlabelled:
        yield (
            Rank.DETAIL,
            f"The sample also covers the {counted(figures.unlabelled, 'row')} with no label, so "
            "the true accuracy is of all texts.",
        )
    if absent := [each.name for each in figures.signs if not each.rows]:
        yield Rank.CHECK, f"Not found: {'; '.join(absent)}."
    yield Rank.CHECK, _SCOPE


def next_steps(audit: Audit, in_python: bool, is_repaired: bool = False) -> Iterator[str]:
    """Say what more checking would bring, and how to do it."""
    files, check = audit.review_files, audit.figures.check
    yield from to_settle(audit.figures.agreement, files)
    if not check and in_python:
        yield (
            f"To learn the true accuracy, label rows in {files['check.html'].name} of the output "
            "folder, or fill in true_label in this result's table check. Then call audit again, "
            "with the saved file or that table as the argument checked."
        )
        return
    if not check:
        page = f"open {files['check.html'].name} in a browser, or " if "check.html" in files else ""
        yield (
            f"To learn the true accuracy, {page}fill in {files['check.csv'].name} from the top "
            f"with the labels of {files['labels.txt'].name}. Then run the same audit again, and "
            "give the saved file as --checked."
        )
        return
    yield from on_open_rows(audit.sample - check.filled, check.skipped)
    if (wrong := audit.figures.label_error_rate) and wrong.estimate and not is_repaired:
        repair = "sweep.repair" if in_python else "noisesweep repair"
        yield (
            f"To try for a better model from these answers, run {repair} on the same data and "
            "folder."
        )
    needed = check.filled + check.skipped + check.more_to_halve
    if check.more_to_halve and needed <= audit.figures.rows + (audit.figures.unlabelled or 0):
        option = f" (sample={needed})" if in_python else f" (--sample {needed})"
        yield (
            f"Checking {counted(check.more_to_halve, 'more row')} would make the interval of the "
            f"true accuracy about half as wide{option if needed > audit.sample else ''}."
        )


def shown_p(p_value: float) -> str:
    """Write a p-value. Digits far below 0.001 would claim a precision that no sample has."""
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _named(figures: Figures, model: str) -> str:
    return f"the column {in_quotes(model)}" if model in figures.prediction_columns else model


def _on_wrong_labels(figures: Figures) -> Iterator[str]:
    wrong = [each for each in figures.label_pairs if each.given != each.true]
    rows, checked = (sum(x.rows for x in pairs) for pairs in (wrong, figures.label_pairs))
    if wrong and (first := wrong[0]).rows >= _FEWEST_ROWS_WORTH_NAMING:
        yield (
            f"Of the {rows:,} wrong labels among the checked rows, "
            f"{first.rows:,} say {in_quotes(first.given)} where the truth is "
            f"{in_quotes(first.true)}."
        )
    rate = figures.label_error_rate
    if rate and checked and f"{rows / checked:.1%}" != f"{rate.estimate:.1%}":
        yield (
            f"The checked rows have {rows / checked:.1%} wrong labels. The {rate.estimate:.1%} for "
            "all rows also allows for changes to your data since they were checked."
        )


def _on_weak_classes(figures: Figures, name: str) -> Iterator[tuple[Rank, str]]:
    """Name the classes with a recall that is low beyond chance, or else the likeliest such one."""
    overall = figures.models[figures.subject].true_accuracy
    low = [
        (each.recall.high, each)
        for each in figures.classes.get(figures.subject, ())
        if overall and each.recall and each.recall.estimate < overall.estimate
    ]
    ranked = [each for _, each in sorted(low, key=lambda pair: pair[0])]
    weak = [each for each in ranked if each.is_weak][:_MOST_CLASSES_NAMED]
    likeliest = [each for each in ranked if each.rows >= _FEWEST_ROWS_WORTH_NAMING][:1]
    recalls = [f"{shown(x.recall)} of {in_quotes(x.label)}" for x in weak or likeliest]
    if weak:
        yield Rank.FURTHER, f"By class, {name} finds only {listed(recalls)}."
    elif recalls:
        yield (
            Rank.DETAIL,
            f"By class, {name} finds {recalls[0]}. That is below its accuracy, but the sample "
            "cannot rule out chance.",
        )


def _on_models(figures: Figures) -> str:
    best = figures.comparisons[0].better
    pairs = [each for each in figures.comparisons if each.better == best]
    beaten = [_named(figures, each.worse) for each in pairs if each.is_clear]
    level = [_named(figures, each.worse) for each in pairs if not each.is_clear]
    said = [f"is better than {listed(beaten, most=None)}"] if beaten else []
    said += [f"cannot yet be told apart from {listed(level, most=None)}"] if level else []
    return f"On the checked rows, {_named(figures, best)} {', and '.join(said)}."


def _on_fixes(fixes: AfterFixes) -> Iterator[str]:
    changed = f"Your fixes change {counted(fixes.changed, 'label')}."
    if not fixes.comparisons:
        yield (
            f"{changed} Fixed suspects tend to agree with the model, so the score can rise while "
            "the model gets no better. Only checked rows can tell."
        )
        return
    if fixes.withheld:
        yield (
            f"{changed} The share of wrong labels that they leave is withheld: an earlier version "
            "counted it in a sample that the fixes may have touched. Run the audit again for it."
        )
    elif fixes.contradicted:
        yield (
            f"{changed} The checked rows contradict {fixes.contradicted:,} of the fixes. Allowing "
            f"for that, {shown(fixes.label_error_rate)} of the labels are now wrong."
        )
    else:
        yield f"{changed} If they are right, they leave {shown(fixes.label_error_rate)} wrong."
    for model, pair in fixes.comparisons.items():
        won, lost = (pair.wins, pair.losses) if pair.better == "after" else (pair.losses, pair.wins)
        yield (
            f"Trained on the fixed labels, {model} is {shown(fixes.models[model].true_accuracy)} "
            f"accurate. It wins {counted(won, 'checked row')} and loses {lost:,}{_verdict(pair)}."
        )


def _verdict(pair: Comparison) -> str:
    if pair.is_clear:
        return f", a {'gain' if pair.better == 'after' else 'loss'} beyond chance"
    return ", which may be chance" if pair.wins != pair.losses else ""
