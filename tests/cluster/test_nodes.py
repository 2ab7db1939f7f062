"""Several Ray nodes on this machine: a head that runs no trials, CPU nodes and a pretended GPU."""

import os
import time
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import torch
import yaml

import sweep
from sweep.privacy import no_cloud_probe, private
from tests.sweep.reading import scores

with private():
    import ray
    from ray.cluster_utils import Cluster

    from sweep.engine import gpus, on_ray, ray_data, trials
    from sweep.engine.ordering import Bundle
    from sweep.engine.starting import starting_node
    from sweep.engine.trials import Worker

SMALL = {"num_cpus": 1, "object_store_memory": 2**27, "include_log_monitor": False}
QUICK_TO_MISS_A_NODE = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with private(), no_cloud_probe(tmp_path_factory.mktemp("home")):
        cluster = Cluster()
        try:
            head = {"num_cpus": 0, "include_dashboard": False, "no_monitor": True}
            with starting_node():  # as in a Slurm job, which saves seconds for each node
                cluster.add_node(**SMALL | head, _system_config=QUICK_TO_MISS_A_NODE)
                cpus = [cluster.add_node(**SMALL, resources={"cpu-node": 1}) for _ in range(2)]
                gpu = cluster.add_node(**SMALL, num_gpus=1)
            ray.init(cluster.address, log_to_driver=False)
            yield cpus, gpu
        finally:
            ray.shutdown()
            cluster.shutdown()


@pytest.fixture
def study(finished):
    keys = yaml.safe_load((finished / "tickets.yaml").read_text())
    noise = [{"kind": "historical", "levels": [0.5]}]
    return keys | {"datasets": [str(finished / "tickets.csv")], "noise": noise}


def test_a_store_that_a_node_does_not_share_is_refused(nodes, study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # one path, and for the nodes another folder
    with pytest.raises(sweep.BadInput, match=r"The node .* does not see what this machine writes"):
        sweep.run(study, out=tmp_path / "out", store="/proc/self/cwd/unshared", quiet=True)


def test_a_free_worker_takes_the_next_trial_and_leaves_a_starting_worker_its_own(nodes, tmp_path):
    def wait_for(number):
        deadline = time.monotonic() + 60
        while not (tmp_path / str(number)).exists() and time.monotonic() < deadline:
            time.sleep(0.05)

    class SlowToStart(Worker):
        def setup(self, config, bundles, store):
            if config["bundle"] == 1:
                wait_for(3)

        def reset_config(self, config):
            return True

        def step(self):
            (tmp_path / str(self.config["bundle"])).write_text(str(os.getpid()))
            if self.config["bundle"] == 3:
                wait_for(1)
            return {"done": True, "news": []}

    bundles = [Bundle((SimpleNamespace(time_limit=None),), {"CPU": 1, "cpu-node": 1})] * 4
    with private(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(trials, "Worker", SlowToStart)
        trials.run_trials(bundles, None, SimpleNamespace(started=print), tmp_path, print)
    first, slow, *later = ((tmp_path / str(number)).read_text() for number in range(4))
    assert slow != first and later == [first, first]


def test_a_gpu_that_pytorch_cannot_use_is_found_before_it_is_reserved(nodes):
    warnings = []
    assert gpus.gpus_are_worth_asking_for(warnings.append) == torch.cuda.is_available()
    assert ["cannot be used" in each for each in warnings] == [True] * (
        not torch.cuda.is_available()
    )


def test_texts_that_outgrow_a_share_of_a_gpu_are_encoded_on_a_whole_one(nodes, tmp_path):
    def job(name, least_share):
        def run(store, device):
            if (share := ray.get_runtime_context().get_assigned_resources()["GPU"]) < least_share:
                raise RuntimeError("CUDA out of memory")
            (tmp_path / name).write_text(f"{share:g}")

        return SimpleNamespace(run=run)

    jobs, done = [job("short", 0), job("long", 1), job("too long", 2)], []
    with pytest.raises(sweep.BadInput, match="ran out of memory on a whole GPU"):
        done += ray_data.run_encoding(jobs, None, {"CPU": 1, "GPU": 0.25}, print)
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {
        "short": "0.25",
        "long": "1",
    }
    assert len(done) == 2


def test_cells_go_where_they_should_and_outlive_a_full_gpu_and_a_lost_node(
    nodes, study, finished, tmp_path, monkeypatch
):
    cpus, gpu = nodes
    log, doomed = tmp_path / "started", cpus[0].node_id
    raylet = cpus[0].all_processes["raylet"][0].process.pid

    class Unlucky(Worker):
        def _fits(self, unit):
            node = ray.get_runtime_context().get_node_id()
            share = self.trial_resources.required_resources.get("GPU", 0)
            with Path(log).open("a") as file:
                print(unit.model.kind, unit.seed, share, node, file=file)
            if unit.seed == 1 and 0 < share < 1:
                import torch

                raise torch.OutOfMemoryError
            for was_last in super()._fits(unit):
                if node == doomed:
                    os.kill(raylet, 9)
                    os._exit(1)
                yield was_last

    monkeypatch.setattr(trials, "Worker", Unlucky)
    monkeypatch.setattr(on_ray, "gpus_are_worth_asking_for", lambda warn: True)  # as if it worked
    sweep.run(study, out=tmp_path / "out", quiet=True)

    started = pd.read_csv(log, sep=" ", names=["kind", "seed", "gpu", "node"]).drop_duplicates()
    neural, others = started[started.kind == "word-cnn"], started[started.kind != "word-cnn"]
    assert set(neural.node) == {gpu.node_id}
    assert sorted(zip(neural.seed, neural.gpu, strict=True)) == [(0, 0.25), (1, 0.25), (1, 1)]
    assert (set(others.node), set(others.gpu)) == ({node.node_id for node in cpus}, {0})
    assert [node["NodeID"] for node in ray.nodes() if not node["Alive"]] == [doomed]

    alone = scores(finished / "out").query("noise == 'historical' and level == 0.5")
    of_typos = ["test_rate_deleted", "test_rate_inserted"]
    alone = alone.drop(columns=of_typos).dropna(axis=1, how="all").reset_index(drop=True)
    got = scores(tmp_path / "out").dropna(axis=1, how="all")
    pd.testing.assert_frame_equal(got.drop(columns="device"), alone.drop(columns="device"))
