"""The helpers that show scripts, their output and values: code, console, verbatim."""

import ast
import importlib.util
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from report.diagnostics import read_source, refuse, suggest
from report.project import Project
from report.render import listings, origins
from report.render.filters import as_name
from report.render.markup import Latex, as_text, printed
from report.render.memo import Memo
from report.run import notebook
from report.run.store import Result


class Unavailable(Exception):
    """A template used an experiment that failed, which has been reported already."""


def verbatim(value: Any, caption: Any = None, label: Any = None) -> Latex:
    text = as_text(value) if isinstance(value, str) else listings.pretty(value)
    body = listings.rows(listings.plain(listings.screen_lines(text)))
    return listings.framed("value", body, caption, label)


class Listings:
    def __init__(
        self,
        project: Project,
        results: Mapping[str, Result | None],
        add_file: Callable[[str, str], str],
        inputs: set[Path],
        memo: Memo,
    ) -> None:
        self.project, self.results = project, results
        self.add_file, self.inputs, self.memo = add_file, inputs, memo

    def _in_own_file(self, name: str, body: listings.Rows) -> listings.Rows:
        safe = "".join(c if c.isalnum() or c in "-_" else "-" for c in name)
        file = self.add_file(f"listings/{safe}.tex", body.latex)
        return body._replace(latex=f"\\input{{{file}}}\n")

    def console(
        self, name: Any, caption: Any = None, label: Any = None, *, head: int = 0, tail: int = 0
    ) -> Latex:
        name = as_text(name).removesuffix(".py")
        if name not in self.results:
            raise refuse(f'there is no experiment "{name}"', *suggest(name, self.results))
        if not (result := self.results[name]):
            raise Unavailable
        lines = listings.screen_lines(result.output.read_bytes().decode(errors="replace"))
        if lines == [""]:
            raise refuse(f'experiment "{name}" printed nothing')
        if 0 < head + tail < len(lines):
            lines = [*lines[:head], "...", *lines[len(lines) - tail :]]
        body = listings.rows(listings.plain(lines))
        return listings.framed("console", self._in_own_file(f"{name}-output", body), caption, label)

    def code(
        self, name: Any, function: Any = None, caption: Any = None, label: Any = None
    ) -> Latex:
        return self._code(self._find(as_text(name)), function, caption, label)

    def code_appendix(self, heading: str = "subsection") -> Latex:
        scripts = list(self.project.experiments.values())
        helpers = {path for result in self.results.values() if result for path in result.sources}
        parts = []
        for path in [*scripts, *sorted(helpers - set(scripts), key=Path.as_posix)]:
            name = self.project.shown(path).removeprefix("experiments/")
            label = as_name(name.removesuffix(path.suffix).translate(dict.fromkeys(b"\\{}%#", "-")))
            parts.append(rf"\{heading}{{{printed(name)}}}\label{{code:{label}}}")
            parts.append(self._code(path, None, None, None))
        return Latex("\n".join(parts))

    def _find(self, name: str) -> Path:
        folder = self.project.root / "experiments"
        places = [folder / f"{name}.py", folder / name, self.project.root / name]
        self.inputs.update(places)
        if path := self.project.experiments.get(name) or next(filter(Path.is_file, places), None):
            return path
        scripts = [path.stem for path in sorted(folder.glob("*.py"))]
        raise refuse(f'there is no script "{name}"', *suggest(name, scripts))

    def _code(self, path: Path, function: Any, caption: Any, label: Any) -> Latex:
        suffix, file = path.suffix[1:].lower(), self.project.shown(path)
        try:
            if suffix == "ipynb":
                source = "\n\n".join(
                    code.strip("\n") for _, code in notebook.cells(path.read_bytes())
                )
            elif suffix == "py":
                source = importlib.util.decode_source(path.read_bytes())
            else:
                source = read_source(path, file)
            lines, first = source.rstrip().split("\n"), 1
            if function is not None:
                first, last = _extent(source, as_text(function), file)
                lines = lines[first - 1 : last]
        except (SyntaxError, ValueError):
            if self.results.get(path.stem, True) is None:
                raise Unavailable from None
            raise
        origins.register(file)
        origin = None if suffix == "ipynb" else file
        body = listings.Rows(
            *self.memo.get(
                (lines, suffix, first, origin),
                lambda: listings.rows(listings.highlighted(lines, suffix), first, origin),
            )
        )
        name = path.stem + ("" if function is None else f"-{as_text(function)}")
        return listings.framed("code", self._in_own_file(name, body), caption, label)


def _extent(source: str, function: str, file: str) -> tuple[int, int | None]:
    """Return the first and last line of a function, a class or a ``Class.method``."""
    node: Any = ast.parse("\n".join(f"#{x}" if x[:1] in "%!" else x for x in source.split("\n")))
    for name in function.split("."):
        members = {child.name: child for child in node.body if hasattr(child, "decorator_list")}
        if name not in members:
            raise refuse(f'{file} has no function "{name}"', *suggest(name, members))
        node = members[name]
    return min(part.lineno for part in (node, *node.decorator_list)), node.end_lineno
