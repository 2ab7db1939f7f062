"""The summaries of `audit` and `repair`."""

from pathlib import Path
from typing import Any

from sweep.cli.display import console
from sweep.cli.ending import Summary
from sweep.cli.summaries.layout import print_files, print_findings
from sweep.output.folder import Folder
from sweep.report.audit.sentences import sentences as audit_sentences
from sweep.report.repair.sentences import sentences as repair_sentences
from sweep.store.audits import Audit
from sweep.store.repairs import Repair


def audit_summary(audit: Audit, folder: Folder) -> Summary:
    figures = audit.figures.model_dump(mode="json", exclude_none=True)  # as in audit.json
    return _summary(audit, audit_sentences(audit), figures, folder, [folder.report, folder.audit])


def repair_summary(repair: Repair, folder: Folder) -> Summary:
    figures = repair.figures.model_dump(mode="json")  # as in repair.json
    written = [folder.repair_report, folder.repair, folder.model]
    return _summary(repair, repair_sentences(repair), figures, folder, written)


def _summary(
    record: Audit | Repair,
    findings: list[str],
    figures: dict[str, Any],
    folder: Folder,
    written: list[Path],
) -> Summary:
    files = {path.name: path for path in written}
    files |= {usual: folder.path / each.name for usual, each in record.review_files.items()}

    def show() -> None:
        console().print()
        print_findings(record.file, findings)
        print_files(files)

    return Summary(show, figures | {"findings": findings}, files)
