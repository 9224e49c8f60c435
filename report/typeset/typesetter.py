"""From a Document to build/report.pdf, in as few passes as give the right page."""

import calendar
import dataclasses
import os
import re
from collections.abc import Callable

from report import files
from report.diagnostics import Diagnostic
from report.project import ENTRY, Folder, Project
from report.render.document import MAIN, Document
from report.stamp import signature, tex_environment, unchanged
from report.typeset import latexmk, publish
from report.typeset.engine import Engine, Pass
from report.typeset.preamble import Formats
from report.typeset.workspace import Workspace
from report.typeset.xelatex import Split

_MOST_PASSES = 7


class Typesetter:
    """Lives as long as a build or a watch, and keeps an engine waiting in that time."""

    _last: Pass

    def __init__(self, folder: Folder, *, watching: bool) -> None:
        self._folder, self._watching = folder, watching
        # A build may run while a watch's engine waits.
        self._scratch = folder.cache / ("watch-pass" if watching else "pass")
        self._formats = Formats(folder)
        self._engine: Engine | None = None
        self._plain = os.getenv("REPORT_PLAIN_TEX") == "1"

    def open(self, *, force: bool = False) -> None:
        """Read the state of build/tex. The build lock must be held from here on."""
        self.workspace = Workspace(self._folder)
        if force:
            self._formats.discard()
            self.workspace.state.published = {}

    def warm_up(self) -> None:
        """Start an engine on the last preamble, betting that it has not changed."""
        if self._engine and self._engine.released:  # left by a build that was given up
            self._drop_engine()
        if not self._engine and not self._plain and MAIN in self.workspace.state.sources:
            self._start(Split.of(self.workspace.read(MAIN)), use_format=True)

    def is_cold(self) -> bool:
        return not self.workspace.state.sources and not self._plain

    def prepare(self, project: Project, draft: Document, digests: files.Digests) -> None:
        """Compile the preamble of a draft while the experiments run."""
        with self.workspace.changing():
            self._adopt(project, draft, digests)
            self.workspace.state.published = {}
        self._prepare_format()

    def _adopt(self, project: Project, document: Document, digests: files.Digests) -> set[str]:
        state = self.workspace.state
        changed = self.workspace.sync(document, digests)
        epoch = max(0, calendar.timegm(project.config.report.date.timetuple()))
        if (state.epoch, state.environment) != (epoch, tex_environment()):
            state.epoch, state.environment, state.published = epoch, tex_environment(), {}
        self._split = Split.of(document.rendered[MAIN])
        self._timeout = project.config.build.tex_timeout
        return changed

    def _prepare_format(self) -> None:
        if not self._plain:
            self._formats.prepare(self._split.preamble, self.workspace, self._timeout)

    def typeset(
        self,
        project: Project,
        document: Document,
        digests: files.Digests,
        check_in: Callable[[float], None],
    ) -> list[Diagnostic]:
        """Compile; replace the PDF if there is no error, or to show a draft while watching."""
        workspace, self._check_in = self.workspace, check_in
        with workspace.changing():
            changed = self._adopt(project, document, digests)
            published, workspace.state.published = workspace.state.published, {}
            same = published and unchanged(published)
            if same and not changed and not document.gaps:
                workspace.state.published = published
                return []
            if not published:  # whatever latexmk remembers of a failure may no longer hold
                (workspace.path / "report.fdb_latexmk").unlink(missing_ok=True)
            self._prepare_format()
            had_passes = (workspace.path / "report.aux").exists()
            tools_matter = any(name.endswith((".bib", ".bst", ".ist")) for name in changed)
            outcome, trouble = self._compile(quick=self._watching and not tools_matter)
            if not outcome.clean and had_passes and _blames_old_files(outcome):
                workspace.forget_passes()
                outcome, trouble = self._compile(quick=False)
            errors = self._errors(document, outcome, trouble)
            good = not errors and not document.gaps
            if outcome.complete and (good or self._watching):
                self._publish(document, draft=not good)
            if good:
                read = (os.path.join(workspace.path, name) for name in outcome.inputs)
                elsewhere = [
                    p for p in map(os.path.normpath, read) if not p.startswith(str(project.build))
                ]
                workspace.state.published = {
                    p: signature(p) for p in [*elsewhere, str(project.pdf)]
                }
                workspace.state.used = [n for n in outcome.inputs if n in workspace.state.sources]
        return errors

    def _start(self, split: Split, *, use_format: bool) -> Engine:
        self._drop_engine()
        fmt = self._formats.ready(split.preamble, self.workspace) if use_format else None
        self._engine = Engine(self.workspace, self._scratch, split.preamble, fmt)
        return self._engine

    def _drop_engine(self) -> None:
        if self._engine:
            self._engine.close()
            self._engine = None

    def _release(self) -> Engine:
        """Have a pass under way on the present files."""
        engine = self._engine
        if engine and engine.released and not engine.overtaken(self.workspace):
            return engine
        if not engine or engine.released or not engine.fits(self.workspace, self._split.preamble):
            engine = self._start(self._split, use_format=self._trust_format)
        engine.release(self.workspace, self._split.body)
        return engine

    def _run_pass(self) -> bool:
        engine = self._release()
        outcome = engine.finish(self._timeout, self._check_in)
        if engine.overtaken(self.workspace):
            return self._run_pass()
        if outcome.from_format and not outcome.clean and not outcome.timed_out:
            # Only an error that plain XeLaTeX makes too is the user's.
            self._trust_format = False
            self._drop_engine()
            self._run_pass()
            if self._last.clean:
                self._formats.reject()
            return self._last.complete
        self._last, self._settled = (
            outcome,
            outcome.complete and engine.commit(self.workspace, outcome),
        )
        self._drop_engine()
        return outcome.complete

    def _compile(self, *, quick: bool) -> tuple[Pass, str | None]:
        self._trust_format = not self._plain
        workspace = self.workspace
        if quick and (not self._run_pass() or self._settled):
            return self._last, None
        self._settled = False
        # Without its PDF, latexmk is sure to ask for the pass that starts here.
        (workspace.path / "report.pdf").unlink(missing_ok=True)
        self._release()
        passes = []

        def run_pass() -> bool:
            passes.append(self._run_pass())
            return passes[-1]

        trouble = latexmk.drive(workspace, run_pass, self._timeout)
        # latexmk stops at an error in the bibliography; go on, so that the rest is judged fairly.
        while not self._settled and all(passes) and len(passes) < _MOST_PASSES:
            run_pass()
        return self._last, trouble

    def _errors(self, document: Document, outcome: Pass, trouble: str | None) -> list[Diagnostic]:
        from report.typeset import bibliography
        from report.typeset.log import LogReader
        from report.typeset.places import Places

        places = Places(self._folder, document, outcome.inputs)
        errors = [error for name in outcome.inputs for error in document.dormant.get(name, ())]
        from_tex = LogReader(outcome, places).read()
        if outcome.timed_out:
            where = next(
                (e for e in from_tex if "Interruption" in e.message), Diagnostic("", ENTRY)
            )
            message = f"TeX was still running after {self._timeout:g} seconds"
            hint = "look for a command that calls itself, or raise tex_timeout under [build]"
            return [*errors, dataclasses.replace(where, message=message, hints=(hint,))]
        has_bibliography = "report.bbl" in outcome.inputs or "report.bbl" in outcome.log
        blg = self.workspace.read("report.blg") if has_bibliography and outcome.complete else ""
        from_bib = list(bibliography.read(blg, places))
        if broken := [e for e in from_bib if "no bibliography entry" not in e.message]:
            from_tex = [e for e in from_tex if "no bibliography entry" not in e.message]
            from_bib = broken
        cited = {error.message for error in from_tex}
        errors += from_tex + [error for error in from_bib if error.message not in cited]
        if not errors and (reason := self._unexplained(outcome, trouble)):
            errors.append(Diagnostic(reason, ENTRY))
        return errors

    def _unexplained(self, outcome: Pass, trouble: str | None) -> str | None:
        if "No pages of output" in outcome.log:
            return "the document has no pages: nothing stands after \\begin{document}"
        if not outcome.complete or (not outcome.clean and "in font nullfont" not in outcome.log):
            return "XeLaTeX failed: " + " ".join((outcome.stderr or outcome.log[-300:]).split())
        if trouble:
            return "latexmk failed: " + " ".join(trouble.split())[-400:]
        return None if self._settled else f"references still move after {_MOST_PASSES} passes"

    def _publish(self, document: Document, *, draft: bool) -> None:
        from report.typeset import synctex

        folder = self._folder
        publish.publish(folder, (folder.tex / "report.pdf").read_bytes(), draft=draft)
        if (raw := folder.tex / "report.synctex").exists():
            data = synctex.remap(raw.read_bytes(), folder, document)
            files.write_atomically(folder.synctex, data)

    def finish(self) -> None:
        """Let a format that is being made be completed, for the next build."""
        self._formats.wait()

    def close(self) -> None:
        self._drop_engine()
        self._formats.close()


def _blames_old_files(outcome: Pass) -> bool:
    """Tell whether TeX may have tripped over what an earlier version of the document wrote."""
    return bool(re.search(r"(?m)^\S*\.(aux|bbl|toc|lof|lot|out|ind):\d+: |^Runaway", outcome.log))
