"""What the experiment calls do, inside a build and in a script that runs alone."""

import copy
import functools
import json
import os
import pickle
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from report import files, limits
from report.diagnostics import refuse, suggest
from report.run import tracking, values

RESULTS = "results.json"
OUTPUT = "output.txt"


@dataclass(frozen=True)
class Job:
    """All that a worker is told."""

    root: Path
    script: Path
    params: dict[str, Any]
    experiments: tuple[str, ...]
    out: Path


class Session:
    def __init__(self, job: Job, *, alone: bool) -> None:
        self.job = job
        self.alone = alone
        self.owner = os.getpid() if alone else None  # a worker claims the session itself
        self.wait_for: Callable[[str], None] | None = None
        self.figures: set[str] = set()
        self._values: dict[str, bytes] = {}
        self._size = 0

    def may_write(self, call: str) -> bool:
        """Tell whether this process keeps the results; refuse where they would be lost."""
        multiprocessing = sys.modules.get("multiprocessing")
        process = multiprocessing.current_process() if multiprocessing else None
        if getattr(process, "_inheriting", False):
            return False  # a pool's process is importing the script again
        if self.owner != os.getpid() or (multiprocessing and multiprocessing.parent_process()):
            raise refuse(
                f"{call} was called in a child process",
                f"return the value to the main script and call {call} there",
            )
        if self.alone and not self._values and not self.figures:
            files.empty_folder(self.job.out)
            print(f"report: running alone; saving to {self.job.out}", file=sys.stderr)
        return True

    def record(self, new: dict[str, Any]) -> None:
        if not self.may_write("report.record()"):
            return
        for name, value in new.items():
            encoded = values.encode(value, name)
            self._size += len(encoded) - len(self._values.get(name, b""))
            if self._size > limits.RESULT_BYTES:
                raise values.too_large(name)
            self._values[name] = encoded
        if self.alone:
            self.save()

    def save(self) -> None:
        lines = (
            b"\n  %b: %b" % (values.encode(name, name), encoded)
            for name, encoded in self._values.items()
        )
        (self.job.out / RESULTS).write_bytes(b"{%b\n}\n" % b",".join(lines))

    def params(self) -> dict[str, Any]:
        tracking.note("params", "")
        return copy.deepcopy(self.job.params)

    def results(self, name: str) -> dict[str, Any]:
        tracking.note("experiment", name, str(name in self.job.experiments))
        if name not in self.job.experiments:
            raise refuse(f'there is no experiment "{name}"', *suggest(name, self.job.experiments))
        if self.wait_for and self.owner == os.getpid():
            self.wait_for(name)
        places = ("results", "preview") if self.alone else ("results",)
        with tracking.paused():
            paths = [self.job.root / "build" / place / name / RESULTS for place in places]
            newest = max(filter(Path.exists, paths), key=os.path.getmtime, default=None)
            data = newest.read_bytes() if newest else None
        tracking.note("results", name, "absent" if data is None else files.digest_bytes(data))
        if data is None:
            raise refuse(f'experiment "{name}" has no results yet', "run `report build` once")
        return dict(json.loads(data))

    def depends_on(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        tracking.note("declared", "")
        for path in paths:
            if not os.path.exists(path):
                raise refuse(f"report.depends_on: there is no file or folder {os.fspath(path)}")
            tracking.declare(Path(path))


@functools.cache
def current() -> Session:
    if scratch := os.environ.get(tracking.SCRATCH):
        return Session(pickle.loads(Path(scratch, "job").read_bytes()), alone=False)
    from report import project

    main = vars(sys.modules["__main__"])
    notebook = main.get("__vsc_ipynb_file__") or os.getenv("JPY_SESSION_NAME")  # VS Code, Jupyter
    script = Path(main.get("__file__") or notebook or "interactive").resolve()
    loaded = project.load(project.find(script.parent))
    name = script.stem
    job = Job(
        loaded.root, script, loaded.params(name), tuple(loaded.experiments), loaded.preview / name
    )
    return Session(job, alone=True)
