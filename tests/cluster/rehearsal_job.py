"""`ray job submit` on a cluster whose autoscaler leaves no file, as KubeRay's: `make rehearse-job`.

The autoscaler is Ray's real one. Its nodes are processes on this machine, with a pretended GPU.
"""

import os
import subprocess
import sys

import pandas as pd

from sweep.privacy import no_cloud_probe, private
from tests.support import COMMAND, noisesweep, write_study
from tests.sweep.reading import scores

GB = 2**30


def kind(**resources):
    resources |= {"CPU": 1, "memory": 4 * GB, "object_store_memory": 2**27}
    return {"resources": resources, "node_config": {}, "min_workers": 0, "max_workers": 1}


def test_a_submitted_job_works_on_the_workers_and_has_a_gpu_node_started(tmp_path):
    # Ray's test cluster calls `ray stop`, so it must see no other processes.
    assert os.getpid() == 1, "start this with `make rehearse-job`"
    subprocess.check_call(["ip", "link", "set", "lo", "up"])
    models = ["svm", {"kind": "word-cnn", "epochs": 2}]
    study = write_study(tmp_path, models=models, levels=[0.5], seeds=[0], evaluate=["clean"])
    with private(), no_cloud_probe(tmp_path):
        os.environ["PATH"] = f"{sys.prefix}/bin:{os.environ['PATH']}"
        import ray
        from ray.cluster_utils import AutoscalingCluster

        from sweep.engine.waiting import can_start

        kinds = {"cpu": kind(**{"cpu-node": 1}), "gpu": kind(GPU=1)}
        cluster = AutoscalingCluster({"CPU": 0, "object_store_memory": 2**27}, kinds, True)
        cluster.start()
        submit = ["ray", "job", "submit", "--", *COMMAND, "run", study, "--out", tmp_path / "job"]
        job = subprocess.run(submit, capture_output=True, text=True)
        print(said := " ".join(job.stdout.split()), job.stderr)
        assert job.returncode == 0 and "RAY_ADDRESS names the cluster" in said
        # Only a worker that holds a share of the pretended card finds this out.
        assert "cannot be used, so a CPU does its work" in said and "No GPU is at hand" not in said

        ray.init("auto")
        assert len(ray.nodes()) == 3
        assert not can_start({"CPU": 2, "GPU": 1, "memory": GB})
        ray.shutdown()
        cluster.shutdown()
    assert noisesweep("run", study, "--out", tmp_path / "alone", "--cpus", 1).returncode == 0
    pd.testing.assert_frame_equal(scores(tmp_path / "job"), scores(tmp_path / "alone"))
