"""Every mistake is one kind of message, at the line that the user wrote."""

import pytest
import support

BIB = support.BIB.replace("{k,", "{knuth,")
BIBTEX = r"\cite{knuth}\bibliographystyle{plain}\bibliography{ref}"
BIBER = r"\usepackage{biblatex}\addbibresource{ref.bib}"


def check(outcome, expected):
    for place, words in expected.items():
        error = outcome.error_at(place)
        assert all(word in error for word in words), error
    assert len(outcome.errors) == len(expected), outcome.output


def test_the_form_of_an_error_and_the_last_good_pdf(lab):
    lab.experiment("spam", "report.record(accuracy=0.9)")
    lab.write("templates/sections/spam.tex", "\n\nIt is \\VAR{results.spam.accuracy|percent}\n")
    lab.document(r"\input{sections/spam}")
    lab.build()
    good = lab.pdf.read_bytes()
    lab.replace("templates/sections/spam.tex", "accuracy", "acuracy")
    for _ in range(2):
        assert lab.fail().output == (
            'templates/sections/spam.tex:2: error: results.spam has no value "acuracy"\n'
            "    2 | It is \\VAR{results.spam.acuracy|percent}\n"
            '  hint: did you mean "accuracy"?\n'
            "1 error; build/report.pdf is old: it is from the last good build\n"
        )
        assert lab.pdf.read_bytes() == good


def test_python_errors_appear_together_with_the_other_stages(lab):
    lab.write("experiments/_helper.py", "def divide(x):\n    return x / 0\n")
    lab.write("data/iris.csv", "")
    scripts = {
        "deep": "import _helper\n_helper.divide(1)",
        "name": "value = 1\nprint(vaule)",
        "syntax": "x = (1,\ny = 2",
        "module": "import yaml_of_nowhere",
        "file": "open('iris.csv')",
        "object": "report.record(model=object())",
        "glyph": "import matplotlib.pyplot as plt\nplt.title('\\U00013000')\nreport.figure('f')",
        "formula": "import matplotlib.pyplot as p\np.title('$x$ \\U00013000')\nreport.figure('f')",
        "twice": "import matplotlib.pyplot as p\nfor _ in 'ab': p.plot(); report.figure('f')",
        "escape": "import matplotlib.pyplot as p\np.plot(); report.figure('../f')",
        "blank": "import matplotlib.pyplot as p\np.plot(); p.show(); p.savefig('f.pdf')",
        "inside": "open('build/results/mine', 'w')",
        "other": "report.results('deap')",
        "thread": "import threading\nthreading.Thread(target=lambda: {}['k']).start()",
    }
    for name, code in scripts.items():
        lab.experiment(name, code)
    lab.document(r"""
        \VAR{results.deep.x} \includegraphics{glyph/f} \VAR{console("name")}
        \VAR{nothing}
        \nosuchcommand
    """)
    check(lab.fail(), {
        "experiments/_helper.py:2": ["ZeroDivisionError", "return x / 0", "experiments/deep.py:3"],
        "experiments/name.py:3": ['did you mean "value"'],
        "experiments/syntax.py:2": ["SyntaxError"],
        "experiments/module.py:2": ["pip install yaml_of_nowhere"],
        "experiments/file.py:2": ['did you mean "data/iris.csv"'],
        "experiments/object.py:2": ["cannot record model"],
        "experiments/glyph.py:4": ["U+13000"],
        "experiments/formula.py:4": ["U+13000"],
        "experiments/twice.py:3": ["already has a figure"],
        "experiments/escape.py:3": ["cannot name a figure"],
        "experiments/blank.py:3": ["before plt.show()"],
        "experiments/inside.py:2": ["write elsewhere"],
        "experiments/other.py:2": ['did you mean "deep"'],
        "experiments/thread.py:3": ["KeyError"],
        "templates/report.tex:5": ['no name "nothing"'],
        "templates/report.tex:6": [r"undefined command \nosuchcommand"],
    })  # fmt: skip
    assert not lab.pdf.exists()


@pytest.mark.parametrize(
    ("config", "line", "words"),
    [
        ('[student]\nid = 09021101', 2, "in quotes"),
        ('[student]\nname = 王小明', 2, "text needs quotes"),
        ('[student]\nname = “王小明”', 2, "full-width"),
        ('[report]\n\ntitel = "x"', 3, 'did you mean "title"'),
        ('[report]\nnumber = 1\n[studnet]\nid = "1"', 3, 'did you mean "student"'),
        ('title = "x"', 1, "below a line [report]"),
        ('[report]\ndate = "03/04/2025"', 2, "year first"),
        ("[build]\ntex_timeout = 0", 2, "> 0"),
        ("\n[params.grid_serch]\nx = 1", 2, 'did you mean "grid_search"'),
        ('[student]\nname = "王"'.encode("gbk"), 2, "UTF-8"),
    ],
)  # fmt: skip
def test_config_errors(lab, config, line, words):
    lab.experiment("grid_search", "")
    lab.write("report.toml", config if isinstance(config, bytes) else config.encode())
    check(lab.fail(), {f"report.toml:{line}": [words]})


def test_template_errors_through_loops_macros_inputs_and_includes(lab):
    lab.experiment(
        "a", "report.record(n=None, nan=float('nan'), low=0.04, high=0.035, rows=[{'k': 1}])"
    )
    lab.write("templates/part.tex", "fine\n\\VAR{item.missing}\n")
    lab.write("templates/included.tex", "\n\n\\VAR{results.a.rows[3]}\n")
    lab.write("templates/unused.tex", r"\VAR{never_read}")
    lab.write("templates/indirect.tex", r"\VAR{read_by_a_macro}")
    lab.document(r"""
        \BLOCK{macro show(x)}
        \VAR{x.y.z}
        \BLOCK{endmacro}
        \BLOCK{for item in results.a.rows * 3}\input{part}\BLOCK{endfor}
        \BLOCK{include "included.tex"}
        \VAR{show(1)}
        \VAR{results.a.n}
        \VAR{"is " ~ results.a.nan}
        \VAR{claim(results.a.low < results.a.high)}
        \BLOCK{set broken = 1 / 0}
        \VAR{broken}
        \VAR{table(results.a.rows, "c", "tab:x", columns=["kk"])} \ref{tab:x}
        \VAR{code("a", function="none")}
        \VAR{"text"|percent}
        \newcommand\get[1]{\input{#1}}\get{indirect}
        \VAR{results.a.rows.append}
        \VAR{2 * results.a.low|fixed(2)}
        \VAR{claim(9.5|fixed(1) > 10.5|fixed(1))}
        about \VAR{results.a.low}% of it is lost
        \VAR{1|pm(1, figure=1)} % but this is a comment
    """)
    check(lab.fail(), {
        "templates/part.tex:2": ['results.a.rows[0] has no value "missing"'],
        "templates/included.tex:2": ["a list of 1"],
        "templates/indirect.tex:1": ["read_by_a_macro"],
        "templates/report.tex:5": ['no "y"'],
        "templates/report.tex:10": ["None or NaN"],
        "templates/report.tex:11": ["None or NaN"],
        "templates/report.tex:12": ["results.a.low is 0.04", "results.a.high is 0.035"],
        "templates/report.tex:13": ["ZeroDivisionError"],
        "templates/report.tex:15": ['no column "kk"'],
        "templates/report.tex:16": ['no function "none"'],
        "templates/report.tex:17": ["needs a finite number"],
        "templates/report.tex:19": ["cannot be printed"],
        "templates/report.tex:20": ["binds tighter"],
        "templates/report.tex:21": ["is 9.5", "is 10.5"],
        "templates/report.tex:22": ["starts a comment"],
        "templates/report.tex:23": ['did you mean "figures"'],
    })  # fmt: skip


def test_template_syntax_errors_in_several_files(lab):
    parts = {
        "filter": "\\VAR{1|precent}",
        "open": "\\VAR{1 + \nmore text",
        "block": "\\BLOCK{if true}",
        "comment": "<# never closed",
        "comma": "\\VAR{table([1]，2)}",
    }
    for name, text in parts.items():
        lab.write(f"templates/{name}.tex", f"text\n{text}")
    lab.write("templates/gbk.tex", "text\n中文".encode("gbk"))
    lab.write("templates/self.tex", "text\n\\input{self}")
    lab.document("".join(rf"\input{{{name}}}" for name in (*parts, "gbk", "self")))
    check(lab.fail(), {
        "templates/filter.tex:2": ['did you mean "percent"'],
        "templates/open.tex:2": ["never closed"],
        "templates/block.tex:2": ["endif"],
        "templates/comment.tex:2": ["#>"],
        "templates/comma.tex:2": ["English mode"],
        "templates/gbk.tex:2": ["UTF-8"],
        "templates/self.tex:2": ["includes itself"],
    })  # fmt: skip


def test_what_tex_only_warns_of_is_an_error_on_every_run(lab):
    lab.write("templates/ref.bib", BIB)
    lab.experiment("a", "report.record(x='\\U00013000')\n# \U00013001")
    lab.write("templates/章 节.tex", "\\section{A}\\label{sec:a}\nsee\n\\ref{sec:b}\n")
    lab.write("templates/included.tex", "text\n\\textbff{x}\n")
    lab.document(r"""
        \BLOCK{for n in range(30)}
        line \VAR{n}
        \BLOCK{endfor}
        \input{章 节}
        \label{sec:a}
        \cite{knut}\bibliographystyle{plain}\bibliography{ref}
        \VAR{results.a.x}
        \BLOCK{include "included.tex"}

        \noindent\rule{25cm}{1pt}

        \begin{figure}\rule{1pt}{40cm}
        \end{figure}
        \VAR{code("a")}
        \begin{figure}\caption{one
        \mathbb{R}
        three}\end{figure}
        a & b

        \noindent\rule{13cm}{1pt}

        \begin{tabular}{l}\BLOCK{for n in range(90)}x\\ \BLOCK{endfor}
        \end{tabular}
    """)
    first = lab.fail()
    check(first, {
        "templates/章 节.tex:3": ['no label "sec:b"', 'did you mean "sec:a"'],
        "templates/章 节.tex:1": ["used twice", "templates/report.tex:8"],
        "templates/report.tex:9": ['did you mean "knuth"'],
        "templates/report.tex:10": ["U+13000", "lmroman"],
        "templates/included.tex:2": [r'did you mean "\textbf"'],
        "templates/report.tex:13": ["right edge"],
        "templates/report.tex:16": ["bottom edge"],
        "experiments/a.py:3": ["U+13001"],
        "templates/report.tex:19": [r"\usepackage{amssymb}"],
        "templates/report.tex:21": [r"write \&"],
        "templates/report.tex:25": ["bottom edge"],
    })  # fmt: skip
    assert lab.fail().errors == first.errors


@pytest.mark.parametrize(
    ("preamble", "body", "line", "words"),
    [
        (r"\usepackage{amsmth}", "x", 2, 'did you mean "amsmath"'),
        (r"\usepackage{fontspec}\setmonofont{No Such Font}", "x", 2, "No Such Font"),
        ("", "x\n\\input{nowhere}\ny", 5, 'no file "nowhere.tex"'),
        ("", "x\n\\includegraphics{photo.png}", 5, 'no file "photo.png"'),
        ("", "x\n\\textbf{open\nmore\nmore", 5, r"\textbf"),
        ("", "x\n\\begin{itemize}\n\\item a\n\nb", 5, "ended by"),
        ("", "x\nfile_name\nmore\n\nmore", 5, r"write \_"),
        ("", "x\n\\include{nowhere}\ny", 5, 'no file "nowhere.tex"'),
        ("", "x\n\n\\makebox[1cm][l]{\\hspace{22cm} lost words}\n\ny", 6, "right edge"),
        (r"\usepackage{siunitx}", "x\n\\SI{\\VAR{nothing}}{m}\ny", 5, 'no name "nothing"'),
        ("", "", None, "no pages"),
    ],
)
def test_tex_errors(lab, preamble, body, line, words):
    lab.document(body, preamble)
    check(lab.fail(), {f"templates/report.tex:{line}" if line else "templates/report.tex": [words]})


@pytest.mark.parametrize(
    ("preamble", "body"),
    [("", BIBTEX), (BIBER, r"\cite{knuth}\printbibliography")],
    ids=["bibtex", "biber"],
)
def test_bibliography_errors_point_into_the_bib_file_and_go_when_mended(lab, preamble, body):
    lab.write("templates/ref.bib", BIB.replace("{Art},", "{Art}"))
    lab.document(body, preamble)
    for _ in range(2):
        check(lab.fail(), {"templates/ref.bib:4": ["comma"]})
    lab.write("templates/ref.bib", BIB.replace("Art", "Art & Craft").replace("\n", " "))
    (error,) = lab.fail().errors
    assert error.startswith("templates/ref.bib:")
    lab.write("templates/ref.bib", BIB)
    lab.build()
    assert "Knuth" in lab.text()
    (lab.root / "templates/ref.bib").unlink()
    assert 'no file "ref.bib"' in lab.fail().output


def test_limits_are_refused_before_tex_sees_them(lab):
    lab.experiment("a", "report.record(rows=[[n] for n in range(50_001)])\nprint('x\\n' * 20_001)")
    lab.experiment("big", "import numpy\nreport.record(x=numpy.zeros(60_000_000, 'uint8'))")
    lab.experiment("loud", "while True: print('x' * 100_000)")
    lab.document('\\VAR{table(results.a.rows)}\n\\VAR{console("a")}\n\\VAR{console("a", tail=5)}')
    check(lab.fail(), {
        "templates/report.tex:4": ["the limit is 50,000"],
        "templates/report.tex:5": ["20,000 lines"],
        "experiments/big.py:3": ["100 MB"],
        "experiments/loud.py": ["100 MB"],
    })  # fmt: skip


def test_wrong_usage_is_status_2_and_a_missing_report_or_tex_is_status_1(lab):
    lab.run("biuld", status=2)
    lab.run("build", "--force", "--frozen", status=2)
    lab.run("build", "no such folder", status=2)
    lab.write("templates/main.tex", "")
    assert "rename it to report.tex" in lab.fail().output
    lab.document("x")
    assert "to install TeX" in lab.fail(env={"PATH": ""}).output


def test_what_only_looks_like_an_error(lab):
    lab.document(
        r"""
        It printed train.py:12: bad value\linebreak and stopped.

        \noindent\resizebox{5mm}{!}{\begin{minipage}{2cm}\rule{30cm}{1pt} fits\end{minipage}}

        \begin{tabular}{c:c}a&b\end{tabular}\tolerance=1000% a setting
        \begin{landscape}\noindent\rule{18cm}{1pt} turned\end{landscape}
        """,
        r"\usepackage{arydshln,pdflscape}",
    )
    lab.build()
    assert all(word in lab.text() for word in ("bad value", "fits", "turned"))
