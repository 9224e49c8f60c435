"""``report new`` makes a complete folder and overwrites nothing. test_install.py builds one."""

import io
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from report import scaffold
from report.diagnostics import ReportError
from report.resources import PACKAGE, resource


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "第 1 次" / "实验 报告"


def test_the_starter_is_complete(folder):
    written = scaffold.create(folder)
    assert {path.relative_to(folder).as_posix() for path in written} == set(contents(folder))
    assert set(contents(folder)) >= {
        *("report.toml", "experiments/fit.py", "templates/report.tex", "templates/ref.bib"),
        *("Makefile", "bootstrap.py", "pyproject.toml", ".gitignore", ".gitattributes"),
        ".github/workflows/report.yml",
    }


def test_the_example_brings_the_lab_and_its_libraries(folder):
    scaffold.create(folder, "svm")
    files = contents(folder)
    for name in ("report.toml", "experiments/spam.py", "templates/report.tex", "data/glass.csv"):
        assert files[name] == resource(name).read_bytes()
    assert "experiments/fit.py" not in files
    libraries = tomllib.loads(files["pyproject.toml"].decode())["project"]["dependencies"]
    assert sorted(libraries) == ["matplotlib", "nltk", "numpy", "scikit-learn", "scipy"]


def test_an_unknown_example_is_refused(folder):
    with pytest.raises(ReportError, match="choose from: svm"):
        scaffold.create(folder, "svn")
    assert not folder.exists()


def test_clashes_are_named_before_anything_is_written(folder):
    folder.mkdir(parents=True)
    mine = {"report.toml": b"mine", "templates": b"a file where a folder goes", "notes.md": b"mine"}
    for name, data in mine.items():
        (folder / name).write_bytes(data)
    with pytest.raises(ReportError, match=r"report\.toml, .*templates"):
        scaffold.create(folder)
    assert contents(folder) == mine

    (folder / "report.toml").unlink()
    (folder / "templates").unlink()
    scaffold.create(folder)
    assert contents(folder)["notes.md"] == b"mine"


def test_the_folder_says_nothing_about_this_machine(folder):
    scaffold.create(folder)
    files = contents(folder)
    (wheel,) = (name for name in files if name.endswith(".whl"))
    archive = zipfile.ZipFile(io.BytesIO(files.pop(wheel)))
    files |= {name: archive.read(name) for name in archive.namelist()}
    assert "report/_bundled/cls/SEU-AI-Report.cls" in files
    assert not [name for name in files if name.endswith((".pyc", "direct_url.json"))]
    for place in (PACKAGE, Path(sys.prefix), folder):
        assert not [name for name, data in files.items() if str(place).encode() in data]


def test_one_line_of_gitignore_lets_results_be_committed_unchanged(folder):
    def git(*arguments):
        command = ["git", "-c", "core.autocrlf=true", *arguments]
        return subprocess.check_output(command, cwd=folder)

    scaffold.create(folder)
    (folder / "build/results/fit").mkdir(parents=True)
    (folder / "build/results/fit/output.txt").write_bytes(b"a\r\n")
    (folder / "build/report.pdf").touch()
    git("init", "-q")
    git("add", ".")
    assert git("ls-files", "build") == b""
    assert b".whl" in git("ls-files", ".toolkit")

    ignore = folder / ".gitignore"
    ignore.write_bytes(ignore.read_bytes().replace(b"#!", b"!"))
    git("add", ".")
    assert git("ls-files", "build") == b"build/results/fit/output.txt\n"
    assert git("show", ":build/results/fit/output.txt") == b"a\r\n"
