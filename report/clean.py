"""Remove what the toolkit generated, and nothing else that may lie in build/."""

import contextlib

from report import files
from report.lock import locked
from report.progress import Progress
from report.project import Folder


def clean(folder: Folder, progress: Progress) -> None:
    with locked(folder, progress):
        archives = files.load_cache(folder.cache / "archives.json", list[str])
        generated = [folder.pdf, folder.synctex, folder.tex, folder.results, folder.preview]
        generated += [folder.build / name for name in archives]
        generated += [path for path in folder.cache.iterdir() if not path.name.endswith("lock")]
        for path in [*generated, *folder.build.glob(".*.partial")]:
            files.remove(path)
    with contextlib.suppress(OSError):  # a watch may hold its lock; the user may keep files here
        files.remove(folder.cache)
        folder.build.rmdir()
