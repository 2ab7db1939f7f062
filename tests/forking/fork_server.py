"""The server that `sitecustomize.py` turns to. Its argument is the socket to listen on."""

import fcntl
import gc
import os
import pickle
import runpy
import select
import signal
import socket
import sys
import tempfile
from importlib import import_module

from sweep.garbage import collect_less_often
from sweep.privacy import private


def end_with(lifeline):
    """Have the kernel kill this process when the other end of this file is closed."""
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([lifeline], [], [], 0)[0]:
        os._exit(0)


def serve():
    """Return only in a forked process, with what it was asked to be."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=int(sys.argv[1])) as listener:
        while True:
            with listener.accept()[0] as client, client.makefile("rb") as request:
                _, files, _, _ = socket.recv_fds(client, 1, 4)
                try:
                    words, modules, *surroundings = pickle.load(request)
                except (EOFError, pickle.UnpicklingError):  # it was killed meanwhile
                    words = modules = []
            with private():
                for name in modules:
                    import_module(name)
            if "numba" in sys.modules:  # as it does before its first kernel
                sys.modules["numba"].core.registry.cpu_target.target_context.refresh()
            gc.freeze()
            if words and not os.fork():
                return files, words, *surroundings
            for each in files:
                os.close(each)


def become(files, words, variables, import_path, folder):
    *streams, lifeline = files
    os.setsid()
    end_with(lifeline)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.environ.clear()
    os.environ.update(variables)
    os.chdir(folder)
    sys.argv, sys.path[:], tempfile.tempdir = words, import_path, None
    run = runpy.run_path if words[0].endswith(".py") else runpy.run_module
    run(words[0], run_name="__main__")


if __name__ == "__main__":
    end_with(sys.stdin)
    collect_less_often()
    become(*serve())
