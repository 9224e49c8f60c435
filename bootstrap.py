"""Sets up .venv beside this file and, on Debian or Ubuntu, the missing parts of TeX.

It does nothing twice, and needs the network only when there is something to install. The same
file serves the toolkit's repository and each folder that `report new` makes.

It starts under any Python from 3.8, so that an old one can still hand over to uv or say what
is wrong, and then runs itself again inside .venv.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import shutil
import site
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TOOLKIT = Path(".toolkit")  # in a report folder: the toolkit's wheel and its pinned versions
HOME = VENV / "home.mk"  # where .venv was made: its scripts hold that path
INSTALLED = VENV / "installed.txt"  # a digest of each set of requirements that it meets
INSTALLING = VENV / "installing.txt"  # left behind only by an interrupted installation
READY = VENV / "ready"  # lets make skip this script
MINIMUM = (3, 11)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--dev", action="store_true", help="add the tools that test the toolkit")
    parser.add_argument("--no-tex", action="store_true", help="set up Python only")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    os.chdir(ROOT)
    if not options.inside:
        create_environment()
        script = ROOT / Path(__file__).name
        sys.exit(subprocess.call([str(PYTHON), "-P", str(script), "--inside", *sys.argv[1:]]))
    install_packages(options.dev)
    if not options.no_tex:
        READY.unlink(missing_ok=True)
        install_tex()
        READY.touch()


def say(message: str) -> None:
    print(f"set-up: {message}", file=sys.stderr, flush=True)


def succeeds(*command: str | Path, quiet: bool = False) -> bool:
    sink = subprocess.DEVNULL if quiet else None
    try:
        return subprocess.call([str(part) for part in command], stdout=sink, stderr=sink) == 0
    except OSError:
        return False


def create_environment() -> None:
    place = ROOT.as_posix().replace("$", "$$").replace("#", r"\#")
    home = os.fsencode(f"MADE_IN := {place}\n")  # in make's syntax: the Makefile compares it too
    moved = HOME.exists() and HOME.read_bytes() != home
    usable = f"import sys; sys.exit(sys.version_info < {MINIMUM} or sys.prefix == sys.base_prefix)"
    if moved or not succeeds(PYTHON, "-I", "-c", usable, quiet=True):
        if sys.version_info >= MINIMUM:
            command = [sys.executable, "-I", "-m", "venv", "--without-pip"]
        elif shutil.which("uv"):
            command = ["uv", "venv", "--no-project", "--python", ">={}.{}".format(*MINIMUM)]
        else:
            sys.exit(
                "set-up: this is Python {}.{}; {}.{} or later is needed. Install it, or install "
                "uv, which fetches it.".format(*sys.version_info[:2], *MINIMUM)
            )
        say("creating .venv")
        shutil.rmtree(VENV, ignore_errors=True)
        if not succeeds(*command, VENV):
            sys.exit("set-up: could not create .venv")
    if moved or not HOME.exists():
        HOME.write_bytes(home)


def requirements(dev: bool) -> tuple[list[str], str]:
    """The installer's arguments, and a digest of everything that decides their outcome."""
    import tomllib

    try:
        project = tomllib.loads(Path("pyproject.toml").read_text("utf-8-sig")).get("project", {})
    except (OSError, ValueError) as error:
        sys.exit(f"set-up: pyproject.toml: {error}")
    wheels = sorted(TOOLKIT.glob("*.whl"))
    if len(wheels) == 1:
        pins = TOOLKIT / "requirements.txt"
        wanted = [str(wheels[0]), *project.get("dependencies", [])]
    elif not wheels and Path("report/needs.py").is_file():
        pins = Path("requirements.txt")
        wanted = ["--editable", ".[svm,notebook,dev]" if dev else ".[svm]"]
    else:
        sys.exit(f"set-up: {TOOLKIT} must hold one wheel of the toolkit, and holds {len(wheels)}")
    digest = hashlib.sha256(repr(project).encode())
    for path in (pins, *wheels):
        digest.update(path.read_bytes() if path.exists() else b"")
    return ["--constraint", str(pins)] * pins.exists() + wanted, digest.hexdigest()


def install_packages(dev: bool) -> None:
    arguments, digest = requirements(dev)
    met = [digest, f"{digest}+dev"] if dev else [digest]
    if INSTALLED.exists() and set(met) <= set(INSTALLED.read_text("ascii").split()):
        return
    say("installing the Python packages into .venv")
    if shutil.which("uv"):
        # Without bytecode the first build would take seconds longer; pip compiles it anyway.
        install = ["uv", "pip", "install", "--python", str(PYTHON), "--compile-bytecode"]
    else:
        ensure_pip()
        install = [str(PYTHON), "-I", "-m", "pip", "install", "--quiet"]
    again = ["--force-reinstall"] if INSTALLING.exists() else []
    # A replaced wheel may carry the version number of the old one.
    replaced = list(TOOLKIT.glob("*.whl")) if INSTALLED.exists() else []
    INSTALLED.unlink(missing_ok=True)
    READY.unlink(missing_ok=True)
    INSTALLING.touch()
    if not (
        all(succeeds(*install, "--force-reinstall", "--no-deps", wheel) for wheel in replaced)
        and succeeds(*install, *again, *arguments)
    ):
        if not again:
            INSTALLING.unlink()
        sys.exit("set-up: the Python packages were not installed; mend the above and try again")
    INSTALLED.write_text("\n".join(met), "ascii")
    INSTALLING.unlink()


def ensure_pip() -> None:
    if succeeds(PYTHON, "-I", "-m", "pip", "--version", quiet=True):
        return
    if succeeds(PYTHON, "-I", "-m", "ensurepip", quiet=True):
        return
    package = "python{}.{}-venv".format(*sys.version_info)  # Debian ships ensurepip separately
    if not (apt_install([package]) and succeeds(PYTHON, "-I", "-m", "ensurepip")):
        sys.exit(f"set-up: this Python has no pip. Install uv, or on Debian or Ubuntu {package}.")


def install_tex() -> None:
    site.addsitedir(sysconfig.get_path("purelib"))  # the toolkit may have arrived a moment ago
    from report import doctor

    if packages := doctor.missing_debian_packages():
        apt_install(packages)
    absent = [finding for finding in doctor.examine() if not finding.ok]
    for remedy in dict.fromkeys(finding.remedy for finding in absent):
        names = [finding.name for finding in absent if finding.remedy == remedy]
        more = f" and {len(names) - 4} more" if len(names) > 4 else ""
        say(f"not found: {', '.join(names[:4])}{more}. To install:\n    {remedy}")
    if any(finding.required for finding in absent):
        sys.exit(1)


def apt_install(packages: list[str]) -> bool:
    switch = os.environ.get("REPORT_INSTALL_TEX", "1").lower()
    if switch in ("0", "no", "off", "false") or not shutil.which("apt-get"):
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    say(
        f"installing with {' '.join([*sudo, 'apt-get'])} (REPORT_INSTALL_TEX=0 turns this off):"
        f"\n    {' '.join(packages)}"
    )
    # One unreachable source fails the update, and need not stop the installation.
    succeeds(*sudo, "apt-get", "update", "-qq")
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=120"]
    return succeeds(*sudo, *apt, "install", "-y", "-q", "--no-install-recommends", *packages)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
