"""Text files: from bytes to numbered rows of cells."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from charset_normalizer import from_bytes

from report.tabular.numbers import is_number
from report.tabular.source import Cell, Row, Source

BLANKS = " "
NO_SEPARATOR = "\x1f"  # splits nothing: the file has one column
# Commas come late because they also occur inside numbers.
_SEPARATORS = "\t;|,，；"
_SAMPLE_LINES = 200
# What Excel and Notepad write. With every code page allowed, short Chinese reads as Korean.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "gb18030", "cp1252"]
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)
_AS_TEXT = re.compile(r'^="(.*)"$')
_PADDING_AFTER_QUOTE = re.compile(r'" +')


def to_utf8(data: bytes, source: Source) -> bytes:
    match = from_bytes(
        data,
        cp_isolation=[source.encoding] if source.encoding else _ENCODINGS,
        threshold=math.inf,  # a table is mostly punctuation, which would count as garbled
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise source.error(
            f"this is not {source.encoding or 'UTF-8, UTF-16, GBK or Western'} text",
            'save it as "CSV UTF-8" or xlsx, or name its encoding, as in encoding="big5"',
        )
    # Copying a large file that is UTF-8 already would double the memory needed.
    return data if match.encoding == "utf_8" and not match.bom else match.output()


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")


def find_separator(data: bytes, source: Source) -> str:
    if source.sep:
        return source.sep
    wanted = (
        (number, line.rstrip("\n"))
        for number, line in enumerate(_lines(data), 1)
        if line.strip() and not line.startswith("# ") and number not in source.skip
    )
    sample = dict(islice(wanted, _SAMPLE_LINES))
    lines = list(sample.values())
    if not lines:
        return NO_SEPARATOR
    if declared := _DECLARATION.fullmatch(lines[0]):
        return declared[1]
    separator = max(_SEPARATORS, key=lambda each: _count_split(lines, each))
    if _count_split(lines, separator) * 2 <= len(lines) and not _count_split(lines[:1], separator):
        # Blanks also occur in text, so they separate only what holds numbers.
        spaced = _mostly_spaced(lines, any) and not source.file.lower().endswith(".csv")
        separator = BLANKS if spaced or _mostly_spaced(lines, all) else NO_SEPARATOR
    elif separator == "," and _mostly_spaced(lines, all):  # 1,5 2,5
        separator = BLANKS
    if separator in (",", BLANKS) and _is_one_column(sample, separator, source):
        return NO_SEPARATOR
    return separator


def _count_split(lines: list[str], separator: str) -> int:
    """How many lines the separator splits, unless it only pads another (``1,<tab>2``)."""
    others = tuple(_SEPARATORS.replace(separator, "").replace("\t", ""))
    limit = csv.field_size_limit()
    rows = (next(csv.reader([line[:limit]], delimiter=separator)) for line in lines)
    return sum(
        len(cells) > 1 and not cells[0].endswith(others) and not cells[1].startswith(others)
        for cells in rows
        if separator != "\t" or cells[1:] != [""] or "," not in cells[0]  # 1,2<tab>
    )


def _mostly_spaced(lines: list[str], numbers: Callable[[Iterable[bool]], bool]) -> bool:
    rows = (line.split() for line in lines)
    return sum(len(row) > 1 and numbers(map(is_number, row)) for row in rows) * 2 >= len(lines)


def _is_one_column(sample: dict[int, str], separator: str, source: Source) -> bool:
    """Under a heading that does not split, ``1,5`` is as likely one number as two."""
    lines = [line.strip() for line in sample.values()]
    start = len(lines)
    while start and is_number(lines[start - 1]):
        start -= 1
    split = [index for index in range(start, len(lines)) if separator in lines[index]]
    if not split or start * 2 > len(lines) or (start and separator in lines[start - 1]):
        return False
    if start and source.decimal != separator:
        raise source.error(
            f'"{lines[split[0]]}" could be one number or several columns',
            f'pass sep=";" if the file has one column, or sep="{separator}" if it has more',
            line=list(sample)[split[0]],
        )
    return source.decimal == separator


def read_rows(data: bytes, separator: str, source: Source) -> Iterator[Row]:
    record: list[str] = []  # the lines of the row being read: a quoted cell may span several

    def remembered() -> Iterator[str]:
        for line in _lines(data):
            if separator == BLANKS:
                line = line.strip().replace("\t", " ") + "\n"
            record.append(line)
            yield line.removesuffix("\x1a")  # how DOS programs end a file

    number = 1
    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            text = record[0]
            if len(record) > 1 or text.count('"') % 2:
                _check_quotes(record, separator)
            # "# of items,price" is a header, and "#1" a label.
            comment = text.startswith("#" if separator == BLANKS else "# ") and (
                separator == BLANKS or len(cells) == 1
            )
            if not comment and not (number == 1 and _DECLARATION.fullmatch(text.rstrip("\n"))):
                yield Row(number, clean(cells))
            number += len(record)
            record.clear()
    except csv.Error as error:
        raise source.error(
            "a quotation mark on this line is not closed, or the cell is too long",
            'close it, and write a quotation mark inside a quoted cell as ""',
            line=number,
        ) from error


def _check_quotes(record: list[str], separator: str) -> None:
    """An unclosed quotation mark would silently swallow the rows below it."""
    lines = record if separator == BLANKS else [_PADDING_AFTER_QUOTE.sub('"', s) for s in record]
    list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))


def clean(cells: list[str]) -> list[Cell]:
    """Remove padding, invisible marks, and the ="007" that makes Excel keep leading zeros."""
    joined = "".join(cells)
    if "\ufeff" in joined or "\u200b" in joined or '="' in joined:
        cells = [_AS_TEXT.sub(r"\1", cell.strip().strip("\ufeff\u200b")) for cell in cells]
    return list(map(str.strip, cells))
