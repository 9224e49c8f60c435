"""Read what BibTeX and Biber say, and point it at the .bib file."""

import re
from collections.abc import Iterator

from report.diagnostics import Diagnostic, suggest
from report.render.document import MAIN
from report.typeset.places import Place, Places

NO_ENTRY = "there is no bibliography entry"
_ENTRY = re.compile(r"@\w+\s*[{(]\s*([^,\s]+)\s*,|\\bibitem(?:\[.*?\])?\{(.*?)\}")
_COMMA = "a comma or a closing brace may be missing on this line or the one above"


def keys(places: Places) -> list[str]:
    return [key for _, key in places.matches(_ENTRY, places.bibliographies() + places.read)]


def _entries(key: str, places: Places) -> list[Place]:
    return [at for at, name in places.matches(_ENTRY, places.bibliographies()) if name == key]


def source_of(file: str | None, line: int, places: Places) -> Place | None:
    """Trace a line of the generated .bbl file to its entry."""
    if not file or not file.endswith(".bbl"):
        return None
    text = (places.folder.tex / file).read_text("utf-8", "replace").split("\n")[:line]
    before = re.findall(r"\\(?:entry|bibitem(?:\[.*?\])?)\{(.*?)\}", "\n".join(text), re.DOTALL)
    return next(iter(_entries(before[-1], places)), None) if before else None


def read(blg: str, places: Places) -> Iterator[Diagnostic]:
    bibs = places.bibliographies()
    for message, line, file in re.findall(r"(.*?)\n?---line (\d+) of file (.*\.bib)", blg):
        if file in bibs:
            hint = "give each entry its own key" if "Repeated" in message else _COMMA
            yield places.diagnostic(f"BibTeX: {message}", (file, int(line)), hint)
    current = bibs[0] if bibs else MAIN
    for level, text in re.findall(r"> (INFO|WARN|ERROR) - (.*)", blg):
        if found := re.match(r"Found BibTeX data source '(?:\./)?(.*)'", text):
            current = found[1] if found[1] in bibs else current
        elif level == "ERROR" and (found := re.search(r", line (\d+), (.*)", text)):
            yield places.diagnostic(f"Biber: {found[2]}", (current, int(found[1])), _COMMA)
        elif found := re.match(r"Duplicate entry key:? '(.*?)'", text):
            place = (_entries(found[1], places) or [(current, 0)])[-1]
            yield places.diagnostic(f'Biber: repeated entry "{found[1]}"', place)
    absent = r"couldn't open (?:database|style) file (.*)|ERROR - Cannot find '(.*?)'"
    for name in (bibtex or biber for bibtex, biber in re.findall(absent, blg)):
        place = places.find(f"{{{name.rpartition('.')[0]}") or (MAIN, 0)
        hints = suggest(name, bibs) if name.endswith(".bib") else ()
        yield places.diagnostic(f'there is no file "{name}"', place, *hints)
    for key in re.findall(r"didn't find a database entry for [\"'](.*?)[\"']", blg):
        if cited := places.find(key):
            message = f'{NO_ENTRY} "{key}"'
            yield places.diagnostic(message, cited, *suggest(key, keys(places)))
