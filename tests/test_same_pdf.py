"""However a build gets there, it gives the PDF that a clean, plain one gives."""

import random
import shutil

import pytest
from support import BIB, Lab, pdf_pages, pdf_pixels, plain_latexmk


def clean_copy(lab, root):
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(lab.root, root, ignore=shutil.ignore_patterns("build"))
    return Lab(root)


def used_a_format(lab):
    return "format=report" in (lab.root / "build/tex/report.log").read_text("utf-8")[:200]


def assert_same_as_plain_latexmk(lab, scratch):
    shutil.rmtree(scratch, ignore_errors=True)
    leftovers = shutil.ignore_patterns("report.[!t]*", "report.toc", "report-blx.bib")
    shutil.copytree(lab.root / "build/tex", scratch, ignore=leftovers)
    plain = plain_latexmk(scratch, "-xelatex", "-norc")
    assert pdf_pages(lab.pdf) == pdf_pages(plain)
    assert pdf_pixels(lab.pdf) == pdf_pixels(plain)


def test_the_same_results_give_the_same_bytes(lab, tmp_path):
    lab.write("templates/ref.bib", BIB)
    lab.experiment("a", "import matplotlib.pyplot as p\np.title('图 $x$'); report.figure('f')")
    body = r"\title{1}{题}\section{节}\today\includegraphics{a/f}\cite{k}\printbibliography"
    lab.document(body + " old", kind="SEU-AI-Report")
    lab.build()
    lab.document(body, kind="SEU-AI-Report")
    lab.build()
    assert used_a_format(lab)
    other = clean_copy(lab, tmp_path / "elsewhere")
    other.build(env={"REPORT_PLAIN_TEX": "1", "REPORT_START_METHOD": "spawn"})
    assert not used_a_format(other)
    assert other.pdf.read_bytes() == lab.pdf.read_bytes()


@pytest.mark.parametrize("base", ["article", "SEU-AI-Report"])
def test_the_format_follows_the_class_the_preamble_and_packages(lab, tmp_path, base):
    texmf = tmp_path / "texmf"
    texmf.mkdir()
    (texmf / "faraway.sty").write_text(r"\def\far{far1}", "utf-8")
    env = {"TEXINPUTS": f"{texmf};"}
    lab.write("templates/mine.cls", rf"\LoadClass{{{base}}}\def\own{{class1}}")
    lab.write("templates/macros.tex", r"\def\near{near1}\fontdimen2\font=9pt")
    preamble = r"\usepackage{faraway,xcolor}\input{macros}\def\pre{pre1}\color{blue}"
    preamble += r"\InputIfFileExists{late.cfg}{}{\def\late{late1}}"
    lab.document(
        r"\section{T}\own{} \near{} \far{} \pre{} \late{} $x^2$ \texttt{t} 汉字 .", preamble, "mine"
    )
    lab.build(env=env)
    edits = {
        "class2": lambda: lab.replace("templates/mine.cls", "class1", "class2"),
        "near2": lambda: lab.replace("templates/macros.tex", "near1", "near2"),
        "far2": lambda: (texmf / "faraway.sty").write_text(r"\def\far{far2}", "utf-8"),
        "pre2": lambda: lab.replace("templates/report.tex", "pre1", "pre2"),
        "late2": lambda: lab.write("templates/late.cfg", r"\def\late{late2}"),
    }
    for word, edit in edits.items():
        edit()
        lab.build(env=env)
        assert word in lab.text()
    lab.replace("templates/report.tex", " .", " !")
    lab.build(env=env)
    assert used_a_format(lab)
    shutil.copy(texmf / "faraway.sty", lab.root / "build/tex")
    assert_same_as_plain_latexmk(lab, tmp_path / "plain")


@pytest.mark.parametrize(
    ("preamble", "body"),
    [
        (r"\usepackage{makeidx}\makeindex", r"a\index{term}\printindex"),
        (r'\font\big="[lmroman10-bold]" at 30pt', r"{\big large}"),
        ("\\begin{filecontents}{inline.tex}\nword\n\\end{filecontents}", r"\input{inline}"),
    ],
    ids=["open file", "raw font", "filecontents"],
)
def test_a_preamble_that_a_format_cannot_take_is_compiled_plainly(lab, tmp_path, preamble, body):
    lab.document(f"word {body}", preamble)
    lab.build()
    lab.replace("templates/report.tex", "word", "changed")
    lab.build()
    assert not used_a_format(lab)
    assert "word" not in lab.text()
    assert_same_as_plain_latexmk(lab, tmp_path / "plain")


@pytest.mark.parametrize("seed", [1, 2])
def test_random_edits_give_what_a_clean_build_gives(lab, tmp_path, seed):
    dice = random.Random(seed)
    kinds = "data helper code param extra pages order cite title name preamble listed mistake"
    state = dict.fromkeys(kinds.split(), 0)

    def write_all():
        s = state
        files = {
            "report.toml": f'[student]\nname = "N{s["name"]}"\n[params.a]\nk = {s["param"]}\n',
            "data/x": f"{s['data']}",
            "data/more/file": "" if s["listed"] % 2 else None,
            "experiments/_h.py": f"h = {s['helper']}",
            "experiments/a.py": "import glob, report, _h\nprint('code', "
            f"{s['code']})\nreport.record(v=[open('data/x').read(), _h.h, report.params()['k'], "
            "len(glob.glob('data/more/*'))])",
            "experiments/b.py": "import report\nreport.record(v=report.results('a')['v'][:2])",
            "experiments/extra.py": "import report\nreport.record(v=0)" if s["extra"] % 2 else None,
            "templates/ref.bib": BIB.replace("Art", f"Art{s['title']}"),
            "templates/one.tex": r"\section{One}\label{one}" + r"page\newpage " * (s["pages"] % 3),
            "templates/two.tex": r"\section{Two \VAR{student.name}}\ref{one} on \pageref{one}",
            "templates/report.tex": rf"\documentclass{{article}}\def\p{{P{s['preamble']}}}"
            "\n\\begin{document}\n\\tableofcontents\\p{} \\VAR{results}\\VAR{console('a')}\n"
            + (r"\input{one}\input{two}", r"\input{two}\input{one}")[s["order"] % 2]
            + r"\cite{k}\bibliographystyle{plain}\bibliography{ref}" * (1 - s["cite"] % 2)
            + ("", r"\ref{nowhere}", "", r"\textbf{\section{")[s["mistake"] % 4]
            + "\n\\end{document}\n",
        }
        for name, text in files.items():
            path = lab.root / name
            if text is None:
                path.unlink(missing_ok=True)
            elif not path.exists() or path.read_text("utf-8") != text:
                lab.write(name, text.encode())

    write_all()
    lab.build()
    pending = dice.sample(sorted(state), len(state))  # so that every kind of edit is made
    while pending:
        for kind in {*pending[:2], dice.choice(sorted(state))}:
            state[kind] += 1
        del pending[:2]
        if state["mistake"] % 2:
            write_all()
            lab.fail()
            state["mistake"] += 1
        write_all()
        lab.build()
        clean = clean_copy(lab, tmp_path / "clean")
        clean.build(env={"REPORT_PLAIN_TEX": "1"})
        assert pdf_pages(lab.pdf) == pdf_pages(clean.pdf), state


def test_what_tex_no_longer_writes_is_no_longer_read(lab):
    preamble = r"\usepackage{makeidx,nomencl}\makeindex\makenomenclature"
    lab.document(r"a\index{term}\nomenclature{s}{symbol}\printindex\printnomenclature", preamble)
    lab.build()
    assert "term" in lab.text() and "symbol" in lab.text()
    lab.replace("templates/report.tex", r"\makeindex", "")
    lab.build()
    assert "term" not in lab.text()
