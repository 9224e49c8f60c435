"""What is kept of each run, in build/results/NAME/record.json."""

from pathlib import Path

import msgspec

from report.diagnostics import Diagnostic, ReportError

RECORD = "record.json"
FORMAT = 1
PATH_KINDS = ("code", "file", "journal", "exists", "folder")


class Record(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    inputs: dict[str, str] = {}  # "kind:key" -> fingerprint; see inputs.py
    outputs: dict[str, str] = {}  # file beside the record -> digest
    written: dict[str, str] = {}  # what the script itself left in the folder -> digest
    abandoned: dict[str, str] = {}  # what earlier runs left, and this one no longer writes
    unseen: str = ""  # why the inputs may be incomplete
    seconds: float = 0

    def keys(self, kind: str) -> list[str]:
        return [name.partition(":")[2] for name in self.inputs if name.startswith(f"{kind}:")]


class _Version(msgspec.Struct):
    format: int


def load(folder: Path) -> Record | None:
    try:
        data = (folder / RECORD).read_bytes()
        if msgspec.json.decode(data, type=_Version).format > FORMAT:
            message = f"the results of {folder.name} were recorded by a newer toolkit"
            raise ReportError(Diagnostic(message, hints=("upgrade the toolkit here",)))
        return msgspec.json.decode(data, type=Record)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        return None


def encode(record: Record) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record)) + b"\n"
