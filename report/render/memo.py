"""Keep the LaTeX of listings and long tables, which take most of the time that rendering does."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from report import files
from report.project import Folder


class Memo:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder.cache / "rendered" / files.toolkit_version()
        if not self.folder.is_dir():
            shutil.rmtree(self.folder.parent, ignore_errors=True)
            self.folder.mkdir(parents=True)
        self._used: set[Path] = set()

    def get(self, ingredients: object, make: Callable[[], Any]) -> Any:
        """Return what ``make`` gives, as JSON keeps it; ``ingredients`` must decide that alone."""
        path = self.folder / f"{files.digest_bytes(ascii(ingredients).encode())}.json"
        self._used.add(path)
        kept = files.load_cache(path, list)
        if not kept:
            files.save_cache(path, kept := [make()])
        return kept[0]

    def drop_unused(self) -> None:
        for path in set(self.folder.glob("*.json")) - self._used:
            path.unlink()
