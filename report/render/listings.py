"""Code, console output and values as LaTeX lines that are highlighted and wrapped here.

The listings package would do this in TeX on every pass, slowly, and changes some characters.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from report import limits
from report.diagnostics import refuse
from report.render import origins
from report.render.filters import titled
from report.render.markup import Latex, as_text
from report.render.text import columns, escape_code, visible

WIDTH = 90  # report-toolkit.sty sizes the font for this many columns

Span = tuple[str, str]  # a style, or "", and its text

_STYLES = {
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Comment": "comment",
    "Literal.String.Doc": "comment",
    "Literal.String": "string",
    "Name.Function": "name",
    "Name.Class": "name",
}


def check_size(lines: float) -> None:
    if lines > limits.LISTING_LINES:
        raise refuse(
            f"the listing has more than {limits.LISTING_LINES:,} lines, which is the limit",
            "print less, or show a part: console(name, head=20, tail=20), code(name, function=...)",
        )


def screen_lines(text: str) -> list[str]:
    """Return the lines that a terminal would be left showing."""
    lines = text.rstrip().lstrip("\r\n").replace("\r\n", "\n").split("\n")
    return [_overwritten(line) if "\r" in line else line for line in lines]


def _overwritten(line: str) -> str:
    return next((part for part in reversed(line.split("\r")) if visible(part).strip()), "")


def pretty(value: Any, indent: str = "") -> str:
    """Lay a value out like JSON, one member to a line where it does not fit on one."""
    if isinstance(value, str):
        return '"' + as_text(value).replace("\n", "\\n") + '"'
    if value is None or value != value:
        return "None"
    inner = indent + "    "
    if isinstance(value, Mapping) and value:
        check_size(len(value))
        members = [f"{inner}{pretty(key)}: {pretty(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(members) + f"\n{indent}}}"
    if not isinstance(value, list | tuple):
        return as_text(value)
    check_size(len(value) * 3 / WIDTH)
    items = [pretty(item, inner) for item in value]
    if not any(isinstance(item, list | tuple | Mapping) for item in value):
        return f"[{', '.join(items)}]"
    return "[\n" + ",\n".join(inner + item for item in items) + f"\n{indent}]"


def _clean(lines: list[str]) -> list[str]:
    check_size(max(len(lines), sum(map(len, lines)) / WIDTH))
    return [visible(line).expandtabs(4).rstrip() for line in lines]


def plain(lines: list[str]) -> list[list[Span]]:
    return [[("", line)] for line in _clean(lines)]


def highlighted(lines: list[str], suffix: str) -> list[list[Span]]:
    from pygments import lexers, util

    try:
        lexer = lexers.get_lexer_by_name(
            {"m": "matlab", "ipynb": "py", "h": "c"}.get(suffix, suffix)
        )
    except util.ClassNotFound:
        return plain(lines)
    result: list[list[Span]] = [[]]
    for _, token, text in lexer.get_tokens_unprocessed("\n".join(_clean(lines)) + "\n"):
        style = _style(str(token))
        for number, piece in enumerate(text.split("\n")):
            if number:
                result.append([])
            if result[-1] and result[-1][-1][0] == style:
                piece = result[-1].pop()[1] + piece
            result[-1].append((style, piece))
    return result[:-1]


@functools.cache
def _style(token: str) -> str:
    return next((style for kind, style in _STYLES.items() if token.startswith(f"Token.{kind}")), "")


def _wrapped(spans: list[Span]) -> Iterator[list[Span]]:
    text = "".join(piece for _, piece in spans)
    if columns(text) <= WIDTH:
        yield spans
        return
    start = 0
    while start < len(text):
        end = min(start + WIDTH, len(text))
        while (excess := columns(text[start:end]) - WIDTH) > 0:
            end -= (excess + 1) // 2
        if end < len(text):
            end = text.rfind(" ", start + WIDTH // 2, end) + 1 or end
        row, offset = [], 0
        for style, piece in spans:
            row.append((style, piece[max(start - offset, 0) : max(end - offset, 0)]))
            offset += len(piece)
        yield row
        start = end


class Rows(NamedTuple):
    latex: str
    width: int  # of the longest, in columns


def rows(lines: Iterable[list[Span]], first: int | None = None, file: str | None = None) -> Rows:
    """Write a listing's lines, numbered from ``first``, and coming from ``file`` if given."""
    made, width = [], 0
    for number, spans in enumerate(lines, first or 1):
        for part, row in enumerate(_wrapped(spans)):
            width = max(width, sum(columns(piece) for _, piece in row))
            text = "".join(
                rf"\ReportToken{{{style}}}{{{escape_code(piece)}}}" if style else escape_code(piece)
                for style, piece in row
                if piece
            )
            text = text if text.isascii() else rf"\ReportWide {text}"
            origin = origins.mark(file, number) if file else ""
            made.append(rf"\ReportLine{{{number if first and not part else ''}}}{{{text}}}{origin}")
    check_size(len(made))
    for position in {1, 2, len(made) - 2, len(made) - 1} & set(range(1, len(made))):
        made[position] = rf"\nobreak{made[position]}"  # no stray line at a page break
    return Rows("\n".join(made) + "\n", width)


def framed(style: str, body: Rows, caption: Any, label: Any) -> Latex:
    opening = rf"\begin{{ReportListing}}{{{style}}}{{{body.width}}}{{{titled(caption, label)}}}"
    return Latex(f"{opening}\n{body.latex}\\end{{ReportListing}}")
