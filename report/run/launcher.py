"""Start a fresh process for an experiment: by forking where that is safe, else by spawning."""

import ast
import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from report.processes import Group
from report.resources import PACKAGE
from report.run import notebook
from report.run.packages import search_path
from report.stamp import signature

# Slow to import, and known to start nothing at import that a fork would break.
_PRELOADED = {"numpy", "scipy", "matplotlib", "pandas", "sklearn", "nltk", "seaborn", "sympy"}
_PRELOADED |= {"statsmodels", "PIL", "networkx", "charset_normalizer", "joblib"}
_IMPLIED = {
    "matplotlib": "matplotlib.backends.backend_pdf",
    "read_table": "pandas",
}

Imports = list[tuple[str, list[str]]]


@dataclass(frozen=True)
class Worker:
    group: Group
    replies: IO[bytes]
    messages: IO[bytes]
    process: "subprocess.Popen[bytes] | None"

    def listen(self) -> Iterator[dict[str, Any]]:
        for line in self.messages:
            with contextlib.suppress(ValueError):  # a crash may cut a line short
                yield json.loads(line)
        if self.process:
            yield {"exit": self.process.wait()}

    def reply(self, problem: str | None) -> None:
        with contextlib.suppress(OSError):
            self.replies.write(json.dumps(problem).encode() + b"\n")

    def close(self) -> None:
        self.group.close()
        self.replies.close()
        self.messages.close()


def _python(statement: str) -> list[str]:
    # -P keeps a student's own report.py from hiding the toolkit; -B leaves their folders alone.
    return [sys.executable, "-P", "-B", "-c", statement]


def _environment() -> dict[str, str]:
    ours = {"PYTHONIOENCODING": "utf-8", "MPLBACKEND": "agg"}
    # Sets print in the same order on every run, and idle BLAS threads sleep instead of spinning
    # on a core that another experiment needs.
    return {"PYTHONHASHSEED": "0", "OPENBLAS_THREAD_TIMEOUT": "4"} | dict(os.environ) | ours


def _installed() -> object:
    return [signature(folder) for folder in search_path() if folder != PACKAGE.parent]


class Launcher:
    """Lives as long as a build or a watch, so that libraries are imported once in that time."""

    def __init__(self) -> None:
        self._forks = sys.platform == "linux" and os.getenv("REPORT_START_METHOD") != "spawn"
        self._server: tuple[Group, subprocess.Popen[bytes], socket.socket] | None = None
        self._installed: object = None
        self._prepared: set[Path] = set()
        self._lock = threading.Lock()

    def start(self, script: Path, scratch: Path) -> Worker:
        group = Group()
        # An outdated server may still owe others their workers, so it is passed by, not stopped.
        imports = _preloadable(script) if self._forks and not self._outdated() else None
        if not imports:
            statement = "import sys; from report.run.worker import main; main(sys.argv[1])"
            process = group.spawn(
                [*_python(statement), str(scratch)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                cwd=scratch,
                env=_environment(),
            )
            assert process.stdin and process.stdout
            return Worker(group, process.stdin, process.stdout, process)
        (their_replies, replies), (messages, their_messages) = os.pipe(), os.pipe()
        request = {"imports": imports, "group": group.id, "scratch": str(scratch)}
        self._request(request, [their_replies, their_messages])
        os.close(their_replies)
        os.close(their_messages)
        return Worker(group, open(replies, "wb", buffering=0), open(messages, "rb"), None)

    def prepare(self, scripts: Iterable[Path]) -> None:
        """Import what the scripts need now, in the background, for later runs."""
        self.renew()
        for script in scripts:
            if self._forks and script not in self._prepared:
                self._prepared.add(script)
                if imports := _preloadable(script):
                    self._request({"imports": imports}, [])

    def renew(self) -> None:
        """Drop a server whose libraries may have been replaced. No experiment may be running."""
        if self._outdated():
            self.close()

    def _outdated(self) -> bool:
        if not self._server:
            return False
        return self._server[1].poll() is not None or _installed() != self._installed

    def _request(self, request: dict[str, Any], pipes: list[int]) -> None:
        with self._lock:
            if not self._server:
                group, self._installed = Group(), _installed()
                ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
                with theirs:
                    command = _python("from report.run.forkserver import serve; serve()")
                    process = group.spawn(command, stdin=theirs, cwd=PACKAGE, env=_environment())
                self._server = (group, process, ours)
            socket.send_fds(self._server[2], [json.dumps(request).encode()], pipes)

    def close(self) -> None:
        if self._server:
            group, _, requests = self._server
            self._server = None
            self._prepared.clear()
            group.close()
            requests.close()


def _preloadable(script: Path) -> Imports | None:
    """List the big libraries that the script and its helpers import at their top.

    Return None if importing them beforehand could change what the script does.
    """
    local = {path.stem: path for path in script.parent.iterdir()}
    if local.keys() & (_PRELOADED | sys.stdlib_module_names):
        return None
    found: Imports = []
    pending, visited = [script], {script}
    while pending:
        for source in _sources(pending.pop()):
            if re.search(r"environ|putenv|sys\.path", source):
                return None
            for module, names in _top_imports(source):
                package = module.partition(".")[0]
                if package in _PRELOADED:
                    found.append((module, names))
                elif (helper := local.get(package, script)) not in visited:
                    visited.add(helper)
                    pending.append(helper)
            found += [(module, []) for word, module in _IMPLIED.items() if word in source]
    return found


def _sources(path: Path) -> list[str]:
    try:
        if path.suffix.lower() == ".ipynb":
            return [re.sub(r"(?m)^%.*", "", code) for _, code in notebook.cells(path.read_bytes())]
        return [path.read_text("utf-8-sig")]
    except (OSError, ValueError):
        return []


def _top_imports(source: str) -> Imports:
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(source).body
    except (SyntaxError, ValueError):
        return []
    found: Imports = []
    for node in body:
        if isinstance(node, ast.Import):
            found += [(alias.name, []) for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found.append((node.module, [alias.name for alias in node.names]))
    return found
