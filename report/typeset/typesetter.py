"""From a Document to build/report.pdf."""

import calendar
import os
from collections.abc import Callable, Iterator

from report import files
from report.diagnostics import Diagnostic
from report.project import Folder, Project
from report.render.document import Document
from report.stamp import signature, tex_environment, unchanged
from report.typeset import latexmk, publish, synctex, verdict
from report.typeset.passes import Passes
from report.typeset.workspace import Workspace


class Typesetter:
    """Lives as long as a build or a watch, and keeps an engine waiting in that time."""

    def __init__(self, folder: Folder, *, watching: bool) -> None:
        self._folder, self._watching = folder, watching
        self._passes = Passes(folder, watching=watching)

    def open(self, *, force: bool = False) -> None:
        """Read the state of build/tex and get TeX going. The build lock must be held."""
        self._passes.drop_engine(unless_waiting=not force)
        self.workspace = self._passes.workspace = Workspace(self._folder, afresh=force)
        if force:
            self._passes.formats.discard()
        self._passes.warm_up()

    def is_cold(self) -> bool:
        return not self.workspace.state.sources and not self._passes.plain

    def rehearse(self, project: Project, draft: Document, digests: files.Digests) -> Iterator[None]:
        """Do, step by step, what needs no results yet."""
        # Listings cite nothing, and are a quarter of a pass.
        draft.rendered |= {name: "" for name in draft.rendered if name.startswith("listings/")}
        with self.workspace.changing():
            self._adopt(project, draft, digests)
        yield from self._passes.rehearse()

    def _adopt(self, project: Project, document: Document, digests: files.Digests) -> set[str]:
        state = self.workspace.state
        changed = self.workspace.sync(document, digests)
        epoch = max(0, calendar.timegm(project.config.report.date.timetuple()))
        if (state.epoch, state.environment) != (epoch, tex_environment()):
            state.epoch, state.environment, state.published = epoch, tex_environment(), {}
        self._passes.timeout = project.config.build.tex_timeout
        return changed

    def typeset(
        self,
        project: Project,
        document: Document,
        digests: files.Digests,
        check_in: Callable[[float], None],
    ) -> list[Diagnostic]:
        """Compile; replace the PDF if there is no error, or to show a draft while watching."""
        workspace, state = self.workspace, self.workspace.state
        self._passes.check_in = check_in
        self._passes.drop_engine(unless_waiting=True)
        with workspace.changing():
            changed = self._adopt(project, document, digests)
            condemned = any(document.dormant.get(name) for name in state.used)
            same = state.published and unchanged(state.published | state.tool_inputs)
            if same and not (changed or document.gaps or condemned):
                return []
            state.published = {}
            # latexmk remembers a failure after its cause has gone, and misses a quick edit.
            afresh = state.troubled or not unchanged(state.tool_inputs)
            if afresh:
                (workspace.path / "report.fdb_latexmk").unlink(missing_ok=True)
            for_tools = any(name.endswith((".bib", ".bst", ".ist")) for name in changed)
            compiled = self._passes.compile(tools_may_rest=not (for_tools or afresh))
            state.tool_inputs = {path: signature(path) for path in latexmk.tool_inputs(workspace)}
            state.troubled = bool(compiled.trouble) or not compiled.last.complete
            errors = verdict.errors(project, document, compiled, self._passes.timeout)
            good = not errors and not document.gaps
            if compiled.last.complete and (good or self._watching):
                self._publish(document, draft=not good)
            if good:
                self._remember(compiled.last.inputs)
        return errors

    def _publish(self, document: Document, *, draft: bool) -> None:
        folder = self._folder
        publish.publish(folder, (folder.tex / "report.pdf").read_bytes(), draft=draft)
        if (raw := folder.tex / "report.synctex").exists():
            files.write_atomically(
                folder.synctex, synctex.remap(raw.read_bytes(), folder, document)
            )

    def _remember(self, inputs: list[str]) -> None:
        state, folder = self.workspace.state, self._folder
        paths = (os.path.normpath(os.path.join(folder.tex, name)) for name in inputs)
        elsewhere = [path for path in paths if not path.startswith(str(folder.build) + os.sep)]
        state.published = {path: signature(path) for path in (*elsewhere, str(folder.pdf))}
        state.used = [name for name in inputs if name in state.sources]

    def finish(self) -> None:
        """Let a format that is being made be completed, for the next build."""
        self._passes.formats.wait()

    def close(self) -> None:
        self._passes.drop_engine()
        self._passes.formats.close()
