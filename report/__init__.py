"""The calls that an experiment makes.

Each one imports its machinery when it is first used, so that ``import report`` costs nothing.
"""

from __future__ import annotations

from report.run import hooks as _hooks

TYPE_CHECKING = False  # importing typing would take longer than everything else here
if TYPE_CHECKING:
    from os import PathLike
    from typing import Any

    from pandas import DataFrame

__all__ = ["depends_on", "figure", "params", "read_table", "record", "results"]


def record(**values: Any) -> None:
    """Add numbers, text, lists, dicts, arrays or DataFrames to this experiment's results."""
    from report.run.session import current

    current().record(values)


def figure(name: str, fig: Any = None) -> None:
    """Save ``fig``, or the current figure, for ``\\includegraphics{EXPERIMENT/name}``; close it."""
    from report.run.figures import save

    save(name, fig)


def params() -> dict[str, Any]:
    """Return this experiment's ``[params.NAME]`` table from report.toml."""
    from report.run.session import current

    return current().params()


def results(name: str) -> dict[str, Any]:
    """Return what experiment ``name`` recorded, running it first if it is out of date."""
    from report.run.session import current

    return current().results(name)


def read_table(path: str | PathLike[str], **options: Any) -> DataFrame:
    """Read a CSV, TSV or xlsx file as people save it."""
    from report import tabular

    return tabular.read_table(path, **options)


def depends_on(*paths: str | PathLike[str]) -> None:
    """Name every file or folder that this experiment reads where tracking cannot see it."""
    from report.run.session import current

    current().depends_on(paths)


def _style_figures() -> None:
    from report.run.figures import apply_style

    apply_style()


_hooks.after_import("matplotlib", _style_figures)
