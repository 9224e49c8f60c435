"""``table``: numbers aligned, long cells wrapped, wide tables split and long ones paged."""

import dataclasses
import functools
import math
import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from report.diagnostics import refuse, suggest
from report.render import grid, numbers
from report.render.digits import exact
from report.render.filters import as_name, titled
from report.render.markup import Latex, Number, as_text, number_to_latex, printed
from report.render.memo import Memo
from report.render.text import columns as text_columns
from report.render.text import escape_text

# Widths are estimates in em; \ReportTable picks a font size at which that many fit the line.
LINE = 42.0
SQUEEZED_LINE = 47.0
GAP = 1.2
NARROWEST_WRAP = 9.0
WIDEST_WHEN_SPLIT = 16.0
LINES_IN_A_FLOAT = 26
LINES_IN_A_ROW = 16

_RAGGED = {"l": r"\raggedright", "c": r"\centering", "r": r"\raggedleft"}


@dataclass(frozen=True)
class _Column:
    heading: Any
    cells: list[Any]  # text from data, or LaTeX
    align: str
    content: float  # the widest cell
    width: float
    wraps: bool = False

    def lines(self, cell: Any) -> int:
        return math.ceil(_width(cell) * 1.1 / self.width) or 1 if self.wraps else 1

    def latex(self, cell: Any) -> str:
        if isinstance(cell, Latex):
            return printed(cell)
        return escape_text(cell, int(self.width) if self.wraps else 1000)


def table(
    memo: Memo,
    /,
    data: Any,
    caption: Any = None,
    label: Any = None,
    *,
    columns: Any = None,
    header: Any = None,
    index: Any = None,
    formats: Any = None,
    align: Any = None,
    placement: str = "htbp",
) -> Latex:
    found = grid.columns_of(data, columns, header, index)
    title = titled(caption, label, r"\caption{%s}")
    parts = (found, title, formats, align, as_name(placement))
    if len(found[0].cells) <= LINES_IN_A_FLOAT:
        return Latex(_latex(*parts))
    return Latex(memo.get(parts, lambda: _latex(*parts)))


def _latex(found: list[grid.Column], title: str, formats: Any, align: Any, placement: str) -> str:
    if align is not None and not re.fullmatch(f"[lcr]{{{len(found)}}}", as_text(align)):
        raise refuse(f"align needs one of l, c or r for each of the {len(found)} columns")
    aligns = as_text(align) if align else [None] * len(found)
    styled = map(_styled, found, _formats(formats, found), aligns)
    parts = _fit(list(styled))
    width = max(sum(column.width + GAP for column in part) for part in parts)
    size = rf"\ReportTable{{{width:.1f}}}"

    if sum(map(_height, parts)) > LINES_IN_A_FLOAT:
        body = "\n".join(_long(part, title if n == 0 else "") for n, part in enumerate(parts))
        return f"\\par\\begingroup{size}\n{body}\n\\endgroup{{}}"
    body = "\\par\\medskip\n".join(map(_short, parts))
    if not title:
        return f"\\begin{{center}}{size}\n{body}\n\\end{{center}}"
    opening = rf"\begin{{table}}[{placement}]\centering\ReportCaptionAbove"
    return f"{opening}\n{title}{size}\n{body}\n\\end{{table}}"


def _formats(formats: Any, columns: list[grid.Column]) -> list[Callable[[Any], Number] | None]:
    if not isinstance(formats, Mapping):
        every = formats and _format(formats)
        return [every if column.key else None for column in columns]
    chosen = {as_text(key): _format(spec) for key, spec in formats.items()}
    keys = [column.key for column in columns]
    for key in chosen.keys() - set(keys):
        raise refuse(f'formats names "{key}", which is no column', *suggest(key, keys))
    return [chosen.get(key) for key in keys]


def _format(spec: Any) -> Callable[[Any], Number]:
    parts = re.fullmatch(r"(\w+)(?:\((\d*)\))?", as_text(spec).strip())
    if not parts or parts[1] not in numbers.FORMATS:
        hints = suggest(as_text(spec), ["fixed(2)", "percent(1)", "sig(3)", "sci(3)", "pm"])
        raise refuse(f'"{as_text(spec)}" is not a number format', *hints)
    name = "figures" if parts[1] in ("sig", "sci") else "places"
    return functools.partial(numbers.FORMATS[parts[1]], **{name: int(parts[2])} if parts[2] else {})


def _natural_format(cells: list[Any]) -> Callable[[Any], Number] | None:
    """Give floats one number of places: all that readings have, or six figures if computed."""
    present = [cell for cell in cells if cell is not None]
    if not present or not all(type(cell) is float and math.isfinite(cell) for cell in present):
        return None
    places = 0
    for digits in (exact(cell).normalize() for cell in present if cell):
        computed = len(digits.as_tuple().digits) > 13
        places = max(
            places, 5 - digits.adjusted() if computed else -int(digits.as_tuple().exponent)
        )
    if places > 8 or max(map(abs, present)) >= 1e15:
        return _own_digits
    return functools.partial(numbers.fixed, places=places)


def _own_digits(value: float) -> Number:
    computed = len(exact(value).as_tuple().digits) > 13 and abs(value) < 1e6
    text = as_text(float(f"{value:.6g}") if computed else value)
    return Number.reading_as(number_to_latex(text), text)


def _cell(value: Any, format_number: Callable[[Any], Number] | None) -> Any:
    if value is None or value != value:
        return Latex.reading_as(r"\textemdash{}", "")
    numeric = type(value) in (int, float)
    if format_number and (isinstance(value, list) or (numeric and math.isfinite(value))):
        return format_number(value)
    text = value if isinstance(value, Latex) else as_text(value)
    return Number.reading_as(number_to_latex(text), text) if numeric and len(text) < 25 else text


def _styled(
    column: grid.Column, format_number: Callable[[Any], Number] | None, align: str | None
) -> _Column:
    format_number = format_number or _natural_format(column.cells)
    cells = [_cell(value, format_number) for value in column.cells]
    filled = [cell for cell in cells if as_text(cell)]
    numeric = bool(filled) and all(isinstance(cell, Number) for cell in filled)
    align = align or ("r" if numeric else "l")
    if numeric and align == "r":
        cells = _on_the_point(cells)
    heading = column.heading
    heading = heading if heading is None or isinstance(heading, Latex) else as_text(heading)
    content = max(map(_width, cells), default=0.0)
    return _Column(heading, cells, align, content, max(content, _width(heading or ""), 1.0))


def _on_the_point(cells: list[Any]) -> list[Any]:
    """Pad on the right with blank digits, so that the decimal points stand in a line."""
    plain = [re.fullmatch(r"-?\d+(\.\d+)?%?", as_text(cell)) for cell in cells]
    places = max((len(found[1] or "") for found in plain if found), default=0)
    padded = []
    for cell, found in zip(cells, plain, strict=True):
        blank = ("." + "0" * places)[len(found[1] or "") : places] if found else ""
        latex = rf"{cell}\hphantom{{{blank}}}"
        padded.append(Number.reading_as(latex, as_text(cell) + blank) if blank else cell)
    return padded


def _width(cell: Any) -> float:
    text = as_text(cell)
    if isinstance(cell, Number):
        return 0.52 * len(text) + 0.4 * ("%" in text or "-" in text) + 2 * ("e" in text)
    if isinstance(cell, Latex):
        text = re.sub(r"\\[a-zA-Z]+", "n", re.sub(r"\\[a-zA-Z]+(?=\{[^}])|[{}$^_]", "", text))
    broad = len(re.findall("[A-Zmw%&+=<>#\x80-\u2e7f]", text)) + len(re.findall("[MW@m]", text))
    return 0.5 * text_columns(text) + 0.24 * broad


def _fit(columns: list[_Column]) -> list[list[_Column]]:
    """Wrap the widest columns until the table fits; failing that, split it."""

    def total(part: list[_Column]) -> float:
        return sum(column.width + GAP for column in part)

    def capped(cap: float) -> list[_Column]:
        widths = [max(cap, min(c.content, 14.0) * (c.align == "r")) for c in columns]
        return [
            dataclasses.replace(column, width=width, wraps=True) if column.width > width else column
            for column, width in zip(columns, widths, strict=True)
        ]

    if total(columns) <= SQUEEZED_LINE:
        return [columns]
    for cap in range(int(LINE), int(NARROWEST_WRAP) - 1, -1):
        if total(narrowed := capped(cap)) <= LINE:
            return [narrowed]
    first, *others = capped(WIDEST_WHEN_SPLIT)
    parts = [[first]]
    for column in others:
        if total([*parts[-1], column]) > LINE:
            parts.append([first])  # repeated, so that each part says which row is which
        parts[-1].append(column)
    return parts


def _height(part: list[_Column]) -> int:
    rows = zip(*(column.cells for column in part), strict=True)
    if not any(column.wraps for column in part):
        return len(part[0].cells) + 2
    return sum(max(map(_Column.lines, part, row)) for row in rows) + 2


def _rows(part: list[_Column]) -> list[list[str]]:
    rows = []
    for row in zip(*(column.cells for column in part), strict=True):
        # A page cannot break inside a row, so a very long text continues in further rows.
        pieces = [
            textwrap.wrap(cell, len(cell) * LINES_IN_A_ROW // column.lines(cell))
            if column.lines(cell) > LINES_IN_A_ROW and not isinstance(cell, Latex)
            else [cell]
            for column, cell in zip(part, row, strict=True)
        ]
        rows += [
            [c.latex(piece[n]) if piece[n:] else "" for c, piece in zip(part, pieces, strict=True)]
            for n in range(max(map(len, pieces)))
        ]
    return rows


def _start(kind: str, part: list[_Column]) -> Any:
    import pylatex

    spec = "".join(
        rf">{{{_RAGGED[c.align]}\arraybackslash}}p{{{c.width:.1f}em}}" if c.wraps else c.align
        for c in part
    )
    environment = getattr(pylatex, kind)(spec, width=len(part))
    environment.escape, environment.content_separator = False, "\n"
    return environment


def _head(environment: Any, part: list[_Column]) -> None:
    environment.append(r"\toprule")
    if part[-1].heading is not None:
        _add(environment, [column.latex(column.heading) for column in part])
        environment.append(r"\midrule")


def _add(environment: Any, cells: list[str]) -> None:
    # After \\ or a rule, TeX would take a leading [, ( or * for an option.
    environment.add_row(["{}" * cells[0].startswith(("[", "(", "*")) + cells[0], *cells[1:]])


def _short(part: list[_Column]) -> str:
    tabular = _start("Tabular", part)
    _head(tabular, part)
    for row in _rows(part):
        _add(tabular, row)
    tabular.append(r"\bottomrule")
    return str(tabular.dumps())


def _long(part: list[_Column], title: str) -> str:
    longtable = _start("LongTable", part)
    if title:
        longtable.append(rf"{title}\\")
        _head(longtable, part)
        longtable.append(r"\endfirsthead")
    _head(longtable, part)
    longtable.end_table_header()
    longtable.append(r"\bottomrule")
    longtable.end_table_footer()
    for row in _rows(part):
        _add(longtable, row)
    return str(longtable.dumps()) + ("" if title else r"\addtocounter{table}{-1}")
