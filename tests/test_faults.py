"""Whatever happens to a build, nothing is torn, left running or lost, and the next one is right."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest
from support import wait_until

POSIX = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def user_files(lab):
    paths = (path for path in lab.root.rglob("*") if path.is_file())
    return {
        path: path.read_bytes() for path in paths if not path.is_relative_to(lab.root / "build")
    }


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_experiments_that_crash_exit_or_wait_for_input(lab, start):
    scripts = {
        "aborts": "import os\nos.abort()",
        "vanishes": "import os\nos._exit(0)",
        "exits": "import sys\nsys.exit(3)",
        "asks": "input('C = ')",
        "ends": "import sys\nreport.record(x=1)\nsys.exit(0)",
        "leaves": "import subprocess, sys\nreport.depends_on()\n"
        "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(300)'])",
    }
    for name, code in scripts.items():
        lab.experiment(name, f"import numpy; {code}")
    lab.document(r"\VAR{results.ends.x}")
    env = {"REPORT_START_METHOD": start}
    outcome = lab.fail(env=env)
    assert "before the script had finished" in outcome.error_at("experiments/aborts.py:3")
    assert "before the script had finished" in outcome.error_at("experiments/vanishes.py")
    assert "exit(3)" in outcome.error_at("experiments/exits.py:3")
    assert "keyboard input" in outcome.error_at("experiments/asks.py:2")
    assert len(outcome.errors) == 4
    wait_until(lambda: not lab.processes(), 5)
    assert lab.fail(env=env).ran.keys() == {"aborts", "vanishes", "exits", "asks"}


@POSIX
@pytest.mark.parametrize("blow", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_build_keeps_finished_experiments_and_leaves_no_process(lab, blow):
    lab.experiment("quick", "report.record(x=1)")
    lab.experiment(
        "slow",
        """
        import multiprocessing, numpy, os, time
        if __name__ == "__main__" and not os.path.exists("hurry"):
            multiprocessing.Process(target=time.sleep, args=(300,)).start()
            print("waiting")
            time.sleep(300)
    """,
    )
    lab.document(r"x=\VAR{results.quick.x}")
    with lab.start("build", "--jobs", "2") as build:
        output = lab.root / "build/.cache/run/slow/out/output.txt"
        wait_until(
            lambda: (
                (lab.root / "build/results/quick").exists()
                and output.exists()
                and output.read_bytes()
            )
        )
        build.send_signal(getattr(signal, blow))
        assert "Traceback" not in build.communicate(timeout=20)[0]
    assert build.returncode == (-9 if blow == "SIGKILL" else 130)
    wait_until(lambda: not lab.processes(), 5)
    lab.write("hurry", "")
    assert lab.build().ran.keys() == {"slow"}
    assert "x=1" in lab.text()


@POSIX
def test_sigkill_at_any_moment(lab):
    lab.experiment("a", "report.record(x=open('data/x').read())")
    lab.document(r"\tableofcontents\section{x=\VAR{results.a.x}}\label{s}see \ref{s}")
    lab.write("data/x", "0")
    lab.build()
    lab.write("data/x", "1")
    began = time.monotonic()
    lab.build()
    span, moments = time.monotonic() - began, random.Random(3)
    for n in range(2, 8):
        lab.write("data/x", f"{n}")
        before = user_files(lab)
        with lab.start("build") as build:
            time.sleep(span * (n - 2 + moments.random()) / 6)
            build.kill()
        wait_until(lambda: not lab.processes(), 5)
        assert any(lab.text().count(f"x={value}") == 2 for value in (n - 1, n))
        lab.build()
        assert lab.text().count(f"x={n}") == 2
        assert user_files(lab) == before


def test_endless_tex_is_stopped_at_its_line(lab):
    lab.write("report.toml", "[build]\ntex_timeout = 3")
    lab.document("text\n\\def\\again{\\again}\\again")
    place = "templates/report.tex" if sys.platform == "win32" else "templates/report.tex:5"
    # A script's background job starts with SIGINT ignored.
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        outcome = lab.fail()
    finally:
        signal.signal(signal.SIGINT, usual)
    assert "after 3 seconds" in outcome.error_at(place)
    assert not lab.processes()
    lab.write("report.toml", "")
    lab.document("mended")
    lab.build()
    assert "mended" in lab.text()


@POSIX
def test_endless_tex_dies_with_a_killed_build(lab):
    lab.document("\\def\\again{\\again}\\again")
    with lab.start("build") as build:
        wait_until((lab.root / "build/.cache/pass/report.aux").exists)
        build.kill()
    wait_until(lambda: not lab.processes(), 5)


def test_two_builds_at_once_run_each_experiment_once(lab):
    lab.experiment("a", "import time\ntime.sleep(1)\nreport.record(x=1)")
    lab.document(r"x=\VAR{results.a.x}")
    with lab.start("build") as one, lab.start("build") as two:
        output = one.communicate()[0] + two.communicate()[0]
    assert (one.returncode, two.returncode) == (0, 0)
    assert output.count("run  a") == 1
    assert "waiting for another build" in output
    assert "x=1" in lab.text()


def check_build_without_room(lab, take_room, give_room):
    lab.experiment("a", "report.record(x=open('data/x').read(), padding='p' * 50_000)")
    lab.document(r"x=\VAR{results.a.x}")
    lab.write("data/x", "0")
    lab.build()
    for n, room in enumerate([0, 70_000, 150_000], 1):
        good = lab.pdf.read_bytes()
        lab.write("data/x", f"{n}")
        numbers = rf"\BLOCK{{for n in range({n * 9000})}}\VAR{{n}}\par\BLOCK{{endfor}}"
        lab.document(r"x=\VAR{results.a.x} " + numbers)
        assert lab.fail(**take_room(room)).errors
        assert lab.pdf.read_bytes() == good
        give_room()
        lab.build()
        assert f"x={n}" in lab.text()


@POSIX
def test_writes_that_fail_part_way(lab):
    import resource

    def limit(room):
        return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))}

    check_build_without_room(lab, limit, lambda: None)


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="mounts a small disk")
def test_a_full_disk(lab):
    disk = lab.root / "build"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=90m", "tmpfs", disk]).returncode:
        pytest.skip("this machine does not allow a mount")

    def fill(room):
        status = os.statvfs(disk)
        (disk / "filler").write_bytes(bytes(status.f_bavail * status.f_frsize - room))
        return {}

    try:
        check_build_without_room(lab, fill, (disk / "filler").unlink)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_document_cannot_run_programs_or_configure_latexmk(lab):
    for place in ("latexmkrc", "templates/latexmkrc"):
        lab.write(place, "open(my $f, '>', 'escaped');")
    lab.document(r"\immediate\write18{kpsewhich --version}shell=\the\shellescape")
    lab.build()
    assert "shell=0" in lab.text()
    assert not list(lab.root.rglob("escaped"))
