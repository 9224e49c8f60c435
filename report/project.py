"""A report folder: its paths, its experiments and its report.toml."""

import datetime
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from report.diagnostics import Diagnostic, ReportError, did_you_mean, read_source, suggest
from report.files import LITTER

CONFIG = "report.toml"
ENTRY = "templates/report.tex"


class Report(msgspec.Struct, frozen=True):
    title: str = ""
    number: int | str = 1
    course: str = ""
    date: datetime.date = msgspec.field(default_factory=datetime.date.today)


class Student(msgspec.Struct, frozen=True):
    id: str = ""
    name: str = ""


class Settings(msgspec.Struct, frozen=True):
    tex_timeout: Annotated[float, msgspec.Meta(gt=0, le=86400)] = 120
    jobs: Annotated[int, msgspec.Meta(ge=1)] | None = None


class Config(msgspec.Struct, frozen=True):
    report: Report = msgspec.field(default_factory=Report)
    student: Student = Student()
    build: Settings = Settings()
    params: dict[str, Any] = {}


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def templates(self) -> Path:
        return self.root / "templates"

    @property
    def build(self) -> Path:
        return self.root / "build"

    @property
    def results(self) -> Path:
        return self.build / "results"

    @property
    def preview(self) -> Path:
        """Where a script that runs alone writes, so that it cannot spoil recorded results."""
        return self.build / "preview"

    @property
    def tex(self) -> Path:
        return self.build / "tex"

    @property
    def cache(self) -> Path:
        return self.build / ".cache"

    @property
    def pdf(self) -> Path:
        return self.build / "report.pdf"

    @property
    def synctex(self) -> Path:
        return self.build / "report.synctex.gz"

    def shown(self, path: Path) -> str:
        """Name a file the way messages and records do."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()


@dataclass(frozen=True)
class Project(Folder):
    config: Config
    experiments: dict[str, Path]

    def params(self, experiment: str) -> dict[str, Any]:
        return dict(self.config.params.get(experiment, {}))


def find(directory: Path) -> Folder:
    """Return the report folder that is, or holds, ``directory``."""
    start = directory.resolve()
    for root in (start, *start.parents):
        if (root / CONFIG).is_file() or (root / ENTRY).is_file():
            return Folder(root)
    hint = "`report new DIR` makes a report folder"
    raise ReportError(Diagnostic(f"{start} has neither {CONFIG} nor {ENTRY}", hints=(hint,)))


def load(folder: Folder) -> Project:
    experiments = _experiments(folder)
    path = folder.root / CONFIG
    config = _parse(read_source(path, CONFIG) if path.exists() else "", experiments)
    return Project(folder.root, config, experiments)


def _experiments(folder: Folder) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in sorted((folder.root / "experiments").glob("*"), key=lambda path: path.name):
        wanted = path.suffix.lower() in (".py", ".ipynb") and path.is_file()
        if not wanted or path.name.startswith("_") or LITTER.search(path.name):
            continue
        if twin := next((p for n, p in found.items() if n.lower() == path.stem.lower()), None):
            message = f"this experiment has the same name as {folder.shown(twin)}"
            raise ReportError(Diagnostic(message, folder.shown(path), hints=("rename one",)))
        found[path.stem] = path
    return found


def _parse(text: str, experiments: dict[str, Path]) -> Config:
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ReportError(_syntax_error(str(error), text)) from None

    problems = []

    def complain(message: str, table: str, key: str, hints: tuple[str, ...]) -> None:
        problems.append(Diagnostic(message, CONFIG, _line_of(text, table, key), hints))

    kinds = {field.name: field.type for field in msgspec.structs.fields(Config)}
    for name, table in tables.items():
        if name not in kinds or not isinstance(table, dict):
            homes = [n for n, kind in kinds.items() if name in getattr(kind, "__slots__", ())]
            hints = tuple(f"put it below a line [{home}]" for home in homes)
            complain(f'there is no table "{name}"', "", name, hints or suggest(name, kinds))
            continue
        for key, value in table.items():
            if name == "params":
                hints = did_you_mean(key, experiments)
                if key in experiments and not isinstance(value, dict):
                    complain(f"params.{key} must be a table", name, key, (f"[params.{key}]",))
                elif key not in experiments and isinstance(value, dict) and hints:
                    complain(f'there is no experiment "{key}"', name, key, hints)
            elif key not in (keys := kinds[name].__struct_fields__):
                hints = (*suggest(key, keys), "values of your own go under [params]")
                complain(f'[{name}] has no key "{key}"', name, key, hints)
            else:
                table[key] = _as_meant(key, value)
                try:
                    msgspec.convert({key: table[key]}, kinds[name])
                except msgspec.ValidationError as error:
                    hints = ("write the year first: date = 2025-03-25",) * (key == "date")
                    complain(f"{name}.{key}: {str(error).split(' - at ')[0]}", name, key, hints)
    if problems:
        raise ReportError(*problems)
    return msgspec.convert(tables, Config)


def _as_meant(key: str, value: Any) -> Any:
    if key == "id" and type(value) is int:
        return str(value)
    if key == "date" and (day := re.match(r"\s*(\d{4})\D+(\d\d?)\D+(\d\d?)(?!\d)", str(value))):
        return "{}-{:0>2}-{:0>2}".format(*day.groups())
    return value


_TOML_HINTS = {
    r"=\s*0\d": 'TOML rejects a number that starts with 0: put it in quotes, id = "09021101"',
    r"^\s*date\s*=": "write the date as 2025-03-25, or put it in quotes",
    r"[“”‘’＝，［］【】：　]": 'this line has a full-width sign: type " = , [ ] in English mode',
    "\xa0": "this line has a no-break space, as pasted text may: retype its spaces",
    r'=\s*".*\\': "a backslash is special between double quotes: use 'single quotes'",
    r"=\s*(True|False|TRUE|FALSE)\b": "write true or false in lower case",
    r"=\s*[^\s\"'\[{\d]": 'text needs quotes: name = "王小明"',
}


def _syntax_error(message: str, text: str) -> Diagnostic:
    lines = text.split("\n")
    place = re.search(r"\(at line (\d+), column \d+\)", message)
    line = int(place[1]) if place else len(text.rstrip().split("\n"))
    hints = [hint for sign, hint in _TOML_HINTS.items() if re.search(sign, lines[line - 1])]
    return Diagnostic(re.sub(r" \(at .*", "", message), CONFIG, line, tuple(hints[:1]))


def _line_of(text: str, table: str, key: str) -> int | None:
    """Find where a key is set: tomllib keeps no positions."""
    wanted, current = f"{table}.{key}.".lstrip("."), ""
    for number, line in enumerate(text.split("\n"), 1):
        name = re.sub(r"""["'\[\]]""", "", re.split(r"[=#]", line)[0]).strip()
        name = re.sub(r"\s*\.\s*", ".", name) + "."
        if line.lstrip().startswith("["):
            current, name = name, ""
        if (current + name).startswith(wanted) or (current + name == f"{table}." and "{" in line):
            return number
    return None
