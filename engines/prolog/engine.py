"""The engine that asks Prolog about each state: the reference, and the fallback for games too large to compile."""

import random
import threading
from collections.abc import Hashable, Iterable, Sequence
from functools import reduce
from operator import xor
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from engines import history
from engines.budget import raise_if_stopped
from engines.interface import NO_GOAL, PLY_CAP, Engine, Expansion, Percepts, Playouts, States
from engines.values import goal_value
from gdl.prolog.interpreter import ByRole, Description, Interpreter, State
from gdl.rulesheet import Rulesheet

Item = TypeVar("Item", bound=Hashable)


class _Numbering(Generic[Item]):
    """Numbers things in the order in which they are met."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self._numbers: dict[Item, int] = {}
        self._lock = threading.Lock()

    def number(self, item: Item) -> int:
        with self._lock:
            if item not in self._numbers:
                self.items.append(item)
                self._numbers[item] = len(self.items) - 1
            return self._numbers[item]


class PrologEngine(Engine):
    """A state's row is its number. States that `advance` returns are kept for good; those inside playouts are not."""

    kind = "prolog"

    def __init__(self, rules: Rulesheet, has_score: bool, hidden: bool = False) -> None:
        self.roles = rules.roles
        self.has_score, self.has_percepts, self.hidden = has_score, rules.has_percepts, hidden
        self._watched = rules.no_repeat
        self._interpreter = Interpreter(rules, has_score)
        self._states = _Numbering[State]()
        self._moves = _Numbering[tuple[int, str]]()
        self._keys: dict[str, int] = {}
        self._initial = self._interpreter.initial()

    def starts_with_score(self) -> bool:
        return any(self._interpreter.describe(self._initial).scores)

    def initial(self, n: int) -> States:
        return self._without_past([self._initial] * n)

    def state_of(self, facts: Iterable[str]) -> States:
        return self._without_past([tuple(sorted({*map(self._interpreter.from_kif, facts)}))])

    def expand(self, states: States) -> Expansion:
        described = [self._interpreter.describe(state) for state in self._unpack(states)]
        legal = [
            sorted(self._moves.number((role, move)) for move in moves)
            for description in described
            for role, moves in enumerate(description.legal)
        ]
        scores = [[float(self._single(values) or 0) for values in description.scores] for description in described]
        shape = len(states), len(self.roles)
        expansion = Expansion(
            terminal=np.array([description.terminal for description in described], bool),
            goals=np.array([self._goals(description) for description in described], np.int32).reshape(shape),
            score=np.array(scores, np.float32).reshape(shape) if self.has_score else None,
            offsets=np.cumsum([0, *map(len, legal)], dtype=np.int64),
            moves=np.array([move for moves in legal for move in moves], np.int32),
            chance_role=self.chance_role,
        )
        if states.history is None:
            return expansion
        return history.strike_repeats(expansion, states, self._positions_after)

    def advance(self, states: States, moves: NDArray[np.int32]) -> States:
        successors = self._successors(states, moves)
        links = None if states.history is None else history.extend(states.history, self._positions(successors))
        return States(self._rows(successors), links)

    def playouts(self, states: States, seed: int) -> Playouts:
        rng = random.Random(int(seed))
        pasts = [None] * len(states) if states.history is None else states.history
        games = [self._play(state, past, rng) for state, past in zip(self._unpack(states), pasts, strict=True)]
        goals = np.array([goals for _, goals in games], np.int32).reshape(len(states), len(self.roles))
        return Playouts.of(np.array([length for length, _ in games], np.int32), goals, self.chance_role)

    def repeats(self, states: States) -> NDArray[np.bool_]:
        return history.repeats(states)

    def facts(self, states: States) -> list[frozenset[str]]:
        return [frozenset(map(self._interpreter.to_kif, state)) for state in self._unpack(states)]

    def goal_values(self, states: States) -> list[list[tuple[str, ...]]]:
        described = map(self._interpreter.describe, self._unpack(states))
        return [[tuple(sorted(map(self._interpreter.to_kif, values))) for values in each.goals] for each in described]

    def move_text(self, move: int) -> str:
        return self._interpreter.to_kif(self._moves.items[move][1])

    def move_id(self, role: int, move: str) -> int | None:
        return self._moves.number((role, self._interpreter.from_kif(move)))

    def _percepts(self, states: States, moves: NDArray[np.int32]) -> list[list[Percepts]]:
        told = map(self._interpreter.percepts, self._unpack(states), self._joints(moves))
        return [[tuple(sorted(map(self._interpreter.to_kif, own))) for own in by_role] for by_role in told]

    def _without_past(self, states: Sequence[State]) -> States:
        return States(self._rows(states), history.begin(self._positions(states)) if self._watched else None)

    def _play(self, state: State, past: history.Past | None, rng: random.Random) -> tuple[int, list[int]]:
        seen = None if past is None else history.positions_in(past)
        for ply in range(PLY_CAP + 1):
            raise_if_stopped()  # one playout may take minutes
            description = self._interpreter.describe(state)
            successor = self._random_successor(state, description.legal, seen, rng) if ply < PLY_CAP else None
            if successor is None:
                break
            state = successor
        return ply, self._goals(description)

    def _random_successor(self, state: State, legal: ByRole, seen: set[int] | None, rng: random.Random) -> State | None:
        """None where a role has no move. A move that repeats a position is struck out of `legal`, and redrawn."""
        while all(legal):
            if seen is not None and sum(len(moves) > 1 for moves in legal) > 1:
                raise history.SimultaneousRepeatError
            joint = [rng.choice(moves) for moves in legal]
            successor = self._interpreter.successor(state, joint)
            if seen is None:
                return successor
            position = self._position(successor)
            if position not in seen or position == self._position(state):
                seen.add(position)
                return successor
            chooser = max(range(len(legal)), key=lambda role: len(legal[role]))
            legal[chooser].remove(joint[chooser])
        return None

    def _positions_after(
        self, states: States, owners: NDArray[np.int64], moves: NDArray[np.int32]
    ) -> history.Positions:
        return self._positions(self._successors(states[owners], moves))

    def _successors(self, states: States, moves: NDArray[np.int32]) -> list[State]:
        return list(map(self._interpreter.successor, self._unpack(states), self._joints(moves)))

    def _joints(self, moves: NDArray[np.int32]) -> list[list[str]]:
        return [[self._moves.items[move][1] for move in joint] for joint in moves]

    def _goals(self, description: Description) -> list[int]:
        return [goal_value(text) if (text := self._single(values)) else NO_GOAL for values in description.goals]

    def _single(self, values: Sequence[str]) -> str | None:
        return self._interpreter.to_kif(values[0]) if len(values) == 1 else None

    def _positions(self, states: Sequence[State]) -> history.Positions:
        return np.array([self._position(state) for state in states], np.uint64)

    def _position(self, state: State) -> int:
        for fact in set(state) - self._keys.keys():
            self._keys[fact] = history.fact_key(self._interpreter.to_kif(fact), self._watched)
        return reduce(xor, map(self._keys.__getitem__, state), 0)

    def _rows(self, states: Sequence[State]) -> NDArray[np.uint64]:
        return np.array([self._states.number(state) for state in states], np.uint64).reshape(-1, 1)

    def _unpack(self, states: States) -> list[State]:
        raise_if_stopped()
        return [self._states.items[number] for number in states.rows[:, 0].tolist()]
