"""Read TeX's log for errors, and for the warnings that mean a wrong page."""

import dataclasses
import re
from collections.abc import Iterator

from report.diagnostics import Diagnostic, suggest
from report.render.document import MAIN
from report.typeset import bibliography
from report.typeset.advice import Advice, advise
from report.typeset.engine import Pass
from report.typeset.places import Place, Places

_EVENT = re.compile(
    r"""^(?: report-enter\ (?P<from>\d+)\ (?P<enter>.*)
    | (?P<leave>report-leave)
    | No\ file\ (?P<absent>.*)\.tex\.
    | (?:(?:\./)?(?P<file>(?!l\.\d)[^\s(].*?\.\w+):(?P<line>\d+):|!)\ (?P<error>.+(?:\n\(\w+\).*)*)
    | (?P<lost>Missing\ character:.*)
    | (?:LaTeX|Package\ \w+)\ (?:Font\ )?Warning:\ (?P<warning>.+(?:\n\(\w+\).*)*)
    )$""",
    re.MULTILINE | re.VERBOSE,
)
_LABEL = re.compile(r"\\label\s*\{([^}]*)\}")
# What TeX says while it recovers from an earlier error.
_AFTERMATH = re.compile(
    r"Missing .* inserted|Extra |Too many \}|Display math|.* ended by |Misplaced \\"
)


class LogReader:
    def __init__(self, outcome: Pass, places: Places) -> None:
        self.log, self.complete, self.places = outcome.log, outcome.complete, places
        self.files: list[Place] = [(MAIN, 0)]  # each open file, and its parent's line
        self.opened = {MAIN, *outcome.inputs}
        self.errors: list[Diagnostic] = []
        self.echoes: list[Diagnostic] = []  # errors met again in .aux and .toc files

    def read(self) -> list[Diagnostic]:
        warnings: list[Diagnostic] = []
        for event in _EVENT.finditer(self.log):
            if event["enter"]:
                self.files.append((event["enter"].removeprefix("./"), int(event["from"])))
            elif event["leave"]:
                del self.files[max(len(self.files) - 1, 1) :]
            elif absent := event["absent"]:
                if place := self.places.find(f"\\include{{{absent}}}"):
                    advice = advise(f"File `{absent}.tex' not found", "", self.places.names())
                    warnings.append(self.places.diagnostic(advice.message, place, *advice.hints))
            elif event["error"] or event["lost"]:
                self._error(event)
            elif event["warning"] and self.complete:
                warnings += self._warning(re.sub(r"\n\(\w+\)\s*", " ", event["warning"]))
        return (self.errors or self.echoes[:1]) + warnings

    def _here(self, file: str | None, line: int) -> Place:
        """Climb out of packages and generated files to the nearest line of the user's."""
        if file and self.places.is_users(file):
            return file, line
        for name, parents_line in reversed(self.files):
            if self.places.is_users(name):
                return name, line
            line = parents_line
        return MAIN, line

    def _locate(self, advice: Advice, place: Place) -> Place:
        if not advice.word:
            return place
        near = self.places.near(place, advice.word)
        if near or advice.word.isascii():
            return near or place
        elsewhere = [*self.places.read, *self.places.bibliographies()]
        return self.places.find(advice.word, elsewhere) or place

    def _error(self, event: re.Match[str]) -> None:
        message = re.sub(r"\s*\n\(\w+\)\s*", " ", event["error"] or event["lost"]).strip()
        after = self.log[event.end() + 1 : event.end() + 3000]
        if event["file"] and event["file"].replace("\\", "/") not in self.opened:
            return  # the author's own words, which TeX quotes when a line is too loose
        if "in font nullfont" in message or message.startswith(" ==>"):
            return
        if message == "Emergency stop.":
            if self.errors:
                return
            reason = re.search(r"\*\*\* \((.*)\)", after)
            message = f"TeX stopped: {reason[1] if reason else 'it could not go on'}"
        reached = re.search(r"(?m)^l\.(\d+)", after) if event["error"] else None
        place = self._here(event["file"], int(event["line"] or (reached[1] if reached else 0)))
        advice = advise(message, after[:600], self.places.names())
        if not advice.word and (event["file"] or "").endswith(".sty"):
            advice = dataclasses.replace(advice, word=self.files[-1][0].removesuffix(".sty"))
        place = (
            self._runaway(event.start())
            or self._unclosed(message)
            or bibliography.source_of(event["file"], int(event["line"] or 0), self.places)
            or self._in_bibliography(place, advice)
            or self._locate(advice, place)
        )
        found = self.places.diagnostic(advice.message, place, *advice.hints)
        if (event["file"] or "").endswith((".aux", ".toc", ".lof", ".lot", ".out")):
            self.echoes.append(found)
        elif not any(self._follows(found, earlier) for earlier in self.errors):
            self.errors.append(found)

    @staticmethod
    def _follows(error: Diagnostic, earlier: Diagnostic) -> bool:
        if "has no character" in error.message and "has no character" in earlier.message:
            return error.message == earlier.message
        distance = abs((error.line or 0) - (earlier.line or 0))
        recovering = _AFTERMATH.match(error.message)
        return error.file == earlier.file and distance <= (8 if recovering else 0)

    def _in_bibliography(self, place: Place, advice: Advice) -> Place | None:
        # The command looks ahead for options, so TeX may have read on to the next line of text.
        lines = [line for line in self.places.lines(place[0])[: place[1]] if line.strip()][-2:]
        own = advice.word in "".join(lines[-1:])
        if own or not any(
            line.rstrip().endswith(r"\printbibliography") or r"\printbibliography[" in line
            for line in lines
        ):
            return None
        wanted = re.compile(rf"^(?:(?!(?:url|doi)\s*=|http|%).)*(?<!\\){re.escape(advice.word)}")
        return next(
            (at for at, _ in self.places.matches(wanted, self.places.bibliographies())), None
        )

    def _runaway(self, error_at: int) -> Place | None:
        """An argument without its closing brace is noticed far from where it starts."""
        if not re.search(
            r"Runaway \w+\?\n(.*\n){0,2}\Z", self.log[max(0, error_at - 600) : error_at]
        ):
            return None
        for name in self.places.read:
            opened = []
            for number, line in enumerate(self.places.lines(name), 1):
                for brace in re.findall(r"\\.|[{}]", line):
                    if brace == "{":
                        opened.append(number)
                    elif brace == "}" and opened:
                        opened.pop()
            if opened:
                return name, opened[0]
        return None

    def _unclosed(self, message: str) -> Place | None:
        if found := re.search(r"(\\begin\{.*?\}) on input line (\d+) ended by", message):
            candidates = self.places.matches(re.compile(re.escape(found[1])))
            return next((place for place, _ in candidates if place[1] == int(found[2])), None)
        return None

    def _warning(self, text: str) -> Iterator[Diagnostic]:
        places = self.places
        line = re.search(r"on input line (\d+)", text)
        here = self._here(None, int(line[1]) if line else 0)
        if found := re.match(r"(Reference|Hyper reference|Citation) [`'](.*?)' .*undefined", text):
            cited, key = found[1] == "Citation", found[2]
            known = bibliography.keys(places) if cited else [n for _, n in places.matches(_LABEL)]
            if places.document.gaps and not cited and self._defined_in_a_gap(key):
                return
            what = bibliography.NO_ENTRY if cited else "there is no label"
            place = places.near(here, key) or places.find(key) or here
            hints = suggest(key, known)
            if key in known:
                hints = ("it is there, but no command prints or reads it",)
            yield places.diagnostic(f'{what} "{key}"', place, *hints)
        elif found := re.match(r"Label `(.*?)' multiply defined", text):
            if uses := [at for at, name in places.matches(_LABEL) if name == found[1]]:
                first = places.diagnostic("", uses[0])
                message = f'the label "{found[1]}" is used twice'
                yield places.diagnostic(message, uses[-1], f"first at {first.file}:{first.line}")
            elif not found[1].endswith("@cref"):
                place = places.find(found[1]) or (MAIN, 0)
                yield places.diagnostic(f'the label "{found[1]}" is used twice', place)
        elif "invalid in math mode" in text or re.match(r"[cC]ref .*format .* undefined", text):
            advice = advise(text.partition(" on input")[0], "", ())
            yield places.diagnostic(advice.message, here, *advice.hints)

    def _defined_in_a_gap(self, label: str) -> bool:
        """Tell whether a tag that failed might have made the label."""
        defines = re.compile(
            rf"""(label\s*[={{]\s*|,\s*)["']?{re.escape(label)}["'}}]|label\s*=.*~"""
        )
        sources = [self.places.folder.templates / name for name in self.places.read]
        texts = (path.read_text("utf-8", "replace") for path in sources if path.is_file())
        return label.startswith("code:") or any(map(defines.search, texts))
