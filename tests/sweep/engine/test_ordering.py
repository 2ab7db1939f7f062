"""Which trials are split into their fits, and what that does to a run's length."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from benchmarks.replay import MeasuredStudy, makespan
from sweep.engine.ordering import WholeTrials, in_order
from sweep.grid.work import Fold, ScoringJob, Trial
from sweep.store.records import Failure, ModelCard
from tests.support import write_study
from trainables.model import Needs
from trainables.models import MODELS


def trial(key, seconds, folds=5):
    scorings = [ScoringJob(f"{key} {n}", Fold(n, folds, False)) for n in range(folds)]
    scorings.append(ScoringJob(f"{key} clean", "test set"))
    needs = Needs(seconds=seconds, memory_gb=1)
    return Trial(key, MODELS["svm"](), None, "set", None, ("a", "b"), 0, needs, tuple(scorings))


def units_of(trials, cores):
    return in_order(trials, {each.key: cores for each in trials})


def test_with_fewer_cells_than_cores_each_fit_is_a_unit_and_one_saves_the_model():
    card = ModelCard(classes=("a", "b"), text_columns=("text",), remove=None)
    whole = replace(trial("one", 0.01), card=card)
    units = units_of([whole], 2)
    assert [len(unit.fits) for unit in units] == [1] * 6
    assert {job for unit in units for job in unit.scorings} == set(whole.scorings)
    assert [list(unit.fits) for unit in units if unit.card] == [[None]]


@pytest.mark.parametrize(("seconds", "cores", "split"), [(10, 1, 0), (0.1, 2, 0), (10, 2, 4)])
def test_only_cells_that_could_end_last_are_split(seconds, cores, split):
    units = units_of([trial(str(n), seconds) for n in range(40)], cores)
    assert sum(len(unit.fits) == 6 for unit in units) == 40 - split


def test_a_study_of_the_yelp_presets_shape_keeps_sixteen_nodes_busy():
    levels = [0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 1]
    trials = [
        trial(f"{model} {level} {seed}", seconds * (1 + level) / 1.5, folds=10)
        for model, seconds in enumerate([60, 170, 548, 548])
        for level in levels
        for seed in range(3)
    ]
    ideal = sum(each.seconds for each in trials) / 128
    assert ideal / makespan(trials, 128, lambda unit: unit.seconds) < 0.6
    assert ideal / makespan(units_of(trials, 128), 128, lambda unit: unit.seconds) > 0.95


def test_short_cells_stay_whole_where_the_driver_could_not_hand_out_their_fits_in_time():
    trials = [trial(f"long {n}", 40, folds=3) for n in range(100)]
    trials += [trial(f"short {n}", 2, folds=10) for n in range(300)]
    units = units_of(trials, 128)
    assert {(unit.needs.seconds, len(unit.fits)) for unit in units} == {(40, 1), (2, 11)}
    ideal = sum(each.seconds for each in trials) / 128
    assert ideal / makespan(units, 128, lambda unit: unit.seconds) > 0.85


def test_a_replay_gives_a_cell_that_never_ran_the_times_of_the_nearest_level(tmp_path):
    grid = {"levels": [0.1, 0.9], "seeds": [0], "evaluate": ["clean", "dirty-cv"], "folds": 2}
    write_study(tmp_path, **grid).rename(tmp_path / "study.yaml")
    (tmp_path / "results.csv").write_text(
        "dataset,model,noise,level,seed,evaluation,status,seconds,score_keys\n"
        "tickets,svm,historical,0.1,0,clean,done,100,a\n"
        "tickets,svm,historical,0.1,0,dirty-cv,done,160,b c\n"
        "tickets,svm,historical,0.9,0,clean,done,300,d\n"
        "tickets,svm,historical,0.9,0,dirty-cv,done,400,e f\n"
    )
    study = MeasuredStudy.read(tmp_path, ["levels=[0.1, 0.2, 0.9]"])
    fits = [study.fit_seconds(each) for each in study.trials]
    assert fits == [[100, 80, 80], [100, 80, 80], [300, 200, 200]]
    assert study.replayed(cores=9) == pytest.approx(300, abs=1)


def test_a_split_trial_ends_once_with_its_first_failure():
    heard, units = [], units_of([trial("one", 1, folds=2)], 2)
    listener = SimpleNamespace(
        fitted=lambda trial: heard.append("fitted"), ended=lambda trial, why: heard.append(why)
    )
    joined, failure = WholeTrials(units, listener), Failure(cause="first", traceback="")
    for unit, outcome in zip(units, [None, failure, None], strict=True):
        joined.ended(unit, outcome)
    assert heard == ["fitted", "fitted", failure]
