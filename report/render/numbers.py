"""The number filters. They round half up, on the digits that the reader would see."""

import decimal
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from report.diagnostics import refuse
from report.render.digits import exact
from report.render.markup import Number, as_text, number_to_latex

_CONTEXT = decimal.Context(prec=1000, rounding=decimal.ROUND_HALF_UP)


def _digits(value: Any) -> Decimal:
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise refuse(f'this filter needs a finite number, not "{as_text(value)[:40]}"')
    return exact(value)


def _count(count: Any, least: int) -> int:
    if type(count) is not int or not least <= count <= 100:
        raise refuse(f"the number of digits must be a whole number from {least} to 100")
    return count


def _round(digits: Decimal, places: int) -> Decimal:
    rounded = digits.quantize(Decimal(1).scaleb(-places), context=_CONTEXT)
    return rounded or abs(rounded)  # never -0.00


def _significant(digits: Decimal, figures: int) -> Decimal:
    # Twice, since 9.99 gains a digit when it is rounded.
    for _ in range(2):
        digits = _round(digits, _count(figures, 1) - 1 - (digits.adjusted() if digits else 0))
    return digits


def _number(text: str) -> Number:
    return Number.reading_as(number_to_latex(text), text)


def fixed(value: Any, places: int = 2) -> Number:
    return _number(f"{_round(_digits(value), _count(places, 0)):f}")


def percent(value: Any, places: int | None = None) -> Number:
    digits = _digits(value).scaleb(2, _CONTEXT)
    if places is not None:
        return _number(f"{_round(digits, _count(places, 0)):f}%")
    places = 2
    while _round(digits, places) in (0, 100) and digits not in (0, 100) and places < 12:
        places += 1  # "100%" must mean all, and "0%" none
    return _number(f"{_round(digits, places).normalize(_CONTEXT):f}%")


def sci(value: Any, figures: int = 3) -> Number:
    digits = _significant(_digits(value), figures)
    exponent = digits.adjusted() if digits else 0
    return _number(f"{digits.scaleb(-exponent, _CONTEXT):f}e{exponent}")


def sig(value: Any, figures: int = 3) -> Number:
    digits = _significant(_digits(value), figures)
    plain = not digits or -6 <= digits.adjusted() < figures  # 1200 would hide how many count
    return _number(f"{digits:f}") if plain else sci(value, figures)


def pm(value: Any, deviation: Any = None, places: int | None = None, figures: int = 2) -> Number:
    """Mean ± deviation, to ``places`` or else to ``figures`` of the deviation."""
    if isinstance(value, list | tuple):
        import statistics

        if len(value) < 2 or deviation is not None:
            raise refuse("write mean|pm(deviation), or values|pm with two values or more")
        samples = [float(_digits(each)) for each in value]
        value, deviation = statistics.mean(samples), statistics.stdev(samples)
    mean, spread = _digits(value), _digits(deviation)
    if places is None:
        shown = _significant(spread, figures) if spread else _significant(mean, 3)
        places = -int(shown.as_tuple().exponent)
    exponent = max(mean.copy_abs(), spread).adjusted() if mean or spread else 0
    exponent = 0 if -4 <= exponent < 7 else exponent
    left, right = (f"{_round(each, places).scaleb(-exponent):f}" for each in (mean, spread))
    latex = rf"{number_to_latex(left)}\ensuremath{{{{}}\pm{{}}}}{right}"
    if exponent:
        latex = f"({latex}){number_to_latex(f'e{exponent}')}"
    return Number.reading_as(latex, f"{left}+-{right}" + f"e{exponent}" * bool(exponent))


def round_half_up(value: Any, precision: int = 0, method: str = "common") -> float:
    """Jinja's ``round``, except that 2.675 gives 2.68."""
    rounding = {"common": "HALF_UP", "ceil": "CEILING", "floor": "FLOOR"}[method]
    unit = Decimal(1).scaleb(-precision)
    return float(_digits(value).quantize(unit, f"ROUND_{rounding}", _CONTEXT))


FORMATS: dict[str, Callable[..., Number]] = {f.__name__: f for f in (fixed, percent, sci, sig, pm)}
