"""From a line of build/tex, or a word that TeX complains of, to the line that the user wrote."""

from collections.abc import Iterator
from functools import cache
from re import Pattern
from re import compile as pattern

from report.diagnostics import Diagnostic
from report.project import Folder
from report.render.document import Document

Place = tuple[str, int]  # a file of build/tex and a line in it

_COMMENT = pattern(r"(?<!\\)%.*")
_TEXT = (".tex", ".bib", ".cls", ".sty", ".bst", ".cfg", ".def")


class Places:
    def __init__(self, folder: Folder, document: Document, read: list[str]) -> None:
        self.folder, self.document = folder, document
        self.read = [name for name in read if name in document.rendered]
        self.lines = cache(self._lines)

    def _lines(self, name: str) -> list[str]:
        if name in self.document.rendered:
            return _COMMENT.sub("", self.document.rendered[name]).split("\n")
        if name in self.document.copied and name.endswith(_TEXT):
            return self.document.copied[name].read_text("utf-8-sig", "replace").split("\n")
        return []

    def is_users(self, name: str) -> bool:
        path = self.document.copied.get(name)
        own = path is not None and path.is_relative_to(self.folder.templates)
        return name in self.document.rendered or own

    def matches(
        self, wanted: Pattern[str], names: list[str] | None = None
    ) -> Iterator[tuple[Place, str]]:
        for name in self.read if names is None else names:
            for number, line in enumerate(self.lines(name), 1):
                for found in wanted.finditer(line):
                    yield (name, number), found[found.lastindex or 0]

    def find(self, word: str, names: list[str] | None = None) -> Place | None:
        for name in self.read if names is None else names:
            for number, line in enumerate(self.lines(name), 1):
                if word in line:
                    return name, number
        return None

    def near(self, place: Place, word: str) -> Place | None:
        """TeX names the line where an argument ends; look back from there for the cause."""
        lines = self.lines(place[0])[: place[1]]
        back = range(len(lines), max(0, len(lines) - 300), -1)
        return next(((place[0], number) for number in back if word in lines[number - 1]), None)

    def last_text(self, place: Place) -> Place:
        """TeX notices the end of a paragraph on the blank line after it."""
        lines = self.lines(place[0])[: place[1]]
        return place[0], next((n for n in range(len(lines), 0, -1) if lines[n - 1].strip()), 1)

    def names(self) -> list[str]:
        return [*self.document.copied, *self.document.rendered]

    def bibliographies(self) -> list[str]:
        return [name for name in self.document.copied if name.endswith(".bib")]

    def diagnostic(self, message: str, place: Place, *hints: str) -> Diagnostic:
        name, line = place
        if origins := self.document.origins.get(name):
            file, line = origins[min(max(line, 1), len(origins)) - 1]
            if not file:  # a listing of output: blame the tag that made it
                caller = self.find(f"\\input{{{name}}}")
                return self.diagnostic(message, caller, *hints) if caller else Diagnostic(message)
        else:
            file = self.folder.shown(self.document.copied[name])
        return Diagnostic(message, file, line if place[1] else None, hints)
