"""The kernel that plays random games to their end, one in each lane.

A lane whose game has stopped keeps its state and idles. Goals can cost more than a ply, so they are read, and new
games begun, only when enough lane-plies have gone to waste to pay for that.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.choice import Sampler, choose
from engines.circuit.circuit import Integers
from engines.circuit.code import Code, evaluate
from engines.circuit.guidance import Guide, follow_up, thin_out, toss_coins
from engines.circuit.lanes import (
    Lanes,
    Sheet,
    any_lane,
    load,
    lowest_bit,
    no_lanes,
    random_lanes,
    set_lane,
    store,
    word_count,
    word_of,
)
from engines.jit import helper_kernel, inline_kernel, inner_kernel

Words = NDArray[np.uint64]
Longs = NDArray[np.int64]


class Rules(NamedTuple):
    """Each code leaves its results in rows of the sheet. The facts begin at row 1."""

    legal_code: Code  # writes `terminal`, and to each move's row whether it is legal
    next_code: Code  # goes on from there, once moves have been chosen
    goal_code: Code
    facts: int
    terminal: int
    first_next: int
    first_goal: int
    first_moves: Longs  # [roles + 1]: the row of each role's first move
    goal_roles: Integers
    keys: Words  # what each fact adds to a position for `no_repeat`
    refill_cost: float  # in ticks
    ply_cap: int


class Games(NamedTuple):
    starts: Words  # [n, words]
    past_offsets: Longs  # [n + 1]; empty where `no_repeat` does not apply
    past: Words  # each game's positions so far, in order
    lengths: Integers  # [n]: a result
    goal_atoms: Integers  # [n, roles]: a result, as in `single_atoms`
    followed: int  # the game whose moves are written down, or a number that is no game's
    moves: Integers  # [ply cap, roles]: a result
    guide: Guide  # not under `no_repeat`


class Workspace(NamedTuple):
    """The arrays in which a batch of games is played."""

    sheet: Sheet
    sampler: Sampler
    banned: Sheet  # [moves]: found to repeat a position in this ply
    choosing: Sheet  # [roles]: had a choice in this ply
    coins: Sheet  # for a guide
    prompted: Sheet  # [moves]: where a guide has each as the reply to the last ply
    marks: Sheet  # [2]: for gathering masks lane by lane
    listed: Longs  # [lanes]: the result of `_list`
    game: Longs  # [lanes]
    begun: Longs  # [lanes]: the tick at which the lane's game would have begun, had it never stalled
    changes: Words  # [lanes]: the XOR of a lane's position with its next
    trail: Words  # [lanes, ply cap + 1]: the position after each ply


@inner_kernel
def play(rules: Rules, games: Games, workspace: Workspace) -> bool:
    """Returns False if two roles had a choice at once under `no_repeat`."""
    sheet, total, watching = workspace.sheet, len(games.starts), len(games.past_offsets) > 0
    worth_refilling = len(workspace.game) * rules.refill_cost
    playing = stopped = no_lanes(sheet)
    tick = begun = idle = wasted = 0
    if len(games.guide.levels):
        toss_coins(workspace.coins, workspace.sampler.counter)
    while True:
        # Beginning on even ticks keeps one role waiting in all lanes of a game of turns, which spares its choosing.
        if not any_lane(playing) or (begun < total and wasted > worth_refilling and tick % 2 == 0):
            _record_goals(rules, games, workspace, stopped)
            if begun == total:
                return True
            count = min(_list(~playing, workspace.listed), total - begun)
            playing |= _begin_games(games, workspace, rules.facts, playing, begun, count, tick)
            stopped, begun, idle, wasted = no_lanes(sheet), begun + count, 0, 0
        evaluate(rules.legal_code.steps, rules.legal_code.words, sheet)
        moving = playing & ~load(sheet, rules.terminal)
        if tick >= rules.ply_cap:
            moving &= ~_capped(workspace, tick, rules.ply_cap)
        if len(games.guide.levels):
            moving = _choose_guided_moves(rules, games.guide, workspace, moving)
        else:
            moving = _choose_moves(rules, workspace, moving, watching)
        for index in range(_list(playing & ~moving, workspace.listed)):
            lane = workspace.listed[index]
            games.lengths[workspace.game[lane]] = tick - workspace.begun[lane]
            idle += 1
        stopped |= playing & ~moving
        playing, tick, wasted = moving, tick + 1, wasted + idle
        if any_lane(moving):
            evaluate(rules.next_code.steps, rules.next_code.words, sheet)
            if watching:
                stalled = _find_repeats(rules, games, workspace, moving, tick)
                if not _ban_moves(rules, workspace, moving, stalled):
                    return False
                moving &= ~stalled
            if 0 <= games.followed < total:
                _write_down_moves(rules, games, workspace, moving, tick)
            _commit(rules, sheet, moving)


@helper_kernel
def _list(lanes: Lanes, listed: Longs) -> int:
    """Write out the indices of the true lanes, and count them."""
    count = 0
    for word in range(word_count(lanes)):
        remaining = word_of(lanes, word)
        while remaining:
            listed[count] = 64 * word + lowest_bit(remaining)
            remaining &= remaining - 1
            count += 1
    return count


@helper_kernel
def _begin_games(
    games: Games, workspace: Workspace, facts: int, playing: Lanes, first: int, count: int, tick: int
) -> Lanes:
    """Put games into the first `count` listed lanes, and return those lanes."""
    for row in range(1, 1 + facts):
        store(workspace.sheet, row, load(workspace.sheet, row) & playing)
    for move in range(len(workspace.banned)):
        store(workspace.banned, move, load(workspace.banned, move) & playing)
    store(workspace.marks, 0, no_lanes(workspace.marks))
    store(workspace.marks, 1, no_lanes(workspace.marks))
    for game in range(first, first + count):
        lane = workspace.listed[game - first]
        workspace.game[lane], workspace.begun[lane] = game, tick
        set_lane(workspace.marks, 0, lane)
        set_lane(workspace.marks, 1, lane)
        if len(games.past_offsets):
            workspace.trail[lane, 0] = games.past[games.past_offsets[game + 1] - 1]
        # Games that start alike are written together.
        if game + 1 == first + count or _differ(games.starts[game], games.starts[game + 1]):
            _write_state(workspace.sheet, facts, games.starts[game], load(workspace.marks, 1))
            store(workspace.marks, 1, no_lanes(workspace.marks))
    return load(workspace.marks, 0)


@inline_kernel
def _differ(first: Words, second: Words) -> bool:
    word = 0
    while word < len(first) and first[word] == second[word]:
        word += 1
    return word < len(first)


@inline_kernel
def _write_state(sheet: Sheet, facts: int, state: Words, lanes: Lanes) -> None:
    for word in range(len(state)):
        remaining = np.int64(state[word])
        while remaining:
            fact = 64 * word + lowest_bit(remaining)
            if fact < facts:
                store(sheet, 1 + fact, load(sheet, 1 + fact) | lanes)
            remaining &= remaining - 1


@helper_kernel
def _record_goals(rules: Rules, games: Games, workspace: Workspace, stopped: Lanes) -> None:
    ended = stopped & load(workspace.sheet, rules.terminal)
    if not any_lane(ended):
        return
    evaluate(rules.goal_code.steps, rules.goal_code.words, workspace.sheet)
    for atom, role in enumerate(rules.goal_roles):
        for index in range(_list(ended & load(workspace.sheet, rules.first_goal + atom), workspace.listed)):
            game = workspace.game[workspace.listed[index]]
            games.goal_atoms[game, role] = atom if games.goal_atoms[game, role] == -1 else -2


@helper_kernel
def _capped(workspace: Workspace, tick: int, ply_cap: int) -> Lanes:
    store(workspace.marks, 0, no_lanes(workspace.marks))
    earliest = tick
    for lane in range(len(workspace.begun)):  # vectorised, unlike the loop that it usually spares
        earliest = min(earliest, workspace.begun[lane])
    if tick - earliest >= ply_cap:
        for lane in range(len(workspace.begun)):
            if tick - workspace.begun[lane] >= ply_cap:
                set_lane(workspace.marks, 0, lane)
    return load(workspace.marks, 0)


@helper_kernel
def _choose_moves(rules: Rules, workspace: Workspace, moving: Lanes, watching: bool) -> Lanes:
    """Set a random move for each role, and return the lanes in which all had one."""
    if watching:
        for move in range(len(workspace.banned)):
            row = rules.first_moves[0] + move
            store(workspace.sheet, row, load(workspace.sheet, row) & ~load(workspace.banned, move))
    for role in range(len(rules.first_moves) - 1):
        moving, several = choose(
            workspace.sheet[rules.first_moves[role] : rules.first_moves[role + 1]], moving, workspace.sampler
        )
        store(workspace.choosing, role, several)
    return moving


@helper_kernel
def _choose_guided_moves(rules: Rules, guide: Guide, workspace: Workspace, moving: Lanes) -> Lanes:
    """As `_choose_moves`. A reply may be another role's, so none is prompted until all have chosen."""
    moves, bounds = workspace.sheet[rules.first_moves[0] :], rules.first_moves
    for role in range(len(bounds) - 1):
        workspace.sampler.counter[0] += 1
        turn = word_of(random_lanes(moves, workspace.sampler.counter[0]), 0) >> 1
        own = slice(bounds[role] - bounds[0], bounds[role + 1] - bounds[0])
        several = thin_out(moves[own], guide.levels[own], workspace.prompted[own], workspace.coins, turn, moving)
        store(workspace.choosing, role, several)
        moving, _ = choose(moves[own], moving, workspace.sampler)
    for move in range(len(workspace.prompted)):
        store(workspace.prompted, move, no_lanes(moves))
    for role in range(len(bounds) - 1):
        own = slice(bounds[role] - bounds[0], bounds[role + 1] - bounds[0])
        chose = load(workspace.choosing, role) & moving
        follow_up(moves[own], own.start, chose, guide, workspace.prompted, workspace.game)
    return moving


@helper_kernel
def _write_down_moves(rules: Rules, games: Games, workspace: Workspace, moving: Lanes, tick: int) -> None:
    for index in range(_list(moving, workspace.listed)):
        lane = workspace.listed[index]
        if workspace.game[lane] == games.followed:
            for role in range(len(rules.first_moves) - 1):
                for row in range(rules.first_moves[role], rules.first_moves[role + 1]):
                    if word_of(load(workspace.sheet, row), lane // 64) >> lane % 64 & 1:
                        games.moves[tick - 1 - workspace.begun[lane], role] = row - rules.first_moves[0]


@helper_kernel
def _commit(rules: Rules, sheet: Sheet, moving: Lanes) -> None:
    for fact in range(rules.facts):
        store(sheet, 1 + fact, (load(sheet, rules.first_next + fact) & moving) | (load(sheet, 1 + fact) & ~moving))


@helper_kernel
def _find_repeats(rules: Rules, games: Games, workspace: Workspace, moving: Lanes, tick: int) -> Lanes:
    """The lanes whose move breaks `no_repeat`. They stall: they stay as they are, and draw again on the next tick."""
    for fact in range(rules.facts):
        if rules.keys[fact]:
            flipped = (load(workspace.sheet, rules.first_next + fact) ^ load(workspace.sheet, 1 + fact)) & moving
            for index in range(_list(flipped, workspace.listed)):
                workspace.changes[workspace.listed[index]] ^= rules.keys[fact]
    store(workspace.marks, 0, no_lanes(workspace.marks))
    for index in range(_list(moving, workspace.listed)):
        lane = workspace.listed[index]
        game, ply, change = workspace.game[lane], tick - workspace.begun[lane], workspace.changes[lane]
        position = workspace.trail[lane, ply] = workspace.trail[lane, ply - 1] ^ change
        workspace.changes[lane] = 0
        past = games.past[games.past_offsets[game] : games.past_offsets[game + 1]]
        if change and (_contains(workspace.trail[lane, :ply], position) or _contains(past, position)):
            set_lane(workspace.marks, 0, lane)
            workspace.begun[lane] += 1
    return load(workspace.marks, 0)


@helper_kernel
def _contains(positions: Words, position: np.uint64) -> bool:
    matches = 0
    for index in range(len(positions)):  # no early exit, so that it is vectorised
        matches += positions[index] == position
    return matches > 0


@helper_kernel
def _ban_moves(rules: Rules, workspace: Workspace, moving: Lanes, stalled: Lanes) -> bool:
    """Ban a stalled lane's move for the role that chose it, or for all if none did; lift the bans of other lanes.

    Returns False if two roles had a choice.
    """
    roles, chosen = len(rules.first_moves) - 1, no_lanes(workspace.sheet)
    for role in range(roles):
        if any_lane(moving & chosen & load(workspace.choosing, role)):
            return False
        chosen |= load(workspace.choosing, role)
    for role in range(roles):
        blamed = load(workspace.choosing, role) | ~chosen
        for row in range(rules.first_moves[role], rules.first_moves[role + 1]):
            move, made = row - rules.first_moves[0], load(workspace.sheet, row)
            store(workspace.banned, move, (load(workspace.banned, move) | (made & blamed)) & stalled)
    return True
