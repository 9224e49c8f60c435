"""How XeLaTeX is started, and how the main file is cut in two for it."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from report.diagnostics import refuse
from report.processes import Group
from report.render.document import BEGIN_DOCUMENT

HEAD = "report-head.tex"
DRIVER = Path(__file__).with_name("report-driver.tex")


@dataclass(frozen=True)
class Split:
    """report.tex before and after ``\\begin{document}``, each line at its own number."""

    preamble: str  # empty where the file cannot be cut
    body: str

    @classmethod
    def of(cls, main: str) -> "Split":
        begin = BEGIN_DOCUMENT.search(main)
        before = re.sub(r"\\[\\{}%]|%.*", "", main[: begin.start()]) if begin else ""
        nested = before.count("{") != before.count("}") or "\\begin{filecontents" in before
        if not begin or nested or len(BEGIN_DOCUMENT.findall(main)) > 1:
            return cls("", main)
        preamble = main[: begin.end()].removesuffix(r"\begin{document}")
        return cls(preamble, padding(preamble) + r"\ignorespaces " + main[begin.end() :])


def padding(text: str) -> str:
    return "%\n" * text.count("\n")


def program(name: str) -> str:
    if found := shutil.which(name):
        return found
    from report.doctor import install_hint

    raise refuse(f"{name} is not installed, or not on PATH", install_hint())


def environment(epoch: int) -> dict[str, str]:
    return dict(os.environ) | {
        "SOURCE_DATE_EPOCH": str(epoch),
        "FORCE_SOURCE_DATE": "1",
        "buf_size": "5000000",  # a loop may put all that it makes on one line
        "max_print_line": "10000",
        "error_line": "254",
        "half_error_line": "200",
    }


class Run:
    """One XeLaTeX process that reads from build/tex and writes only into a scratch folder."""

    def __init__(self, sources: Path, scratch: Path, head: str, epoch: int, *options: str) -> None:
        self.scratch = scratch
        # Relative and ASCII: TeX mistakes many characters that a full path may hold.
        self.prefix = Path(os.path.relpath(scratch, sources)).as_posix() + "/"
        (scratch / HEAD).write_bytes(head.encode())
        shutil.copyfile(DRIVER, scratch / DRIVER.name)
        command = [
            program("xelatex"),
            *("-interaction=batchmode", "-no-shell-escape", "-file-line-error", "-recorder"),
            *("-progname=xelatex", "-jobname=report", f"-output-directory={self.prefix[:-1]}"),
            *options,
            self.prefix + HEAD,
        ]
        # TeX looks in its output folder by itself, but only for names that have their suffix.
        search = {"TEXINPUTS": self.prefix + os.pathsep + os.getenv("TEXINPUTS", "")}
        self.group = Group()
        with (scratch / "stderr").open("wb") as stderr:
            self.process = self.group.spawn(
                command,
                cwd=sources,
                env=environment(epoch) | search,
                stdin=subprocess.PIPE,
                stderr=stderr,
            )

    def recorded(self, kind: str) -> list[str]:
        """List the files that it has opened so far, for INPUT or for OUTPUT."""
        try:
            lines = "".join(os.fsdecode(path.read_bytes()) for path in self.scratch.glob("*.fls"))
        except FileNotFoundError:  # TeX renames the list once, as it starts
            return self.recorded(kind)
        found = re.findall(rf"(?m)^{kind} (?:\./)?(.*?)\r?$", lines.replace("\\", "/"))
        return list(dict.fromkeys(found))
