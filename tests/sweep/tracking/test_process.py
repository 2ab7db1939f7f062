"""MLflow's own process, which serves one command after another."""

import shutil

from tests.support import printed
from tests.sweep.reading import mlflow_runs


def test_a_folder_that_is_deleted_and_made_again_gets_its_runs(one_cell):
    shutil.rmtree(one_cell)
    printed("run", one_cell.with_name("tickets.yaml"), "--out", one_cell)
    assert len(mlflow_runs(one_cell)[2]) == 1
