import os
from pathlib import Path

import pytest

# Tests keep their own cache, so that they neither read nor fill the user's.
os.environ.setdefault("GGP_CACHE", str(Path(__file__).parent.parent / ".test_cache"))


@pytest.fixture(scope="session")
def corpus():
    """The folder of public games with reference traces."""
    folder = os.environ.get("GGP_CORPUS")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GGP_CORPUS does not name a corpus folder")
    return Path(folder)
