"""The decimal digits of a float, without the noise that binary arithmetic leaves in them."""

import math
from decimal import Decimal


def denoise(value: float) -> float:
    """Turn 0.03500000000000003 into 0.035, and leave digits that mean something alone."""
    if not math.isfinite(value) or float(f"{value:.14g}") == value or abs(value) >= 1e12:
        return value
    short = float(f"{value:.12g}")
    return short if float(f"{short:.9g}") == short else float(f"{value:.15g}")


def exact(value: float) -> Decimal:
    return Decimal(value) if isinstance(value, int) else Decimal(repr(denoise(value)))


def plain_number(value: float) -> str:
    if isinstance(value, int) or math.isinf(value):
        return str(value)
    digits = exact(value + 0.0).normalize()  # adding zero turns -0.0 into 0.0
    if -6 <= digits.adjusted() < 16:
        return f"{digits:f}"
    return f"{digits:e}".replace("e+", "e")
