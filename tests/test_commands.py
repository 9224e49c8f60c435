"""results, pack and clean."""

import zipfile

from support import pdf_pages, plain_latexmk


def fill(lab):
    lab.write(
        "report.toml",
        """
        [report]
        title = "滤波/降噪"
        date = 2025-03-25
        [student]
        id = "007"
        name = "王 喆"
    """,
    )
    lab.write("data/used.txt", "5")
    lab.write("data/unused.txt", "")
    lab.write("token.txt", "secret")
    lab.write("templates/.env", "secret")
    lab.experiment(
        "my-fit",
        """
        import matplotlib.pyplot as plt
        open("token.txt").read()
        for name in ("shown", "spare"):
            plt.plot([1, 2])
            report.figure(name)
        report.record(best={"C": int(open("data/used.txt").read())}, rows=[{"a": 1}])
        print("said")
    """,
    )
    lab.write("templates/ref.bib", "@misc{k, title = {Cited}, year = 2020}")
    lab.write("templates/spare.tex", "not used")
    lab.write(
        "templates/part.tex", r"\VAR{table(results['my-fit'].rows, '表')}\VAR{code_appendix()}"
    )
    lab.document(r"""
        \title{1}{\VAR{report.title}}\today{} C=\VAR{results["my-fit"].best.C}\cite{k}

        \includegraphics{my-fit/shown}\input{part}\printbibliography
    """, kind="SEU-AI-Report")  # fmt: skip


def test_results_lists_fresh_values_under_the_names_that_templates_use(lab):
    fill(lab)
    lab.run("results")
    lab.write("data/used.txt", "6")
    assert {
        'student.name = "王 喆"',
        'results["my-fit"].best.C = 6',
        'results["my-fit"].rows = [{"a": 1}]',
        r"\includegraphics{my-fit/spare}",
        r'\VAR{console("my-fit")}',
    } <= set(lab.run("results").output.splitlines())


def test_both_packs_and_clean(lab, tmp_path):
    fill(lab)
    lab.build()
    lab.write("data/used.txt", "6")
    assert "over 20 MB: token.txt" in lab.run("pack").output
    with zipfile.ZipFile(lab.root / "build/007_王 喆_滤波-降噪.zip") as archive:
        assert archive.read("report.pdf") == lab.pdf.read_bytes()
        assert "C=6" in lab.text()
        assert set(archive.namelist()) == {
            "report.pdf", "report.toml", "data/used.txt", "experiments/my-fit.py",
            "templates/report.tex", "templates/part.tex", "templates/spare.tex",
            "templates/ref.bib",
        }  # fmt: skip

    lab.run("pack", "--overleaf")
    with zipfile.ZipFile(lab.root / "build/overleaf.zip") as archive:
        assert set(archive.namelist()) == {
            "report.tex", "part.tex", "ref.bib", "my-fit/shown.pdf", "listings/my-fit.tex",
            "SEU-AI-Report.cls", "report-toolkit.sty", "latexmkrc",
        }  # fmt: skip
        archive.extractall(tmp_path / "overleaf")
    assert pdf_pages(plain_latexmk(tmp_path / "overleaf")) == pdf_pages(lab.pdf)

    lab.write("build/my notes.zip", "mine")
    lab.run("clean")
    assert [path.name for path in (lab.root / "build").iterdir()] == ["my notes.zip"]


def test_pack_makes_nothing_of_a_report_with_an_error(lab):
    lab.document(r"\VAR{claim(1 > 2)}")
    lab.run("pack", status=1)
    lab.run("pack", "--overleaf", status=1)
    assert not list(lab.root.glob("build/*.zip"))


def test_results_from_a_newer_toolkit_are_left_alone(lab):
    lab.experiment("a", "report.record(x=1)")
    lab.run("results")
    lab.replace("build/results/a/record.json", '"format": 1', '"format": 99')
    assert "newer toolkit" in lab.run("results", status=1).output
    assert b'"format": 99' in (lab.root / "build/results/a/record.json").read_bytes()
