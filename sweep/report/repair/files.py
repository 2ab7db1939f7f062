"""The files of a repair that a person takes away or fills in."""

import pandas as pd
import pyarrow as pa

from sweep.labels import forms
from sweep.labels.answers import as_series
from sweep.labels.class_names import safe_spellings
from sweep.labels.repair_inputs import RepairInputs
from sweep.output.spreadsheet import for_excel
from sweep.report.check_page import check_page, sample_page
from sweep.store.audits import ReviewFile


def write_review_files(
    inputs: RepairInputs, repaired: pa.Table, to_check: pd.DataFrame
) -> dict[str, ReviewFile]:
    """Write the repaired data and the forms for the next round, and give their record."""
    data, answers, classes = inputs.data, inputs.answers, inputs.classes
    give, drawn = inputs.review_files.give, answers.drawn(data)
    give("repaired.parquet", forms.as_parquet(repaired))
    give("repaired.csv", for_excel(repaired.to_pandas(integer_object_nulls=True)))
    give("labels.txt", forms.label_list(classes))
    if len(to_check):
        give("next.csv", for_excel(to_check))
        name = inputs.review_files.given["next.csv"].name
        page = check_page(to_check, classes, name=name, subject=answers.data, option="--fixes")
        give("next.html", page)
    if len(answers.checked) < len(drawn):
        form, known = forms.check(data, drawn), answers.checked
        spelt = as_series(known).replace(safe_spellings(classes))
        give("check.csv", for_excel(form), lambda: for_excel(forms.check(data, drawn, spelt)))
        give("check.html", sample_page(data, answers))
    return inputs.review_files.given
