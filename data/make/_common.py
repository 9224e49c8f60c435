"""What the scripts in this folder share."""

import io
import sys
from pathlib import Path

import numpy as np
from scipy.io import savemat

DATA = Path(__file__).resolve().parents[1]

# The data must be prepared by the same code that the experiments apply to it.
sys.path.append(str(DATA.parent / "experiments"))


def write_mat(name: str, **variables: np.ndarray) -> None:
    """Write a .mat file whose header, unlike SciPy's, does not hold the time."""
    buffer = io.BytesIO()
    savemat(buffer, variables, do_compression=True, oned_as="column")
    header = b"MATLAB 5.0 MAT-file".ljust(116)
    (DATA / name).write_bytes(header + buffer.getvalue()[len(header) :])


def write_lines(name: str, lines: list[str]) -> None:
    (DATA / name).write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
