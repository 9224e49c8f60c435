"""One run of one experiment, from its scratch folder to its results or its errors."""

import json
import pickle
import re
import signal
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from report import files, limits
from report.diagnostics import Diagnostic
from report.progress import Progress
from report.project import Project
from report.run import values
from report.run.callers import is_users
from report.run.launcher import Launcher
from report.run.session import OUTPUT, Job
from report.stamp import signature


class Attempt:
    def __init__(self, project: Project, name: str, launcher: Launcher) -> None:
        self.project, self.name = project, name
        self.script = project.experiments[name]
        self.scratch = files.empty_folder(project.cache / "run" / name)
        self.out = self.scratch / "out"
        self.out.mkdir()
        (self.scratch / "sightings").mkdir()
        job = Job(
            project.root, self.script, project.params(name), tuple(project.experiments), self.out
        )
        (self.scratch / "job").write_bytes(pickle.dumps(job))
        self.began = time.perf_counter()
        self._script_then = signature(self.script)
        # Sighted here, so that it counts even if the worker dies as it starts.
        sighting = json.dumps(["code", str(self.script), self._script_then])
        (self.scratch / "sightings" / "0").write_text(f"{sighting}\n", "ascii")
        self.worker = launcher.start(self.script, self.scratch)

    def outdated(self) -> bool:
        return signature(self.script) != self._script_then

    def too_large(self) -> bool:
        sizes = (signature(path) for path in self.out.glob("*"))
        return sum(size[2] for size in sizes if size) > limits.RESULT_BYTES

    def follow(self, need: Callable[[str], str | None], progress: Progress) -> list[Diagnostic]:
        """Serve the worker until it ends, and return what went wrong."""
        errors: list[Diagnostic] = []
        warnings: dict[str, None] = {}
        done, status = False, None
        try:
            for message in self.worker.listen():
                if "need" in message:
                    self.worker.reply(need(message["need"]))
                elif "errors" in message:
                    errors += msgspec.convert(message["errors"], list[Diagnostic])
                    break  # its threads and pools may never end by themselves
                elif "warning" in message and len(warnings) < 5:
                    warnings[message["warning"]] = None
                done, status = done or "done" in message, message.get("exit")
        finally:
            self.worker.close()
        for warning in warnings:
            progress.note(f"{self.name}: warning: {warning}")
        if self.too_large():
            (error,) = values.too_large("its output and figures").diagnostics
            return [Diagnostic(error.message, self.project.shown(self.script), None, error.hints)]
        if not errors and (not done or status != 0):
            errors.append(self._crash(status))
        return errors

    def _crash(self, status: int | None) -> Diagnostic:
        names = {-number.value: number.name for number in signal.Signals}
        how = f"was killed by {names[status]}" if status in names else f"ended with status {status}"
        hints = ("it may have run out of memory",) * (names.get(status or 0) == "SIGKILL")
        if printed := last_line(self.out / OUTPUT):
            hints += (f"the last thing it printed: {printed}",)
        dump = self.scratch / "crash"
        trace = dump.read_text("utf-8", "replace") if dump.exists() else ""
        script, line = self.script, None
        for escaped, number in re.findall(r'File "(.*)", line (\d+)', trace):
            name = re.sub(r"\\[ux]([0-9a-f]{4}|[0-9a-f]{2})", lambda m: chr(int(m[1], 16)), escaped)
            if is_users(name):
                script, line = Path(name), int(number)
                break
        message = f"the experiment's process {how} before the script had finished"
        return Diagnostic(message, self.project.shown(script), line, hints)


def last_line(output: Path) -> str:
    try:
        with output.open("rb") as file:
            file.seek(max(0, output.stat().st_size - 400))
            lines = file.read().decode(errors="replace").strip().splitlines()
    except OSError:
        return ""
    return "".join(filter(str.isprintable, re.sub(r"\x1b\[[\d;]*\w", "", "".join(lines[-1:]))))
