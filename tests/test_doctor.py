"""``doctor`` finds what is missing, and names the command that suits the machine."""

import os
import re
import subprocess

import pytest

from report import doctor, needs
from report.doctor import Machine
from report.resources import resource


def pretend(monkeypatch, machine, missing):
    places = {need.name: "somewhere" for need in needs.NEEDS if need.name not in missing}
    monkeypatch.setattr(doctor, "this_machine", lambda: machine)
    monkeypatch.setattr(doctor, "_locate", lambda _: places)


def remedies():
    return {finding.name: finding.remedy for finding in doctor.examine() if not finding.ok}


def test_a_machine_that_runs_the_tests_lacks_nothing_required():
    findings = {finding.name: finding for finding in doctor.examine()}
    assert [name for name, each in findings.items() if each.required and not each.ok] == []
    assert os.path.isfile(findings["xeCJK.sty"].detail)


def test_every_package_that_the_class_loads_is_checked():
    source = resource("cls/SEU-AI-Report.cls").read_text("utf-8")
    lists = re.findall(r"\\(?:RequirePackage|LoadClass)(?:\[[^]]*\])?\{([^}]*)\}", source)
    loaded = {name.strip() for names in lists for name in names.split(",")}
    assert "hyperref" in loaded
    assert loaded - {need.name.rpartition(".")[0] for need in needs.NEEDS} == set()


def test_without_tex_one_command_installs_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    found = remedies()
    assert {"xelatex", "latexmk", "ctexart.cls"} <= set(found)
    assert found["xelatex"] == found["ctexart.cls"]
    assert doctor.install_hint("siunitx.sty") == f"to install TeX: {found['xelatex']}"


@pytest.mark.parametrize(
    ("system", "command"),
    [("debian", "texlive-lang-chinese"), ("macos", "mactex"), ("windows", "winget install MiKTeX")],
)
def test_each_system_gets_its_own_installer(monkeypatch, system, command):
    pretend(monkeypatch, Machine(system, None), [need.name for need in needs.NEEDS])
    (remedy,) = set(remedies().values())
    assert command in remedy
    assert doctor.install_hint().endswith(remedy)


@pytest.mark.parametrize(
    ("machine", "command", "for_siunitx", "for_unknown"),
    [
        (Machine("debian", "apt"), "recommends texlive-science", "texlive-science", "apt-file"),
        (Machine("debian", "tlmgr"), "tlmgr install algorithmicx", "install siunitx", "tlmgr"),
        (Machine("macos", "tlmgr"), "tlmgr install algorithmicx", "install siunitx", "tlmgr"),
        (Machine("windows", "miktex"), "packages install algorithmicx", "siunitx", "Console"),
    ],
)
def test_a_missing_package_is_named(monkeypatch, machine, command, for_siunitx, for_unknown):
    pretend(monkeypatch, machine, ["algpseudocode.sty"])
    assert remedies()["algpseudocode.sty"].endswith(command)
    assert doctor.install_hint("siunitx.sty").endswith(for_siunitx)
    assert for_unknown in doctor.install_hint("unheard-of.sty")


def test_apt_adds_only_fonts_to_a_tex_that_it_did_not_install(monkeypatch):
    pretend(monkeypatch, Machine("debian", "tlmgr"), ["ulem.sty", "NotoSerifCJK-Regular.ttc"])
    assert doctor.missing_debian_packages() == ["fonts-noto-cjk"]


def test_miktex_needs_perl(monkeypatch, tmp_path):
    pretend(monkeypatch, Machine("windows", "miktex"), [])
    monkeypatch.setenv("PATH", str(tmp_path))
    assert remedies() == {"perl": "winget install StrawberryPerl.StrawberryPerl"}


@pytest.mark.skipif(doctor.this_machine().tex != "apt", reason="needs Debian's TeX Live")
def test_each_debian_package_brings_what_it_is_listed_for():
    def output(*command):
        return subprocess.check_output(command, encoding="utf-8")

    places = {finding.name: finding.detail for finding in doctor.examine() if finding.ok}
    paths = {
        os.path.realpath(places[need.name]): need for need in needs.NEEDS if need.name in places
    }
    owners = [line.split(": ") for line in output("dpkg", "-S", *paths).splitlines()]
    listing = output("dpkg-query", "-Wf", "${Package} ${Depends}\n")
    depends = {line.split()[0]: re.findall(r"[\w.+-]+", line) for line in listing.splitlines()}
    for owner, path in owners:
        brought = {paths[path].debian}
        for _ in range(3):
            brought |= {name for package in brought for name in depends.get(package, [])}
        assert owner in brought or "dejavu" in owner, path  # newer releases split that package
