"""The one record that describes a mistake in a report, whichever tool found it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Diagnostic:
    message: str
    file: str | None = None  # relative to the report folder where it lies inside
    line: int | None = None
    hints: tuple[str, ...] = ()
    quote: str | None = None  # the line's text, where it cannot be read from the file


class ReportError(Exception):
    """Something that the user can mend, as opposed to a bug in the toolkit."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(describe(each, Path.cwd()) for each in self.diagnostics)


def refuse(message: str, *hints: str) -> ReportError:
    """Make an error whose place is filled in by whoever called the user's code."""
    return ReportError(Diagnostic(message, hints=hints))


def did_you_mean(word: str, choices: Iterable[object]) -> tuple[str, ...]:
    from difflib import get_close_matches

    names = {str(choice).casefold(): str(choice) for choice in choices}
    close = get_close_matches(str(word).casefold(), names, n=1, cutoff=0.7)
    return tuple(f'did you mean "{names[name]}"?' for name in close)


def suggest(word: str, choices: Iterable[object]) -> tuple[str, ...]:
    """Return a hint with the nearest choice or, when none is near, with what there is."""
    names = [str(choice) for choice in choices]
    listed = ", ".join(names[:12] + ["..."] * (len(names) > 12))
    return did_you_mean(word, names) or (f"choose from: {listed}",) * bool(names)


def describe(diagnostic: Diagnostic, root: Path) -> str:
    """Lay the record out the way compilers do, so that editors can jump to it."""
    place = "".join(f"{part}:" for part in (diagnostic.file, diagnostic.line) if part)
    lines = [f"{place} error: {diagnostic.message}".lstrip()]
    if quote := diagnostic.quote or _source_line(diagnostic, root):
        quote = "".join(c if c.isprintable() else " " for c in quote.strip()[:201])
        lines.append(f"{diagnostic.line:5} | {quote[:200]}{'...' * (len(quote) > 200)}")
    lines += [f"  hint: {hint}" for hint in diagnostic.hints]
    return "\n".join(lines)


def _source_line(diagnostic: Diagnostic, root: Path) -> str:
    if (
        not diagnostic.file
        or not diagnostic.line
        or re.search(r"(?i)\.(xls.?|ods)$", diagnostic.file)
    ):
        return ""
    try:
        with (root / diagnostic.file).open(encoding="utf-8-sig", errors="replace") as lines:
            text = next((text for n, text in enumerate(lines, 1) if n == diagnostic.line), "")
    except OSError:
        return ""
    return "" if "\0" in text else text


def read_source(path: Path, shown: str) -> str:
    """Read a file that the user typed: UTF-8, with or without a BOM, any line ends."""
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        hint = "save it as UTF-8 (in VS Code: Change File Encoding, Save with Encoding)"
        raise ReportError(Diagnostic("this file is not UTF-8 text", shown, line, (hint,))) from None
