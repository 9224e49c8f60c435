"""``make`` and bootstrap.py install what is missing, once.

The environment is real. The installers are scripts that note their arguments, because the tests
must neither use the network nor change the machine.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from report import needs, scaffold
from report.resources import resource

on_linux = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("make"), reason="needs Linux and make"
)
TEX = ("kpsewhich", *(need.name for need in needs.PROGRAMS))


@dataclass
class Machine:
    folder: Path
    bin: Path

    def program(self, name, body=""):
        script = f'#!/bin/sh\necho "{name} $*" >> "{self.bin}/calls"\n{body}\n'
        (self.bin / name).write_text(script, "utf-8")
        (self.bin / name).chmod(0o755)

    def make(self, **variables):
        """Run ``make report``; return its outcome and the calls that it made."""
        (self.bin / "calls").write_bytes(b"")
        done = subprocess.run(
            [shutil.which("make"), "report"],
            cwd=self.folder,
            env={"PATH": str(self.bin), **variables},
            capture_output=True,
            encoding="utf-8",
            timeout=60,
        )
        return done, (self.bin / "calls").read_text("utf-8").splitlines()

    def called(self):
        done, calls = self.make()
        assert done.returncode == 0, done.stderr
        return list(dict.fromkeys(call.split()[0] for call in calls))

    def edit(self, name, old=b"", new=b""):
        path = self.folder / name
        time.sleep(0.02)  # make compares times, and the clock of the file system is coarse
        path.write_bytes(path.read_bytes().replace(old, new))


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path / "实验 #1", tmp_path / "bin")
    scaffold.create(machine.folder)
    machine.bin.mkdir()
    for name in filter(shutil.which, (*TEX, "env", "cp", "ln")):
        (machine.bin / name).symlink_to(shutil.which(name))
    machine.program("python3", f'exec "{sys.executable}" "$@"')
    machine.program("report")
    packages = Path(sysconfig.get_path("purelib")).relative_to(sys.prefix)
    machine.program(
        "uv",
        f'cp "{machine.bin}/report" .venv/bin; echo "{resource("")}" > .venv/{packages}/kit.pth',
    )
    return machine


@pytest.fixture
def debian(machine):
    """A machine without TeX, whose apt-get can install it."""
    for name in TEX:
        (machine.bin / name).unlink(missing_ok=True)
    programs = " ".join(filter(None, map(shutil.which, TEX)))
    machine.program("apt-get", f'[ "$1" = update ] || ln -s {programs} "{machine.bin}"')
    machine.program("sudo", 'exec "$@"')
    return machine


@on_linux
def test_packages_are_installed_again_only_when_the_requirements_change(machine):
    _, calls = machine.make()
    assert re.search(r"--compile-bytecode --constraint \S+ \S+\.whl matplotlib numpy$", calls[1])
    assert machine.called() == ["report"]
    machine.edit("pyproject.toml")
    assert machine.called() == ["python3", "report"]
    machine.edit(".toolkit/requirements.txt", b"numpy==", b"numpy>=")
    assert machine.called() == ["python3", "uv", "report"]
    machine.edit("pyproject.toml", b'"numpy",', b'"numpy", "scipy",')
    assert machine.make()[1][-2].endswith("numpy scipy")


@on_linux
def test_a_moved_folder_is_set_up_again(machine):
    machine.called()
    machine.folder = machine.folder.rename(machine.folder.with_name("renamed"))
    assert machine.called() == ["python3", "uv", "report"]
    assert machine.called() == ["report"]


@on_linux
@pytest.mark.parametrize(("fault", "from_scratch"), [("kill -9 $PPID", True), ("exit 1", False)])
def test_an_unfinished_installation_is_taken_up_again(machine, fault, from_scratch):
    working = (machine.bin / "uv").read_bytes()
    machine.program("uv", fault)
    done, calls = machine.make()
    assert done.returncode != 0
    assert "report build" not in calls
    (machine.bin / "uv").write_bytes(working)
    _, calls = machine.make()
    assert ("--force-reinstall" in calls[1], calls[2]) == (from_scratch, "report build")


@on_linux
def test_debian_gets_tex_after_being_told_what_that_is(debian):
    done, calls = debian.make()
    packages = " ".join(needs.debian_packages())
    assert packages in done.stderr
    assert calls[-2].endswith(f"--no-install-recommends {packages}")
    assert calls[-1] == "report build"
    assert any(call.startswith("sudo") for call in calls) == (os.geteuid() != 0)
    assert debian.called() == ["report"]


@on_linux
def test_the_switch_prints_the_command_instead(debian):
    done, calls = debian.make(REPORT_INSTALL_TEX="0")
    assert done.returncode != 0
    assert "apt-get install --no-install-recommends texlive-xetex" in done.stderr
    assert [call.split()[0] for call in calls] == ["python3", "uv"]


def test_the_pins_meet_the_requirements_and_hold_no_address():
    text = resource("requirements.txt").read_text("utf-8")
    assert "://" not in text
    pins = dict(re.findall(r"^([\w-]+)==(\S+)", text, re.MULTILINE))
    project = tomllib.loads(resource("pyproject.toml").read_text("utf-8"))["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            assert wanted.name.lower() in pins, "run `make pins`"
            assert pins[wanted.name.lower()] in wanted.specifier, "run `make pins`"
