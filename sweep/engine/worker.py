"""The actor that runs trials, one after another."""

from collections.abc import Sequence
from typing import Any

import ray
from ray import tune

from sweep.engine.gpus import own_device
from sweep.grid.work import Trial
from sweep.store.path import CannotWrite
from sweep.store.store import Store
from sweep.tasks.fitting import Fitter, failure_of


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
