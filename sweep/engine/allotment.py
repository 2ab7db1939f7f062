"""The cores and the memory that a run may use, which are often a small part of the machine's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow as pa
from threadpoolctl import ThreadpoolController

from sweep.errors import BadInput

_GB = 2**30
_GB_BESIDE_WORKERS = 1.5  # for the command, MLflow's process, and Ray's own with its object store


@dataclass(frozen=True)
class Allotment:
    cores: int
    memory_gb: float  # the job's limit, or all that the machine has
    free_gb: float  # the part of it that other programs leave us now

    def gb_for_workers(self, largest_gb: float = 0) -> float:
        """Work that fits the limit is never refused. If memory is short, less runs at once."""
        spare = max(self.free_gb - _GB_BESIDE_WORKERS, self.free_gb / 2)
        return max(spare, min(largest_gb, self.memory_gb))

    @contextmanager
    def limiting_threads(self) -> Iterator[None]:
        """Shrink the thread pools of this process's libraries, which know nothing of quotas."""
        pools, arrows = ThreadpoolController(), pa.cpu_count()
        large = [each["filepath"] for each in pools.info() if each["num_threads"] > self.cores]
        pa.set_cpu_count(min(arrows, self.cores))
        try:
            with pools.select(filepath=large).limit(limits=self.cores):
                yield
        finally:
            pa.set_cpu_count(arrows)


def allotment(cpus: int | None = None, proc: Path = Path("/proc/self")) -> Allotment:
    """Give the least of what the machine, the affinity, the cgroups, Slurm and `cpus` allow."""
    if cpus is not None and not (isinstance(cpus, int) and cpus > 0):
        raise BadInput(f"cpus must be a whole number above 0, not {cpus!r}.")
    machine = psutil.virtual_memory()
    # Slurm's numbers count too, since not every site has it enforce them.
    from_slurm = _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE")
    slurm_mb = _slurm("MEM_PER_NODE") or _slurm("MEM_PER_CPU") * from_slurm
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores, memory = [usable, from_slurm, cpus], [machine.total, slurm_mb * 2**20]
    for group in _cgroups(proc):
        match _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                cores.append(max(1, quota // period))
        memory += _numbers(group, "memory.max", "memory.high", "memory.limit_in_bytes")
    limit = min(filter(None, memory))
    return Allotment(min(filter(None, cores)), limit / _GB, min(limit, machine.available) / _GB)


def _slurm(name: str) -> int:
    value = os.environ.get(f"SLURM_{name}", "")
    return int(value) if value.isdigit() else 0


def _cgroups(proc: Path) -> Iterator[Path]:
    """Give this process's cgroups, of versions 1 and 2, and all above them, which bind it too."""
    if not (proc / "cgroup").exists():
        return
    groups = [line.split(":", 2) for line in (proc / "cgroup").read_text().splitlines()]
    for mount in (proc / "mountinfo").read_text(errors="replace").splitlines():
        _, _, _, root, point, *_, kind, _, options = mount.split(" ")
        for _, controllers, path in groups:
            is_of_version_1 = kind == "cgroup" and controllers.split(",")[0] in options.split(",")
            if is_of_version_1 or (kind == "cgroup2" and not controllers):
                # A container mounts only its own part of the tree.
                own = Path(os.path.relpath(path, root) if path.startswith(root) else ".")
                yield from (point / each for each in (own, *own.parents))


def _numbers(group: Path, *files: str) -> list[int]:
    """Read the numbers in those of these files that exist. "max" and -1 stand for no limit."""
    words = []
    for name in files:
        with suppress(OSError):
            words += (group / name).read_text().split()
    return [int(word) for word in words if word.isdigit()]
