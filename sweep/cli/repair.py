"""The command `repair` and its options."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

import sweep
from sweep.cli.completion import model_kinds
from sweep.cli.ending import Ending, gives_findings
from sweep.cli.next_step import NextStep, checking, typed
from sweep.cli.option_groups import READING, Given, with_shared_options
from sweep.cli.options import (
    Checked,
    Fixes,
    Json,
    LabelledFile,
    NewClasses,
    Sample,
    SampleSeed,
    Settings,
    Trusted,
    default_folder,
)


@gives_findings
@with_shared_options()
def repair(
    context: Context,
    file: LabelledFile,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The output folder. By default the audit's, out/audit-of-NAME."),
    ] = None,
    checked: Checked = None,
    fixes: Fixes = None,
    trusted: Trusted = None,
    model: Annotated[
        list[str] | None,
        Option(
            metavar="KIND",
            help="The model to train. By default ngram-svm or svm. Repeat it to choose among more.",
            autocompletion=model_kinds,
        ),
    ] = None,
    metric: Annotated[
        str, Option(metavar="NAME", help="What to aim at: accuracy, or macro_f1 for rare classes.")
    ] = "accuracy",
    settings: Settings = None,
    new_class: NewClasses = None,
    sample: Sample = None,
    seed: SampleSeed = None,
    as_json: Json = False,
    *,
    file_options: Given,
    where: Given,
) -> Ending:
    """Repair the labels, train a model on them, and measure the gain.

    It learns from the rows that you have checked, here or in an audit in the same folder.

    Examples:
        noisesweep repair tickets.csv --checked tickets-check-filled.csv
        noisesweep repair tickets.csv --fixes tickets-next-filled.csv --model encoder
    """
    result = sweep.repair(
        file,
        out=out or default_folder("audit of {}", file),
        checked=checked,
        fixes=fixes,
        trusted=trusted,
        models=[*dict.fromkeys(model or ())],
        metric=metric,
        new_classes=new_class or (),
        sample=sample,
        seed=seed,
        settings=settings or (),
        **where,
        **file_options,
    )
    from sweep.cli.summaries.repair import repair_summary

    summary = repair_summary(result)
    if page := summary.files.get("check.html"):  # there is one while the sample has open rows
        return Ending(summary, checking(context, file, page))
    held_out = f"held-out-{file.name}"
    labels = file_options.get("label", ())
    has_sources = len(labels) > 1 or any("*" in each for each in labels)
    not_there = {"id", "annotator", *["label"] * has_sources}
    next_step = NextStep(
        "Next, test the saved model under noise. Save rows that it was not trained on,\n"
        f"with labels that you have checked, in a file such as {held_out}. Then run:",
        ["stress", result.model, held_out, *typed(context, {*READING} - not_there)],
    )
    return Ending(summary, next_step)
