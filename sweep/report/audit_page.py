"""An audit's findings in sentences and tables, for the page and the terminal."""

from collections.abc import Iterator

from sweep.analysis.results import Results
from sweep.output.folder import Folder
from sweep.output.spreadsheet import as_csv
from sweep.report import tables
from sweep.report.rendering import rendered
from sweep.report.table import Table
from sweep.store.audits import AfterFixes, Audit, Check, Comparison, Figures, Interval
from sweep.wording import counted

SCOPE = (
    "The audit measures label noise on the text as it is. It does not tell how future text will "
    "differ from it."
)
_SIGNIFICANT = 0.05
_VERDICTS = {
    "flatters": "The score against your labels flatters the model.",
    "understates": "The score against your labels understates the model.",
    "cannot tell": "So far, the score against your labels may be too high or too low.",
}


def write_audit_report(audit: Audit, results: Results, folder: Folder) -> None:
    folder.write(folder.results, as_csv(results.table))
    folder.write(folder.audit, audit.figures.model_dump_json(indent=2, exclude_none=True))
    page = rendered(
        "audit",
        audit=audit,
        findings=[*sentences(audit), SCOPE],
        accuracies=accuracies(audit.figures),
        comparisons=comparisons(audit.figures),
        corpus=next(iter(results.plan.corpora.values())),
        folds=len(results.plan.cells[0].evaluations[0].scores),
        warnings=tables.warnings(results),
    )
    folder.write(folder.report, page)


def sentences(audit: Audit) -> Iterator[str]:
    figures, model = audit.figures, next(iter(audit.figures.models))
    caution = "" if figures.check else " Its true accuracy may be higher or lower."
    yield (
        f"In cross-validation, {model} agrees with {figures.dirty_accuracy.estimate:.1%} of "
        f"your {counted(figures.rows, 'label')}.{caution}"
    )
    if (check := figures.check) and figures.dirty_score:
        yield (
            f"By {counted(check.filled, 'checked row')}, its true accuracy is "
            f"{_shown(figures.true_accuracy)}, and {_shown(figures.label_error_rate)} of your "
            f"labels are wrong. {_VERDICTS[figures.dirty_score]}"
        )
        yield _what_next(check, figures.rows)
    if figures.comparisons:
        yield _best_model(figures.comparisons)
    if figures.after_fixes:
        yield from _on_fixes(figures.after_fixes)
    if found := [
        f"{sign.name} ({counted(sign.rows, 'row')})" for sign in figures.signs if sign.rows
    ]:
        yield f"Signs of trouble: {'; '.join(found)}."
    if not figures.check:
        names = (audit.review_files[name].name for name in ("check.csv", "labels.txt"))
        yield (
            "To learn the true accuracy, fill in {} from the top, with the labels of {}. "
            "Then run the same command with --checked and that file."
        ).format(*names)


def accuracies(figures: Figures) -> Table:
    versions = {"as given": figures.models}
    if figures.after_fixes:
        versions["with your fixes"] = figures.after_fixes.models
    rows = [
        [model, labels, _shown(own[model].dirty_accuracy)]
        + ([_shown(own[model].true_accuracy)] if figures.check else [])
        for model in figures.models
        for labels, own in versions.items()
    ]
    header = ["model", "trained on labels", "agrees with those labels", "true accuracy"]
    return Table(header[: len(rows[0])], rows, names=2)


def comparisons(figures: Figures) -> Table:
    rows = [
        [each.better, each.worse, str(each.wins), str(each.losses), f"{each.p_value:.2g}"]
        for each in figures.comparisons
    ]
    return Table(["model", "against", "rows won", "rows lost", "p"], rows, names=2)


def _what_next(check: Check, rows: int) -> str:
    steps = [f"filling in the {check.skipped:,} skipped"] * bool(check.skipped)
    steps += [f"checking {counted(check.more_to_halve, 'more row')}"] * bool(check.more_to_halve)
    needed = check.filled + check.skipped + check.more_to_halve
    halving = f"{' and '.join(steps).capitalize()} would halve the interval"
    halving += ", but the file has too few." if needed > rows else f" (--sample {needed})."
    if not check.skipped:
        return halving
    return (
        f"You skipped {counted(check.skipped, 'row')} of the sample. Skipped rows tend to be the "
        f"hard ones, so the intervals allow for the worst. {halving}"
    )


def _best_model(pairs: tuple[Comparison, ...]) -> str:
    best = pairs[0].better
    others = {each.worse: each.p_value for each in pairs if each.better == best}
    beaten = [name for name, p_value in others.items() if p_value < _SIGNIFICANT]
    level = [name for name in others if name not in beaten]
    said = [f"{best} is better than {' and '.join(beaten)}"] * bool(beaten)
    said += [f"{' and '.join([best, *level])} cannot be told apart yet"] * bool(level)
    return f"On the checked rows, {'; '.join(said)}."


def _on_fixes(fixes: AfterFixes) -> Iterator[str]:
    changed = f"Your fixes change {counted(fixes.changed, 'label')}"
    if not fixes.comparisons:
        yield (
            f"{changed}. Fixed suspects agree with the model, so the score rises whether or not "
            "the model is better. Only checked rows can tell."
        )
        return
    if fixes.withheld:
        yield (
            f"{changed}. The share of wrong labels that they leave is withheld: an earlier version "
            "counted it in a sample that the fixes may have touched. Run the audit again for it."
        )
    else:
        yield f"{changed}, and leave {_shown(fixes.label_error_rate)} wrong."
    for model, pair in fixes.comparisons.items():
        won, lost = (pair.wins, pair.losses) if pair.better == "after" else (pair.losses, pair.wins)
        verdict = "a real gain" if won > lost else "a real loss"
        verdict = verdict if pair.p_value < _SIGNIFICANT else "that may be chance"
        yield (
            f"Trained on the fixed labels, {model} is {_shown(fixes.models[model].true_accuracy)} "
            f"accurate. It wins {counted(won, 'checked row')} and loses {lost}: "
            f"{verdict} (p = {pair.p_value:.2g})."
        )


def _shown(interval: Interval | None) -> str:
    assert interval
    return f"{interval.estimate:.1%} ({interval.low:.1%} to {interval.high:.1%})"
