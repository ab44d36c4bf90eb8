"""`ggp.dataset`"""

import operator
import os
from collections.abc import Sequence

import numpy as np
import torch

from engines.interface import States
from gdl.errors import GGPError
from gdl.paths import user_path
from ggp.games import Game
from ggp.research.trained import for_module
from nets.checkpoint import rules_of, section
from nets.encoding.encoder import Encoder
from nets.encoding.layout import Encoding
from selfplay.experience.episodes import Episodes
from selfplay.experience.samples import Sample, samples_of
from selfplay.runs.finding import find_checkpoint, open_run
from selfplay.runs.folder import Run


def dataset(run: str | os.PathLike[str], symmetries: bool = True) -> "Dataset":
    """The positions of the games that a run has kept, each seen through a random symmetry unless that is turned off."""
    if not isinstance(run, str | os.PathLike):
        raise GGPError(f"ggp.dataset needs the path of a run's folder, not {run!r}.")
    return Dataset(open_run(user_path(run)), symmetries)


class Dataset(torch.utils.data.Dataset[Sample]):
    """Made by `ggp.dataset`. Symmetries are drawn by torch's generator, which a data loader seeds in each worker."""

    def __init__(self, run: Run, symmetries: bool) -> None:
        snapshot, files = find_checkpoint("latest", run).snapshot, run.replay_files(max(run.generations()))
        if snapshot.kind != "net":
            raise GGPError(f"ggp.dataset: {run.folder} trains a table, and keeps no games. Try `method: dqn`.")
        if not (files and len((episodes := Episodes.concatenate([*map(Episodes.read, files)])).positions)):
            raise GGPError(f"ggp.dataset: {run.folder} holds no games yet. Train it for another generation.")
        self.game = Game(rules_of(run.header["game"]), run.engine())
        self.game_numbers, self.goals = episodes.games, episodes.results.goals
        self._positions, self._offsets, self._symmetries = episodes.positions, episodes.positions.offsets(), symmetries
        encoding = Encoding.from_stored(snapshot.description["encoding"], section(snapshot.arrays, "encoding"))
        self._encoder, self._patterns = Encoder(encoding, self.game.batched), "wiring" in snapshot.description

    def __repr__(self) -> str:
        return f"<Dataset of {len(self):,} positions from {len(self.goals):,} games of {self.game.name}>"

    @property
    def states(self) -> States:
        if self.game.hidden:
            raise GGPError(f"data.states: {self.game.name} hides information, so its run keeps views and no states.")
        return self._positions.states

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, index: int | slice | Sequence[int]) -> Sample:
        """Several indices give a batch."""
        if isinstance(index, slice):
            return self._batch(np.arange(*index.indices(len(self))))
        return self._batch(index) if np.ndim(index) else self.__getitems__([operator.index(index)])[0]  # type: ignore[arg-type]

    def __getitems__(self, indices: Sequence[int]) -> list[Sample]:
        """A data loader asks for a whole batch at once."""
        return [*map(Sample._make, zip(*self._batch(indices), strict=True))]

    def _batch(self, indices: Sequence[int] | np.ndarray) -> Sample:
        given = np.asarray(indices)
        given = np.arange(len(self))[given] if given.dtype == bool else given.astype(np.int64)
        if len(outside := given[(given < -len(self)) | (given >= len(self))]):
            raise IndexError(f"This dataset has {len(self):,} positions, so there is no position {outside[0]}.")
        positions = self._positions.take(given % len(self), self._offsets)
        rng = np.random.default_rng(int(torch.randint(2**62, ()))) if self._symmetries else None
        return for_module(
            samples_of(positions, self._encoder, self._encoder.views(positions.choosing, rng)), self._patterns
        )
