"""The command `stress`."""

import textwrap
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

import sweep
from sweep.cli.completion import noise_kinds
from sweep.cli.ending import Ending, Summary, gives_findings
from sweep.cli.next_step import NextStep, browsing, near, typed, typed_but
from sweep.cli.option_groups import READING, Given, with_shared_options
from sweep.cli.options import Json, Settings, default_folder
from sweep.display import console

if TYPE_CHECKING:
    from sweep.questions.stress.page import StressResult

_MODEL = (
    "A saved or MLflow model, module:function, a Hugging Face classifier's name or folder, or a "
    "pickle or joblib file. Loading a pickle runs its code, so use only one that you trust."
)
_NOTHING_TESTED = 2  # as for any other fault of the input
_ABOVE_LIMIT = 3


@gives_findings
@with_shared_options(without=["id"])
def stress(
    context: Context,
    model: Annotated[str, Argument(metavar="MODEL", help=_MODEL)],
    file: Annotated[Path, Argument(metavar="FILE", help="Texts, with or without labels.")],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The output folder. By default one under out/."),
    ] = None,
    noise: Annotated[
        list[str] | None,
        Option(
            metavar="KIND",
            help="A kind of noise. By default seven common ones. May be repeated.",
            autocompletion=noise_kinds,
        ),
    ] = None,
    level: Annotated[
        list[float] | None,
        Option(
            metavar="P",
            help="How much noise, from 0 to 1. By default each kind has its own. May be repeated.",
        ),
    ] = None,
    classes: Annotated[
        list[str] | None,
        Option("--class", metavar="FROM=TO", help="The file's name for a class of the model."),
    ] = None,
    max_drop: Annotated[
        float | None,
        Option(metavar="POINTS", help="Exit with status 3 if a noise costs more points."),
    ] = None,
    metric: Annotated[
        str | None,
        Option(metavar="NAME", help="Judge only accuracy or macro_f1. By default both count."),
    ] = None,
    no_labels: Annotated[bool, Option("--no-labels", help="Take no column for labels.")] = False,
    settings: Settings = None,
    as_json: Json = False,
    *,
    file_options: Given,
    where: Given,
) -> Ending:
    """Test a model that you already have under noise. Nothing is trained.

    Examples:
        noisesweep stress model.joblib held-out.csv
        noisesweep stress model.joblib held-out.csv --noise typos --max-drop 5
    """
    from sweep.questions.stress.request import class_pairs, short_name

    found = sweep.stress(
        model,
        file,
        out=out or default_folder(f"stress of {short_name(model)} on {{}}", file),
        noise=[*dict.fromkeys(noise or ())],
        levels=level or (),
        classes=class_pairs(classes or []),
        max_drop=max_drop,
        metric=metric,
        use_labels=not no_labels,
        settings=settings or (),
        **where,
        **file_options,
    )
    worst, next_step = found.damages[0], browsing(found.report.parent)
    if names := found.caveats.better_names:
        again = [word for own, new in names.items() for word in ("--class", f"{own}={new}")]
        next_step = NextStep(
            "Next, if the classes are indeed mixed up, run:",
            ["stress", model, file, *typed_but(context, "classes"), *again],
        )
    elif found.hardening:
        next_step = NextStep("Next, try the defences:", ["run", found.hardening])
    # `preview` could not repeat a noise that --set has changed, nor ignore a column of labels.
    elif worst.noise in noise_kinds() and not (settings or no_labels):
        words: list[str | Path] = ["preview", "--noise", worst.noise, "--level", str(worst.level)]
        columns = [word for name in found.named_columns for word in ("--text", name)]
        next_step = NextStep(
            f"Next, see what {worst.noise} at {worst.level:g} does to your texts:",
            [*words, "--data", file, *columns, *typed(context, {*READING} - {"text"})],
        )
    status = 0
    if found.passed is False:
        status = _ABOVE_LIMIT if found.is_above_limit else _NOTHING_TESTED
    return Ending(_summary(found), next_step, status)


def _summary(found: "StressResult") -> Summary:
    from sweep.cli.summaries.layout import print_findings, print_top_of_table
    from sweep.questions.stress import sentences as say
    from sweep.questions.stress.page import ranking, worst_levels

    files = {"report.html": found.report, "results.csv": found.report.with_name("results.csv")}
    files |= {found.hardening.name: found.hardening} if found.hardening else {}

    def paragraph(sentences: Iterable[str], style: str | None = None) -> None:
        if text := " ".join(sentences):
            console().print(textwrap.fill(text, min(console().width, 100)), style=style)

    def show() -> None:
        headline, *rest = say.answer(found)
        needs_action = found.passed is False or (found.passed and found.collapse)
        console().print(f"\n{headline}", style="bold red" if needs_action else "bold")
        paragraph(rest)
        paragraph(say.warnings(found), "red")
        table, wide = ranking(found, worst_levels(found)), ["texts changed", "measured rate"]
        wide += ["predictions changed, %"] * bool(found.accuracy)  # for 80 columns
        narrow = [n for n, name in enumerate(table.header) if name not in wide]
        print_top_of_table(table.with_columns(narrow, names=0))
        if findings := say.findings(found):
            print_findings(f"{found.test.model} on {found.test.file}", findings)
        paragraph([*say.remedy(found), *say.checks(found)])
        for name, path in zip(("Report", "Table"), files.values(), strict=False):
            console().print(f"{name:9}{near(path)}")

    figures = {
        "model": found.test.model,
        "rows": found.rows,
        "accuracy": found.accuracy and asdict(found.accuracy),
        "macro_f1": found.macro_f1 and asdict(found.macro_f1),
        "metric": found.test.metric,
        "drop": found.drop,
        "max_drop": found.test.max_drop,
        "passed": found.passed,
        "untested": found.untested,
        "noises_not_tested": [each.noise for each in found.unable],
        "damages": [*map(asdict, found.damages)],
        "classes": [*map(asdict, found.classes)],
        "collapse": found.collapse and asdict(found.collapse),
        "warnings": [*say.warnings(found), *say.checks(found)],
        "findings": [*say.answer(found), *say.findings(found), *say.remedy(found)],
    }
    return Summary(show, figures, files)
