"""Run trials with Ray Tune. Workers write scores to the store; Tune only carries the news."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import ray
from ray import tune
from ray.exceptions import OutOfMemoryError
from ray.tune.schedulers import FIFOScheduler

from sweep.engine.gpus import Warn, own_device
from sweep.engine.interface import TrialListener
from sweep.engine.resources import Resources
from sweep.grid.work import Trial
from sweep.privacy import environment
from sweep.store.path import CannotWrite
from sweep.store.records import Failure
from sweep.store.store import Store
from sweep.tasks.fitting import Fitter, failure_of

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
    warn: Warn,
) -> None:
    """Trials start in the order given. Those that outgrow a share of a GPU then get a whole one."""
    while trials:
        relay = _Relay(trials, listener, warn)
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
            tune_config=tune.TuneConfig(reuse_actors=True, scheduler=InOrder()),
            run_config=tune.RunConfig(
                storage_path=str(scratch / "tune"),
                verbose=0,
                callbacks=[relay],
                failure_config=tune.FailureConfig(max_failures=_RETRIES),
                checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
            ),
        ).fit()


class Worker(tune.Trainable):
    """A step is one fit. Errors are reported and not raised, so that Ray keeps the actor."""

    def setup(self, config: dict[str, int], trials: Sequence[Trial], store: Store) -> None:
        self._trials, self._fitter, self._gpu = trials, Fitter(store), None
        self._device, self._warning = own_device()
        if ray.get_gpu_ids():
            from trainables.neural import gpu

            self._gpu = gpu
        self.reset_config(config)

    def reset_config(self, config: dict[str, int]) -> bool:
        self._fits = self._fitter.fits(self._trials[config["trial"]], self._device)
        return True

    def step(self) -> dict[str, Any]:
        result = self._next_fit()
        if self._gpu:
            self._gpu.release()
        return result | {"warning": self._warning}

    def _next_fit(self) -> dict[str, Any]:
        try:
            return {"done": next(self._fits, True)}
        except CannotWrite as error:
            return {"done": True, "cannot_write": str(error)}
        except Exception as error:
            failure = failure_of(error)
            gpu_full = bool(self._gpu and self._gpu.is_out_of_memory(error))
            return {"done": True, "failure": failure.model_dump_json(), "gpu_full": gpu_full}


class _Relay(tune.Callback):
    def __init__(self, trials: Sequence[Trial], listener: TrialListener, warn: Warn) -> None:
        self._trials, self._listener, self._warn = trials, listener, warn
        self.crowded: list[Trial] = []  # those that ran out of memory on their share of a GPU
        self._deadlines: dict[Any, float] = {}  # of the running fits that have a time limit
        self._overdue: set[Any] = set()
        self._cannot_write: CannotWrite | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {}  # Tune pickles its callbacks, for a restore that is never asked of it

    def on_trial_start(self, trial: Any, **_: Any) -> None:
        if limit := self._trials[trial.config["trial"]].time_limit:
            self._deadlines[trial] = time.monotonic() + limit

    def on_trial_recover(self, trial: Any, **_: Any) -> None:
        self._deadlines.pop(trial, None)

    def on_trial_result(self, trial: Any, result: dict[str, Any], **_: Any) -> None:
        self._deadlines.pop(trial, None)
        if warning := result.get("warning"):
            self._warn(warning)
        if not result["done"]:
            self.on_trial_start(trial)  # of its next fit
            self._listener.fitted(self._trials[trial.config["trial"]])

    def on_trial_complete(self, trial: Any, **_: Any) -> None:
        trial.metric_analysis.clear()  # running means of Tune's own counters: 13 KB for each trial
        trial.metric_n_steps.clear()
        result = trial.last_result
        if "cannot_write" in result:
            self._cannot_write = CannotWrite(result["cannot_write"])
        elif result.get("gpu_full") and trial.placement_group_factory.required_resources["GPU"] < 1:
            self.crowded.append(self._trials[trial.config["trial"]])
        else:
            reported = result.get("failure")
            self._end(trial, Failure.model_validate_json(reported) if reported else None)

    def on_trial_error(self, trial: Any, **_: Any) -> None:
        self._deadlines.pop(trial, None)
        error = trial.get_error()
        how = "ran out of memory" if isinstance(error, OutOfMemoryError) else "died"
        cause = f"its worker {how} on each of {_RETRIES + 1} tries"
        if trial in self._overdue:
            limit = self._trials[trial.config["trial"]].time_limit
            cause = f"a fit was stopped after its time_limit of {limit:g} seconds"
        self._end(trial, Failure(cause=cause, traceback=str(error)))

    def on_step_end(self, **_: Any) -> None:
        for trial in [each for each, due in self._deadlines.items() if due < time.monotonic()]:
            # A fit that hangs in compiled code heeds no signal, so its worker is killed.
            del self._deadlines[trial]
            self._overdue.add(trial)
            trial.max_failures = 0
            ray.kill(trial.temporary_state.ray_actor)
        if self._cannot_write:  # every other trial would be computed in vain
            raise self._cannot_write

    def _end(self, trial: Any, failure: Failure | None) -> None:
        try:
            self._listener.ended(self._trials[trial.config["trial"]], failure)
        except CannotWrite as error:
            self._cannot_write = error


class InOrder(FIFOScheduler):
    """Gives a free worker the first trial that has no worker yet, and that suits it.

    Tune's own choice is the first pending trial, even if a worker is already starting for it. It
    then stops that worker, so a new node may never get to work. And if the free worker does not
    suit that trial, Tune gives it any other, in no order.
    """

    def choose_trial_to_run(self, tune_controller: Any) -> Any:
        controller = tune_controller._tune_controller
        free, actors = controller._actor_cache, controller._actor_manager
        if free.num_cached_objects:
            for trial in controller.get_trials():
                if (
                    trial.status == trial.PENDING
                    and free.has_cached_object(trial.placement_group_factory)
                    and not actors.is_actor_started(controller._trial_to_actor.get(trial))
                ):
                    return trial
        return super().choose_trial_to_run(tune_controller)
