"""A file as people save it reads like the clean one, or is refused at the line in doubt."""

import datetime
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import report
from report.diagnostics import ReportError
from report.tabular import bulk

CLEAN = """\
学号,姓名,日期,电压,次数
09021101,王小明,2024-03-25,1.25,1200
09021102,李四,2024-04-02,-0.5,35
09021103,赵六,2024-12-01,1234.5,7
"""
EXPECTED = pd.DataFrame(
    {
        "学号": ["09021101", "09021102", "09021103"],
        "姓名": ["王小明", "李四", "赵六"],
        "日期": pd.Series(["2024-03-25", "2024-04-02", "2024-12-01"], dtype="datetime64[us]"),
        "电压": [1.25, -0.5, 1234.5],
        "次数": [1200, 35, 7],
    }
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def dated(first, second, third):
    text = CLEAN.replace("2024-03-25", first)
    return text.replace("2024-04-02", second).replace("2024-12-01", third)


SAME = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "gbk")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "blanks": CLEAN.replace(",", "   "),
    "full-width commas": CLEAN.replace(",", "，"),
    "decimal commas": EUROPEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("1234", "1.234"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("1234.5", '"1,234.5"'),
    "thousands spaces": EUROPEAN.replace("1200", "1\u202f200").replace("1234", "1 234"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,,\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "title": "实验一, 第 2 组\n\n" + CLEAN,
    "padded title": "实验一,,,,\n日期,2024-05-01,,,\n" + CLEAN,
    "comments": "# logger 2\n" + CLEAN + "# end\n",
    "rule": CLEAN.replace("次数\n", "次数\n--,--,--,--,--\n"),
    "padded cells": CLEAN.replace(",", " ,\t").replace("李四", "\u3000李四"),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "excel text": CLEAN.replace("09021101", '="09021101"'),
    "full-width digits": CLEAN.replace("1.25", "１．２５").replace("-0.5", "−0.5"),
    "chinese dates": dated("2024年3月25日", "2024/4/2", "2024.12.1"),
    "day first": dated("25/03/2024", "02/04/2024", "01/12/2024"),
    "month first": dated("3/25/2024", "4/2/2024", "12/1/2024"),
    "month names": dated("25 Mar 2024", '"April 2, 2024"', "01-Dec-24"),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "实验 数据.txt"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return report.read_table(path, **options)

    return read


@pytest.mark.parametrize("form", SAME)
def test_forms_read_like_the_clean_file(read, form):
    assert_frame_equal(read(SAME[form]), EXPECTED)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1,2.5\n3,4.5\n", {0: [1, 3], 1: [2.5, 4.5]}),
        ("5.1,3.5,a\n4.9,3,b\n", {0: [5.1, 4.9], 1: [3.5, 3], 2: ["a", "b"]}),
        ("1,5 2,5\n3,5 4,5\n", {0: [1.5, 3.5], 1: [2.5, 4.5]}),
        ("1, 2\n3, 4\n", {0: [1, 3], 1: [2, 4]}),
        ("# t u\n 1\t2\n 3\t4\n", {0: [1, 3], 1: [2, 4]}),
        ("Title\n1,2,3\n4,5,6\n", {0: [1, 4], 1: [2, 5], 2: [3, 6]}),
        ("?,2,3\n4,5,6\n", {0: [float("nan"), 4], 1: [2, 5], 2: [3, 6]}),
        ("x\n1.5\n2\n", {"x": [1.5, 2]}),
        ("city\nNew York\nParis\n", {"city": ["New York", "Paris"]}),
        ("x,y\n1.234,2\n", {"x": [1.234], "y": [2]}),
        ("C,0.1,1\n1,5,6\n2,7,8\n", {"C": [1, 2], "0.1": [5, 7], "1": [6, 8]}),
        ("Name:,Li\nGain:,2\nx,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        (",x,x\na,1,2\n", {"Unnamed: 0": ["a"], "x": [1], "x.1": [2]}),
        ("code,n\nNA,NA\nDE,2\n", {"code": ["NA", "DE"], "n": [float("nan"), 2]}),
        ("p,cost,ok\n1.1%,¥5,TRUE\n", {"p": [0.011], "cost": [5], "ok": [True]}),
        ("id,n\n320102200001011234,1\n,2\n", {"id": ["320102200001011234", None], "n": [1, 2]}),
        ("area,n\n10²,1\n", {"area": ["10²"], "n": [1]}),
        ('a,b\n"x,\ny",1\n5" nail,2\n', {"a": ["x,\ny", '5" nail'], "b": [1, 2]}),
        ("Größe;durée\n1,5;2\n".encode("cp1252"), {"Größe": [1.5], "durée": [2]}),
    ],
)
def test_shapes_and_types(read, content, expected):
    assert_frame_equal(read(content), pd.DataFrame(expected), check_column_type=False)


# The file; the line and the words of the error; an option it names; the last column with it.
DOUBTS = [
    ("a;b\n1;2\n1;1.234\n", 3, '"1.234"', 'decimal=","', [2, 1234]),
    ("a\tb\n1\t1,234\n", 2, "1234 or 1.234", 'decimal=","', [1.234]),
    ('a,b\n1,"1,234"\n', 2, '"1,234"', 'decimal="."', [1234]),
    ('a,b\n"1,2",1.234\n', 2, '"1.234"', 'decimal="."', None),
    ("a;b\n1;1.5\n2;2,5\n", 3, '"2,5"', 'text=["b"]', ["1.5", "2,5"]),
    ("x\n1,5\n2,25\n", 2, '"1,5"', 'sep=";"', [1.5, 2.25]),
    (
        "n,d\n1,01/02/2024\n",
        2,
        "2024-02-01 or 2024-01-02",
        'dates="mdy"',
        [pd.Timestamp("2024-1-2")],
    ),
    ("n,d\n1,2024-01-01\n2,2024-02-30\n3,2024-03-01\n", 3, '"2024-02-30"', "skip=[3]", None),
    ("a,b,c\n1,2,3\n4,5\n", 3, "2 cells", "pad=True", [3]),
    ("a,b\n1,2\n\n3,4,5\n6,7\n", 4, '"5" has no column', "skip=[4]", [2, 7]),
    ("x,y\n1,5,2,5\n3,5,4,5\n", 2, "4 cells", "header=", None),
    ('a,b\n1,"x\n2,y\n3,"z"\n', 2, "quotation mark", "close it", None),
    ("n,成绩\n1,90\n2,缺考\n3,80\n", 3, '"缺考"', 'missing=["缺考"]', [90, 80]),
    ("t,U\ns,V\n1,2\n3,4\n", 2, '"s"', "skip=[2]", [2, 4]),
    ("n,v\na,1\nb,2\n合计,3\n", 4, '"合计"', "skip=[-1]", [1, 2]),
    ("n,v\na,1\nb,2\nMean,3\n", 4, '"Mean"', "keep_totals=True", [1, 2, 3]),
    ("Li,,\nWu,2,1\nXu,4,3\n", 1, '"Li"', "skip=[1]", [1, 3]),
    ("land,2023,2024\nCN,1,2\nDE,3,4\n", 1, '"2023"', "header=True", [2, 4]),
    ("a,b\n1,2\n3,4\n\nc,d\n5,6\n7,8\n", 5, '"c"', "header=5", [6, 8]),
]


@pytest.mark.parametrize(("content", "line", "words", "option", "settled"), DOUBTS)
def test_doubt_is_an_error_that_an_option_settles(read, content, line, words, option, settled):
    with pytest.raises(ReportError) as caught:
        read(content)
    (error,) = caught.value.diagnostics
    assert (Path(error.file).name, error.line) == ("实验 数据.txt", line)
    assert words in error.message
    assert option in " ".join(error.hints)
    if settled:
        assert list(read(content, **eval(f"dict({option})")).iloc[:, -1].dropna()) == settled


def test_a_named_encoding_is_used(read):
    assert list(read("T (°C);R\n1;2\n".encode("cp1252"), encoding="cp1252")) == ["T (°C)", "R"]
    assert list(read("溫度,電壓\n1,2\n".encode("big5"), encoding="big5")) == ["溫度", "電壓"]
    with pytest.raises(ReportError, match="not utf-8 text"):
        read(CLEAN.encode("gbk"), encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "words"), [("", "no table"), (" \n,,\n", "no table"), (b"PK\3\4", "workbook")]
)
def test_a_file_without_a_table_is_refused(read, content, words):
    with pytest.raises(ReportError, match=words):
        read(content)


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Fill in the next sheet."])
    sheet = book.create_sheet("数据")
    sheet.append([None, "实验一"])
    sheet.append([])
    sheet.append([None, *EXPECTED, "组", "g"])
    for row in EXPECTED.itertuples(index=False):
        day = datetime.date.fromisoformat(f"{row[2]:%F}")
        sheet.append([None, row[0], f" {row[1]} ", day, row[3], row[4], "甲", 9.812])
    sheet.merge_cells("G4:G6")
    book.save(path := tmp_path / "数据.xlsx")
    assert_frame_equal(report.read_table(path), EXPECTED.assign(组="甲", g=9.812))

    other = book.create_sheet("other")
    for value in ("ratio", 1, 2, "#DIV/0!"):
        other.append([value])
    book.save(path)
    assert len(report.read_table(path, sheet=1)) == 3
    for options, words in [
        ({}, 'sheet="数据"'),
        ({"sheet": "x"}, "no sheet 'x'"),
        ({"sheet": "other"}, ':4: error: "#DIV/0!"'),
    ]:
        with pytest.raises(ReportError, match=words):
            report.read_table(path, **options)


def test_both_forms_of_the_glass_data_agree():
    folder = os.environ.get("REPORT_GLASS_FORMS") or pytest.skip("REPORT_GLASS_FORMS is not set")
    named = report.read_table(Path(folder, "glass.csv"))
    bare = report.read_table(Path(folder, "glass.data"))
    assert list(bare) == list(range(11))
    assert named.shape == (214, 10)
    assert_frame_equal(bare.drop(columns=0).set_axis(named.columns, axis=1), named)


def test_input_tracking_can_see_a_workbook_being_opened(tmp_path):
    EXPECTED.to_excel(tmp_path / "a.xlsx", index=False)
    script = (
        "import report, sys\n"
        "sys.addaudithook(lambda event, args: event == 'open' and print(ascii(args[0])))\n"
        "report.read_table('a.xlsx')"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert b"'a.xlsx'" in output


def test_a_large_clean_file_is_not_read_row_by_row(read, monkeypatch):
    monkeypatch.setattr("report.tabular.find_table", None)
    header, *rows = CLEAN.splitlines(keepends=True)
    expected = pd.concat([EXPECTED] * 3000, ignore_index=True)
    content = "Title\n" + header + ",,,V,1\n" + "".join(rows) * 3000
    assert_frame_equal(read(content, skip=3), expected)


ODD_CELLS = ["", "7", "007", " 08 ", "1.5", "NA", "x", '"a,b"', '"1,234"', '"', "1,2", "1e3", "-"]
ODD_CELLS += ["12345678901234567890", "9007199254740993", "2024-01-01", "Total", "inf", "# c", "5%"]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(st.sampled_from(ODD_CELLS), min_size=2, max_size=3), min_size=1, max_size=2),
    st.sampled_from([",", ";", "\t", " "]),
)
def test_the_fast_way_changes_no_result(read, odd_rows, separator):
    rows = [["n", "v", "s"], *[["1", "2.5", "word"]] * 9, *odd_rows]
    content = "".join(separator.join(row) + "\n" for row in rows)

    def outcome():
        try:
            frame = read(content)
        except ReportError as error:
            return error.diagnostics
        return frame.to_csv(), list(frame.dtypes)

    slow = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bulk, "WORTHWHILE_BYTES", 0)
        patch.setattr(bulk, "_SAMPLE_ROWS", 6)
        assert outcome() == slow


def test_a_header_of_two_rows_is_not_halved_silently(tmp_path):
    path = tmp_path / "pendulum.csv"
    path.write_text("n,length,time,,,,\n,cm,a,b,c,d,e\n1,50,1,2,3,4,5\n2,60,1,2,3,4,5\n", "utf-8")
    with pytest.raises(ReportError, match="both look like column names"):
        report.read_table(path)
    assert list(report.read_table(path, skip=[2]))[:3] == ["n", "length", "time"]
