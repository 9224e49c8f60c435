"""Text from data reaches the reader unchanged, wherever it is put."""

import json
import re
import unicodedata

import pypdfium2
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from support import Lab, pdf_pages, squeezed

# What is recorded, and what the reader must see where that is not the same.
PROSE = [
    r"R&D 12% $3 #7 a_b {set} ~x ^y \ z",
    r"\emph{强调} D:\temp\new",
    "--lr=1 x---y",
    "``q'' `r' don't !` ?` ,,low,,",
    'he said "no"',
    "1<2>0|3 <<a>>",
    "*starred",
    "[3] cited",
    "-2.5",
    "α=0.1 λ Ω β",
    "x≤y≥z≈w ∑ ± × → ∞ 37℃",
    "v₂ ✓",
    "赵喆 钱堃 孙玥 李镕 周旻 吴䶮",
    "w" * 180 + "TAIL",
    r"\VAR{7*6} \BLOCK{x} <# y #> ^^41",
    ("up\ndown", "up down"),
    ("\n\nleading\r\n\r\nblank\tlines\f.", "leading blank lines ."),
    ("9\xa0kg", "9 kg"),
    ("p\x00q\x07r\x08s\x7ft", "pqrst"),
    ("\x1b[32mgreen\x1b[0m", "green"),
    ("\ufeffm\u200bn", "mn"),
    ("re\u0301sume\u0301", "résumé"),
]
CODE = [
    "x\n\\end{lstlisting}\n\\end{verbatim}\n\\end{ReportListing}\ny",
    "n = 2  # 迭代次数，α≥0 “对”",
    "t = 'u' + \"v\" - `w` * 3 --opt >>2 ,, % # $ & _ ^ ~ { }",
    "9876543210" * 1000 + "TAIL",
    ("\ufeffp = 1\r\nq = 2\r\n", "p = 1 q = 2"),
    ("1/3\r2/3\r3/3\nover", "3/3 over"),
    ("\x1b[1mbold\x1b[0m", "bold"),
]


def pairs(cases):
    return [case if isinstance(case, tuple) else (case, case) for case in cases]


def record(lab, **values):
    lab.write("data/values.json", json.dumps(values).encode())
    lab.experiment("a", "import json\nreport.record(**json.load(open('data/values.json')))")


def body_text(lab):
    """The pages' text without spaces, running heads, page numbers or end-of-line hyphens."""
    pages = []
    for page in pypdfium2.PdfDocument(lab.pdf.read_bytes()):
        pages.append(page.get_textpage().get_text_bounded(bottom=58, top=page.get_height() - 88))
    return normal("".join(pages))


def normal(text):
    return squeezed(unicodedata.normalize("NFKC", text)).replace("\x02", "").replace("\ufffe", "")


def test_awkward_text_in_every_place(lab):
    record(lab, texts=[text for text, _ in pairs(PROSE)])
    places = {
        "prose": r"\VAR{text}",
        "macro": r"\VAR{outer(text)}",
        "block": r"\BLOCK{set kept}\VAR{text}\BLOCK{endset}\VAR{kept|trim}",
        "joined": r"\VAR{('\relax{}' ~ text) + '' }",
        "listed": r"\VAR{[text, '\relax{}']|join('')}",
        "formatted": r"\VAR{'%s'|format('{}'.format(text))}",
    }
    lab.document(
        r"""
        \BLOCK{macro inner(x)}\textbf{\VAR{x}}\BLOCK{endmacro}
        \BLOCK{macro outer(x)}\VAR{inner(x)}\BLOCK{endmacro}
        \BLOCK{for text in results.a.texts}
        \subsection{heading:\VAR{text}:end}
        """
        + "".join(f"{name}:{tag}:end\n\n" for name, tag in places.items())
        + r"""
        \VAR{table([["cell:"], [text], [":end"]], "caption:" ~ text ~ ":end", placement="H")}
        \BLOCK{endfor}
        """,
        kind="SEU-AI-Report",
    )
    lab.build()
    text = body_text(lab)
    lost = [
        (place, seen)
        for _, seen in pairs(PROSE)
        for place in (*places, "heading", "caption", "cell")
        if normal(f"{place}:{seen}:end") not in text
    ]
    assert lost == []
    assert "赵喆 钱堃" in lab.text()


def test_the_cover_and_its_metadata(lab):
    title, name = r'A&B 50% "x_y" \ #1 --z σ≤', "欧阳喆 李玥"
    lab.write("report.toml", f"[report]\ntitle = '{title}'\n[student]\nid = '0_1'\nname = '{name}'")
    lab.document(
        r"\title{1}{\VAR{report.title}}",
        r"\setstudentinfo{\VAR{student.id}}{\VAR{student.name}}{2025}{3}{25}",
        "SEU-AI-Report",
    )
    lab.build()
    assert normal(title) in normal(lab.text())
    assert name in lab.text()
    assert "0_1" in lab.text()
    assert pypdfium2.PdfDocument(lab.pdf.read_bytes()).get_metadata_value("Title") == title


def test_listings_on_another_class(lab):
    record(lab, texts=[text for text, _ in pairs(CODE)])
    lab.experiment(
        "prints", "import json\nfor t in json.load(open('data/values.json'))['texts']: print(t)"
    )
    source = "\ufeff@staticmethod\r\ndef shown():\r\n\treturn 'σ 玥'  # --x\r\nhidden = 1\r\n"
    lab.write("experiments/_source.py", source.encode())
    lab.document(r"""
        \pagestyle{empty}
        \BLOCK{for text in results.a.texts}\VAR{verbatim(text)}\BLOCK{endfor}
        \VAR{console("prints")}
        \VAR{code("_source", function="shown", caption="A_b"|replace("_", "\_"), label="l")}\ref{l}
    """)
    lab.build()
    text = body_text(lab)
    assert [text.count(normal(seen)) for _, seen in pairs(CODE)] == [2] * len(CODE)
    assert "2/3" not in text
    assert normal("Listing 1 A_b 1 @staticmethod 2 def shown(): 3 return 'σ 玥' # --x 1") in text
    assert "hidden" not in text


ALPHABET = [*map(chr, range(32, 127)), *"\\{}%$&#^_~-'\"`,[]* " * 3, *"中文玥，。“”—σ≤é\n\t"]


@seed(2025)
@settings(
    max_examples=3,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(
    st.lists(st.text(st.sampled_from(ALPHABET), min_size=1, max_size=40), min_size=60, max_size=60)
)
def test_generated_strings_survive_a_real_pdf(tmp_path_factory, texts):
    lab = Lab(tmp_path_factory.mktemp("generated"))
    record(lab, texts=texts)
    lab.document(r"""
        \pagestyle{empty}\hyphenpenalty=10000 \raggedright
        \BLOCK{for text in results.a.texts}
        P\VAR{loop.index}:\VAR{text}:P\par
        \VAR{table([["T%d:"|format(loop.index)], [text], [":T"]])}
        \VAR{verbatim("V" ~ loop.index ~ ":" ~ text ~ ":V")}
        \BLOCK{endfor}
    """)
    lab.build()
    found = body_text(lab)
    for number, text in enumerate(texts, 1):
        assert [normal(f"{k}{number}:{text}:{k}") in found for k in "PTV"] == [True] * 3, text


def test_numbers_and_what_the_author_types(lab):
    lab.experiment(
        "a",
        """
        import numpy as np, pandas as pd
        report.record(
            noise=1 - 0.965, gamma=49.99999999999999, single=np.float32(0.1), big=2**70,
            items="keyed", by={1: "one", 0.5: "half"}, tiny=1.5e-9, inf=float("inf"),
            stamp=1700000000.125, name="x_1", runs=np.array([9.7, 9.8, 9.9]), by_name={"r_x_1": 4},
            url="https://example.org/a%20b#c_d", raw=r"\\textbf{raw}", mean=pd.Series({"k": 3}),
        )
    """,
    )
    cases = {
        r"\VAR{a.noise} \VAR{a.gamma} \VAR{a.single} \VAR{a.stamp}": "0.035 50 0.1 1700000000.125",
        r"\VAR{a.big} \VAR{-3} \VAR{-0.0} \VAR{a.inf}": "1180591620717411303424 -3 0 ∞",
        r"\VAR{a.items} \VAR{a.by[1]} \VAR{a.by[0.5]} \VAR{a.mean.k}": "keyed one half 3",
        r"\VAR{2.675|fixed(2)} \VAR{2.675|round(2)} \VAR{-0.001|fixed(2)}": "2.68 2.68 0.00",
        r"\VAR{0.989|percent} $\VAR{0.99825|percent(3)}$": "98.9% 99.825%",
        r"\VAR{0.99999|percent} 1-\VAR{2} 1--\VAR{-2}": "99.999% 1-2 1–-2",
        r"\VAR{0.00003|sig(2)} \VAR{9.99|sig(2)} \VAR{-0.8061|sig}": "0.000030 10 −0.806",
        r"\VAR{a.tiny} $\VAR{12345|sci(2)}$": "1.5×10−9 1.2×104",
        r"\VAR{a.runs|pm} $\VAR{9.8123|pm(0.0456)}$": "9.80±0.10 9.812±0.046",
        r"\VAR{a.runs} \VAR{[a.noise, a.name]|join('; ')}": "[9.7, 9.8, 9.9] 0.035; x_1",
        r"\VAR{'$2\times 3$'} \VAR{a.raw|safe} \VAR{a.raw}": r"2×3 raw \textbf{raw}",
        r"\VAR{'%.1f%%'|format(98.9)} tail \VAR{a.name ~ '%'} tail": "98.9% tail x_1% tail",
        r"\VAR{a.name|upper} \VAR{a.name|replace('_', '$-$')}": "X_1 x−1",
        r"\VAR{a.by_name['r_' ~ a.name]} \VAR{a.noise == 0.035}": "4 True",
        r"\verb|\VAR{a.name}%| \itshape\VAR{a.items}": "x_1% keyed",
        r"\refstepcounter{table}\label{t:\VAR{a.name}}\ref{t:x_1}": "1",
        r"\url{\VAR{a.url}} \url{a%b} \VAR{1}": "https://example.org/a%20b#c_d a%b 1",
        r"\def\less#1{\ifnum1<#1 yes\fi}\less2 <# gone #>": "yes",
        "kept % \\VAR{nothing} \\BLOCK{if} <#\n": "kept",
        r"\BLOCK{raw}\verb|\VAR{x}|\BLOCK{endraw}": r"\VAR{x}",
        r"\VAR{'lr-' ~ -3} \VAR{(-3.21)|fixed(1)|float} \VAR{sqrt(abs(-4))}": "lr--3 -3.2 2",
        r"\hyperref[t:\VAR{a.name}]{\VAR{a.raw} \VAR{0.5|percent}}": r"\textbf{raw} 50%",
        r"\VAR{claim(a.noise <= 0.035)}": "",
    }
    lines = [f"{{C{n}:{source}:end}}\\par" for n, source in enumerate(cases)]
    lab.document("\n".join([r"\BLOCK{set a = results.a}", *lines]), r"\usepackage{hyperref}")
    lab.build()
    found = dict(re.findall(r"C(\d+):(.*?):end", squeezed(lab.text())))
    assert list(found.values()) == [squeezed(seen) for seen in cases.values()]
    strict = (lab.root / "build/results/a/results.json").read_text("utf-8")
    assert json.loads(strict, parse_constant=lambda word: 1 / 0)["inf"] == float("inf")


def test_sources_with_bom_and_crlf_and_names_with_spaces_and_chinese(lab):
    files = {
        "report.toml": '[student]\nid = 213\nname = "王"\n[report]\ndate = "2025年3月5日"\n',
        "experiments/第 1 题.py": "import report, matplotlib.pyplot as p\n"
        "p.title('中文'); report.figure('曲 线'); report.record(值=7); print('输出')\n",
        "templates/report.tex": "\\documentclass{ctexart}\n\\begin{document}\n"
        "\\input{第 一/节}\n\\end{document}\n",
        "templates/第 一/节.tex": "\\VAR{student.id}\\VAR{student.name} \\VAR{report.date}\n"
        "\\BLOCK{if true}\n值\\VAR{results['第 1 题'].值}\n\\BLOCK{endif}\n"
        "\\includegraphics[width=3cm]{第 1 题/曲 线}"
        "\\VAR{console('第 1 题')}\\VAR{code_appendix()}",
    }
    for name, text in files.items():
        lab.write(name, text.replace("\n", "\r\n").encode("utf-8-sig"))
    lab.build()
    assert "213王2025-03-05值7" in squeezed(pdf_pages(lab.pdf)[0])
    assert all(
        word in squeezed(lab.text()) for word in ("中文", "输出", "第1题.py", "record(值=7)")
    )
