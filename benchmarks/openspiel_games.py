"""The games that both we and OpenSpiel have, and matches between one of our players and its MCTSBot."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyspiel

import ggp
from selfplay.arena.report import score_interval
from selfplay.players.searching import UCB_EXPLORATION

# OpenSpiel's results run from -1 to 1 and ours from 0 to 1, so this explores as much as `uct` does without batches.
UCT_CONSTANT = 2 * UCB_EXPLORATION
MEMORY_MB = 8000  # so much that it never prunes its tree
OPENING_PLIES = 2
FILES = " abcdefgh"


@dataclass(frozen=True)
class Twin:
    """OpenSpiel's version of a game."""

    name: str
    spell: Callable[..., str]  # from the numbers in one of our moves to its action, less the player and capture mark


def _line(x: int, y: int, _: int, other_y: int) -> str:
    return f"({'h' if y == other_y else 'v'},{y - 1},{x - 1})"


# By the name of the corpus's file. Its boards are OpenSpiel's upside down.
TWINS = {
    "breakthrough": Twin("breakthrough", lambda x, y, to_x, to_y: f"{FILES[x]}{9 - y}{FILES[to_x]}{9 - to_y}"),
    "reversi": Twin("othello", lambda x, y: f"{FILES[x]}{9 - y}"),
    "dotsAndBoxes": Twin("dots_and_boxes(num_rows=5,num_cols=5)", _line),
}


def mcts_bot(twin: Twin, simulations: int, seed: int, rollouts: int = 1, seconds: float = -1) -> pyspiel.MCTSBot:
    """All in C++, and backing up proven results, as `uct` does."""
    return pyspiel.MCTSBot(
        pyspiel.load_game(twin.name),
        pyspiel.RandomRolloutEvaluator(rollouts, seed),
        uct_c=UCT_CONSTANT,
        max_simulations=simulations,
        max_memory_mb=MEMORY_MB,
        solve=True,
        seed=seed,
        verbose=False,
        max_wall_clock_time=seconds,
    )


class DisagreementError(Exception):
    """The two programs are not playing the same game."""


class Board:
    """One game, played in both programs at once, which must agree on every ply's mover and moves, and on the winner."""

    def __init__(self, game: ggp.Game, twin: Twin) -> None:
        self._twin = twin
        self.ours, self.theirs = game.initial, pyspiel.load_game(twin.name).new_initial_state()
        self.actions: dict[str, int] = {}  # the mover's moves
        self._compare()

    def play(self, move: str) -> None:
        self.theirs.apply_action(self.actions[move])
        self.ours = self.ours.play(move)
        self._compare()

    def points(self, seat: int) -> float:
        goals = self.ours.goals
        lead = np.sign(goals[seat] - goals[1 - seat])
        if lead != np.sign(self.theirs.returns()[seat]):
            raise DisagreementError(f"the goals are {goals}, but the returns {self.theirs.returns()} in\n{self.theirs}")
        return float(1 + lead) / 2

    def _compare(self) -> None:
        roles = self.ours.game.roles
        while all(self.ours.legal(role) == ("noop",) for role in roles):
            self.ours = self.ours.play("noop")
        while list(self._their_actions()) == ["pass"]:
            self.theirs.apply_action(self.theirs.legal_actions()[0])
        actions, mover = self._their_actions(), self.theirs.current_player()
        moves = [(seat, move) for seat, role in enumerate(roles) for move in self.ours.legal(role) if move != "noop"]
        spelled = {(seat, self._twin.spell(*map(int, move.strip("()").split()[1:]))): move for seat, move in moves}
        if spelled.keys() != {(mover, text) for text in actions}:
            raise DisagreementError(f"our moves are {moves}, but those of {mover} are {[*actions]} in\n{self.theirs}")
        self.actions = {move: actions[text] for (_, text), move in spelled.items()}

    def _their_actions(self) -> dict[str, int]:
        texts = {action: self.theirs.action_to_string(action) for action in self.theirs.legal_actions()}
        return {text.removeprefix("P1").removeprefix("P2").rstrip("*"): action for action, text in texts.items()}


@dataclass(frozen=True)
class Outcome:
    points: list[float]  # ours, game by game
    seconds: tuple[float, float]  # of processor time a move: ours, and OpenSpiel's

    def __str__(self) -> str:
        low, high = score_interval(np.array(self.points), 2)
        return f"{np.mean(self.points):.0%} ({low:.0%} to {high:.0%})"


def play_series(
    player: ggp.Player,
    twin: Twin,
    bot: pyspiel.MCTSBot,
    games: int,
    seed: int,
    on_game: Callable[[Outcome], None] = lambda outcome: None,
) -> Outcome:
    """Each random opening is played twice, once from either seat."""
    points, seconds, moves = [], np.zeros(2), np.zeros(2)
    for number in range(games):
        board, seat, rng = Board(player.game, twin), number % 2, np.random.default_rng([seed, number // 2])
        for _ in range(OPENING_PLIES):
            board.play(str(rng.choice(sorted(board.actions))))
        while board.actions:
            side, started = int(board.theirs.current_player() != seat), time.process_time()
            if side == 0:
                move = player.choose(board.ours, player.game.roles[seat])
            else:
                move = {action: move for move, action in board.actions.items()}[bot.step(board.theirs)]
            seconds[side] += time.process_time() - started
            moves[side] += 1
            board.play(move)
        points.append(board.points(seat))
        on_game(outcome := Outcome(points, tuple(seconds / moves)))
    return outcome
