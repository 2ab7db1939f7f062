import signal
from contextlib import suppress
from types import SimpleNamespace

import pytest

from sweep.engine.allotment import Allotment
from sweep.privacy import private

with private():
    from sweep.engine import starting


def test_a_node_takes_its_allotment_and_no_card_that_slurm_did_not_give(monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert starting.resources_of(Allotment(cores=4, memory_gb=2, free_gb=2)) == {
        "num_cpus": 4,
        "num_gpus": 0,
        "memory": 2**30,
        "object_store_memory": 2**27,
    }


def test_a_late_process_is_waited_for_and_a_dead_ones_last_words_are_shown(tmp_path):
    (tmp_path / "err").write_text("No space left")
    statuses = iter([None, None, 1])
    arguments = ["/ray/raylet", f"--stderr_filepath={tmp_path}/err"]
    raylet = SimpleNamespace(poll=statuses.__next__, args=arguments)

    def ask():
        raise RuntimeError("not yet")

    with pytest.raises(ChildProcessError, match=r"its raylet has ended\. No space left"):
        starting._patiently(ask, [raylet])()
    assert not list(statuses)


def test_ctrl_c_is_not_lost_in_the_hooks_that_python_runs_around_a_fork(monkeypatch):
    def fork(_):
        with suppress(KeyboardInterrupt):  # as Python does in such a hook
            signal.raise_signal(signal.SIGINT)
        return SimpleNamespace(process=None)

    monkeypatch.setattr(starting.services, "start_ray_process", fork)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), starting.starting_node():
            starting.services.start_ray_process(["gcs_server"])
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
