"""The preamble, compiled once into a format that later passes start from."""

import gzip
import itertools
import os
import re
import struct
import subprocess
import threading
import zlib
from pathlib import Path

import msgspec

from report import files
from report.project import Folder
from report.stamp import Signature, signature, tex_environment, unchanged
from report.typeset import xelatex
from report.typeset.workspace import Workspace, read_log


class Format(msgspec.Struct, frozen=True):
    path: Path
    inputs: list[str]  # what the preamble read, which a pass from the format does not read again


class _Made(msgspec.Struct):
    key: str = ""
    file: str = ""  # empty if this preamble cannot be taken
    sources: dict[str, str] = {}
    system: dict[str, Signature] = {}


class Formats:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder.cache / "formats"
        self._store = self._folder / "made.json"
        self._making: tuple[str, xelatex.Run, threading.Thread] | None = None

    def _current(self, preamble: str, workspace: Workspace) -> tuple[str, _Made | None]:
        state = workspace.state
        # A preamble may ask whether a file exists, and may keep today's date.
        facts = (preamble, state.own_files, state.epoch, state.toolkit, tex_environment())
        key = files.digest_bytes(ascii(facts).encode())
        made = files.load_cache(self._store, _Made)
        holds = (
            made.key == key
            and all(state.sources.get(name) == digest for name, digest in made.sources.items())
            and unchanged(made.system)
        )
        return key, made if holds else None

    def ready(self, preamble: str, workspace: Workspace) -> Format | None:
        made = self._current(preamble, workspace)[1]
        if not made or not made.file:
            return None
        path = self._folder / made.file
        return Format(path, [*made.sources, *(name for name in made.system if name != str(path))])

    def prepare(self, preamble: str, workspace: Workspace, timeout: float) -> None:
        """Start making the format in the background, unless it is there or under way."""
        key, made = self._current(preamble, workspace)
        if made or not preamble or (self._making and self._making[0] == key):
            return
        self.close()
        scratch = files.empty_folder(self._folder / "scratch")
        head = rf"\input{{{xelatex.DRIVER.name}}}\ReportNoteFonts {preamble}\ReportDump" + "\n"
        sources = dict(workspace.state.sources)
        run = xelatex.Run(workspace.path, scratch, head, workspace.state.epoch, "-ini", "&xelatex")
        thread = threading.Thread(target=self._finish, args=(run, key, sources, timeout))
        self._making = (key, run, thread)
        thread.start()

    def _finish(self, run: xelatex.Run, key: str, sources: dict[str, str], timeout: float) -> None:
        try:
            run.process.communicate(timeout=timeout)
            if run.process.returncode not in (0, 1):
                return
            inputs = [name for name in run.recorded("INPUT") if not name.startswith(run.prefix)]
            elsewhere = [xelatex.program("xelatex"), *filter(os.path.isabs, inputs)]
            made = _Made(key, "", {name: sources[name] for name in inputs if name in sources})
            unknown = {*inputs} - {*elsewhere} - sources.keys()
            if not unknown and (data := _usable_format(run)):
                made.file = f"{os.urandom(4).hex()}.fmt"
                files.write_atomically(self._folder / made.file, data)
                elsewhere.append(str(self._folder / made.file))
            made.system = {path: signature(path) for path in elsewhere}
            files.save_cache(self._store, made)
            for path in [*self._folder.glob("*.fmt"), run.scratch / "report.fmt"]:
                if path.name != made.file:
                    path.unlink(missing_ok=True)
        except (subprocess.TimeoutExpired, OSError):
            run.group.kill()  # the plain pass will meet the same trouble, and report it

    def busy(self) -> bool:
        return bool(self._making and self._making[2].is_alive())

    def reject(self) -> None:
        """Remember that the present preamble does not work from a format."""
        made = files.load_cache(self._store, _Made)
        files.save_cache(self._store, msgspec.structs.replace(made, file=""))

    def discard(self) -> None:
        self._store.unlink(missing_ok=True)

    def wait(self) -> None:
        if self._making:
            self._making[2].join()
        self.close()

    def close(self) -> None:
        if self._making:
            _, run, thread = self._making
            run.group.kill()
            thread.join()
            run.group.close()
            self._making = None


def _usable_format(run: xelatex.Run) -> bytes | None:
    """Return the dumped format, or None if the preamble did something that a format loses."""
    log, dumped, listing = read_log(run.scratch / "report.log").partition("Beginning to dump")
    writes = {Path(name).name for name in run.recorded("OUTPUT")} - {"report.log", "report.fmt"}
    if (
        not dumped
        or writes
        or "report-dumpable" not in log
        or re.search(r"(?m)^(!|\S.*:\d+:) ", log)
    ):
        return None
    counts = re.search(r"(\d+) strings of total length (\d+)", listing)
    fonts = re.findall(r"(?m)^\\font.*?=(.*)\n.*Can't \\dump", listing)
    try:
        # Left unpacked, it loads in half the time.
        data = bytearray(gzip.decompress((run.scratch / "report.fmt").read_bytes()))
        return _forget_fonts(data, int(counts[1]), int(counts[2]), set(fonts)) if counts else None
    except (OSError, EOFError, ValueError, struct.error, zlib.error):
        return None


def _forget_fonts(data: bytearray, strings: int, length: int, fonts: set[str]) -> bytes | None:
    """Rename the OpenType fonts in the format's string pool.

    They are dumped without their glyphs. Asked for a font by a name that it knows, XeTeX would
    use that empty shell; under another name the shell is never found, and the font loads afresh.
    """
    table = data.index(struct.pack(">ii", length, strings)) + 8
    count = strings + 1 - 0x10000  # single characters are not stored
    pool = table + 4 * count
    names = {font.replace('"', "").encode("utf-16-be") for font in fonts}
    sizes, renamed = {len(name) // 2 for name in names}, set()
    for start, end in itertools.pairwise(struct.unpack_from(f">{count}i", data, table)):
        if (
            end - start in sizes
            and (name := bytes(data[pool + 2 * start : pool + 2 * end])) in names
        ):
            data[pool + 2 * start : pool + 2 * start + 2] = "?".encode("utf-16-be")
            renamed.add(name)
    return bytes(data) if renamed == names else None
