"""Put a finished PDF in place in one step, keeping the last good one while drafts are shown."""

import os
import re

from report import files
from report.diagnostics import Diagnostic, ReportError
from report.project import Folder

LOCKED = "the PDF cannot be replaced: it is probably open in a viewer"
_LAST_GOOD = "last-good.pdf"  # empty if there was none


def publish(folder: Folder, pdf: bytes, *, draft: bool) -> None:
    kept = folder.cache / _LAST_GOOD
    if draft and not kept.exists():
        files.write_atomically(kept, folder.pdf.read_bytes() if folder.pdf.exists() else b"")
    _replace(folder, _with_stable_id(pdf))
    if not draft:
        kept.unlink(missing_ok=True)


def shows_draft(folder: Folder) -> bool:
    return (folder.cache / _LAST_GOOD).exists()


def is_free(folder: Folder) -> bool:
    """Tell whether the viewer has let go. Renaming a file to itself fails while it is locked."""
    try:
        folder.pdf.replace(folder.pdf)
    except OSError:
        return False
    return os.access(folder.build, os.W_OK)


def withdraw_draft(folder: Folder) -> None:
    """Put the last good PDF back, so that a draft with errors cannot be handed in."""
    kept = folder.cache / _LAST_GOOD
    if kept.exists():
        if good := kept.read_bytes():
            _replace(folder, good)
        else:
            folder.pdf.unlink(missing_ok=True)
        kept.unlink()


def _replace(folder: Folder, pdf: bytes) -> None:
    try:
        files.write_atomically(folder.pdf, pdf)
    except PermissionError:
        hint = (
            "close it there, or use a viewer that does not lock it, such as SumatraPDF or VS Code"
        )
        raise ReportError(Diagnostic(LOCKED, folder.shown(folder.pdf), hints=(hint,))) from None


def _with_stable_id(pdf: bytes) -> bytes:
    """Derive the file's ID from its content; xdvipdfmx takes it from the scratch folder's name."""
    at = pdf.rfind(b"/ID[")
    if found := re.compile(rb"/ID\[<\w{32}>\s*<\w{32}>\]").match(pdf, max(at, 0)):
        digest = files.digest_bytes(pdf[:at]).encode()
        return pdf[:at] + re.sub(rb"\w{32}", digest, found[0]) + pdf[found.end() :]
    return pdf
