"""What is missing on this machine, and the command that installs it."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from report.needs import FONTS, NEEDS, PACKAGES, POPULAR, PROGRAMS, Need, debian_packages

_APT = "apt-get install --no-install-recommends"
_WHOLE_TEX = {
    "macos": "brew install --cask mactex-no-gui",
    "windows": "winget install MiKTeX.MiKTeX StrawberryPerl.StrawberryPerl",
    "fedora": "sudo dnf install texlive-scheme-full google-noto-serif-cjk-fonts",
    "arch": "sudo pacman -S texlive texlive-langchinese texlive-langcjk biber noto-fonts-cjk",
    "other": "install TeX Live: https://tug.org/texlive/quickinstall.html",
}


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    required: bool
    detail: str
    remedy: str  # empty when ok; findings that one command mends all carry that command


@dataclass(frozen=True)
class Machine:
    system: str  # "debian", or a key of _WHOLE_TEX
    tex: str | None  # what installs its TeX packages: "apt", "tlmgr", "miktex", "system"


def this_machine() -> Machine:
    managers = {"apt-get": "debian", "dnf": "fedora", "pacman": "arch"}
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform) or next(
        (name for program, name in managers.items() if shutil.which(program)), "other"
    )
    kpsewhich = shutil.which("kpsewhich")
    if kpsewhich is None:
        return Machine(system, None)
    home = Path(kpsewhich).resolve()
    if "miktex" in str(home).lower():
        return Machine(system, "miktex")
    if home.parent == Path("/usr/bin"):
        return Machine(system, "apt" if system == "debian" else "system")
    return Machine(system, "tlmgr")


def examine() -> list[Finding]:
    machine = this_machine()
    places = _locate(machine)
    absent = tuple(need for need in NEEDS if need.name not in places)
    version = "{}.{}.{}".format(*sys.version_info)
    findings = [Finding("Python", True, True, f"{version} at {sys.executable}", "")]
    if machine.tex == "miktex":  # the other distributions bring the Perl that latexmk is written in
        perl = shutil.which("perl")
        remedy = "" if perl else "winget install StrawberryPerl.StrawberryPerl"
        findings.append(Finding("perl", bool(perl), True, perl or "latexmk needs it", remedy))
    for need in NEEDS:
        if need.name in places:
            findings.append(Finding(need.name, True, need.required, places[need.name], ""))
            continue
        alike = tuple(each for each in absent if _by_apt(each, machine) == _by_apt(need, machine))
        detail = f"not found; used {need.purpose}" if need.purpose else "not found"
        remedy = _remedy(alike if need.texlive or _by_apt(need, machine) else (need,), machine)
        findings.append(Finding(need.name, False, need.required, detail, remedy))
    return findings


def missing_debian_packages() -> list[str]:
    """What apt could add. It cannot extend a TeX that was installed in another way."""
    machine = this_machine()
    places = _locate(machine)
    return debian_packages(tuple(n for n in NEEDS if n.name not in places and _by_apt(n, machine)))


def install_hint(filename: str | None = None) -> str:
    """One line on how to install TeX, or the package that holds a file or program."""
    machine = this_machine()
    known = tuple(need for need in (*NEEDS, *POPULAR) if need.name == filename)
    if filename is None or machine.tex is None:
        return f"to install TeX: {_remedy(NEEDS, Machine(machine.system, None))}"
    if known:
        return f"to install {filename}: {_remedy(known, machine)}"
    search = {
        "apt": f"`apt-file search /{filename}` names the package to install with apt-get",
        "tlmgr": f"`tlmgr search --global --file /{filename}` names the package to install",
        "miktex": f"search for {filename} under Packages in MiKTeX Console, and install it",
    }
    return search.get(machine.tex, f"install the TeX package that holds {filename}")


def _by_apt(need: Need, machine: Machine) -> bool:
    return machine.system == "debian" and (machine.tex in (None, "apt") or not need.texlive)


def _remedy(needs: tuple[Need, ...], machine: Machine) -> str:
    sudo = "sudo " if hasattr(os, "geteuid") and os.geteuid() != 0 else ""
    if all(_by_apt(need, machine) for need in needs):
        return f"{sudo}{_APT} {' '.join(debian_packages(needs))}"
    if machine.tex in (None, "system"):
        return _WHOLE_TEX[machine.system]
    names = " ".join(dict.fromkeys(need.texlive for need in needs if need.texlive))
    if not names:
        return "install the font Noto Serif CJK SC: https://github.com/notofonts/noto-cjk"
    if machine.tex == "miktex":
        return f"miktex packages install {names}"
    writable = os.access(Path(shutil.which("kpsewhich") or "").resolve().parent, os.W_OK)
    return f"{'' if writable else sudo}tlmgr install {names}"


def _locate(machine: Machine) -> dict[str, str]:
    """Where each need is met, by name."""
    places = {need.name: path for need in PROGRAMS if (path := shutil.which(need.name))}
    files = _kpsewhich([need.name for need in (*PACKAGES, *FONTS)], machine)
    for need in (*PACKAGES, *FONTS):
        if path := files.get(need.name.lower()) or _system_font(need.instead):
            places[need.name] = path
    return places


def _kpsewhich(names: list[str], machine: Machine) -> dict[str, str]:
    program = shutil.which("kpsewhich")
    if program is None:
        return {}
    # MiKTeX would otherwise offer to download each missing file.
    options = ["--miktex-disable-installer"] if machine.tex == "miktex" else []
    try:
        output = subprocess.run(
            [program, *options, *names], stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return {}
    return {Path(line).name.lower(): line for line in output.decode(errors="replace").splitlines()}


def _system_font(names: tuple[str, ...]) -> str | None:
    folders = (
        Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "Fonts"),
        Path("/System/Library/Fonts/Supplemental"),
    )
    paths = (folder / name for name in names for folder in folders)
    return next((str(path) for path in paths if path.is_file()), None)
