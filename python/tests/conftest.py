import os
from pathlib import Path

import pytest


@pytest.fixture
def data():
    """The folder of public data files."""
    if not os.environ.get("ABUT_DATA_DIR"):
        pytest.skip("ABUT_DATA_DIR is not set")
    return Path(os.environ["ABUT_DATA_DIR"])
