"""Every path that a build depended on: what the stamp vouches for, and what watch follows."""

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from report import files, stamp
from report.project import CONFIG, Folder
from report.run.packages import search_path
from report.run.records import PATH_KINDS, RECORD, Record
from report.stamp import Signature, older_than, signature


class Footprint:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._began = time.time_ns()
        self._stamp = folder.root / stamp.STAMP
        self._stamp.unlink(missing_ok=True)
        self.signatures: dict[str, Signature] = {}
        self._folders: list[str] = []  # of which only the existence matters
        self._variables: list[str] = []
        self._certain = True

        experiments = folder.root / "experiments"
        self.add([folder.root / CONFIG, experiments, *experiments.glob("*.*")])
        self.add(files.walk(folder.templates))
        self.add(path for path in search_path() if path != folder.root)
        self.add(files.toolkit_files())
        self._saved_meanwhile = False  # those were signed before anything read them

    def add(self, paths: Iterable[Path]) -> None:
        """Sign files that have been read; one newer than the build may have been read too soon."""
        for path in map(str, paths):
            if path not in self.signatures:
                signed = self.signatures[path] = signature(path)
                if not older_than(signed, self._began):
                    self._certain, self._saved_meanwhile = False, True

    def add_products(self, signatures: Mapping[str, Signature]) -> None:
        self.signatures |= signatures

    def add_experiments(self, records: Mapping[str, Record]) -> None:
        root = self._folder.root
        for name, record in records.items():
            made = [self._folder.results / name / file for file in (*record.outputs, RECORD)]
            written = [root / key for key in record.written]
            made += [*written, *(path.parent for path in written if path.parent != root)]
            self.add_products({str(path): signature(path) for path in made})
            self._variables += record.keys("variable")
            self._certain &= not record.unseen and not any(
                not older_than(signature(path), self._began) for path in written
            )
        for record in records.values():
            for name, fingerprint in record.inputs.items():
                kind, _, key = name.partition(":")
                if fingerprint in ("folder", "not a file") and os.path.isdir(root / key):
                    self._folders.append(str(root / key))
                elif kind in PATH_KINDS:
                    self.add([root / key])

    def outdated(self) -> bool:
        """Tell whether anything has changed since the build read it."""
        return self._saved_meanwhile or not stamp.unchanged(self.signatures, self._folders)

    def leave_stamp(self) -> None:
        if self._certain:
            root = str(self._folder.root)
            data = stamp.encode(root, self.signatures, self._folders, self._variables)
            files.write_atomically(self._stamp, data)
