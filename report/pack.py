"""Zip files made from a build that has just succeeded."""

import io
import re
import time
import zipfile
from collections.abc import Mapping
from pathlib import Path

from report import files, project
from report.build import Built
from report.progress import Progress
from report.project import CONFIG, Folder
from report.run import records
from report.typeset.workspace import Workspace

LARGEST_DATA_FILE = 20_000_000

_LATEXMKRC = """\
# Compile with XeLaTeX, whichever compiler is asked for.
$pdf_mode = 5;
$pdflatex = 'xelatex %O %S';
# The report's date, for \\today.
$ENV{{'SOURCE_DATE_EPOCH'}} = {epoch};
$ENV{{'FORCE_SOURCE_DATE'}} = 1;
"""


def to_hand_in(folder: Folder, built: Built, progress: Progress) -> Path:
    """The PDF, with the code, templates and data from which it can be built again."""
    assert built.document
    loaded, root = project.load(folder), folder.root
    paths = [root / name for name in (CONFIG, "matplotlibrc", "pyproject.toml", "data/README.md")]
    paths += [
        path for name in ("experiments", "templates", "cls") for path in files.walk(root / name)
    ]
    paths += built.document.inputs
    packed, left_out = set(paths), dict[str, None]()
    for record in filter(None, (records.load(folder.results / n) for n in loaded.experiments)):
        paths += [root / key for key in record.keys("code")]
        # Only data/: a file that a script reads from elsewhere may be a key or a password.
        for key in record.keys("file"):
            if (path := root / key).is_file() and path not in packed:
                if key.startswith("data/") and path.stat().st_size <= LARGEST_DATA_FILE:
                    paths.append(path)
                elif not key.startswith("build/"):
                    left_out[key] = None
    if left_out:
        names = ", ".join([*left_out][:5] + ["..."] * (len(left_out) > 5))
        progress.note(
            f"read by experiments but left out, being outside data/ or over 20 MB: {names}"
        )
    inside = [p for p in paths if p.is_relative_to(root) and not p.is_relative_to(folder.build)]
    members = {
        folder.shown(path): path.read_bytes()
        for path in inside
        if path.is_file() and not any(map(files.LITTER.search, path.relative_to(root).parts))
    }
    config = loaded.config
    parts = (config.student.id, config.student.name, config.report.title)
    words = [re.sub(r'[\x00-\x1f\\/:*?"<>|]', "-", part).strip(" .") for part in parts]
    name = "_".join(filter(None, words)).encode()[:180].decode(errors="ignore") or "report"
    return _write(folder, f"{name}.zip", {"report.pdf": folder.pdf.read_bytes()} | members)


def for_overleaf(folder: Folder, built: Built, progress: Progress) -> Path:
    """The LaTeX that the document really reads, with nothing of Python left in it."""
    workspace = Workspace(folder)
    state = workspace.state
    # TeX lists neither what BibTeX reads nor the fonts; those are named in the text.
    text = "".join(workspace.read(n) for n in state.used if n.endswith((".tex", ".cls", ".sty")))
    text += workspace.read("report.blg")
    named = [
        name
        for name in state.sources
        if name.lower().endswith((".bib", ".bst", ".ist", ".ttf", ".otf", ".ttc"))
        and Path(name).stem.partition("-")[0] in text
    ]
    members = {name: (folder.tex / name).read_bytes() for name in (*state.used, *named)}
    members["latexmkrc"] = _LATEXMKRC.format(epoch=state.epoch).encode()
    return _write(folder, "overleaf.zip", members)


def _write(folder: Folder, name: str, members: Mapping[str, bytes]) -> Path:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member, data in sorted(members.items()):
            entry = zipfile.ZipInfo(member, time.localtime()[:6])
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    made = folder.cache / "archives.json"  # so that clean can tell them from the user's own
    files.save_cache(made, sorted({*files.load_cache(made, list[str]), name}))
    files.write_atomically(folder.build / name, buffer.getvalue())
    return folder.build / name
