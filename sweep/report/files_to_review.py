"""The files of an audit and of a repair that a person takes away or fills in."""

from collections.abc import Callable, Mapping

import pandas as pd
import pyarrow as pa

from sweep.data.formats.parquet import as_parquet
from sweep.labels import forms
from sweep.labels.audit_inputs import AuditInputs
from sweep.labels.repair_inputs import RepairInputs
from sweep.labels.review_files import ReviewFiles
from sweep.output.spreadsheet import for_excel
from sweep.report.check_page import check_page
from sweep.store.audits import ReviewFile


def write_audit_files(inputs: AuditInputs, suspects: pd.DataFrame) -> dict[str, ReviewFile]:
    """Write the suspects, the sample's forms and any fixed data, and give their record."""
    files = inputs.review_files
    files.give("suspects.csv", for_excel(suspects))
    files.give("labels.txt", forms.label_list(inputs.answers.classes(inputs.data)))
    _give_sample(inputs, inputs.answers_so_far)
    if len(inputs.changes):
        _give_data(files, "cleaned", forms.cleaned(inputs.data, inputs.changes))
    return files.given


def write_repair_files(
    inputs: RepairInputs, repaired: pa.Table, to_check: pd.DataFrame
) -> dict[str, ReviewFile]:
    """Write the repaired data and the forms for the next round, and give their record."""
    files, answers, classes = inputs.review_files, inputs.answers, inputs.classes
    _give_data(files, "repaired", repaired)
    files.give("labels.txt", forms.label_list(classes))
    if len(to_check):
        files.give("next.csv", for_excel(to_check))
        name = files.given["next.csv"].name
        page = check_page(to_check, classes, name=name, subject=answers.data, option="--fixes")
        files.give("next.html", page)
    if len(answers.checked) < len(answers.drawn(inputs.data)):
        _give_sample(inputs, lambda: answers.checked)
    return files.given


def _give_data(files: ReviewFiles, stem: str, table: pa.Table) -> None:
    files.give(f"{stem}.parquet", as_parquet(table))
    files.give(f"{stem}.csv", for_excel(table.to_pandas(integer_object_nulls=True)))


def _give_sample(
    inputs: AuditInputs | RepairInputs, so_far: Callable[[], Mapping[int, str]]
) -> None:
    """The browser keeps each seed's answers apart, since each seed has a sample of its own."""
    data, answers, files = inputs.data, inputs.answers, inputs.review_files
    form = forms.check(data, answers)
    page = check_page(
        form,
        answers.classes(data),
        name="check.csv",
        subject=f"{answers.data} {answers.seed}",
        option="--checked",
        answers=answers.checked,
    )
    files.give("check.html", page)
    files.give(
        "check.csv", for_excel(form), lambda: for_excel(forms.check(data, answers, so_far()))
    )
