"""From the sdist to a handed-in report, outside the checkout and without the network."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest
from support import pdf_pages, squeezed

from report.resources import resource

BIN = "Scripts" if os.name == "nt" else "bin"
IGNORED = ("data/.DS_Store", "experiments/__pycache__/x.pyc", "starter/build/report.pdf")


def run(*command, cwd):
    variables = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=variables, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("packaging")
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", scratch, cwd=resource(""))
    (sdist,) = scratch.iterdir()
    with tarfile.open(sdist) as archive:
        archive.extractall(scratch, filter="data")
    source = scratch / sdist.name.removesuffix(".tar.gz")
    for name in IGNORED:
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).touch()
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=source)
    return next((source / "dist").iterdir())


def install(wheel, home):
    """Install into a new environment that sees our libraries, but not the editable checkout."""
    venv.create(home, symlinks=os.name != "nt")
    python = home / BIN / "python"
    pip = (sys.executable, "-m", "pip", "--python", home)
    run(*pip, "install", "--no-index", "--no-deps", wheel, cwd=home)
    packages = run(python, "-c", "import sysconfig as s; print(s.get_path('purelib'))", cwd=home)
    # The .pth files in a folder named this way are not read, and the checkout is in one of those.
    Path(packages.strip(), "libraries.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    where = run(python, "-c", "import report; print(report.__file__)", cwd=home)
    assert Path(where.strip()).is_relative_to(packages.strip())
    return shutil.which("report", path=home / BIN)


def test_the_wheel_holds_the_package_and_its_data_and_nothing_ignored(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"report"}
    bundled = {name.removeprefix("report/_bundled/") for name in names}
    assert bundled >= {"cls/SEU-AI-Report.cls", "starter/.gitignore", "data/spamTrain.mat"}
    assert not bundled & set(IGNORED)
    sources = (path for path in resource("report").rglob("*.*") if path.is_file())
    wanted = {path.relative_to(resource("")).as_posix() for path in sources}
    assert {name for name in wanted - names if not name.endswith((".pyc", ".DS_Store"))} == set()


def test_from_installation_to_hand_in(wheel, tmp_path):
    report = install(wheel, tmp_path / "first")
    folder = tmp_path / "实验 报告"
    run(report, "new", folder.name, cwd=tmp_path)
    run(report, "build", cwd=folder)
    text = squeezed("".join(pdf_pages(folder / "build/report.pdf")))
    for words in ("线性回归", "斜率为2.00", "拟合直线", "均方根误差", "周志华", "np.polyfit"):
        assert words in text

    run(report, "pack", cwd=folder)
    run(report, "pack", "--overleaf", cwd=folder)
    handed_in = zipfile.ZipFile(folder / "build/00000000_你的姓名_线性回归.zip").namelist()
    assert {"fit.py", "report.tex"} <= {Path(name).name for name in handed_in}
    assert any(name.endswith(".pdf") for name in handed_in)
    overleaf = zipfile.ZipFile(folder / "build/overleaf.zip").namelist()
    assert {"report.tex", "SEU-AI-Report.cls"} <= set(overleaf)

    run(report, "new", "lab", "--example", "svm", cwd=tmp_path)
    assert (tmp_path / "lab/data/glass.csv").read_bytes() == resource("data/glass.csv").read_bytes()

    # Another machine has only the folder, and the copy of the toolkit inside it.
    (copy,) = folder.glob(".toolkit/*.whl")
    shutil.rmtree(tmp_path / "first")
    report = install(copy, tmp_path / "second")
    (folder / "build/report.pdf").unlink()
    run(report, "build", "--frozen", cwd=folder)
    assert (folder / "build/report.pdf").exists()
