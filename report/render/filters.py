"""Jinja's own filters, where they would lose track of what is LaTeX and what is text."""

import functools
import math
import re
from collections.abc import Callable
from typing import Any, NoReturn
from urllib.parse import quote

from jinja2 import Environment, pass_environment
from jinja2.filters import FILTERS as JINJA_FILTERS
from jinja2.filters import make_attrgetter

from report.diagnostics import refuse
from report.render import numbers, origins
from report.render.markup import Latex, Verbatim, as_text, join, printed
from report.render.text import visible

_RESHAPING = ("title", "upper", "lower", "capitalize", "indent", "wordwrap", "truncate", "center")
_EDGES = re.compile(rf"\A(\s|{origins.MARK.pattern})+|(\s|{origins.MARK.pattern})+\Z")


@pass_environment
def join_filter(environment: Environment, value: Any, d: Any = "", attribute: Any = None) -> str:
    items = value if attribute is None else map(make_attrgetter(environment, attribute), value)
    return join([part for item in items for part in (d, item)][1:])


def replace(value: Any, old: Any, new: Any, count: int = -1) -> str:
    pieces = string(value).split(as_text(old), count)
    return join([part for piece in pieces for part in (new, piece)][1:])


def safe(value: Any) -> Latex:
    return value if isinstance(value, Latex) else Latex(visible(as_text(value)))


def trim(value: Any, chars: str | None = None) -> str:
    if isinstance(value, Latex) and chars is None:
        return Latex(_EDGES.sub("", value))
    return string(value).strip(chars)


def string(value: Any) -> str:
    return value if isinstance(value, str) else as_text(value)


def _keeping_kind(plain: Callable[..., str]) -> Callable[..., str]:
    first = int(hasattr(plain, "jinja_pass_arg"))

    @functools.wraps(plain)
    def keeping_kind(*args: Any, **options: Any) -> str:
        value = args[first]
        text = str(value) if isinstance(value, Latex) else as_text(value)
        rest = [as_text(arg) if isinstance(arg, str) else arg for arg in args[first + 1 :]]
        result = str(plain(*args[:first], text, *rest, **options))
        return Latex(result) if isinstance(value, Latex) else result

    return keeping_kind


def as_name(value: Any) -> Latex:
    """For a label, a file name or a number that TeX reads itself, where escapes do not work."""
    if isinstance(value, Latex) and value.reading is None:
        return value
    text = as_text(value)
    if bad := re.search(r"[\\{}%#\x00-\x1f]|\^\^", text):
        raise refuse(f"{text!r} cannot be a label, a file name or a bare number: it has {bad[0]!r}")
    return Latex(text)


def titled(caption: Any, label: Any, wrapper: str = "%s") -> str:
    """Write a caption and its label, either of which may be None."""
    if caption is None and label is not None:
        raise refuse("a label needs a caption, which gives it its number")
    title = "" if caption is None else wrapper % printed(caption)
    return title if label is None else rf"{title}\label{{{as_name(label)}}}"


def after_hyphen(value: Any) -> Latex:
    latex = Latex.escape(value)
    return Latex(f"{{}}{latex}") if latex.startswith("-") else latex


def as_url(value: Any) -> Latex:
    return Latex(re.sub("[%#]", r"\\\g<0>", quote(as_text(value), safe="%/:=&?~#+!$,;'@()*[]")))


def as_verbatim(value: Any, end: str) -> Latex:
    text = visible(as_text(value))
    if end in text or (len(end) == 1 and "\n" in text):
        hint = "\\VAR{verbatim(value)} prints any text"
        raise refuse(f"this value contains {end} or a line break, which ends the verbatim", hint)
    return Verbatim(text)


def swallowed_line() -> NoReturn:
    raise refuse(
        "this % starts a comment, so the rest of the line would be lost",
        "write \\% for a per cent sign, or put a space before a comment",
    )


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in (abs, len, min, max, sum, math.sqrt)},
    "round": numbers.round_half_up,
    "_swallowed_line": swallowed_line,
}
FILTERS: dict[str, Callable[..., Any]] = {
    **numbers.FORMATS,
    **{name: _keeping_kind(JINJA_FILTERS[name]) for name in _RESHAPING},
    "round": numbers.round_half_up,
    "join": join_filter,
    "replace": replace,
    "safe": safe,
    "trim": trim,
    "string": string,
    "e": Latex.escape,
    "escape": Latex.escape,
    "forceescape": lambda value: Latex.escape(as_text(value)),
    "_name": as_name,
    "_after_hyphen": after_hyphen,
    "_url": as_url,
    "_verbatim": as_verbatim,
}
