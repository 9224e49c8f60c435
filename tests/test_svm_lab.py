"""The example report, built by the real command from a copy of the lab."""

import importlib
import json
import os
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pytest
from scipy.io import loadmat, savemat

pytestmark = pytest.mark.xdist_group("lab")

ROOT = Path(__file__).parents[1]

# Training and test rows right, of 171 and 43.
GLASS = {
    "原始": {"线性核": (124, 32), "高斯核": (82, 15), "多项式核": (85, 16), "Sigmoid核": (64, 12)},
    "标准化": {
        "线性核": (131, 30),
        "高斯核": (157, 30),
        "多项式核": (140, 27),
        "Sigmoid核": (80, 19),
    },
}


def needs(variable):
    return pytest.mark.skipif(variable not in os.environ, reason=f"needs {variable}")


def squeeze(text):
    return "".join(text.split())


def build(folder):
    """Build the report, and return its text up to the appendix, without white space."""
    command = [sys.executable, "-m", "report", "build", str(folder)]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert run.returncode == 0, run.stdout + run.stderr
    pdf = pdfium.PdfDocument((folder / "build" / "report.pdf").read_bytes())
    text = squeeze("".join(page.get_textpage().get_text_range() for page in pdf))
    assert "??" not in text
    body, appendix = text.split("附录A实验代码")
    assert "defsearch(" in appendix
    return body


def results(folder, name):
    return json.loads((folder / "build" / "results" / name / "results.json").read_bytes())


def copy_lab(source, folder):
    return Path(shutil.copytree(source, folder / "lab", symlinks=True))


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("支持向量机 lab")
    for name in ["data", "experiments", "templates"]:
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "report.toml", folder)
    return folder, build(folder)


@pytest.fixture
def experiment(monkeypatch, tmp_path):
    """Import an experiment or helper, in a working directory that has a copy of data/."""
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "experiments")
    return importlib.import_module


def test_the_bundled_lab_is_complete(lab):
    folder, text = lab
    for heading in ["一、实验目的", "二、实验原理", "三、实验内容", "四、提高训练", "五、实验心得"]:
        assert heading in text
    assert "CORTESC,VAPNIKV.Support-vectornetworks[J]" in text
    assert "相似度为0.324652" in text
    assert "处的离群点" in text
    assert "4封样例邮件全部判对" in text
    assert "自备文件" not in text
    assert f"{results(folder, 'spam')['test']['accuracy']:.2%}" in text


def test_glass_values(lab):
    folder, text = lab
    glass = results(folder, "glass")
    assert [row["count"] for row in glass["classes"]] == [70, 76, 17, 0, 13, 9, 29]
    assert len(glass["kernels"]) == 8
    for row in glass["kernels"]:
        train, test = GLASS[row["inputs"]][squeeze(row["name"])]
        assert f"{train / 171:.2%}{row['cv']:.2%}{test / 43:.2%}" in text
    confusion, errors = np.array(glass["confusion"]), np.array(glass["error_matrix"])
    recall = confusion.diagonal() / confusion.sum(axis=1)
    assert errors.sum(axis=1) == pytest.approx(1 - recall)


def test_a_changed_file_changes_the_numbers_and_loses_its_credit(lab, tmp_path):
    folder = copy_lab(lab[0], tmp_path)
    path = folder / "data" / "dataset_1.mat"
    data = loadmat(path)
    savemat(path, {"X": data["X"][:-1], "y": data["y"][:-1]})  # without the outlier
    text = build(folder)
    assert "数据集1有61个" in lab[1]
    assert "数据集1有60个" in text
    assert "处的离群点" not in text
    assert "60×2自备文件" in text
    assert text.count("自备文件") == 1


@needs("REPORT_COURSE_DATA")
def test_the_course_data_gives_the_known_values(lab, tmp_path):
    folder = copy_lab(lab[0], tmp_path)
    for path in Path(os.environ["REPORT_COURSE_DATA"]).iterdir():
        shutil.copyfile(path, folder / "data" / path.name)
    text = build(folder)
    for expected in [
        "数据集 1 有 51 个",
        "分对 50 个样本，有 12 个支持向量",
        "10 50 98.04% 7",
        "100 51 100.00% 3",
        "1000 51 100.00% 3",
        "数据集 2 有 863 个",
        "分对了 854 个",
        "最小验证误差为 0.035，",
        "有 3 组",
        "新空间中有 4 组",
        "由 0.035 升到 0.04，在 200 个验证样本中相差 1 个",
        "分别为 99.825% 和 98.9%",
        "our click remov guarante visit basenumb dollar will price pleas most nbsp lo ga hour",
        "编号: 86 916 794",
        "530 1699 531",
        "其中 53 个能在词表中查到，去掉重复后剩 45 个",
        "emailSample1.txt 决策值 -0.806 正常邮件",
        "emailSample2.txt 决策值 -3.676 正常邮件",
        "spamSample1.txt 决策值 +1.602 垃圾邮件",
        "spamSample2.txt 决策值 +0.798 垃圾邮件",
    ]:
        assert squeeze(expected) in text
    plain = text.replace('"', "").replace("'", "")
    assert "error:0.035,C:1,sigma:0.1,gamma:50}" in plain
    assert "error:0.04,C:0.3,sigma:0.2,gamma:12.5}" in plain
    assert "SpamAssassin语料" not in text
    assert "程序生成" not in text


def assert_same_glass(glass, path):
    for ours, theirs in zip(
        glass.load_glass(ROOT / "data/glass.csv"), glass.load_glass(path), strict=True
    ):
        np.testing.assert_array_equal(ours, theirs)


@needs("REPORT_GLASS_FORMS")
@pytest.mark.parametrize("name", ["glass.csv", "glass.data"])
def test_glass_as_people_download_it(experiment, name):
    path = Path(os.environ["REPORT_GLASS_FORMS"], name)
    assert_same_glass(experiment("glass"), path)
    assert_same_glass(experiment("glass"), Path(shutil.copyfile(path, "data/glass.csv")))


def test_glass_with_other_headers(experiment):
    glass, path = experiment("glass"), Path("data/glass.csv")
    header, *rows = path.read_text(encoding="utf-8").splitlines()
    numbered = [f"{number},{row}" for number, row in enumerate(rows, start=1)]
    for lines in [numbered, rows, [f"Id,{header} of glass", *numbered]]:
        path.write_text("\n".join(lines), encoding="utf-8")
        assert_same_glass(glass, path)

    path.write_text("\n".join(row.rsplit(",", 1)[0] for row in numbered), encoding="utf-8")
    with pytest.raises(ValueError, match=r"glass\.csv.*类别"):
        glass.load_glass(path)


@pytest.mark.parametrize(
    ("encoding", "closing"),
    [("utf-8-sig", "谢谢"), ("utf-16", "谢谢"), ("gbk", "谢谢大家，周五见。"), ("latin-1", "café")],
)
def test_text_in_other_encodings(experiment, encoding, closing):
    spam = experiment("spam")
    vocabulary = spam.load_vocabulary(1899)
    mail = spam.read_text("emailSample1.txt") + closing
    for name, text in ("emailSample1.txt", mail), ("vocab.txt", spam.read_text("vocab.txt")):
        Path("data", name).write_text("\n".join(text.splitlines()), encoding, newline="\r\n")
    assert spam.preprocess(spam.read_text("emailSample1.txt")) == spam.preprocess(mail)
    assert spam.load_vocabulary(1899) == vocabulary


def test_an_empty_email_gets_no_verdict(experiment):
    Path("data/spamSample1.txt").write_bytes(b"")
    with pytest.raises(ValueError, match=r"spamSample1\.txt.*空文件"):
        experiment("_data").read_text("spamSample1.txt")


def test_stems_and_features_line_up_with_the_vocabulary(experiment):
    email = experiment("_email")
    stems = email.preprocess("<b>Buy</b> today:\n$5 money, a@b.c http://x.y/1")
    assert stems == ["bui", "todai", "dollarnumb", "monei", "emailaddr", "httpaddr"]
    indices = email.word_indices(stems, ["bui", "dai", "monei"])
    assert indices == [1, 3]
    assert email.features(indices, 3).tolist() == [1, 0, 1]
    with pytest.raises(ValueError, match=r"vocab\.txt.*1900"):
        experiment("spam").load_vocabulary(1900)


def test_line_ends_do_not_change_a_credit(experiment):
    path = Path("data/vocab.txt")
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8", newline="\r\n")
    assert experiment("_data").describe(path, "", "")["source"] == "SpamAssassin 语料"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"X": np.eye(2), "labels": [0, 1]}, "没有变量 y.*labels"),
        ({"X": np.eye(2), "y": [1, 2]}, "0 和 1"),
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM" + bytes(512), r"v7\.3.*save -v7"),
        (b"<html>Not found</html>" * 20, r"不是 \.mat 文件"),
        (b"", r"不是 \.mat 文件"),
        ((ROOT / "data" / "dataset_2.mat").read_bytes()[:500], "已损坏"),
    ],
    ids=["missing variable", "wrong labels", "v7.3", "web page", "empty", "cut short"],
)
def test_a_bad_mat_file_is_named_with_its_cause(experiment, content, cause):
    path = Path("data/bad.mat")
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        savemat(path, content)
    with pytest.raises(ValueError, match=rf"bad\.mat.*{cause}"):
        experiment("_data").load_samples("bad.mat")


def test_the_scripts_fit_the_page():
    def width(line):
        return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)

    scripts = (ROOT / "experiments").glob("*.py")
    lines = [line for path in scripts for line in path.read_text(encoding="utf-8").splitlines()]
    assert max(map(width, lines)) <= 88
