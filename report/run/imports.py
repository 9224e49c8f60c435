"""Which packages an experiment uses, even when they were imported before it was forked."""

import builtins
import importlib
import sys
from collections.abc import Callable
from typing import Any

_edges: dict[str, set[str]] = {}  # top-level package -> the top-level packages that it imports

# Told of each import: the importer's globals, the name, and whether it was found.
listener: Callable[[dict[str, Any], str, bool], None] | None = None


def _is_new(importer: dict[str, Any], name: str) -> bool:
    source, target = str(importer.get("__name__")).partition(".")[0], name.partition(".")[0]
    known = _edges.setdefault(source, {source})
    new = target not in known
    known.add(target)
    return new


def _tell(importer: dict[str, Any], name: str) -> None:
    if listener:
        package = name.partition(".")[0]
        listener(importer, package, sys.modules.get(package) is not None)


def watch() -> None:
    plain_import, plain_import_module = builtins.__import__, importlib.import_module
    if plain_import.__module__ == __name__:
        return

    def import_statement(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        importer = globals or sys._getframe(1).f_globals
        new = not level and _is_new(importer, name)
        try:
            return plain_import(name, globals, locals, fromlist, level)
        finally:
            if new:
                _tell(importer, name)

    def import_module(name: str, package: str | None = None) -> Any:
        importer = sys._getframe(1).f_globals
        new = not name.startswith(".") and _is_new(importer, name)
        try:
            return plain_import_module(name, package)
        finally:
            if new:
                _tell(importer, name)

    builtins.__import__ = import_statement
    importlib.import_module = import_module


def forget(importer: str) -> None:
    _edges.pop(importer, None)


def reached_from(package: str, found: set[str]) -> list[str]:
    """Add the package and all that it imports to ``found``; return the additions."""
    added, pending = [], [package]
    while pending:
        name = pending.pop()
        if name not in found and name not in sys.stdlib_module_names and name != "report":
            found.add(name)
            added.append(name)
            pending += _edges.get(name, ())
    return added
