"""Turn what an experiment records into strict JSON, and name the parts of what comes back."""

import dataclasses
import datetime
import decimal
import enum
import itertools
import json
import math
import numbers
import sys
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from pathlib import PurePath
from typing import Any

import msgspec

from report import limits
from report.diagnostics import ReportError, refuse

# JSON has no word for infinity, but a number too large for a float is valid and reads back as one.
_INFINITY = {math.inf: msgspec.Raw(b"1e999"), -math.inf: msgspec.Raw(b"-1e999")}


def too_large(what: str) -> ReportError:
    return refuse(
        f"{what} would take this experiment past {limits.RESULT_BYTES // 10**6} MB of results",
        "record what the report shows; save large arrays to a file of your own",
    )


def encode(value: Any, where: str) -> bytes:
    try:
        return msgspec.json.encode(_plain(value, where))
    except RecursionError:
        raise refuse(f"cannot record {where}: it contains itself") from None


def _plain(value: Any, where: str) -> Any:
    if value is None or type(value) in (bool, int, str):
        return value
    if type(value) is float:
        return _INFINITY.get(value, value)  # NaN is written as null
    if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.generic | numpy.ndarray):
        return _from_numpy(value, where)
    if pandas := sys.modules.get("pandas"):
        if value is pandas.NA or value is pandas.NaT:
            return None
        if isinstance(value, pandas.DataFrame):
            return _from_frame(value, where)
        if isinstance(value, pandas.Period | pandas.Interval):
            return str(value)
        if isinstance(value, pandas.Series) and _only_numbered(value.index):
            return _plain(value.to_numpy(), where)
        if isinstance(value, pandas.Series):
            return _from_pairs(list(zip(value.index, value.to_numpy(), strict=True)), where)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = dataclasses.asdict(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return _from_pairs(list(value.items()), where)
    if isinstance(value, enum.Enum):
        return _plain(value.value, where)
    if isinstance(value, str | datetime.date | datetime.time | datetime.timedelta):
        return str(value).removesuffix(" 00:00:00" * isinstance(value, datetime.date))
    if isinstance(value, PurePath):
        return value.as_posix()
    if isinstance(value, Set) and not isinstance(value, MappingView):
        value = sorted(value, key=lambda item: (type(item).__name__, item))
    if isinstance(value, Sequence | MappingView) and not isinstance(value, bytes | bytearray):
        if len(value) * 2 > limits.RESULT_BYTES:
            raise too_large(where)
        return [_plain(item, where) for item in value]  # type: ignore[union-attr]
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | decimal.Decimal):
        return _plain(float(value), where)
    if hasattr(value, "tolist") and not isinstance(value, type):  # tensors, indexes
        return _plain(value.tolist(), where)
    raise refuse(
        f"cannot record {where}: it is or holds a {type(value).__name__}",
        "results are numbers, text, lists, dicts, arrays and DataFrames; a figure goes to "
        "report.figure()",
    )


def _from_numpy(value: Any, where: str) -> Any:
    if value.size * 2 > limits.RESULT_BYTES:
        raise too_large(where)
    if value.dtype.kind == "f" and value.dtype.itemsize != 8:
        value = value.astype(str).astype(float)  # a float32 0.1 is 0.1, not 0.10000000149
    elif value.dtype.kind in "Mm":
        value = value.astype(f"{value.dtype.kind}8[us]")
    numpy = sys.modules["numpy"]
    finished = value.dtype.kind in "biu" or (
        value.dtype.kind == "f" and not numpy.isinf(value).any()
    )
    return value.tolist() if finished else _plain(value.tolist(), where)


def _only_numbered(index: Any) -> bool:
    """Row labels are content; pandas's own numbering from 0 is not."""
    is_range = isinstance(index, sys.modules["pandas"].RangeIndex)
    return is_range and index.name is None and list(index[:2]) == [0, 1][: len(index)]


def _from_frame(frame: Any, where: str) -> list[dict[str, Any]]:
    if frame.size * 4 > limits.RESULT_BYTES:
        raise too_large(where)
    if not _only_numbered(frame.index):
        frame = frame.reset_index(names=None if any(frame.index.names) else _blanks(frame))
    columns = [
        (label, column.to_numpy(dtype=None if column.dtype.kind == "f" else object))
        for label, column in frame.items()
    ]
    plain = _from_pairs(columns, where)
    return [dict(zip(plain, row, strict=True)) for row in zip(*plain.values(), strict=True)]


def _blanks(frame: Any) -> list[str]:
    return [" " * level for level in range(frame.index.nlevels)]


def _from_pairs(pairs: list[tuple[Any, Any]], where: str) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, item in pairs:
        parts = [part for part in key if part != ""] if isinstance(key, tuple) else [key]
        name = " ".join(str(_plain(part, where) if part == part else part) for part in parts)
        if name in plain:
            raise refuse(f'cannot record {where}: two of its keys are both "{name}"')
        plain[name] = _plain(item, where)
    return plain


def member(path: str, key: object) -> str:
    """Spell a step into a value the way a template would."""
    if isinstance(key, str):
        return f"{path}.{key}" if key.isidentifier() else f'{path}["{key}"]'
    return f"{path}[{key}]"


def brief(value: Any, width: int) -> str:
    """Show a recorded value on one line of the terminal."""
    if value is ...:
        return "(none)"
    pieces = json.JSONEncoder(ensure_ascii=False, default=str).iterencode(value)
    text = "".join(itertools.islice(pieces, width))
    return text if len(text) <= width else f"{text[: width - 3]}..."


def leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Yield each value that is not itself a table of names, with its name in a template."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from leaves(item, member(path, key))
    else:
        yield path, value
