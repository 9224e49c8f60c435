"""build/results: putting a finished run in place, and reading what the next stage needs."""

import itertools
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from report import files
from report.project import Project
from report.run import records, values
from report.run.session import OUTPUT, RESULTS


@dataclass(frozen=True)
class Result:
    """What one experiment gives to the templates."""

    values: dict[str, Any]
    figures: dict[str, Path]
    output: Path
    sources: list[Path]  # the script, then the helpers that it imported


def load(project: Project, name: str, record: records.Record) -> Result:
    folder = project.results / name
    return Result(
        values=json.loads((folder / RESULTS).read_bytes()),
        figures={Path(n).stem: folder / n for n in record.outputs if n.endswith(".pdf")},
        output=folder / OUTPUT,
        sources=[project.root / key for key in record.keys("code") if not Path(key).is_absolute()],
    )


def names(project: Project, results: Mapping[str, Result | None], failed: Any) -> dict[str, Any]:
    """Return all that a template can use; ``failed`` stands for an experiment without results."""
    return {
        "report": msgspec.structs.asdict(project.config.report),
        "student": msgspec.structs.asdict(project.config.student),
        "params": project.config.params,
        "results": {name: result.values if result else failed for name, result in results.items()},
    }


def install(project: Project, name: str, out: Path, record: records.Record) -> list[str]:
    """Swap the new results in whole, and describe the values that differ from the old ones."""
    (out / records.RECORD).write_bytes(records.encode(record))
    folder, old = project.results / name, out.with_name("old")
    folder.parent.mkdir(exist_ok=True)
    if folder.exists():
        folder.rename(old)
    out.rename(folder)
    try:
        before, after = ((each / RESULTS).read_bytes() for each in (old, folder))
        return [] if before == after else _differences(name, json.loads(before), json.loads(after))
    except (OSError, ValueError):
        return []


def _differences(name: str, before: Any, after: Any) -> list[str]:
    def compare(old: Any, new: Any, path: str) -> Any:
        if old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict):
            for key in old | new:
                yield from compare(old.get(key, ...), new.get(key, ...), values.member(path, key))
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from compare(*pair, values.member(path, index))
        else:
            yield f"{path}: {values.brief(old, 40)} -> {values.brief(new, 40)}"

    path = values.member("results", name)
    lines = list(itertools.islice(compare(before, after, path), 21))
    return [*lines[:20], *[f"{path}: and more"] * (len(lines) > 20)]


def retired(project: Project) -> Iterator[tuple[str, records.Record]]:
    for folder in (project.cache / "retired").glob("*"):
        if folder.name not in project.experiments and (record := records.load(folder)):
            yield folder.name, record


def set_aside_deleted(project: Project) -> None:
    """Move away the results of scripts that are gone, and back if a script returns.

    They are not deleted: renaming a script for a while must not cost its hours of running.
    """
    aside = project.cache / "retired"
    for record in project.results.glob(f"*/{records.RECORD}"):
        if record.parent.name not in project.experiments:
            aside.mkdir(exist_ok=True)
            files.remove(aside / record.parent.name)
            record.parent.rename(aside / record.parent.name)
    for folder in aside.glob("*"):
        if folder.name in project.experiments and not (project.results / folder.name).exists():
            project.results.mkdir(exist_ok=True)
            folder.rename(project.results / folder.name)
