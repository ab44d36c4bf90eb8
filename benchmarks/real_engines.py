"""A net against a program that was written for its game: `python benchmarks/real_engines.py GAME`.

reversi        plays GRhino at level 4, with no opening book (Debian's `grhino`)
breakthrough   plays Fairy-Stockfish with a million nodes a move (Debian's `fairy-stockfish`)
"""

import argparse
import re
import subprocess

import numpy as np
from numpy.typing import NDArray

import ggp
from engines.budget import UNLIMITED, Budget
from nets.inference.device import torch_threads
from selfplay.arena.duel import duel
from selfplay.arena.report import score_interval
from selfplay.players.session import Games, Session, Turn, try_first_move

OPENING_PLIES = 4


class Program(Session):
    """Moves are exchanged as squares: `(move 1 2 1 3)` is `a2a3`."""

    batched = False

    def __init__(self, game: ggp.Game, command: str) -> None:
        self._engine = game.batched
        self._process = subprocess.Popen(command.split(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def start(self, games: Games, seats: NDArray[np.bool_]) -> None:
        self.history: list[tuple[str, str]] = []  # a role, and its squares

    def observe(self, games: Games, joint: NDArray[np.int32]) -> None:
        played = zip(self._engine.roles, map(self._squares, joint[0]), strict=True)
        self.history += [(role, squares) for role, squares in played if squares]

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        legal = {self._squares(move): move for move in self._engine.expand(turn.states).legal(0, turn.role)}
        return np.array([legal[self.best_move(self._engine.roles[turn.role]).lower()]])

    def best_move(self, role: str) -> str:
        raise NotImplementedError

    def ask(self, request: str, answer: str) -> str:
        """What follows `answer` in the first line that begins with it."""
        assert self._process.stdin and self._process.stdout
        print(request, file=self._process.stdin, flush=True)
        return next(line for line in self._process.stdout if line.startswith((answer, "?"))).removeprefix(answer)

    def _squares(self, move: int) -> str:
        return "".join("abcdefgh"[int(x) - 1] + y for x, y in re.findall(r"(\d) (\d)", self._engine.move_text(move)))


class GRhino(Program):
    def __init__(self, game: ggp.Game) -> None:
        super().__init__(game, "/usr/games/gtp-rhino -l 4 -b 0")
        self.ask("boardsize 8", "=")

    def best_move(self, role: str) -> str:
        for request in ["clear_board", *(f"play {mover} {square}" for mover, square in self.history)]:
            if refusal := self.ask(request, "=").strip():
                raise RuntimeError(f"GRhino answered '{request}' with '{refusal}'.")
        return self.ask(f"genmove {role}", "=").strip()


class FairyStockfish(Program):
    def __init__(self, game: ggp.Game) -> None:
        super().__init__(game, "/usr/games/fairy-stockfish")
        self.ask("uci\nsetoption name UCI_Variant value breakthrough\nisready", "readyok")

    def best_move(self, role: str) -> str:
        moves = " ".join(squares for _, squares in self.history)
        return self.ask(f"position startpos moves {moves}\ngo nodes 1000000", "bestmove").split()[0]


def main() -> None:
    programs = {"reversi": GRhino, "breakthrough": FairyStockfish}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game", choices=programs)
    parser.add_argument("--player", default="pretrained:seconds=0.1")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    game, rng = ggp.load(arguments.game), np.random.default_rng(arguments.seed)
    player, program = ggp.player(arguments.player, game, seed=0)._session, programs[arguments.game](game)
    with torch_threads(1):
        try_first_move(player, game.batched, UNLIMITED)
        played = duel(game.batched, player, program, arguments.games, rng, OPENING_PLIES)
    low, high = score_interval(played.points, 2, played.distinct)
    score = f"{played.points.mean():.0%} ({low:.0%} to {high:.0%})"
    print(f"{arguments.player} scores {score} in {arguments.games} games against {type(program).__name__}.")


if __name__ == "__main__":
    main()
