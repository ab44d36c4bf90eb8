"""The engine that runs a compiled circuit. It needs no Prolog."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines import history
from engines.budget import raise_if_stopped
from engines.circuit import batches
from engines.circuit.batches import Bits
from engines.circuit.circuit import Circuit, Integers
from engines.circuit.code import Routine, Steps, Words, encode
from engines.circuit.guidance import Guide
from engines.circuit.lanes import NARROW, Sheet, new_sheet
from engines.circuit.layout import Layout, lay_out
from engines.circuit.random_play import RandomPlay
from engines.interface import MOVES_AT_ONCE, NO_GOAL, Engine, Expansion, Percepts, Playouts, States, percepts_key
from engines.jit import KernelCall
from engines.values import goal_value
from engines.vocabulary import Vocabulary, move_name, pack, unpack, words_for
from gdl.errors import GGPError, did_you_mean

_NO_MOVES = np.empty((0, 0), np.int32)


class _Question(NamedTuple):
    inputs: Integers  # rows
    steps: Steps
    words: Words
    outputs: Integers  # wires


class CompiledEngine(Engine):
    """Instructions are derived from the circuit's gates when they are first needed."""

    kind = "compiled"

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, self.roles = circuit, circuit.vocabulary.roles
        self._move_roles = np.array(self.vocabulary.move_roles, np.int32)
        self.has_score = len(circuit.scores) > 0
        self.has_percepts, self.hidden = circuit.sees is not None, circuit.hidden
        self.largest_batch = max(NARROW, MOVES_AT_ONCE // max(1, len(circuit.vocabulary.moves)))
        self._fact_words = words_for(len(circuit.vocabulary.facts))
        self._move_words = words_for(len(circuit.vocabulary.moves))
        self._first_move = 1 + len(circuit.vocabulary.facts)
        self._spare_sheets: list[Sheet] = []  # a thread takes one out while it uses it
        # Indexed by atom; the last two entries serve the -2 and -1 that stand for several atoms and for none.
        self._goal_values = np.array([*map(goal_value, circuit.goals), NO_GOAL, NO_GOAL], np.int32)
        self._score_values = np.array([*circuit.scores, 0, 0], np.float32)

    def __reduce__(self) -> tuple[type, tuple[Circuit]]:
        """What is derived holds addresses, which mean nothing to another process."""
        return CompiledEngine, (self.circuit,)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.circuit.vocabulary

    def kernel_calls(self, playouts: bool) -> list[KernelCall]:
        bits = np.empty((0, 0), np.uint64)
        probing = batches.probe, *self._about_state, new_sheet(1, NARROW), bits, _NO_MOVES, self._first_move, bits
        return [probing, *(self._random_play.kernel_calls() if playouts else ())]

    def initial(self, n: int) -> States:
        return self._copies(self.circuit.initial, n)

    def state_of(self, facts: Iterable[str]) -> States:
        truth = np.zeros(len(self.vocabulary.facts), bool)
        for fact in facts:
            if fact.casefold() not in self._fact_ids:
                raise GGPError(f"{fact} can never be true in this game.{did_you_mean(fact, self.vocabulary.facts)}")
            truth[self._fact_ids[fact.casefold()]] = True
        return self._copies(truth, 1)

    def expand(self, states: States) -> Expansion:
        n, roles, circuit = len(states), len(self.roles), self.circuit
        bits = self._ask(self._about_state, states.rows)
        terminal, offsets = np.empty(n, bool), np.zeros(n * roles + 1, np.int64)
        moves = np.empty(batches.count_moves(bits, self._move_words, terminal), np.int32)
        batches.list_moves(bits, self._move_roles, offsets, moves)
        goals = np.full((n, roles), NO_GOAL, np.int32)
        if np.count_nonzero(terminal):
            goal_bits = self._ask(self._about_goals, states.rows[terminal])
            goals[terminal] = self._goal_values[self._single_atoms(goal_bits, 0, circuit.goal_roles)]
        score = None
        if self.has_score:
            score = self._score_values[self._single_atoms(bits, self._move_words + 1, circuit.score_roles)]
        expansion = Expansion(terminal, goals, score, offsets, moves, self.chance_role)
        return expansion if states.history is None else history.strike_repeats(expansion, states, self._positions_after)

    def advance(self, states: States, moves: NDArray[np.int32]) -> States:
        rows = self._ask(self._about_successor, states.rows, self._checked_moves(moves, len(states)))
        return States(rows, None if states.history is None else history.extend(states.history, self._positions(rows)))

    def playouts(self, states: States, seed: int) -> Playouts:
        lengths, goal_atoms, _ = self._random_play.play(self._starts(states), seed)
        return Playouts.of(lengths, self._goal_values[goal_atoms], self.chance_role)

    def guided_playouts(self, states: States, seed: int, guide: Guide) -> Playouts:
        """Of a few thousand states at most. They ignore `no_repeat`, and begin the guide's log anew."""
        guide.logged[0] = 0
        lengths, goal_atoms, _ = self._random_play.play(States(self._checked(states.rows)), seed, guide=guide)
        return Playouts.of(lengths, self._goal_values[goal_atoms], self.chance_role)

    def playout_moves(self, states: States, seed: int, game: int) -> NDArray[np.int32]:
        """[plies, roles]: those of one game of `playouts` with the same arguments, which are all played again."""
        lengths, _, moves = self._random_play.play(self._starts(states), seed, game)
        return moves[: lengths[game]]

    def repeats(self, states: States) -> NDArray[np.bool_]:
        return history.repeats(states)

    def facts(self, states: States) -> list[frozenset[str]]:
        names = self.vocabulary.facts
        return [frozenset(names[fact] for fact in facts) for facts in _set_bits(self._checked(states.rows), len(names))]

    def goal_values(self, states: States) -> list[list[tuple[str, ...]]]:
        values, owners = self.circuit.goals, self.circuit.goal_roles
        true_atoms = _set_bits(self._ask(self._about_goals, states.rows), len(values))
        return [
            [tuple(sorted(values[a] for a in atoms if ended and owners[a] == role)) for role in range(len(self.roles))]
            for atoms, ended in zip(true_atoms, self.expand(states.without_history()).terminal, strict=True)
        ]

    def move_text(self, move: int) -> str:
        return self.vocabulary.moves[move]

    def move_id(self, role: int, move: str) -> int | None:
        return self._move_ids.get(move_name(self.roles[role], move))

    def percept_bits(self, states: States, moves: NDArray[np.int32]) -> Bits:
        """[n, words]: a bit for each of the vocabulary's percepts."""
        return self._ask(self._about_percepts, states.rows, self._checked_moves(moves, len(states)))

    def percept_keys(self, states: States, moves: NDArray[np.int32], role: int) -> NDArray[np.uint64]:
        if not self.has_percepts:
            return super().percept_keys(states, moves, role)
        keys = np.zeros(len(states), np.uint64)
        batches.hash_positions(self.percept_bits(states, moves), self._percept_keys[role], keys)
        return keys

    def _percepts(self, states: States, moves: NDArray[np.int32]) -> list[list[Percepts]]:
        names, owners = self.vocabulary.percepts, self.vocabulary.percept_roles
        return [
            [tuple(sorted(names[bit] for bit in bits if owners[bit] == role)) for role in range(len(self.roles))]
            for bits in _set_bits(self.percept_bits(states, moves), len(names))
        ]

    def _copies(self, truth: NDArray[np.bool_], n: int) -> States:
        rows = np.tile(pack(truth[None]), (n, 1))
        return States(rows, history.begin(self._positions(rows[:1])).repeat(n) if self.circuit.no_repeat else None)

    def _ask(self, question: _Question, rows: Bits, moves: Integers = _NO_MOVES) -> Bits:
        return self._probe(question, self._checked(rows), moves)

    def _probe(self, question: _Question, rows: Bits, moves: Integers) -> Bits:
        answers = np.empty((len(rows), words_for(len(question.outputs))), np.uint64)
        try:
            sheet = self._spare_sheets.pop()
        except IndexError:
            sheet = new_sheet(self._layout.rows + 64, NARROW)
        batches.probe(*question, sheet, rows, moves, self._first_move, answers)
        self._spare_sheets.append(sheet)
        return answers

    def _starts(self, states: States) -> States:
        return States(self._checked(states.rows), states.history if self.circuit.no_repeat else None)

    def _checked(self, rows: Bits) -> Bits:
        raise_if_stopped()
        if rows.shape[1:] != (self._fact_words,):
            raise ValueError("these are not this engine's states")
        return np.ascontiguousarray(rows, np.uint64)

    def _checked_moves(self, moves: NDArray[np.int32], states: int) -> NDArray[np.int32]:
        moves = np.ascontiguousarray(moves, np.int32)
        # Kernels check no bounds. Seen as unsigned, a negative id is too large as well.
        in_range = not moves.size or moves.view(np.uint32).max() < len(self.vocabulary.moves)
        if moves.shape != (states, len(self.roles)) or not in_range:
            raise ValueError("advance needs one of this engine's move ids for each state and role")
        return moves

    def _single_atoms(self, bits: Bits, first_word: int, atom_roles: Integers) -> Integers:
        chosen = np.full((len(bits), len(self.roles)), -1, np.int32)
        batches.single_atoms(bits, first_word, atom_roles, chosen)
        return chosen

    def _positions(self, rows: Bits) -> history.Positions:
        positions = np.zeros(len(rows), np.uint64)
        batches.hash_positions(rows, self._keys, positions)
        return positions

    def _positions_after(self, states: States, owners: NDArray[np.int64], moves: Integers) -> history.Positions:
        before_moving, after_moving = self._about_position
        known = self._ask(before_moving, states.rows)
        return self._positions(self._probe(after_moving, known.take(owners, axis=0), moves))

    def _question(self, circuit_wires: Integers) -> _Question:
        return self._from_facts(self._layout.wires(circuit_wires))

    def _from_facts(self, wires: Integers) -> _Question:
        facts = np.arange(1, self._first_move, dtype=np.int32)
        return _Question(facts, *encode(self._layout, Routine(self._layout.cone_of(wires))), wires)

    @cached_property
    def _layout(self) -> Layout:
        return lay_out(self.circuit)

    @cached_property
    def _about_state(self) -> _Question:
        """The legal moves, `terminal` and the scores each begin a word of the answer."""
        legal, terminal = _padded(self.circuit.legal, 64 * self._move_words), _padded([self.circuit.terminal], 64)
        return self._question(np.concatenate([legal, terminal, self.circuit.score_wires], dtype=np.int32))

    @cached_property
    def _about_goals(self) -> _Question:
        return self._question(self.circuit.goal_wires)

    @cached_property
    def _about_successor(self) -> _Question:
        return self._question(self.circuit.next)

    @cached_property
    def _about_percepts(self) -> _Question:
        assert self.circuit.sees is not None
        return self._question(self.circuit.sees)

    @cached_property
    def _percept_keys(self) -> list[NDArray[np.uint64]]:
        """For each role: 0 for the percepts of the others."""
        keys = np.array([percepts_key([percept]) for percept in self.vocabulary.percepts], np.uint64)
        owners = np.array(self.vocabulary.percept_roles)
        return [_padded(keys * (owners == role), 64 * words_for(len(keys))) for role in range(len(self.roles))]

    @cached_property
    def _fact_ids(self) -> dict[str, int]:
        return {name: fact for fact, name in enumerate(self.vocabulary.fact_names)}

    @cached_property
    def _move_ids(self) -> dict[str, int]:
        return {name: move for move, name in enumerate(self.vocabulary.move_names)}

    @cached_property
    def _about_position(self) -> tuple[_Question, _Question]:
        """The successor's facts that `no_repeat` watches: first what all of a state's moves share, then the rest."""
        layout = self._layout
        wires = layout.wires(self.circuit.next * (self._keys[: len(self.vocabulary.facts)] != 0))
        rest = layout.cone_of(wires) & layout.affected_by(np.arange(self._first_move, self.circuit.first_gate))
        shared = layout.read_by(rest, wires).astype(np.int32)
        return self._from_facts(2 * shared), _Question(shared, *encode(layout, Routine(rest)), wires)

    @cached_property
    def _keys(self) -> NDArray[np.uint64]:
        keys = [history.fact_key(fact, self.circuit.no_repeat) for fact in self.vocabulary.facts]
        return _padded(np.array(keys, np.uint64), 64 * self._fact_words)

    @cached_property
    def _random_play(self) -> RandomPlay:
        return RandomPlay(self.circuit, self._layout, self._keys)


def circuit_of(engine: Engine) -> Circuit:
    """For the few that store or measure the gates of an engine that they know to be compiled."""
    assert isinstance(engine, CompiledEngine)
    return engine.circuit


def _padded(values: np.ndarray | list[int], length: int) -> np.ndarray:
    padded = np.zeros(length, np.asarray(values).dtype)
    padded[: len(values)] = values
    return padded


def _set_bits(rows: Bits, count: int) -> list[list[int]]:
    return [np.flatnonzero(row).tolist() for row in unpack(rows, count)]
