import pytest

import ggp
from tests import small_games

SMALL = {"alphazero.positions": 300, "alphazero.simulations": 8, "alphazero.updates": 2, "evaluation.games": 0}


@pytest.fixture(scope="session", params=["patterns", "residual"])
def run(request, tmp_path_factory):
    """Of tic-tac-toe, trained for one generation."""
    settings = SMALL | {"net.kind": request.param, "net.blocks": 1, "net.channels": 16, "alphazero.playouts": 0}
    game, folder = small_games.game(small_games.TIC_TAC_TOE), tmp_path_factory.mktemp("research") / "run"
    return ggp.train(game, run=folder, generations=1, workers=1, seed=0, device="cpu", settings=settings).run
