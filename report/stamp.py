"""Tell in a few milliseconds that nothing has changed since the last good build.

A stamp holds the signature of every file and folder that the build looked at. It only ever says
"unchanged": any doubt sends the build down the full path, which compares contents. This module
runs before the rest of the toolkit is imported, and so imports next to nothing.
"""

from __future__ import annotations

import marshal
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

Signature = tuple[int, int, int, int] | None

STAMP = os.path.join("build", ".cache", "stamp")


def signature(path: str | os.PathLike[str]) -> Signature:
    """Return what changes whenever the file does, even if its date is set back afterwards."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)


def older_than(signed: Signature, moment: int) -> bool:
    """Tell whether a write after ``moment`` is certain to give another signature."""
    if signed is None:
        return True
    changed = signed[0 if sys.platform == "win32" else 1]
    tick = 12_000_000 if changed % 10_000_000 else 2_000_000_000  # FAT counts in two seconds
    return changed + tick < moment or changed - tick > time.time_ns()  # or dated in the future


def tex_environment() -> dict[str, str]:
    """Return the environment variables that decide which TeX runs and what it finds."""
    prefixes = ("TEX", "BIBINPUTS", "BSTINPUTS", "OSFONTDIR", "FONTCONFIG")
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)}


def _circumstances(root: str, variables: Iterable[str]) -> str:
    import zlib

    # The stamp must not hold the values themselves: one may be a password.
    values = [os.environ.get(name) for name in (*variables, "PATH", "PYTHONPATH")]
    digest = zlib.crc32(ascii((values, sorted(tex_environment().items()))).encode())
    return ascii((os.path.realpath(root), sys.prefix, sys.version, time.localtime()[:3], digest))


def unchanged(signatures: Mapping[str, Signature], folders: Iterable[str] = ()) -> bool:
    same = all(signature(path) == signed for path, signed in signatures.items())
    return same and all(map(os.path.isdir, folders))


def encode(
    root: str, signatures: dict[str, Signature], folders: list[str], variables: list[str]
) -> bytes:
    return marshal.dumps((_circumstances(root, variables), signatures, folders, variables))


def holds(root: str) -> bool:
    try:
        with open(os.path.join(root, STAMP), "rb") as file:
            circumstances, signatures, folders, variables = marshal.loads(file.read())
    except (OSError, EOFError, ValueError, TypeError):
        return False
    return circumstances == _circumstances(root, variables) and unchanged(signatures, folders)
