import contextlib
import shutil
from pathlib import Path

import pytest

from gdl.loading import GAMES_FOLDER
from ggp.web import open_game
from ggp.web.catalogue import Catalogue
from tests import board_games, small_games
from tests.ggp.web.serving import MARKUP, serving

STORED = Path(__file__).parents[2] / "stored" / "version-1"

# Discs fall down a column, so a move names no cell.
DROPS = """
(role red) (role blue) (succ 1 2) (succ 2 3) (index 1) (index 2) (index 3)
(init (control red))
(<= (filled ?x ?y) (true (cell ?x ?y ?r)))
(<= (landing ?x 1) (index ?x) (not (filled ?x 1)))
(<= (landing ?x ?y) (succ ?below ?y) (filled ?x ?below) (not (filled ?x ?y)))
(<= (legal ?r (drop ?x)) (true (control ?r)) (landing ?x ?y))
(<= (legal ?r rest) (role ?r) (not (true (control ?r))))
(<= (next (cell ?x ?y ?r)) (does ?r (drop ?x)) (landing ?x ?y))
(<= (next (cell ?x ?y ?r)) (true (cell ?x ?y ?r)))
(<= (next (control ?r)) (role ?r) (not (true (control ?r))))
(<= open (landing ?x ?y))
(<= terminal (not open))
(<= (goal ?r 50) (role ?r))
"""

WAITING = """
(role ann) (init (step 0)) (succ 0 1) (succ 1 2) (legal ann noop) (goal ann 100)
(<= (next (step ?n)) (true (step ?m)) (succ ?m ?n))
(<= terminal (true (step 2)))
"""

# Chance, which has a goal and the first seat, rolls while Ann calls. Only the roll decides.
DICE = """
(role random) (role ann) (role bob) (init open) (succ 0 1) (succ 1 2) (succ 2 3) (succ 3 4) (succ 4 5) (succ 5 6)
(<= (legal random (roll ?tens ?ones)) (succ ?a ?tens) (succ ?b ?ones))
(legal ann (call high)) (legal ann (call low)) (legal bob noop)
(<= (next (rolled ?tens ?ones)) (does random (roll ?tens ?ones)))
(<= terminal (not (true open)))
(goal random 100) (<= (goal ann 60) (not (true open))) (goal bob 40)
"""

# The coin decides Bob's moves, whether he has a choice at all, the score, and where Ann's drop lands. She is told only
# the number that falls with it.
COIN = """
(role ann) (role bob) (role random) (init (step 0)) (succ 0 1) (succ 1 2) (succ 2 3) (succ 3 4)
(index 1) (index 2) (index 3) (row heads 1) (row tails 3)
(<= (legal random (toss ?side ?n)) (true (step 0)) (row ?side ?y) (index ?n))
(<= (legal random noop) (not (true (step 0))))
(<= ann_moves (true (step 1)))
(<= ann_moves (true (step 3)))
(<= (legal ann (drop ?x)) ann_moves (index ?x))
(<= (legal ann noop) (not ann_moves))
(<= (legal bob (mark ?x 2)) (true (coin heads)) (index ?x))
(<= (legal bob noop) (not (true (coin heads))))
(<= (sees ann (number ?n)) (does random (toss ?side ?n)))
(<= (sees bob (coin ?side)) (does random (toss ?side ?n)))
(<= (next (number ?n)) (does random (toss ?side ?n)))
(<= (next (number ?n)) (true (number ?n)))
(<= (next (coin ?side)) (does random (toss ?side ?n)))
(<= (next (coin ?side)) (true (coin ?side)))
(<= (next (cell ?x ?y ann)) (does ann (drop ?x)) (true (coin ?side)) (row ?side ?y))
(<= (next (cell ?x ?y bob)) (does bob (mark ?x ?y)))
(<= (next (cell ?x ?y ?role)) (true (cell ?x ?y ?role)))
(<= (next (step ?n)) (true (step ?m)) (succ ?m ?n))
(<= terminal (true (step 4)))
(<= (score ann 1) (true (coin heads))) (<= (score ann 0) (not (true (coin heads)))) (score bob 0)
(<= (goal ann 100) (true (cell 1 1 ann))) (<= (goal ann 0) (not (true (cell 1 1 ann)))) (goal bob 50)
"""

FILES = {
    "noughts": small_games.TIC_TAC_TOE,
    "line": (STORED / "net" / "rules.gdl").read_text(),
    "nim": small_games.NIM,
    "hands": small_games.HANDS,
    "council": small_games.COUNCIL,
    "drops": DROPS,
    "waiting": WAITING,
    "dice": DICE,
    "coin": COIN,
    "markup": f"; {MARKUP} in a comment\n" + small_games.NIM.replace("ann", MARKUP).replace("take", f"{MARKUP}!"),
    "rhombus": f"{board_games.HEX} (use drawing) (glyph red <b>) (colour blue #123456) (hide control)",
    "walled": board_games.WALLED,
    "rings": board_games.MORRIS,
    "castles": board_games.CASTLING,
    "reversi": small_games.NIM,
    "pawns": "; A copy.\n" + (GAMES_FOLDER / "breakthrough.gdl").read_text(),
}


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A working folder with rule files, and two runs."""
    folder = tmp_path_factory.mktemp("home")
    for name, text in FILES.items():
        (folder / f"{name}.gdl").write_text(text)
    for run in ("net", "table"):
        shutil.copytree(STORED / run, folder / "runs" / run)
    return folder


@pytest.fixture(scope="session")
def catalogue(home):
    with contextlib.chdir(home):
        return Catalogue([str(home / f"{name}.gdl") for name in FILES])


@pytest.fixture(scope="module")
def site(catalogue):
    with serving(catalogue) as client:
        yield client


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(open_game, "PACE_SECONDS", 0)
