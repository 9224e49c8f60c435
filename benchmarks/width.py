"""Time everything but the SVM lab: the other commands, and reports from tiny to huge."""

import functools
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import measure
import psutil
import pypdfium2
from contestants import LATEXMK, REPORT, Ours, call, substitute

ROUNDS = 3
editions = itertools.count(101)
PROSE = "实验结果表明，模型在测试集上的表现与理论分析一致，误差主要来自样本的随机性。" * 12
SCRIPT = """\
import matplotlib.pyplot as plt, numpy as np, report
x = np.random.default_rng({seed}).normal(size=200)
for name in ("line", "histogram"):
    plt.plot(x) if name == "line" else plt.hist(x)
    report.figure(name)
report.record(mean=x.mean(), edition=100)
"""


def write(folder: Path, name: str, text: str) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, "utf-8")


def make_report(folder: Path, kind: str, experiments: int, rows: int = 0) -> Path:
    """A report with two figures and three pages for each experiment, and a table of ``rows``."""
    body = ["Sentence100"]
    for n in range(experiments):
        write(folder, f"experiments/e{n}.py", SCRIPT.format(seed=n))
        text = f"{PROSE}\n\n" * 4 if experiments > 1 else ""
        body.append(
            f"\\section{{Part {n}}}\\VAR{{results.e{n}.mean|sig}} "
            f"\\VAR{{results.e{n}.edition}}\n\n{text}"
            f"\\includegraphics[width=.45\\linewidth]{{e{n}/line}}"
            f"\\includegraphics[width=.45\\linewidth]{{e{n}/histogram}}\n\n{text}"
        )
    if rows:
        table = f"[dict(n=n, name=f'run_{{n}}', loss=n / 64) for n in range({rows})]"
        write(folder, "experiments/rows.py", f"import report\nreport.record(rows={table})")
        body.append('\\VAR{table(results.rows.rows, "Rows")}')
    lines = [f"\\documentclass{{{kind}}}", "\\begin{document}", *body, "\\end{document}"]
    write(folder, "templates/report.tex", "\n".join(lines))
    return folder


def median(action: Callable[[], object], before: Callable[[], object] = lambda: None) -> str:
    times = []
    for _ in range(ROUNDS):
        before()
        time.sleep(0.05)
        times.append(measure.seconds(action))
    return f"{statistics.median(times):.3g}"


def commands(place: Path) -> None:
    lab = Ours(place / "lab", None).folder
    call(lab, REPORT, "build")
    timed = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "import report": [sys.executable, "-c", "import report"],
        **{
            f"report {words}": [REPORT, *words.split()]
            for words in ("--help", "doctor", "new new", "results", "pack", "pack --overleaf")
        },
    }
    tidy = functools.partial(shutil.rmtree, lab / "new", ignore_errors=True)
    rows = [
        [f"`{name}`", median(functools.partial(call, lab, *command), tidy)]
        for name, command in timed.items()
    ]
    print(measure.table([["On the SVM lab", "Seconds"], *rows]))


def size(title: str, folder: Path) -> list[str]:
    def edit(name: str, word: str) -> Callable[[], None]:
        return lambda: substitute(folder / name, rf"{word}\d+", f"{word}{next(editions)}")

    build = functools.partial(call, folder, REPORT, "build")
    clean = functools.partial(shutil.rmtree, folder / "build", ignore_errors=True)
    memory = measure.peak_megabytes(build)
    cold = median(build, clean)
    build()
    row = [cold, median(build), median(build, edit("templates/report.tex", "Sentence"))]
    row.append(median(build, edit("experiments/e0.py", "edition=")))
    pages = len(pypdfium2.PdfDocument((folder / "build/report.pdf").read_bytes()))

    call(folder, REPORT, "pack", "--overleaf")
    shutil.unpack_archive(folder / "build/overleaf.zip", folder / "plain")
    plain = functools.partial(call, folder / "plain", *LATEXMK)
    plain()
    by_hand = median(plain, edit("plain/report.tex", "Sentence"))
    return [title, str(pages), *row, by_hand, f"{memory:.0f}"]


def large_input(place: Path) -> None:
    folder = make_report(place / "input", "article", 1)
    write(
        folder, "experiments/big.py", "import report\nreport.record(b=open('big', 'rb').read()[-1])"
    )
    with (folder / "big").open("wb") as file:
        file.writelines(os.urandom(10**6) for _ in range(1000))

    def change_last_byte() -> None:
        before = (folder / "big").stat()
        with (folder / "big").open("r+b") as file:
            file.seek(-1, os.SEEK_END)
            file.write(bytes([next(editions) % 256]))
        os.utime(folder / "big", ns=(before.st_atime_ns, before.st_mtime_ns))

    def edit() -> None:
        substitute(folder / "templates/report.tex", r"Sentence\d+", f"Sentence{next(editions)}")

    build = functools.partial(call, folder, REPORT, "build")
    build()
    rows = [
        ["Nothing changed", median(build)],
        ["One sentence", median(build, edit)],
        ["The input touched", median(build, (folder / "big").touch)],
        ["Its last byte changed, its date set back", median(build, change_last_byte)],
    ]
    last = (folder / "big").read_bytes()[-1]
    assert f'"b": {last}\n' in (folder / "build/results/big/results.json").read_text("utf-8")
    print(measure.table([["With a 1 GB input", "Seconds"], *rows]))


def long_watch(place: Path) -> None:
    folder = make_report(place / "watch", "SEU-AI-Report", 1)
    rows = []
    with subprocess.Popen([REPORT, "watch"], cwd=folder, stdout=subprocess.PIPE) as watch:
        assert watch.stdout
        process = psutil.Process(watch.pid)
        for save in range(201):
            next(line for line in watch.stdout if line.startswith(b"watching"))
            if save in (10, 100, 200):
                time.sleep(1)
                family = [process, *process.children(recursive=True)]
                total = sum(each.memory_info().rss for each in family)
                rows.append(
                    [
                        str(save),
                        f"{process.memory_info().rss / 1e6:.1f}",
                        f"{total / 1e6:.0f}",
                        str(len(family)),
                    ]
                )
            name, word = (
                ("templates/report.tex", "Sentence")
                if save % 5
                else ("experiments/e0.py", "edition=")
            )
            substitute(folder / name, rf"{word}\d+", f"{word}{next(editions)}")
        watch.terminate()
    print(measure.table([["Saves", "`watch`, MB", "With its helpers, MB", "Processes"], *rows]))


def sizes(place: Path) -> None:
    reports = {
        "One page": ("SEU-AI-Report", 1),
        "One page, `article`": ("article", 1),
        "5 experiments, 1,000 rows": ("SEU-AI-Report", 5, 1000),
        "50 experiments, 10,000 rows": ("SEU-AI-Report", 50, 10_000),
    }
    rows = [
        size(title, make_report(place / str(n), *shape))
        for n, (title, shape) in enumerate(reports.items())
    ]
    heads = ["Seconds", "Pages", "Cold", "No change", "One sentence", "One experiment"]
    print(measure.table([[*heads, "One sentence, plain latexmk", "Largest process, MB"], *rows]))


if __name__ == "__main__":
    print(measure.machine(), end="\n\n")
    for part in (commands, sizes, large_input, long_watch):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as temporary:
                part(Path(temporary))
