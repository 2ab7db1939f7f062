"""Check the replay against the real engine, on several Ray nodes on this machine.

    python -m benchmarks.replay_check FOLDER NODES

The workers are stand-ins: each sleeps for a fit's measured time, so that many can run on few cores.
This tries our ordering and Tune's scheduling. It says nothing of a network, a store, or fits that
compete for a node's memory. The clock starts when all workers are up, and each takes 0.3 GB.
"""

import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

from benchmarks.replay import CORES_A_NODE, MeasuredStudy
from sweep.grid.work import Trial
from sweep.privacy import environment, no_cloud_probe, private
from sweep.progress import Silent
from sweep.store.records import Failure
from sweep.store.store import Store

with private():
    import ray
    from ray.cluster_utils import Cluster

    from sweep.engine.on_ray import ray_engine
    from sweep.engine.ordering import Bundle
    from sweep.engine.trials import Worker

_NODE = {"object_store_memory": 2**27, "include_dashboard": False}


class _Clock:
    """Notes when the last trial ends."""

    def started(self, trial: Trial) -> None:
        pass

    def fitted(self, trial: Trial) -> None:
        pass

    def ended(self, trial: Trial, failure: Failure | None) -> None:
        if failure:
            raise SystemExit(f"A stand-in failed: {failure.cause}")
        self.end = time.time()


def _sleeper(study: MeasuredStudy, arrivals: Path, cores: int) -> type[Worker]:
    """Each worker leaves a file in `arrivals`, and waits until all cores have a worker."""

    class Sleeper(Worker):
        def setup(self, config: dict[str, int], bundles: Sequence[Bundle], store: Store) -> None:
            super().setup(config, bundles, store)
            (arrivals / self.trial_id).touch()
            while len(list(arrivals.iterdir())) < cores:
                time.sleep(0.2)

        def _fits(self, unit: Trial) -> Iterator[bool]:
            for number, seconds in enumerate(study.fit_seconds([unit]), 1):
                time.sleep(seconds)
                yield number == len(unit.fits)

    return Sleeper


def check(study: MeasuredStudy, nodes: int, scratch: Path) -> None:
    cores, arrivals, clock = CORES_A_NODE * nodes, scratch / "arrivals", _Clock()
    arrivals.mkdir()
    cluster = Cluster()
    try:
        # Ray would start a spare worker for each core.
        with no_cloud_probe(scratch), environment({"RAY_enable_worker_prestart": "0"}):
            for _ in range(nodes):
                cluster.add_node(num_cpus=CORES_A_NODE, memory=64 * 2**30, **_NODE)
            ray.init(cluster.address, log_to_driver=False)
        with (
            patch("sweep.engine.trials.Worker", _sleeper(study, arrivals, cores)),
            ray_engine(None, None, Silent()) as engine,
        ):
            engine.run_trials(study.trials, Store(scratch / "store"), clock)
    finally:
        ray.shutdown()
        cluster.shutdown()
    started = sorted(each.stat().st_mtime for each in arrivals.iterdir())
    ideal = sum(study.all_fits) / cores
    print(f"{cores} cores. {len(started)} workers were started.")
    for name, seconds in ("Replay", study.replayed(cores)), ("Run", clock.end - started[cores - 1]):
        print(f"{name}: {seconds:,.1f} s, {ideal / seconds:.1%} of linear")


if __name__ == "__main__":
    with private(), tempfile.TemporaryDirectory() as folder:
        check(MeasuredStudy.read(Path(sys.argv[1])), int(sys.argv[2]), Path(folder))
