"""The ways of making the SVM report that are compared. Each has its own copy of the lab."""

import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pypdfium2

ROOT = Path(__file__).resolve().parent.parent
REPORT = str(Path(sys.executable).with_name("report"))
LATEXMK = ["latexmk", "-xelatex", "-interaction=nonstopmode", "report.tex"]
EDITED = "linear"  # the experiment that is changed
ENVIRONMENT = os.environ | {"MPLBACKEND": "agg", "QUARTO_PYTHON": sys.executable}


def call(folder: Path, *command: str) -> None:
    done = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, capture_output=True, stdin=subprocess.DEVNULL
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{(done.stdout + done.stderr).decode()[-3000:]}")


def substitute(path: Path, pattern: str, new: str) -> None:
    text, count = re.subn(pattern, lambda _: new, path.read_text("utf-8"))
    assert count, f"{path} has no {pattern}"
    path.write_text(text, "utf-8")


def copy_lab(target: Path) -> None:
    """Copy the lab, with one sentence and one result that the benchmark can change and find."""
    for name in ("cls", "data", "experiments", "templates"):
        shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "report.toml", target)
    with (target / f"experiments/{EDITED}.py").open("a", encoding="utf-8") as script:
        script.write("    report.record(edition=100)\n")
    with (target / "templates/sections/aims.tex").open("a", encoding="utf-8") as section:
        section.write(f"\nSentence100 Result\\VAR{{results.{EDITED}.edition}}\n")


class Contestant:
    name: str
    text = "sections/aims.tex"
    pdf = "report.pdf"

    def __init__(self, folder: Path, export: Path | None) -> None:
        self.folder = folder
        copy_lab(folder)
        self.scripts = sorted(path.stem for path in folder.glob("experiments/[!_]*.py"))
        if export:
            with zipfile.ZipFile(export) as archive:
                archive.extractall(folder)
        self.set_up()
        self._own = set(folder.rglob("*"))

    def set_up(self) -> None:
        """Turn the exported LaTeX into this contestant's document."""

    def clean(self) -> None:
        for path in sorted(set(self.folder.rglob("*")) - self._own, reverse=True):
            path.rmdir() if path.is_dir() else path.unlink()

    def edit_sentence(self, n: int) -> None:
        substitute(self.folder / self.text, r"Sentence\d+", f"Sentence{n}")

    def edit_experiment(self, n: int) -> None:
        substitute(self.folder / f"experiments/{EDITED}.py", r"edition=\d+", f"edition={n}")

    def build(self, case: str) -> None:
        raise NotImplementedError

    def shows(self, word: str) -> bool:
        document = pypdfium2.PdfDocument((self.folder / self.pdf).read_bytes())
        pages = [page.get_textpage().get_text_bounded() for page in document]
        text = "".join(pages)
        return word in pages[0] and "VAPNIK" in text and "??" not in text and len(pages) > 15


class Ours(Contestant):
    name = "report build"
    text = "templates/sections/aims.tex"
    pdf = "build/report.pdf"

    def build(self, case: str) -> None:
        call(self.folder, REPORT, "build")


class Watching(Ours):
    """Timed from the save until the new PDF is in place."""

    name = "report watch"

    def start(self) -> None:
        self.process = subprocess.Popen(
            [REPORT, "watch"], cwd=self.folder, env=ENVIRONMENT, stdout=subprocess.PIPE
        )
        self.rest()

    def rest(self) -> None:
        """Wait as a writer does between two saves, so that its work does not slow the next run."""
        assert self.process.stdout
        next(line for line in self.process.stdout if line.startswith(b"watching"))
        time.sleep(3)
        self._shown = (self.folder / self.pdf).stat().st_mtime_ns

    def build(self, case: str) -> None:
        deadline = time.monotonic() + 120
        while (self.folder / self.pdf).stat().st_mtime_ns == self._shown:
            assert time.monotonic() < deadline, "watch made no PDF"
            time.sleep(0.003)


class Baseline(Contestant):
    """By hand, and knowing exactly which scripts need to run."""

    name = "scripts + latexmk"

    def edit_experiment(self, n: int) -> None:
        super().edit_experiment(n)
        substitute(self.folder / self.text, r"Result\d+", f"Result{n}")

    def build(self, case: str) -> None:
        for script in {"cold": self.scripts, "experiment": [EDITED]}.get(case, []):
            call(self.folder, sys.executable, f"experiments/{script}.py")
        call(self.folder, *LATEXMK)


def _running(script: str) -> str:
    """Code for a peer's cell that runs one experiment, and whose text changes when that does."""
    return (
        "import runpy, sys, report.run.session as s\n"
        "sys.path.insert(0, 'experiments'); s.current.cache_clear()\n"
        f"_ = runpy.run_path('experiments/{script}.py', run_name='__main__')\n"
    )


class PythonTeX(Contestant):
    """A session for each experiment, so that they run in parallel and are cached one by one."""

    name = "PythonTeX"

    def set_up(self) -> None:
        blocks = "".join(
            f"\\begin{{pycode}}[{script}]\n"
            "import io, sys; out, sys.stdout = sys.stdout, io.StringIO()\n"
            f"{_running(script)}sys.stdout = out\n{'edition=100' * (script == EDITED)}\n"
            "\\end{pycode}\n"
            for script in self.scripts
        )
        begin = "\\usepackage[pygments=false]{pythontex}\n\\begin{document}\n" + blocks
        substitute(self.folder / "report.tex", r"\\begin\{document\}", begin)
        substitute(self.folder / self.text, r"Result\d+", f"Result\\py[{EDITED}]{{edition}}")
        # The rule from latexmk's own examples.
        (self.folder / "latexmkrc").write_text(
            "$extra_rule_spec{'pythontex'} = ['internal', '', 'run_pythontex', '%Y%R.pytxcode', "
            "'%Ypythontex-files-%R/%R.pytxmcr', '%R', 1];\n"
            "sub run_pythontex { return system('pythontex', '--interpreter', "
            f"'python:{Path(sys.executable).as_posix()}', 'report'); }}\n",
            "utf-8",
        )

    def edit_experiment(self, n: int) -> None:
        super().edit_experiment(n)
        substitute(self.folder / "report.tex", r"edition=\d+", f"edition={n}")

    def build(self, case: str) -> None:
        call(self.folder, *LATEXMK)


class Quarto(Contestant):
    """A cell for each experiment, with the cache on; the text is the same LaTeX."""

    name = "Quarto"

    def set_up(self) -> None:
        main = self.folder / "report.tex"
        preamble, _, body = main.read_text("utf-8").partition("\\begin{document}")
        main.unlink()
        template = preamble.replace("$", "$$") + "\\begin{document}\n$body$\n\\end{document}\n"
        (self.folder / "template.tex").write_text(template, "utf-8")
        cells = "".join(
            f"```{{python}}\n#| output: false\n{_running(script)}```\n\n" for script in self.scripts
        )
        (self.folder / "report.qmd").write_text(
            "---\nexecute: {cache: true, echo: false, daemon: false}\njupyter: python3\n"
            "format:\n  pdf: {template: template.tex, pdf-engine: xelatex, cite-method: natbib}\n"
            f"---\n\n{cells}```{{python}}\n#| output: asis\nedition=100\n"
            'print(f"\\\\def\\\\edition{{{edition}}}")\n```\n\n'
            "```{=latex}\n" + body.replace("\\end{document}", "") + "\n```\n",
            "utf-8",
        )
        substitute(self.folder / self.text, r"Result\d+", "Result\\edition")

    def edit_experiment(self, n: int) -> None:
        super().edit_experiment(n)
        substitute(self.folder / "report.qmd", r"edition=\d+", f"edition={n}")

    def build(self, case: str) -> None:
        call(self.folder, shutil.which("quarto") or "quarto", "render", "report.qmd")
