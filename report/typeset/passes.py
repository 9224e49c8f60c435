"""Run as few passes as settle the document, each as early as it can start."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from report.project import Folder
from report.render.document import MAIN
from report.typeset import latexmk
from report.typeset.engine import Engine, Pass
from report.typeset.preamble import Formats
from report.typeset.workspace import Workspace
from report.typeset.xelatex import Split

MOST_PASSES = 7


@dataclass(frozen=True)
class Compiled:
    last: Pass
    settled: bool  # another pass would come out the same
    trouble: str | None = None  # what latexmk said, if it failed


class Passes:
    workspace: Workspace
    timeout: float
    check_in: Callable[[float], None]

    def __init__(self, folder: Folder, *, watching: bool) -> None:
        self.formats = Formats(folder)
        self.plain = os.getenv("REPORT_PLAIN_TEX") == "1"
        self._watching = watching
        # A build may run while a watch's engine waits.
        self._scratch = folder.cache / ("watch-pass" if watching else "pass")
        self._engine: Engine | None = None
        self._use_format = not self.plain

    def _split(self) -> Split:
        return Split.of((self.workspace.path / MAIN).read_bytes().decode(errors="replace"))

    def prepare_format(self) -> None:
        if not self.plain:
            self.formats.prepare(self._split().preamble, self.workspace, self.timeout)

    def warm_up(self) -> None:
        """Start an engine on the last preamble, betting that it will not have changed."""
        waiting = self._engine and not self._engine.released
        if not waiting and not self.plain and (self.workspace.path / MAIN).exists():
            self._use_format = True
            self._start(self._split())

    def rehearse(self) -> Iterator[None]:
        """Make the format and the bibliography from a draft, yielding instead of waiting."""
        workspace = self.workspace
        self.prepare_format()
        while self.formats.busy():
            yield
        if any(name.endswith(".bib") for name in workspace.state.sources):
            engine = self._release()
            while engine.busy():
                yield
            outcome = engine.finish(self.timeout, lambda seconds: None)
            if outcome.complete:
                with workspace.changing():
                    # Every pass that latexmk asks for is answered with this one.
                    def answer() -> bool:
                        engine.commit(workspace, outcome)
                        return True

                    if latexmk.drive(workspace, answer, self.timeout):
                        workspace.forget_passes()
        self.warm_up()

    def compile(self, *, tools_may_rest: bool) -> Compiled:
        earlier = set(self.workspace.state.written)
        self._use_format = not self.plain
        self.prepare_format()
        compiled = self._run_pass() if self._watching and tools_may_rest else None
        if not compiled or (compiled.last.complete and not compiled.settled):
            compiled = self._run_latexmk()
        # A file that is no longer written, such as an index, would go on being read.
        orphans = earlier - {*self.workspace.state.written}
        if orphans or (earlier and _tripped_over_old_files(compiled.last)):
            self.workspace.forget_passes()
            compiled = self._run_latexmk()
        return compiled

    def _run_latexmk(self) -> Compiled:
        # Without its PDF, latexmk is sure to ask for a pass, so that can start at once.
        (self.workspace.path / "report.pdf").unlink(missing_ok=True)
        if (self.workspace.path / "report.aux").exists():  # or latexmk begins by writing one
            self._release()
        passes: list[Compiled] = []

        def run_pass() -> bool:
            passes.append(self._run_pass())
            return passes[-1].last.complete

        trouble = latexmk.drive(self.workspace, run_pass, self.timeout)
        # latexmk stops at an error in the bibliography; go on, so that the rest is judged fairly.
        while not passes or (
            passes[-1].last.complete and not passes[-1].settled and len(passes) < MOST_PASSES
        ):
            run_pass()
        return Compiled(passes[-1].last, passes[-1].settled, trouble)

    def _run_pass(self) -> Compiled:
        engine = self._release()
        outcome = engine.finish(self.timeout, self.check_in)
        if engine.overtaken(self.workspace):
            self.drop_engine()
            return self._run_pass()
        self.drop_engine()
        # While watching, a plain mistake in the text is not worth a second opinion.
        evident = self._watching and outcome.complete and "Missing character" not in outcome.log
        if outcome.from_format and not (outcome.clean or outcome.timed_out or evident):
            self._use_format = False  # only an error that plain XeLaTeX makes too is the user's
            plain = self._run_pass()
            if plain.last.clean:
                self.formats.reject()
            return plain
        return Compiled(outcome, outcome.complete and engine.commit(self.workspace, outcome))

    def _release(self) -> Engine:
        """Have a pass under way on the present files."""
        engine, split = self._engine, self._split()
        if engine and engine.released and not engine.overtaken(self.workspace):
            return engine
        if not engine or engine.released or not engine.fits(self.workspace, split.preamble):
            engine = self._start(split)
        engine.release(self.workspace, split.body)
        return engine

    def _start(self, split: Split) -> Engine:
        self.drop_engine()
        fmt = self.formats.ready(split.preamble, self.workspace) if self._use_format else None
        self._engine = Engine(self.workspace, self._scratch, split.preamble, fmt)
        return self._engine

    def drop_engine(self, *, unless_waiting: bool = False) -> None:
        if self._engine and (self._engine.released or not unless_waiting):
            self._engine.close()
            self._engine = None


def _tripped_over_old_files(outcome: Pass) -> bool:
    """Tell whether the error may come from what an earlier version of the document wrote."""
    in_them = re.search(r"(?m)^\S*\.(aux|bbl|toc|lof|lot|out|ind):\d+: ", outcome.log)
    return bool(in_them) or "\nRunaway" in outcome.log.partition("report-paper")[0]
