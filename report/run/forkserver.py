"""A process that imports the big libraries once, and forks a worker for each experiment.

It never runs a line of the user's code, so every worker starts as clean as a new interpreter.
Linux only: see ``launcher.py`` for the way that works everywhere.
"""

import atexit
import contextlib
import ctypes
import gc
import io
import json
import os
import socket
import sys
import warnings

from report.run import callers, imports, worker


def serve() -> None:
    imports.watch()
    atexit.register(_exit_quickly)  # registered first, so it runs last
    with socket.socket(fileno=os.dup(0)) as requests:
        scratch = _fork_on_request(requests)
    if scratch:
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()  # or every worker would draw the same numbers
        gc.enable()
        worker.main(scratch)


def _exit_quickly() -> None:
    """Close what the script left open, but skip taking the preloaded libraries apart."""
    for module in list(sys.modules.values()):
        if callers.is_users(getattr(module, "__dict__", {}).get("__file__") or "<"):
            vars(module).clear()
    gc.collect()
    # The collector lists only the objects made since the fork.
    for stream in (*gc.get_objects(), sys.__stdout__, sys.__stderr__):
        if issubclass(type(stream), io.IOBase) and stream is not None:
            with contextlib.suppress(OSError, ValueError):
                stream.flush()
    ctypes.CDLL(None).exit(0)  # unlike os._exit, this lets C libraries write their files out


def _fork_on_request(requests: socket.socket) -> str | None:
    """Return the experiment's scratch folder in a worker, and None in the server at the end."""
    gc.disable()
    while True:
        data, pipes, _, _ = socket.recv_fds(requests, 1 << 17, 2)
        if not data:
            return None
        request = json.loads(data)
        for module, names in request["imports"]:
            with contextlib.suppress(Exception):  # the script will meet it at its own line
                __import__(module, fromlist=names)
        gc.freeze()
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if pipes and _fork() == 0:
            _become_worker(request["group"], *pipes)
            return str(request["scratch"])
        for pipe in pipes:
            os.close(pipe)


def _become_worker(group: int, replies: int, messages: int) -> None:
    """Fork once more: the middle process stays behind to tell how the worker ended."""
    try:
        os.setpgid(0, group)
    except OSError:
        os._exit(0)  # the experiment was cancelled while we imported
    for pipe, standard in ((replies, 0), (messages, 1)):
        os.dup2(pipe, standard)
        os.close(pipe)
    if child := _fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with contextlib.suppress(OSError):
            os.write(1, b'\n{"exit": %d}\n' % status)
        os._exit(0)


def _fork() -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about BLAS's threads, which know how to survive a fork
        return os.fork()
