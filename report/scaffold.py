"""``report new``: a report folder that builds at once, on this machine and on any other."""

import base64
import csv
import hashlib
import io
import os
import re
import zipfile
from collections.abc import Iterable
from importlib.metadata import Distribution, distribution
from pathlib import Path

from report.diagnostics import refuse, suggest
from report.files import files_in
from report.resources import PACKAGE, resource

DISTRIBUTION = "seu-ai-report"
EXAMPLES = ("svm",)  # each is also the name of the extra that lists its libraries

# What makes a folder one report or another; the rest of the starter suits any.
_CONTENT = ("report.toml", "data", "experiments", "templates")
_TOOLING = (".gitattributes", ".github", ".gitignore", "Makefile", "pyproject.toml")

Files = dict[str, bytes]


def create(directory: Path, example: str | None = None) -> list[Path]:
    """Write the folder and return its files. If any is in the way, write nothing."""
    if example is not None and example not in EXAMPLES:
        raise refuse(f'there is no example "{example}"', *suggest(example, EXAMPLES))
    if example and not resource("report.toml").exists():
        raise refuse(
            "this copy of the toolkit came from a report folder, and holds no example",
            "install the toolkit from its repository",
        )
    toolkit = distribution(DISTRIBUTION)
    files = _read(resource("" if example else "starter"), _CONTENT)
    files |= _read(resource("starter"), _TOOLING)
    files |= _read(resource(""), ["bootstrap.py"])
    files[".toolkit/requirements.txt"] = resource("requirements.txt").read_bytes()
    stem = f"{DISTRIBUTION.replace('-', '_')}-{toolkit.version}"
    files[f".toolkit/{stem}-py3-none-any.whl"] = _wheel(toolkit, stem)
    if example:
        files["pyproject.toml"] = _add_libraries(files["pyproject.toml"], toolkit, example)
    _refuse_clashes(directory, files)
    return _write(directory, files)


def _read(root: Path, names: Iterable[str]) -> Files:
    files: Files = {}
    for name in names:
        if (root / name).is_dir():
            files |= {f"{name}/{n}": path.read_bytes() for n, path in files_in(root / name).items()}
        else:
            files[name] = (root / name).read_bytes()
    return files


def _add_libraries(pyproject: bytes, toolkit: Distribution, extra: str) -> bytes:
    pattern = re.compile(rf"""([\w.-]+).*extra == ['"]{extra}['"]""")
    names = [found[1] for line in toolkit.requires or [] if (found := pattern.match(line))]
    added = "".join(f'    "{name}",\n' for name in names if f'"{name}"'.encode() not in pyproject)
    start, bracket, end = pyproject.rpartition(b"]")
    return start + added.encode() + bracket + end


def _wheel(toolkit: Distribution, stem: str) -> bytes:
    """Pack the running toolkit, without the example, as a wheel for the new folder to keep.

    The toolkit is not on PyPI, and the place it was installed from may be a local path, a
    private repository or a URL that holds a password. A copy works anywhere and reveals none.
    """
    code = [path.name for path in PACKAGE.iterdir() if path.name not in ("_bundled", "__pycache__")]
    bundled = ["bootstrap.py", "cls", "requirements.txt"]
    bundled += [f"starter/{name}" for name in (*_CONTENT, *_TOOLING)]
    files = {f"report/{name}": data for name, data in _read(PACKAGE, code).items()}
    files |= {f"report/_bundled/{n}": data for n, data in _read(resource(""), bundled).items()}
    info = f"{stem}.dist-info"
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        if text := toolkit.read_text(name):
            files[f"{info}/{name}"] = text.encode()

    record = io.StringIO()
    rows = [(name, _record_digest(data), len(data)) for name, data in files.items()]
    csv.writer(record, lineterminator="\n").writerows([*sorted(rows), (f"{info}/RECORD", "", "")])
    files[f"{info}/RECORD"] = record.getvalue().encode()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)  # has no date, so the same toolkit gives the same bytes
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _record_digest(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _refuse_clashes(directory: Path, files: Files) -> None:
    paths = [directory / name for name in files]
    folders = {folder for path in paths for folder in path.parents}
    clashes = [path for path in paths if os.path.lexists(path)]
    clashes += [folder for folder in folders if os.path.lexists(folder) and not folder.is_dir()]
    if clashes:
        raise refuse(
            f"nothing was written, because these exist: {', '.join(sorted(map(str, clashes)))}",
            "choose a new folder, and move your own files into it afterwards",
        )


def _write(directory: Path, files: Files) -> list[Path]:
    written = []
    try:
        for name, data in sorted(files.items()):
            path = directory / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                written.append(path)
                file.write(data)
    except OSError as error:
        for path in written:  # or a second try would be refused
            path.unlink()
        raise refuse(f"cannot write {error.filename or directory}: {error.strerror}") from error
    return written
