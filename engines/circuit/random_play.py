"""Setting up the playout kernel for one circuit, and making its code native once that will pay."""

import hashlib
import threading
import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from engines import history
from engines.circuit.choice import new_sampler
from engines.circuit.circuit import Circuit, Integers
from engines.circuit.code import Routine, encode
from engines.circuit.guidance import COINS, NO_GUIDE, RAREST, Guide
from engines.circuit.lanes import NARROW, WIDE, new_sheet
from engines.circuit.layout import Layout
from engines.circuit.native import NativeCompiler
from engines.circuit.playouts import Games, Rules, Workspace, play
from engines.interface import PLY_CAP, States
from engines.jit import KernelCall

# Playouts are run in pieces of this many, between which Python can notice Ctrl-C.
_PLAYOUTS_AT_ONCE = 32 * WIDE

# Code is made native bit by bit, so that no call stalls: in this share of the time played after the first seconds.
COMPILING_SHARE, FIRST_SECONDS = 0.25, 0.2

_NOTHING = np.empty((0, 0), np.int32)


class RandomPlay:
    """The sheet has the layout's rows, then one for `terminal`, then the next state's, then the goals'."""

    def __init__(self, circuit: Circuit, layout: Layout, keys: NDArray[np.uint64]) -> None:
        self._circuit = circuit
        facts, roles = len(circuit.vocabulary.facts), len(circuit.vocabulary.roles)
        first_moves = 1 + facts + np.searchsorted(circuit.vocabulary.move_roles, np.arange(roles + 1))
        terminal, first_next, first_goal, self._rows = np.cumsum([layout.rows, 1, facts, len(circuit.goals)]).tolist()

        legal = layout.wires(np.append(circuit.legal, circuit.terminal))
        successor, known = layout.wires(circuit.next), layout.cone_of(legal)
        rest = layout.cone_of(successor) & ~known
        ply = (
            Routine(known, legal, np.r_[first_moves[0] : first_moves[-1], terminal], layout.read_by(rest, successor)),
            Routine(rest, successor, np.arange(first_next, first_goal)),
        )
        goals = layout.wires(circuit.goal_wires)
        legal_code, next_code = (encode(layout, routine) for routine in ply)
        goal_code = encode(layout, Routine(layout.cone_of(goals), goals, np.arange(first_goal, self._rows)))
        ply_words = len(legal_code.words) + len(next_code.words)
        rules = Rules(
            legal_code=legal_code,
            next_code=next_code,
            goal_code=goal_code,
            facts=facts,
            terminal=terminal,
            first_next=first_next,
            first_goal=first_goal,
            first_moves=first_moves,
            goal_roles=circuit.goal_roles,
            keys=keys,
            refill_cost=(len(goal_code.words) + 4 * facts) / ply_words,
            ply_cap=PLY_CAP,
        )
        self._tiers = {lanes: _Tier(rules, layout, ply, lanes) for lanes in (NARROW, WIDE)}
        # A thread takes one out while it plays.
        self._spare_workspaces: dict[int, list[Workspace]] = {NARROW: [], WIDE: []}

    def kernel_calls(self) -> list[KernelCall]:
        starts = States(np.empty((0, 0), np.uint64))
        games = Games(starts.rows, *history.pasts(starts), np.empty(0, np.int32), _NOTHING, -1, _NOTHING, NO_GUIDE)
        return [(play, tier.rules, games, self._new_workspace(lanes, 0)) for lanes, tier in self._tiers.items()]

    def play(
        self, states: States, seed: int, followed: int = -1, guide: Guide = NO_GUIDE
    ) -> tuple[Integers, Integers, Integers]:
        """Each game's length [n], its goal atoms [n, roles] as in `single_atoms`, and the followed game's moves."""
        n, lanes = len(states), NARROW if len(states) <= NARROW else WIDE
        lengths, goal_atoms = np.zeros(n, np.int32), np.full((n, len(self._circuit.vocabulary.roles)), -1, np.int32)
        moves = _NOTHING if followed < 0 else np.empty((PLY_CAP, goal_atoms.shape[1]), np.int32)
        try:
            workspace = self._spare_workspaces[lanes].pop()
        except IndexError:
            workspace = self._new_workspace(lanes, self._rows)
        # Hashed, so that neighbouring seeds start far apart in the one random stream.
        digest = hashlib.blake2b((int(seed) % 2**64).to_bytes(8), digest_size=8).digest()
        workspace.sampler.counter[0] = int.from_bytes(digest, signed=True)
        for first in range(0, n, _PLAYOUTS_AT_ONCE):
            piece = slice(first, first + _PLAYOUTS_AT_ONCE)
            starts = states[piece]
            games = Games(
                starts.rows, *history.pasts(starts), lengths[piece], goal_atoms[piece], followed - first, moves, guide
            )
            self._tiers[lanes].play(games, workspace)
        self._spare_workspaces[lanes].append(workspace)
        return lengths, goal_atoms, moves

    def _new_workspace(self, lanes: int, rows: int) -> Workspace:
        moves, watching = len(self._circuit.vocabulary.moves), bool(self._circuit.no_repeat)
        return Workspace(
            sheet=new_sheet(rows, lanes),
            sampler=new_sampler(moves, lanes),
            banned=new_sheet(moves if watching else 0, lanes),
            choosing=new_sheet(len(self._circuit.vocabulary.roles), lanes),
            coins=new_sheet((RAREST + 1) * COINS, lanes),
            prompted=new_sheet(moves, lanes),
            marks=new_sheet(2, lanes),
            listed=np.empty(lanes, np.int64),
            game=np.empty(lanes, np.int64),
            begun=np.zeros(lanes, np.int64),
            changes=np.zeros(lanes, np.uint64),
            trail=np.empty((lanes, PLY_CAP + 1 if watching else 0), np.uint64),
        )


class _Tier:
    """The rules for one width. They are swapped for native ones, which give the same games, as play pays for that."""

    def __init__(self, rules: Rules, layout: Layout, ply: tuple[Routine, Routine], lanes: int) -> None:
        self.rules = rules
        self._work = self._improve(layout, ply, lanes)
        self._working = threading.Lock()
        self._credit = -COMPILING_SHARE * FIRST_SECONDS

    def play(self, games: Games, workspace: Workspace) -> None:
        started = time.perf_counter()
        if not play(self.rules, games, workspace):
            raise history.SimultaneousRepeatError
        self._credit += COMPILING_SHARE * (time.perf_counter() - started)
        with self._working:  # the work yields None until it is done
            started = time.perf_counter()
            while time.perf_counter() - started < self._credit and next(self._work, False) is None:
                pass
            self._credit -= time.perf_counter() - started

    def _improve(self, layout: Layout, ply: tuple[Routine, Routine], lanes: int) -> Iterator[None]:
        self._compiler = NativeCompiler(layout, lanes)
        legal_code = yield from self._compiler.compile(ply[0])
        self.rules = self.rules._replace(legal_code=legal_code or self.rules.legal_code)
        next_code = yield from self._compiler.compile(ply[1])
        self.rules = self.rules._replace(next_code=next_code or self.rules.next_code)
