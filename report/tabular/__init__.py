"""Tables as people save them: the same DataFrame as from a clean file, or a located error.

``delimited`` and ``workbook`` turn a file into numbered rows of cells, ``layout`` finds the
table among them, and ``columns`` gives each column its type. ``bulk`` is a faster way to the
same result for a large clean file.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from report.tabular import bulk, delimited, workbook
from report.tabular.columns import to_frame
from report.tabular.layout import find_table
from report.tabular.source import Source

__all__ = ["read_table"]


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    header: int | bool | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str | None = None,
    missing: str | Iterable[str] = (),
    text: str | Iterable[str | int] = (),
    skip: int | Iterable[int] = (),
    pad: bool = False,
    keep_totals: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, text or Excel file. Options are needed only when an error asks for one.

    Args:
        sheet: A worksheet's name, or its position from 0.
        header: The line of the column names (from 1), True for the table's first row, or
            False if there are none.
        sep: The character between cells; ``" "`` means any run of blanks.
        decimal: ``"."`` or ``","``.
        dates: The order in dates like 01/02/2024: ``"dmy"``, ``"mdy"`` or ``"ymd"``.
        encoding: The text encoding, such as ``"gbk"``.
        missing: Further words that mean "no value".
        text: Columns to keep as written.
        skip: Lines to leave out (from 1; -1 is the last one that holds anything).
        pad: Fill short rows with missing values.
        keep_totals: Read a last row headed "Total" as data.
    """
    source = Source(
        file=Path(path).as_posix(),
        sheet=sheet,
        header=header,
        sep=sep,
        decimal=decimal,
        dates=dates,
        encoding=encoding,
        missing=frozenset([missing] if isinstance(missing, str) else map(str, missing)),
        text=tuple([text] if isinstance(text, str | int) else text),
        skip=frozenset([skip] if isinstance(skip, int) else skip),
        pad=pad,
        keep_totals=keep_totals,
    )
    # Read here and not by a library's C code, so that input tracking sees the file.
    with open(path, "rb") as file:
        data = file.read()
    if workbook.is_workbook(data):
        return to_frame(find_table(workbook.read_rows(data, source), source), source)
    if sheet is not None:
        raise source.error("this is a text file, which has no sheets", "leave out sheet=")
    data = delimited.to_utf8(data, source)
    separator = delimited.find_separator(data, source)
    frame = bulk.read(data, separator, source)
    if frame is None:
        table = find_table(delimited.read_rows(data, separator, source), source, separator)
        frame = to_frame(table, source)
    return frame
