"""The batched interface that every engine implements."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from operator import xor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.jit import KernelCall, inner_kernel
from engines.vocabulary import Vocabulary
from gdl.errors import GGPError
from gdl.percepts import NO_ROLE, chance_role
from gdl.rulesheet import PLY_CAP as PLY_CAP

# Work is cut into batches of about this many legal moves at most, so that a wide game needs no more memory.
MOVES_AT_ONCE = 2**24

# Stands in `Expansion.goals` where the rules give a role no goal, or several.
NO_GOAL = -1

# Stand in `Expansion.chooser` where no one player chooses.
NOBODY = -1
SEVERAL = -2


def default_goal(players: int) -> int:
    """What a player gets where the rules decide nothing: a draw, or nothing in a puzzle."""
    return 50 if players > 1 else 0


def players_among(roles: int, chance_role: int) -> list[int]:
    return [role for role in range(roles) if role != chance_role]


def with_defaults(goals: NDArray[np.int32], chance_role: int) -> NDArray[np.int32]:
    """[n, roles]: with no NO_GOAL left."""
    outcomes = np.where(goals == NO_GOAL, np.int32(default_goal(goals.shape[1] - (chance_role != NO_ROLE))), goals)
    if chance_role != NO_ROLE:
        outcomes[:, chance_role] = np.maximum(goals[:, chance_role], 0)
    return outcomes


@dataclass(frozen=True)
class States:
    """A batch of states. Index it with a slice, an index array or a mask, as with a numpy array."""

    rows: NDArray[np.uint64]  # [n, width]: one bit a fact, or an interned id
    history: NDArray[np.object_] | None = None  # [n]: chains of earlier positions; None without `no_repeat`

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> States:
        return States(self.rows[index], None if self.history is None else self.history[index])

    def __setitem__(self, index: Any, states: States) -> None:
        self.rows[index] = states.rows
        if self.history is not None:
            self.history[index] = states.history

    def without_history(self) -> States:
        """The same facts with no past, so that `no_repeat` forbids nothing and costs nothing."""
        return States(self.rows)

    @staticmethod
    def concatenate(batches: Sequence[States]) -> States:
        histories = [batch.history for batch in batches if batch.history is not None]
        return States(
            np.concatenate([batch.rows for batch in batches]),
            np.concatenate(histories) if len(histories) == len(batches) else None,
        )


class Alternatives(NamedTuple):
    offsets: NDArray[np.int64]  # [n + 1]: where each state's begin
    owners: NDArray[np.int64]  # [m]: the state of each
    items: NDArray[np.int64]  # [m]: the mover's move, as an index into `Expansion.moves`
    joint: NDArray[np.int32]  # [m, roles]


@dataclass(frozen=True)
class Expansion:
    """What the rules say about each state of a batch."""

    terminal: NDArray[np.bool_]  # [n]
    goals: NDArray[np.int32]  # [n, roles]: NO_GOAL before the end, and where there is no single goal
    score: NDArray[np.float32] | None  # [n, roles]; None in a game without `score`
    offsets: NDArray[np.int64]  # [n * roles + 1]: role r of state s owns moves[offsets[s * roles + r]:...]
    moves: NDArray[np.int32]  # legal move ids; none in a terminal state
    chance_role: int = NO_ROLE  # which does not choose: its move is drawn evenly from its legal ones

    def __post_init__(self) -> None:
        if self.chance_role != NO_ROLE:  # it needs no goal
            self.goals[self.terminal & (self.goals[:, self.chance_role] == NO_GOAL), self.chance_role] = 0

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """[n, roles]: how many legal moves there are."""
        return np.diff(self.offsets).reshape(self.goals.shape)

    @property
    def choosing(self) -> NDArray[np.bool_]:
        """[n, roles]: which players have a choice of moves."""
        choosing = self.counts > 1
        if self.chance_role != NO_ROLE:
            choosing[:, self.chance_role] = False
        return choosing

    @property
    def players(self) -> list[int]:
        return players_among(self.goals.shape[1], self.chance_role)

    @property
    def chances(self) -> NDArray[np.int64]:
        """[n]: how many moves chance has to draw from; 1 in a game without it."""
        return np.ones(len(self.terminal), int) if self.chance_role == NO_ROLE else self.counts[:, self.chance_role]

    @cached_property
    def chooser(self) -> NDArray[np.int64]:
        """[n]: the one player that has a choice, or else NOBODY or SEVERAL."""
        chooser = np.full(len(self.terminal), NOBODY)
        _find_choosers(self.offsets, self.goals.shape[1], self.chance_role, chooser)
        return chooser

    @property
    def mover(self) -> NDArray[np.int64]:
        """[n]: the player with the most moves, for those who treat every game as one of turns."""
        if self.chance_role == NO_ROLE:
            return self.counts.argmax(axis=1)
        return np.take(self.players, self.counts[:, self.players].argmax(axis=1))

    @property
    def first_items(self) -> NDArray[np.int64]:
        """[n, roles]: where each role's moves begin in `moves`."""
        return self.offsets[:-1].reshape(self.goals.shape)

    @property
    def forced_moves(self) -> NDArray[np.int32]:
        """[n, roles]: each role's first legal move, which is its only one unless it is choosing, or is chance."""
        return self.moves[self.first_items]

    @property
    def over(self) -> NDArray[np.bool_]:
        """[n]: play cannot go on, because the state is terminal or faulty rules leave a role without a move."""
        return any_role(self.counts == 0)

    @property
    def outcomes(self) -> NDArray[np.int32]:
        """[n, roles]: the result if play stops here: the goals, with the default goal where there is none."""
        return with_defaults(self.goals, self.chance_role)

    def legal(self, state: int, role: int) -> NDArray[np.int32]:
        segment = state * self.goals.shape[1] + role
        return self.moves[self.offsets[segment] : self.offsets[segment + 1]]

    def random_moves(self, rng: np.random.Generator) -> NDArray[np.int32]:
        """[n, roles]: a uniformly random joint move for each state. None of them may be over."""
        return self.moves[self.first_items + rng.integers(self.counts)]

    def draw_chance(self, joint: NDArray[np.int32], rng: np.random.Generator) -> NDArray[np.int32]:
        """Put chance's moves into these joint moves, and return them."""
        if (role := self.chance_role) != NO_ROLE:
            joint[:, role] = self.moves[self.first_items[:, role] + rng.integers(self.chances)]
        return joint

    def is_legal(self, joint: NDArray[np.int32]) -> NDArray[np.bool_]:
        """[n, roles]"""
        legal = np.zeros(joint.size, bool)
        segments = np.repeat(np.arange(joint.size), self.counts.ravel())
        legal[segments[self.moves == joint.ravel()[segments]]] = True
        return legal.reshape(joint.shape)

    def roles_of_moves(self) -> NDArray[np.int64]:
        """Along `moves`."""
        return np.repeat(np.tile(np.arange(self.goals.shape[1]), len(self.terminal)), self.counts.ravel())

    def only(self, kept: NDArray[np.bool_]) -> Expansion:
        """With only some of its `moves`."""
        return replace(self, offsets=np.concatenate([[0], np.cumsum(kept)])[self.offsets], moves=self.moves[kept])

    def without_chance(self) -> tuple[Expansion, NDArray[np.bool_] | slice]:
        """As a net sees it, with chance waiting on its first move; and which of `moves` are left."""
        if self.chance_role == NO_ROLE:
            return self, slice(None)
        kept = self.roles_of_moves() != self.chance_role
        kept[self.first_items[self.chances > 0, self.chance_role]] = True
        return self.only(kept), kept

    def joint_moves(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Every joint move [m, roles] of every state, and the state [m] that each belongs to."""
        totals = self.counts.prod(axis=1)
        states = np.repeat(np.arange(len(totals)), totals)
        return states, numbered_moves(
            self, states, np.arange(len(states)) - np.repeat(totals.cumsum() - totals, totals)
        )

    def moves_of(self, movers: NDArray[np.integer], others: NDArray[np.int32]) -> Alternatives:
        """Each move of each state's mover [n], while the other roles keep to that state's joint move [n, roles]."""
        offsets, items = take_segments(self.offsets, np.arange(len(movers)) * self.goals.shape[1] + movers)
        owners = np.repeat(np.arange(len(movers)), np.diff(offsets))
        joint = others[owners]
        joint[np.arange(len(joint)), movers[owners]] = self.moves[items]
        return Alternatives(offsets, owners, items, joint)

    def __getitem__(self, index: Any) -> Expansion:
        rows = np.arange(len(self.terminal))[index]
        segments = np.arange(self.goals.size).reshape(self.goals.shape).take(rows, axis=0).ravel()
        offsets, items = take_segments(self.offsets, segments)
        score = None if self.score is None else self.score.take(rows, axis=0)
        goals = self.goals.take(rows, axis=0)
        return Expansion(self.terminal[rows], goals, score, offsets, self.moves[items], self.chance_role)


@inner_kernel
def _find_choosers(offsets: NDArray[np.int64], roles: int, chance_role: int, chooser: NDArray[np.int64]) -> None:
    for state in range(len(chooser)):
        for role in range(roles):
            if role != chance_role and offsets[state * roles + role + 1] - offsets[state * roles + role] > 1:
                chooser[state] = role if chooser[state] == NOBODY else SEVERAL


def numbered_moves(expansion: Expansion, states: NDArray[np.int64], numbers: NDArray[np.int64]) -> NDArray[np.int32]:
    """[m, roles]: for each of these states [m], its joint move of that number [m].

    A number has one digit a role, in the base of that role's move count.
    """
    counts = expansion.counts
    slots = expansion.first_items.take(states, axis=0)
    for role in range(counts.shape[1]):
        numbers, digits = np.divmod(numbers, counts[states, role])
        slots[:, role] += digits
    return expansion.moves[slots]


def any_role(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """[n], from [n, roles]. numpy's own `any` is many times slower along so short an axis."""
    return reduce(np.logical_or, flags.T)


def take_segments(offsets: NDArray[np.int64], segments: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Select from a ragged array: the offsets of the selection, and where each of its items stands in the original."""
    starts = offsets[segments]
    lengths = offsets[segments + 1] - starts
    taken = np.zeros(len(segments) + 1, np.int64)
    np.cumsum(lengths, out=taken[1:])
    return taken, np.arange(taken[-1]) + np.repeat(starts - taken[:-1], lengths)


@dataclass(frozen=True)
class Playouts:
    """The results of uniformly random games."""

    lengths: NDArray[np.int32]  # [n]: plies played
    goals: NDArray[np.int32]  # [n, roles]: as `Expansion.outcomes` where play stopped
    decided: NDArray[np.bool_]  # [n]: the game reached a terminal state with a single goal for each player

    @staticmethod
    def of(lengths: NDArray[np.int32], goals: NDArray[np.int32], chance_role: int = NO_ROLE) -> Playouts:
        """From goals that may include NO_GOAL."""
        missing = goals == NO_GOAL
        if chance_role != NO_ROLE:
            missing[:, chance_role] = False
        return Playouts(lengths, with_defaults(goals, chance_role), ~any_role(missing))


Percepts = tuple[str, ...]  # what a role is told in one ply, as sorted KIF


def percepts_key(percepts: Iterable[str]) -> int:
    """64 bits that stand for them, whatever their order and case."""
    return reduce(xor, map(_percept_key, percepts), 0)


@lru_cache(100_000)
def _percept_key(percept: str) -> int:
    return int.from_bytes(hashlib.blake2b(percept.casefold().encode(), digest_size=8).digest())


class Engine(ABC):
    """A game's rules as a state machine over batches. A move id names a role and a move, for this engine only."""

    kind: str  # "compiled" or "prolog"
    roles: tuple[str, ...]
    has_score: bool
    has_percepts = False  # without any, every role is told every move
    hidden = False  # whether some player may not know the state
    largest_batch = 4096  # states whose legal moves are sure to fit in memory together

    @property
    def vocabulary(self) -> Vocabulary:
        """Every fact and move that can occur. Only compiled rules have such a list."""
        raise GGPError("This needs a list of all facts and moves, which only compiled rules have.")

    @cached_property
    def chance_role(self) -> int:
        """The index of `random`, or NO_ROLE."""
        return chance_role(self.roles)

    @property
    def chance(self) -> bool:
        return self.chance_role != NO_ROLE

    @property
    def players(self) -> list[int]:
        """The indices of all roles but chance."""
        return players_among(len(self.roles), self.chance_role)

    def percepts(self, states: States, moves: NDArray[np.int32]) -> list[list[Percepts]]:
        """[n][roles]: what the joint moves tell each role."""
        if self.has_percepts:
            return self._percepts(states, moves)
        told = ((f"(did {role} {self.move_text(m)})" for role, m in zip(self.roles, j, strict=True)) for j in moves)
        return [[tuple(sorted(percepts))] * len(self.roles) for percepts in told]

    def percept_keys(self, states: States, moves: NDArray[np.int32], role: int) -> NDArray[np.uint64]:
        """[n]: the `percepts_key` of what they tell one role."""
        return np.array([percepts_key(told[role]) for told in self.percepts(states, moves)], np.uint64)

    def kernel_calls(self, playouts: bool) -> list[KernelCall]:
        """Those that are slow to compile."""
        return []

    @abstractmethod
    def initial(self, n: int) -> States:
        """`n` copies of the initial state."""

    @abstractmethod
    def state_of(self, facts: Iterable[str]) -> States:
        """The one state in which just these facts, in tidy KIF, are true. It has no past."""

    @abstractmethod
    def expand(self, states: States) -> Expansion:
        """Terminal, goals, score and legal moves; a move that `no_repeat` forbids is left out."""

    @abstractmethod
    def advance(self, states: States, moves: NDArray[np.int32]) -> States:
        """The states after the joint moves [n, roles], which are taken to be legal."""

    @abstractmethod
    def playouts(self, states: States, seed: int) -> Playouts:
        """Play on from each state at random, for at most PLY_CAP plies."""

    @abstractmethod
    def repeats(self, states: States) -> NDArray[np.bool_]:
        """[n]: whether the move that led to each state broke `no_repeat`."""

    @abstractmethod
    def facts(self, states: States) -> list[frozenset[str]]:
        """What is true in each state, as KIF."""

    @abstractmethod
    def goal_values(self, states: States) -> list[list[tuple[str, ...]]]:
        """[n][roles]: every goal value that the rules give, as sorted KIF; none before the end."""

    @abstractmethod
    def move_text(self, move: int) -> str:
        """A move as KIF."""

    @abstractmethod
    def move_id(self, role: int, move: str) -> int | None:
        """Of a move in tidy KIF, in any case. None if it is known that the role can never make it."""

    @abstractmethod
    def _percepts(self, states: States, moves: NDArray[np.int32]) -> list[list[Percepts]]:
        """By the `sees` rules."""
