"""The faults that only play reveals, each with a short list of moves that reproduces it."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from engines.circuit.engine import CompiledEngine
from engines.interface import NO_GOAL, PLY_CAP, Engine
from gdl.explaining.explanation import Row
from gdl.syntax.problems import Severity
from gdl.syntax.terms import Position
from ggp.authoring.hunting import MOST_PLAYOUTS, Hunt
from ggp.authoring.walks import BreadthFirst, Layer, end_of, random_walk
from selfplay.arena.report import winners

# By engine: moves tried breadth first, and random games in each batch. Batches are played until the time is up.
BREADTH = {"compiled": 100_000, "prolog": 200}
GAMES = {"compiled": (32, 96, 384, 1536, 4096), "prolog": (1, 2, 5, 12)}
SECONDS = 4.0
LONGEST_SECONDS = 30.0  # not even the first batch goes on for longer
HUNTING_SECONDS = 2.0
WATCHED_FOR_CYCLES = 128  # games


@dataclass(frozen=True)
class Fault:
    severity: Severity
    place: str | Position  # the keyword of the rules to look at, or one rule
    message: str
    moves: list[list[str]] | None = None  # joint moves from the initial state
    other_moves: list[list[str]] | None = None  # where it takes two plays to show it
    reasons: tuple[Row, ...] = ()


class Playtest:
    def __init__(self, engine: Engine, rng: np.random.Generator) -> None:
        self.lengths: list[int] = []  # of the random games
        self.choices = np.zeros(2)  # how often a role had a choice in them, and the moves it had in all
        self._engine = engine
        self._found: dict[tuple[str, int], Fault] = {}
        self._won = np.zeros(len(engine.players), bool)
        self._ended = False
        self._capped: list[list[int]] | None = None
        self._cycle: tuple[int, list[list[int]]] | None = None  # the ply that is returned to, and the way there

        started = time.monotonic()
        self._breadth_first = BreadthFirst(engine, BREADTH[engine.kind])
        for layer in self._breadth_first:
            self._inspect(layer)
        for games in GAMES[engine.kind]:
            self._watch(random_walk(engine, games, rng), started + LONGEST_SECONDS)
            if time.monotonic() > started + SECONDS / 4:  # the next batch is up to four times as large
                break

    def hunt(self, rng: np.random.Generator, seconds: float | None) -> int:
        """For a missing move or goal that is too rare to have been seen. Returns how many games it played."""
        if self._found or self._breadth_first.complete or not isinstance(self._engine, CompiledEngine):
            return 0
        hunt = Hunt(self._engine, lambda games: (~games.decided & (games.lengths < PLY_CAP)).view(np.int8), rng)
        for path in (
            hunt.run(HUNTING_SECONDS, MOST_PLAYOUTS) if seconds is None else hunt.run(seconds, np.inf)
        ).values():
            self._inspect(end_of(self._engine, path))
        return hunt.played

    def faults(self) -> list[Fault]:
        return [*self._found.values(), *self._endless_play(), *self._losers()]

    def _watch(self, layers: Iterable[Layer], deadline: float) -> None:
        pasts: list[dict[bytes, int]] = []
        for layer in layers:
            self._inspect(layer)
            choices, over = layer.expansion.counts[layer.expansion.choosing], layer.expansion.over
            self.lengths += [layer.ply] * int(len(over) if layer.ply == PLY_CAP else over.sum())
            self.choices += len(choices), choices.sum()
            if layer.ply == PLY_CAP and not over.all():
                self._capped = layer.path(int(over.argmin()))
            parents = layer.steps[-1].parents.tolist() if layer.ply else range(WATCHED_FOR_CYCLES)
            pasts = [pasts[row] if layer.ply else {} for row in parents if not layer.ply or row < len(pasts)]
            for row, (past, facts) in enumerate(zip(pasts, layer.states.rows, strict=False)):
                first = past.setdefault(facts.tobytes(), layer.ply)
                if first < layer.ply and (self._cycle is None or layer.ply < len(self._cycle[1])):
                    self._cycle = first, layer.path(row)
            if time.monotonic() > deadline:
                break

    def _inspect(self, layer: Layer) -> None:
        expansion, terminal = layer.expansion, layer.expansion.terminal
        goals = expansion.outcomes[terminal][:, expansion.players]
        self._won |= (winners(goals) | (goals == 100)).any(axis=0)
        self._ended |= bool(expansion.over.any())
        if not layer.ply and terminal[0]:
            self._note(layer, 0, "terminal", 0, "The game is over in its initial state. Check `terminal` and `init`.")
        for seat, role in enumerate(self._engine.roles):
            for row in np.flatnonzero(~terminal & (expansion.counts[:, seat] == 0))[:1]:
                advice = "Every role needs a move at every ply: add `noop` or `pass`, or end the game there."
                self._note(layer, row, "legal", seat, f"{role} has no legal move, yet the game is not over. {advice}")
            faulty = np.flatnonzero(terminal & (expansion.goals[:, seat] == NO_GOAL))[:64]
            for row, values in zip(faulty, self._engine.goal_values(layer.states[faulty]), strict=True):
                self._note(layer, row, "goal", 3 * seat + min(2, len(values[seat])), _goal_message(role, values[seat]))

    def _note(self, layer: Layer, row: int, keyword: str, variety: int, message: str) -> None:
        """Keeps the shortest case of each fault."""
        known = self._found.get((keyword, variety))
        if known is None or layer.ply < len(known.moves or ()):
            self._found[keyword, variety] = Fault("error", keyword, message, self._spelled(layer.path(row)))

    def _endless_play(self) -> Iterator[Fault]:
        advice = "Count the plies in a fact, and end the game at a limit."
        if self._cycle:
            first, path = self._cycle
            back = f"the state after move {first}" if first else "the initial state"
            if self._capped or not self._ended:
                message = f"The game does not end: random play goes round in circles. These moves lead back to {back}."
                yield Fault("error", "terminal", f"{message} {advice}", self._spelled(path))
            elif not self._engine.chance:  # with dice, a game may well be able to return to its start
                message = f"The game does not end if the players repeat themselves. These moves lead back to {back}."
                stop = f"Play is stopped at {PLY_CAP} plies."
                yield Fault("warning", "terminal", f"{message} {stop} {advice}", self._spelled(path))
        elif self._capped:
            message = f"The game does not end within the limit of {PLY_CAP} plies. {advice}"
            yield Fault("error", "terminal", message, self._spelled(self._capped))

    def _losers(self) -> Iterator[Fault]:
        for role in np.take(self._engine.roles, self._engine.players)[~self._won] if self._ended else ():
            if self._breadth_first.complete:
                message = f"{role} never wins, whatever is played: every state was tried."
            else:
                message = f"{role} never wins in {len(self.lengths):,} random games, though good play might."
            yield Fault("warning", "goal", f"{message} Check the rules that should give it a goal of 100.")

    def _spelled(self, path: list[list[int]]) -> list[list[str]]:
        return [[self._engine.move_text(move) for move in joint] for joint in path]


def _goal_message(role: str, values: tuple[str, ...]) -> str:
    if not values:
        return f"{role} has no goal at the end of a game. Add a `goal` rule that covers this ending."
    if len(values) == 1:
        return f"{role} has the goal {values[0]}, which is not a whole number from 0 to 100."
    return f"{role} has several goals at the end of a game: {', '.join(values)}. Make its `goal` rules exclusive."
