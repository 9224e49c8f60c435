"""The rule of the templates: what the author types is LaTeX, and what comes from data is text."""

import datetime
import itertools
import operator
import re
import string
from collections.abc import Iterable, Iterator, Mapping, MappingView
from typing import Any, Self

from jinja2 import Undefined
from markupsafe import Markup

from report.diagnostics import refuse
from report.render import origins
from report.render.digits import plain_number
from report.render.text import escape_text

FILTER_FIRST = "a filter binds tighter than arithmetic: write (a * b)|fixed(2)"
_INERT = re.compile(r"[^\\{}$&#^_~%\-'\"`<>\0\n]*")
_BARE_PERCENT = re.compile(r"(?<!\\)((?:\\\\)*)%")


class Latex(Markup):
    """A string that is LaTeX already. Whatever is joined to it is escaped first."""

    reading: str | None = None  # the same without escapes, where that is known

    @classmethod
    def escape(cls, s: Any, /) -> Self:
        return s if isinstance(s, cls) else cls.reading_as(_to_latex(s), as_text(s))

    @classmethod
    def reading_as(cls, latex: str, reading: str) -> Self:
        made = cls(latex)
        made.reading = reading
        return made

    def __add__(self, value: Any, /) -> Any:
        return join((self, value)) if isinstance(value, str) else NotImplemented

    def __radd__(self, value: Any, /) -> Any:
        return join((value, self)) if isinstance(value, str) else NotImplemented

    def join(self, iterable: Iterable[Any], /) -> Any:
        return join([part for item in iterable for part in (self, item)][1:])

    def format(self, *args: Any, **kwargs: Any) -> Self:
        return type(self)(_Formatter().vformat(str(self), args, kwargs))


class Number(Latex):
    """A formatted number, which a table aligns on its decimal point."""

    def __float__(self) -> float:
        digits = re.sub(r"\+-[\d.]+|%", "", as_text(self))
        return float(digits + "e-2" * as_text(self).endswith("%"))

    def __lt__(self, other: Any) -> bool:
        return float(self) < float(other)

    def __gt__(self, other: Any) -> bool:
        return float(self) > float(other)

    def __add__(self, value: Any, /) -> Any:
        return self * value if isinstance(value, Number) else super().__add__(value)

    def __mul__(self, value: Any, /) -> Self:
        raise refuse("a formatted number cannot be calculated with", FILTER_FIRST)

    __rmul__ = __mod__ = __mul__


class Verbatim(Latex):
    """Characters for a verbatim environment, where a % is no comment."""


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return str(Latex.escape(format(value, format_spec) if format_spec else value))


def join(parts: Iterable[Any]) -> str:
    """Concatenate. The result stays plain text unless some part really holds LaTeX."""
    parts = list(parts)
    reading = "".join(map(as_text, parts))
    if all(_INERT.fullmatch(part) for part in parts if isinstance(part, Latex)):
        return reading
    latex = [str(piece) for piece in map(Latex.escape, parts) if piece]
    # Two hyphens that meet would become a dash.
    joints = ["{}" * (a[-1] == b[0] == "-") for a, b in itertools.pairwise(latex)]
    return Latex.reading_as("".join(map(operator.add, ["", *joints], latex)), reading)


def as_text(value: Any) -> str:
    """Return the characters that a value stands for, unescaped."""
    if isinstance(value, Latex):
        return origins.MARK.sub("", str(value)) if value.reading is None else value.reading
    if isinstance(value, str | Undefined | bool | datetime.date | datetime.time):
        return str(value)
    if value is None or value != value:
        raise refuse(
            "this value is None or NaN, and would be printed",
            "mend the experiment, or test for it: \\BLOCK{if value is none}",
        )
    if isinstance(value, int | float):
        return plain_number(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_text(k)}: {as_text(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple | range | Iterator | MappingView):
        return "[" + ", ".join(map(as_text, value)) + "]"  # type: ignore[arg-type]
    raise refuse(
        f"a {type(value).__name__} cannot be printed", *["call it: add ()"] * callable(value)
    )


def _to_latex(value: Any) -> str:
    if isinstance(value, Iterator):
        raise refuse("this is a sequence still to be computed", 'add |join(", ") or |list')
    text = as_text(value)
    if type(value) in (int, float) and len(text) < 25:
        # A plain hyphen, so that the number also works as a length or a coordinate.
        return number_to_latex(text, minus="-")
    return escape_text(text)


def number_to_latex(text: str, minus: str = r"\ensuremath{-}") -> str:
    """Typeset "-1.5e-7", "inf" or "5%" so that it is right in both text and mathematics."""
    text = re.sub(r"e(-?\d+)", lambda m: rf"\ensuremath{{{{}}\times10^{{{m[1]}}}}}", text)
    text = text.replace("inf", r"\ensuremath{\infty}").replace("%", r"\%")
    return minus + text[1:] if text.startswith("-") else text


def printed(value: Any) -> str:
    """Return the LaTeX for a value that is about to reach the page."""
    if not isinstance(value, Latex):
        return _to_latex(value)
    # A % with no line end after it is no comment: it would swallow what follows the tag.
    if "%" in value and not isinstance(value, Verbatim):
        lines, newline, last = str(value).rpartition("\n")
        return lines + newline + _BARE_PERCENT.sub(r"\1\\%", last)
    return str(value)
