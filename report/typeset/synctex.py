"""Rewrite SyncTeX's data so that it names the templates and not build/tex."""

import functools
import gzip
import os
import re

from report.project import Folder
from report.render.document import MAIN, Document
from report.typeset.xelatex import HEAD

_INPUT = re.compile(rb"(?m)^Input:(\d+):(.*?)\r?\n")
_LINK = re.compile(rb"(\n[\[(vhxkg$r]\d+,\d+)")


def remap(data: bytes, folder: Folder, document: Document) -> bytes:
    """Return a .synctex.gz in which every record points at the line that the user wrote."""
    rendered: dict[bytes, list[tuple[str, int]]] = {}
    tags: dict[str, int] = {}
    kept, root = {}, str(folder.root)
    for tag, raw in _INPUT.findall(data):
        path = os.path.normpath(os.path.join(folder.tex, os.fsdecode(raw)))
        if path.startswith(str(folder.cache)) and os.path.basename(path) in (MAIN, HEAD):
            name = MAIN
        else:
            name = path.removeprefix(os.path.join(folder.tex, "")).replace(os.sep, "/")
        if name in document.origins:
            rendered[tag] = document.origins[name]
        kept[tag] = str(document.copied.get(name, path))

    @functools.cache
    def relink(link: bytes) -> bytes:
        tag, line = link[2:].split(b",")
        file, number = kept.get(tag, ""), int(line)
        if origins := rendered.get(tag):
            source, at = origins[min(max(number, 1), len(origins)) - 1]
            if source:
                file, number = os.path.join(root, os.path.normpath(source)), at
        return b"%b%d,%d" % (link[:2], tags.setdefault(file, len(tags) + 1), number)

    first, _, rest = _INPUT.sub(b"", data).partition(b"\n")
    pieces = _LINK.split(rest)
    pieces[1::2] = map(relink, pieces[1::2])
    inputs = [b"Input:%d:%b\n" % (tag, os.fsencode(file)) for file, tag in tags.items()]
    return gzip.compress(b"".join([first, b"\n", *inputs, *pieces]), compresslevel=1, mtime=0)
