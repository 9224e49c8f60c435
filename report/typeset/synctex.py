"""Rewrite SyncTeX's data so that it names the templates and not build/tex."""

import functools
import gzip
import os
import re

from report.project import Folder
from report.render.document import MAIN, Document
from report.typeset.xelatex import HEAD

_INPUT = re.compile(rb"\nInput:(\d+):([^\r\n]*)\r?")
_LINK = re.compile(rb"(\n[\[(vhxkg$r]\d+,\d+)")


def input_names(data: bytes, folder: Folder) -> dict[bytes, str]:
    """Map each tag to its file: a name in build/tex, or a full path."""
    names = {}
    for tag, raw in _INPUT.findall(data):
        path = os.path.normpath(os.path.join(folder.tex, os.fsdecode(raw)))
        if path.startswith(str(folder.cache)) and os.path.basename(path) in (MAIN, HEAD):
            names[tag] = MAIN
        else:
            names[tag] = path.removeprefix(os.path.join(folder.tex, "")).replace(os.sep, "/")
    return names


def remap(data: bytes, folder: Folder, document: Document) -> bytes:
    """Return a .synctex.gz in which every record points at the line that the user wrote."""
    names, root = input_names(data, folder), str(folder.root)
    kept = {tag: str(document.copied.get(name, folder.tex / name)) for tag, name in names.items()}
    tags: dict[str, int] = {}

    @functools.cache
    def relink(link: bytes) -> bytes:
        tag, line = link[2:].split(b",")
        file, number = kept.get(tag, ""), int(line)
        if origins := document.origins.get(names.get(tag, "")):
            source, at = origins[min(max(number, 1), len(origins)) - 1]
            if source:
                file, number = os.path.join(root, os.path.normpath(source)), at
        return b"%b%d,%d" % (link[:2], tags.setdefault(file, len(tags) + 1), number)

    first, _, rest = _INPUT.sub(b"", data).partition(b"\n")
    pieces = _LINK.split(rest)
    pieces[1::2] = map(relink, pieces[1::2])
    inputs = [b"Input:%d:%b\n" % (tag, os.fsencode(file)) for file, tag in tags.items()]
    return gzip.compress(b"".join([first, b"\n", *inputs, *pieces]), compresslevel=1, mtime=0)
