"""Run the experiments, fill the templates, compile the PDF."""

import contextlib
import time
from dataclasses import dataclass, field

from report import files, project
from report.diagnostics import Diagnostic, ReportError
from report.footprint import Footprint
from report.lock import locked
from report.progress import Progress
from report.project import Folder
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

    def build(self) -> Built:
        began = time.perf_counter()
        with locked(self.folder, self.progress):
            built = Built(Footprint(self.folder))
            try:
                self._stages(built)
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

    def _stages(self, built: Built) -> None:
        typesetter = self.typesetter
        typesetter.open(force=self.options.force)
        typesetter.warm_up()
        # These load while TeX does.
        from report.render.renderer import render
        from report.run.inputs import Inputs
        from report.run.scheduler import Scheduler

        loaded = project.load(self.folder)
        digests = files.Digests(loaded)

        def while_experiments_run() -> None:
            if typesetter.is_cold():
                with contextlib.suppress(ReportError):  # the real pass will report it
                    typesetter.prepare(
                        loaded, render(loaded, dict.fromkeys(loaded.experiments)), digests
                    )

        scheduler = Scheduler(Inputs(loaded, digests), self.options, self.launcher, self.progress)
        ran = scheduler.run(while_experiments_run)
        digests.save()
        built.footprint.add_experiments(ran.records)
        built.changes = ran.changes
        built.errors += ran.errors()

        document = built.document = render(loaded, ran.results(loaded))
        built.footprint.add(document.inputs)
        built.errors += document.errors
        if document.broken:
            return

        def check_in(seconds: float) -> None:
            # A pass of the usual length is worth finishing; an endless one must not block a fix.
            if self.options.watching and seconds > 3 and built.footprint.outdated():
                raise Superseded

        from_tex = typesetter.typeset(loaded, document, digests, check_in)
        built.errors += [
            error for error in from_tex if not _explained(error, built.errors, ran.failed)
        ]
        built.footprint.add_products(typesetter.workspace.state.published)
        digests.save()
        if not self.options.watching:
            typesetter.finish()

    def close(self) -> None:
        self.typesetter.close()
        self.launcher.close()


def _explained(
    error: Diagnostic, earlier: list[Diagnostic], failed: dict[str, list[Diagnostic]]
) -> bool:
    """Tell whether TeX only misses what an earlier error kept from being made."""
    same_line = any((error.file, error.line) == (other.file, other.line) for other in earlier)
    return same_line or any(f'there is no file "{name}/' in error.message for name in failed)
