"""Make Tune give a free worker the next trial in our order."""

from typing import Any

from ray.tune.schedulers import FIFOScheduler


class InOrder(FIFOScheduler):
    """Chooses the first trial that has no worker yet, and that a free worker can take.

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
