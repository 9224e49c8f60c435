"""A tiny report folder on disk, the real command, and the real PDF."""

import os
import re
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pypdfium2

BIB = "@book{k,\n  author = {Knuth, D.},\n  title = {Art},\n  publisher = {AW},\n  year = 1968\n}\n"
COMMAND = [sys.executable, "-P", "-m", "report"]


def pdf_pages(path):
    document = pypdfium2.PdfDocument(Path(path).read_bytes())
    return [page.get_textpage().get_text_bounded() for page in document]


def pdf_pixels(path):
    document = pypdfium2.PdfDocument(Path(path).read_bytes())
    return [bytes(page.render(scale=1.5).buffer) for page in document]


def squeezed(text):
    """Drop white space, where line breaks and TeX's glue make it arbitrary."""
    return re.sub(r"\s+", "", text)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def plain_latexmk(folder, *options):
    command = ["latexmk", *options, "-interaction=nonstopmode", "report.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]
    return Path(folder, "report.pdf")


def examples(page):
    """Return the code blocks of a page of the manual that are marked with a file's name."""
    text = (Path(__file__).parent.parent / "docs" / page).read_text("utf-8")
    return re.findall(r'(?ms)^```\w+ title="(.*?)"\n(.*?)^```', text)


def example(page, name):
    return dict(examples(page))[name]


@dataclass
class Outcome:
    status: int
    output: str

    @property
    def ran(self):
        """Map each experiment that was run to the reason given."""
        return dict(re.findall(r"(?m)^run  (.*?): (.*)$", self.output))

    @property
    def errors(self):
        return re.findall(r"(?m)^(?:\S.* )?error: .*$", self.output)

    def error_at(self, place):
        """Return the one error at FILE:LINE, with its quoted line and hints."""
        found = re.findall(rf"(?m)^{re.escape(place)}: error: .*(?:\n .*)*", self.output)
        assert len(found) == 1, self.output
        return found[0]


class Lab:
    def __init__(self, root):
        self.root = root
        self.pdf = root / "build" / "report.pdf"
        if not (root / "report.toml").exists():
            self.write("report.toml", "[report]\ndate = 2025-03-25\n")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path.write_bytes(content)
        return path

    def replace(self, name, old, new):
        path = self.root / name
        assert old.encode() in path.read_bytes()
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))

    def experiment(self, name, code):
        """Write a script. Line 1 imports report, so the code given starts on line 2."""
        self.write(f"experiments/{name}.py", "import report\n" + textwrap.dedent(code).lstrip("\n"))

    def document(self, body, preamble="", kind="article"):
        """Write report.tex. The preamble is on line 2 and the body starts on line 4."""
        body = textwrap.dedent(body).strip("\n")
        lines = [rf"\documentclass{{{kind}}}", preamble, r"\begin{document}", body]
        self.write("templates/report.tex", "\n".join([*lines, "\\end{document}\n"]).encode())

    def at_startup(self, code):
        """Return an environment in which each Python process runs ``code`` first."""
        return {"PYTHONPATH": str(self.write("../startup/sitecustomize.py", code).parent.resolve())}

    def start(self, *arguments, env=None, **options):
        return subprocess.Popen(
            [*COMMAND, *arguments],
            cwd=self.root,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {}),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
            | options,
        )

    def run(self, *arguments, status=0, **options):
        with self.start(*arguments, **options) as process:
            try:
                output, _ = process.communicate(timeout=240)
            finally:
                process.kill()
        assert process.returncode == status, output
        assert "Traceback (most recent" not in output, output
        return Outcome(process.returncode, output)

    def build(self, *arguments, **options):
        return self.run("build", *arguments, **options)

    def fail(self, *arguments, **options):
        return self.run("build", *arguments, status=1, **options)

    def text(self):
        return " ".join(" ".join(pdf_pages(self.pdf)).split())

    def processes(self):
        """List the live processes that work in this folder."""
        found = []
        for process in psutil.process_iter(["cwd", "status"]):
            inside = Path(process.info["cwd"] or "/").is_relative_to(self.root)
            if inside and process.info["status"] != psutil.STATUS_ZOMBIE:
                found.append(process)
        return found
