"""The cells that stand for each legal move: those that it names, or else those where it is seen to take effect."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ggp.boards.drawn import DrawnBoard, Mark
from ggp.games import State
from nets.encoding.board import Point

MOST_TRIED_MOVES = 512  # of a role, to see what they change
MOST_LANDING_CELLS = 2

Cells = tuple[Point, ...]


class _Change(NamedTuple):
    added: list[Mark]
    removed: list[Mark]


def move_cells(
    board: DrawnBoard, seat: int, moves: Sequence[str], state: State | None, waits: Collection[str] = ()
) -> dict[str, Cells]:
    """`moves` are all of the seat's legal ones. Without a state, only cells that they name are found."""
    named = {move: cells for move in moves if (cells := board.cells_named(seat, move))}
    tried = [move for move in moves if (board.stacked or move not in named) and move not in waits]
    changes = _changes(board, state, seat, tried[:MOST_TRIED_MOVES]) if state and tried else {}
    if board.stacked:
        named = {move: _with_layers(cells, changes.get(move), board) for move, cells in named.items()}
    role = state.game.roles[seat] if state else None
    paths = {cells for cells in named.values() if len(cells) > 1}
    landed = {move: _landing(board, role, changes[move], paths) for move in changes if move not in named}
    # Among moves that name cells, one such as `swap` must not be made by a click that was meant for another.
    clicked = {cells[:1] for cells in named.values()}
    landed |= {move: () for move, at in landed.items() if named and len(at) == 1 and (at in clicked or " " not in move)}
    # Half of a family of moves on the board, and half beside it, would only confuse.
    unplaced = {move.split()[0] for move in tried if move not in named and not landed.get(move)}
    return named | {move: cells for move, cells in landed.items() if move.split()[0] not in unplaced}


def _changes(board: DrawnBoard, state: State, seat: int, moves: Sequence[str]) -> dict[str, _Change]:
    game = state.game
    legal = [state._expansion.legal(0, other) for other in range(len(game.roles))]
    if not all(map(len, legal)) or state._expansion.chances[0] > 1:  # the dice may decide where
        return {}
    joint = np.tile([own[0] for own in legal], (len(moves), 1)).astype(np.int32)
    joint[:, seat] = [state._moves.id_of(seat, move) for move in moves]
    results = game.batched.facts(game.batched.advance(state._batch[[0] * len(moves)], joint))
    # What comes about whichever move is chosen, such as another role's piece, says nothing of this one.
    anyway = state.facts | (frozenset.intersection(*results) if len(set(results)) > 1 else frozenset())

    def pieces(facts: frozenset[str]) -> list[Mark]:
        marks = (board.facts[fact] for fact in sorted(facts) if fact in board.facts)
        return [mark for mark in marks if not board.looks[mark.kind].blank]

    return {
        m: _Change(pieces(facts - anyway), pieces(state.facts - facts)) for m, facts in zip(moves, results, strict=True)
    }


def _landing(board: DrawnBoard, role: str | None, change: _Change, paths: Collection[Cells]) -> Cells:
    """Where a disc falls, or a step north ends. Among moves from cell to cell, castling is the king's own path."""
    own = [mark for mark in change.added if board.looks[mark.kind].owner == role] or change.added
    if not 1 <= len(own) <= MOST_LANDING_CELLS:
        return ()
    shifts = [(old.cells[0], new.cells[0]) for new in own for old in change.removed if old.kind == new.kind]
    if paths and shifts:
        return next((shift for shift in shifts if shift not in paths), ())
    return own[0].cells[:1]


def _with_layers(cells: Cells, change: _Change | None, board: DrawnBoard) -> Cells:
    """Each on a layer where the move changes it."""
    changed = sorted({cell for marks in change or () for mark in marks for cell in mark.cells})
    found: list[Point] = []
    for cell in cells:
        layers = [other for other in (*changed, *sorted(board.cells)) if other[:2] == cell]
        found += [other for other in layers if other[2] not in [one[2] for one in found]][:1] or layers[:1]
    return tuple(found)
