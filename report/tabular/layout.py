"""Finds the table among a file's rows: past titles and empty rows, with or without a header."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median_high

from report.tabular import dates, numbers
from report.tabular.columns import is_missing
from report.tabular.source import Cell, Row, Source, Table

_SAMPLE_ROWS = 200
_MOST_NOTES = 60
_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean", "std", "summe", "gesamt"}
_TOTALS |= {"合计", "总计", "总和", "平均", "平均值", "均值", "标准差"}


def find_table(found: Iterable[Row], source: Source, separator: str | None = None) -> Table:
    rows = [row for row in found if _filled(row)]
    if source.skip:
        rows = [
            row
            for index, row in enumerate(rows, -len(rows))
            if row.line not in source.skip and index not in source.skip
        ]
    if not rows:
        raise source.error("the file holds no table")
    start = _start(rows, source)
    titles, rows = rows[:start], rows[start:]
    _check_widths(rows, source)
    positions = [
        position
        for position in range(len(rows[0].cells))
        if any(row.cells[position] != "" for row in rows)
    ]
    if _has_header(rows[:_SAMPLE_ROWS], positions, source):
        names: Sequence[str | int] = _names([rows[0].cells[position] for position in positions])
        if titles and source.header is None:
            _check_upper_header(titles[-1], rows[0], positions, source)
        # Dashes straight under the header are a rule, or the units of what has none.
        ruled = len(rows) > 1 and all(not str(cell).strip("-=") for cell in rows[1].cells)
        rows = rows[2 if ruled and len(positions) > 1 else 1 :]
    else:
        names = list(range(len(positions)))
        if titles:
            _check_title(titles[-1], rows[:_SAMPLE_ROWS], source)
    if len(rows) > 1:
        _check_last_row(rows, source)
    return Table(names, positions, rows, separator)


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _label(row: Row) -> tuple[int, Cell]:
    return next((position, cell) for position, cell in enumerate(row.cells) if cell != "")


def _is_value(cell: Cell) -> bool:
    return isinstance(cell, float) or numbers.is_number(cell) or dates.looks_like_date(cell)


def _is_word(cell: Cell, source: Source) -> bool:
    return not _is_value(cell) and not is_missing(cell, source)


def _start(rows: list[Row], source: Source) -> int:
    """The index of the header, or of the first data row where there is none."""
    if not isinstance(source.header, bool | None):
        for index, row in enumerate(rows):
            if row.line == source.header:
                return index
        raise source.error(f"header={source.header} names an empty line", "lines count from 1")
    sample = rows[:_SAMPLE_ROWS]
    usual = median_high(_filled(row) for row in sample)
    start = next(
        index
        for index, row in enumerate(sample)
        if _filled(row) * 2 > usual or all(_is_value(cell) for cell in row.cells if cell != "")
    )
    # Notes such as "Date:,2024-05-01" can be as wide as the table, but a header follows them.
    for index, row in enumerate(sample[start + 1 : _MOST_NOTES], start + 1):
        if (
            _filled(row) >= usual
            and _heads_values(row, sample[index + 1 :], source)
            and _are_notes(sample[start:index], row, source)
        ):
            return index
    # Several words straight above the data are its header, however badly they fit.
    above, first = sample[start - 1], sample[start]
    adjacent = all(line in source.skip for line in range(above.line + 1, first.line))
    if start and _filled(above) > 1 and adjacent and source.header is None:
        return start - 1 if all(_is_value(cell) for cell in first.cells if cell != "") else start
    return start


def _are_notes(rows: list[Row], header: Row, source: Source) -> bool:
    if all(_filled(row) < _filled(header) for row in rows):
        return True
    labels = [_label(row)[1] for row in rows]
    if all(str(label).endswith((":", "：")) or str(label).startswith("#") for label in labels):
        return True
    is_table = _heads_values(rows[0], rows[1:], source) or any(map(_is_value, labels))
    return header.line > rows[-1].line + 1 and not is_table


def _heads_values(row: Row, below: list[Row], source: Source) -> bool:
    if any(map(_is_value, row.cells)):
        return False
    return any(
        _is_word(cell, source) and _holds_values(below, position, source)
        for position, cell in enumerate(row.cells)
    )


def _holds_values(rows: list[Row], position: int, source: Source) -> bool:
    cells = [row.cells[position] for row in rows if position < len(row.cells)]
    return sum(map(_is_value, cells)) > sum(_is_word(cell, source) for cell in cells)


def _check_title(title: Row, rows: list[Row], source: Source) -> None:
    """With no header in between, a title cannot be told from a row that has only its label."""
    position, label = _label(title)
    fits = len(title.cells) == len(rows[0].cells) and title.line + 1 == rows[0].line
    if fits and _is_word(rows[0].cells[position], source):
        raise source.error(
            f'cannot tell whether "{label}" is a title or a row without values',
            f"pass skip=[{title.line}] to leave it out, or write NA in its empty cells",
            line=title.line,
        )


def _check_upper_header(upper: Row, header: Row, positions: list[int], source: Source) -> None:
    """A row of several words, one of them where the header has none, is half of the header."""
    completes = any(header.cells[at] == "" and any(upper.cells[at : at + 1]) for at in positions)
    words = [cell for cell in upper.cells if _is_word(cell, source) and str(cell)[-1] not in ":："]
    if completes and len(words) > 1 and upper.line + 1 == header.line:
        raise source.error(
            f"lines {upper.line} and {header.line} both look like column names",
            f"pass skip=[{header.line}] for the upper one, or header={header.line} for the lower",
            line=upper.line,
        )


def _check_widths(rows: list[Row], source: Source) -> None:
    """Refuse rows whose cells may have slipped into other columns, and even out the rest."""
    first = rows[0]
    width = len(first.cells)
    needed = max(index for index, cell in enumerate(first.cells, 1) if cell != "")
    for row in rows:
        count = len(row.cells)
        if count == width:
            continue
        too_long = any(cell != "" for cell in row.cells[width:])
        if too_long or (count < needed and not source.pad):
            shown = ", ".join(f'"{cell}"' for cell in row.cells[width if too_long else 0 :][:3])
            raise source.error(
                f"this row has {count} cells where line {first.line} has {width}: "
                + (f"{shown} has no column" if too_long else f"it starts with {shown}"),
                "put quotation marks round a cell that holds the separator"
                if too_long
                else "if only its last cells are missing, pass pad=True",
                f"skip=[{row.line}] leaves it out; header=N names the line of the column names",
                line=row.line,
            )
        row.cells[:] = (row.cells + [""] * width)[:width]


def _has_header(rows: list[Row], positions: list[int], source: Source) -> bool:
    if source.header is not None:
        return source.header is not False
    first, below = rows[0], rows[1:]
    cells = [first.cells[position] for position in positions]
    values = [cell for cell in cells if _is_value(cell)]
    words = [position for position in positions if _is_word(first.cells[position], source)]
    if not values or any(_holds_values(below, position, source) for position in words):
        return True
    repeated = any(row.cells[at] == first.cells[at] for row in below for at in words)
    if below and not repeated and _could_be_names(cells, values, source):
        raise source.error(
            f'cannot tell whether the row that holds "{values[0]}" is column names or data',
            "pass header=True if it is names, or header=False if it is data",
            line=first.line,
        )
    return False


def _could_be_names(cells: list[Cell], values: list[Cell], source: Source) -> bool:
    """Columns are also headed by years, by 0, 1, 2, or by rising settings beside a label."""
    if cells[:3] == ["0", "1", "2"] and cells == [str(index) for index in range(len(cells))]:
        return True
    if cells[0] != "" and not _is_word(cells[0], source):
        return False
    found = [
        numbers.parse(str(value), ".") or numbers.parse(str(value), ",") or 0 for value in values
    ]
    if all(1900 <= value <= 2100 for value in found):
        return True
    if len(values) > 1 and all(dates.looks_like_date(str(value)) for value in values):
        return True
    return len(found) > 1 and all(left < right for left, right in pairwise(found))


def _names(cells: list[Cell]) -> list[str]:
    """Blank and repeated headings get the names that pandas would give them."""
    names = [str(cell) or f"Unnamed: {index}" for index, cell in enumerate(cells)]
    taken = set(names)
    seen: Counter[str] = Counter()
    for index, name in enumerate(list(names)):
        if seen[name]:
            while f"{name}.{seen[name]}" in taken:
                seen[name] += 1
            names[index] = f"{name}.{seen[name]}"
        seen[name] += 1
    return names


def is_total(cell: object) -> bool:
    return str(cell).strip().rstrip(":：").casefold() in _TOTALS


def _check_last_row(rows: list[Row], source: Source) -> None:
    """A total or a note under the table would silently count as one more measurement."""
    last = rows[-1]
    position, label = _label(last)
    if source.keep_totals or any(row.cells[position] == label for row in rows[:-1]):
        return
    is_note = _filled(last) == 1 < _filled(rows[-2]) and last.line > rows[-2].line + 1
    if is_total(label) or (is_note and _is_word(label, source)):
        skip = [*sorted(source.skip, reverse=True), min([0, *source.skip]) - 1]
        raise source.error(
            f'the last row, "{label}", looks like a total or a note and not like data',
            f"pass skip={skip} to leave it out, or keep_totals=True to keep it",
            line=last.line,
        )
