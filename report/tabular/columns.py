"""Gives each column one type: numbers, dates, truth values or text."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from report.diagnostics import ReportError
from report.tabular import dates, numbers
from report.tabular.source import Cell, Source, Table

# Only among numbers, dates and truth values: in text, "NA" is a country and "-" a sign.
MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", "None", "<NA>", "NaT"}
    | {"-", "--", "–", "—", "——", "－", "/", "?"}
)
_TRUTH = {"true": True, "false": False}
_CODE = re.compile(r"0\d+")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?", re.ASCII)
_FEW_WORDS = 3
# Programs that separate cells with these never group thousands with a point.
POINT_SEPARATORS = (",", " ")
EXACT_LIMIT = 2**53  # above this, a float drops an integer's last digits


@dataclass(frozen=True)
class Column:
    """A column as its distinct cells, so that each spelling is examined once."""

    name: str | int
    distinct: list[Cell]
    codes: np.ndarray  # each row's index into distinct
    lines: Sequence[int]

    def error(self, source: Source, cell: Cell, problem: str, *hints: str) -> ReportError:
        message = f'"{cell}" in column {self.label} {problem}'
        return source.error(message, *hints, line=self.line_of(cell))

    def line_of(self, cell: Cell) -> int:
        return self.lines[int(np.argmax(self.codes == self.distinct.index(cell)))]

    def count(self, cells: list[Cell]) -> int:
        wanted = set(cells)
        return int(np.array([cell in wanted for cell in self.distinct])[self.codes].sum())

    @property
    def label(self) -> str:
        return f'"{self.name}"' if isinstance(self.name, str) else str(self.name)


Readings = dict[str, dict[Cell, int | float | None]]  # decimal mark -> cell -> its value


def is_missing(cell: Cell, source: Source) -> bool:
    return cell in MISSING or cell in source.missing


def to_frame(table: Table, source: Source) -> pd.DataFrame:
    return pd.DataFrame(convert(split(table, source), table.separator, source, set()), copy=False)


def split(table: Table, source: Source) -> list[Column]:
    for wanted in source.text:
        if wanted not in table.names:
            raise source.error(f"text= names no column {wanted!r}", f"they are {table.names}")
    lines = [row.line for row in table.rows]
    columns = []
    for name, position in zip(table.names, table.positions, strict=True):
        cells = np.array([row.cells[position] for row in table.rows], dtype=object)
        codes, distinct = pd.factorize(cells)
        columns.append(Column(name, list(distinct), codes, lines))
    return columns


def decimal_marks(columns: list[Column], separator: str | None, source: Source) -> set[str]:
    return _marks([_read_numbers(column, source) for column in columns], separator)


def _marks(readings: list[Readings | None], separator: str | None) -> set[str]:
    """A file has one decimal mark, so one column's 0,5 explains another's 1.234."""
    marks = {mark for each in readings if each for mark in _evidence(each)}
    # In a comma-separated file "1,2" may as well be a list, which explains nothing.
    return marks | {"."} if separator == "," and marks else marks


def convert(
    columns: list[Column], separator: str | None, source: Source, seen: set[str]
) -> dict[str | int, pd.Series]:
    """``seen`` holds the decimal marks of the file's other columns, if these are not all."""
    readings = [_read_numbers(column, source) for column in columns]
    marks = _marks(readings, separator) | seen
    converted = {}
    for column, each in zip(columns, readings, strict=True):
        if each:
            values = _numbers(column, each, marks, separator, source)
        else:
            values = _other(column, source)
        converted[column.name] = values.take(column.codes).reset_index(drop=True)
    return converted


def _present(column: Column, source: Source) -> list[Cell]:
    missing = MISSING | source.missing
    return [cell for cell in column.distinct if cell not in missing]


def _read_numbers(column: Column, source: Source) -> Readings | None:
    """Each cell's value under either decimal mark, or None if this is no column of numbers."""
    if column.name in source.text:
        return None
    readings: Readings = {mark: {} for mark in numbers.MARKS}
    words: list[Cell] = []
    for cell in column.distinct:
        if is_missing(cell, source):
            continue
        if isinstance(cell, str) and _CODE.fullmatch(numbers.to_ascii(cell)):
            return None
        for mark, values in readings.items():
            values[cell] = cell if isinstance(cell, float) else numbers.parse(cell, mark)
        if readings["."][cell] is None and readings[","][cell] is None:
            words.append(cell)
            if len(words) > _FEW_WORDS:
                return None
    if words:
        _refuse_strays(column, words, "number", source)
        return None
    return readings if readings["."] or column.distinct == [""] else None


def _refuse_strays(column: Column, words: list[Cell], kind: str, source: Source) -> None:
    """A few words among values are a typing slip, a row of units or "absent", not text."""
    if len(words) > _FEW_WORDS or column.count(words) * 2 >= column.count(_present(column, source)):
        return
    line = column.line_of(words[0])
    raise column.error(
        source,
        words[0],
        f"is not a {kind}, unlike most of the column",
        f'pass missing=["{words[0]}"] if it means "no value", skip=[{line}] to leave out the row, '
        f"or text=[{column.label}] to keep the column as text",
        f"if line {line} holds the column names, pass header={line}",
    )


def _evidence(readings: Readings) -> dict[str, Cell]:
    """For each decimal mark, the first cell that can be read with no other."""
    found: dict[str, Cell] = {}
    for cell, value in readings["."].items():
        if value is None or readings[","][cell] is None:
            found.setdefault("," if value is None else ".", cell)
    return found


def _numbers(
    column: Column, readings: Readings, marks: set[str], separator: str | None, source: Source
) -> pd.Series:
    own = _evidence(readings)
    allowed = set(source.decimal or "") or set(own) or marks or set(numbers.MARKS)
    unclear = [cell for cell, value in readings["."].items() if value != readings[","][cell]]
    if len(own) > 1 and not source.decimal:
        first, second = own.values()
        raise column.error(
            source,
            second,
            f'has another decimal mark than "{first}"',
            f"use one mark throughout, or pass text=[{column.label}] to keep the column as text",
        )
    commas = any("," in str(cell) for cell in unclear)
    plain = separator in POINT_SEPARATORS and not marks and not commas
    if len(allowed) > 1 and unclear and not plain:
        cell = next((c for c in unclear if "," in str(c)), unclear[0])
        raise column.error(
            source,
            cell,
            f"could be {readings['.'][cell]} or {readings[','][cell]}",
            'pass decimal="." for the first, or decimal="," for the second',
        )
    mark = "." if "." in allowed else ","
    for other, cell in own.items():
        if other != mark:
            raise column.error(source, cell, f'is not a number with decimal="{mark}"')
    values = [readings[mark].get(cell, math.nan) for cell in column.distinct]
    integers = [abs(value) for value in values if isinstance(value, int)]
    largest = max(integers, default=0)
    if len(integers) == len(values) and largest < 2**63:
        return pd.Series(values, dtype="int64")
    if largest > EXACT_LIMIT and len(integers) == len(readings[mark]):
        return _text(column, source)  # long identifiers
    return pd.Series(values, dtype="float64")


def _other(column: Column, source: Source) -> pd.Series:
    present = _present(column, source)
    if column.name in source.text or not present:
        return _text(column, source)
    if all(str(cell).lower() in _TRUTH for cell in present):
        dtype = "bool" if len(present) == len(column.distinct) else "boolean"
        return pd.Series([_TRUTH.get(str(cell).lower()) for cell in column.distinct], dtype=dtype)
    if all(map(_ISO_DATE.fullmatch, map(str, present))):
        # A log has as many timestamps as rows, and pandas reads this spelling far faster.
        stamps = pd.to_datetime(pd.Series(column.distinct), format="ISO8601", errors="coerce")
        if stamps.count() == len(present):
            return stamps.astype("datetime64[us]")
    words: list[Cell] = []
    for cell in present:
        if not dates.looks_like_date(str(cell)):
            words.append(cell)
            if len(words) > _FEW_WORDS:
                break
    if words:
        _refuse_strays(column, words, "date", source)
        return _text(column, source)
    return _dates(column, present, source)


def _dates(column: Column, present: list[Cell], source: Source) -> pd.Series:
    readings: dict[str, dict[Cell, datetime | None]] = {
        order: {cell: dates.parse(str(cell), order) for cell in present}
        for order in ([source.dates] if source.dates else dates.ORDERS)
    }
    whole = {order: found for order, found in readings.items() if all(found.values())}
    if not whole:
        best = max(readings.values(), key=lambda found: sum(map(bool, found.values())))
        _refuse_strays(column, [cell for cell in present if not best[cell]][:1], "date", source)
        return _text(column, source)
    for cell in present:
        days = {f"{found[cell]:%Y-%m-%d}": order for order, found in reversed(whole.items())}
        if len(days) > 1:
            raise column.error(
                source,
                cell,
                f"could be {' or '.join(reversed(days))}",
                "pass " + " or ".join(f'dates="{order}"' for order in reversed(days.values())),
            )
    found = next(iter(whole.values()))
    return pd.Series([found.get(cell) for cell in column.distinct], dtype="datetime64[us]")


def _text(column: Column, source: Source) -> pd.Series:
    cells = [None if c == "" or c in source.missing else str(c) for c in column.distinct]
    return pd.Series(cells)
