"""Gather what went wrong in a compilation from all that TeX and its tools said."""

import dataclasses

from report.diagnostics import Diagnostic
from report.project import ENTRY, Folder
from report.render.document import Document
from report.typeset import bibliography, edges
from report.typeset.log import LogReader
from report.typeset.passes import MOST_PASSES, Compiled
from report.typeset.places import Places
from report.typeset.workspace import read_log


def errors(
    folder: Folder, document: Document, compiled: Compiled, timeout: float
) -> list[Diagnostic]:
    last = compiled.last
    places = Places(folder, document, last.inputs)
    found = [error for name in last.inputs for error in document.dormant.get(name, ())]
    from_tex = LogReader(last, places).read()
    if last.timed_out:
        where = next((e for e in from_tex if "Interruption" in e.message), Diagnostic("", ENTRY))
        message = f"TeX was still running after {timeout:g} seconds"
        hint = "look for a command that calls itself, or raise tex_timeout under [build]"
        return [*found, dataclasses.replace(where, message=message, hints=(hint,))]

    if last.complete:
        # One message for each line, however many pages it spoils.
        taken = {(error.file, error.line) for error in from_tex}
        cut = {(error.file, error.line): error for error in edges.cut_off(last.log, places)}
        from_tex += [error for place, error in cut.items() if place not in taken]

    has_bibliography = last.complete and "report.bbl" in last.log
    from_bib = list(
        bibliography.read(read_log(folder.tex / "report.blg") * has_bibliography, places)
    )
    # A broken .bib file loses entries, and to list those would only hide the cause.
    if broken := [error for error in from_bib if bibliography.NO_ENTRY not in error.message]:
        from_tex = [error for error in from_tex if bibliography.NO_ENTRY not in error.message]
        from_bib = broken
    said = {error.message for error in from_tex}
    found += from_tex + [error for error in from_bib if error.message not in said]
    if not found and (reason := _unexplained(compiled)):
        found.append(Diagnostic(reason, ENTRY))
    return found


def _unexplained(compiled: Compiled) -> str | None:
    last = compiled.last
    if "No pages of output" in last.log:
        return "the document has no pages: nothing stands after \\begin{document}"
    if not last.complete or (not last.clean and "in font nullfont" not in last.log):
        return "XeLaTeX failed: " + " ".join((last.stderr or last.log[-300:]).split())
    if compiled.trouble:
        return "latexmk failed: " + " ".join(compiled.trouble.split())[-400:]
    return None if compiled.settled else f"references still move after {MOST_PASSES} passes"
