from pathlib import Path

import pytest

import ggp
from tests import small_games
from tests.selfplay.running import QUICK


@pytest.fixture
def train(workspace):
    """Trains runs/nim, quickly."""
    Path("nim.gdl").write_text(small_games.NIM)

    def call(generations, game="nim.gdl", settings=None, **options):
        options = {"workers": 1, "seed": 0} | options
        settings = settings if "method" in (settings or {}) else QUICK | (settings or {})
        return ggp.train(game, generations=generations, settings=settings, **options)

    return call
