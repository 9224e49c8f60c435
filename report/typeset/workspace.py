"""build/tex: the rendered sources, and what TeX keeps between passes."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from report import files
from report.project import Folder
from report.render.document import Document
from report.stamp import Signature, signature

# Rewritten by every pass, with no bearing on the next.
REPORTS = ("report.log", "report.fls", "report.pdf", "report.synctex", "report.run.xml")


class State(msgspec.Struct):
    toolkit: str = ""
    sources: dict[str, str] = {}  # name -> digest
    own_files: list[str] = []
    used: list[str] = []  # the sources that the last good pass read
    written: list[str] = []  # by the last pass
    tool_inputs: dict[str, Signature] = {}  # what BibTeX and its like read from elsewhere
    epoch: int = 0
    troubled: bool = False  # the last compilation broke off, in TeX or in one of its tools
    # Set while build/report.pdf is the error-free product of these sources: the signatures of
    # the PDF and of every file that TeX read from elsewhere.
    published: dict[str, Signature] = {}
    environment: dict[str, str] = {}


class Workspace:
    def __init__(self, folder: Folder, *, afresh: bool = False) -> None:
        self.path = folder.tex
        self._store = folder.cache / "tex.json"
        self.state = files.load_cache(self._store, State)
        if afresh or self.state.toolkit != files.toolkit_version() or not self.path.is_dir():
            # Without a state, the last build was cut short and may have left half an .aux file.
            self.state = State(files.toolkit_version())
            files.empty_folder(self.path)

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        """Leave no state on disk until the changes are complete."""
        self._store.unlink(missing_ok=True)
        yield
        files.save_cache(self._store, self.state)

    def signatures(self) -> dict[str, Signature]:
        return {
            os.path.relpath(path, self.path).replace(os.sep, "/"): signature(path)
            for parent, _, names in os.walk(self.path)
            for path in (os.path.join(parent, name) for name in names)
        }

    def sync(self, document: Document, digests: files.Digests) -> set[str]:
        """Make the folder hold the document, and return the names that changed."""
        contents = {name: text.encode() for name, text in document.rendered.items()}
        wanted = {name: files.digest_bytes(data) for name, data in contents.items()}
        wanted |= {name: digests.of(path) for name, path in document.copied.items()}
        gone = self.state.sources.keys() - wanted.keys()
        for name in gone:
            (self.path / name).unlink(missing_ok=True)
        changed = {name for name in wanted if digests.of(self.path / name) != wanted[name]}
        for name in changed:
            self.write(
                name, contents[name] if name in contents else document.copied[name].read_bytes()
            )
        self.state.sources, self.state.own_files = wanted, document.own_files
        if any(name.endswith((".bib", ".bst")) for name in gone):
            self.forget_passes()
        return changed | gone

    def write(self, name: str, data: bytes) -> None:
        path = self.path / name
        before = signature(path)
        if path.is_dir():
            files.remove(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        # latexmk takes a file with the same size and the same second for unchanged.
        if before and before[2] == len(data):
            moment = max(time.time_ns(), before[0] + 10**9)
            os.utime(path, ns=(moment, moment))

    def keep(self, name: str, data: bytes) -> bool:
        """Store something that a pass wrote; tell whether the next pass would see a difference."""
        path = self.path / name
        if name not in REPORTS and path.is_file() and path.read_bytes() == data:
            return False
        self.write(name, data)
        return name not in REPORTS

    def forget_passes(self) -> None:
        self.state.written = []
        for name in self.signatures().keys() - self.state.sources.keys():
            (self.path / name).unlink()

    def read(self, name: str) -> str:
        return read_log(self.path / name)


def read_log(path: Path, most: int = 1 << 25) -> str:
    """Read the end of a file that TeX wrote; a loop can make it gigabytes long."""
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - most))
            return file.read().decode(errors="replace").replace("\r\n", "\n")
    except FileNotFoundError:
        return ""
