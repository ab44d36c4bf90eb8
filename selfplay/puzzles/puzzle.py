"""What is known of a puzzle before any search, and the best play found so far."""

import threading

import numpy as np
from numpy.typing import NDArray

from engines.circuit.circuit import Circuit
from engines.circuit.engine import CompiledEngine
from engines.circuit.layout import lay_out
from engines.interface import Engine, States
from engines.values import goal_value
from engines.vocabulary import pack
from selfplay.puzzles.distances import Distances

Moves = NDArray[np.int32]


def is_puzzle(engine: Engine) -> bool:
    return len(engine.roles) == 1 and not engine.hidden and engine.kind == "compiled"


class Puzzle:
    def __init__(self, engine: CompiledEngine) -> None:
        self.engine, circuit = engine, engine.circuit
        self.goals = np.array([*map(goal_value, circuit.goals)], np.float32)  # of each goal atom
        self.top_goal, self.distances = int(self.goals.max(initial=0)), Distances(circuit, circuit.goal_wires)
        top_wire = circuit.goal_wires[self.goals.argmax()] if len(self.goals) else 0
        conditions = [wire for wire in circuit.implied_by(int(top_wire)).tolist() if not circuit.is_and(wire)]
        self.to_conditions = Distances(circuit, np.array(conditions, np.int32))  # of the top goal
        # The facts that moves can affect. The others, such as a count of steps, only tell the time.
        controlled = _controlled_facts(circuit)
        self.controlled, self.has_clock = pack(controlled[None]), not controlled.all()


class Plan:
    """Several threads may offer better ones."""

    def __init__(self, puzzle: Puzzle, start: States) -> None:
        self.start, self.moves, self.goal = start, np.empty(0, np.int32), -1
        self.proven = False  # no play does better
        self._puzzle, self._lock = puzzle, threading.Lock()

    def offer(self, moves: Moves, goal: int) -> None:
        with self._lock:
            if goal > self.goal:
                self.moves, self.goal, self.proven = moves, goal, goal >= self._puzzle.top_goal

    def states(self) -> States:
        """Before each move."""
        states = [self.start]
        for move in self.moves[:-1]:
            states.append(self._puzzle.engine.advance(states[-1], move.reshape(1, 1)))
        return States.concatenate(states)[: len(self.moves)]

    def skip_to(self, state: States) -> bool:
        """Drops the moves that lead there. Returns False if the plan does not pass through this state."""
        for ply, move in enumerate(self.moves):
            if (self.start.rows == state.rows).all():
                self.start, self.moves = state, self.moves[ply:]
                return True
            self.start = self._puzzle.engine.advance(self.start, move.reshape(1, 1))
        return False


def _controlled_facts(circuit: Circuit) -> NDArray[np.bool_]:
    layout, facts = lay_out(circuit), len(circuit.vocabulary.facts)
    sources, successors = np.arange(1 + facts, circuit.first_gate), layout.wires(circuit.next) >> 1
    controlled = np.zeros(facts, bool)
    while (new := layout.affected_by(sources)[successors] & ~controlled).any():
        controlled |= new
        sources = np.append(sources, 1 + np.flatnonzero(new))
    return controlled
