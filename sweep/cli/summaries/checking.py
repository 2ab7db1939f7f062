"""The summary that `audit` and `repair` end with."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sweep.cli.ending import Summary
from sweep.display import console

if TYPE_CHECKING:
    from sweep.checking.review_files import ReviewFile


def checking_summary(
    title: str,
    findings: list[str],
    figures: dict[str, Any],
    written: list[Path],
    review_files: Mapping[str, "ReviewFile"],
) -> Summary:
    from sweep.cli.summaries.layout import print_files, print_findings

    files = {path.name: path for path in written}
    files |= {usual: written[0].with_name(each.name) for usual, each in review_files.items()}

    def show() -> None:
        console().print()
        print_findings(title, findings)
        print_files(files)

    return Summary(show, figures | {"findings": findings}, files)
