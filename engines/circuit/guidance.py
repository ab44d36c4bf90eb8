"""Playouts that prefer some moves to others, still with no work for any one lane.

Before a move is drawn evenly, the legal ones are thinned out: to the urgent ones if a lane has any, or else by a coin
for each move, whose odds follow from the move's level. A lane that would be left with none keeps them all.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.circuit import Integers
from engines.circuit.lanes import Lanes, Sheet, any_lane, load, lowest_bit, no_lanes, random_lanes, store, word_of
from engines.jit import helper_kernel, inline_kernel

URGENT, USUAL, RAREST = 0, 1, 6  # levels; each one above USUAL halves a move's odds
NO_REPLY = -1
COINS = 64  # rows of them for each level; a power of two
LOGGED_WORDS = 4  # of lanes


class Guide(NamedTuple):
    levels: NDArray[np.int8]  # [moves]; empty for playouts that are not guided
    replies: Integers  # [moves]: the move that is urgent in the ply after each, or NO_REPLY
    log: Integers  # [any, 2]: a result: a game and a move that was chosen in it, in the order of play, as far as fit
    logged: NDArray[np.int64]  # [1]: a result


NO_GUIDE = Guide(np.empty(0, np.int8), np.empty(0, np.int32), np.empty((0, 2), np.int32), np.zeros(1, np.int64))


@helper_kernel
def toss_coins(coins: Sheet, counter: NDArray[np.int64]) -> None:
    """The coins of URGENT say whether a lane heeds what is urgent: seven in eight do."""
    for coin in range(COINS):
        store(coins, URGENT * COINS + coin, _toss(coins, counter) | _toss(coins, counter) | _toss(coins, counter))
        heads = ~no_lanes(coins)
        for level in range(USUAL, RAREST + 1):
            store(coins, level * COINS + coin, heads)
            heads &= _toss(coins, counter)


@helper_kernel
def thin_out(moves: Sheet, levels: NDArray[np.int8], prompted: Sheet, coins: Sheet, turn: int, moving: Lanes) -> Lanes:
    """Of one role's legal moves, with the lanes in which each is a reply. Returns the lanes that had a choice."""
    able = several = any_urgent = any_kept = no_lanes(moves)
    for move in range(len(moves)):
        legal = load(moves, move)
        several |= able & legal
        able |= legal
    if not any_lane(several & moving):
        return no_lanes(moves)
    for move in range(len(moves)):
        any_urgent |= load(moves, move) & _urgent(levels, prompted, move)
        any_kept |= load(moves, move) & _coin(coins, max(USUAL, levels[move]), turn + move)
    any_urgent &= _coin(coins, URGENT, turn)
    for move in range(len(moves)):
        kept = _coin(coins, max(USUAL, levels[move]), turn + move) | ~any_kept
        store(moves, move, load(moves, move) & (_urgent(levels, prompted, move) & any_urgent | kept & ~any_urgent))
    return several & moving


@helper_kernel
def follow_up(moves: Sheet, first: int, chose: Lanes, guide: Guide, prompted: Sheet, games: NDArray[np.int64]) -> None:
    """Log one role's chosen moves, whose ids begin at `first`, and prompt the replies to them."""
    for move in range(len(moves) if any_lane(chose) else 0):
        made = load(moves, move) & chose
        if any_lane(made):
            _log(guide, first + move, made, games)
            reply = guide.replies[first + move]
            if reply != NO_REPLY:
                store(prompted, reply, load(prompted, reply) | made)


@inline_kernel
def _log(guide: Guide, move: int, lanes: Lanes, games: NDArray[np.int64]) -> None:
    entry = guide.logged[0]
    if entry + 64 * LOGGED_WORDS > len(guide.log):
        return
    for word in range(LOGGED_WORDS):
        remaining = word_of(lanes, word)
        while remaining:
            guide.log[entry, 0] = games[64 * word + lowest_bit(remaining)]
            guide.log[entry, 1] = move
            remaining &= remaining - 1
            entry += 1
    guide.logged[0] = entry


@inline_kernel
def _toss(coins: Sheet, counter: NDArray[np.int64]) -> Lanes:
    counter[0] += 1
    return random_lanes(coins, counter[0])


@inline_kernel
def _coin(coins: Sheet, level: int, number: int) -> Lanes:
    return load(coins, level * COINS + (number & (COINS - 1)))


@inline_kernel
def _urgent(levels: NDArray[np.int8], prompted: Sheet, move: int) -> Lanes:
    return ~no_lanes(prompted) if levels[move] == URGENT else load(prompted, move)
