"""Kernels that ask the circuit about a batch of states, which are packed one to a row with a bit for each fact."""

import numpy as np
from numpy.typing import NDArray

from engines.circuit.code import Code, evaluate
from engines.circuit.lanes import Sheet, bit_count, load_wire, lowest_bit, set_lane, word_of
from engines.circuit.machine import Integers
from engines.jit import helper_kernel, inline_kernel, inner_kernel

Bits = NDArray[np.uint64]  # [n, words]


@inner_kernel
def probe(code: Code, sheet: Sheet, facts: int, states: Bits, moves: Integers, wires: Integers, out: Bits) -> None:
    """Write the value of wire i in each state to bit i of its row in `out`.

    The sheet is narrow and all zeros, and has 64 spare rows at its end. `moves` is [n, roles], or has no columns.
    """
    block = sheet[-64:]
    for first in range(0, len(states), 64):
        lanes = min(64, len(states) - first)
        for word in range(states.shape[1]):
            for lane in range(64):
                block[lane] = states[first + lane, word] if lane < lanes else np.uint64(0)
            _transpose(block)
            for bit in range(min(64, facts - 64 * word)):
                sheet[1 + 64 * word + bit] = block[bit]
        for lane in range(lanes):
            for role in range(moves.shape[1]):
                set_lane(sheet, 1 + facts + moves[first + lane, role], lane)
        evaluate(code, sheet)
        _read_wires(sheet, wires, block, out, first, lanes)
        for lane in range(lanes):
            for role in range(moves.shape[1]):
                sheet[1 + facts + moves[first + lane, role]] = 0


@inline_kernel
def _read_wires(sheet: Sheet, wires: Integers, block: Sheet, out: Bits, first: int, lanes: int) -> None:
    for word in range(out.shape[1]):
        for bit in range(64):
            index = 64 * word + bit
            block[bit] = word_of(load_wire(sheet, wires[index]), 0) if index < len(wires) else 0
        _transpose(block)
        for lane in range(lanes):
            out[first + lane, word] = block[lane]


@helper_kernel
def _transpose(block: Sheet) -> None:
    """Bit i of word j trades places with bit j of word i, by swapping ever smaller squares across the diagonal."""
    _swap_squares(block, 32, 0x00000000FFFFFFFF)
    _swap_squares(block, 16, 0x0000FFFF0000FFFF)
    _swap_squares(block, 8, 0x00FF00FF00FF00FF)
    _swap_squares(block, 4, 0x0F0F0F0F0F0F0F0F)
    _swap_squares(block, 2, 0x3333333333333333)
    _swap_squares(block, 1, 0x5555555555555555)


@inline_kernel
def _swap_squares(block: Sheet, side: int, low_columns: int) -> None:
    shift = np.uint64(side)
    for corner in range(0, 64, 2 * side):
        for row in range(corner, corner + side):
            difference = ((block[row] >> shift) ^ block[row + side]) & np.uint64(low_columns)
            block[row] ^= difference << shift
            block[row + side] ^= difference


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
