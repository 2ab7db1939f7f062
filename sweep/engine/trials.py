"""Run trials with Ray Tune. Workers write scores to the store; Tune only carries the news."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ray
from ray import tune
from ray.exceptions import OutOfMemoryError
from ray.tune.schedulers import FIFOScheduler

from sweep.engine.gpus import Warn, own_device
from sweep.engine.interface import TrialListener
from sweep.engine.ordering import Bundle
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
    bundles: Sequence[Bundle], store: Store, listener: TrialListener, scratch: Path, warn: Warn
) -> None:
    """Each bundle is one trial of Tune's. They start in the order given.

    A unit is run again afterwards if it outgrew its share of a GPU, or if its bundle's worker died
    and another unit may be to blame.
    """
    while bundles:
        relay = _Relay(bundles, listener, warn)
        _tune(bundles, store, relay, scratch)
        bundles = relay.again


def _tune(bundles: Sequence[Bundle], store: Store, relay: "_Relay", scratch: Path) -> None:
    requests = [dict(bundle.request) for bundle in bundles]
    worker = tune.with_resources(
        tune.with_parameters(Worker, bundles=bundles, store=store),
        lambda config: tune.PlacementGroupFactory([requests[config["bundle"]]]),
    )
    worker.__qualname__ = Worker.__name__  # as `ps` and Ray's dashboard show it
    with environment(_TUNE):
        tune.Tuner(
            worker,
            param_space={"bundle": tune.grid_search(range(len(bundles)))},
            tune_config=tune.TuneConfig(reuse_actors=True, scheduler=InOrder()),
            run_config=tune.RunConfig(
                storage_path=str(scratch / "tune"),
                verbose=0,
                callbacks=[relay],
                failure_config=tune.FailureConfig(max_failures=_RETRIES),
                checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
            ),
        ).fit()


class _News(NamedTuple):
    """What came of one fit."""

    unit: int  # its number in the bundle
    was_last: bool
    failure: Failure | None = None
    gpu_full: bool = False


class Worker(tune.Trainable):
    """A step is one fit, or several short ones.

    Errors are reported and not raised, so that Ray keeps the actor.
    """

    def setup(self, config: dict[str, int], bundles: Sequence[Bundle], store: Store) -> None:
        self._bundles, self._fitter, self._gpu = bundles, Fitter(store), None
        self._device, self._warning = own_device()
        if ray.get_gpu_ids():
            from trainables.neural import gpu

            self._gpu = gpu
        self.reset_config(config)

    def reset_config(self, config: dict[str, int]) -> bool:
        self._bundle = self._bundles[config["bundle"]]
        self._news = self._run(self._bundle)
        return True

    def step(self) -> dict[str, Any]:
        due, news = time.monotonic() + self._bundle.seconds_a_step, []
        try:
            for each in self._news:
                if self._gpu:
                    self._gpu.release()
                news.append(each)
                done = each.was_last and each.unit == len(self._bundle.units) - 1
                if done or time.monotonic() >= due:
                    break
        except CannotWrite as error:
            return {"done": True, "news": news, "cannot_write": str(error)}
        return {"done": done, "news": news, "warning": self._warning}

    def _run(self, bundle: Bundle) -> Iterator[_News]:
        for number, unit in enumerate(bundle.units):
            fits, news = self._fits(unit), _News(number, was_last=False)
            while not news.was_last:
                try:
                    news = _News(number, next(fits, True))
                except CannotWrite:
                    raise
                except Exception as error:
                    gpu_full = bool(self._gpu and self._gpu.is_out_of_memory(error))
                    news = _News(number, True, failure_of(error), gpu_full)
                yield news

    def _fits(self, unit: Trial) -> Iterator[bool]:
        return self._fitter.fits(unit, self._device)


class _Relay(tune.Callback):
    def __init__(self, bundles: Sequence[Bundle], listener: TrialListener, warn: Warn) -> None:
        self._bundles, self._listener, self._warn = bundles, listener, warn
        self._open = [dict(enumerate(bundle.units)) for bundle in bundles]  # units not yet ended
        self.again: list[Bundle] = []
        self._deadlines: dict[Any, float] = {}  # of the running fits that have a time limit
        self._overdue: set[Any] = set()
        self._cannot_write: CannotWrite | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {}  # Tune pickles its callbacks, for a restore that is never asked of it

    def on_trial_start(self, trial: Any, **_: Any) -> None:
        if unit := next(iter(self._open[trial.config["bundle"]].values()), None):
            self._listener.started(unit)
            if unit.time_limit:
                self._deadlines[trial] = time.monotonic() + unit.time_limit

    def on_trial_recover(self, trial: Any, **_: Any) -> None:
        self._deadlines.pop(trial, None)

    def on_trial_result(self, trial: Any, result: dict[str, Any], **_: Any) -> None:
        self._deadlines.pop(trial, None)
        if warning := result.get("warning"):
            self._warn(warning)
        bundle, units = self._bundles[trial.config["bundle"]], self._open[trial.config["bundle"]]
        # A worker that takes over from a dead one reports the ended units again.
        for news in (each for each in result["news"] if each.unit in units):
            if not news.was_last:
                self._listener.fitted(units[news.unit])
            elif news.gpu_full and bundle.request["GPU"] < 1:
                self.again.append(Bundle((units.pop(news.unit),), {**bundle.request, "GPU": 1}))
            else:
                self._end(units.pop(news.unit), news.failure)
        if "cannot_write" in result:
            self._cannot_write = CannotWrite(result["cannot_write"])
        elif not result["done"]:
            self.on_trial_start(trial)  # of its next fit

    def on_trial_complete(self, trial: Any, **_: Any) -> None:
        trial.metric_analysis.clear()  # running means of Tune's own counters: 13 KB for each trial
        trial.metric_n_steps.clear()

    def on_trial_error(self, trial: Any, **_: Any) -> None:
        self._deadlines.pop(trial, None)
        bundle, units = self._bundles[trial.config["bundle"]], self._open[trial.config["bundle"]]
        if len(bundle.units) > 1:
            self.again += [Bundle((unit,), bundle.request) for unit in units.values()]
            return
        error = trial.get_error()
        how = "ran out of memory" if isinstance(error, OutOfMemoryError) else "died"
        for unit in units.values():
            cause = f"its worker {how} on each of {_RETRIES + 1} tries"
            if trial in self._overdue:
                cause = f"a fit was stopped after its time_limit of {unit.time_limit:g} seconds"
            self._end(unit, Failure(cause=cause, traceback=str(error)))

    def on_step_end(self, **_: Any) -> None:
        for trial in [each for each, due in self._deadlines.items() if due < time.monotonic()]:
            # A fit that hangs in compiled code heeds no signal, so its worker is killed.
            del self._deadlines[trial]
            self._overdue.add(trial)
            trial.max_failures = 0
            ray.kill(trial.temporary_state.ray_actor)
        if self._cannot_write:  # every other trial would be computed in vain
            raise self._cannot_write

    def _end(self, unit: Trial, failure: Failure | None) -> None:
        try:
            self._listener.ended(unit, failure)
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
