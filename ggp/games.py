"""Games and their states, one at a time and in KIF."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from engines.interface import NO_GOAL, Engine, Expansion, Playouts, States
from engines.loading import load_engine
from engines.perft import perft
from gdl.errors import GGPError, did_you_mean
from gdl.loading import load_rules
from gdl.progress import notify
from gdl.rulesheet import Rulesheet
from selfplay.arena.notation import LegalMoves

MOST_PLAYOUTS = 100_000_000
DEEPEST_PERFT = 10_000


def load(game: str | os.PathLike[str], engine: str = "auto") -> Game:
    """A bundled game or a rule file, with any options, as in "go3d:size=4".

    `engine` is "compiled", "prolog", or "auto": compiled unless the rules are too large for that.
    """
    return game_of(load_rules(game), engine)


def game_of(rules: Rulesheet, engine: str) -> Game:
    if any(role.casefold() == "random" for role in rules.roles):
        notify(f"{rules.origin}: 'random' is an ordinary role here, played like any other.")
    return Game(rules, load_engine(rules, engine, notify))


def generator(seed: int | None) -> np.random.Generator:
    require_range("The seed", seed or 0, 0, 2**64 - 1)
    return np.random.default_rng(seed)


def require_range(what: str, value: int, least: int, most: int) -> None:
    if not (isinstance(value, int | np.integer) and least <= value <= most):
        raise GGPError(f"{what} must be a whole number from {least:,} to {most:,}, not {value!r}.")


class Game:
    """Made by `ggp.load`. `batched` is the engine itself, for algorithms that work on many states at once."""

    def __init__(self, rules: Rulesheet, engine: Engine) -> None:
        if not isinstance(engine, Engine):
            raise GGPError("A Game is not built directly. Get one from ggp.load.")
        self.rules = rules
        self.name = rules.label
        self.roles = engine.roles
        self.engine = engine.kind
        self.batched = engine

    def __repr__(self) -> str:
        return f"<Game {self.name}, {self.engine}>"

    @cached_property
    def initial(self) -> State:
        return State(self, self.batched.initial(1))

    def playouts(self, n: int, seed: int | None = None) -> Playouts:
        """`n` uniformly random games from the start."""
        require_range("The number of playouts", n, 0, MOST_PLAYOUTS)
        return self.batched.playouts(self.batched.initial(n), int(generator(seed).integers(2**63)))

    def perft(self, depth: int) -> int:
        """How many move sequences of exactly `depth` plies there are."""
        require_range("The depth", depth, 0, DEEPEST_PERFT)
        return perft(self.batched, depth)[-1] if depth else 1

    def _shares_states_with(self, other: Game) -> bool:
        """Whether both engines number facts and moves alike, as when the same file is loaded twice."""
        ours, theirs = self.batched, other.batched
        if ours is theirs or "prolog" in (ours.kind, theirs.kind):
            return ours is theirs
        return self.rules.identity == other.rules.identity and ours.vocabulary == theirs.vocabulary

    def _seat(self, role: str) -> int:
        folded = [name.casefold() for name in self.roles]
        if str(role).casefold() not in folded:
            suggestion = did_you_mean(str(role), self.roles)
            raise GGPError(f"{self.name} has no role '{role}'.{suggestion} Its roles are: {', '.join(self.roles)}.")
        return folded.index(role.casefold())


class State:
    """Immutable and hashable. Under `no_repeat`, two states are equal only if their histories are."""

    def __init__(self, game: Game, batch: States) -> None:
        if not (isinstance(game, Game) and isinstance(batch, States)):
            raise GGPError("A State is not built from facts. Start from game.initial, and call play on it.")
        self._game = game
        self._batch = batch

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __deepcopy__(self, memo: object) -> State:
        return self

    def __repr__(self) -> str:
        return f"<State of {self._game.name}: {' '.join(sorted(self.facts))}>"

    @property
    def game(self) -> Game:
        return self._game

    @property
    def facts(self) -> frozenset[str]:
        return self._facts

    @property
    def terminal(self) -> bool:
        return bool(self._expansion.terminal[0])

    @property
    def goals(self) -> tuple[int, ...]:
        """In role order. Raises before the end, and where the rules give a role no goal or several."""
        if not self.terminal:
            raise GGPError("There are no goals yet: the game is not over.")
        goals = self._expansion.goals[0].tolist()
        if NO_GOAL in goals:
            seat = goals.index(NO_GOAL)
            values = self._game.batched.goal_values(self._batch)[0][seat]
            given = f"the goals {', '.join(values)}" if values else "no goal"
            raise GGPError(f"The rules give {self._game.roles[seat]} {given} here, not one goal from 0 to 100.")
        return tuple(goals)

    @property
    def score(self) -> tuple[float, ...] | None:
        """The running score in role order; None if the rules define no `score`."""
        score = self._expansion.score
        return None if score is None else tuple(score[0].tolist())

    def legal(self, role: str) -> tuple[str, ...]:
        """Sorted, and empty at the end."""
        return self._moves.texts(self._game._seat(role))

    def play(self, moves: str | Sequence[str]) -> State:
        """The state after a move for each role, or after a single move where at most one role has a choice."""
        joint = np.array([self._moves.joint(moves)], np.int32)
        return State(self._game, self._game.batched.advance(self._batch, joint))

    @cached_property
    def _expansion(self) -> Expansion:
        return self._game.batched.expand(self._batch)

    @cached_property
    def _facts(self) -> frozenset[str]:
        return self._game.batched.facts(self._batch)[0]

    @cached_property
    def _moves(self) -> LegalMoves:
        return LegalMoves(self._game.batched, self._expansion)

    @cached_property
    def _key(self) -> tuple[object, ...]:
        history = self._batch.history
        return self._game.rules.identity, self.facts, None if history is None else history[0]
