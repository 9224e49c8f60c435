"""Wall time and memory of something that starts processes."""

import contextlib
import os
import platform
import statistics
import threading
import time
from collections.abc import Callable

import psutil


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def peak_megabytes(action: Callable[[], object], root: psutil.Process | None = None) -> float:
    """The largest resident size of any one process, sampled; this slows it, so it is not timed."""
    peak, over = 0, threading.Event()

    def sample() -> None:
        nonlocal peak
        while not over.wait(0.005):
            for process in [*(root or psutil.Process()).children(recursive=True), root]:
                with contextlib.suppress(psutil.Error):
                    peak = max(peak, process.memory_info().rss if process else 0)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        action()
    finally:
        over.set()
        sampler.join()
    return peak / 1e6


def summary(times: list[float]) -> str:
    places = 3 if max(times) < 0.2 else 2
    return (
        f"{statistics.median(times):.{places}f} ({min(times):.{places}f}–{max(times):.{places}f})"
    )


def table(rows: list[list[str]]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    hardware = f"{os.cpu_count()} cores, {memory:.0f} GiB"
    return f"{platform.system()}, {hardware}, Python {platform.python_version()}"
