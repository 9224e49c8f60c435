"""What rendering gives to typesetting."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from report.diagnostics import Diagnostic

MAIN = "report.tex"
# Only where it starts a line, which a comment, a string or a definition seldom lets it do.
BEGIN_DOCUMENT = re.compile(r"(?m)^[ \t]*(?P<packages>\\ReportPackages\{\w*\})?\\begin\{document\}")


@dataclass
class Document:
    """Every file of build/tex, by its name there."""

    rendered: dict[str, str] = field(default_factory=dict)
    copied: dict[str, Path] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)  # where each of either kind comes from
    origins: dict[str, list[tuple[str, int]]] = field(default_factory=dict)  # for each line
    inputs: set[Path] = field(default_factory=set)  # every path that rendering looked at
    own_files: list[str] = field(default_factory=list)  # those from templates/ and cls/
    errors: list[Diagnostic] = field(default_factory=list)
    # Errors in files that nothing is seen to \input; they count if TeX does read the file.
    dormant: dict[str, list[Diagnostic]] = field(default_factory=dict)
    gap_lines: set[tuple[str, int]] = field(default_factory=set)  # where a tag failed
    broken: bool = False  # a whole file could not be rendered, so TeX has nothing to add
    gaps: bool = False  # something is missing because of an error, here or in an experiment
