"""Programs written against the first release, which every later one must run. They use only what is public.

If one fails, mend the product and not the test. They check neither defaults nor strength, which may change.
"""

import shutil
import socket
from pathlib import Path

import pytest

import ggp
from tests.release.plugins import NET
from tests.release.shapes import RULES

# Turns on everything that a generation can report.
SETTINGS = {
    "net.blocks": 1,
    "net.channels": 4,
    "alphazero.positions": 100,
    "alphazero.simulations": 4,
    "alphazero.parallel_games": 4,
    "alphazero.batch_size": 16,
    "alphazero.ownership_weight": 1,
    "evaluation.games": 2,
    "evaluation.gate": 0.5,
    "evaluation.held_out": 0.5,
    "evaluation.log_every": 5,
    "evaluation.final_games": 2,
    "evaluation.final_simulations": 0,
}


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The report of a tiny run. Tests that write to a run use a copy, in `project`."""
    run = tmp_path_factory.mktemp("released") / "runs" / "tiny"
    ggp.train(RULES, run=run.with_name("own"), generations=0, workers=1, settings={"net.builder": NET})
    return ggp.train(RULES, run=run, generations=1, workers=1, device="cpu", seed=0, settings=SETTINGS)


@pytest.fixture(scope="session")
def game():
    return ggp.load(RULES)


@pytest.fixture
def rules(workspace):
    """Puts pairs.gdl in the workspace."""
    return Path(shutil.copy(RULES, workspace)).name


@pytest.fixture
def project(trained, rules, workspace):
    """Adds runs/tiny, which has gen1, and runs/own, whose gen0 is a net of the user's own."""
    shutil.copytree(trained.run.parent, workspace / "runs")


@pytest.fixture
def cluster():
    """An address that is ours, and at which nothing answers: a dry run must not need it to."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
