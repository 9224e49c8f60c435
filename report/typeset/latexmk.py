"""Let latexmk drive the passes. See ``latexmkrc`` beside this file for its half of the talk."""

import contextlib
import os
import re
import subprocess
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from report.processes import Group
from report.typeset import xelatex
from report.typeset.workspace import Workspace

_RC = Path(__file__).with_name("latexmkrc")


def drive(workspace: Workspace, run_pass: Callable[[], bool], timeout: float) -> str | None:
    """Call ``run_pass`` as often as latexmk asks. Return latexmk's words if it fails."""
    rc = workspace.path.parent / ".cache" / _RC.name
    rc.write_bytes(_RC.read_bytes())
    relative = Path(os.path.relpath(rc, workspace.path)).as_posix()
    command = [xelatex.program("latexmk"), "-norc", "-r", relative, "-silent", "report.tex"]
    said = []
    with contextlib.closing(Group()) as group:
        process = group.spawn(
            command,
            cwd=workspace.path,
            env=xelatex.environment(workspace.state.epoch),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert process.stdin and process.stdout
        while True:
            with _limit(group, timeout):
                line = process.stdout.readline()
            if not line:
                break
            if line.strip() != b"report-wants-pass":
                said.append(line.decode(errors="replace"))
            elif run_pass():
                process.stdin.write(b"0\n")
                process.stdin.flush()
            else:
                return None  # TeX stopped, and its log says why
        return "".join(said) + "\n" if process.wait() else None


def tool_inputs(workspace: Workspace) -> list[str]:
    """List the databases and styles outside build/tex that latexmk saw its tools read."""
    listed = re.findall(r'(?m)^  "(.*\.(?:bib|bst|ist))" ', workspace.read("report.fdb_latexmk"))
    return [path for path in listed if os.path.isabs(path)]


@contextlib.contextmanager
def _limit(group: Group, seconds: float) -> Iterator[None]:
    timer = threading.Timer(seconds, group.kill)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
