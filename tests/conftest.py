import os
from pathlib import Path

import pytest

# Tests keep their own cache, so that they neither read nor fill the user's.
os.environ.setdefault("GGP_CACHE", str(Path(__file__).parent.parent / ".test_cache"))
# Tests run side by side, and torch's threads would only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def no_progress_lines(monkeypatch):
    """Whether any are printed depends on how busy the machine is."""
    monkeypatch.setattr("gdl.progress.QUIET_SECONDS", 3600)


@pytest.fixture(scope="session")
def corpus():
    """The folder of public games with reference traces."""
    folder = os.environ.get("GGP_CORPUS")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GGP_CORPUS does not name a corpus folder")
    return Path(folder)


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(workspace, capsys):
    """Runs `ggp` with these arguments in the workspace, and returns its status, stdout and stderr."""
    from ggp.cli.commands import run

    def invoke(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return invoke
