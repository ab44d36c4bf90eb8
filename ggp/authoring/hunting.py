"""Hunting for rare faults with the playout kernel, and shortening the games that show them."""

import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from engines.circuit.engine import CompiledEngine
from engines.interface import Playouts, States

MOST_PLAYOUTS = 10_000_000  # unless a time is asked for
BATCHES = (512, 65_536)  # the first, and the largest
BATCH_SECONDS = 0.1  # a quicker batch is followed by a larger one
SHORTENING_SECONDS, PATIENCE = 2.0, 4  # for each fault; and rounds in a row that may bring nothing
CUTS = (1, 2, 3, 4, 6, 12, 24)  # plies to try leaving out

Path = NDArray[np.int32]  # [plies, roles]
Judge = Callable[[Playouts], NDArray[np.integer]]  # [n]: the number of the fault that each game ended in, or 0


class Hunt:
    def __init__(self, engine: CompiledEngine, judge: Judge, rng: np.random.Generator) -> None:
        self.played = 0
        self._engine, self._judge, self._rng = engine, judge, rng
        self._batch = BATCHES[0]

    def run(self, seconds: float, most: float) -> dict[int, Path]:
        """The faults of the first batch that has any."""
        self._engine.playouts(self._engine.initial(1), 0)  # compiling the kernel is no part of the time
        deadline = time.monotonic() + seconds
        while self.played < most and (started := time.monotonic()) < deadline:
            starts, seed = self._engine.initial(int(min(self._batch, most - self.played))), self._seed()
            games = self._engine.playouts(starts, seed)
            self.played, faults = self.played + len(starts), self._judge(games)
            if faults.any():
                shortest = {
                    f: np.where(faults == f, games.lengths, np.inf).argmin() for f in set(faults.tolist()) - {0}
                }
                paths = {fault: self._engine.playout_moves(starts, seed, int(game)) for fault, game in shortest.items()}
                return {fault: self._shortened(path, fault) for fault, path in sorted(paths.items())}
            if time.monotonic() - started < BATCH_SECONDS:
                self._batch = min(2 * self._batch, BATCHES[1])
        return {}

    def _shortened(self, path: Path, fault: int) -> Path:
        deadline, in_vain = time.monotonic() + SHORTENING_SECONDS, 0
        while in_vain < PATIENCE and len(path) > 1 and time.monotonic() < deadline:
            shorter = self._with_another_end(self._with_a_cut(path, fault), fault)
            path, in_vain = shorter, (in_vain + 1) * (len(shorter) == len(path))
        return path

    def _with_a_cut(self, path: Path, fault: int) -> Path:
        """Each way to leave out some plies is played, side by side. The first to show the fault is taken."""
        engine = self._engine
        starts, cuts = np.array([(start, cut) for cut in CUTS for start in range(len(path) - cut + 1)]).T
        states = engine.initial(len(starts))
        for ply in range(len(path)):
            expansion = engine.expand(states)
            ended = Playouts.of(np.full(len(states), ply, np.int32), expansion.goals, engine.chance_role)
            for row in np.flatnonzero(expansion.over & (self._judge(ended) == fault))[:1]:
                return np.delete(path, slice(starts[row], starts[row] + cuts[row]), axis=0)[:ply]
            index = ply + cuts * (ply >= starts)
            joint = path[np.minimum(index, len(path) - 1)]
            if not (going := (index < len(path)) & expansion.is_legal(joint).all(axis=1)).any():
                break
            states, starts, cuts = engine.advance(states[going], joint[going]), starts[going], cuts[going]
        return path

    def _with_another_end(self, path: Path, fault: int) -> Path:
        """Random games from each of its positions."""
        engine, along = self._engine, [self._engine.initial(1)]
        for joint in path[:-1]:
            along.append(engine.advance(along[-1], joint[None]))
        plies = np.arange(len(along)).repeat(max(1, self._batch // len(along)))
        starts, seed = States.concatenate(along)[plies], self._seed()
        games = engine.playouts(starts, seed)
        lengths = np.where(self._judge(games) == fault, plies + games.lengths, len(path))
        if lengths[game := int(lengths.argmin())] >= len(path):
            return path
        return np.concatenate([path[: plies[game]], engine.playout_moves(starts, seed, game)])

    def _seed(self) -> int:
        return int(self._rng.integers(2**63))
