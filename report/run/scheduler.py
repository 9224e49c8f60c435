"""Decide which experiments are out of date, and run them side by side."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from report import files
from report.diagnostics import Diagnostic
from report.progress import Progress
from report.project import Project
from report.run import records, store
from report.run.attempt import Attempt
from report.run.inputs import MACHINE_KINDS, Inputs
from report.run.launcher import Launcher
from report.run.options import Options, Superseded
from report.run.records import PATH_KINDS, Record
from report.run.session import OUTPUT
from report.stamp import signature

_OWN_KINDS = (*PATH_KINDS, "params", "experiment")
_UNSEEN = "so its inputs cannot be seen; name them with report.depends_on(...) to avoid this"


@dataclass
class Outcome:
    records: dict[str, Record] = field(default_factory=dict)  # of failed runs too
    failed: dict[str, list[Diagnostic]] = field(default_factory=dict)
    changes: list[str] = field(default_factory=list)
    leftovers: dict[Path, Diagnostic] = field(default_factory=dict)  # errors if they are used

    def errors(self) -> list[Diagnostic]:
        return [error for name in sorted(self.failed) for error in self.failed[name]]

    def results(self, project: Project) -> dict[str, store.Result | None]:
        return {
            name: None if name in self.failed else store.load(project, name, self.records[name])
            for name in project.experiments
        }


class Scheduler:
    def __init__(
        self, inputs: Inputs, options: Options, launcher: Launcher, progress: Progress
    ) -> None:
        self.project: Project = inputs.project
        self.inputs, self.options, self.launcher = inputs, options, launcher
        self.progress = progress
        self.outcome = Outcome()
        cores = getattr(os, "process_cpu_count", os.cpu_count)() or 1
        self._slots = threading.Semaphore(options.jobs or self.project.config.build.jobs or cores)
        # Guards _running, _waiting and the adding of records. While an attempt is in _running,
        # its scratch folder stays where it is.
        self._lock = threading.Lock()
        self._running: dict[str, Attempt] = {}
        self._settled: dict[str, threading.Event] = {}
        self._waiting: dict[str, str] = {}
        self._ran: set[str] = set()
        self._stopping = False

    def run(self, meanwhile: Iterable[None] = ()) -> Outcome:
        """Bring every result up to date; step through ``meanwhile`` while experiments run."""
        store.set_aside_deleted(self.project)
        for name in self.project.experiments:
            if record := records.load(self.project.results / name):
                self.outcome.records[name] = record
        if self.options.frozen:
            self._verify()
        else:
            self._refresh(iter(meanwhile))
        self._find_leftovers()
        return self.outcome

    def _refresh(self, steps: Iterator[None]) -> None:
        # One experiment may write a file that another has read, so look again after each round.
        for _ in range(len(self.project.experiments) + 2):
            if not any(self._stale()):
                return
            self._round(steps)
        for name, reason in list(self._stale()):
            hint = "something rewrites this input on every run; write to another file"
            self._fail(name, f"this experiment never becomes up to date: {reason}", hint)

    def _stale(self) -> Iterator[tuple[str, str]]:
        for name in self.project.experiments:
            blocked = self.outcome.failed.get(name) == []
            if not blocked and (reason := self._reason(name, "results")):
                yield name, reason

    def _fail(self, name: str, message: str, hint: str) -> None:
        script = self.project.shown(self.project.experiments[name])
        self.outcome.failed[name] = [Diagnostic(message, script, hints=(hint,))]

    def _verify(self) -> None:
        for name in self.project.experiments:
            reason: str | None = "it has no recorded results"
            if record := self.outcome.records.get(name):
                elsewhere = self._only_on_the_other_machine(record)
                # Its checkpoints and output folders need not travel with the results.
                kept = {
                    key: value
                    for key, value in record.inputs.items()
                    if key not in elsewhere
                    and value != "folder"
                    and key.partition(":")[2] not in record.written
                }
                record = msgspec.structs.replace(record, inputs=kept)
                reason = self.inputs.change(name, record, (*_OWN_KINDS, "results"))
                reason = reason or self.inputs.damage(name, record)
                reason = reason or next(self._altered(name, record), None)
                for key in [key for key in elsewhere if key.startswith(("file", "code"))][:3]:
                    self.progress.note(f"{name}: not on this machine, so not compared: {key[5:]}")
            if reason:
                hint = (
                    "run `report build` where the experiment can run, and copy build/results here"
                )
                self._fail(name, f"--frozen cannot use this experiment: {reason}", hint)

    def _only_on_the_other_machine(self, record: Record) -> list[str]:
        """List the inputs that lay outside the report folder there and do not exist here."""
        return [
            f"{kind}:{key}"
            for kind in PATH_KINDS
            for key in record.keys(kind)
            if (key.startswith("/") or key[1:3] == ":/") and not Path(key).exists()
        ]

    def _reason(self, name: str, *more_kinds: str) -> str | None:
        record = self.outcome.records.get(name)
        if record is None:
            return "no results yet"
        if f"code:{self.project.shown(self.project.experiments[name])}" not in record.inputs:
            return "its script was replaced"
        if reason := self.inputs.change(name, record, (*_OWN_KINDS, *MACHINE_KINDS, *more_kinds)):
            return reason
        if name in self._ran:
            return None
        if self.options.force:
            return "--force"
        if record.unseen and not self.options.settling:
            return f"{record.unseen}, {_UNSEEN}"
        return self.inputs.damage(name, record) or next(self._altered(name, record), None)

    def _altered(self, name: str, record: Record) -> Iterator[str]:
        """Describe the files that it wrote and that are no longer as it left them."""
        with self._lock:
            others = [other for key, other in self.outcome.records.items() if key != name]
        for key, digest in record.written.items():
            now = self.inputs.digests.of(self.project.root / key)
            if now == "absent":
                if not self.options.frozen:
                    yield f"{key} is gone"
            elif now != digest and not any(key in other.written for other in others):
                yield f"{key}, which it wrote, has changed"

    def _find_leftovers(self) -> None:
        """Note the files that no experiment writes any longer, and fail those that read one."""
        live = self.outcome.records
        earlier = {name: record.abandoned for name, record in live.items()}
        earlier |= {name: old.written | old.abandoned for name, old in store.retired(self.project)}
        for name, written in earlier.items():
            for key, digest in written.items():
                path = self.project.root / key
                if name in self.outcome.failed or any(key in r.written for r in live.values()):
                    continue
                if self.inputs.digests.of(path) == digest:
                    message = f"this file is left from experiment {name}, which no longer makes it"
                    hint = "stop using it or, to keep it as it is, give it another name"
                    error = self.outcome.leftovers[path] = Diagnostic(message, key, hints=(hint,))
                    for reader in (
                        n for n, record in live.items() if f"file:{key}" in record.inputs
                    ):
                        self.outcome.failed[reader] = [error]

    def _round(self, meanwhile: Iterator[None]) -> None:
        def expected_length(name: str) -> tuple[float, int]:
            size = (signature(self.project.experiments[name]) or (0, 0, 0, 0))[2]
            return self.outcome.records.get(name, Record()).seconds, size

        # Longest first, so that no core is left with a long one at the end.
        names = sorted(self.project.experiments, key=expected_length, reverse=True)
        self._settled = {name: threading.Event() for name in names}
        self.launcher.renew()
        with ThreadPoolExecutor(len(names)) as pool:
            try:
                futures = [pool.submit(self._settle, name) for name in names]
                self._supervise(futures, meanwhile)
            except BaseException:
                with self._lock:
                    self._stopping = True
                    for attempt in self._running.values():
                        attempt.worker.group.kill()
                    self.launcher.close()
                raise

    def _supervise(self, futures: list[Future[None]], meanwhile: Iterator[None]) -> None:
        while True:
            done, pending = wait(futures, timeout=0.04, return_when=FIRST_EXCEPTION)
            for future in done:
                future.result()
            if not pending:
                return
            next(meanwhile, None)
            with self._lock:
                for attempt in self._running.values():
                    if attempt.too_large():
                        attempt.worker.group.kill()
                    if self.options.watching and attempt.outdated():
                        raise Superseded

    def _settle(self, name: str) -> None:
        try:
            reason = self._reason(name)
            if not reason:
                record = self.outcome.records[name]
                for other in record.keys("results"):
                    if problem := self._wait(name, other):
                        if other not in self.outcome.failed:
                            reason = problem  # a circle: the run will show the line
                            break
                        self.outcome.failed.setdefault(name, [])
                        return
                reason = reason or self.inputs.change(name, record, ("results",))
                if name in self.outcome.failed and not self.outcome.failed[name]:
                    reason = reason or "what it needs has now run"
            if reason:
                with self._slots:
                    self._execute(name, reason)
        finally:
            self._settled[name].set()

    def _wait(self, name: str, other: str) -> str | None:
        """Block until ``other`` is up to date; say what is wrong if it cannot be."""
        with self._lock:
            chain = [name, other]
            while chain[-1] != name and chain[-1] in self._waiting:
                chain.append(self._waiting[chain[-1]])
            if chain[-1] == name:
                return f"experiments wait for each other's results: {' -> '.join(chain)}"
            self._waiting[name] = other
        self._settled[other].wait()
        with self._lock:
            del self._waiting[name]
        return f"experiment {other} failed" if other in self.outcome.failed else None

    def _execute(self, name: str, reason: str) -> None:
        with self._lock:
            if self._stopping:
                return
            attempt = self._running[name] = Attempt(self.project, name, self.launcher)
        self.progress.started(name, reason, attempt.out / OUTPUT)
        needed = []

        def need(other: str) -> str | None:
            needed.append(other)
            self._slots.release()
            try:
                return self._wait(name, other)
            finally:
                self._slots.acquire()

        errors = attempt.follow(need, self.progress)
        seconds = time.perf_counter() - attempt.began
        with self._lock:
            del self._running[name]
        if self._stopping and errors:
            return
        self._ran.add(name)
        previous = self.outcome.records.get(name)
        record = self.inputs.record(name, attempt.scratch, seconds, previous or Record())
        if errors:
            # So that it is tried again only if one of these turns out differently.
            awaited = {f"results:{n}": self.inputs.fingerprint(name, "results", n) for n in needed}
            record = msgspec.structs.replace(record, inputs=record.inputs | awaited)
            # The failure of an experiment that it needs has been reported once already.
            blocked = any(other in self.outcome.failed for other in needed)
            self.outcome.failed[name] = [] if blocked else errors
            if reason == "--force" and previous:  # the next build must not call the old run fresh
                spoilt = msgspec.structs.replace(previous, unseen="its last run failed")
                path = self.project.results / name / records.RECORD
                files.write_atomically(path, records.encode(spoilt))
        else:
            self.outcome.failed.pop(name, None)
            self.outcome.changes += store.install(self.project, name, attempt.out, record)
        with self._lock:
            self.outcome.records[name] = record
        files.remove(attempt.scratch)
        self.progress.finished(name, seconds, ok=not errors)
