"""Experiments start and end side by side; no order of those moments may spoil a build.

Each test slows one step down, so that an order which is otherwise rare is certain.
"""

from itertools import takewhile

from support import wait_until
from test_faults import POSIX
from test_tracking import SHOW_ALL


def wait_for_file(name):
    return f"import os, time\nwhile not os.path.exists({name!r}): time.sleep(0.01)\n"


def test_an_experiment_ends_while_its_size_is_being_measured(lab):
    env = lab.at_startup("""
        import sys, threading, time
        def delay(event, args):
            if event == "os.scandir" and str(args[0]).rstrip("/\\\\").endswith("out"):
                if threading.current_thread() is threading.main_thread():
                    open("measuring", "w").close()
                    time.sleep(0.5)
        sys.addaudithook(delay)
    """)
    lab.experiment("a", wait_for_file("measuring") + "report.record(x=1)")
    lab.document(SHOW_ALL)
    lab.build(env=env)
    assert "a=1" in lab.text()


def test_a_new_experiment_ends_while_old_ones_are_being_checked(lab):
    env = lab.at_startup("""
        import threading, time
        def slow_loops(frame, event, value):
            lines = [None]
            def step(frame, event, value):
                if event == "line":
                    time.sleep(0.2 * (frame.f_lineno == lines[-1]))
                    lines.append(frame.f_lineno)
                return step
            return step if frame.f_code.co_filename.endswith("scheduler.py") else None
        threading.settrace(slow_loops)
    """)
    lab.document(SHOW_ALL)
    for name in "abc":
        lab.experiment(name, "report.record(x=0)")
    lab.build()
    lab.experiment("new", "report.record(x=1)")
    assert lab.build(env=env).ran.keys() == {"new"}
    assert "new=1" in lab.text()


@POSIX
def test_one_experiment_dies_while_an_interrupt_is_stopping_the_next(lab):
    env = lab.at_startup("""
        import sys, threading, time
        def delay(event, args):
            if event == "os.killpg" and threading.current_thread() is threading.main_thread():
                time.sleep(0.2)
        sys.addaudithook(delay)
    """)
    for name in "abc":
        lab.experiment(name, f"open('{name}', 'w').close()\n" + wait_for_file("never"))
    lab.document("text")
    with lab.start("build", "--jobs", "3", env=env) as build:
        try:
            wait_until(lambda: all((lab.root / name).exists() for name in "abc"))
            build.terminate()
            output = build.communicate(timeout=30)[0]
        finally:
            build.kill()
    assert build.returncode == 130, output
    wait_until(lambda: not lab.processes(), 5)


def test_a_package_folder_changes_while_an_experiment_waits_for_its_imports(lab, tmp_path):
    site = tmp_path / "packages"
    site.mkdir()
    (site / "seaborn.py").write_text(wait_for_file(str(tmp_path / "go")), "utf-8")
    # The longer script starts first: a and b at once, then c in a's place.
    lab.experiment(
        "a", f"open({str(site / 'new.py')!r}, 'w').close()\nreport.record(x=1)" + "#" * 99
    )
    lab.experiment("b", "import seaborn\nreport.record(x=2)" + "#" * 50)
    lab.experiment("c", "import numpy\nreport.record(x=3)")
    lab.document(SHOW_ALL)
    with lab.start("build", "--jobs", "2", env={"PYTHONPATH": str(site)}) as build:
        output = "".join(takewhile(lambda line: not line.startswith("run  c"), build.stdout))
        (tmp_path / "go").touch()
        output += build.communicate()[0]
    assert build.returncode == 0, output
    assert "a=1; b=2; c=3" in lab.text()


def test_an_experiment_removes_a_file_that_the_first_draft_is_copying(lab):
    env = lab.at_startup("""
        import os, sys, time
        def delay(event, args):
            if event == "open" and str(args[0]).endswith(os.path.join("templates", "scrap.txt")):
                open("copying", "w").close()
                while os.path.exists(args[0]):
                    time.sleep(0.01)
        sys.addaudithook(delay)
    """)
    lab.write("templates/scrap.txt", "")
    remove = "os.remove('templates/scrap.txt')\nreport.record(x=1)"
    lab.experiment("a", wait_for_file("copying") + remove)
    lab.document(SHOW_ALL)
    lab.build(env=env)
    assert "a=1" in lab.text()
