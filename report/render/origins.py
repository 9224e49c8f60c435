"""Marks that travel through Jinja with each line, and say where the user wrote it.

A mark stands just before a newline. It is made of control characters, which are removed from
data, and of digits, which no filter changes.
"""

import re
import zlib

Origin = tuple[str, int]

MARK = re.compile("\0(\\d+):(\\d+)\1")
_UNMARKED = re.compile("(?<!\1)\n")
_files: dict[str, str] = {}


def register(file: str) -> str:
    number = str(zlib.crc32(file.encode()))
    _files[number] = file
    return number


def mark(file: str, line: int) -> str:
    return f"\0{register(file)}:{line}\1"


def mark_lines(text: str, file: str, first: int) -> str:
    """Mark the lines of a piece of source that starts on line ``first``."""
    *lines, last = text.split("\n")
    return "".join(f"{line}{mark(file, n)}\n" for n, line in enumerate(lines, first)) + last


def mark_generated(text: str, file: str, line: int) -> str:
    """Give the lines that a tag produced to the tag."""
    return _UNMARKED.sub(f"{mark(file, line)}\n", text) if "\n" in text else text


def separate(text: str, fallback: Origin) -> tuple[str, list[Origin]]:
    """Return the text without marks, and the origin of each of its lines."""
    origins, origin = [], fallback
    for line in text.split("\n"):
        if found := MARK.search(line):
            origin = (_files[found[1]], int(found[2]))
        origins.append(origin)
    return MARK.sub("", text), origins
