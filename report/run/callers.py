"""Whose code is running: the user's, a library's, or Python's own."""

import functools
import os
import site
import sys
import sysconfig
from pathlib import Path
from types import CodeType, FrameType
from typing import NamedTuple


def is_users(filename: str) -> bool:
    """Tell the user's own code from Python's, installed packages' and the toolkit's."""
    return not filename.startswith(("<", *installed()))


@functools.cache
def installed() -> tuple[str, ...]:
    stdlib = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders = [*stdlib, *site.getsitepackages(), site.getusersitepackages()]
    folders += [str(Path(__file__).parent.parent), os.path.dirname(os.__file__)]
    return tuple(os.path.join(folder, "") for folder in folders)


class Caller(NamedTuple):
    """The way from the user's nearest line down to a system call."""

    modules: list[str]  # innermost first
    functions: list[str]
    frame: FrameType | None

    @property
    def packages(self) -> list[str]:
        return ["import" if "_bootstrap" in name else name.split(".")[0] for name in self.modules]


def caller() -> Caller:
    modules, functions = [], []
    frame: FrameType | None = sys._getframe(1)
    while frame and not is_users(frame.f_code.co_filename):
        module = str(frame.f_globals.get("__name__"))
        if module not in ("report.run.tracking", "report.run.imports"):
            modules.append(module)
            functions.append(frame.f_code.co_name)
        frame = frame.f_back
    return Caller(modules, functions, frame)


def calls_stat(code: CodeType) -> bool:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return "stat" in code.co_names or any(map(calls_stat, inner))
