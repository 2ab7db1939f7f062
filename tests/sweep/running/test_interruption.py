import atexit
import multiprocessing
import os
import re
import signal
import sys
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest

from sweep import BadInput
from sweep.cli.app import main
from sweep.privacy import private
from tests.forking.sitecustomize import FRESH_WORKERS
from tests.support import ONE_CPU, printed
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


def command(arguments, variables, stderr):
    """What a shell would run, in a session of its own."""
    os.setsid()
    os.dup2(stderr.fileno(), 2)
    os.environ.clear()
    os.environ.update(variables)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv[1:] = map(str, arguments)
    try:
        main()
    finally:
        atexit._run_exitfuncs()  # which `multiprocessing` leaves out


def start(arguments):
    """Fork the command from a process that has done its imports. Ray's workers start afresh."""
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload([__name__, "sweep.questions.run.stages", "sweep.engine.on_ray"])
    variables = os.environ | ONE_CPU | {FRESH_WORKERS: "1"}
    ours, theirs = forks.Pipe(duplex=False)
    with private(), ours, theirs:
        (run := forks.Process(target=command, args=(arguments, variables, theirs))).start()
        run.stderr = os.fdopen(os.dup(ours.fileno()))
    return run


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
        os.kill(run.pid, signal.SIGSTOP)  # or it could finish while we look around
        kept, scratch = stored_scores(tmp_path), scratch_of(run.pid)
        (os.killpg if how == signal.SIGINT else os.kill)(run.pid, how)  # Ctrl-C hits the group
        os.kill(run.pid, signal.SIGCONT)
        run.join(90)
        assert run.exitcode == (-how if how == signal.SIGKILL else 130)
        wait_until(lambda: not alive_in(run.pid), seconds=30)  # Ray's agents would wait a minute
        assert scratch and not any(map(os.path.exists, scratch))
        return kept

    def half_started(run):
        wait_until(lambda: any(each.name() == "gcs_server" for each in alive_in(run.pid)))

    def refuses_a_second_run(run):
        os.kill(run.pid, signal.SIGSTOP)
        with pytest.raises(BadInput, match="is in use by another run"):
            printed(*arguments)

    def loses_a_worker(run):
        os.kill(run.pid, signal.SIGSTOP)
        workers = [each for each in alive_in(run.pid) if "ray::Worker" in " ".join(each.cmdline())]
        workers[0].kill()
        os.kill(run.pid, signal.SIGCONT)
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
        with run.stderr:
            assert "Traceback" not in run.stderr.read()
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
