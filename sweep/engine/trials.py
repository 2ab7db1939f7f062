"""Run trials with Ray Tune. Workers write scores to the store; Tune only carries the news."""

import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import ray
from ray import tune
from ray.exceptions import OutOfMemoryError

from sweep.engine.resources import Resources
from sweep.evaluation.fitting import Fitter
from sweep.grid.work import Trial
from sweep.privacy import environment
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


class Listener(Protocol):
    def fitted(self, trial: Trial) -> None: ...

    def ended(self, trial: Trial, failure: Failure | None) -> None: ...


def run_trials(
    trials: Sequence[Trial],
    requests: Mapping[str, Resources],
    store: Store,
    listener: Listener,
    scratch: Path,
) -> None:
    """Trials start in the order given."""
    worker = tune.with_resources(
        tune.with_parameters(_Worker, trials=trials, store=store),
        lambda config: tune.PlacementGroupFactory([dict(requests[trials[config["trial"]].key])]),
    )
    with environment(_TUNE):
        tune.Tuner(
            worker,
            param_space={"trial": tune.grid_search(range(len(trials)))},
            tune_config=tune.TuneConfig(reuse_actors=True),
            run_config=tune.RunConfig(
                storage_path=str(scratch / "tune"),
                verbose=0,
                callbacks=[_Relay(trials, listener)],
                failure_config=tune.FailureConfig(max_failures=_RETRIES),
                checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
            ),
        ).fit()


class _Worker(tune.Trainable):
    """A step is one fit."""

    def setup(self, config: dict[str, int], trials: Sequence[Trial], store: Store) -> None:
        self._trials, self._fitter = trials, Fitter(store)
        self.reset_config(config)

    def reset_config(self, config: dict[str, int]) -> bool:
        trial = self._trials[config["trial"]]
        self._fits = self._fitter.fits(trial, "cuda" if ray.get_gpu_ids() else "cpu")
        return True

    def step(self) -> dict[str, Any]:
        try:
            next(self._fits)
        except StopIteration:
            return {"done": True}
        except Exception as error:  # reported and not raised, so that Ray keeps this worker
            cause = f"{type(error).__name__}: {error}"
            failure = Failure(cause=cause, traceback=traceback.format_exc())
            return {"done": True, "failure": failure.model_dump_json()}
        return {"done": False}


class _Relay(tune.Callback):
    def __init__(self, trials: Sequence[Trial], listener: Listener) -> None:
        self._trials, self._listener = trials, listener

    def __getstate__(self) -> dict[str, Any]:
        return {}  # Tune pickles its callbacks, for a restore that is never asked of it

    def on_trial_result(self, trial: Any, result: dict[str, Any], **_: Any) -> None:
        if not result["done"]:
            self._listener.fitted(self._trials[trial.config["trial"]])

    def on_trial_complete(self, trial: Any, **_: Any) -> None:
        reported = trial.last_result.get("failure")
        failure = Failure.model_validate_json(reported) if reported else None
        self._listener.ended(self._trials[trial.config["trial"]], failure)

    def on_trial_error(self, trial: Any, **_: Any) -> None:
        error = trial.get_error()
        how = "ran out of memory" if isinstance(error, OutOfMemoryError) else "died"
        cause = f"its worker {how} on each of {_RETRIES + 1} tries"
        failure = Failure(cause=cause, traceback=str(error))
        self._listener.ended(self._trials[trial.config["trial"]], failure)
