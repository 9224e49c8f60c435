"""See, from inside an experiment's process, everything that it reads.

Each sighting is a line in a log; the experiment's Python child processes keep logs beside
it. ``inputs.py`` turns the lines into a record.
"""

import contextlib
import functools
import json
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any
from urllib.parse import unquote

from report.run import callers, hooks, imports
from report.stamp import signature

SCRATCH = "REPORT_SCRATCH"
ROOT = "REPORT_ROOT"

_CHILD_EVENTS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}
_NETWORK_EVENTS = {"socket.connect", "socket.sendto"}
_WRITE_EVENTS = {"os.mkdir", "os.remove", "os.rmdir", "os.truncate"}
_LIST_EVENTS = {"os.listdir", "os.scandir"}
_EVENTS = {"open", "os.rename", *_CHILD_EVENTS, *_NETWORK_EVENTS, *_WRITE_EVENTS, *_LIST_EVENTS}
# These start Python workers, which are tracked, or ask the system about itself.
_HARMLESS_STARTERS = re.compile(
    r"(.*\.)?loky\.backend|matplotlib|platform|ctypes|uuid|threadpoolctl|cpuinfo"
)
# These open files in C, where Python hears nothing of it.
_OPAQUE_READERS = {"cv2", "h5py", "netCDF4", "tables", "polars", "duckdb", "pyarrow", "soundfile"}
_OPAQUE_READERS |= {"rasterio", "osgeo", "fiona", "pyogrio", "SimpleITK", "lmdb", "av", "open3d"}
_OPAQUE_READERS |= {"python_calamine", "lxml", "fitz", "pymupdf", "tensorflow", "ctypes", "cffi"}
_OPAQUE_READERS |= {"psycopg", "psycopg2", "pyodbc", "MySQLdb", "pycurl", "dbm", "shelve"}
_SYSTEM = re.compile(
    r"^/(proc|sys|dev|etc|usr/(lib|share|bin))/|\.(ttf|otf|ttc|afm)$|[/\\]\.?matplotlib([/\\]|$)"
)

_tracker: "_Tracker | None" = None
_local = threading.local()


@contextlib.contextmanager
def paused() -> Iterator[None]:
    """Leave out what the toolkit reads for itself."""
    before, _local.paused = getattr(_local, "paused", False), True
    try:
        yield
    finally:
        _local.paused = before


def note(kind: str, key: str, detail: Any = None) -> None:
    if _tracker:
        _tracker.note(kind, key, lambda: detail)


def declare(path: Path) -> None:
    """Count a file, or everything in a folder, as read."""
    from report.files import walk

    if _tracker:
        with paused():
            path = Path(os.path.abspath(path))
            for each in walk(path) if path.is_dir() else [path]:
                _tracker.sight("folder" if each.is_dir() else "file", str(each))


def presence(path: str) -> str:
    return "folder" if os.path.isdir(path) else "file" if os.path.exists(path) else "absent"


def entries(path: str) -> list[str] | None:
    try:
        return sorted(name for name in os.listdir(path) if name != "__pycache__")
    except OSError:
        return None


class _Tracker:
    def __init__(self, root: str, scratch: str) -> None:
        self.root = os.path.join(root, "")
        self.build = os.path.join(root, "build", "")
        ours = (".cache", "tex", "preview", "report.pdf", "report.synctex.gz")
        self.ignored = (
            *callers.installed(),
            *(os.path.join(self.build, name, "") for name in ours),
        )
        self.seen: set[tuple[str, str]] = set()
        self.packages: set[str] = set()
        # One file for each process: Windows does not append atomically.
        self.log = os.path.join(scratch, "sightings", "")

    def note(self, kind: str, key: str, detail: Callable[[], Any]) -> None:
        if (kind, key) not in self.seen:
            self.seen.add((kind, key))
            with paused(), open(f"{self.log}{os.getpid()}", "a", encoding="ascii") as log:
                log.write(json.dumps([kind, key, detail()]) + "\n")

    def sight(self, kind: str, path: str) -> None:
        if kind in ("file", "code") and ("write", path) in self.seen:
            return  # it reads back what it wrote
        observe = {"exists": presence, "folder": entries}.get(kind, signature)
        self.note(kind, path, lambda: observe(path))

    def touch(self, kind: str, target: Any) -> None:
        """Sight a path, unless it belongs to Python, a package or the system."""
        if getattr(_local, "paused", False) or not isinstance(target, str | bytes | os.PathLike):
            return
        with paused():
            path = os.path.abspath(os.fsdecode(target))
            as_folder = path + os.sep
            if (
                (kind, path) in self.seen
                or as_folder.startswith(self.ignored)
                or as_folder == self.build
            ):
                return
            if kind == "write" and path.startswith(os.path.join(self.build, "results", "")):
                raise PermissionError("build/results is replaced on each run: write elsewhere")
            caller = callers.caller()
            packages, inside = caller.packages, as_folder.startswith(self.root)
            if packages[:1] == ["import"] or {"traceback", "warnings", "inspect"} & {*packages}:
                return
            by_library = any(name not in sys.stdlib_module_names for name in packages)
            if "import" in packages and kind != "write" and not (inside and kind == "file"):
                return
            if not inside and by_library and (_SYSTEM.search(path) or path.startswith(sys.prefix)):
                return
            # A size is content, and a library that checks for a file may then read it in C.
            asks_more = caller.functions[-1:] in ([], ["stat"], ["getsize"], ["getmtime"])
            if kind in ("status", "presence"):
                content = by_library or (kind == "status" and asks_more)
                kind = "file" if content and os.path.isfile(path) else "exists"
            if "realpath" not in caller.functions:
                self.sight(kind, path)

    def unseen(self, what: str) -> None:
        frame = callers.caller().frame
        self.note("unseen", what, lambda: frame and [frame.f_code.co_filename, frame.f_lineno])

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in _EVENTS or getattr(_local, "paused", False):
            return
        if event == "open":
            flags = args[2]
            if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                self.touch("file", args[0])
            if flags & (os.O_WRONLY | os.O_RDWR):
                self.touch("write", args[0])
        elif event == "os.rename":
            self.touch("file", args[0])
            self.touch("write", args[0])
            self.touch("write", args[1])
        elif event in _WRITE_EVENTS:
            if args[-1] in (-1, None) or event == "os.truncate":  # not relative to a descriptor
                self.touch("write", args[0])
        elif event in _LIST_EVENTS:
            folder = "." if args[0] is None else args[0]
            self.touch("folder", folder)
            # Nothing tells of DirEntry.stat, so code that may call it depends on every file.
            modules, _, frame = callers.caller()
            if event == "os.scandir" and not modules and frame and callers.calls_stat(frame.f_code):
                declare(Path(os.fsdecode(folder)))
        elif event in _NETWORK_EVENTS:
            if isinstance(args[1], tuple) or "multiprocessing" not in callers.caller().packages:
                self.unseen("uses the network")
        else:
            caller = callers.caller()
            starter = next(
                (name for name in caller.modules if name not in ("subprocess", "os")), ""
            )
            if not _HARMLESS_STARTERS.match(starter) and "import" not in caller.packages:
                self.unseen("starts another program")

    def imported(self, importer: dict[str, Any], name: str, found: bool) -> None:
        filename = importer.get("__file__") or "<"
        by_user = callers.is_users(filename)
        if by_user:
            with paused():  # a file put beside the script would be imported instead
                self.sight("exists", os.path.join(os.path.dirname(filename), f"{name}.py"))
            if not found:
                self.note("module", name, lambda: None)
            elif name in _OPAQUE_READERS:
                self.unseen(f"imports {name}, which opens files outside Python")
        source = str(importer.get("__name__")).partition(".")[0]
        if by_user or source in self.packages or (source == "report" and callers.caller().frame):
            for package in imports.reached_from(name, self.packages):
                if sys.modules.get(package):
                    self.note("package", package, lambda: None)

    def report_on(self, owner: Any, name: str, kind: str) -> None:
        """Wrap a function that Python raises no audit event for."""
        plain = getattr(owner, name)

        @functools.wraps(plain)
        def wrapper(*args: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                self.touch(kind, args[0] if args else options.get("path"))
            with paused():
                return plain(*args, **options)

        setattr(owner, name, wrapper)
        for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if plain in supported:
                supported.add(wrapper)

    def watch_helpers(self) -> None:
        plain = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            if not callers.is_users(loader.path):
                return plain(loader, fullname)
            # Cached bytecode is trusted by whole seconds, so a quick edit could go unnoticed.
            self.sight("code", os.path.abspath(loader.path))
            return loader.source_to_code(loader.get_data(loader.path), loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    def watch_environment(self) -> None:
        environ: Any = type(os.environ)
        plain = environ.__getitem__
        inherited = dict(os.environ)

        def getitem(mapping: Any, name: str) -> Any:
            if not getattr(_local, "paused", False) and mapping is os.environ:
                with paused():
                    caller = callers.caller()
                    direct = caller.functions[-1:] in ([], ["get"], ["getenv"], ["__contains__"])
                    asked = direct and set(caller.packages) <= {"os", "collections"}
                    if asked and caller.frame and os.environ.get(name) == inherited.get(name):
                        self.note("variable", name, lambda: None)
            return plain(mapping, name)

        environ.__getitem__ = getitem

    def watch_sqlite(self) -> None:
        sqlite3: Any = sys.modules["sqlite3"]
        plain = sqlite3.connect
        writes: tuple[int, ...] = (
            sqlite3.SQLITE_INSERT,
            sqlite3.SQLITE_UPDATE,
            sqlite3.SQLITE_DELETE,
        )
        writes += (sqlite3.SQLITE_CREATE_TABLE,)

        def database(kind: str, name: Any) -> None:
            name = os.fsdecode(name)
            if name.startswith("file:"):
                name = unquote(re.sub(r"^file:(//[^/]*(/(?=\w:))?)?|\?.*", "", name))
            if name not in ("", ":memory:"):
                self.touch(kind, name)
                self.touch("journal" if kind == "file" else kind, f"{name}-wal")

        @functools.wraps(plain)
        def connect(*args: Any, **options: Any) -> Any:
            name = args[0] if args else options.get("database", "")
            database("file", name)
            connection = plain(*args, **options)

            def authorize(action: int, first: str | None, _: Any, schema: Any, __: Any) -> Any:
                if action == sqlite3.SQLITE_ATTACH and first is None:
                    self.unseen("attaches a database by a computed name")
                elif action == sqlite3.SQLITE_ATTACH:
                    database("file", first)
                elif action in writes and schema == "main" and first != "sqlite_master":
                    database("write", name)
                return sqlite3.SQLITE_OK

            connection.set_authorizer(authorize)
            return connection

        sqlite3.connect = sqlite3.dbapi2.connect = connect


def start() -> None:
    """Begin tracking in this process, for the experiment that the environment names."""
    global _tracker
    _tracker = tracker = _Tracker(os.environ[ROOT], os.environ[SCRATCH])
    imports.watch()
    imports.forget("__main__")
    imports.forget("report")
    imports.listener = tracker.imported
    tracker.watch_helpers()
    tracker.watch_environment()
    hooks.after_import("sqlite3", tracker.watch_sqlite)
    tracker.report_on(os, "stat", "status")
    tracker.report_on(os, "lstat", "status")
    tracker.report_on(os, "access", "exists")
    for name in ("exists", "lexists", "isfile", "isdir"):
        tracker.report_on(os.path, name, "presence")
    sys.addaudithook(tracker.audit)
