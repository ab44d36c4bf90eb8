"""The same game, but a player who can win at once must. One who cannot must take a move that the other would win by.

That spares a search from overlooking a win, or a threat of one. The first rule changes no state's value. The second
might, so it is used only if every move that it forbids in some random games does lose at once.
"""

from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.circuit import Circuit, Integers
from engines.circuit.engine import CompiledEngine
from engines.interface import NOBODY, Expansion, States
from nets.survey import Survey
from selfplay.adaptive.win_gates import FALSE, TRUE, Gates, WinFinder

MOST_GROWTH = 6  # times the inputs that the circuit has
MOST_INPUTS, MOST_WORK = 50_000, 5e7  # of the circuit; and those times its moves
# Moves. Among more, a playout seldom follows a threat up, so one that always blocks says little about who is ahead.
WIDEST_BLOCKING = 20
FEWEST_THREATS, MOST_CHECKED_MOVES = 10, 20_000


class Decisive(NamedTuple):
    """Their states and move ids are the game's own."""

    tree: CompiledEngine
    playouts: CompiledEngine


def with_decisive_moves(engine: CompiledEngine, survey: Survey) -> Decisive:
    """Both are that engine itself where this would not pay."""
    circuit = engine.circuit
    size, moves = len(circuit.gate_inputs), len(circuit.legal)
    if circuit.no_repeat or size > MOST_INPUTS or size * moves > MOST_WORK:
        return Decisive(engine, engine)
    waiting = _waiting(survey.expansion)
    added = Gates.with_room(circuit.nodes, (MOST_GROWTH + 4) * (size + circuit.nodes) + 32 * moves)
    if (wins := _winning_wires(engine, waiting, added)) is None:
        return Decisive(engine, engine)
    winning = _restricted(engine, waiting, added, [wins])
    if winning is not engine and len(engine.players) == 2:
        blocking = _restricted(engine, waiting, added, [wins, _counterparts(engine, wins)])
        if _forbids_only_losses(blocking, winning, survey.states):
            return Decisive(blocking, blocking if survey.branching <= WIDEST_BLOCKING else winning)
    return Decisive(winning, engine)  # other playouts lose more by the added gates than they gain


def _waiting(expansion: Expansion) -> NDArray[np.int64]:
    """[roles]: the commonest move of each where it has no choice, or NOBODY."""
    forced = (
        expansion.moves[expansion.first_items[counts == 1, role]] for role, counts in enumerate(expansion.counts.T)
    )
    return np.array([np.bincount(moves).argmax() if len(moves) else NOBODY for moves in forced])


def _winning_wires(engine: CompiledEngine, waiting: NDArray[np.int64], added: Gates) -> Integers | None:
    """[moves]: whether each would win on its player's turn, were it legal. None if that takes too many gates."""
    circuit, roles = engine.circuit, np.array(engine.vocabulary.move_roles)
    finder, wins = WinFinder(circuit), np.full(len(roles), FALSE, np.int32)
    for player in engine.players:
        own, others = np.setdiff1d(np.flatnonzero(roles == player), waiting), np.delete(waiting, player)
        if NOBODY in others or not len(own):
            continue
        needed = reduce(np.intersect1d, map(circuit.implied_by, circuit.legal[own]))
        turn = needed[(needed > TRUE) & (needed < 2 * (1 + len(circuit.next)))]  # the facts among them
        for move in own:
            wins[move] = finder.wins(np.append(others, move), player, turn, added)
            if added.offsets[added.used[0]] > MOST_GROWTH * len(circuit.gate_inputs):
                return None
    return wins


def _counterparts(engine: CompiledEngine, wires: Integers) -> Integers:
    """[moves]: the wire of the other player's move of the same name."""
    named = list(zip(engine.vocabulary.move_roles, engine.vocabulary.moves, strict=True))
    by_name, rival = dict(zip(named, wires, strict=True)), dict(zip(engine.players, engine.players[::-1], strict=True))
    return np.array([by_name.get((rival.get(role, NOBODY), text), FALSE) for role, text in named], np.int32)


def _restricted(
    engine: CompiledEngine, waiting: NDArray[np.int64], added: Gates, preferences: list[Integers]
) -> CompiledEngine:
    """While the others wait, a player must make a move whose wire is true in the first preference that has one."""
    circuit, roles, legal = engine.circuit, np.array(engine.vocabulary.move_roles), engine.circuit.legal.copy()
    for player in engine.players:
        own, others = np.flatnonzero(roles == player), np.flatnonzero(roles != player)
        undecided = added.add((circuit.legal[np.setdiff1d(others, waiting)] ^ 1).tolist())
        for wires in preferences:
            preferred = [added.add([wires[move], circuit.legal[move]]) for move in own]
            none = added.add([wire ^ 1 for wire in preferred])
            must, undecided = added.add([undecided, none ^ 1]), added.add([undecided, none])
            legal[own] = [added.add([legal[move], added.add([must, wires[move] ^ 1]) ^ 1]) for move in own]
    return engine if (legal == circuit.legal).all() else CompiledEngine(_extended(circuit, added, legal))


def _forbids_only_losses(blocking: CompiledEngine, winning: CompiledEngine, states: States) -> bool:
    """In these states, of which enough must have a threat. A move loses if the rival's first reply then wins."""
    allowed, blocks = winning.expand(states), blocking.expand(states)
    threatened = np.flatnonzero((allowed.counts != blocks.counts).any(axis=1))
    if len(threatened) < FEWEST_THREATS:
        return False
    owners, joint = allowed[threatened].joint_moves()
    forbidden = np.flatnonzero(~blocks[threatened[owners]].is_legal(joint).all(axis=1))[:MOST_CHECKED_MOVES]
    owners = threatened[owners[forbidden]]
    after = winning.advance(states[owners], joint[forbidden])
    if (going := ~(replies := winning.expand(after)).over).any():
        after[going] = winning.advance(after[going], replies[going].forced_moves)
    return bool((winning.expand(after).goals[np.arange(len(owners)), allowed.mover[owners]] == 0).all())


def _extended(circuit: Circuit, added: Gates, legal: Integers) -> Circuit:
    offsets = added.offsets[: (count := added.used[0]) + 1]
    inputs = added.inputs[: offsets[-1]]
    inputs = inputs[np.lexsort((inputs & 1, np.arange(count).repeat(np.diff(offsets))))]
    return replace(
        circuit,
        legal=legal,
        gate_offsets=np.append(circuit.gate_offsets, circuit.gate_offsets[-1] + offsets[1:]),
        gate_inputs=np.append(circuit.gate_inputs, inputs),
        gate_loops=np.pad(circuit.gate_loops, (0, count)),
        gate_latches=np.pad(circuit.gate_latches, (0, count)),
    )
