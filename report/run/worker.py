"""The fresh process in which one experiment runs, as ``__main__``.

It talks to the scheduler in lines of JSON over its original standard streams, which it moves out
of the script's way: ``need`` asks for another experiment, ``errors`` and ``warning`` tell of
trouble, and ``done`` says that the results are written.
"""

import atexit
import contextlib
import dataclasses
import faulthandler
import json
import os
import signal
import sys
import threading
import types
import warnings
from pathlib import Path
from typing import Any

from report.diagnostics import refuse
from report.project import Folder
from report.run import callers, figures, notebook, session, tracebacks, tracking

CRASH = "crash"


class _Channel:
    def __init__(self) -> None:
        self._replies = open(os.dup(0), "rb", buffering=0)  # noqa: SIM115 (lives until exit)
        self._messages = open(os.dup(1), "wb", buffering=0)  # noqa: SIM115
        self._asking = threading.Lock()
        if sys.platform != "win32":  # or a child that outlives a crash would hold the pipe open
            os.register_at_fork(after_in_child=self._messages.close)

    def send(self, **message: Any) -> None:
        if not self._messages.closed:
            self._messages.write(json.dumps(message).encode() + b"\n")

    def wait_for(self, name: str) -> None:
        with self._asking:
            self.send(need=name)
            if problem := json.loads(self._replies.readline()):
                raise refuse(problem)


def _redirect(output: Path) -> None:
    """Keep all that is printed, by C code and child processes too, in the order printed."""
    with open(os.devnull, "rb") as nothing, output.open("ab") as file:
        os.dup2(nothing.fileno(), 0)
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    if sys.platform != "win32":  # asking the terminal directly must fail rather than stop us
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)


def _run_script(script: Path) -> None:
    with tracking.paused():
        code = compile(script.read_bytes(), script, "exec", dont_inherit=True)
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = str(script)
    exec(code, vars(module))


def main(scratch: str) -> None:
    os.environ[tracking.SCRATCH] = scratch
    current = session.current()
    job, folder = current.job, Folder(current.job.root)
    channel = _Channel()
    current.owner, current.wait_for = os.getpid(), channel.wait_for
    _redirect(job.out / session.OUTPUT)
    faulthandler.enable(os.open(Path(scratch, CRASH), os.O_WRONLY | os.O_CREAT), all_threads=False)

    os.chdir(job.root)
    startup = str(Path(__file__).with_name("startup"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [startup, os.getenv("PYTHONPATH")]))
    os.environ.update({tracking.ROOT: str(job.root), "REPORT_PREFIX": sys.prefix})
    sys.argv[:] = [str(job.script)]
    sys.path.insert(0, str(job.script.parent))
    figures.capture_windows()

    def show_warning(message: Any, category: Any, filename: str, line: int, *_: Any) -> None:
        # Warnings name this machine's paths, so they go to the terminal and not into the report.
        place = f"{folder.shown(Path(filename))}:{line}: " * callers.is_users(filename)
        channel.send(warning=f"{place}{category.__name__}: {message}"[:400])

    warnings.showwarning = show_warning  # type: ignore[assignment]
    runner = notebook.Runner(job.script)

    def fail(error: BaseException) -> None:
        if isinstance(error, SystemExit) and error.code in (None, 0):
            return
        with tracking.paused():
            found = tracebacks.explain(error, folder, job.script, runner.names)
        channel.send(errors=[dataclasses.asdict(each) for each in found])

    def finish() -> None:
        if current.owner == os.getpid():
            with tracking.paused():
                with contextlib.suppress(Exception):  # the script may have put anything there
                    sys.stdout.flush()
                current.save()
            channel.send(done=True)

    # Python only prints an exception in a thread, and goes on with part of the work missing.
    threading.excepthook = lambda hook: fail(hook.exc_value or RuntimeError())
    atexit.register(finish)  # after the script's own threads and exit handlers
    tracking.start()
    try:
        if job.script.suffix.lower() == ".ipynb":
            runner.run()
        else:
            _run_script(job.script)
    except BaseException as error:
        if current.owner != os.getpid():
            raise
        fail(error)
