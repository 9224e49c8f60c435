"""The class under plain latexmk, with no help from the toolkit."""

import ctypes
import os
import re
import shutil
import subprocess
from pathlib import Path

import pypdfium2 as pdfium
import pytest
from PIL import Image

pytestmark = pytest.mark.xdist_group("class")

CLASS = Path(__file__).parents[1] / "cls" / "SEU-AI-Report.cls"
RARE = "喆堃玥镕旻䶮"
SIGNS = "σγ≤≥≈∑±×→∞℃①₁✓"
FAMILIES = ["rmfamily", "bfseries", "itshape", "sffamily", "ttfamily"]
FAMILIES += ["songti", "heiti", "kaishu", "fangsong"]

BIBLIOGRAPHY = r"""
@book{book, author={周志华}, title={机器学习}, address={北京}, publisher={清华大学出版社},
  year={2016}}
@article{chinese, author={张, 三丰 and 李四 and 王五 and 赵六}, title={论文}, journal={学报},
  year={2020}, volume={43}, number={2}, pages={1--10}}
@article{english, author={Zola, Émile and Ann B. Cole and Dan Eve and Fay Gil}, title={Paper},
  journal={Journal}, year={1995}}
@techreport{report, author={Platt, John}, title={Notes}, institution={Lab}, address={Town},
  number={7}, year={1998}}
@phdthesis{thesis, author={王五}, title={学位}, school={大学}, address={南京}, year={2019}}
@misc{web, author={{Some Society}}, title={Page}, url={https://example.org}, year={2006}}
"""
ENTRIES = [
    "[1] 周志华. 机器学习[M]. 北京: 清华大学出版社, 2016.",
    "[2] 张三丰, 李四, 王五, 等. 论文[J]. 学报, 2020, 43(2): 1-10.",
    "[3] ZOLA É, COLE A B, EVE D, et al. Paper[J]. Journal, 1995.",
    "[4] PLATT J. Notes[R]. 7. Town: Lab, 1998.",
    "[5] 王五. 学位[D]. 南京: 大学, 2019.",
    "[6] Some Society. Page[EB/OL]. 2006. https://example.org.",
]

BODY = r"""
\title{3}{单摆 σ}
\section{目的}\subsection{方法}\label{σ}
\analyze{甲\verb|a_b|}乙 \figureAnalyze{丙}丁 \CodeReference{戊\ref{σ}}己

子 丑

寅
卯

辰巳“x”
\begin{figure}[H]\subfloat[左]{x}\caption{示意}\end{figure}
\begin{table}[H]\caption{数据}\begin{tabular}{l}\toprule x\\\bottomrule\end{tabular}\end{table}
\begin{algorithm}[H]\caption{迭代}
\begin{algorithmic}\Require $σ ≤ 1$\end{algorithmic}\end{algorithm}
\newpage
\pythoncode[caption=脚本]{script.py}
\matlabcode{script.m}
\begin{lstlisting}[style=bashstyle]
$ echo '完成'
\end{lstlisting}
\cite{book}\nocite{*}\printbibliography
\appendix\section{代码}\subsection{主程序}
"""


def squeeze(text):
    return "".join(text.split())


class Document:
    def __init__(self, folder):
        run = subprocess.run(
            ["latexmk", "-norc", "-xelatex", "-interaction=nonstopmode", "main.tex"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        self.log = (folder / "main.log").read_text(encoding="utf-8", errors="replace")
        assert run.returncode == 0, self.log[-3000:]
        assert "undefined references" not in self.log
        self.pdf = pdfium.PdfDocument((folder / "main.pdf").read_bytes())
        self.layers = [page.get_textpage() for page in self.pdf]
        self.pages = [squeeze(layer.get_text_range()) for layer in self.layers]
        self.text = "".join(self.pages)

    def find(self, character):
        for layer in self.layers:
            for index in range(layer.count_chars()):
                if pdfium.raw.FPDFText_GetUnicode(layer, index) == ord(character):
                    return layer, index
        raise LookupError(character)

    def font(self, character):
        name = ctypes.create_string_buffer(200)
        pdfium.raw.FPDFText_GetFontInfo(*self.find(character), name, len(name), None)
        return name.value.decode()

    def left(self, character):
        layer, index = self.find(character)
        return layer.get_charbox(index, loose=True)[0]


def write(folder, body, preamble="", options=""):
    shutil.copy(CLASS, folder)
    lines = [rf"\documentclass[{options}]{{SEU-AI-Report}}", preamble]
    lines += [r"\begin{document}", body, r"\end{document}"]
    (folder / "main.tex").write_text("\n".join(lines), encoding="utf-8")
    return folder


def write_full(folder, options="", extra=""):
    (folder / "ref.bib").write_text(BIBLIOGRAPHY, encoding="utf-8")
    (folder / "script.py").write_text(f"a{SIGNS}b = '*'  # {RARE}\n", encoding="utf-8")
    (folder / "script.m").write_text("disp(1) % 注释\n", encoding="utf-8")
    preamble = r"""\reportsetup{course=物理, fontset=fandol}
        \setstudentinfo{0902}{张喆 李四}{2025}{03}{5}"""
    return write(folder, BODY + extra, preamble, options)


@pytest.fixture(scope="module")
def chinese(tmp_path_factory):
    samples = "".join(rf"\par{{\{name} {name}{RARE}{SIGNS}}}" for name in FAMILIES)
    return Document(write_full(tmp_path_factory.mktemp("chinese"), extra=samples))


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    return Document(write_full(tmp_path_factory.mktemp("english"), "english,biber"))


def test_title_block_and_metadata(chinese):
    block = (
        "《物理》课程实验报告（第3次实验）学号：0902姓名：张喆李四日期：2025年3月5日实验3：单摆σ"
    )
    assert chinese.pages[0].startswith(block)
    metadata = chinese.pdf.get_metadata_dict()
    assert (metadata["Title"], metadata["Author"]) == ("单摆 σ", "张喆 李四")


def test_page_size_header_and_footer(chinese):
    assert chinese.pdf[0].get_size() == pytest.approx((595.3, 841.9), abs=0.1)
    assert chinese.left("一") == pytest.approx(2.5 / 2.54 * 72, abs=0.5)
    assert chinese.pages[1].startswith("《物理》实验报告0902张喆李四")
    for number, page in enumerate(chinese.pages, start=1):
        assert page.endswith(f"{number}/{len(chinese.pages)}")


def test_numbering_and_captions(chinese):
    for words in ["一、目的", "1.1方法", "(a)左", "图1示意", "表1数据", "算法1迭代", "程序1脚本"]:
        assert words in chinese.text
    assert "附录A代码A.1主程序" in chinese.text


def test_remarks_are_in_kai_and_do_not_leak(chinese):
    assert "实验结果分析：甲a_b乙图表分析：丙丁对应代码：戊1.1己" in chinese.text
    assert all("Kai" in chinese.font(character) for character in "甲丙戊")
    assert all("Song" in chinese.font(character) for character in "乙丁己")
    assert "Hei" in chinese.font("目")


def test_a_typed_space_is_kept_but_a_line_end_is_not_one(chinese):
    solid = chinese.left("巳") - chinese.left("辰")
    assert chinese.left("丑") - chinese.left("子") > solid + 2
    assert chinese.left("卯") - chinese.left("寅") == pytest.approx(solid, abs=0.1)


@pytest.mark.parametrize("family", FAMILIES)
def test_rare_characters_and_signs_print(chinese, family):
    assert family + RARE + SIGNS in chinese.text


def test_listings_keep_their_text_in_order(chinese):
    assert f"a{SIGNS}b='*'#{RARE}" in chinese.text
    assert "disp(1)%注释" in chinese.text
    assert "$echo'完成'" in chinese.text
    assert "DejaVuSansMono" in chinese.font("$")


@pytest.mark.parametrize("entry", ENTRIES)
def test_bibtex_gives_the_same_entries_as_biber(chinese, english, entry):
    assert squeeze(entry) in chinese.text
    assert squeeze(entry) in english.text


def test_english_option(english):
    block = "物理 Lab Report Student ID: 0902 Name: 张喆李四 Date: 5 March 2025 Lab 3: 单摆σ 1 目的"
    assert english.pages[0].startswith(squeeze(block))
    assert english.pages[1].startswith("物理:LabReport0902")
    for words in ["Analysis:甲", "Code:戊", "Figure1", "Table1", "Algorithm1", "Listing1"]:
        assert words in english.text
    assert "References[1]" in english.text
    assert "AppendixA代码A.1" in english.text
    assert not re.search("实验|图|表|附录|参考文献", english.text)


def test_quotation_marks_follow_the_language(chinese, english):
    assert "Song" in chinese.font("“")
    assert "Termes" in english.font("“")


def test_what_is_not_set_is_left_out(tmp_path):
    preamble = r"""\reportsetup{course={}, title=单摆, fontset=noto}
        \setstudentinfo{}{王小明}{}{}{}\usepackage{amsthm}"""
    document = Document(write(tmp_path, r"\maketitle 正文", preamble))
    assert document.text == "实验报告姓名：王小明单摆正文1/1"
    assert "NotoSerifCJK" in document.font("正")
    assert "SEU-AI-Report: fontset noto" in document.log


def test_mistakes_are_errors(tmp_path):
    preamble = r"\reportsetup{corse=物理, fontset=comic, date=2025-13-01}\title{早}"
    write(tmp_path, "\U00013000", preamble, "englsh")
    run = subprocess.run(
        ["xelatex", "-no-pdf", "-interaction=nonstopmode", "main.tex"],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    assert run.returncode == 1
    output = squeeze(run.stdout.decode(errors="replace"))
    for message in [
        "Unknown class option `englsh'",
        "Unknown setting `corse'",
        "not `comic'",
        "`2025-13-01' is not a date",
        r"belongs after \begin{document}",
        "! Missing character",
    ]:
        assert squeeze(message) in output


@pytest.mark.skipif("REPORT_REFERENCE_DIR" not in os.environ, reason="needs REPORT_REFERENCE_DIR")
def test_a_document_written_for_the_original_class(tmp_path):
    source = Path(os.environ["REPORT_REFERENCE_DIR"], "lab-report.tex").read_text(encoding="utf-8")
    source = source.replace(r"\setmonofont{Consolas}", "")
    (tmp_path / "main.tex").write_text(source, encoding="utf-8")
    shutil.copy(CLASS, tmp_path)
    (tmp_path / "figure").mkdir()
    for name in re.findall(r"\{(figure/.*?)\}", source):
        Image.new("RGB", (40, 30), "grey").save(tmp_path / name)
    for name in re.findall(r"\\pythoncode\[.*?\]\{(.*?)\}", source):
        (tmp_path / name).write_text("print('stand-in')\n", encoding="utf-8")
    key = re.search(r"\\nocite\{(.*?)\}", source)[1]
    (tmp_path / "ref.bib").write_text(BIBLIOGRAPHY.replace("{book,", f"{{{key},"), encoding="utf-8")

    document = Document(tmp_path)
    assert document.pages[0].startswith("《人工智能与深度学习》课程实验报告（第1次实验）")
    assert squeeze("参考文献" + ENTRIES[0] + "附录A") in document.text
    assert "print('stand-in')" in document.text
    assert "??" not in document.text
