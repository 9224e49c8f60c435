"""Excel and OpenDocument workbooks: from bytes to numbered rows of cells."""

from __future__ import annotations

import datetime
import io

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from report.tabular.delimited import clean
from report.tabular.numbers import is_number
from report.tabular.source import Cell, Row, Source

_Range = tuple[tuple[int, int], tuple[int, int]]
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(data: bytes) -> bool:
    """Judged by content: instruments write text to ".xls", and people rename xlsx to ".csv"."""
    return data.startswith(_SIGNATURES)


def read_rows(data: bytes, source: Source) -> list[Row]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet, merged = _open_sheet(book, _choose_sheet(book, source))
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        grid = [[_cell(value) for value in row] for row in values]
    except CalamineError as error:
        raise source.error(
            f"this is not a readable workbook ({error})",
            "open it in Excel and save it again as xlsx, without a password",
        ) from error
    # A label merged down several rows is stored in the first, but meant for each.
    for (top, left), (bottom, right) in merged:
        if left == right and top < len(grid) and left < len(grid[top]):
            for cells in grid[top + 1 : bottom + 1]:
                cells[left] = grid[top][left]
    return [Row(number, cells) for number, cells in enumerate(grid, 1)]


def _open_sheet(book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[_Range]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _choose_sheet(book: CalamineWorkbook, source: Source) -> str:
    names = book.sheet_names
    if source.sheet is None:
        filled = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
            and sheet.visible == SheetVisibleEnum.Visible
            and (len(names) == 1 or _open_sheet(book, sheet.name)[0].start is not None)
        ]
        if len(filled) > 1:
            filled = [name for name in filled if not _is_prose(book, name)] or filled
        if len(filled) > 1:
            raise source.error(
                f"several sheets hold data: {_listed(filled)}",
                f'choose one, as in sheet="{filled[0]}"',
            )
        return (filled or names)[0]
    if isinstance(source.sheet, int) and 0 <= source.sheet < len(names):
        return names[source.sheet]
    if str(source.sheet) not in names:
        raise source.error(f"there is no sheet {source.sheet!r}", f"it has {_listed(names)}")
    return str(source.sheet)


def _is_prose(book: CalamineWorkbook, name: str) -> bool:
    """A sheet of instructions: one column, and only words in it."""
    sheet, _ = _open_sheet(book, name)
    return sheet.width == 1 and not any(is_number(str(row[0])) for row in sheet.to_python())


def _listed(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value.value if isinstance(value, CellError) else clean([str(value)])[0]
