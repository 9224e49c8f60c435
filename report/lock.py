"""One build at a time in a folder."""

import contextlib
from collections.abc import Iterator

from filelock import FileLock, Timeout

from report.progress import Progress
from report.project import Folder


@contextlib.contextmanager
def locked(folder: Folder, progress: Progress) -> Iterator[None]:
    folder.cache.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.cache / "lock", is_singleton=True)  # pack holds it around its build
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress.note("waiting for another build of this folder to finish")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
