"""The ways in which people spell a number."""

from __future__ import annotations

import re
from decimal import Decimal

# Not NFKC, which would also turn 10² into 102.
_ASCII = str.maketrans(
    {chr(0xFF01 + offset): chr(0x21 + offset) for offset in range(94)}
    | dict.fromkeys("\xa0\u2009\u202f\u3000", " ")
    | {"\u2212": "-", "\u2013": "-", "\u2019": "'", "￥": "¥"}
)
_CURRENCY = re.compile(r"([-+]?)[$€£¥] ?(.+)|(.+?) ?[$€£¥]")
_PATTERNS = {
    mark: re.compile(
        rf"(?P<sign>[-+]?)(?=[{mark}]?\d)"
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<by>[{group} '])\d{{3}}(?:(?P=by)\d{{3}})*)"
        rf"(?P<fraction>{fraction})?(?P<exponent>[eE][-+]?\d{{1,3}})?(?P<percent> ?%)?",
        re.ASCII,
    )
    for mark, group, fraction in ((".", ",", r"\.\d*"), (",", ".", r",\d+"))
}
_INFINITE = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
MARKS = tuple(_PATTERNS)


def to_ascii(text: str) -> str:
    return text if text.isascii() else text.translate(_ASCII)


def parse(text: str, mark: str) -> int | float | None:
    """The value of ``text`` where ``mark`` is the decimal mark, or None if it has none."""
    text = to_ascii(text)
    match = _PATTERNS[mark].fullmatch(text)
    if match is None and (money := _CURRENCY.fullmatch(text)):
        match = _PATTERNS[mark].fullmatch(money[3] or money[1] + money[2])
    if match is None:
        return float(text) if _INFINITE.fullmatch(text) else None
    sign, whole, by, fraction, exponent, percent = match.groups("")
    digits = sign + (whole.replace(by, "") if by else whole)
    if not (fraction or exponent or percent):
        return int(digits) if len(digits) < 300 else None
    digits += fraction.replace(",", ".") + exponent
    return float(Decimal(digits).scaleb(-2)) if percent else float(digits)


def is_number(text: str) -> bool:
    return any(parse(text, mark) is not None for mark in MARKS)
