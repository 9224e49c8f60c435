"""report watch, and SyncTeX."""

import os
import queue
import re
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest
from support import wait_until
from test_same_pdf import assert_same_as_plain_latexmk


class Watch:
    def __init__(self, lab, *arguments, **options):
        self.lab = lab
        self.process = lab.start("watch", *arguments, **options)
        self.lines = queue.Queue()
        threading.Thread(target=lambda: [*map(self.lines.put, self.process.stdout)]).start()

    def until(self, words):
        """Return what it prints up to the end of the build that says these words."""
        output = ""
        while not (words in output and output.endswith("Ctrl-C stops\n")):
            output += self.lines.get(timeout=90)
        return output

    def shows(self, words):
        wait_until(lambda: self.lab.pdf.exists() and words in self.lab.text())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        try:
            self.process.wait(20)
        finally:
            self.process.kill()


def test_it_follows_every_kind_of_input(lab, tmp_path):
    far = tmp_path / "far.txt"
    far.write_text("far1", "utf-8")
    lab.write("experiments/_h.py", "h = 'helper1'")
    lab.experiment("a", f"import numpy, _h\nreport.record(x=[_h.h, open({str(far)!r}).read()])")
    lab.write("templates/macros.tex", r"\def\m{macro1}")
    lab.write("templates/s.tex", r"\section{A}\label{a}text1")
    lab.write("templates/ref.bib", "@misc{k, title = {bib1}}")
    body = r"\VAR{results} \m{} \input{s} ref\ref{a} "
    body += r"\cite{k}\bibliographystyle{plain}\bibliography{ref}"
    lab.document(body, r"\input{macros}")
    with Watch(lab) as watch:
        watch.until("is ready")
        assert "watched already" in lab.run("watch", status=1).output

        lab.write("templates/.s.tex.new", r"\section{A}\label{a}text2").replace(
            lab.root / "templates/s.tex"
        )
        watch.shows("text2")
        lab.replace("experiments/_h.py", "helper1", "helper2")
        watch.shows("helper2")
        far.write_text("far2", "utf-8")
        watch.shows("far2")
        lab.experiment("b", "report.record(x='new1')")
        watch.shows("new1")
        lab.replace("templates/macros.tex", "macro1", "macro2")
        watch.shows("macro2")
        lab.replace("templates/ref.bib", "bib1", "bib2")
        watch.shows("bib2")
        lab.replace("templates/s.tex", r"\section{A}", r"\section{B}\section{A}")
        watch.shows("ref2")
        for n in range(30):
            lab.write("templates/s.tex", rf"\section{{B}}\section{{A}}\label{{a}}burst{n}.")
        watch.shows("burst29.")
        assert lab.build().ran == {}  # a build beside the watch
        lab.replace("templates/s.tex", "burst29", "last")
        watch.shows("last")
    assert watch.process.returncode == 0 or sys.platform == "win32"
    wait_until(lambda: not lab.processes(), 5)
    assert_same_as_plain_latexmk(lab, tmp_path / "plain")

    lab.replace("templates/s.tex", "last", "burst29")  # as latexmk last saw it
    lab.build()
    assert "burst29" in lab.text()


def test_it_survives_errors_and_shows_drafts_that_are_not_left_behind(lab):
    lab.write("report.toml", "[oops")
    lab.experiment("a", "report.record(x=1)")
    lab.document(r"good \VAR{results.a.x}")
    with Watch(lab) as watch:
        watch.until("report.toml:1: error")
        lab.write("report.toml", "")
        watch.until("is ready")

        lab.experiment("a", "while True: pass")
        wait_until((lab.root / "build/.cache/run/a/out/output.txt").exists)
        lab.experiment("a", "report.record(x=2)")
        watch.shows("good 2")
        lab.document(r"\def\again{\again}\again")
        wait_until(lambda: "again" in (lab.root / "build/tex/report.tex").read_text("utf-8"))
        lab.document(r"good again")
        watch.shows("good again")

        lab.document(r"draft \ref{nowhere}")
        assert "is a draft" in watch.until('there is no label "nowhere"')
        assert "draft ??" in lab.text()
        lab.run("pack", status=1)
        assert "good again" in lab.text()
        lab.document(r"second draft \VAR{nothing}")
        watch.shows("second draft ??")
    assert "good again" in lab.text() or sys.platform == "win32"


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for xdg-open")
def test_open_starts_the_viewer_and_a_killed_watch_leaves_nothing(lab, tmp_path):
    viewer = tmp_path / "xdg-open"
    viewer.write_text('#!/bin/sh\necho "$1" > "$0.opened"\n', "utf-8")
    viewer.chmod(0o755)
    lab.experiment("a", "import numpy")
    lab.document("x")
    with Watch(lab, "--open", env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}) as watch:
        opened = tmp_path / "xdg-open.opened"
        wait_until(lambda: opened.exists() and opened.read_text("utf-8") == f"{lab.pdf}\n")
        wait_until(lambda: any(process.name() == "xelatex" for process in lab.processes()))
        family = psutil.Process(watch.process.pid).children(recursive=True)
        watch.process.kill()
        wait_until(lambda: not any(p.is_running() and p.status() != "zombie" for p in family), 5)


def test_a_pdf_locked_by_a_viewer_is_explained(lab):
    # Windows refuses to replace an open file; this makes any system do so.
    env = lab.at_startup("""
        import os, sys
        def lock(event, args):
            if event == "os.rename" and str(args[1]).endswith(os.sep + "report.pdf"):
                if os.path.exists("viewer"):
                    raise PermissionError(13, "Access is denied")
        sys.addaudithook(lock)
    """)
    lab.document("first")
    with Watch(lab, env=env) as watch:
        watch.until("is ready")
        viewer = lab.write("viewer", "")
        lab.document("second")
        assert "SumatraPDF" in watch.until("open in a viewer")
        assert "first" in lab.text()
        viewer.unlink()
        watch.shows("second")


def test_synctex_points_to_the_templates_and_back(lab):
    lab.write("templates/sections/节.tex", "% one\n\\newpage\nIn a section.\n\n")
    lab.write("templates/part.tex", "\\newpage\n\n\n\nAn included file.\n\n")
    lab.document(r"""
        \BLOCK{for n in range(20)}
        Line \VAR{n}.\par
        \BLOCK{endfor}
        \newpage
        After the loop.\par
        \input{sections/节}
        \BLOCK{include "part.tex"}
    """, r"\pagestyle{empty}")  # fmt: skip
    lab.build()

    def synctex(*arguments):
        output = subprocess.check_output(["synctex", *arguments], encoding="utf-8")
        return dict(reversed(re.findall(r"(?m)^(\w+):(.*)$", output)))

    places = [("report.tex", 5), ("report.tex", 8), ("sections/节.tex", 3), ("part.tex", 5)]
    for page, (name, line) in enumerate(places, 1):
        source = lab.root / "templates" / name
        spot = synctex("view", "-i", f"{line}:0:{source}", "-o", str(lab.pdf))
        assert int(spot["Page"]) == page
        back = synctex(
            "edit", "-o", f"{page}:{float(spot['h']) + 25}:{float(spot['v']) - 3}:{lab.pdf}"
        )
        assert (source.samefile(back["Input"]), int(back["Line"])) == (True, line)


def test_a_child_process_that_writes_an_input_does_not_keep_it_building(lab):
    child = "subprocess.call([sys.executable, '-I', '-c', \"open('made', 'w').write('1')\"])"
    lab.experiment("a", f"import subprocess, sys\n{child}\nreport.record(x=open('made').read())")
    lab.document(r"\VAR{results.a.x}")
    with Watch(lab) as watch:
        watch.until("is ready")
        lab.document(r"saved \VAR{results.a.x}")
        watch.shows("saved 1")
        time.sleep(2)
        assert "".join(watch.lines.queue).count("run  a") <= 1
