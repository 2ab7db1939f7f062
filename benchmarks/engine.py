"""What a cell costs when its model does nothing, beside a trial of bare Ray Tune.

Both start on a Ray that is up. Ours ends once the store, the report and MLflow hold every cell.
"""

import tempfile
import time
from pathlib import Path

import pandas as pd

import sweep
from benchmarks.timing import line
from sweep.privacy import environment, private
from sweep.tracking.run import database_uri

CELLS = 1000


def ours(out: Path) -> bool:
    frame = pd.DataFrame({"text": [f"text {n}" for n in range(20)], "label": ["a", "b"] * 10})
    model = {"kind": "nothing:Nothing", "folder": Path(__file__).parent}
    study = {"datasets": [frame], "models": [model], "noise": ["typos"]}
    study |= {"levels": [0], "seeds": list(range(CELLS)), "evaluate": ["clean"]}
    return (sweep.run(study, out=out, quiet=True)["status"] == "done").sum() == CELLS


def tracked(out: Path) -> bool:
    import mlflow

    mlflow.set_tracking_uri(database_uri(out / "mlflow.db"))
    cells = mlflow.search_runs(filter_string="metrics.level = 0", search_all_experiments=True)
    return (cells["status"] == "FINISHED").sum() == CELLS


def bare(out: Path) -> bool:
    from ray import tune

    with environment({"TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1", "RAY_AIR_NEW_OUTPUT": "0"}):
        results = tune.Tuner(
            lambda config: {"score": 0},
            param_space={"seed": tune.grid_search(range(CELLS))},
            tune_config=tune.TuneConfig(reuse_actors=True),
            run_config=tune.RunConfig(storage_path=str(out), verbose=0),
        ).fit()
    return results.num_terminated == CELLS


def main() -> None:
    with private(), tempfile.TemporaryDirectory() as scratch:
        import sweep.engine.on_ray  # noqa: F401
        from sweep.engine.cluster import cluster

        seconds, same = {}, True
        with cluster(None, Path(scratch, "ray.log")):
            for work in (bare, ours):
                started = time.perf_counter()
                same &= work(Path(scratch, work.__name__))
                seconds[work] = time.perf_counter() - started
        same &= tracked(Path(scratch, "ours"))
    print(line(f"{CELLS:,} empty cells", seconds[ours], "bare Ray Tune", seconds[bare], same))
    print(f"A cell costs {seconds[ours] / seconds[bare]:.2f}× as much as a bare trial")


if __name__ == "__main__":
    main()
