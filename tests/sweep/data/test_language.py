"""`run --data` puts typos into a file with the letters of its language."""

import pandas as pd
import pytest
from typer.testing import CliRunner

from sweep.cli.app import app
from sweep.data.corpus.language import with_letters_of_its_file
from sweep.progress import Silent
from sweep.questions.run.default_study import study_of
from sweep.study.loading import as_yaml, load_study, stored_study


def study_on(folder, text, settings=()):
    rows = {"text": [f"{text} {n}" for n in range(40)], "label": ["a", "b"] * 20}
    pd.DataFrame(rows).to_csv(folder / "rows.csv", index=False)
    return load_study(study_of("rows", {"path": folder / "rows.csv"}), settings)


def test_a_ukrainian_file_gets_typos_in_its_own_letters(tmp_path):
    study = with_letters_of_its_file(study_on(tmp_path, "Їжак і єнот"), Silent())
    [typos] = (x for x in stored_study(as_yaml(study)).noise if x.kind == "typos")
    assert set(typos.build().letters) == set("їжакієнот")
    arguments = "run", "--data", tmp_path / "rows.csv", "--out", tmp_path / "out", "--dry-run"
    assert "ажкнотєії" in CliRunner().invoke(app, list(map(str, arguments))).output


@pytest.mark.parametrize(
    ("text", "settings"),
    [("the parcel is late", []), ("посылка не пришла", []), ("їжак", ["noise.typos.alphabet=x"])],
)
def test_english_and_russian_files_and_the_users_own_choice_are_left_alone(
    tmp_path, text, settings
):
    study = study_on(tmp_path, text, settings)
    assert with_letters_of_its_file(study, Silent()) == study
