"""How trials are split and bundled, and what that does to a run's length."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from benchmarks.replay import MeasuredStudy, makespan
from sweep.engine.ordering import Bundle, WholeTrials, bundles_of
from sweep.grid.work import Fold, ScoringJob, Trial
from sweep.store.records import Failure, ModelCard
from tests.support import write_study
from trainables.model import Needs
from trainables.models import MODELS

SVM = MODELS["svm"]()


def trial(key, seconds, folds=5, model=SVM, **more):
    scorings = [ScoringJob(f"{key} {n}", Fold(n, folds, False)) for n in range(folds)]
    scorings.append(ScoringJob(f"{key} clean", "test set"))
    needs = Needs(seconds=seconds, memory_gb=1)
    return Trial(key, model, None, "set", None, ("a", "b"), 0, needs, tuple(scorings), **more)


def bundled(trials, cores):
    return bundles_of(trials, {x.key: {"CPU": 1} for x in trials}, {x.key: cores for x in trials})


def units_of(trials, cores):
    return [unit for bundle in bundled(trials, cores) for unit in bundle.units]


def test_with_fewer_cells_than_cores_each_fit_is_a_bundle_and_one_saves_the_model():
    card = ModelCard(classes=("a", "b"), text_columns=("text",), remove=None)
    whole = trial("one", 1, card=card)
    assert [len(bundle.units) for bundle in bundled([whole], 8)] == [1] * 6
    units = units_of([whole], 8)
    assert {job for unit in units for job in unit.scorings} == set(whole.scorings)
    assert [list(unit.fits) for unit in units if unit.card] == [[None]]


@pytest.mark.parametrize(("cores", "split"), [(1, 0), (2, 2)])
def test_only_cells_that_could_end_last_are_split(cores, split):
    units = units_of([trial(str(n), 10) for n in range(40)], cores)
    assert split <= 40 - sum(len(unit.fits) == 6 for unit in units) <= 3 * cores * bool(split)


def test_a_thousand_short_cells_go_in_few_bundles_unless_they_have_a_time_limit():
    trials = [trial(str(n), 0.01, folds=0) for n in range(1000)]
    assert len(bundled(trials, 2)) < 40
    assert sorted(x.key for x in units_of(trials, 2)) == sorted(x.key for x in trials)
    limited = bundled([replace(each, time_limit=5) for each in trials], 2)
    assert {(len(each.units), each.seconds_a_step) for each in limited} == {(1, 0)}


@pytest.mark.parametrize("cores", [2, 16, 512])
def test_own_models_are_shared_evenly_however_wrong_their_estimates(cores):
    slow, fast = (SimpleNamespace(kind=kind) for kind in ("mine:Slow", "mine:Fast"))
    trials = [trial(f"slow {n}", 1, 0, slow) for n in range(64)]
    trials += [trial(f"fast {n}", 1, 0, fast) for n in range(500)]
    real = [sum(600 if x.model is slow else 0.01 for x in b.units) for b in bundled(trials, cores)]
    assert makespan(real, cores) < 1.1 * max(600, 64 * 600 / cores)


def test_from_1_to_128_nodes_a_run_is_near_its_bound_and_more_nodes_are_never_slower():
    levels = [0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 1]
    models = {seconds: MODELS["svm"]() for seconds in (0.5, 2, 6, 60)}
    trials = [
        trial(f"{seconds} {level} {seed}", seconds * (1 + level), 10, model)
        for seconds, model in models.items()
        for level in levels
        for seed in range(3)
    ]
    work, times = sum(each.seconds for each in trials), []
    for cores in (8, 64, 128, 256, 512, 1024):
        times.append(makespan([each.seconds for each in bundled(trials, cores)], cores))
        assert times[-1] < 1.15 * max(120, work / cores)
    assert times == sorted(times, reverse=True)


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
    fits = [study.fit_seconds([each]) for each in study.trials]
    assert fits == [[100, 80, 80], [100, 80, 80], [300, 200, 200]]
    assert study.replayed(cores=9) == pytest.approx(300, abs=1)


def test_a_split_trial_ends_once_with_its_first_failure():
    heard, units = [], units_of([trial("one", 1, folds=2)], 2)
    listener = SimpleNamespace(
        fitted=lambda trial: heard.append("fitted"), ended=lambda trial, why: heard.append(why)
    )
    joined, failure = (
        WholeTrials([Bundle(units, {})], listener),
        Failure(cause="first", traceback=""),
    )
    for unit, outcome in zip(units, [None, failure, None], strict=True):
        joined.ended(unit, outcome)
    assert heard == ["fitted", "fitted", failure]
