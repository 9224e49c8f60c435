"""The file being read, the options given for it, and the records that the stages pass on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from report.diagnostics import Diagnostic, ReportError

# A float is a fraction that a workbook stored as a number: its spelling needs no guessing.
Cell = str | float


class Row(NamedTuple):
    line: int
    cells: list[Cell]


@dataclass(frozen=True)
class Source:
    file: str
    sheet: str | int | None
    header: int | bool | None
    sep: str | None
    decimal: str | None
    dates: str | None
    encoding: str | None
    missing: frozenset[str]
    text: tuple[str | int, ...]
    skip: frozenset[int]
    pad: bool
    keep_totals: bool

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f'decimal must be "." or ",", not {self.decimal!r}')
        if self.dates not in (None, "dmy", "mdy", "ymd"):
            raise ValueError(f'dates must be "dmy", "mdy" or "ymd", not {self.dates!r}')
        if self.sep is not None and len(self.sep) != 1:
            raise ValueError(f'sep must be one character (" " for blanks), not {self.sep!r}')
        if not isinstance(self.header, bool | None) and self.header < 1:
            raise ValueError("header counts lines from 1: use header=True for the first row")

    def error(self, message: str, *hints: str, line: int | None = None) -> ReportError:
        return ReportError(Diagnostic(message, self.file, line, hints))


@dataclass(frozen=True)
class Table:
    names: Sequence[str | int]
    positions: list[int]  # of the named columns in each row; empty columns are not among them
    rows: list[Row]
    separator: str | None  # None in a workbook
