"""The fast way through a large clean text file: pandas parses it, and we check what it assumed.

Whenever a check fails the answer is None and the file is read row by row, so this module
decides speed and never meaning.
"""

from __future__ import annotations

import io
import re
import warnings
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from report.diagnostics import ReportError
from report.tabular import columns, delimited, layout
from report.tabular.columns import Column
from report.tabular.source import Source, Table

WORTHWHILE_BYTES = 200_000
_SAMPLE_ROWS = 300
_PIECE = 1 << 17
_LINE_END = re.compile(rb"\r\n|\r|\n")


def read(data: bytes, separator: str, source: Source) -> pd.DataFrame | None:
    if len(data) < WORTHWHILE_BYTES or not separator.isascii() or b"\0" in data:
        return None
    try:
        rows = islice(delimited.read_rows(data, separator, source), _SAMPLE_ROWS)
        sample = layout.find_table(rows, replace(source, keep_totals=True), separator)
        if not sample.rows or not all(0 < line < sample.rows[0].line for line in source.skip):
            return None
        return _read_body(data, sample, separator, source)
    except (ReportError, ValueError, pd.errors.ParserWarning):
        return None


def _read_body(data: bytes, sample: Table, separator: str, source: Source) -> pd.DataFrame | None:
    heads = columns.split(sample, source)
    marks = set(source.decimal or "") or columns.decimal_marks(heads, separator, source)
    if len(marks) > 1:
        return None
    mark = next(iter(marks), ".")
    plain = re.compile(rf"[-+]?(?!0\d)\d{{1,19}}([{mark}]\d+)?([eE][-+]?\d+)?", re.ASCII)
    numeric = [
        position
        for position, head in zip(sample.positions, heads, strict=True)
        if head.name not in source.text
        and (cells := [cell for cell in head.distinct if not columns.is_missing(cell, source)])
        and all(plain.fullmatch(str(cell)) for cell in cells)
    ]
    start = _offset(data, sample.rows[0].line)
    raw = _parse(data, start, separator, mark, len(sample.rows[0].cells), numeric, source)
    others = {
        at: pd.factorize(raw[at].to_numpy()) for at in range(raw.shape[1]) if at not in numeric
    }
    texts = [(list(cells), np.bincount(codes)) for codes, cells in others.values()]
    settled = bool(marks) or separator in columns.POINT_SEPARATORS
    if not (
        all(_is_exact(raw[at], settled) for at in numeric)
        and _is_rectangular(data, start, separator, raw, texts)
        and _keeps_zeros(data, start, separator, [raw[at] for at in numeric], texts)
        and all(list(others[at][1]) == [""] for at in others if at not in sample.positions)
        and not any(layout.is_total(cell) for cell in raw.iloc[-1])
    ):
        return None
    names = dict(zip(sample.positions, sample.names, strict=True))
    rest = [
        Column(names[at], delimited.clean(list(cells)), codes, range(len(raw)))
        for at, (codes, cells) in others.items()
        if at in names
    ]
    converted = columns.convert(rest, separator, source, marks)
    return pd.DataFrame(
        {name: raw[at] if at in numeric else converted[name] for at, name in names.items()},
        copy=False,
    )


def _offset(data: bytes, line: int) -> int:
    return max((end.end() for end in islice(_LINE_END.finditer(data), line - 1)), default=0)


def _parse(
    data: bytes, start: int, sep: str, mark: str, width: int, numeric: list[int], source: Source
) -> pd.DataFrame:
    stream = io.BytesIO(data)
    stream.seek(start)
    missing: dict[Any, list[str]] = {at: [*columns.MISSING, *source.missing] for at in numeric}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # _is_exact rejects those columns
        warnings.simplefilter("error", pd.errors.ParserWarning)
        return pd.read_csv(
            stream,
            sep=r"\s+" if sep == delimited.BLANKS else sep,
            decimal=mark,
            header=None,
            names=range(width),
            index_col=False,
            skipinitialspace=True,
            dtype={at: object for at in range(width) if at not in numeric},
            keep_default_na=False,
            na_values=missing,
        )


Texts = list[tuple[list[str], np.ndarray]]  # for each text column: its cells, and how often


def _is_exact(column: pd.Series, mark_is_settled: bool) -> bool:
    if column.dtype.kind != "f":
        return column.dtype.kind == "i"
    return mark_is_settled and not (_is_whole(column) and column.abs().max() > columns.EXACT_LIMIT)


def _is_whole(column: pd.Series) -> bool:
    values = column.to_numpy()
    return values.dtype.kind == "i" or not (values > np.floor(values)).any()


def _is_rectangular(data: bytes, start: int, sep: str, raw: pd.DataFrame, texts: Texts) -> bool:
    """pandas pads short rows, keeps empty ones and lets a stray quotation mark join lines."""
    blank = raw.iloc[:, 0].isna() | raw.iloc[:, 0].eq("")
    if (raw[blank].isna() | raw[blank].eq("")).all(axis=1).any():
        return False
    if data.find(b"#", start) >= 0 and data.find(b"\n#", start) >= 0:
        return False
    quoted = data.find(b'"', start) >= 0
    if quoted and any(end in "".join(cells) for cells, _ in texts for end in "\r\n"):
        return False
    if sep == delimited.BLANKS:
        return not (raw.iloc[:, -1].isna() | raw.iloc[:, -1].eq("")).any()
    inside = _count_in(texts, re.compile(re.escape(sep))) if quoted else 0
    return bool(data.count(sep.encode(), start) == len(raw) * (raw.shape[1] - 1) + inside)


def _keeps_zeros(data: bytes, start: int, sep: str, numeric: list[pd.Series], texts: Texts) -> bool:
    """Whether every cell like 007 is in a text column: pandas would have made it 7."""
    if not any(map(_is_whole, numeric)) or not _may_hold_zero_led(data, sep):
        return True
    edge = rf'{re.escape(sep)}\s"'
    # The literal 0 comes first because the search for it is far faster than a look-behind.
    code = rf"0(?<![^{edge}]0)\d++(?![^{edge}])"
    in_file = sum(1 for _ in re.compile(code.encode()).finditer(data, start))
    return not in_file or in_file == _count_in(texts, re.compile(code, re.ASCII))


def _may_hold_zero_led(data: bytes, sep: str) -> bool:
    """A rough test that spares most files the exact one, in pieces that fit the CPU's cache."""
    whole = np.frombuffer(data, np.uint8)
    for start in range(0, len(whole), _PIECE):
        piece = whole[start : start + _PIECE + 2]
        before, after = piece[:-2], piece[2:]
        at_edge = (before <= ord('"')) | (before == ord(sep))
        if (at_edge & (piece[1:-1] == ord("0")) & (after - ord("0") < 10)).any():
            return True
    return data.startswith(b"0") and data[1:2].isdigit()


def _count_in(texts: Texts, pattern: re.Pattern[str]) -> int:
    return sum(
        int(np.dot([len(pattern.findall(cell)) for cell in cells], counts))
        for cells, counts in texts
        if pattern.search("\n".join(cells))
    )
