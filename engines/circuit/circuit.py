"""A compiled game: plain AND gates, and the wires that carry its facts, moves and results."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.storage import Format, StorageError
from engines.vocabulary import Vocabulary
from gdl.syntax.terms import Position

FORMAT = Format("machine", 2)

Integers = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Circuit:
    """Node 0 is false; then come a node for each fact, for each move, and for each gate.

    A wire is 2 * node, plus 1 if it negates the node. A gate reads only earlier nodes, with one exception: a loop is
    a stretch of gates that is evaluated over and over, until none of its latches changes. A latch is a gate with one
    input. It starts as false, stays true once its input has been, and may be read anywhere in its loop.
    """

    vocabulary: Vocabulary
    initial: NDArray[np.bool_]  # [facts]
    no_repeat: tuple[str, ...]  # the names of the facts that may not repeat, case-folded

    gate_offsets: Integers  # [gates + 1]: gate g is the AND of gate_inputs[gate_offsets[g]:gate_offsets[g + 1]]
    gate_inputs: Integers  # wires; within a gate, the negating ones come last
    gate_loops: Integers  # [gates]: the number of the gate's loop, or 0
    gate_latches: NDArray[np.bool_]  # [gates]

    terminal: int  # a wire
    legal: Integers  # [moves]: wires
    next: Integers  # [facts]: wires; right only where each role makes exactly one move
    goals: tuple[str, ...]  # the value of each `goal` atom, as KIF
    goal_roles: Integers  # [goals]
    goal_wires: Integers  # [goals]
    scores: NDArray[np.float32]  # the value of each `score` atom; empty where `score` is not special
    score_roles: Integers  # [scores]
    score_wires: Integers  # [scores]

    silent_rules: tuple[Position, ...]  # where the rules stand that play depends on, but that can never fire
    sees: Integers | None = None  # [percepts]: wires, like `next`; None in a game without percepts
    hidden: bool = False  # whether some player may not know the state

    @property
    def first_gate(self) -> int:
        return 1 + len(self.vocabulary.facts) + len(self.vocabulary.moves)

    @property
    def nodes(self) -> int:
        return self.first_gate + len(self.gate_loops)

    def inputs_of(self, gate: int) -> Integers:
        return self.gate_inputs[self.gate_offsets[gate] : self.gate_offsets[gate + 1]]

    def gates_behind(self, wires: Integers) -> NDArray[np.int64]:
        """Those that these wires depend on, in order."""
        found, waiting = set[int](), wires.tolist()
        while waiting:
            if (gate := waiting.pop() // 2 - self.first_gate) >= 0 and gate not in found:
                found.add(gate)
                waiting += self.inputs_of(gate).tolist()
        return np.array(sorted(found), np.int64)

    def is_and(self, wire: int) -> bool:
        return wire % 2 == 0 and wire // 2 >= self.first_gate and not self.gate_loops[wire // 2 - self.first_gate]

    def implied_by(self, wire: int) -> Integers:
        """The wires that must be true if this one is: itself, and the inputs of ANDs among them."""
        found, waiting = set(), [wire]
        while waiting:
            if (wire := waiting.pop()) not in found:
                found.add(wire)
                waiting += self.inputs_of(wire // 2 - self.first_gate).tolist() if self.is_and(wire) else []
        return np.array(sorted(found), np.int32)

    def save(self, path: Path) -> None:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        values |= vars(values.pop("vocabulary")) | {"move_roles": np.array(self.vocabulary.move_roles, np.int32)}
        values["silent_rules"] = [(position.line, position.column) for position in self.silent_rules]
        arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        FORMAT.write(path, {name: value for name, value in values.items() if name not in arrays}, arrays)

    @staticmethod
    def load(path: Path) -> "Circuit":
        header, arrays = FORMAT.read(path)
        stored: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in header.items()} | arrays
        try:
            move_roles = tuple(stored["move_roles"].tolist())
            percepts = stored.get("percepts", ()), stored.get("percept_roles", ())  # version 1 has none
            stored["vocabulary"] = Vocabulary(stored["roles"], stored["facts"], stored["moves"], move_roles, *percepts)
            stored["silent_rules"] = tuple(Position(*position) for position in stored["silent_rules"])
            stored = {"sees": None, "hidden": False} | stored
            return Circuit(**{field.name: stored[field.name] for field in fields(Circuit)})
        except KeyError as error:
            raise StorageError(f"{path} is not a whole machine: it lacks {error}.") from error
