"""Finding a player that cannot know its own legal moves, which GDL-II requires of it."""

import time
from collections.abc import Iterator

import numpy as np

from engines.interface import Engine
from ggp.authoring.playtest import Fault
from selfplay.arena.match import Match
from selfplay.hidden.beliefs import Belief, Beliefs
from selfplay.players.session import RandomPlayer

SECONDS = 3.0
GAMES = 200


def unknowable_moves(engine: Engine, rng: np.random.Generator) -> list[Fault]:
    """Each player's shortest case, from comparing the states that agree with its views in random games."""
    beliefs, found, deadline = Beliefs(engine, 0), dict[int, Fault](), time.monotonic() + SECONDS
    for match in _plies(engine, rng):
        for role, view in match.views[0].items():
            shorter = role not in found or view.plies < len(found[role].moves or ())
            if shorter and (fault := _fault(engine, beliefs.of(view), role)):
                found[role] = fault
        if time.monotonic() > deadline:
            break
    return list(found.values())


def _plies(engine: Engine, rng: np.random.Generator) -> Iterator[Match]:
    """A game in progress, after each of its plies."""
    for luck in rng.integers(0, 2**64, (GAMES, 1), np.uint64):
        match = Match(engine, [RandomPlayer(engine, rng)], np.zeros((1, len(engine.roles)), np.int64), luck=luck)
        yield from (match for _ in match.plies() if len(match.playing))


def _fault(engine: Engine, belief: Belief, role: int) -> Fault | None:
    expansion = engine.expand(belief.states)
    legal = [set(expansion.legal(row, role).tolist()) for row in range(len(belief.states))]
    if belief.agrees and (doubtful := set.union(*legal) - set.intersection(*legal)):
        move, name = min(doubtful), engine.roles[role]
        rows = (next(row for row, own in enumerate(legal) if (move in own) == is_legal) for is_legal in (True, False))
        one, other = ([[*map(engine.move_text, joint)] for joint in belief.plays()[row].tolist()] for row in rows)
        message = (
            f"{name} cannot know its legal moves: two plays look the same to it, and {engine.move_text(move)} is legal "
            "only after the first. Tell it more with a `sees` rule, or let it try a move that may then fail."
        )
        return Fault("error", "legal", message, one, other)
    return None
