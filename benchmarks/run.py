"""Time the SVM lab against a build by hand and against the peers that are installed."""

import argparse
import functools
import importlib.util
import itertools
import shutil
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import measure
import psutil
from contestants import REPORT, Baseline, Contestant, Ours, PythonTeX, Quarto, Watching, call

CASES = {
    "cold": "Cold build",
    "nothing": "Nothing changed",
    "sentence": "One sentence",
    "experiment": "One experiment",
}
# How many times faster than each rival we mean to be.
TARGETS = {
    ("cold", Ours): {Baseline: 2, PythonTeX: 2, Quarto: 2},
    ("nothing", Ours): {Baseline: 0.5, Quarto: 2},
    ("sentence", Ours): {Baseline: 1.5, PythonTeX: 1.5, Quarto: 2},
    ("sentence", Watching): {Baseline: 3, PythonTeX: 3, Quarto: 2},
    ("experiment", Ours): {PythonTeX: 1.5, Quarto: 2},
    ("experiment", Watching): {PythonTeX: 4, Quarto: 2},
}
editions = itertools.count(101)


def trial(contestant: Contestant, case: str, *, memory: bool) -> float:
    """Make the change, measure the build, and check that the change is in the PDF."""
    n, expected = next(editions), "Sentence"
    if case == "cold":
        contestant.clean()
    elif case == "sentence":
        contestant.edit_sentence(n)
        expected = f"Sentence{n}"
    elif case == "experiment":
        contestant.edit_experiment(n)
        expected = f"Result{n}"
    build = functools.partial(contestant.build, case)
    if isinstance(contestant, Watching):
        watch = psutil.Process(contestant.process.pid)
        value = measure.peak_megabytes(build, watch) if memory else measure.seconds(build)
        contestant.rest()
    else:
        value = measure.peak_megabytes(build) if memory else measure.seconds(build)
    assert contestant.shows(expected), f"{contestant.name} gave a stale PDF"
    return value


def rivals(skipped: list[str]) -> list[type[Contestant]]:
    installed = {
        Baseline: True,
        PythonTeX: shutil.which("pythontex"),
        Quarto: shutil.which("quarto") and importlib.util.find_spec("jupyter_cache"),
    }
    for kind, present in installed.items():
        if not present:
            print(f"{kind.name} is not installed; see docs/performance.md")
    return [kind for kind, present in installed.items() if present and kind.name not in skipped]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--skip", nargs="*", default=[], choices=[PythonTeX.name, Quarto.name])
    options = parser.parse_args()
    times: dict[tuple[str, type], list[float]] = defaultdict(list)
    memory: dict[type, float] = defaultdict(float)

    with tempfile.TemporaryDirectory() as temporary:
        place = Path(temporary)
        ours = Ours(place / "ours", None)
        call(ours.folder, REPORT, "pack", "--overleaf")
        export = Path(shutil.copy(ours.folder / "build/overleaf.zip", place))
        others = [kind(place / kind.__name__, export) for kind in rivals(options.skip)]
        watching = Watching(place / "watching", None)
        watching.start()
        try:
            # The first round warms the caches, and measures memory instead of time.
            for number in range(options.rounds + 1):
                print(f"round {number} of {options.rounds}", flush=True)
                for case in CASES:
                    field = [ours, *others, *[watching] * ((case, Watching) in TARGETS)]
                    turn = number % len(field)
                    for each in field[turn:] + field[:turn]:
                        value = trial(each, case, memory=not number)
                        if number:
                            times[case, type(each)].append(value)
                        else:
                            memory[type(each)] = max(memory[type(each)], value)
        finally:
            watching.process.terminate()
            watching.process.wait()

    kinds = [Ours, Watching, *map(type, others)]
    rows = [["Seconds: median (least–most)", *(kind.name for kind in kinds)]]
    for case, title in CASES.items():
        rows.append([title, *(measure.summary(t) if (t := times[case, k]) else "" for k in kinds)])
    rows.append(["Largest process, MB", *(f"{memory[kind]:.0f}" for kind in kinds)])
    print(f"\n{measure.machine()}\n\n{measure.table(rows)}")

    rows = [["Times faster (target)", *(each.name for each in others)]]
    for (case, kind), targets in TARGETS.items():
        rows.append([f"{CASES[case]}, `{kind.name}`"])
        for rival in map(type, others):
            ratio = statistics.median(times[case, rival]) / statistics.median(times[case, kind])
            target = targets.get(rival)
            verdict = f" ({target}{', missed' * (ratio < target)})" if target else ""
            rows[-1].append(f"{ratio:.2f}{verdict}")
    print(measure.table(rows))


if __name__ == "__main__":
    main()
