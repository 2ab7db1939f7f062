"""The cost that a dry run gives. Times are set by the tests, and never measured."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

from sweep.data.inputs import Inputs
from sweep.engine.allotment import Allotment
from sweep.engine.choice import InProcess
from sweep.progress import Silent
from sweep.questions.run import pilots
from sweep.questions.run.estimate import estimate
from sweep.store.store import Store
from sweep.study.loading import load_study
from sweep.tasks.fitting import Fitter
from sweep.tasks.noise_sets import injections_for
from tests.support import planned, printed, tickets, write_study


@pytest.fixture(scope="module")
def study_of(tmp_path_factory):
    tickets(2000).to_csv(path := tmp_path_factory.mktemp("data") / "a.csv")
    usual = {"models": ["svm"], "noise": ["historical"], "levels": [0, 1], "seeds": [0]}
    usual |= {"evaluate": ["clean"], "folds": 2}
    return lambda dataset=(), **keys: load_study(
        usual | {"datasets": [{"path": path, **dict(dataset)}]} | keys
    )


def cost_of(study, store, cores=1, gb=100, change=lambda trial: trial):
    plan, work = planned(study, store)
    work = replace(work, trials=tuple(map(change, work.trials)))
    return estimate(
        Inputs.scan(study, store, Silent()).scans,
        plan,
        work,
        work.missing_from(store),
        store,
        allotted=Allotment(cores, gb, gb),
        reading_seconds=0,
        progress=Silent(),
    )


def compute(study, store):
    Inputs.scan(study, store, Silent()).ingest(store, Silent())
    left = planned(study, store)[1].missing_from(store)
    list(InProcess().inject(injections_for(left.sets, store)))
    for trial in left.trials:
        list(Fitter(store).fits(trial, "cpu"))


def files_of(folder):
    return {file: file.stat().st_size for file in folder.rglob("*") if file.is_file()}


def test_stored_times_give_the_time_of_further_seeds_on_the_cores_that_memory_allows(
    study_of, tmp_path
):
    compute(study_of(), store := Store(tmp_path))
    for key in store.scores.keys():  # noqa: SIM118
        store.scores[key] = store.scores[key].model_copy(update={"seconds": 3600})
    study = study_of(seeds=[0, 1, 2], models=[{"kind": "svm", "memory_gb": 5}])
    one, four, tight = (cost_of(study, store, *each) for each in [(1, 99), (4, 99), (4, 12)])
    hours = [each.seconds / 3600 for each in (one, four, tight)]
    assert hours == pytest.approx([4, 1, 2], rel=0.01)
    assert four.core_hours == pytest.approx(4, rel=0.01)
    assert four.memory_gb - one.memory_gb == pytest.approx(
        3 * (tight.memory_gb - one.memory_gb), rel=0.1
    )


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_pilot_is_scaled_to_all_rows_and_leaves_the_store_as_it_was(
    study_of, tmp_path, monkeypatch, is_stored
):
    remedies = [{"kind": "augment", "noise": ["typos"], "copies": 1}]
    study = study_of({"train_size": 1000}, evaluate=["clean", "dirty-cv"], remedies=remedies)
    store = Store(tmp_path)
    if is_stored:
        Inputs.scan(study, store, Silent()).ingest(store, Silent())
    before = files_of(tmp_path)
    monkeypatch.setattr(pilots.time, "process_time", count(step=360).__next__)
    # Each of the six fits seems so long that its pilot gets the fewest rows, which is 200.
    cost = cost_of(study, store, change=lambda x: replace(x, needs=replace(x.needs, seconds=999)))
    assert cost.core_hours == pytest.approx(0.1 * 3 * (2000 + 4000) / 200, rel=0.3)
    assert files_of(tmp_path) == before


def test_the_store_grows_by_about_what_was_estimated(study_of, tmp_path, tmp_path_factory):
    prose = [
        x for x in Path(__file__).parents[4].glob("docs/*.md") for x in x.read_text().split("\n\n")
    ]
    frame = pd.DataFrame({"text": prose, "label": [len(x) % 3 for x in prose]})
    frame.to_csv(path := tmp_path_factory.mktemp("prose") / "a.csv")
    study = study_of({"path": path}, evaluate=["clean", "dirty-cv"], levels=[0, 0.25, 0.5])
    cost = cost_of(study, store := Store(tmp_path))
    compute(study, store)
    assert cost.store_gb * 1e9 == pytest.approx(sum(files_of(tmp_path).values()), rel=0.3)
    assert cost_of(study, store).store_gb == 0


def test_a_dry_run_says_what_its_estimate_leaves_out(tmp_path):
    models = ["word-cnn", {"kind": "fasttext-gru", "name": "gru"}]
    study = write_study(tmp_path, models=models, levels=[0], seeds=[0], evaluate=["clean"])
    output = " ".join(printed("run", study, "--dry-run", "--cpus", 1).split())
    assert "on 1 idle core of this machine" in output
    assert "The time for gru and learning word vectors is a guess" in output
    assert "It counts no GPU." in output
