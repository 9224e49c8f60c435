"""Find the files that a template names, and give those outside templates/ a place in build/tex."""

import os
import re
from pathlib import Path

from report import files
from report.diagnostics import refuse
from report.project import Folder
from report.render.document import Document
from report.render.markup import Latex, as_text

_SUFFIXES = ("", ".pdf", ".png", ".jpg", ".jpeg", ".bib")


class Finder:
    def __init__(self, folder: Folder, document: Document) -> None:
        self.folder, self.document = folder, document
        self.prefixes = [""]

    def note_folders(self, argument: Latex) -> Latex:
        """Take note of a \\graphicspath."""
        self.prefixes = ["", *re.findall(r"\{(.*?)\}", as_text(argument))]
        return argument

    def bring_in(self, argument: Latex) -> Latex:
        """Return the name under which TeX finds a picture, a listing or a bibliography."""
        name = as_text(argument).strip()
        if any(p + name + s in self.document.copied for p in self.prefixes for s in _SUFFIXES):
            return argument
        found = (self.locate(prefix + name, _SUFFIXES) for prefix in self.prefixes)
        if not (path := next(filter(None, found), None)):
            if "," in name:  # several bibliographies
                return Latex(",".join(self.bring_in(Latex(part)) for part in name.split(",")))
            wanted = self.folder.root / name
            for other in wanted.parent.glob("*"):  # Windows would have found it
                if (
                    wanted.name.lower() in (other.name.lower(), other.stem.lower())
                    and other.is_file()
                ):
                    hint = f'did you mean "{self.folder.shown(other)}"?'
                    raise refuse(f'there is no file "{name}"', hint)
            return argument
        if path.is_relative_to(self.folder.build):
            raise refuse("files in build/ may be out of date", "name a figure as EXPERIMENT/FIGURE")
        inside = self.name_for(path)
        self.document.copied[inside] = path
        return Latex(inside if name.endswith(path.suffix) else inside.removesuffix(path.suffix))

    def locate(self, name: str, suffixes: tuple[str, ...]) -> Path | None:
        """Look where the author may have started from: templates/, or the report folder."""
        if not name or re.search(r"[\\#\n]", name):
            return None
        for start in (self.folder.templates, self.folder.root):
            for suffix in suffixes:
                path = Path(os.path.normpath(start / (name + suffix)))
                if not os.path.isdir(path):
                    self.document.inputs.add(path)
                if os.path.isfile(path):
                    return path
        return None

    def name_for(self, path: Path) -> str:
        if path.is_relative_to(self.folder.templates):
            return path.relative_to(self.folder.templates).as_posix()
        if path.is_relative_to(self.folder.root):
            return f"outside/{self.folder.shown(path)}"
        # Not its real path, which would travel with the Overleaf zip.
        return f"outside/{files.digest_bytes(os.fsencode(path.parent))[:6]}/{path.name}"
