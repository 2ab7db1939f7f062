import os
from types import SimpleNamespace

import psutil
import pyarrow as pa
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import sweep
from sweep.engine.allotment import Allotment, allotment
from tests.support import write_study

GB = 2**30
V1 = (
    "4:memory:/slurm/job/step\n2:cpu,cpuacct:/slurm/job/step",
    "1 0 0:1 / {0}/m rw - cgroup cgroup rw,memory\n2 0 0:2 / {0}/c rw - cgroup x rw,cpu,cpuacct",
)
V2 = ("0::/slurm/job/step", "1 0 0:1 / {0} rw shared:4 - cgroup2 cgroup2 rw")
CONTAINER = ("4:memory:/docker/abc", "1 0 0:1 /docker/abc {0} ro - cgroup cgroup rw,memory")


@pytest.fixture
def large_node(monkeypatch):
    """128 cores, of which we may use 64, and 512 GB."""
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)
    memory = SimpleNamespace(total=512 * GB, available=100 * GB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))


@pytest.mark.parametrize(
    ("layout", "files", "expected"),
    [
        (V2, {"slurm/job/cpu.max": "max 100000", "slurm/job/memory.max": "max"}, (64, 512, 100)),
        (V2, {"slurm/job/step/cpu.max": "50000 100000"}, (1, 512, 100)),
        (V2, {"slurm/job/memory.max": 8 * GB, "slurm/job/step/memory.max": 9 * GB}, (64, 8, 8)),
        (V2, {"slurm/cpu.max": "450000 100000", "slurm/other/cpu.max": "1 1"}, (4, 512, 100)),
        (V1, {"c/slurm/cpu.cfs_quota_us": 300, "c/slurm/cpu.cfs_period_us": 100}, (3, 512, 100)),
        (V1, {"c/cpu.cfs_quota_us": -1, "c/cpu.cfs_period_us": 100}, (64, 512, 100)),
        (V1, {"m/slurm/job/memory.limit_in_bytes": 4 * GB}, (64, 4, 4)),
        (CONTAINER, {"memory.limit_in_bytes": 2 * GB}, (64, 2, 2)),
    ],
)
def test_the_tightest_of_our_cgroups_and_their_parents_counts(
    large_node, tmp_path, layout, files, expected
):
    files = files | {"cgroup": layout[0], "mountinfo": layout[1].format(tmp_path)}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert allotment(proc=tmp_path) == Allotment(*expected)


@pytest.mark.parametrize(
    ("slurm", "cpus", "expected"),
    [
        ({"CPUS_ON_NODE": 4, "MEM_PER_NODE": 8192}, None, (4, 8)),
        ({"CPUS_ON_NODE": 8, "CPUS_PER_TASK": 2, "MEM_PER_CPU": 3072}, None, (2, 6)),
        ({"CPUS_ON_NODE": 4, "MEM_PER_NODE": 0}, 16, (4, 512)),
        ({}, 3, (3, 512)),
    ],
)
def test_slurm_and_the_user_can_only_lower_it(
    large_node, tmp_path, monkeypatch, slurm, cpus, expected
):
    for name, value in slurm.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    allotted = allotment(cpus, proc=tmp_path)
    assert (allotted.cores, allotted.memory_gb) == expected


def test_a_cell_within_the_limit_runs_even_if_other_programs_hold_the_memory():
    crowded = Allotment(cores=4, memory_gb=16, free_gb=5.5)
    assert [crowded.gb_for_workers(gb) for gb in (1, 10, 20)] == [4, 10, 16]


def test_thread_pools_shrink_for_a_run_and_grow_back():
    def sizes():
        return {each["num_threads"] for each in threadpool_info()}, pa.cpu_count()

    with threadpool_limits(2):
        before = sizes()
        with Allotment(1, 1, 1).limiting_threads():
            assert sizes() == ({1}, 1)
        assert sizes() == before


def test_no_cpus_are_refused(tmp_path):
    with pytest.raises(sweep.BadInput, match="cpus must be a whole number above 0"):
        sweep.run(write_study(tmp_path), out=tmp_path / "out", cpus=0)
