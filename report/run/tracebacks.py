"""Point a Python exception at the line that the user wrote."""

import dataclasses
import os
import traceback
from pathlib import Path

from report.diagnostics import Diagnostic, ReportError, did_you_mean
from report.project import Folder
from report.run import notebook
from report.run.callers import is_users

_DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "cv2": "opencv-python",
    "PIL": "pillow",
    "yaml": "pyyaml",
    "bs4": "beautifulsoup4",
}


def explain(
    error: BaseException, folder: Folder, script: Path, cells: dict[str, tuple[int, str]]
) -> list[Diagnostic]:
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_users(frame.f_code.co_filename)
    ]
    if isinstance(error, SyntaxError) and error.filename and is_users(error.filename):
        places.append((error.filename, error.lineno or 1))

    def locate(filename: str, line: int) -> Diagnostic:
        if filename not in cells:
            return Diagnostic("", folder.shown(Path(filename)), line)
        number, source = cells[filename]
        quote = "".join(source.split("\n")[line - 1 : line])
        in_file = notebook.line_in_file(script, number, line) or line
        return Diagnostic(
            "", folder.shown(script), in_file, (f"cell {number}, line {line}",), quote
        )

    *callers, here = [locate(*place) for place in places] or [Diagnostic("", folder.shown(script))]
    trail = tuple(dict.fromkeys(f"called from {c.file}:{c.line}" for c in callers[::-1]))[:3]
    if isinstance(error, ReportError):
        found = error.diagnostics
    else:
        found = (Diagnostic(_message(error), hints=_hints(error, folder)),)
    return [
        dataclasses.replace(
            each,
            file=folder.shown(Path(each.file).absolute()),
            hints=(*each.hints, f"read at {here.file}:{here.line}"),
        )
        if each.file
        else dataclasses.replace(here, message=each.message, hints=each.hints + here.hints + trail)
        for each in found
    ]


def _message(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"the experiment stopped with exit({error.code!r})"
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return "the experiment waits for keyboard input, and a build has none"
    text = str(error.msg if isinstance(error, SyntaxError) else error)
    lines = text.strip()[:800].split("\n")[:6]
    return f"{type(error).__name__}: " + "\n    ".join(lines) if text else type(error).__name__


def _hints(error: BaseException, folder: Folder) -> tuple[str, ...]:
    if isinstance(error, ModuleNotFoundError) and error.name:
        name = error.name.partition(".")[0]
        local = (path.stem for path in (folder.root / "experiments").glob("*.py"))
        install = f"install it where the toolkit runs: pip install {_DISTRIBUTIONS.get(name, name)}"
        return did_you_mean(name, local) or (install,)
    if isinstance(error, NameError) and error.name:
        frame = [*traceback.walk_tb(error.__traceback__)][-1][0]
        return did_you_mean(error.name, [*frame.f_locals, *frame.f_globals, *frame.f_builtins])
    if isinstance(error, AttributeError) and error.name:
        return did_you_mean(error.name, dir(error.obj))
    if isinstance(error, FileNotFoundError) and isinstance(error.filename, str | os.PathLike):
        path = Path(error.filename)
        nearby = [*path.parent.glob("*"), *Path("data").glob("*"), *Path("experiments").glob("*")]
        same = [f'did you mean "{each.as_posix()}"?' for each in nearby if each.name == path.name]
        hints = same[:1] or did_you_mean(path.as_posix(), (each.as_posix() for each in nearby))
        return (*hints, "paths start at the report folder, the one with report.toml")
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return ("put the value in report.toml and read it with report.params()",)
    if isinstance(error, SyntaxError) and "utf-8" in str(error).lower():
        return ("save the file as UTF-8",)
    return ()
