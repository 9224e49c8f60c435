"""Run the experiments, fill the templates, compile the PDF."""

import contextlib
import dataclasses
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from report import files, project
from report.diagnostics import Diagnostic, ReportError
from report.footprint import Footprint
from report.lock import locked
from report.progress import Progress
from report.project import Folder, Project
from report.render.document import Document
from report.run.launcher import Launcher
from report.run.options import Options, Superseded
from report.typeset import publish
from report.typeset.typesetter import Typesetter


@dataclass
class Built:
    footprint: Footprint
    errors: list[Diagnostic] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)  # values, old beside new
    document: Document | None = None
    seconds: float = 0
    superseded: bool = False


class Builder:
    """Builds one folder, once or many times; between builds it keeps helpers warm."""

    def __init__(self, folder: Folder, options: Options, progress: Progress) -> None:
        self.folder, self.options, self.progress = folder, options, progress
        self.launcher = Launcher()
        self.typesetter = Typesetter(folder, watching=options.watching)

    def build(self, *, settling: bool = False) -> Built:
        """``settling`` says that this only follows up a change made during the last build."""
        began = time.perf_counter()
        with locked(self.folder, self.progress):
            built = Built(Footprint(self.folder))
            try:
                self._stages(built, dataclasses.replace(self.options, settling=settling))
            except ReportError as error:
                built.errors += error.diagnostics
            except Superseded:
                built.superseded = True
                return built
            except OSError as error:
                built.errors.append(files.explain(error, self.folder.root))
            if not built.errors and not self.options.frozen:
                built.footprint.leave_stamp()
            if built.errors and not self.options.watching:
                with contextlib.suppress(ReportError, OSError):
                    publish.withdraw_draft(self.folder)
        built.errors = list(dict.fromkeys(built.errors))
        built.seconds = time.perf_counter() - began
        return built

    def _stages(self, built: Built, options: Options) -> None:
        self.typesetter.open(force=self.options.force)
        from report.render.renderer import render  # these load while TeX does
        from report.run.inputs import Inputs
        from report.run.scheduler import Scheduler

        loaded = project.load(self.folder)
        digests = files.Digests(loaded)

        scheduler = Scheduler(Inputs(loaded, digests), options, self.launcher, self.progress)
        ran = scheduler.run(meanwhile=self._rehearsal(loaded, digests))
        digests.save()
        built.footprint.add_experiments(ran.records)
        built.changes = ran.changes
        built.errors += ran.errors()

        document = built.document = render(loaded, ran.results(loaded), ran.leftovers)
        built.footprint.add(document.inputs)
        built.errors += document.errors
        if document.broken:
            return

        def check_in(seconds: float) -> None:
            # A pass of the usual length is worth finishing; an endless one must not block a fix.
            if self.options.watching and seconds > 3 and built.footprint.outdated():
                raise Superseded

        from_tex = self.typesetter.typeset(loaded, document, digests, check_in)
        built.errors += _independent(from_tex, document, ran.failed) if built.errors else from_tex
        state = self.typesetter.workspace.state
        built.footprint.add_products(state.published | state.tool_inputs)
        digests.save()
        if not self.options.watching:
            self.typesetter.finish()

    def _rehearsal(self, loaded: Project, digests: files.Digests) -> Iterator[None]:
        """On a first build, let TeX practise on a draft without results."""
        from report.render.renderer import render

        if self.typesetter.is_cold():
            try:
                draft = render(loaded, dict.fromkeys(loaded.experiments), {})
                yield from self.typesetter.rehearse(loaded, draft, digests)
            except (ReportError, OSError):
                # An experiment may be moving files about. Lasting trouble will be met again.
                self.typesetter.open(force=True)

    def close(self) -> None:
        self.typesetter.close()
        self.launcher.close()


def _independent(
    from_tex: list[Diagnostic], document: Document, failed: Iterable[str]
) -> Iterator[Diagnostic]:
    """Leave out what TeX says only because an earlier error left a gap."""
    for error in from_tex:
        absent = error.message.startswith("there is no")
        if (error.file, error.line) in document.gap_lines or "??" in error.message:
            if not absent:
                return  # it has lost its way, and the rest may be echoes
        elif not any(f'there is no file "{name}/' in error.message for name in failed):
            yield error
