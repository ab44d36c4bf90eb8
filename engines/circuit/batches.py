"""Kernels that ask the circuit about a batch of states, which are packed one to a row with a bit for each fact."""

import numpy as np
from numpy.typing import NDArray

from engines.circuit.circuit import Integers
from engines.circuit.code import Steps, Words, evaluate
from engines.circuit.lanes import (
    NARROW,
    Sheet,
    bit_count,
    every_word,
    load,
    load_wire,
    load_word,
    lowest_bit,
    no_lanes,
    set_lane,
    store,
    store_word,
)
from engines.jit import helper_kernel, inline_kernel, inner_kernel

Bits = NDArray[np.uint64]  # [n, words]


@inner_kernel
def probe(
    inputs: Integers,
    steps: Steps,
    words: Words,
    outputs: Integers,
    sheet: Sheet,
    states: Bits,
    moves: Integers,
    first_move: int,
    answers: Bits,
) -> None:
    """Give row `inputs[i]` bit i of each state, run the code, and write wire `outputs[i]` to bit i of each answer.

    The sheet is narrow, with 64 spare rows at its end. Its moves' rows, from `first_move` on, are false before and
    after. `moves` is [n, roles], or has no columns.
    """
    block = sheet[-64:]
    for first in range(0, len(states), NARROW):
        lanes = min(NARROW, len(states) - first)
        _write_rows(sheet, inputs, block, states[first : first + lanes])
        for lane in range(lanes):
            for role in range(moves.shape[1]):
                set_lane(sheet, first_move + moves[first + lane, role], lane)
        evaluate(steps, words, sheet)
        _read_wires(sheet, outputs, block, answers[first : first + lanes])
        for lane in range(lanes):
            for role in range(moves.shape[1]):
                store(sheet, first_move + moves[first + lane, role], no_lanes(sheet))


@inline_kernel
def _write_rows(sheet: Sheet, rows: Integers, block: Sheet, states: Bits) -> None:
    for word in range(states.shape[1]):
        for row in range(64):
            store(block, row, no_lanes(block))
        for lane in range(len(states)):
            store_word(block, lane & 63, lane >> 6, states[lane, word])
        _transpose(block)
        for bit, row in enumerate(rows[64 * word : 64 * word + 64]):
            store(sheet, row, load(block, bit))


@inline_kernel
def _read_wires(sheet: Sheet, wires: Integers, block: Sheet, answers: Bits) -> None:
    for word in range(answers.shape[1]):
        for bit, wire in enumerate(wires[64 * word : 64 * word + 64]):
            store(block, bit, load_wire(sheet, wire))
        for bit in range(len(wires) - 64 * word, 64):
            store(block, bit, no_lanes(block))
        _transpose(block)
        for lane in range(len(answers)):
            answers[lane, word] = load_word(block, lane & 63, lane >> 6)


@helper_kernel
def _transpose(block: Sheet) -> None:
    """In each column of words, bit i of row j trades places with bit j of row i.

    That is done by swapping ever smaller squares across the diagonal.
    """
    _swap_squares(block, 32, 0x00000000FFFFFFFF)
    _swap_squares(block, 16, 0x0000FFFF0000FFFF)
    _swap_squares(block, 8, 0x00FF00FF00FF00FF)
    _swap_squares(block, 4, 0x0F0F0F0F0F0F0F0F)
    _swap_squares(block, 2, 0x3333333333333333)
    _swap_squares(block, 1, 0x5555555555555555)


@inline_kernel
def _swap_squares(block: Sheet, side: int, low_columns: int) -> None:
    shift, mask = every_word(block, side), every_word(block, low_columns)
    for pair in range(32):
        row = pair + (pair & -side)  # the rows whose `side` bit is clear
        upper, lower = load(block, row), load(block, row + side)
        difference = ((upper >> shift) ^ lower) & mask
        store(block, row, upper ^ (difference << shift))
        store(block, row + side, lower ^ difference)


@inner_kernel
def count_moves(bits: Bits, move_words: int, terminal: NDArray[np.bool_]) -> int:
    """Each row has a bit for each move, and `terminal` as bit 0 of the next word. Terminal rows lose their moves."""
    total = 0
    for state in range(len(bits)):
        terminal[state] = bits[state, move_words] & np.uint64(1)
        for word in range(move_words):
            if terminal[state]:
                bits[state, word] = 0
            total += bit_count(bits[state, word])
    return total


@inner_kernel
def list_moves(bits: Bits, move_roles: Integers, offsets: NDArray[np.int64], moves: Integers) -> None:
    """Fill in an Expansion's `offsets`, which come as zeros, and its `moves`."""
    roles, total = (len(offsets) - 1) // max(1, len(bits)), 0
    for state in range(len(bits)):
        for word in range((len(move_roles) + 63) // 64):
            remaining = np.int64(bits[state, word])
            while remaining:
                move = 64 * word + lowest_bit(remaining)
                remaining &= remaining - 1
                moves[total] = move
                total += 1
                offsets[state * roles + move_roles[move] + 1] = total
    for segment in range(1, len(offsets)):  # a role with no move ends where the one before it does
        offsets[segment] = max(offsets[segment], offsets[segment - 1])


@inner_kernel
def single_atoms(bits: Bits, first_word: int, atom_roles: Integers, chosen: Integers) -> None:
    """For each state and role, the one atom that is true. `chosen` comes as -1 for none; -2 means several."""
    for state in range(len(bits)):
        for word in range(first_word, bits.shape[1]):
            remaining = np.int64(bits[state, word])
            while remaining:
                atom = 64 * (word - first_word) + lowest_bit(remaining)
                remaining &= remaining - 1
                role = atom_roles[atom]
                chosen[state, role] = atom if chosen[state, role] == -1 else -2


@inner_kernel
def hash_positions(states: Bits, keys: NDArray[np.uint64], positions: NDArray[np.uint64]) -> None:
    """XOR the key of each true fact into `positions`. There is a key for every bit of a row."""
    for state in range(len(states)):
        for word in range(states.shape[1]):
            remaining = np.int64(states[state, word])
            while remaining:
                positions[state] ^= keys[64 * word + lowest_bit(remaining)]
                remaining &= remaining - 1
