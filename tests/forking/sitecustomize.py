"""Ray's workers and MLflow's process are forked from a server that has done their imports.

Each would spend four to seven seconds on those, and the tests start about a hundred. Python imports
this file as it starts. If it was started as one of the two, it has the server run the same command
line, with the same variables and streams, and then only waits. Either ends when the other does.
"""

import os
import sys

SERVER = "NOISESWEEP_FORK_SERVER"
FRESH_WORKERS = "NOISESWEEP_FRESH_WORKERS"  # for a test that looks at the workers' processes


def hand_over(words, modules):
    import pickle
    import socket

    ours, theirs = socket.socketpair()
    with socket.socket(socket.AF_UNIX) as server, theirs:
        server.connect(os.environ[SERVER])
        socket.send_fds(server, [b"."], [0, 1, 2, theirs.fileno()])
        server.sendall(pickle.dumps((words, modules, dict(os.environ), sys.path, os.getcwd())))  # noqa: PTH109
    ours.recv(1)
    os._exit(0)


for place, word in enumerate(sys.orig_argv if SERVER in os.environ else []):
    if word == "sweep.tracking.process":
        hand_over(sys.orig_argv[place:], ["sweep.tracking.client"])
    is_worker = word.endswith(("/setup_worker.py", "/default_worker.py"))
    if is_worker and FRESH_WORKERS not in os.environ:
        hand_over(sys.orig_argv[place:], ["sweep.engine.on_ray", "trainables.neural.loop"])
