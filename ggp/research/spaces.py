"""A game's observations and actions, as arrays of a fixed shape."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from engines.interface import Expansion, States
from engines.jit import inner_kernel
from gdl.errors import GGPError
from ggp.games import Game
from nets.encoding.encoder import Encoder
from nets.encoding.layout import lay_out
from nets.encoding.recall import Recall
from nets.encoding.structure import infer_structure
from nets.survey import survey_game
from nets.symmetry.finding import no_symmetries

NO_MOVE = -1


class Actions:
    """A player's action is an index into its `game.moves`, which are sorted so as not to depend on the compiler."""

    def __init__(self, game: Game) -> None:
        if game.engine != "compiled":
            raise GGPError(f"Arrays need a finite list of moves, and {game.name} is not compiled here.")
        if idle := [role for role, moves in game.moves.items() if not moves]:
            raise GGPError(f"The rules of {game.name} never give {idle[0]} a legal move.")
        engine, vocabulary = game.batched, game.batched.vocabulary
        own_ids = [[engine.move_id(game._seat(role), move) for move in moves] for role, moves in game.moves.items()]
        self.shape = len(own_ids), max(map(len, own_ids))
        self.ids = np.full(self.shape, NO_MOVE, np.int32)  # [players, moves]
        for row, ids in zip(self.ids, own_ids, strict=True):
            row[: len(ids)] = np.array(ids)
        self._chance = game.chance
        self._places = np.full(len(vocabulary.moves), NO_MOVE)  # of each move id, in `ids` flattened
        self._places[self.ids[self.ids != NO_MOVE]] = np.flatnonzero(self.ids != NO_MOVE)

    def of(self, moves: NDArray[np.int32]) -> NDArray[np.int64]:
        """The actions that the players' move ids stand for."""
        return self._places[moves] % self.shape[1]

    def locate(self, expansion: Expansion) -> tuple[NDArray[np.bool_] | slice, NDArray[np.int64]]:
        """Which of the legal moves are the players', and where each stands in [n, players, moves], flattened."""
        totals = np.diff(expansion.offsets[:: expansion.goals.shape[1]])
        places = self._places.take(expansion.moves)
        own = places != NO_MOVE if self._chance else slice(None)
        places += (np.arange(len(totals)) * self.ids.size).repeat(totals)
        return own, places[own]

    def spread(self, expansion: Expansion, figures: NDArray[Any], elsewhere: float = 0) -> NDArray[Any]:
        """[n, players, moves], from figures along the legal moves."""
        own, places = self.locate(expansion)
        array = np.full((len(expansion.terminal), *self.shape), elsewhere, figures.dtype)
        array.ravel()[places] = figures[own]
        return array

    def mask(self, expansion: Expansion) -> NDArray[np.bool_]:
        """[n, players, moves]"""
        mask = np.zeros((len(expansion.terminal), self.ids.size), bool)
        _mark_moves(expansion.offsets, expansion.goals.shape[1], expansion.moves, self._places, mask)
        return mask.reshape(len(mask), *self.shape)


class FactBits:
    def __init__(self, game: Game) -> None:
        facts = game.batched.vocabulary.facts
        self.names, self._places = tuple(sorted(facts)), np.argsort(facts).argsort()
        self.size = len(facts)

    def __call__(self, states: States, leads: NDArray[np.float32] | None = None) -> NDArray[Any]:
        """[n, facts]"""
        bits = np.zeros((len(states), self.size), bool)
        _mark_facts(np.ascontiguousarray(states.rows), self._places, bits)
        return bits


class Planes:
    """A residual net's inputs, through no symmetry. An input that lies on no cell fills a plane of its own."""

    def __init__(self, game: Game) -> None:
        structure = infer_structure(game.rules, game.batched, survey_game(game.batched))
        encoding = self._encoding = lay_out(structure, no_symmetries(structure))
        self._encoder = Encoder(encoding, game.batched)
        self.names = (*encoding.input_planes, *encoding.global_inputs)
        self.size = len(self.names) * math.prod(encoding.shape)

    def __call__(self, states: States, leads: NDArray[np.float32]) -> NDArray[Any]:
        """[n, planes, *board]"""
        n, encoding, on_board = len(states), self._encoding, len(self._encoding.input_planes)
        inputs, cells = self._encoder.inputs(states, leads, np.zeros(n, np.int64)), math.prod(encoding.shape)
        planes = np.empty((n, len(self.names), cells), np.float32)
        planes[:, :on_board] = inputs[:, : encoding.board_inputs].reshape(n, cells, on_board).swapaxes(1, 2)
        planes[:, on_board:] = inputs[:, encoding.board_inputs :, None]
        return planes.reshape(n, len(self.names), *encoding.shape)


OBSERVERS: dict[str, type[FactBits | Planes]] = {"facts": FactBits, "planes": Planes}


def require_observation(observation: str, call: str) -> None:
    if not isinstance(observation, str) or observation not in OBSERVERS:
        raise GGPError(f"{call}: observation must be 'facts' or 'planes', not {observation!r}.")


# A search is started anew for every move, and must not work these out each time.
actions_of = lru_cache(16)(Actions)


@lru_cache(16)
def observer_of(game: Game, observation: str) -> FactBits | Planes:
    return OBSERVERS[observation](game)


def recall_of(game: Game) -> Recall:
    return Recall.fitting(game.batched, survey_game(game.batched).length)


@inner_kernel
def _mark_moves(
    offsets: NDArray[np.int64], roles: int, moves: NDArray[np.int32], places: NDArray[np.int64], mask: NDArray[np.bool_]
) -> None:
    for state in range(len(mask)):
        for move in moves[offsets[state * roles] : offsets[(state + 1) * roles]]:
            place = places[np.uint32(move)]
            if place >= 0:
                mask[state, place] = True


@inner_kernel
def _mark_facts(rows: NDArray[np.uint64], places: NDArray[np.int64], marks: NDArray[np.bool_]) -> None:
    for state in range(len(rows)):
        for word in range(rows.shape[1]):
            bits = np.int64(rows[state, word])
            while bits:
                marks[state, np.uint64(places[np.uint64(64 * word + trailing_zeros(bits))])] = True
                bits &= bits - 1
