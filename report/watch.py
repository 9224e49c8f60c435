"""Build on every save."""

import contextlib
import os
from collections.abc import Generator

import watchfiles
from filelock import FileLock, Timeout

from report import project
from report.build import Builder, Built
from report.diagnostics import ReportError, refuse
from report.lock import locked
from report.progress import Progress
from report.project import Folder
from report.run.options import Options
from report.typeset import publish

_QUIET_MS = 15  # a save is over when nothing has happened for this long


def builds(folder: Folder, options: Options, progress: Progress) -> Generator[Built, None, None]:
    """Yield one build now, and another each time that something it used has changed."""
    folder.cache.mkdir(parents=True, exist_ok=True)
    only_one = FileLock(folder.cache / "watch-lock")
    try:
        only_one.acquire(blocking=False)
    except Timeout:
        raise refuse("this folder is being watched already", "use that window") from None
    with contextlib.ExitStack() as stack:
        stack.callback(only_one.release)
        stack.callback(publish.withdraw_draft, folder)
        builder = stack.enter_context(contextlib.closing(Builder(folder, options, progress)))
        settling = False
        while True:
            built = builder.build(settling=settling)
            # An experiment's child process may have made the change, and would make it again.
            settling = not built.superseded and built.footprint.outdated()
            if not built.superseded:
                yield built
                _get_ready(builder)
                _wait_for_change(folder, built)


def _get_ready(builder: Builder) -> None:
    """Use the time until the next save to load TeX's preamble and the experiments' libraries."""
    with contextlib.suppress(ReportError, OSError), locked(builder.folder, builder.progress):
        builder.typesetter.finish()
        builder.typesetter.open()
        if not builder.options.frozen:
            builder.launcher.prepare(project.load(builder.folder).experiments.values())


def _wait_for_change(folder: Folder, built: Built) -> None:
    footprint = built.footprint
    footprint.signatures.pop(str(folder.pdf), None)
    was_locked = any(error.message == publish.LOCKED for error in built.errors)
    near = (path for path in footprint.signatures if path.startswith(str(folder.root)))
    parents = {parent for parent in map(os.path.dirname, near) if os.path.isdir(parent)}
    # Events only say when to look. Looking now and then as well covers files far from the
    # report, and network drives, which send no events.
    wake_ups = watchfiles.watch(
        *sorted(parents, key=len)[:200],
        watch_filter=None,
        recursive=False,
        step=_QUIET_MS,
        rust_timeout=300 + len(footprint.signatures) // 20,
        yield_on_timeout=True,
    )
    with contextlib.closing(wake_ups), contextlib.suppress(FileNotFoundError):
        while not footprint.outdated() and not (was_locked and publish.is_free(folder)):
            next(wake_ups)
