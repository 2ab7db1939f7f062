import shutil

import pytest

from tests.support import noisesweep, write_study


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A folder with a study, its data, and in `out` an unbroken run of it. Not to be changed."""
    folder = tmp_path_factory.mktemp("finished")
    study = write_study(
        folder,
        models=["svm", {"kind": "fasttext", "epochs": 20}, {"kind": "word-cnn", "epochs": 4}],
        noise=[
            {"kind": "historical", "levels": [0, 0.5, 1]},
            {"kind": "typos", "levels": [0, 0.2]},
        ],
        seeds=[0, 1],
        evaluate=["clean", "original", "noisy", "dirty-cv", "dirty-cv-grouped"],
        folds=2,
    )
    run = noisesweep("run", study, "--out", folder / "out")
    assert run.returncode == 0, run.stderr
    (folder / "stdout").write_text(run.stdout)
    (folder / "stderr").write_text(run.stderr)
    return folder


@pytest.fixture
def copied(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copied 100% é?")
