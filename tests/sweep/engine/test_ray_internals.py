"""What the engine uses of Ray beyond its public interface. Check each before allowing a new Ray."""

import inspect
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

from sweep.privacy import private

# Where in Ray, and the words that must stand in its source.
INTERNALS = {
    "ray._private.node:Node": [
        "self.start_api_server(",
        "self.start_monitor()",
        "self.start_log_monitor()",
        "def get_logs_dir_path",
        "self.head =",
        "wait_for_persisted_port(",
        "services.get_node(",
    ],
    "ray._private.ray_constants:": ["ENABLE_RAY_CLUSTER =", "MONITOR_LOG_FILE_NAME ="],
    "ray._private.services:": [
        "ray_constants.ENABLE_RAY_CLUSTER",
        "def start_ray_process",
        "--dashboard_agent_command=",
        "--runtime_env_agent_port=",
        "--runtime-env-agent-port=",
    ],
    "ray._private.worker:": ["global_worker =", '"_temp_dir"', "job_config._client_job"],
    "ray.autoscaler.v2.sdk:": ["def get_cluster_status", "GetClusterStatusReply()"],
    "ray.data._internal.execution.streaming_executor:": [
        "self._cluster_autoscaler = create_cluster_autoscaler(",
        "self._cluster_autoscaler.get_total_resources()",
    ],
    "ray.data.context:": ["execution_no_progress_timeout_s:"],
    "ray.tune.execution.tune_controller:": [
        "self._tune_controller =",
        "self._actor_cache =",
        "self._actor_manager =",
        "self._trial_to_actor",
        ".num_cached_objects",
        ".has_cached_object(",
        ".is_actor_started(",
    ],
    "ray.tune.experiment.trial:": [
        "def metric_analysis",
        "def metric_n_steps",
        "self.max_failures =",
        "temporary_state.ray_actor",
    ],
}


@pytest.mark.parametrize("place", INTERNALS)
def test_ray_still_has_the_internals_that_we_use(place):
    module, _, name = place.partition(":")
    with private():
        found = import_module(module)
    source = inspect.getsource(getattr(found, name) if name else found)
    assert [words for words in INTERNALS[place] if words not in source] == []


def test_only_the_minor_release_that_was_checked_is_allowed():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())
    with private():
        major, minor = map(int, import_module("ray").__version__.split(".")[:2])
    [wanted] = [each for each in project["project"]["dependencies"] if each.startswith("ray[")]
    assert wanted.endswith(f">={major}.{minor},<{major}.{minor + 1}")
