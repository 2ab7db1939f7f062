"""Run trials with Ray Tune. Workers write scores to the store; Tune only carries the news."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ray import tune
from ray.exceptions import OutOfMemoryError

from sweep.engine.interface import TrialListener
from sweep.engine.resources import Resources
from sweep.engine.worker import Worker
from sweep.grid.work import Trial
from sweep.privacy import environment
from sweep.store.path import DiskFull
from sweep.store.records import Failure
from sweep.store.store import Store

_RETRIES = 2  # after a worker's death. An exception would only recur, and is not retried.
_TUNE = {
    "TUNE_DISABLE_SIGINT_HANDLER": "1",  # or `fit` would return normally after Ctrl-C
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_GLOBAL_CHECKPOINT_S": "1000000",  # the store is the checkpoint
    "TUNE_WARN_EXCESSIVE_EXPERIMENT_CHECKPOINT_SYNC_THRESHOLD_S": "0",
    "RAY_AIR_NEW_OUTPUT": "0",
}


def run_trials(
    trials: Sequence[Trial],
    requests: Mapping[str, Resources],
    store: Store,
    listener: TrialListener,
    scratch: Path,
) -> None:
    """Trials start in the order given. Those that outgrow a share of a GPU then get a whole one."""
    while trials:
        relay = _Relay(trials, listener)
        _tune(trials, [requests[trial.key] for trial in trials], store, relay, scratch)
        trials = relay.crowded
        requests = {trial.key: {**requests[trial.key], "GPU": 1} for trial in trials}


def _tune(
    trials: Sequence[Trial], requests: list[Resources], store: Store, relay: "_Relay", scratch: Path
) -> None:
    worker = tune.with_resources(
        tune.with_parameters(Worker, trials=trials, store=store),
        lambda config: tune.PlacementGroupFactory([dict(requests[config["trial"]])]),
    )
    worker.__qualname__ = Worker.__name__  # as `ps` and Ray's dashboard show it
    with environment(_TUNE):
        tune.Tuner(
            worker,
            param_space={"trial": tune.grid_search(range(len(trials)))},
            tune_config=tune.TuneConfig(reuse_actors=True),
            run_config=tune.RunConfig(
                storage_path=str(scratch / "tune"),
                verbose=0,
                callbacks=[relay],
                failure_config=tune.FailureConfig(max_failures=_RETRIES),
                checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
            ),
        ).fit()


class _Relay(tune.Callback):
    def __init__(self, trials: Sequence[Trial], listener: TrialListener) -> None:
        self._trials, self._listener = trials, listener
        self.crowded: list[Trial] = []
        self._disk_full: DiskFull | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {}  # Tune pickles its callbacks, for a restore that is never asked of it

    def on_trial_result(self, trial: Any, result: dict[str, Any], **_: Any) -> None:
        if not result["done"]:
            self._listener.fitted(self._trials[trial.config["trial"]])

    def on_trial_complete(self, trial: Any, **_: Any) -> None:
        trial.metric_analysis.clear()  # running means of Tune's own counters: 13 KB for each trial
        trial.metric_n_steps.clear()
        result = trial.last_result
        if "disk_full" in result:
            self._disk_full = DiskFull(result["disk_full"])
        elif result.get("gpu_full") and trial.placement_group_factory.required_resources["GPU"] < 1:
            self.crowded.append(self._trials[trial.config["trial"]])
        else:
            reported = result.get("failure")
            self._end(trial, Failure.model_validate_json(reported) if reported else None)

    def on_trial_error(self, trial: Any, **_: Any) -> None:
        error = trial.get_error()
        how = "ran out of memory" if isinstance(error, OutOfMemoryError) else "died"
        cause = f"its worker {how} on each of {_RETRIES + 1} tries"
        self._end(trial, Failure(cause=cause, traceback=str(error)))

    def on_step_end(self, **_: Any) -> None:
        if self._disk_full:  # every other trial would be computed in vain
            raise self._disk_full

    def _end(self, trial: Any, failure: Failure | None) -> None:
        try:
            self._listener.ended(self._trials[trial.config["trial"]], failure)
        except DiskFull as error:
            self._disk_full = error
