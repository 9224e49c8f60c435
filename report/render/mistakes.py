"""Word an exception from a template as a diagnostic."""

import dataclasses
import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any

import jinja2

from report.diagnostics import Diagnostic, ReportError, suggest
from report.render.dialect import Dialect, MissingError
from report.render.markup import FILTER_FIRST
from report.run.values import member


def explain(
    error: Exception, file: str, line: int, dialect: Dialect, scope: Mapping[str, Any]
) -> list[Diagnostic]:
    if isinstance(error, ReportError):
        return [
            each if each.file else dataclasses.replace(each, file=file, line=line)
            for each in error.diagnostics
        ]
    if isinstance(error, jinja2.TemplateSyntaxError):
        message = re.sub(r" at \d+$", "", error.message or "syntax error")
        return [Diagnostic(message, error.filename or file, error.lineno, _hints(message, dialect))]
    hints: tuple[str, ...] = ()
    if isinstance(error, MissingError) and error.key is not None:
        message, hints = _missing(error, dialect, scope)
    elif isinstance(error, jinja2.TemplateNotFound):
        message = f'there is no file "{error.name}" in templates/'
        hints = suggest(str(error.name), dialect.list_templates(["tex"]))
    elif isinstance(error, RecursionError):
        message = "this file or macro includes itself without end"
    else:
        message = f"{type(error).__name__}: {error}".replace("Latex", "str")
        hints = _hints(message, dialect)
    return [Diagnostic(message, file, line, hints)]


def _hints(message: str, dialect: Dialect) -> tuple[str, ...]:
    if unknown := re.search(r"No (filter|test) named '(\w+)'", message):
        return suggest(unknown[2], dialect.filters if unknown[1] == "filter" else dialect.tests)
    if "end of print statement', got ':'" in message:
        return ("format a number with a filter: \\VAR{x|fixed(2)}",)
    if call := re.search(r"(\w+)\(\) got an unexpected keyword argument '(\w+)'", message):
        function: Any = dialect.globals.get(call[1]) or dialect.filters.get(call[1])
        return suggest(call[2], inspect.signature(function).parameters) if function else ()
    if "'Number'" in message:
        return (FILTER_FIRST,)
    if re.search("unexpected char '[^ -~]'", message):
        return ("inside a tag, type quotes, commas and brackets in English mode",)
    return ()


def _missing(
    error: MissingError, dialect: Dialect, scope: Mapping[str, Any]
) -> tuple[str, tuple[str, ...]]:
    owner, key = error.owner, str(error.key)
    if owner is jinja2.utils.missing:
        names = [name for name in (*scope, *dialect.globals) if not name.startswith("_")]
        homes = [path for path, value in _tables(scope["results"], "results") if key in value]
        hints = tuple(f"did you mean {member(home, key)}?" for home in homes[:1])
        return f'there is no name "{key}"', hints or suggest(key, names)
    found = (path for name in scope for path, value in _tables(scope[name], name) if value is owner)
    path = next(found, "this value")
    if isinstance(owner, Mapping):
        hints = suggest(key, owner)
        if "-" in "".join(hints) and "mean" in hints[0]:
            hints += ('a name with a hyphen or a space goes in brackets: results["my-name"]',)
        return f'{path} has no value "{key}"', hints
    if isinstance(owner, list):
        return f"{path} is a list of {len(owner)}, and has no [{key}]", ()
    if owner is None:
        return f'this value is None, and has no "{key}"', ()
    return f'this {type(owner).__name__} has no "{key}"', suggest(key, _public(owner))


def _public(value: object) -> list[str]:
    return [name for name in dir(value) if not name.startswith("_")]


def _tables(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Yield every dict and list inside a value, with its name."""
    if isinstance(value, dict | list):
        yield path, value
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, dict | list):
                yield from _tables(item, member(path, key))
