"""Puts the class, the starter and the example into the wheel, under report/_bundled/.

Hatch's own ``force-include`` would also pack git-ignored files, and would give an editable
install a stale copy.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        for entry in self.config["bundle"]:
            top = Path(self.root, entry)
            if not top.exists():
                raise FileNotFoundError(f"{entry} is missing, and the wheel needs it")
            for path in [top, *top.rglob("*")]:
                name = path.relative_to(self.root).as_posix()
                if path.is_file() and not self.build_config.path_is_excluded(name):
                    build_data["force_include"][str(path)] = f"report/_bundled/{name}"
