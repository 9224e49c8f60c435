"""The manual's examples build, and say what the manual says that they do."""

import re
import unicodedata
from pathlib import Path

import pytest
from support import examples, squeezed

ROOT = Path(__file__).parent.parent


def write_examples(lab, page):
    for name, text in examples(page):
        lab.write(name, text.encode())


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("../README.md", "close to the expected 3.5"),
        ("quickstart-zh.md", "曲线下的面积为 1.9998"),
        ("templates.md", "svm_rbf reaches 91.2%"),
        ("experiments.md", "the answer is 42"),
    ],
)
def test_examples(lab, page, words):
    write_examples(lab, page)
    lab.build()
    assert squeezed(words) in squeezed(lab.text())


def test_the_tutorial(lab):
    (lab.root / "report.toml").unlink()
    lab.run("new", ".")
    for name in ("experiments/fit.py", "data/points.csv"):
        (lab.root / name).unlink()
    write_examples(lab, "tutorial.md")
    assert "results.cooling.rate = " in lab.run("results").output
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    assert f"`{lab.run('pack').output.splitlines()[-1].removesuffix(' is ready')}`" in page
    assert "within half a degree" in lab.text()

    lab.replace("data/readings.csv", "43.4", "46.4")
    promised = re.search(r"```\n(run .*)\n(.*)\n```", page).groups()
    assert set(promised) <= set(lab.fail().output.splitlines())


def test_the_config_and_the_table_of_numbers(lab):
    write_examples(lab, "commands.md")
    page = (ROOT / "docs/templates.md").read_text("utf-8").replace("\\|", "|")
    rows = re.findall(r"(?m)^\| `(\\VAR\{[\d\[(].*)` \| (.*) \|$", page)
    assert len(rows) >= 10
    lab.document("\n\n".join([*(f"{tag};" for tag, _ in rows), r"\VAR{params.teacher}"]))
    lab.build()
    expected = unicodedata.normalize("NFKC", "".join(f"{shown};" for _, shown in rows))
    assert f"{expected}李老师" in squeezed(lab.text())


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")
        ):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text("utf-8"))
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
