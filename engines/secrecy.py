"""Whether a game with percepts hides anything. Where that cannot be ruled out, it does."""

import numpy as np

from engines.circuit.engine import CompiledEngine
from engines.circuit.layout import lay_out
from engines.vocabulary import unpack

MOST_MOVES = 200_000  # joint moves that are tried


def hides_something(engine: CompiledEngine) -> bool:
    return not (_tells_moves_apart(engine) or _always_tells_the_state(engine))


def _tells_moves_apart(engine: CompiledEngine) -> bool:
    """Whether each player can name each other role's move, from the percepts that depend on nothing else."""
    circuit, vocabulary = engine.circuit, engine.vocabulary
    assert circuit.sees is not None
    layout, owners = lay_out(circuit), np.array(vocabulary.move_roles)
    if len(set(owners)) < len(engine.roles) or len(owners) > MOST_MOVES:
        return False
    for role in range(len(engine.roles)):
        other_inputs = 1 + np.flatnonzero(np.append(np.ones(len(vocabulary.facts), bool), owners != role))
        reliable = ~layout.affected_by(other_inputs)[layout.wires(circuit.sees) >> 1]
        moves, first_moves = np.flatnonzero(owners == role), owners.searchsorted(range(len(engine.roles)))
        joint = np.tile(first_moves, (len(moves), 1)).astype(np.int32)
        joint[:, role] = moves
        told = unpack(engine.percept_bits(engine.initial(len(joint)), joint), len(vocabulary.percepts))
        for player in set(engine.players) - {role}:
            heard = told[:, reliable & np.equal(vocabulary.percept_roles, player)]
            if len({row.tobytes() for row in np.packbits(heard, axis=1)}) < len(joint):
                return False
    return True


def _always_tells_the_state(engine: CompiledEngine) -> bool:
    """Whether, in a small game, a player's own move and percepts always settle the state in which play goes on."""
    states, moves_left = engine.initial(1), float(MOST_MOVES)
    seen = {states.rows[0].tobytes()}
    while len(states):
        expansion = engine.expand(states)
        if (moves_left := moves_left - expansion.counts.prod(axis=1, dtype=float).sum()) < 0:
            return False
        parents, joint = expansion.joint_moves()
        following = engine.advance(states[parents], joint)
        if len(following) > engine.largest_batch:
            return False
        going = ~engine.expand(following).over
        parents, joint, following = parents[going], joint[going], following[going]
        for player in engine.players:
            keys = engine.percept_keys(states[parents], joint, player)
            known = np.column_stack([parents.astype(np.uint64), joint[:, player].astype(np.uint64), keys])
            if len(np.unique(known, axis=0)) < len(np.unique(np.column_stack([known, following.rows]), axis=0)):
                return False
        new = {key: row for row, facts in enumerate(following.rows) if (key := facts.tobytes()) not in seen}
        seen.update(new)
        states = following[list(new.values())]
    return True
