"""A cleaned file is read back with the labels that were written into it."""

from pathlib import Path

import pandas as pd
import pytest

from sweep.checking import forms
from sweep.checking.labelled_file import LabelledFile
from sweep.data.formats.parquet import as_parquet
from sweep.spreadsheet import for_excel
from sweep.study.loading import load_table

CASES = Path(__file__).parents[2] / "data/cases"
EXPORTS = ["argilla.jsonl", "doccano.jsonl", "label-studio.csv", "label-studio.json", "prodigy-binary.jsonl", "prodigy-choice.jsonl"]  # fmt: skip


@pytest.mark.parametrize("name", EXPORTS)
def test_a_labelling_tools_old_answers_do_not_overturn_the_fixes(name, tmp_path):
    data = LabelledFile.read(load_table(CASES / name))
    expected = pd.Series([None, *data.labels[:0:-1]], dtype="str")
    table = forms.cleaned(data, expected)
    assert table.column_names == list(data.columns.file.columns)
    (tmp_path / "a.parquet").write_bytes(as_parquet(table))
    (tmp_path / "a.csv").write_bytes(for_excel(table.to_pandas(integer_object_nulls=True)))
    for file in ("a.parquet", "a.csv"):
        again = LabelledFile.read(load_table(tmp_path / file))
        assert again.labels.fillna("").tolist() == expected.fillna("").tolist()
        assert again.texts.equals(data.texts)
