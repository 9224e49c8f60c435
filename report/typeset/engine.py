"""One pass of XeLaTeX, which can be started early and given the document's body later.

It stops just after ``\\begin{document}``, with the packages, fonts and .aux file read. Since it
writes only into a scratch folder, an engine that is killed or never needed leaves no trace.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from report import files
from report.render.document import MAIN
from report.stamp import older_than, signature
from report.typeset import xelatex
from report.typeset.preamble import Format
from report.typeset.workspace import REPORTS, Workspace, read_log

_UNREAD = {*REPORTS, "report.fdb_latexmk", "report.fdb_latexmk.tmp", "report.blg"}
_OURS = ("stderr", MAIN, xelatex.HEAD, xelatex.DRIVER.name)


@dataclass(frozen=True)
class Pass:
    log: str
    stderr: str
    inputs: list[str]
    clean: bool  # TeX met no error
    complete: bool  # it reached the end and made a whole PDF
    timed_out: bool
    from_format: bool


class Engine:
    def __init__(
        self, workspace: Workspace, scratch: Path, preamble: str, fmt: Format | None
    ) -> None:
        self._premises = _premises(workspace, preamble)
        self._format = fmt
        self._started, self._seen = time.time_ns(), workspace.signatures()
        self._changed_before_release: set[str] = set()
        self.released = False
        files.empty_folder(scratch)
        for name in self._seen:  # \include writes an .aux file beside its source
            if name.endswith(".tex"):
                (scratch / name).parent.mkdir(parents=True, exist_ok=True)

        options = ["-synctex=-1", "-output-driver=xdvipdfmx -q -E -z 1"]
        if fmt:
            options.append(f"-fmt={Path(os.path.relpath(fmt.path, workspace.path)).as_posix()}")
            head = xelatex.padding(preamble) + r"\ReportRestore"
        else:
            head = rf"\input{{{xelatex.DRIVER.name}}}{preamble}"
        head += r"\begin{document}" * bool(preamble) + "\\ReportBody\n"
        self._run = xelatex.Run(workspace.path, scratch, head, workspace.state.epoch, *options)

    def _differing(self, workspace: Workspace) -> set[str]:
        now = workspace.signatures()
        names = {name for name in now if now[name] != self._seen.get(name)}
        return (names | self._seen.keys() - now.keys()) - _UNREAD

    def _read(self) -> list[str]:
        opened = [name for name in self._run.recorded("INPUT") if not name.endswith(".fmt")]
        return [*(self._format.inputs if self._format else ()), *opened]

    def _read_early(self) -> list[str]:
        inputs = [*self._read(), self._run.prefix + MAIN]
        early = inputs[: inputs.index(self._run.prefix + MAIN)]
        return [name for name in early if not name.startswith(self._run.prefix)]

    def fits(self, workspace: Workspace, preamble: str) -> bool:
        """Tell whether everything that it has read while waiting is still the same."""
        changed = self._changed_before_release = self._differing(workspace)
        early = self._read_early()
        return (
            self._premises == _premises(workspace, preamble)
            and self.busy()
            # It may have looked in vain for an .aux or a .bbl file that is there now.
            and changed <= workspace.state.sources.keys() | self._seen.keys()
            and changed.isdisjoint(early)
            and all(older_than(signature(n), self._started) for n in early if os.path.isabs(n))
        )

    def release(self, workspace: Workspace, body: str) -> None:
        self._seen, self.released = workspace.signatures(), True
        (self._run.scratch / MAIN).write_bytes(body.encode())
        assert self._run.process.stdin
        with contextlib.suppress(OSError), self._run.process.stdin as stdin:
            stdin.write(b"\n")

    def overtaken(self, workspace: Workspace) -> bool:
        """Tell whether a file changed under it after all, as when BibTeX has run meanwhile."""
        changed = self._differing(workspace)
        return bool(changed) or not self._changed_before_release.isdisjoint(self._read_early())

    def busy(self) -> bool:
        return self._run.process.poll() is None

    def finish(self, timeout: float, check_in: Callable[[float], None]) -> Pass:
        run, began = self._run, time.monotonic()
        timed_out = False
        while not _ends_within(run.process, min(0.5, timeout)) and not timed_out:
            check_in(time.monotonic() - began)
            if timed_out := time.monotonic() - began >= timeout:
                # Interrupted, TeX logs the line that it is on.
                run.process.send_signal(
                    signal.SIGTERM if sys.platform == "win32" else signal.SIGINT
                )
        run.group.close()
        pdf = run.scratch / "report.pdf"
        log = self._renamed(read_log(run.scratch / "report.log"))
        ended = not timed_out and "Output written on" in log[-2000:] and "Emergency stop" not in log
        return Pass(
            log=log,
            stderr=read_log(run.scratch / "stderr", 2000),
            inputs=list(dict.fromkeys(name.removeprefix(run.prefix) for name in self._read())),
            clean=run.process.returncode == 0 and not timed_out,
            complete=ended and "TeX capacity exceeded" not in log and "%%EOF" in read_log(pdf, 20),
            timed_out=timed_out,
            from_format=self._format is not None,
        )

    def _renamed(self, text: str) -> str:
        """Speak of the files as if the pass had run on report.tex, in build/tex."""
        return text.replace(self._run.prefix, "./").replace(xelatex.HEAD, MAIN)

    def commit(self, workspace: Workspace, outcome: Pass) -> bool:
        """Move what it wrote into build/tex; tell whether another pass would come out the same."""
        scratch = self._run.scratch
        listed = [f"PWD {workspace.path}"]
        # We follow TeX's own files ourselves, which spares latexmk hundreds of checks.
        listed += [
            f"INPUT {n}"
            for n in outcome.inputs
            if n not in (*_OURS[2:], *REPORTS) and not os.path.isabs(n)
        ]
        listed += [
            f"OUTPUT {n.removeprefix(self._run.prefix)}" for n in self._run.recorded("OUTPUT")
        ]
        (scratch / "report.fls").write_bytes(os.fsencode("\n".join(listed) + "\n"))
        (scratch / "report.log").write_bytes(outcome.log.replace(f"(./{_OURS[3]})", "").encode())
        written = {n: path for n, path in files.files_in(scratch).items() if n not in _OURS}
        workspace.state.written = list(written)
        moved = [workspace.keep(name, path.read_bytes()) for name, path in written.items()]
        return not any(moved)

    def close(self) -> None:
        self._run.group.close()


def _premises(workspace: Workspace, preamble: str) -> object:
    return preamble, workspace.state.epoch, workspace.state.own_files


def _ends_within(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    # Popen.wait with a timeout sleeps for up to 50 ms at a time.
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.002)
    return process.returncode is not None
