"""Files that are whole or absent, and digests that are not computed twice."""

import errno
import functools
import hashlib
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from report.diagnostics import Diagnostic
from report.resources import PACKAGE
from report.stamp import older_than, signature

if TYPE_CHECKING:
    from report.project import Folder

T = TypeVar("T")

# What editors, viewers and file managers leave beside a user's files.
LITTER = re.compile(r"^(\.|~\$|#.*#$|__pycache__$|Thumbs\.db$|desktop\.ini$)|(~|\.swp)$")
SMALL = 1 << 20


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def write_atomically(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def load_cache(path: Path, kind: type[T]) -> T:
    """Read something that can be made again; a missing or damaged file reads as empty."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return kind()


def save_cache(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.encode(value))


def explain(error: OSError, root: Path) -> Diagnostic:
    name = error.filename if isinstance(error.filename, str) else None
    hints = ("free some disk space and build again",) * (error.errno == errno.ENOSPC)
    shown = name and name.removeprefix(os.path.join(root, ""))
    return Diagnostic(error.strerror or str(error), shown, hints=hints)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def empty_folder(path: Path) -> Path:
    path.mkdir(parents=True, exist_ok=True)  # Windows cannot remove a folder that is in use
    for child in path.iterdir():
        remove(child)
    return path


def walk(folder: Path) -> Iterator[Path]:
    """Yield the folder and everything below it in a fixed order, leaving litter out."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not LITTER.search(name))
        yield Path(parent)
        yield from (Path(parent, name) for name in sorted(names) if not LITTER.search(name))


def files_in(folder: Path) -> dict[str, Path]:
    """Map each file's relative name, with forward slashes, to its path."""
    return {path.relative_to(folder).as_posix(): path for path in walk(folder) if path.is_file()}


def toolkit_files() -> list[Path]:
    """List the files whose change may change what a build makes."""
    folders = (PACKAGE, PACKAGE / "run", PACKAGE / "render", PACKAGE / "typeset")
    return [path for folder in folders for path in sorted(folder.iterdir()) if path.is_file()]


@functools.cache
def toolkit_version() -> str:
    """Name this copy of the toolkit, for caches that another copy must not use."""
    return digest_bytes(repr([sys.version, *map(signature, toolkit_files())]).encode())[:12]


class Digests:
    """Content digests, remembered under each file's signature so that a big input is read once."""

    def __init__(self, folder: "Folder") -> None:
        self._store = folder.cache / "digests.json"
        self._known: dict[str, Any] = load_cache(self._store, dict)
        self._changed = False

    def of(self, path: Path) -> str:
        signed, now = signature(path), time.time_ns()
        if signed is None or not path.is_file():
            return "absent" if signed is None else "not a file"
        known = self._known.get(str(path))
        # Windows has no change time in a signature, so there it is trusted only where it pays.
        if known and tuple(known[0]) == signed and (os.name != "nt" or signed[2] > SMALL):
            return str(known[1])
        try:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        except OSError:
            return "unreadable"
        if older_than(signed, now) and signature(path) == signed:
            self._known[str(path)] = (signed, digest)
            self._changed = True
        return digest

    def save(self) -> None:
        if self._changed:
            save_cache(self._store, self._known)
            self._changed = False
