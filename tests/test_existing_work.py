"""Scripts, notebooks and LaTeX that were written without the toolkit in mind."""

import json
import subprocess
import sys

import pytest
from distributed import LocalCluster
from matplotlib.figure import Figure
from support import BIB, example, squeezed

NATBIB = r"\bibliographystyle{plainnat}\bibliography{ref}"


def notebook(*sources):
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": text.splitlines(True)}
        for text in sources
    ]
    cells.insert(0, {"cell_type": "markdown", "metadata": {}, "source": ["# Notes"]})
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1).encode()


def test_a_script_that_only_prints_and_shows(lab):
    lab.write("report.py", "raise SystemExit('a namesake of the toolkit')")
    lab.write(
        "experiments/old.py",
        """
        import os, sys, warnings
        import matplotlib
        matplotlib.use("TkAgg")
        import matplotlib.pyplot as plt
        plt.rcParams["font.family"] = "SimHei"
        print("one")
        print("two", file=sys.stderr)
        os.write(1, b"three\\n")
        warnings.warn("kept out of the report")
        for title in ("第一", "第二"):
            plt.plot([1, -1])
            plt.title(title)
            plt.savefig("templates/saved.pdf")
            plt.show()
    """,
    )
    lab.document(
        r"\VAR{console('old')}\includegraphics{old/figure-1}\par\includegraphics{old/figure-2}\par\includegraphics{saved}"
    )
    outcome = lab.build()
    assert "experiments/old.py:9: UserWarning: kept out" in outcome.output
    assert lab.text().startswith("one two three")
    assert "font" not in lab.text() and "kept out" not in lab.text()
    assert (lab.text().count("第一"), lab.text().count("第二")) == (1, 2)


def test_a_notebook(lab):
    lab.write("data/x", "20")
    cells = [
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nx = int(open('data/x').read())",
        "print('printed', x)\nx + 1",
        "plt.title('drawn')\nplt.plot([1, x])",
        "import report\nreport.record(x=x)\n'hidden';",
    ]
    lab.write("experiments/n.ipynb", notebook(*cells))
    lab.document(
        r"x=\VAR{results.n.x}\VAR{console('n')}\includegraphics{n/figure-1}\VAR{code_appendix()}"
    )
    lab.build()
    assert (lab.root / "build/results/n/output.txt").read_text("utf-8") == "printed 20\n21\n"
    assert lab.text().count("drawn") == 2

    lab.replace("experiments/n.ipynb", "# Notes", "# Other notes")
    assert lab.build().ran == {}
    lab.write("data/x", "30")
    assert lab.build().ran == {"n": "data/x changed"}
    assert "x=30" in lab.text()

    lab.write("experiments/n.ipynb", notebook("x = 1", "y = 2\nx / 0"))
    lines = (lab.root / "experiments/n.ipynb").read_text("utf-8").split("\n")
    line = next(n for n, text in enumerate(lines, 1) if "x / 0" in text)
    error = lab.fail().error_at(f"experiments/n.ipynb:{line}")
    assert "| x / 0" in error and "cell 3, line 2" in error


def test_a_script_runs_alone_without_touching_recorded_results(lab):
    lab.write("report.toml", "[params.a]\nk = 3")
    lab.experiment("a", "report.record(x=report.params()['k'] + report.results('b')['x'])")
    lab.experiment("b", "report.record(x=1)")
    lab.document(r"\VAR{results.a.x}")
    lab.build()
    subprocess.run([sys.executable, "experiments/a.py"], cwd=lab.root, check=True)
    assert json.loads((lab.root / "build/preview/a/results.json").read_bytes()) == {"x": 4}
    assert lab.build().ran == {}


def test_a_hand_written_document_with_its_figures_and_bibliography(lab):
    for name in ("templates/figure/fig1.png", "data/photo.png"):
        Figure(figsize=(1, 1)).savefig(lab.write(name, b""))
    lab.write("templates/ref.bib", BIB)
    lab.write("templates/test.py", "print('listed')")
    lab.write("templates/chapters/one.tex", r"\section{一}\label{one}")
    lab.document(r"""
        \title{1}{手写}
        \include{chapters/one}
        \includegraphics{figure/fig1.png}\includegraphics{../data/photo}\includegraphics{data/photo.png}
        \begin{lstlisting}
        a %s <#1 {
        \end{lstlisting}
        见\ref{one}\pythoncode{test.py}\nocite{k}\printbibliography
    """, kind="SEU-AI-Report")  # fmt: skip
    lab.build()
    assert all(word in squeezed(lab.text()) for word in ("a%s<#1{", "见一", "listed", "Art"))
    before = lab.pdf.read_bytes()
    Figure(figsize=(2, 1)).savefig(lab.root / "data/photo.png")
    lab.build()
    assert lab.pdf.read_bytes() != before


@pytest.mark.parametrize(
    ("kind", "preamble", "references", "words"),
    [
        ("article", r"\usepackage{natbib}", NATBIB, "Table1"),
        ("ctexart", r"\usepackage{biblatex}\addbibresource{ref.bib}", r"\printbibliography", "表1"),
        ("mine", "", r"\printbibliography", "Table1"),
    ],
    ids=["article, bibtex", "ctexart, biber", "own class, English"],
)  # fmt: skip
def test_every_helper_on_another_class(lab, kind, preamble, references, words):
    lab.write("templates/mine.cls", r"\LoadClass[english]{SEU-AI-Report}")
    lab.write("templates/ref.bib", BIB)
    lab.experiment("a", "report.record(name='王喆 σ≤1', x=0.5)\nprint('printed')")
    lab.document(r"""
        \section{\VAR{results.a.name}}\VAR{results.a.x|percent}\VAR{claim(results.a.x > 0)}
        \VAR{table([results.a], "T", "t")}\VAR{verbatim(results.a)}\VAR{console("a", "Out")}
        \VAR{code_appendix()}\ref{code:a}\cite{k}
    """ + references, preamble, kind)  # fmt: skip
    lab.build()
    text = squeezed(lab.text())
    assert text.count("王喆σ≤1") == 4
    assert all(word in text for word in (words, "50%", "printed", "a.py", "Art"))


def test_a_sweep_on_a_dask_cluster(lab):
    with LocalCluster(
        n_workers=2, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        lab.write("experiments/sweep.py", example("long-experiments.md", "experiments/sweep.py"))
        lab.write(
            "report.toml",
            f'[params.sweep]\nscheduler = "{cluster.scheduler_address}"\nC = [0.01, 1]',
        )
        lab.document(r"\VAR{table(results.sweep.scores, formats='fixed(2)')}")
        lab.build()
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) > 0
    assert "accuracy" in lab.text()
    assert lab.build().ran == {}  # with the cluster gone


def test_habits_of_existing_scripts_and_notebooks(lab):
    lab.write("data/x", "seen")
    lab.write("experiments/tee.py", """
        import sys
        import matplotlib.pyplot as plt

        class Tee:
            def write(self, text): sys.__stdout__.write(text); log.write(text)
            def flush(self): pass

        log = open("never-closed.log", "w")
        sys.stdout = Tee()
        print("teed")
        plt.title("kept")
        plt.show(block=False)
        plt.savefig("templates/saved.pdf")
    """)  # fmt: skip
    cells = [
        "!pip install nothing-at-all\nfrom IPython.display import Markdown, display",
        "display(Markdown('**bold**'), open('../data/x').read())",
    ]
    lab.write("experiments/n.ipynb", notebook(*cells))
    lab.document(r"\VAR{console('tee')}\VAR{console('n')}\includegraphics[width=3cm]{saved}")
    lab.build()
    assert lab.text().startswith("teed **bold** 'seen'") and "kept" in lab.text()
    assert (lab.root / "never-closed.log").read_text("utf-8") == "teed\n"
    lab.write("matplotlibrc", "font.size: 20")
    assert lab.build().ran.keys() == {"tee"}


def test_habits_of_existing_documents(lab):
    Figure(figsize=(1, 1)).savefig(lab.write("figures/dot.png", b""))
    lab.write("refs/mine.bib", BIB)
    lab.write("data/line.dat", "0 0\n1 777\n")
    preamble = r"\usepackage[T1]{fontenc}\usepackage{lmodern,pgfplots,hyperref,cleveref}"
    body = r"""
        Straße § 20 °C ± — “x” \VAR{verbatim("x", "c", "l")}\cref{l}, \autoref{l}

        \includegraphics{dot}\cite{k}\bibliographystyle{plain}\bibliography{../refs/mine}

        \begin{tikzpicture}\begin{axis}\addplot table {../data/line.dat};\end{axis}\end{tikzpicture}
    """
    lab.document(body, preamble + r"\graphicspath{{../figures/}}")
    lab.build()
    text = squeezed(lab.text())
    assert all(w in text for w in ("Straße§20°C±—“x”", "Listing1,Listing1", "Knuth", "800"))
