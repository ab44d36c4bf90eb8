"""Remembers a net's answers, since a search reaches many positions more than once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion, States
from engines.jit import helper_kernel, inline_kernel, inner_kernel

ENTRIES = 1 << 17
PRIORS = 1 << 22

Indices = NDArray[np.int64]
Answers = tuple[NDArray[np.float32], NDArray[np.float32]]


class _Entries(NamedTuple):
    """Each key has one place, which the newest takes. Priors are written round a ring, and so the oldest go."""

    keys: NDArray[np.uint64]  # [entries]; 0 in an empty one
    starts: NDArray[np.int64]  # [entries]: how many priors had been written before this entry's
    values: NDArray[np.float32]  # [entries, roles]
    priors: NDArray[np.float32]
    written: NDArray[np.int64]  # [1]: priors, in all


class AnswerCache:
    """A position is known by a 64-bit hash of its facts and legal moves, which are all that a net sees."""

    def __init__(self, roles: int, entries: int = ENTRIES, priors: int = PRIORS) -> None:
        """The sizes must be powers of two."""
        self._cached = _Entries(
            np.zeros(entries, np.uint64),
            np.zeros(entries, np.int64),
            np.zeros((entries, roles), np.float32),
            np.zeros(priors, np.float32),
            np.zeros(1, np.int64),
        )

    def clear(self) -> None:
        self._cached.keys[:] = 0

    def answers(self, states: States, expansion: Expansion, ask: Callable[[States, Expansion], Answers]) -> Answers:
        n, roles = len(states), self._cached.values.shape[1]
        answers = np.empty(len(expansion.moves), np.float32), np.empty((n, roles), np.float32)
        keys, missing, starts = np.empty(n, np.uint64), np.empty(n, np.int64), expansion.offsets[::roles].copy()
        rows = np.ascontiguousarray(states.rows)
        missing = missing[: _look_up(self._cached, rows, starts, expansion.moves, keys, missing, answers)]
        if len(missing):
            asked = (states, expansion) if len(missing) == n else (states[missing], expansion[missing])
            _fill_in(self._cached, starts, keys, missing, ask(*asked), answers)
        return answers


@inner_kernel
def _look_up(
    cached: _Entries,
    rows: NDArray[np.uint64],
    starts: NDArray[np.int64],
    moves: NDArray[np.int32],
    keys: NDArray[np.uint64],
    missing: NDArray[np.int64],
    answers: Answers,
) -> int:
    """Copies the answers that are known. Lists the other states in `missing`, and returns how many they are."""
    (priors, values), count, ring = answers, 0, len(cached.priors)
    for state in range(len(rows)):
        keys[state] = _key(rows[state], moves[starts[state] : starts[state + 1]])
    for state in range(len(rows)):
        entry = _entry(cached, keys[state])
        if cached.keys[entry] != keys[state] or cached.written[0] - cached.starts[entry] > ring:
            missing[count] = state
            count += 1
            continue
        own = priors[starts[state] : starts[state + 1]]
        before_turn = _copy(cached.priors[cached.starts[entry] & (ring - 1) :], own)
        _copy(cached.priors, own[before_turn:])
        for role in range(values.shape[1]):
            values[state, role] = cached.values[entry, role]
    return count


@inner_kernel
def _fill_in(
    cached: _Entries, starts: Indices, keys: NDArray[np.uint64], missing: Indices, new: Answers, answers: Answers
) -> None:
    """Copies the missing states' answers to their places, and to the cache."""
    (new_priors, new_values), (priors, values), read, ring = new, answers, 0, len(cached.priors)
    for number, state in enumerate(missing):
        entry = _entry(cached, keys[state])
        cached.keys[entry], cached.starts[entry] = keys[state], cached.written[0] + read
        own = priors[starts[state] : starts[state + 1]]
        read += _copy(new_priors[read:], own)
        before_turn = _copy(own, cached.priors[cached.starts[entry] & (ring - 1) :])
        _copy(own[before_turn:], cached.priors)
        for role in range(values.shape[1]):
            values[state, role] = cached.values[entry, role] = new_values[number, role]
    cached.written[0] += read


@inline_kernel
def _copy(source: NDArray[np.float32], target: NDArray[np.float32]) -> int:
    """As many as both have room for, which it returns. numba vectorises only a loop that counts from 0."""
    count = min(len(source), len(target))
    for item in range(count):
        target[item] = source[item]
    return count


@helper_kernel
def _entry(cached: _Entries, key: np.uint64) -> int:
    return int(np.int64(key >> np.uint64(1))) & (len(cached.keys) - 1)


@helper_kernel
def _key(row: NDArray[np.uint64], moves: NDArray[np.int32]) -> np.uint64:
    """Never 0. The moves count since superko may forbid some of those that the facts allow."""
    key = np.uint64(len(moves))
    for number in range(len(moves)):
        move = moves[number] + 1
        key += np.uint64(move) * np.uint64(move + (number << 24))
    for word in row:
        key = _mixed(_mixed(key) ^ word)
    return key | np.uint64(1)


@helper_kernel
def _mixed(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return bits ^ (bits >> np.uint64(29))
