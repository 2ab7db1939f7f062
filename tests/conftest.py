import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from sweep.garbage import collect_less_often
from sweep.questions.run import figures
from sweep.questions.run.figures import Drawing, _lay_out
from tests.support import noisesweep, printed, write_study

pytest_plugins = ["tests.scheduling", "tests.forking.fork_plugin"]

_REAL = dict(vars(Drawing))

collect_less_often()  # as the command line does, which saves a tenth of the time

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, only a test that needs real data may skip."""
    report = yield
    if report.skipped and os.environ.get("NOISESWEEP_NO_SKIPS"):
        reason = str(report.longrepr[-1])
        if "NOISESWEEP_DATA" not in reason:
            report.outcome, report.longrepr = "failed", f"This test may not skip in CI. {reason}"
    return report


@pytest.fixture(scope="session")
def common_path(tmp_path_factory, worker_id):
    """A temporary folder that is the same for all of pytest's workers."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(autouse=True, scope="session")
def _empty_cache(tmp_path_factory, common_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
        patch.setenv("HF_DATASETS_CACHE", str(tmp_path_factory.mktemp("datasets")))
        patch.setenv("XDG_CACHE_HOME", str(common_path / "cache"))
        yield


@pytest.fixture(autouse=True, scope="session")
def _blank_figures():
    """This process plots its figures, but does not lay them out or save them, which takes longest."""
    with pytest.MonkeyPatch.context() as patch:
        for form in ("svg", "pdf", "png"):
            patch.setattr(Drawing, form, b"")
        patch.setattr(Drawing, "stacked", property(lambda self: self))
        patch.setattr(figures, "_lay_out", lambda figure: None)
        yield


@pytest.fixture
def drawn(monkeypatch):
    """For a test that looks at the figures of a page."""
    monkeypatch.setattr(figures, "_lay_out", _lay_out)
    for name in ("svg", "stacked"):
        monkeypatch.setattr(Drawing, name, _REAL[name])


@pytest.fixture
def all_formats(drawn, monkeypatch):
    for name in ("pdf", "png"):
        monkeypatch.setattr(Drawing, name, _REAL[name])


@pytest.fixture(scope="session")
def encoder():
    """The name of the default encoder, which is downloaded once. Skips without a network."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    from trainables.pretrained import ENGLISH

    try:
        snapshot_download(ENGLISH, allow_patterns=["*.json", "README.md", "model.safetensors"])
    except LocalEntryNotFoundError as error:
        if isinstance(error.__cause__, HfHubHTTPError):  # the hub answered
            raise
        pytest.skip(f"needs a network, to download {ENGLISH}")
    return ENGLISH


@pytest.fixture
def real_data():
    """Gives a path under NOISESWEEP_DATA, or skips the test."""

    def find(name):
        path = Path(os.environ.get("NOISESWEEP_DATA", "")) / name
        if "NOISESWEEP_DATA" not in os.environ or not path.exists():
            pytest.skip(f"needs {name} in NOISESWEEP_DATA")
        return path

    return find


@pytest.fixture(scope="session")
def finished(common_path):
    """A folder with a study, its data, and in `out` an unbroken run of it. Not to be changed."""
    folder = common_path / "finished"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "stderr").exists():
            run_whole(folder)
    return folder


def run_whole(folder):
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
    run = noisesweep("run", study, "--out", folder / "out", cwd=folder)
    assert run.returncode == 0, run.stderr
    (folder / "stdout").write_text(run.stdout)
    (folder / "stderr").write_text(run.stderr)


@pytest.fixture
def copied(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copied 100% é?")


@pytest.fixture
def one_cell(tmp_path):
    """The output folder of the smallest study, for a test that any results will do for."""
    study = write_study(tmp_path / "one cell 100% é?", levels=[0], seeds=[0], evaluate=["clean"])
    printed("run", study, "--out", out := study.with_name("out"))
    return out
