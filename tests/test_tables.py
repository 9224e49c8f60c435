"""Tables of any size stay on the page, and readable."""

import pypdfium2
import pytest
from support import pdf_pages, squeezed

EACH_CLASS = pytest.mark.parametrize("kind", ["article", "SEU-AI-Report"])


@EACH_CLASS
def test_long_wide_and_wordy_tables(lab, kind):
    lab.experiment(
        "a",
        """
        report.record(
            long=[{"run_id": f"r{n}x", "loss": n / 8} for n in range(150)],
            wide=[{f"column{c}": f"v{r}_{c}x" for c in range(30)} for r in range(3)],
            wordy=[{"k": "first", "text": " ".join(f"w{n}x" for n in range(1500))}],
        )
    """,
    )
    lab.document(r"""
        \VAR{table(results.a.long, "Long", "tab:long")}
        \VAR{table(results.a.wide, "Wide", "tab:wide")}
        \VAR{table(results.a.wordy)}
        \VAR{table([[1]], "Last", "tab:last")} refs \ref{tab:long}\ref{tab:wide}\ref{tab:last}
    """, kind=kind)  # fmt: skip
    lab.build()
    pages = pdf_pages(lab.pdf)  # only what lies within each page
    text = squeezed("".join(pages))
    wanted = [f"r{n}x" for n in range(150)] + [f"w{n}x" for n in range(1500)]
    wanted += [f"v{r}_{c}x" for r in range(3) for c in range(30)]
    assert [word for word in wanted if word not in text] == []
    with_rows = [page for page in pages if any(f"r{n}x" in page for n in range(150))]
    assert len(with_rows) > 2
    assert all("run_id" in page for page in with_rows)
    assert text.count("column0") > 2  # the first column is repeated in each part
    assert "refs123" in text
    assert "Overfull \\hbox" not in (lab.root / "build/tex/report.log").read_text("utf-8")


def test_shapes_formats_and_alignment(lab):
    lab.experiment(
        "a",
        """
        import numpy as np, pandas as pd
        report.record(
            frame=pd.DataFrame({"acc": [0.5, np.nan], "n": [1, 2]}, index=["svm", "knn"]),
            columns={"x": [1, 2], "y": [0.1 + 0.2, 4]}, matrix=np.eye(2, dtype=int),
            nested={"one": {"p": 1}, "two": {"p": 2}}, pairs={"C": 1},
            points=[1.5, 100.25, -3.125, 7], series=pd.Series([20.02, 20.0]),
            labelled=pd.DataFrame({"v": [1 / 3]}, index=[100]),
        )
    """,
    )
    lab.document(r"""
        \BLOCK{set a = results.a}
        \VAR{table(a.frame, formats={"acc": "percent(1)"})}
        \VAR{table(a.columns, columns={"y": "$2\times y$", "x": "X"})}
        \VAR{table(a.matrix, header=["A", "B"], index=["a", "b"], formats="fixed(1)")}
        \VAR{table(a.nested)} \VAR{table(a.pairs)} \VAR{verbatim(a.columns)}
        \VAR{table(a.series)} \VAR{table(a.labelled)}
        \newpage\VAR{table(a.points)}
    """)
    lab.build()
    expected = "acc n svm 50.0% 1 knn — 2  2×y X 0.3 1 4 2  A B a 1.0 0.0 b 0.0 1.0"
    expected += ' p one 1 two 2  C 1 { "x": [1, 2], "y": [0.3, 4] } 20.02 20.00  v 100 0.333333'
    assert squeezed(expected) in squeezed(pdf_pages(lab.pdf)[0])
    text = pypdfium2.PdfDocument(lab.pdf.read_bytes())[1].get_textpage()
    points = [text.get_charbox(n)[0] for n, c in enumerate(text.get_text_range()) if c == "."]
    assert len(points) == 3
    assert max(points) - min(points) < 0.1
