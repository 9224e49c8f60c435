"""Render templates/ with the results into a Document."""

import functools
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2.runtime import Context

from report import files
from report.diagnostics import Diagnostic, ReportError, read_source, refuse
from report.project import ENTRY, Project
from report.render import mistakes, origins
from report.render.code import Listings, Unavailable, verbatim
from report.render.dialect import Dialect, MissingError
from report.render.document import BEGIN_DOCUMENT, MAIN, Document
from report.render.filters import FUNCTIONS
from report.render.finder import Finder
from report.render.markup import Latex, as_text
from report.render.memo import Memo
from report.render.tables import table
from report.render.text import WIDE
from report.resources import resource
from report.run.store import Result, names
from report.run.values import brief

STYLE = Path(__file__).with_name("report-toolkit.sty")


def render(
    project: Project, results: Mapping[str, Result | None], leftovers: Mapping[Path, Diagnostic]
) -> Document:
    """``leftovers`` are files that must not reach the PDF, each with the error if it does."""
    document = _Renderer(project, results).render()
    for name, path in document.paths.items():
        if path in leftovers:
            document.dormant.setdefault(name, []).append(leftovers[path])
    return document


class _Loader(jinja2.BaseLoader):
    def __init__(self, project: Project, document: Document) -> None:
        self.project, self.document = project, document
        self.loaded: set[str] = set()

    def get_source(self, environment: Any, template: str) -> tuple[str, str, Callable[[], bool]]:
        path = Path(os.path.normpath(self.project.templates / template))
        self.document.inputs.add(path)
        if not path.is_file():
            raise jinja2.TemplateNotFound(template)
        shown = self.project.shown(path)
        origins.register(shown)
        self.loaded.add(shown.removeprefix("templates/"))
        source = re.sub("[\0\1]", "", read_source(path, shown))
        return source if source.endswith("\n") else source + "\n", shown, lambda: True

    def list_templates(self) -> list[str]:
        return list(files.files_in(self.project.templates))


class _Renderer:
    def __init__(self, project: Project, results: Mapping[str, Result | None]) -> None:
        self.project, self.results = project, results
        self.document = Document(gaps=not all(results.values()))
        failed = jinja2.StrictUndefined(exc=Unavailable)  # type: ignore[arg-type]
        self.scope = names(project, results, failed)
        self.loader = _Loader(project, self.document)
        self.errors = self.document.errors
        self.unset: set[str] = set()  # variables whose own \BLOCK{set} failed
        self.depth = 0

        self.memo = Memo(project)
        self.dialect = Dialect(self.loader, jinja2.FileSystemBytecodeCache(str(self.memo.folder)))
        self.dialect.failed = self._failed
        listings = Listings(project, results, self._add, self.document.inputs, self.memo)
        helpers = (verbatim, listings.console, listings.code, listings.code_appendix)
        self.dialect.globals.update({helper.__name__: helper for helper in helpers})
        self.dialect.globals.update(table=functools.partial(table, self.memo))
        self.dialect.globals.update(claim=self._claim, _input=self._input)
        self.dialect.globals.update(FUNCTIONS)
        self.finder = Finder(project, self.document)
        self.dialect.globals.update(_file=self.finder.bring_in, _folders=self.finder.note_folders)

    def render(self) -> Document:
        document, project = self.document, self.project
        own: dict[str, Path] = {}
        for folder in (resource("cls"), project.root / "cls", project.templates):
            document.inputs.update([folder, *files.walk(folder)])
            own |= files.files_in(folder)
        document.own_files = sorted(own)
        document.copied = own | {STYLE.name: STYLE} | self._figures(own)
        if MAIN not in own:
            tex = [name for name in own if name.endswith(".tex")]
            hints = tuple(
                f"if {name} is the main file, rename it to report.tex" for name in tex[:1]
            )
            raise ReportError(Diagnostic(f"there is no {ENTRY}", hints=hints))

        self._render_file(own[MAIN], self.scope)
        broken, gaps = document.broken, document.gaps or bool(self.errors)
        for name, path in own.items():
            is_template = name.lower().endswith(".tex") and path.is_relative_to(project.templates)
            if is_template and name not in self.loader.loaded:
                self.errors = document.dormant[name] = []
                self._render_file(path, self.scope)
        document.broken, document.gaps = broken, gaps
        document.paths |= document.copied
        for name in document.rendered:
            document.copied.pop(name, None)
        self._load_support()
        if not gaps:
            self.memo.drop_unused()
        return document

    def _figures(self, own: Mapping[str, Path]) -> dict[str, Path]:
        figures = {
            f"{experiment}/{name}.pdf": path
            for experiment, result in self.results.items()
            for name, path in (result.figures if result else {}).items()
        }
        for name in figures.keys() & own.keys():
            message = f"this file has the name of an experiment's figure, {name}"
            self.errors.append(
                Diagnostic(message, self.project.shown(own[name]), None, ("rename it",))
            )
        return figures

    def _render_file(self, path: Path, scope: Mapping[str, Any]) -> str:
        shown, name = self.project.shown(path), self.finder.name_for(path)
        self.document.paths[name] = path
        try:
            text = self.dialect.get_template(path.as_posix()).render(scope)
        except (jinja2.TemplateSyntaxError, ReportError) as error:
            self._failed(error, shown, 1, [])
            text, self.document.broken = "", True
        return self._add(name, str(text), (shown, 1))

    def _add(self, name: str, marked: str, origin: origins.Origin | None = None) -> str:
        """Store a rendered file; one that comes out differently a second time gets a number."""
        text, lines = origins.separate(marked, origin or ("", 0))
        stem, suffix = os.path.splitext(name)
        copy = 1
        while self.document.rendered.get(name, text) != text or (
            name in self.document.copied and (copy > 1 or not origin)
        ):
            copy += 1
            name = f"{stem}-{copy}{suffix}"
        self.document.rendered[name], self.document.origins[name] = text, lines
        return name

    def _failed(self, error: Exception, file: str, line: int, stored: list[str]) -> None:
        follows = isinstance(error, MissingError) and error.key in self.unset
        self.unset.update(stored)
        if self.errors is self.document.errors:
            self.document.gap_lines.add((file, line))
        self.document.broken |= isinstance(error, jinja2.TemplateSyntaxError)
        self.dialect.compared.clear()
        if not follows and not isinstance(error, Unavailable):
            self.errors += mistakes.explain(error, file, line, self.dialect, self.scope)

    def _claim(self, holds: Any, why: Any = None) -> str:
        sides = [f"{name} is {brief(value, 60)}" for name, value in self.dialect.compared]
        self.dialect.compared.clear()
        if isinstance(holds, str):
            raise refuse("claim needs a condition, not text", "leave out the quotes")
        if not holds:
            message = "this claim is no longer true" + (f": {as_text(why)}" if why else "")
            raise refuse(message, *dict.fromkeys(sides), "rewrite the sentence beside it")
        return ""

    def _input(self, argument: Latex, context: Context) -> Latex:
        """Render the file that an \\input or \\include names, and give TeX its name."""
        name = as_text(argument).strip().strip('"')
        path = self.finder.locate(name, (".tex", ""))
        if path is None:
            return argument  # perhaps one of TeX's own; if not, TeX will say so
        if self.depth > 12:
            raise RecursionError
        self.depth += 1
        try:
            rendered = self._render_file(path, context.get_all())
        finally:
            self.depth -= 1
        return Latex(rendered if name.endswith(".tex") else rendered.removesuffix(".tex"))

    def _load_support(self) -> None:
        """Load report-toolkit.sty from lines that exist, so that none is renumbered."""
        rendered = self.document.rendered
        texts = [text for name, text in rendered.items() if name not in self.document.dormant]
        bibliographies = (p for n, p in self.document.copied.items() if n.endswith(".bib"))
        texts += [path.read_text("utf-8", "replace") for path in bibliographies]
        hanzi = re.compile(rf"(?m)^(?:[^%\\\n{WIDE}]++|\\.)*+[{WIDE}]")
        packages = rf"\ReportPackages{{{'cjk' * any(map(hanzi.search, texts))}}}"
        main = rendered[MAIN]
        begin = BEGIN_DOCUMENT.search(main)
        if begin:
            main = main[: begin.start()] + packages + main[begin.start() :].lstrip(" \t")
        early = r"\RequirePackage{report-toolkit}"
        if not begin:
            early += rf"\AddToHook{{begindocument/before}}{{{packages}}}"
        found = re.search(r"(?m)^[ \t]*\\documentclass", main[: begin.start() if begin else None])
        at = found.start() if found else 0
        rendered[MAIN] = main[:at] + early + main[at:]
