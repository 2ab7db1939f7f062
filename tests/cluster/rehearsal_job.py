"""`ray job submit` on a cluster whose autoscaler leaves no file, as KubeRay's: `make rehearse-job`.

The autoscaler is Ray's real one. Its nodes are processes on this machine, with a pretended GPU.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

from sweep.privacy import no_cloud_probe, private
from tests.support import COMMAND, noisesweep, write_study
from tests.sweep.reading import scores

GB = 2**30
COMMANDS = ["initialization", "setup", "head_setup", "worker_setup"]
COMMANDS += ["head_start_ray", "worker_start_ray"]
PRETENDED = ("use_node_id_as_ip", "disable_node_updaters", "disable_launch_config_check")


def kind(**resources):
    resources |= {"CPU": 1, "memory": 4 * GB, "object_store_memory": 2**27}
    return {"resources": resources, "node_config": {}, "min_workers": 0, "max_workers": 1}


def test_a_submitted_job_works_on_the_workers_and_has_a_gpu_node_started(tmp_path):
    # Nothing needs stopping: all processes end with this one's PID namespace, and /mnt with them.
    assert os.getpid() == 1, "start this with `make rehearse-job`"
    subprocess.check_call(["ip", "link", "set", "lo", "up"])
    subprocess.check_call(["mount", "-t", "tmpfs", "none", "/mnt"])
    models = ["svm", {"kind": "word-cnn", "epochs": 2}]
    study = write_study(tmp_path, models=models, levels=[0.5], seeds=[0], evaluate=["clean"])
    with private(), no_cloud_probe(tmp_path):
        os.environ["PATH"] = f"{sys.prefix}/bin:{os.environ['PATH']}"
        import ray
        from ray.autoscaler._private.fake_multi_node.node_provider import FAKE_HEAD_NODE_ID as HEAD

        from sweep.engine.waiting import can_start

        kinds = {"cpu": kind(**{"cpu-node": 1}), "gpu": kind(GPU=1)}
        kinds["ray.head.default"] = {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0}
        provider = {"type": "fake_multinode", "head_node_id": HEAD, "launch_multiple": True}
        provider |= dict.fromkeys(PRETENDED, True)
        config = {"provider": provider, "available_node_types": kinds, "max_workers": 2}
        config |= {"cluster_name": "job", "head_node_type": "ray.head.default", "auth": {}}
        config |= {"file_mounts": {}, "cluster_synced_files": [], "idle_timeout_minutes": 30}
        config |= {f"{name}_commands": [] for name in COMMANDS}
        # The provider reads its defaults from this file, which Ray's package lacks.
        package = Path(ray.__file__).with_name("autoscaler") / "_private/fake_multi_node"
        shutil.copytree(package, "/mnt/provider")
        Path("/mnt/provider/example.yaml").write_text(yaml.safe_dump(config))
        # It also cannot start a node whose memory is stated, as that of KubeRay's pods is.
        source, cpus = Path("/mnt/provider/node_provider.py"), 'num_cpus=resources.pop("CPU", 0),'
        source.write_text(
            source.read_text().replace(cpus, cpus + 'memory=resources.pop("memory"),')
        )
        subprocess.check_call(["mount", "--bind", "/mnt/provider", package])
        os.environ.update(RAY_enable_autoscaler_v2="1", RAY_TMPDIR="/mnt", RAY_worker_niceness="0")
        start = ["ray", "start", "--head", "--num-cpus=0", f"--object-store-memory={2**27}"]
        start.append("--autoscaling-config=/mnt/provider/example.yaml")
        as_head = {"RAY_FAKE_CLUSTER": "1", "RAY_CLOUD_INSTANCE_ID": HEAD}
        subprocess.check_call(start, env=os.environ | as_head)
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
    assert noisesweep("run", study, "--out", tmp_path / "alone", "--cpus", 1).returncode == 0
    pd.testing.assert_frame_equal(scores(tmp_path / "job"), scores(tmp_path / "alone"))
