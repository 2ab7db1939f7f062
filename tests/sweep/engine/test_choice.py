"""Which engine is chosen, and that the choice changes nothing."""

import pytest
import yaml

import sweep
from sweep.engine.choice import engine_for, reason_for_ray
from sweep.grid.work import Workload
from sweep.privacy import cluster_address
from sweep.progress import Silent
from sweep.study.loading import load_study
from tests.support import planned, said, write_study


@pytest.mark.parametrize(
    ("keys", "address", "reason"),
    [
        ({}, "local", "an address"),
        ({"models": ["mine:Model"]}, None, "your own code"),
        ({"noise": ["mine:shout"]}, None, "your own code"),
        ({"models": ["word-cnn"]}, None, "GPU"),
        ({"models": [{"kind": "svm", "cpus": 2}]}, None, "resources"),
        ({"time_limit": 5}, None, "time limit"),
        ({"models": ["fasttext"], "seeds": list(range(10))}, None, "large"),
    ],
)
def test_small_work_of_built_in_kinds_alone_stays_off_ray(tmp_path, store, keys, address, reason):
    code = "def shout(text): return text.upper()\nclass Model:\n fit = predict = print"
    (tmp_path / "mine.py").write_text(code)
    small, other = (planned(load_study(write_study(tmp_path, **x)), store)[1] for x in ({}, keys))
    assert reason_for_ray(small.workload, None) is None
    assert reason in reason_for_ray(other.workload, address)


@pytest.mark.parametrize(
    ("variable", "given", "expected"),
    [
        ("10.0.0.1:6379", None, "10.0.0.1:6379"),
        ("auto", "10.0.0.2:6379", "10.0.0.2:6379"),
        ("10.0.0.1:6379", "local", None),
        ("local", None, None),
        ("http://127.0.0.1:8265", None, None),
        ("ray://10.0.0.1:10001", None, None),
    ],
)
def test_a_jobs_ray_address_counts_and_a_laptops_does_not(variable, given, expected, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", variable)
    assert cluster_address(given) == expected
    assert bool(reason_for_ray(Workload(0, False), given)) == bool(given or expected)


def test_cpus_cannot_cap_a_cluster():
    with pytest.raises(sweep.BadInput, match="--cpus caps a run on this machine"):
        engine_for(Workload(0, False), "auto", Silent(), cpus=2).__enter__()


def test_this_process_writes_the_same_bytes_as_ray(finished, tmp_path):
    assert "The work runs on Ray" in (finished / "stderr").read_text()
    study = yaml.safe_load((finished / "tickets.yaml").read_text())
    study |= {"models": study["models"][:2], "seeds": [1]}
    assert "runs in this process" in said(
        "run", write_study(tmp_path, **study), "--out", tmp_path / "out"
    )

    ours, rays = tmp_path / "out/store", finished / "out/store"
    files = [*ours.glob("sets/*.json"), *ours.glob("sets/*/*"), *ours.glob("scores/*.parquet")]
    assert len(files) > 50
    for file in files:
        assert file.read_bytes() == (rays / file.relative_to(ours)).read_bytes(), file


def test_a_study_needs_no_noise(tmp_path):
    study = yaml.safe_load(write_study(tmp_path).read_text())
    del study["noise"]
    study["datasets"] = [tmp_path / "tickets.csv"]
    table = sweep.run(study, out=tmp_path / "out", quiet=True)
    assert (len(table), set(table["noise"]), set(table["level"])) == (6, {"as given"}, {0})
    assert load_study(tmp_path / "out/study.yaml") == load_study(study)
    with pytest.raises(sweep.BadInput, match="levels above 0 need noise"):
        load_study(study | {"levels": [0, 0.1]})
