"""`report` and `sync`, on a store that several studies share."""

import pandas as pd
import pytest

from sweep import BadInput
from tests.support import printed, said, write_study


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    for name, level in [("earlier", 0), ("later", 0.5)]:
        study = write_study(folder, name=name, levels=[level], seeds=[0], evaluate=["clean"])
        printed("run", study, "--out", folder / name, "--store", folder / "store")
    return folder / "store"


def test_a_new_folder_gets_the_last_study_and_a_list_of_the_others(store, tmp_path):
    output = said("report", tmp_path, "--store", store)
    assert output.index("later") < output.index("earlier") < output.index("--study")
    assert list(pd.read_csv(tmp_path / "results.csv")["level"]) == [0.5]
    with pytest.raises(BadInput, match="holds later. Give a new folder for earlier"):
        printed("report", tmp_path, "--study", "earlier")


def test_a_study_is_chosen_by_name_and_stays_the_folders(store, tmp_path):
    with pytest.raises(BadInput, match='Did you mean "earlier"'):
        printed("report", tmp_path, "--store", store, "--study", "erlier")
    printed("report", tmp_path, "--store", store, "--study", "earlier")
    printed("report", tmp_path)
    assert list(pd.read_csv(tmp_path / "results.csv")["level"]) == [0]


def test_a_folder_as_tracking_uri_is_told_what_to_use(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output = printed("sync", "new", "--store", store, "--tracking-uri", "./mlruns", status=1)
    assert "./mlruns is a folder" in output and "sqlite:///mlflow.db" in output
