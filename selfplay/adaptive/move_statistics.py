"""How well each move has done wherever it was played (MAST), and which has done best in reply to it."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.guidance import NO_REPLY, RAREST, URGENT, USUAL
from engines.jit import inline_kernel, inner_kernel

MEAN = np.dtype([("mean", "f4"), ("count", "f4")])
MOST_PAIRS = 2**18  # beyond this, some pairs of moves share their statistics
DOUBT = 20  # results of 0 that every mean starts with
MEMORY, PAIR_MEMORY = 10_000, 500  # results that a mean is over, at most
KEPT = 100  # results that an advantage still counts for, once the root has moved
REPLY_EVIDENCE = 9  # three standard errors

# A move's lead is its advantage, in standard deviations of those of its role's moves.
# In playouts, small advantages are left alone: favouring a move there hides how good it is.
LEAST_SPREAD, LEAST_PLAYOUT_SPREAD = 0.01, 0.05
URGENT_LEAD, USUAL_LEAD = 2.0, 1.5
LEVELS_A_LEAD, LOGITS_A_LEAD = 0.5, 0.9


class MoveStatistics(NamedTuple):
    """A move's *advantage* is how much better its role did than had been expected at the start of the playout."""

    roles: NDArray[np.int32]  # [moves]
    advantages: NDArray[Any]  # [moves] of MEAN
    after: NDArray[Any]  # [moves] of MEAN: what the next move's advantage gains from following this one
    pairs: NDArray[Any]  # of MEAN: what is left to explain for a move and the next

    @staticmethod
    def empty(roles: NDArray[np.int32]) -> "MoveStatistics":
        moves = len(roles)
        pairs = min(MOST_PAIRS, 1 << (moves * moves).bit_length())
        return MoveStatistics(roles, np.zeros(moves, MEAN), np.zeros(moves, MEAN), np.zeros(pairs, MEAN))

    def move_root(self) -> None:
        self.advantages["count"] = self.advantages["count"].clip(0, KEPT)


@inner_kernel
def learn_from_log(
    statistics: MoveStatistics,
    log: NDArray[np.int32],
    surprises: NDArray[np.float32],
    last_moves: NDArray[np.int32],
    replies: NDArray[np.int32],
) -> None:
    """`surprises` [games, roles] are the results less what was expected. `last_moves` [games] is scratch."""
    last_moves[:] = NO_REPLY
    for entry in range(len(log)):
        game, move = log[entry, 0], log[entry, 1]
        unexplained = _add(statistics.advantages[move], surprises[game, statistics.roles[move]], MEMORY)
        last, last_moves[game] = last_moves[game], move
        if last != NO_REPLY:
            pair = _pair(statistics, last, move)
            _add(pair, _add(statistics.after[last], unexplained, MEMORY), PAIR_MEMORY)
            if replies[last] == move:
                replies[last] = move if _evidence(pair) > 0 else NO_REPLY
            elif _evidence(pair) > REPLY_EVIDENCE and (
                replies[last] == NO_REPLY or _evidence(pair) > _evidence(_pair(statistics, last, replies[last]))
            ):
                replies[last] = move


@inner_kernel
def weigh_moves(
    statistics: MoveStatistics, first: int, end: int, levels: NDArray[np.int8], weights: NDArray[np.float32]
) -> None:
    """Give one role's moves their levels in playouts and their weights as priors, by how far each stands out."""
    own, plays, total, squares = statistics.advantages[first:end], 1e-9, 0.0, 0.0
    for record in own:
        plays += record.count
        total += record.count * record.mean
        squares += record.count * record.mean**2
    mean = total / plays
    spread = math.sqrt(max(0.0, squares / plays - mean**2))
    for move, record in enumerate(own):
        advantage = record.mean - mean if record.count else 0.0
        lead = advantage / max(LEAST_PLAYOUT_SPREAD, spread)
        level = min(RAREST, USUAL + max(0, round(LEVELS_A_LEAD * (USUAL_LEAD - lead))))
        levels[first + move] = URGENT if lead > URGENT_LEAD else level
        weights[first + move] = math.exp(LOGITS_A_LEAD * min(3.0, max(-2.0, advantage / max(LEAST_SPREAD, spread))))


@inner_kernel
def priors_of(
    weights: NDArray[np.float32], offsets: NDArray[np.int64], moves: NDArray[np.int32], priors: NDArray[np.float32]
) -> None:
    for segment in range(len(offsets) - 1):
        own, shares = moves[offsets[segment] : offsets[segment + 1]], priors[offsets[segment] : offsets[segment + 1]]
        total = np.float32(0)
        for item in range(len(own)):
            shares[item] = weights[np.uint32(own[item])]
            total += shares[item]
        for item in range(len(own)):
            shares[item] /= total


@inline_kernel
def _add(record: Any, result: np.float32, memory: int) -> np.float32:
    """Returns how far the result was from the mean."""
    error = result - record.mean
    record.count = min(record.count + np.float32(1), np.float32(memory))
    record.mean += error / (record.count + np.float32(DOUBT))
    return error


@inline_kernel
def _pair(statistics: MoveStatistics, last: int, move: int) -> Any:
    return statistics.pairs[(last * len(statistics.roles) + move) & (len(statistics.pairs) - 1)]


@inline_kernel
def _evidence(pair: Any) -> float:
    """Signed, and about the square of the mean over its standard error."""
    return 4 * pair.mean * abs(pair.mean) * (pair.count + DOUBT)
