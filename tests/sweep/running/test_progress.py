"""What a user is told while a command works."""

from unittest.mock import Mock, patch

import psutil
import pytest
from numba import njit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import sweep
from sweep.running.compiling import compiling_ahead, explaining_compilation
from sweep.running.plan import CellCounter
from sweep.store.store import Store
from sweep.study.loading import load_study
from tests.support import planned, tickets, write_study


def counted_off(folder, **keys):
    """Ends every trial of a study. Gives the outlook, and the calls of the progress display."""
    plan, work = planned(load_study(write_study(folder, **keys)), store := Store(folder / "store"))
    counter = CellCounter(plan, left := work.missing_from(store), progress := Mock())
    counter.start("Training")
    outlook = counter.outlook
    for trial in left.trials:
        counter.fitted(trial)
        counter.ended(trial, None)
    return outlook, progress


def test_without_noise_or_seeds_progress_names_only_the_model_and_its_remedy(tmp_path):
    outlook, progress = counted_off(tmp_path, noise=[], seeds=[0], remedies=["none", "prune"])
    news = [call.kwargs["news"] for call in progress.tally.call_args_list[1:]]
    assert outlook.startswith("2 models: ") and news == ["svm + prune", "svm"]


def test_fits_that_seem_to_take_no_time_still_count_as_work_left(tmp_path):
    models = ["svm", {"kind": "fasttext", "epochs": 10_000}]
    _, progress = counted_off(tmp_path, models=models, levels=[0], seeds=[0])
    steps = [call.args[0] for call in progress.advance.call_args_list]
    assert sum(steps) == pytest.approx(progress.stage.call_args.args[1])
    assert sum(steps[2:]) / sum(steps) > 0.04  # by its estimate, svm is under a thousandth


def test_compiling_is_explained_once_and_only_for_our_own_code():
    def compile_in(module):
        function = lambda: 1  # noqa: E731
        function.__module__ = module
        njit(function)()

    with explaining_compilation(progress := Mock()):
        compile_in("users_model")
        assert not progress.note.called
        compile_in("noise.words"), compile_in("trainables.tokens")
    assert progress.note.call_count == 1


def test_repair_warns_of_a_fitted_pipeline_before_it_trains(tmp_path, capsys):
    frame = tickets(30)
    fitted = make_pipeline(CountVectorizer(), MultinomialNB()).fit(frame["text"], frame["label"])
    with (
        patch("sweep.questions.repair.stages.mirroring", side_effect=InterruptedError),
        pytest.raises(InterruptedError),
    ):
        sweep.repair(frame, out=tmp_path, models=fitted)
    assert capsys.readouterr().err.count("is already fitted") == 1


def test_only_a_first_run_compiles_ahead_and_its_helper_ends_with_it():
    def helpers():
        return [x for x in psutil.Process().children() if "sweep.running.first_use" in x.cmdline()]

    def compile_in(module):
        def function():
            return 1

        function.__module__ = module
        njit(function)()

    with patch("sweep.running.compiling.allotment"), compiling_ahead(["word-cnn"], None):
        compile_in("noise.words")
        assert not helpers()
        compile_in("sweep.store.fingerprints"), compile_in("sweep.store.fingerprints")
        (helper,) = helpers()
    assert not helper.is_running()
