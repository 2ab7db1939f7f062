from types import SimpleNamespace

import pytest

from sweep.privacy import private
from trainables.model import Needs

with private():
    from sweep.engine import gpus, on_ray


@pytest.mark.parametrize("work", [True, False])
def test_gpus_are_tried_once_if_they_are_wanted_and_reserved_only_if_they_work(work, monkeypatch):
    tries, notes = [], []
    monkeypatch.setattr(on_ray, "node_shapes", lambda: [{"CPU": 4, "GPU": 1}])
    monkeypatch.setattr(on_ray, "gpus_are_worth_asking_for", lambda _: tries.append(1) or work)
    engine = on_ray.OnRay(None, SimpleNamespace(warn=print, note=notes.append))
    engine._request(Needs(1, 1), "")
    assert not tries
    for _ in range(2):
        assert ("GPU" in engine._request(Needs(1, 1, gpu=0.25), "")) == work
    assert len(tries) == 1
    assert not notes


def test_a_gpu_that_no_node_has_is_not_dropped_in_silence(monkeypatch):
    notes = []
    monkeypatch.setattr(on_ray, "node_shapes", lambda: [{"CPU": 4}])
    monkeypatch.setattr(on_ray, "gpus_are_worth_asking_for", lambda _: True)
    monkeypatch.setattr(on_ray, "can_start", lambda wanted: False)
    engine = on_ray.OnRay(None, SimpleNamespace(warn=print, note=notes.append))
    assert all("GPU" not in engine._request(Needs(1, gb, gpu=0.25), "") for gb in (1, 2))
    assert notes == ["No GPU is at hand for a model that could use one, so CPUs do its work."]


@pytest.mark.parametrize(
    ("ids", "problem", "expected"),
    [([], "Old driver.", ("cpu", "")), ([0], "", ("cuda", "")), ([0], "Old.", ("cpu", "Old."))],
)
def test_a_worker_that_cannot_use_its_gpu_takes_the_cpu_and_warns(
    ids, problem, expected, monkeypatch
):
    monkeypatch.setattr(gpus, "ray", SimpleNamespace(get_gpu_ids=lambda: ids))
    monkeypatch.setattr(gpus, "_problem", lambda: problem)
    assert gpus.own_device() == expected
