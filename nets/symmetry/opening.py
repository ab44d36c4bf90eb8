"""Keeping the mover's view in a game with a swap rule, whose roles are alike only after the opening."""

import numpy as np

from engines.interface import Engine, States
from nets.encoding.structure import GameStructure
from nets.symmetry.group import Symmetries, Symmetry
from nets.symmetry.proposals import propose
from nets.symmetry.verifying import SymmetryVerifier

GAMES = 32
LONGEST_OPENING = 8  # plies


def swap_after_opening(structure: GameStructure, symmetries: Symmetries) -> Symmetry | None:
    """If no symmetry swaps the roles, but one would without the moves that are offered only in the first few plies."""
    engine, rng = structure.engine, np.random.default_rng(0)
    if symmetries.keeping_seats < len(symmetries) or len(engine.players) != 2:
        return None
    offered, plies = _offered_once(engine, min(LONGEST_OPENING, int(structure.survey.length / 2)), rng)
    if not offered:
        return None
    later = structure.survey.states
    for _ in range(plies + 2):  # until both have moved again, as a swap may leave one role as it started
        later = _after_random_moves(engine, later, rng)
    if np.isin(engine.expand(later).moves, offered).any() or len(later) < GAMES:
        return None
    verifier = SymmetryVerifier(structure, later, offered)
    swaps = (verifier.verify(facts, roles) for facts, roles in propose(structure) if (roles != np.sort(roles)).any())
    return next(filter(None, swaps), None)


def _offered_once(engine: Engine, longest: int, rng: np.random.Generator) -> tuple[list[int], int]:
    """Moves that every game offers in some early ply, but neither first nor later; and the plies up to the last."""
    names = np.unique(engine.vocabulary.moves, return_inverse=True)[1]
    states, shares = engine.initial(GAMES).without_history(), []
    for _ in range(3 * longest):
        shares.append(np.bincount(names[engine.expand(states).moves], minlength=len(names)) / GAMES)
        if not len(states := _after_random_moves(engine, states, rng)):
            break
    table = np.array(shares).reshape(-1, len(names))
    early = (table[1:longest] == 1).any(axis=0) & ~table[:1].any(axis=0) & ~table[longest:].any(axis=0)
    return np.flatnonzero(early[names]).tolist(), 1 + int(np.flatnonzero(table[:, early].any(axis=1)).max(initial=0))


def _after_random_moves(engine: Engine, states: States, rng: np.random.Generator) -> States:
    """Of those that are not over."""
    expansion = engine.expand(states)
    going = ~expansion.over
    return engine.advance(states[going], expansion[going].random_moves(rng)).without_history()
