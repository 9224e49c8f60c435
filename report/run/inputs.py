"""Fingerprints of what an experiment used, and the reason why it must run again."""

import importlib.machinery
import json
import os
import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from report import files
from report.project import Project
from report.run import figures, notebook, tracking
from report.run.packages import Packages, search_path
from report.run.records import PATH_KINDS, RECORD, Record
from report.run.session import RESULTS
from report.stamp import signature

# What belongs to the machine rather than to the report: --frozen does not compare these.
MACHINE_KINDS = ("python", "package", "module", "style", "variable")
EDITED = "edited during the run"


class Inputs:
    def __init__(self, project: Project, digests: files.Digests) -> None:
        self.project = project
        self.digests = digests
        self.packages = Packages()

    def fingerprint(self, experiment: str, kind: str, key: str) -> str:
        """Return the present state of one input."""
        path = self.project.root / key
        match kind:
            case "code":
                return _code_digest(path)
            case "file":
                return self.digests.of(path)
            case "journal":  # SQLite keeps an empty one while anybody has the database open
                return self.digests.of(path) if (signature(path) or (0,) * 4)[2] else "absent"
            case "exists":
                return tracking.presence(str(path))
            case "folder":
                return self._listing(path, tracking.entries(str(path)))
            case "experiment":
                return str(key in self.project.experiments)
            case "results":
                return self.digests.of(self.project.results / key / RESULTS)
            case "params":
                return _text_digest(repr(self.project.params(experiment)))
            case "style":
                return self.digests.of(figures.STYLE) + self.digests.of(Path(figures.__file__))
            case "python":
                return platform.python_version()
            case "package":
                return self.packages.version(key)
            case "module":
                folders = [str(folder) for folder in search_path()]
                found = importlib.machinery.PathFinder.find_spec(key, folders)
                return "present" if found else "absent"
            case "variable":
                return _text_digest(os.environ[key]) if key in os.environ else "absent"
        return "unknown"

    def _listing(self, folder: Path, names: list[str] | None) -> str:
        if names is None:
            return "absent"
        ours = self.project.build.name if folder == self.project.root else None
        return _text_digest("/".join(name for name in names if name != ours))

    def change(self, experiment: str, record: Record, kinds: tuple[str, ...]) -> str | None:
        """Describe the first input of these kinds that is no longer as recorded."""
        for name, then in record.inputs.items():
            kind, _, key = name.partition(":")
            if kind in kinds and (now := self.fingerprint(experiment, kind, key)) != then:
                return _describe(experiment, kind, key, then, now)
        return None

    def damage(self, experiment: str, record: Record) -> str | None:
        """Describe the first output that is no longer as the experiment left it."""
        for name, then in record.outputs.items():
            path = self.project.results / experiment / name
            if (now := self.digests.of(path)) != then:
                return (
                    f"{self.project.shown(path)} {'is gone' if now == 'absent' else 'was edited'}"
                )
        return None

    def record(self, experiment: str, scratch: Path, seconds: float, previous: Record) -> Record:
        """Turn the sightings of a finished run into its record."""
        seen: dict[tuple[str, str], Any] = {}
        for kind, key, detail in _sightings(scratch):
            seen.setdefault((kind, key), detail)
        written = {key for kind, key in seen if kind == "write"}
        inputs = {"python:": self.fingerprint(experiment, "python", "")}
        unseen = ""
        for (kind, key), detail in seen.items():
            if kind in PATH_KINDS:
                shown = self.project.shown(Path(key))
                inputs[f"{kind}:{shown}"] = self._as_read(kind, key, detail, written)
            elif kind == "package":
                inputs |= {
                    f"package:{name}": self.packages.version(name)
                    for name in self.packages.providing(key)
                }
            elif kind == "unseen" and not unseen and ("declared", "") not in seen:
                place = f"{self.project.shown(Path(detail[0]))}:{detail[1]}" if detail else "it"
                unseen = f"{place} {key}".replace(".ipynb#", ".ipynb, cell ")
            elif kind not in ("write", "unseen", "declared"):
                inputs[f"{kind}:{key}"] = detail or self.fingerprint(experiment, kind, key)
        left = {
            self.project.shown(path): self.digests.of(path)
            for path in map(Path, sorted(written))
            if path.is_relative_to(self.project.root) and path.is_file()
        }
        return Record(
            inputs=inputs,
            outputs={
                path.name: files.digest_bytes(path.read_bytes())
                for path in sorted((scratch / "out").iterdir())
                if path.name != RECORD
            },
            written=left,
            abandoned={
                key: digest
                for key, digest in (previous.written | previous.abandoned).items()
                if key not in left
                and not any(f"{kind}:{key}" in inputs for kind in PATH_KINDS)
                and self.digests.of(self.project.root / key) == digest
            },
            unseen=unseen,
            seconds=round(seconds, 2),
        )

    def _as_read(self, kind: str, key: str, then: Any, written: set[str]) -> str:
        """Fingerprint a path as the experiment saw it, allowing for what it changed itself."""
        path = Path(key)
        if kind == "exists" and key not in written:
            return str(then)
        if kind == "folder" and key not in written:
            differing = set(then or ()) ^ set(tracking.entries(key) or ())
            if not all(str(path / name) in written for name in differing):
                return self._listing(path, then)
        now = self.fingerprint("", kind, key)
        if kind in ("exists", "folder") or key in written or now == "not a file":
            return now
        untouched = signature(path) == (then and tuple(then))
        return now if untouched or (kind == "journal" and now == "absent") else EDITED


def _sightings(scratch: Path) -> Iterator[list[Any]]:
    for log in sorted((scratch / "sightings").iterdir()):
        # A process that was killed may have left half a line.
        yield from map(json.loads, log.read_text("ascii").split("\n")[:-1])


def _text_digest(text: str) -> str:
    return files.digest_bytes(text.encode(errors="backslashreplace"))


def _code_digest(path: Path) -> str:
    """Ignore line ends, which git converts, and all of a notebook but its code."""
    try:
        data = path.read_bytes()
    except OSError:
        return "absent"
    if path.suffix.lower() == ".ipynb":
        try:
            return _text_digest(repr([code for _, code in notebook.cells(data)]))
        except ValueError:
            pass  # running it will say what is wrong
    return files.digest_bytes(data.replace(b"\r\n", b"\n"))


def _describe(experiment: str, kind: str, key: str, then: str, now: str) -> str:
    if then == EDITED:
        return f"{key} was edited while it ran"
    if kind in ("python", "package"):
        return f"{key or 'Python'} changed from {then} to {now}"
    subject = {
        "folder": f"the list of files in {key}",
        "results": f"the results of {key}",
        "experiment": f"experiment {key}",
        "params": f"[params.{experiment}]",
        "style": "the figure style",
        "module": f"the module {key}",
        "variable": f"the environment variable {key}",
    }.get(kind, key)
    if then in ("absent", "False"):
        return f"{subject} appeared"
    return f"{subject} {'is gone' if now in ('absent', 'False') else 'changed'}"
