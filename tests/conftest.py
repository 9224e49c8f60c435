import pytest
from support import Lab


@pytest.fixture
def lab(tmp_path):
    """An empty report folder whose path holds Chinese and a space."""
    return Lab(tmp_path.resolve() / "实验 一")
