"""A loaded game, which its tables share, and what the page needs to draw its positions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ggp.boards import Board, board_of
from ggp.games import Game, State
from ggp.web.thinking import clocked

if TYPE_CHECKING:
    from ggp.web.seats import Machine

SAMPLED_PLIES = 12
MOST_TRIED_MOVES = 512  # of a role, to see where on the board they land
MOST_LANDING_CELLS = 2

Cells = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Position:
    state: State
    played: tuple[str, ...]  # the joint move that led here
    movers: tuple[int, ...]  # the seats that have something to decide
    over: bool


class Stage:
    def __init__(self, game: Game, view: str | None) -> None:
        self.game, self.view = game, view
        self.board = None if view else board_of(game)
        self.clocked_engine = clocked(game.batched)
        self.shared_players: dict[str, Machine] = {}
        self._waits = _waiting_moves(game)

    def described(self) -> dict[str, Any]:
        game, board = self.game, self.board
        drawn = board and {
            "axes": board.axes,
            "cells": sorted(board.cells),
            "kinds": {kind: board.owners.get(kind) for kind in sorted({mark.kind for mark in board.facts.values()})},
        }
        rules = game._rules
        about = {"name": rules.name, "label": game.name, "options": rules.options, "engine": game.engine}
        return about | {"roles": game.roles, "view": self.view, "board": drawn}

    def position(self, state: State, played: Sequence[str] = ()) -> Position:
        """Where nobody has a choice, a forced move such as a pass is still its player's to make."""
        legal = [state.legal(role) for role in self.game.roles]
        over = not all(legal)
        choosing = [seat for seat, moves in enumerate(legal) if len(moves) > 1]
        forced = [seat for seat, moves in enumerate(legal) if moves and moves[0] not in self._waits]
        return Position(state, tuple(played), () if over else tuple(choosing or forced), over)

    def picture(self, position: Position, before: Position | None) -> dict[str, Any]:
        state, roles = position.state, self.game.roles
        facts, marks = sorted(state.facts), self.board.facts if self.board else {}
        goals = state._expansion.goals[0].tolist()
        return {
            "facts": facts,
            "added": sorted(state.facts - before.state.facts) if before else [],
            "removed": sorted(before.state.facts - state.facts) if before else [],
            "marks": {fact: [marks[fact].kind, marks[fact].cells] for fact in facts if fact in marks},
            "movers": position.movers,
            "legal": [self._placed(state, seat, state.legal(role)) for seat, role in enumerate(roles)],
            "last": [
                {"seat": seat, **self._placed(before.state, seat, [position.played[seat]])[0]} for seat in before.movers
            ]
            if before
            else [],
            "score": state.score,
            "over": position.over,
            "goals": [None if goal < 0 else goal for goal in goals] if state.terminal else None,
        }

    def _placed(self, state: State, seat: int, moves: Sequence[str]) -> list[dict[str, Any]]:
        """Each move with the cells that are clicked to make it."""
        if not self.board:
            return [{"move": move, "cells": []} for move in moves]
        named = self.board.moves
        loose = [move for move in moves if move not in named and move not in self._waits]
        landed = _landings(self.board, state, seat, loose[:MOST_TRIED_MOVES]) if loose else {}
        return [{"move": m, "cells": named[m].cells if m in named else landed.get(m, [])} for m in moves]


def _landings(board: Board, state: State, seat: int, moves: Sequence[str]) -> dict[str, Cells]:
    """Where moves that name no cell put something on the board: a disc dropped into a column, or a step north."""
    game = state.game
    legal = [state._expansion.legal(0, other) for other in range(len(game.roles))]
    if not all(map(len, legal)):
        return {}
    joint = np.tile([own[0] for own in legal], (len(moves), 1)).astype(np.int32)
    joint[:, seat] = [state._moves.id_of(seat, move) for move in moves]
    results = game.batched.facts(game.batched.advance(state._batch[[0] * len(moves)], joint))
    # What comes about whichever move is chosen, such as another role's piece, says nothing of this one.
    anyway = state.facts | (frozenset.intersection(*results) if len(set(results)) > 1 else frozenset())
    added = ({board.facts[fact].cells[0] for fact in facts - anyway if fact in board.facts} for facts in results)
    return {
        move: sorted(cells)[:1] for move, cells in zip(moves, added, strict=True) if len(cells) <= MOST_LANDING_CELLS
    }


def _waiting_moves(game: Game) -> set[str]:
    """What roles do while another chooses. It is usually called `noop`, but need not be."""
    waits, state, rng = {"noop"}, game.initial, np.random.default_rng(0)
    for _ in range(SAMPLED_PLIES):
        legal = [state.legal(role) for role in game.roles]
        if not all(legal):
            break
        if max(map(len, legal)) > 1:
            waits |= {moves[0] for moves in legal if len(moves) == 1}
        state = state.play([moves[rng.integers(len(moves))] for moves in legal])
    return waits
