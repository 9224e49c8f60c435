"""Versions of installed packages, read from folder names: importlib.metadata is too slow."""

import functools
import os
import re
import sys
from pathlib import Path


def search_path() -> list[Path]:
    """Return the folders that a worker imports packages from."""
    start = 0 if sys.flags.safe_path else 1  # a worker has its script's folder there instead
    return [Path(entry) for entry in sys.path[start:] if os.path.isdir(entry)]


class Packages:
    @functools.cached_property
    def _metadata(self) -> dict[str, tuple[str, Path]]:
        found: dict[str, tuple[str, Path]] = {}
        for folder in search_path():
            for name in sorted(os.listdir(folder)):
                if parts := re.fullmatch(r"([^-]+)-([^-]+).*\.(dist|egg)-info", name):
                    found.setdefault(parts[1].lower(), (parts[2], folder / name))
        return found

    @functools.cached_property
    def _providers(self) -> dict[str, set[str]]:
        providers: dict[str, set[str]] = {}
        for distribution, (_, folder) in self._metadata.items():
            for listing in filter(Path.is_file, (folder / "RECORD", folder / "top_level.txt")):
                for module in set(re.findall(r"\n(\w+)", "\n" + listing.read_text("utf-8"))):
                    providers.setdefault(module, set()).add(distribution)
        return providers

    def providing(self, module: str) -> list[str]:
        return sorted(self._providers.get(module, ()))

    def version(self, distribution: str) -> str:
        return self._metadata.get(distribution, ("absent",))[0]
