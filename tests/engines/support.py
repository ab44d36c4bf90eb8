"""What the engine tests share: playing by move names, and comparing two engines."""

import numpy as np

from engines.loading import load_engine
from gdl.loading import rules_from_text

BOTH = ("compiled", "prolog")


def engine_for(text, kind):
    return load_engine(rules_from_text(text), kind)


def legal_moves(engine, states):
    """For the first state: each role's move ids by name."""
    expansion = engine.expand(states)
    return [{engine.move_text(move): move for move in expansion.legal(0, role)} for role in range(len(engine.roles))]


def legal_names(engine, states):
    return [set(moves) for moves in legal_moves(engine, states)]


def play(engine, states, *joint_moves):
    """Each joint move is a list of names, or one name in a game of one role."""
    for joint in joint_moves:
        names = [joint] if isinstance(joint, str) else joint
        ids = [moves[name] for moves, name in zip(legal_moves(engine, states), names, strict=True)]
        states = engine.advance(states, np.array([ids], np.int32))
    return states


def observe(engine, states):
    """All that an engine says about the first state, free of its own numbering."""
    expansion = engine.expand(states)
    return {
        "facts": engine.facts(states)[0],
        "terminal": bool(expansion.terminal[0]),
        "legal": legal_names(engine, states),
        "goals": expansion.goals[0].tolist(),
        "goal values": engine.goal_values(states)[0],
        "score": None if expansion.score is None else expansion.score[0].tolist(),
    }


def assert_same_game(engines, starts, rng):
    """Play one random game on all the engines at once."""
    states = starts
    while True:
        first, *others = [observe(engine, state) for engine, state in zip(engines, states, strict=True)]
        assert all(other == first for other in others), (first, others)
        if not all(first["legal"]):
            return
        joint = [rng.choice(sorted(names)) for names in first["legal"]]
        states = [play(engine, state, joint) for engine, state in zip(engines, states, strict=True)]
