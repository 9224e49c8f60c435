"""The ways in which people spell a date."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from report.tabular.numbers import to_ascii

ORDERS = ("dmy", "mdy", "ymd")
# Spelt out because calendar.month_name follows the locale.
_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_TIME = (
    r"(?:(?:T|,? +|(?<=日))(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)?)?"
)
_YEAR = r"(?P<y>\d{4}|\d\d)"
_SPELLINGS = [
    re.compile(pattern + _TIME, re.ASCII | re.IGNORECASE)
    for pattern in (
        r"(?P<y>\d{4})(?P<by>[-/.])(?P<m>\d\d?)(?P=by)(?P<d>\d\d?)",
        r"(?P<y>\d{4}) ?年 ?(?P<m>\d\d?) ?月 ?(?P<d>\d\d?) ?日",
        r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})",  # nobody puts the month first with dots
        rf"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[- /](?P<m>[a-z]{{3,9}})\.?,?[- /]{_YEAR}",
        rf"(?P<m>[a-z]{{3,9}})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
        r"(?P<a>\d\d?)(?P<by>[-/]|(?<=\d\d)\.(?=\d\d))(?P<b>\d\d?)(?P=by)(?P<c>\d{4}|\d\d)",
    )
]


def _fields(text: str) -> dict[str, str] | None:
    text = to_ascii(text)
    matches = (spelling.fullmatch(text) for spelling in _SPELLINGS)
    return next((match.groupdict("") for match in matches if match), None)


def looks_like_date(text: str) -> bool:
    return _fields(text) is not None


def parse(text: str, order: str) -> datetime | None:
    """The date in ``text``; ``order`` applies only where the spelling leaves it open."""
    fields = _fields(text)
    if fields is None:
        return None
    if "a" in fields:
        fields |= dict(zip(order, (fields["a"], fields["b"], fields["c"]), strict=True))
    year, hour = int(fields["y"]), int(fields["hour"] or 0)
    if len(fields["y"]) == 1:
        return None
    if len(fields["y"]) == 2:
        year += 2000 if year < 30 else 1900  # as Excel does
    if fields["half"]:
        hour = hour % 12 + (12 if fields["half"].lower() == "pm" else 0)
    try:
        day = datetime(
            year, _month(fields["m"]), int(fields["d"]), hour, int(fields["minute"] or 0)
        )
    except ValueError:
        return None
    return day + timedelta(seconds=float(fields["second"] or 0))


def _month(text: str) -> int:
    if text.isdigit():
        return int(text)
    return next((n for n, name in enumerate(_MONTHS, 1) if name.startswith(text.lower())), 0)
