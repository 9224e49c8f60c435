"""Every name that a template can use, with its value."""

import contextlib

from report import files, project
from report.diagnostics import Diagnostic
from report.lock import locked
from report.progress import Progress
from report.project import Folder
from report.run import store, values
from report.run.inputs import Inputs
from report.run.launcher import Launcher
from report.run.options import Options
from report.run.scheduler import Scheduler


def catalogue(
    folder: Folder, options: Options, progress: Progress
) -> tuple[list[str], list[Diagnostic]]:
    """Bring the results up to date, so that no old value is shown, and list them."""
    loaded = project.load(folder)
    with locked(folder, progress), contextlib.closing(Launcher()) as launcher:
        digests = files.Digests(folder)
        ran = Scheduler(Inputs(loaded, digests), options, launcher, progress).run()
        digests.save()
        results = {name: result for name, result in ran.results(loaded).items() if result}
    lines = [
        f"{name} = {values.brief(value, 70)}"
        for top, table in store.names(loaded, results, failed=None).items()
        for name, value in values.leaves(table, top)
    ]
    for name, result in results.items():
        lines += [rf"\includegraphics{{{name}/{figure}}}" for figure in result.figures]
        lines += [rf'\VAR{{console("{name}")}}'] * bool(result.output.stat().st_size)
    return lines, ran.errors()
