"""Everything that the commands print while they build."""

import sys
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from report.diagnostics import Diagnostic, describe
from report.progress import Progress

if TYPE_CHECKING:
    from report.build import Built
    from report.project import Folder

_MOST_ERRORS = 20


class Terminal(Progress):
    def __init__(self) -> None:
        self._running: dict[str, tuple[float, Path]] = {}
        self._live: Any = None
        self._lock = threading.Lock()

    def note(self, text: str) -> None:
        if self._live:
            self._live.console.print(text, markup=False, highlight=False, soft_wrap=True)
        else:
            click.echo(text)

    def started(self, experiment: str, reason: str, output: Path) -> None:
        with self._lock:
            self.note(f"run  {experiment}: {reason}")
            self._running[experiment] = (time.monotonic(), output)
            if sys.stdout.isatty() and not self._live:
                from rich.live import Live

                self._live = Live(get_renderable=self._status, transient=True)
                self._live.start()

    def finished(self, experiment: str, seconds: float, *, ok: bool) -> None:
        with self._lock:
            del self._running[experiment]
            self.note(f"{'done' if ok else 'FAIL'} {experiment} ({seconds:.1f} s)")
            if not self._running:
                self.clear()

    def clear(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None
        self._running.clear()

    def _status(self) -> Any:
        from rich.text import Text

        from report.run.attempt import last_line

        lines = [
            f"  {name}  {time.monotonic() - began:.0f} s  {last_line(output)}"
            for name, (began, output) in list(self._running.items())
        ]
        return Text("\n".join(lines), style="dim", no_wrap=True, overflow="ellipsis")

    def outcome(self, built: "Built", folder: "Folder") -> None:
        from report.typeset.publish import shows_draft

        if built.changes:
            self.note("changed values:\n" + "\n".join(f"  {line}" for line in built.changes))
        if not built.errors:
            click.secho(f"build/report.pdf is ready ({built.seconds:.1f} s)", fg="green")
            return
        show_errors(built.errors, folder.root)
        state = "no PDF was made"
        if shows_draft(folder):
            state = "build/report.pdf is a draft, not fit to hand in"
        elif folder.pdf.exists():
            state = "build/report.pdf is old: it is from the last good build"
        count = len(built.errors)
        click.secho(f"{count} error{'s' * (count > 1)}; {state}", fg="red", bold=True, err=True)


def show_errors(errors: Iterable[Diagnostic], root: Path) -> None:
    errors = list(errors)
    for error in errors[:_MOST_ERRORS]:
        text = describe(error, root).replace(
            "error:", click.style("error:", fg="red", bold=True), 1
        )
        click.echo(text, err=True)
    if len(errors) > _MOST_ERRORS:
        click.echo(f"... and {len(errors) - _MOST_ERRORS} more", err=True)
