"""`heuristic`: a shallow search over sampled moves, which values score and influence."""

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from engines.interface import MOVES_AT_ONCE, NOBODY, Engine, Expansion, States, default_goal
from engines.jit import kernel
from engines.vocabulary import unpack
from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from nets.encoding.layout import board_mask
from nets.encoding.pieces import piece_owners
from nets.encoding.structure import GameStructure, infer_structure
from nets.survey import survey_game
from selfplay.players.session import Session, Turn
from selfplay.search.picking import leads, pick_best, segment_tops

INFLUENCE = 0.5  # points of score that an empty cell is worth to the nearest side
GOAL_POINT = 1000.0  # likewise, for each point of a finished game's goal
MOST_LEAVES = 250_000
LEAVES_AT_ONCE = 20_000


class HeuristicPlayer(Session):
    """Without a board, as on the Prolog engine, there is no influence; without `score`, no score."""

    def __init__(self, rules: Rulesheet, engine: Engine, depth: int, samples: int, rng: np.random.Generator) -> None:
        self._engine, self._depth, self._samples, self._rng = engine, depth, samples, rng
        self._influence, breadth, widest = None, samples, 1
        if engine.kind == "compiled":
            structure = infer_structure(rules, engine, survey := survey_game(engine))
            self._influence = Influence(structure) if structure.board else None
            loose = np.bincount(engine.vocabulary.move_roles, self._influence.loose_moves) if self._influence else 0
            widest = max(1, int(survey.expansion.counts.max()))
            breadth = int(min(samples + np.max(loose), widest))
        self._leaves = max(1, breadth) ** depth
        if self._leaves > (most := min(MOST_LEAVES, 8 * MOVES_AT_ONCE // widest)):
            raise GGPError(f"heuristic would look at {breadth}^{depth} positions a move; the limit is {most:,}.")

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        _, states, role = turn
        at_once, chosen = max(1, min(LEAVES_AT_ONCE, self._engine.largest_batch) // self._leaves), []
        for batch in (states[first : first + at_once] for first in range(0, len(states), at_once)):
            moves, _ = self._search(batch, self._engine.expand(batch), np.full(len(batch), role), self._depth)
            chosen.append(moves)
        return np.concatenate(chosen)

    def _search(
        self, states: States, expansion: Expansion, movers: NDArray[np.int64], depth: int
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Each mover's best move, and what it is worth to every role."""
        owners, joint, loose = self._sample(expansion, movers)
        results = self._engine.advance(states[owners].without_history(), joint)
        after = self._engine.expand(results)
        values = self._values(results, after)
        if depth > 1 and (going := ~after.over).any():
            values[going] = self._search(results[going], after[going], after.mover[going], depth - 1)[1]
        own = values[np.arange(len(values)), movers[owners]]
        offsets = np.searchsorted(owners, np.arange(len(states) + 1))
        best = pick_best((own == segment_tops(own, offsets)) * (1.0 + loose), offsets, self._rng)
        return joint[best, movers], values[best]

    def _sample(
        self, expansion: Expansion, movers: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.bool_]]:
        """The state and the joint move of each sample, and whether it has no cell; those are always taken."""
        offsets, owners, items, joint = expansion.moves_of(movers, expansion.random_moves(self._rng))
        moves = expansion.moves[items]
        loose = self._influence.loose_moves[moves] if self._influence else np.zeros(len(moves), bool)
        order = np.lexsort((self._rng.random(len(moves)), loose, owners))
        kept = order[(np.arange(len(order)) - offsets[owners] < self._samples) | loose[order]]
        return owners[kept], joint[kept], loose[kept]

    def _values(self, states: States, expansion: Expansion) -> NDArray[np.float32]:
        roles = len(self._engine.roles)
        points = np.zeros(expansion.goals.shape) if expansion.score is None else expansion.score
        if self._influence:
            points = points + INFLUENCE * self._influence(states)
        ahead = np.stack([leads(points, role, expansion.chance_role) for role in range(roles)], axis=1)
        ended = GOAL_POINT * (expansion.outcomes - default_goal(len(expansion.players)))
        return np.where(expansion.over[:, None], ended, ahead).astype(np.float32)


class Influence:
    def __init__(self, structure: GameStructure) -> None:
        assert structure.board
        shape, owners = structure.board.shape, piece_owners(structure)
        cells = np.array(list(np.ndindex(shape)))[board_mask(structure)]
        number = {tuple(cell): index for index, cell in enumerate(cells.tolist())}
        self.loose_moves = np.array([not spot.cell for spot in structure.move_spots])
        self._facts, self._roles = len(owners), len(structure.engine.roles)
        self._pieces = np.flatnonzero(owners != NOBODY)
        self._owners = owners[self._pieces]
        self._cells = np.array([number[structure.fact_spots[fact].cell] for fact in self._pieces], np.int64)
        distances = np.abs(cells[:, None] - cells).sum(axis=2)
        self._nearest = distances.argsort(axis=1, kind="stable")
        self._distances = np.take_along_axis(distances, self._nearest, axis=1)

    def __call__(self, states: States) -> NDArray[np.int64]:
        """[n, roles]: how many empty cells have that role's pieces nearer than any other's."""
        boards = np.full((len(states), len(self._nearest)), NOBODY, np.int16)
        rows, pieces = np.nonzero(unpack(states.rows, self._facts)[:, self._pieces])
        boards[rows, self._cells[pieces]] = self._owners[pieces]
        return _count_leaning(boards, self._nearest, self._distances, self._roles)


@kernel
def _count_leaning(
    boards: NDArray[np.int16], nearest: NDArray[np.int64], distances: NDArray[np.int64], roles: int
) -> NDArray[np.int64]:
    counts = np.zeros((len(boards), roles), np.int64)
    for row, board in enumerate(boards):
        for cell in range(len(board)):
            side, reach = NOBODY, 0
            for rank in range(1, len(board) if board[cell] == NOBODY else 0):
                owner = board[nearest[cell, rank]]
                if side == NOBODY:
                    side, reach = owner, distances[cell, rank]
                elif distances[cell, rank] > reach:
                    break
                elif owner != NOBODY and owner != side:
                    side = NOBODY
                    break
            if side != NOBODY:
                counts[row, side] += 1
    return counts
