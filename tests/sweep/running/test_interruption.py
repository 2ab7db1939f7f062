import os
import re
import signal
import subprocess
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest

from sweep import BadInput
from tests.support import COMMAND, ONE_CPU, printed
from tests.sweep.reading import mlflow_runs, scores, stored_scores

CELL_DONE = " failed, "
# Each run would import PyTorch for the network. `test_nodes.py` shows that it repeats itself too.
NO_NETWORK = ["--set", "models=[svm, {kind: fasttext, epochs: 20}]"]


def alive_in(session):
    alive = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, ProcessLookupError):
            if os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive


def scratch_of(leader):
    commands = []
    for process in alive_in(leader):
        with suppress(psutil.Error):
            commands.append(" ".join(process.cmdline()))
    return set(re.findall(r"scratch\.py (\S+)", "\n".join(commands)))


def start(arguments):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | ONE_CPU,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for(run, text):
    assert any(text in line for line in run.stderr), f"the run ended before {text}"


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_run_broken_at_every_stage_ends_as_an_unbroken_one(finished, tmp_path):
    """Which also shows that a study gives the same results twice, on one CPU as on all."""
    arguments = ["run", finished / "tickets.yaml", "--out", tmp_path, *NO_NETWORK]

    runs = []

    def broken(at, how, first=lambda run: None, where=("--address", "local")):
        runs.append(run := start([*arguments, *where]))
        wait_for(run, at)
        first(run)
        run.send_signal(signal.SIGSTOP)  # or it could finish while we look around
        kept, scratch = stored_scores(tmp_path), scratch_of(run.pid)
        (os.killpg if how == signal.SIGINT else os.kill)(run.pid, how)  # Ctrl-C hits the group
        run.send_signal(signal.SIGCONT)
        assert run.wait(90) == (-how if how == signal.SIGKILL else 130)
        wait_until(lambda: not alive_in(run.pid), seconds=30)  # Ray's agents would wait a minute
        assert scratch and not any(map(os.path.exists, scratch))
        return kept

    def half_started(run):
        wait_until(lambda: any(each.name() == "gcs_server" for each in alive_in(run.pid)))

    def refuses_a_second_run(run):
        run.send_signal(signal.SIGSTOP)
        with pytest.raises(BadInput, match="is in use by another run"):
            printed(*arguments)

    def loses_a_worker(run):
        run.send_signal(signal.SIGSTOP)
        workers = [each for each in alive_in(run.pid) if "ray::Worker" in " ".join(each.cmdline())]
        workers[0].kill()
        run.send_signal(signal.SIGCONT)
        wait_for(run, CELL_DONE)

    broken("Storing", signal.SIGKILL)
    broken("Starting Ray", signal.SIGINT, half_started)
    broken("Injecting noise", signal.SIGKILL, refuses_a_second_run)
    broken(CELL_DONE, signal.SIGINT)
    kept = broken(CELL_DONE, signal.SIGKILL, loses_a_worker)
    broken("Updating MLflow", signal.SIGKILL, where=())

    printed(*arguments)
    for run in runs:
        wait_until(lambda run=run: not alive_in(run.pid))
        assert "Traceback" not in run.communicate()[1]
    assert kept
    assert kept.items() < stored_scores(tmp_path).items()
    unbroken = scores(finished / "out").query("model != 'word-cnn'").reset_index(drop=True)
    pd.testing.assert_frame_equal(scores(tmp_path), unbroken, check_exact=True)

    def logged(out):
        _, parent, children = mlflow_runs(out)
        assert {run.info.status for run in [parent, *children]} == {"FINISHED"}
        return sorted(
            (run.info.run_name, run.data.metrics["dirty-cv/accuracy"]) for run in children
        )

    assert logged(tmp_path) == [x for x in logged(finished / "out") if "word-cnn" not in x[0]]
