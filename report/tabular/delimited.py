"""Text files: from bytes to numbered rows of cells."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Iterator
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
    sample = list(
        islice(
            (
                (number, line.rstrip("\n"))
                for number, line in enumerate(_lines(data), 1)
                if line.strip() and not line.startswith("# ") and number not in source.skip
            ),
            _SAMPLE_LINES,
        )
    )
    lines = [line for _, line in sample]
    if lines and (declared := _DECLARATION.fullmatch(lines[0])):
        return declared[1]
    if source.decimal == "," and _numbers_start(lines) is not None and "\t" not in lines[-1]:
        return NO_SEPARATOR if " " not in lines[-1].strip() else BLANKS
    scores = {separator: _score(lines, separator) for separator in _SEPARATORS}
    separator = max(scores, key=lambda each: scores[each])
    spaced = _score_blanks(lines)
    if spaced > scores[separator] or (scores[separator] * 2 <= len(lines) and spaced):
        separator = BLANKS
    elif scores[separator] * 2 <= len(lines) and len(_split(lines[0], separator) if lines else "") < 2:
        separator = NO_SEPARATOR
    _refuse_split_numbers(sample, separator, source)
    return separator


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])


def _score(lines: list[str], separator: str) -> int:
    """How many lines the separator splits, unless it only pads another (``1,<tab>2``)."""
    others = tuple(_SEPARATORS.replace(separator, "").replace("\t", ""))
    rows = (_split(line, separator) for line in lines)
    return sum(
        len(cells) > 1
        and not (cells[0].endswith(others) or cells[1].startswith(others))
        and not (separator == "\t" and not cells[-1] and len(cells) == 2 and "," in cells[0])
        for cells in rows
    )


def _score_blanks(lines: list[str]) -> float:
    """Blanks also occur in text, so they separate only what is clearly a grid of numbers."""
    rows = [words for line in lines if "\t" not in line and len(words := line.split()) > 1]
    numeric = sum(any(map(is_number, words)) for words in rows)
    if numeric * 2 < len(lines):
        return 0
    # In "1,5 2,5" the commas split every line too, and the blanks must win that tie.
    only_numbers = sum(all(map(is_number, words)) for words in rows)
    grouped = any(is_number(line.strip()) for line in lines if " " in line.strip())
    marked = any(mark in line for line in lines[len(lines) // 2 :] for mark in ";|")
    if only_numbers * 2 >= len(lines) and not marked and not grouped:
        return len(rows) + 0.5
    return 0.5


def _numbers_start(lines: list[str]) -> int | None:
    """Where the lines become one number each, if they do so to the end."""
    start = len(lines)
    while start and is_number(lines[start - 1].strip()):
        start -= 1
    return start if start * 2 <= len(lines) and start < len(lines) else None


def _refuse_split_numbers(sample: list[tuple[int, str]], separator: str, source: Source) -> None:
    """Under a one-word heading, ``1,5`` is as likely one number as two."""
    start = _numbers_start([line for _, line in sample])
    if not start or separator in sample[start - 1][1].strip() or separator not in (",", BLANKS):
        return
    for number, line in sample[start:]:
        if separator in line.strip():
            raise source.error(
                f'"{line.strip()}" could be one number or several columns',
                f'pass sep=";" if the file has one column, or sep="{separator}" if it has more',
                line=number,
            )


def read_rows(data: bytes, separator: str, source: Source) -> Iterator[Row]:
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in _lines(data):
            # Ctrl-Z is how DOS programs end a file.
            record.append(line := line.strip() + "\n" if separator == BLANKS else line)
            yield line.removesuffix("\x1a").replace("\t", " " if separator == BLANKS else "\t")

    number = 1
    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(record) > 1 or record[0].count('"') % 2:
                _check_quotes(record, separator)
            comment = record[0].startswith("# " if separator != BLANKS else "#")
            if comment and separator != BLANKS:  # "# of items,price" is a header
                comment = number > 1 and len(cells) == 1
            if not comment and not (number == 1 and _DECLARATION.fullmatch(record[0].rstrip("\n"))):
                yield Row(number, [clean(cell) for cell in cells])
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


def clean(cell: str) -> Cell:
    cell = cell.strip().strip("\ufeff\u200b")
    # ="007" is how programs ask Excel to keep leading zeros.
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell
