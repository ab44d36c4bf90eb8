"""A yardstick that rises with the player: `uct`, with more playouts each time that it has been beaten."""

import math
from typing import NamedTuple

from nets.survey import Survey
from selfplay.runs.folder import Run
from selfplay.runs.reports import MatchScore

FIRST_PLAYOUTS = 10
FEWEST_GAMES = 4
THRESHOLDS = 0.3, 0.6, 0.85  # a score below them all halves the playouts, and one above them all quadruples them
SIMULATION_SECONDS = 2e-6  # in the tree, on a typical core
# Of training, after which a net is usually stronger than a search without one, at equal time.
USEFUL_SECONDS = {"alphazero": 150, "mmd": 30}


class Rung(NamedTuple):
    playouts: int
    games: int

    @property
    def name(self) -> str:
        return f"uct:playouts={self.playouts}"


def beats_search(run: Run) -> bool:
    """Whether its latest net is likely to. One that still loses on the ladder's lowest rung does not."""
    reports = run.reports(run.generations()[-1])
    if reports and (last := reports[-1].against_uct) and playouts_of(last) <= FIRST_PLAYOUTS and last.score < 0.5:
        return False
    return sum(report.seconds for report in reports) >= USEFUL_SECONDS.get(run.header["method"], math.inf)


def playouts_of(score: MatchScore) -> int:
    return int(score.opponent.rpartition("=")[2])


def next_rung(last: MatchScore | None, survey: Survey, seconds: float, most_games: int) -> Rung:
    """A match that takes about this long. A higher rung gets fewer games, and the ladder ends where few would fit."""
    playouts = reached = playouts_of(last) if last else FIRST_PLAYOUTS
    if last:
        doublings = sum(last.score > threshold for threshold in THRESHOLDS) - 1
        playouts = int(reached * 2**doublings)
    affordable = seconds / (survey.decisions / 2 * (survey.playout_seconds + SIMULATION_SECONDS))  # playouts x games
    while playouts > reached and playouts * FEWEST_GAMES > affordable:  # only a poor score leads down
        playouts //= 2
    playouts = max(playouts, FIRST_PLAYOUTS)
    return Rung(playouts, min(most_games, max(FEWEST_GAMES, int(affordable / playouts / 2) * 2)))
