"""Read the shapes of data that ``table`` accepts into one: headings and rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from jinja2 import Undefined

from report import limits
from report.diagnostics import refuse, suggest
from report.render.markup import as_text


@dataclass(frozen=True)
class Column:
    key: str
    heading: Any  # None where the table has no heading row
    cells: list[Any]


def columns_of(data: Any, columns: Any, header: Any, index: Any) -> list[Column]:
    found = _read(data)
    if columns is not None:
        known = {column.key: column for column in found}
        keys = [as_text(key) for key in _sequence(columns, "columns")]
        headings = list(columns.values()) if isinstance(columns, Mapping) else keys
        for key in keys:
            if key not in known and found:
                raise refuse(f'the table has no column "{key}"', *suggest(key, known))
        found = [
            Column(key, heading, known[key].cells if found else [])
            for key, heading in zip(keys, headings, strict=True)
        ]
    if not found:
        raise refuse("the table has no rows and no columns", "name its columns with columns=[...]")
    if index is not None:
        labels = _sequence(index, "index")
        if len(labels) != len(found[0].cells):
            raise refuse(f"index has {len(labels)} labels for {len(found[0].cells)} rows")
        found.insert(0, Column("", None if found[0].heading is None else "", labels))
    if header is not None:
        headings = _sequence(header, "header")
        if index is not None and len(headings) == len(found) - 1:
            headings.insert(0, "")
        if len(headings) != len(found):
            raise refuse(f"header has {len(headings)} headings for {len(found)} columns")
        found = [
            Column(c.key, heading, c.cells) for c, heading in zip(found, headings, strict=True)
        ]
    return found


def _sequence(value: Any, what: str) -> list[Any]:
    if isinstance(value, Undefined) or (hasattr(value, "__iter__") and not isinstance(value, str)):
        return list(value)
    raise refuse(f"{what} must be a list or a dict, not {value!r:.40}")


def _read(data: Any) -> list[Column]:
    rows = _sequence(data, "a table's data")
    if isinstance(data, Mapping) and rows:
        values = list(data.values())
        if all(isinstance(value, list | tuple) for value in values):
            _check_size(len(values[0]))
            if len(lengths := {len(value) for value in values}) > 1:
                raise refuse(f"the table's columns differ in length: {sorted(lengths)}")
            return [Column(as_text(key), key, list(value)) for key, value in data.items()]
        if all(isinstance(value, Mapping) for value in values):
            return [Column("", "", rows), *_read(values)]
        rows = [list(pair) for pair in data.items()]
    _check_size(len(rows))
    if all(isinstance(row, Mapping) for row in rows):
        keys = dict.fromkeys(key for row in rows for key in row)
        return [Column(as_text(key), key, [row.get(key) for row in rows]) for key in keys]
    rows = [row if isinstance(row, list | tuple) else [row] for row in rows]
    if len(lengths := {len(row) for row in rows}) > 1:
        raise refuse(f"the table's rows differ in length: {sorted(lengths)}")
    return [Column(str(n), None, list(cells)) for n, cells in enumerate(zip(*rows, strict=True))]


def _check_size(rows: int) -> None:
    if rows > limits.TABLE_ROWS:
        raise refuse(
            f"the table has {rows:,} rows; the limit is {limits.TABLE_ROWS:,}",
            "show a part, such as rows[:100], or a summary",
        )
