import compileall

import pytest
from support import Lab

from report.resources import PACKAGE


def pytest_configure():
    # Under PYTHONDONTWRITEBYTECODE, each of a thousand processes would compile the toolkit anew.
    compileall.compile_dir(PACKAGE, quiet=1)


@pytest.fixture
def lab(tmp_path):
    """An empty report folder whose path holds Chinese and a space."""
    return Lab(tmp_path.resolve() / "实验 一")
