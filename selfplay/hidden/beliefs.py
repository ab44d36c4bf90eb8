"""A particle filter: the states that agree with a view, each as likely as it is if all other roles move at random."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, Expansion, States, percepts_key
from engines.views import ByView, RoleView
from gdl.errors import GGPError
from selfplay.hidden.repair import repaired

KEPT_BELIEFS = 2048
FEW_STATES = 4  # with fewer, a belief that has lost some is searched for more


class Effort(NamedTuple):
    states: int  # in a belief
    moves: int  # joint moves that are tried in one ply
    plays: int  # that a repair varies side by side
    plies: int  # that a repair replays of each, over all its rounds


EFFORTS = {"compiled": Effort(512, 20_000, 256, 10_000), "prolog": Effort(16, 200, 8, 100)}


class ImpossibleViewError(GGPError):
    """No play gives this view."""


class Trail(NamedTuple):
    """How each state was reached."""

    earlier: Trail | None
    parents: NDArray[np.int32]  # [n]
    joint: NDArray[np.int32]  # [n, roles]


@dataclass(frozen=True)
class Belief:
    states: States
    weights: NDArray[np.float64]  # which sum to 1
    trail: Trail | None = None
    complete: bool = True  # no state that agrees with the view is missing
    agrees: bool = True  # if none that agrees was found, these are the nearest

    def plays(self) -> NDArray[np.int32]:
        """[n, plies, roles]: joint moves that lead to each state."""
        rows: NDArray[np.integer] = np.arange(len(self.states))
        steps, trail = [], self.trail
        while trail:
            steps.append(trail.joint[rows])
            rows = trail.parents[rows]
            trail = trail.earlier
        return np.stack(steps[::-1], axis=1) if steps else np.zeros((len(rows), 0, 0), np.int32)

    def take(self, rows: NDArray[np.int64], weights: NDArray[np.float64] | None = None) -> Belief:
        weights, trail = self.weights[rows] if weights is None else weights, self.trail
        trail = trail and Trail(trail.earlier, trail.parents[rows], trail.joint[rows])
        return replace(self, states=self.states[rows], weights=weights / weights.sum(), trail=trail)

    def draw(self, n: int, rng: np.random.Generator) -> States:
        """In nearly their exact proportions, and in random order."""
        points = (rng.random() + rng.permutation(n)) / max(1, n)
        return self.states[np.minimum(self.weights.cumsum().searchsorted(points), len(self.states) - 1)]


class Beliefs:
    """The same seed and view always give the same belief."""

    def __init__(self, engine: Engine, seed: int) -> None:
        self._engine, self._seed, self._effort = engine, seed, EFFORTS[engine.kind]
        self._after = ByView(lambda role: Belief(engine.initial(1), np.ones(1)), self._step, KEPT_BELIEFS)

    def of(self, view: RoleView) -> Belief:
        """A role is told when the game ends, so this has no final states unless it has only those."""
        belief = self._after(view)
        going = ~self._engine.expand(belief.states).over
        return belief.take(np.flatnonzero(going)) if going.any() else belief

    def legal(self, view: RoleView) -> NDArray[np.int32]:
        """The moves that are legal in all of its states. Under faulty rules there may be none: then, the likeliest."""
        if view.legal is not None:
            return view.legal
        expansion = self._engine.expand(self.of(view).states)
        moves, counts = np.unique(expansion.moves[expansion.roles_of_moves() == view.role], return_counts=True)
        return moves[counts == counts.max(initial=0)]

    def facts(self, view: RoleView) -> frozenset[str]:
        """Those that hold in all of its states."""
        return frozenset.intersection(*self._engine.facts(self.of(view).states))

    def _step(self, belief: Belief, view: RoleView) -> Belief:
        rng = np.random.default_rng([self._seed, view.key])
        if (move := self._engine.move_id(view.role, view.move)) is None:
            raise _impossible(self._engine, view)
        filtered = self._filtered(belief, view, move, rng)
        if filtered and (filtered.complete or len(filtered.states) >= min(FEW_STATES, len(belief.states))):
            return filtered
        if not filtered and belief.complete and self._moves_fit(belief, view.role):
            raise _impossible(self._engine, view)
        plays = filtered.plays() if filtered else _with_a_last_ply(belief, view, move, self._engine)
        plies = self._effort.plies // (1 if belief.agrees and not filtered else 20)
        states, plays, agrees = repaired(self._engine, view, plays, self._effort.plays, plies, rng)
        trail, rows = None, np.arange(len(states), dtype=np.int32)
        for joint in plays.transpose(1, 0, 2):
            trail = Trail(trail, rows, joint)
        return Belief(states, np.full(len(states), 1 / len(states)), trail, complete=False, agrees=agrees)

    def _moves_fit(self, belief: Belief, role: int) -> bool:
        """Whether every joint move of every state can be tried."""
        counts = np.delete(self._engine.expand(belief.states).counts, role, axis=1)
        return bool(counts.prod(axis=1, dtype=float).sum() <= self._effort.moves)

    def _filtered(self, belief: Belief, view: RoleView, move: int, rng: np.random.Generator) -> Belief | None:
        engine, expansion = self._engine, self._engine.expand(belief.states)
        expansion = expansion.only((expansion.roles_of_moves() != view.role) | (expansion.moves == move))
        totals = expansion.counts.prod(axis=1, dtype=float)
        rows, weights = _by_priority(belief.weights * (totals > 0), totals, self._effort.moves, rng)
        if not len(rows):
            return None
        complete = belief.complete and totals.sum() <= self._effort.moves
        if totals[rows[0]] > self._effort.moves:
            joint = _likely_moves(engine, expansion[rows], view, self._effort.moves, rng)
            owners = np.zeros(len(joint), np.int64)
        else:
            owners, joint = expansion[rows].joint_moves()
        heard = engine.percept_keys(belief.states[rows[owners]], joint, view.role) == percepts_key(view.percepts)
        if not heard.any():
            return None
        parents, joint, weights = rows[owners[heard]], joint[heard], (weights / totals[rows])[owners[heard]]
        states = engine.advance(belief.states[parents], joint)
        _, firsts, alike = np.unique(states.rows, axis=0, return_index=True, return_inverse=True)
        weights = np.bincount(alike.ravel(), weights).astype(float)
        kept, weights = _by_priority(weights, np.ones(len(firsts)), self._effort.states, rng)
        trail = Trail(belief.trail, parents.astype(np.int32), joint)
        reached = Belief(states, weights, trail, complete and len(kept) == len(firsts), belief.agrees)
        return reached.take(firsts[kept], weights)


def _by_priority(
    weights: NDArray[np.float64], costs: NDArray[np.float64], affordable: float, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Priority sampling: as many distinct rows as are affordable, at least one, with weights that stay unbiased."""
    priorities = weights / (1 - rng.random(len(weights)))
    order = np.argsort(-priorities)[: np.count_nonzero(weights)]
    count = max(1, int(costs[order].cumsum().searchsorted(affordable, side="right")))
    return order[:count], np.maximum(weights[order[:count]], priorities[order[count]] if count < len(order) else 0)


def _likely_moves(
    engine: Engine, expansion: Expansion, view: RoleView, n: int, rng: np.random.Generator
) -> NDArray[np.int32]:
    """Some of one state's very many joint moves. A percept tends to repeat the words of the move that caused it."""
    told, joint = {word for percept in view.percepts for word in _words(percept)}, []
    for role in range(len(engine.roles)):
        moves = rng.permutation(expansion.legal(0, role))
        shared = np.array([len(told.intersection(_words(engine.move_text(move)))) for move in moves.tolist()])
        likeliest = np.resize(moves[shared == shared.max()], n // 2)
        joint.append(np.append(rng.permutation(likeliest), rng.choice(moves, n - n // 2)))
    return np.column_stack(joint).astype(np.int32)


def _words(term: str) -> list[str]:
    return re.findall(r"[^\s()]+", term.casefold())


def _with_a_last_ply(belief: Belief, view: RoleView, move: int, engine: Engine) -> NDArray[np.int32]:
    """The belief's plays, and then the role's move beside any moves of the others."""
    joint = engine.expand(engine.initial(1)).forced_moves.repeat(len(belief.states), axis=0)
    joint[:, view.role] = move
    earlier = belief.plays().reshape(len(joint), view.plies - 1, len(engine.roles))
    return np.concatenate([earlier, joint[:, None]], axis=1)


def _impossible(engine: Engine, view: RoleView) -> ImpossibleViewError:
    told = " ".join(view.percepts) or "nothing"
    return ImpossibleViewError(
        f"No play agrees with this view: at ply {view.plies}, {engine.roles[view.role]} cannot play {view.move} "
        f"and be told {told}."
    )
