"""An experiment runs again exactly when something that it used has changed."""

import json
import os
import shutil
import socket
import sqlite3
import sys

import openpyxl
import pytest
from support import BIB, Lab, wait_until

BOTH_STARTS = pytest.mark.parametrize("start", ["fork", "spawn"])
SHOW_ALL = r"\BLOCK{for name, values in results.items()}\VAR{name}=\VAR{values.x}; \BLOCK{endfor}"


def save_workbook(path, value):
    book = openpyxl.Workbook()
    book.active.append(["v"])
    book.active.append([value])
    book.save(path)


def save_database(path, value):
    connection = sqlite3.connect(path)
    connection.executescript(
        f"create table if not exists t(v); delete from t; insert into t values({value})"
    )
    connection.close()


@BOTH_STARTS
def test_each_kind_of_input_reruns_its_own_experiment_and_no_other(lab, start):
    env = {"REPORT_START_METHOD": start}
    scripts = {
        "code": "x = 1",
        "helper": "from _help import x",
        "text": "x = int(open('data/数据 1.txt').read())",
        "array": "import numpy\nx = numpy.loadtxt('data/a.csv')",
        "sheet": "x = report.read_table('data/b.xlsx').v[0]",
        "base": "import sqlite3\n"
        "x, = sqlite3.connect('data/c.db').execute('select v from t').fetchone()",
        "folder": "import glob\nx = len(glob.glob('data/many/*.txt'))",
        "absent": "from pathlib import Path\nx = 1 + Path('data/later').exists()",
        "opened": "try: x = int(open('data/extra').read())\nexcept OSError: x = 1",
        "optional": "try: from _optional import x\nexcept ImportError: x = 1",
        "size": "import os\nx = os.path.getsize('data/sized')",
        "entry": "import os\nx, = [e.stat().st_size for e in os.scandir('data/one')]",
        "line": "import linecache\nx = int(linecache.getline('data/a.csv', 1))",
        "params": "x = report.params()['x']",
        "variable": "import os\nx = int(os.getenv('LAB_SEED', 1))",
        "chained": "x = report.results('text')['x']",
    }
    for name, code in (scripts | {"still": "import numpy\nx = 7"}).items():
        lab.experiment(name, f"{code}\nreport.record(x=x)")
    lab.document(SHOW_ALL, r"\raggedright")

    def set_inputs(n):
        lab.write("experiments/_help.py", f"x = {n}")
        for name in ("数据 1.txt", "a.csv", f"many/{n}.txt"):
            lab.write(f"data/{name}", f"{n}")
        lab.write("data/sized", "x" * n)
        lab.write("data/one/file", "x" * n)
        save_workbook(lab.root / "data/b.xlsx", n)
        save_database(lab.root / "data/c.db", n)
        lab.write("report.toml", f"[params.params]\nx = {n}")

    set_inputs(1)
    assert len(lab.build(env=env).ran) == 17
    assert all(f"{name}=1;" in lab.text() for name in scripts)

    set_inputs(2)
    lab.replace("experiments/code.py", "x = 1", "x = 2")
    lab.write("data/later", "")
    lab.write("data/extra", "2")
    lab.write("experiments/_optional.py", "x = 2")
    outcome = lab.build(env=env | {"LAB_SEED": "2"})
    assert outcome.ran == {
        "code": "experiments/code.py changed",
        "helper": "experiments/_help.py changed",
        "text": "data/数据 1.txt changed",
        "array": "data/a.csv changed",
        "sheet": "data/b.xlsx changed",
        "base": "data/c.db changed",
        "folder": "the list of files in data/many changed",
        "absent": "data/later appeared",
        "opened": "data/extra appeared",
        "optional": "experiments/_optional.py appeared",
        "size": "data/sized changed",
        "entry": "data/one/file changed",
        "line": "data/a.csv changed",
        "params": "[params.params] changed",
        "variable": "the environment variable LAB_SEED appeared",
        "chained": "the results of text changed",
    }
    assert all(f"{name}=2;" in lab.text() for name in scripts)
    assert "results.helper.x: 1 -> 2" in outcome.output
    assert not list(lab.root.rglob("__pycache__"))


def test_a_touch_a_prose_edit_and_a_new_name_run_nothing(lab):
    data = lab.write("data/x", "1")
    lab.experiment("a", "report.params()\nreport.record(x=open('data/x').read())")
    lab.document(r"old \VAR{student.name} \VAR{results.a.x}")
    lab.build()
    for path in (data, lab.root / "experiments/a.py"):
        os.utime(path)
    lab.write("data/unread", "")
    lab.write("experiments/_unused.py", "")
    lab.write("report.toml", '[student]\nname = "Wang"')
    lab.replace("templates/report.tex", "old", "new")
    assert lab.build().ran == {}
    assert "new Wang 1" in lab.text()
    assert "up to date" in lab.build().output
    assert lab.build("--force").ran == {"a": "--force"}


def test_an_edit_that_keeps_size_and_date_is_seen(lab):
    data = lab.write("data/x", "1")
    lab.experiment("a", "report.record(x=open('data/x').read())")
    lab.document(SHOW_ALL)
    lab.build()
    before = data.stat()
    data.write_bytes(b"2")
    os.utime(data, ns=(before.st_atime_ns, before.st_mtime_ns))
    if sys.platform == "win32":
        lab.replace("templates/report.tex", ";", ";{}")  # Windows reports no change time
    lab.build()
    assert "a=2" in lab.text()


def test_versions_of_python_and_of_imported_packages(lab, tmp_path):
    site = tmp_path / "packages"
    for name in ("used", "unused"):
        (site / f"{name}-1.0.dist-info").mkdir(parents=True)
        (site / f"{name}-1.0.dist-info/RECORD").write_text(f"{name}.py,,\n", "utf-8")
        (site / f"{name}.py").write_text("", "utf-8")
    env = {"PYTHONPATH": str(site)}
    lab.experiment("a", "import numpy, used\nreport.record(x=1)")
    lab.experiment("b", "import scipy.linalg\nreport.record(x=1)")
    lab.experiment("c", "import numpy\nreport.record(x=1)")
    lab.document(SHOW_ALL)
    lab.build("--jobs", "1", env=env)
    records = {n: lab.root / f"build/results/{n}/record.json" for n in "abc"}
    inputs = {n: json.loads(path.read_bytes())["inputs"] for n, path in records.items()}
    assert {"package:numpy", "package:scipy"} <= inputs["b"].keys()
    assert "package:scipy" not in inputs["c"]  # though it was forked with scipy loaded

    for name in ("used", "unused"):
        (site / f"{name}-1.0.dist-info").rename(site / f"{name}-2.0.dist-info")
    lab.replace("build/results/b/record.json", f'"{inputs["b"]["python:"]}"', '"3.10.0"')
    assert lab.build(env=env).ran == {
        "a": "used changed from 1.0 to 2.0",
        "b": f"Python changed from 3.10.0 to {inputs['b']['python:']}",
    }


def test_figure_style_lost_outputs_and_figures_no_longer_made(lab):
    lab.experiment("a", "import matplotlib.pyplot as plt\nplt.title('T'); report.figure('图 1.5')")
    lab.experiment("b", "open('left.txt', 'w').write('x')")
    lab.document(r"\includegraphics[width=5cm]{a/图 1.5}")
    lab.build()
    before = lab.pdf.read_bytes()
    lab.write("matplotlibrc", "axes.facecolor: yellow")
    assert lab.build().ran == {"a": "matplotlibrc appeared"}
    assert lab.pdf.read_bytes() != before

    (lab.root / "build/results/a/图 1.5.pdf").unlink()
    (lab.root / "left.txt").unlink()
    assert lab.build().ran == {"a": "build/results/a/图 1.5.pdf is gone", "b": "left.txt is gone"}

    lab.replace("experiments/a.py", "图 1.5", "图 1.6")
    error = lab.fail().error_at("templates/report.tex:4")
    assert 'did you mean "a/图 1.6"' in error


def test_a_deleted_experiment_cannot_reach_the_pdf_and_returns_without_running(lab):
    lab.experiment("a", "report.record(x=1)")
    lab.document(r"\VAR{results.a.x}")
    lab.build()
    script = lab.root / "experiments/a.py"
    script.rename(script.with_name("_a.py"))
    assert 'results has no value "a"' in lab.fail().error_at("templates/report.tex:4")
    assert not (lab.root / "build/results/a").exists()
    script.with_name("_a.py").rename(script)
    assert lab.build().ran == {}


def test_an_input_edited_during_the_run_is_not_taken_for_fresh(lab):
    lab.write("data/x", "1")
    lab.experiment(
        "a",
        """
        import time
        x = open("data/x").read()
        print("read")
        time.sleep(1 if x == "1" else 0)
        report.record(x=x)
    """,
    )
    lab.document(SHOW_ALL)
    with lab.start("build") as build:
        output = lab.root / "build/.cache/run/a/out/output.txt"
        wait_until(lambda: output.exists() and output.read_bytes())
        lab.write("data/x", "2")
        assert "data/x was edited while it ran" in build.communicate()[0]
    assert "a=2" in lab.text()


def test_unseen_inputs_run_every_time_until_they_are_declared(lab):
    lab.write("data/in/x", "1")
    child = """
        import subprocess, sys
        code = "print(open('data/in/x').read())"
        report.record(x=int(subprocess.check_output([sys.executable, "-I", "-c", code])))
    """
    lab.experiment("child", child)
    pooled = "joblib.Parallel(2)([joblib.delayed(subprocess.call)([sys.executable, '-V'])])"
    lab.experiment("pooled", f"import joblib, subprocess, sys\n{pooled}\nreport.record(x=0)")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        lab.experiment(
            "net", f"import socket\nsocket.create_connection({address}).close()\nreport.record(x=0)"
        )
        lab.document(SHOW_ALL)
        lab.build()
        ran = lab.build().ran
    assert ran["child"].startswith("experiments/child.py:4 starts another program")
    assert ran["net"].startswith("experiments/net.py:3 uses the network")
    assert "report.depends_on" in ran["child"]
    assert "starts another program" in ran["pooled"]

    (lab.root / "experiments/net.py").unlink()
    (lab.root / "experiments/pooled.py").unlink()
    lab.replace(
        "experiments/child.py", "import report", "import report; report.depends_on('data/in')"
    )
    lab.build()
    assert lab.build().ran == {}
    lab.write("data/in/x", "2")
    assert lab.build().ran == {"child": "data/in/x changed"}
    assert "child=2" in lab.text()


@BOTH_STARTS
def test_files_read_by_pool_workers_are_seen(lab, start):
    env = {"REPORT_START_METHOD": start}
    read = "def read(name):\n    return int(open(name).read())\n"
    lab.experiment(
        "pool",
        f"""import multiprocessing, numpy\n{read}
if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        report.record(x=pool.map(read, ["data/p"])[0])
""",
    )
    lab.experiment(
        "futures",
        f"""import concurrent.futures\n{read}
if __name__ == "__main__":
    with concurrent.futures.ProcessPoolExecutor(1) as pool:
        report.record(x=pool.submit(read, "data/f").result())
""",
    )
    lab.experiment(
        "job",
        f"""from joblib import Parallel, delayed\n{read}
report.record(x=Parallel(2)([delayed(read)("data/j")])[0])
""",
    )
    lab.document(SHOW_ALL)
    for name in "pfj":
        lab.write(f"data/{name}", "1")
    lab.build(env=env)
    assert lab.build(env=env).ran == {}
    for name in "pfj":
        lab.write(f"data/{name}", "2")
    assert lab.build(env=env).ran.keys() == {"pool", "futures", "job"}
    assert "futures=2; job=2; pool=2;" in lab.text()
    assert not lab.processes()


def test_experiments_that_pass_files_or_keep_their_own_settle(lab):
    lab.write("data/raw", "1")
    lab.experiment("a_reads", "report.record(x=open('data/clean').read())")
    lab.experiment(
        "z_writes", "open('data/clean', 'w').write(open('data/raw').read())\nreport.record(x=0)"
    )
    lab.experiment(
        "keeps",
        """
        import os, sqlite3, tempfile
        if not os.path.exists("out"):
            os.mkdir("out")
        open("out/log", "a").write("ran")
        with sqlite3.connect("out/runs.db") as db:
            db.execute("create table if not exists t(v)")
            db.execute("insert into t values(1)")
        with tempfile.TemporaryDirectory() as scratch:
            open(os.path.join(scratch, "t"), "w").close()
            os.listdir(scratch)
        report.record(x=len(os.listdir("out")))
    """,
    )
    lab.document(SHOW_ALL)
    lab.build("--jobs", "1")
    lab.write("data/raw", "2")
    assert lab.build().ran.keys() == {"a_reads", "z_writes"}
    assert "reads=2" in lab.text()
    assert (lab.root / "out/log").read_bytes() == b"ran"


def test_results_order_experiments_and_unchanged_results_stop_the_chain(lab):
    lab.experiment("a", "report.record(x=report.results('b')['x'] + 1)")
    lab.experiment("b", "report.record(x=1)")
    lab.document(SHOW_ALL)
    lab.build("--jobs", "1")
    assert "a=2; b=1" in lab.text()
    lab.experiment("b", "report.record(x=1)  # a comment")
    assert lab.build().ran.keys() == {"b"}

    lab.experiment("b", "1 / 0")
    assert lab.fail().errors == ["experiments/b.py:2: error: ZeroDivisionError: division by zero"]
    lab.experiment("b", "report.results('a')")
    assert "wait for each other" in lab.fail().output
    lab.experiment("b", "report.record(x=5)")
    lab.build()
    assert "a=6; b=5" in lab.text()


def test_results_from_a_server_are_typeset_frozen_without_its_libraries(lab, tmp_path):
    (tmp_path / "server").mkdir()
    (tmp_path / "server/big_library.py").write_text("factor = 21", "utf-8")
    lab.write("data/x", "2")
    lab.experiment(
        "a",
        "import big_library, os\nif not os.path.exists('out'): os.mkdir('out')\n"
        "report.record(x=big_library.factor * int(open('data/x').read()))",
    )
    lab.document(SHOW_ALL)
    lab.build(env={"PYTHONPATH": str(tmp_path / "server")})
    shutil.rmtree(tmp_path / "server")

    laptop = Lab(tmp_path / "laptop")
    for name in ("data", "experiments", "templates", "build/results"):
        shutil.copytree(lab.root / name, laptop.root / name)
    laptop.replace("experiments/a.py", "\n", "\r\n")  # as git checks it out on Windows
    assert laptop.build("--frozen").ran == {}
    assert "a=42" in laptop.text()
    assert "big_library" in laptop.fail().output  # a plain build is not fooled by that success
    laptop.build("--frozen")

    laptop.write("data/x", "3")
    assert "data/x changed" in laptop.fail("--frozen").error_at("experiments/a.py")
    laptop.write("data/x", "2")
    laptop.replace("experiments/a.py", "*", "+")
    assert "experiments/a.py changed" in laptop.fail("--frozen").output


def test_files_that_a_script_writes_by_itself_are_followed_too(lab):
    lab.experiment("a", "open('templates/made.tex', 'w').write('by the script')")
    lab.document(r"\input{made}")
    lab.build()
    lab.write("templates/made.tex", "by a trial run")
    assert lab.build().ran == {"a": "templates/made.tex, which it wrote, has changed"}
    assert "by the script" in lab.text()

    lab.experiment("a", "")
    for _ in range(2):
        assert "no longer makes it" in lab.fail().error_at("templates/made.tex")
    (lab.root / "experiments/a.py").unlink()
    assert "no longer makes it" in lab.fail().error_at("templates/made.tex")
    lab.document("without it")
    lab.build()


def test_a_bibliography_from_elsewhere_is_followed(lab, tmp_path):
    lab.document(r"\cite{k}\bibliographystyle{plain}\bibliography{library}")
    for year in ("1968", "2011"):
        (tmp_path / "library.bib").write_text(BIB.replace("1968", year), "utf-8")
        lab.build(env={"BIBINPUTS": f"{tmp_path};"})
        assert year in lab.text()
