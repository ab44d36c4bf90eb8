"""A loaded game, which the open games of it share, and what the page needs to draw its positions."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engines.views import RoleView
from gdl.percepts import NO_ROLE, chance_role
from gdl.uses import DRAWING
from ggp.boards import DrawnBoard, board_of, is_hidden
from ggp.boards.clicks import move_cells
from ggp.boards.forms import move_forms
from ggp.boards.looks import role_colours
from ggp.games import Game, State
from ggp.web.ending import reasons_for
from ggp.web.thinking import LazyPlayer

SAMPLED_PLIES = 12


@dataclass(frozen=True)
class ShownPosition:
    state: State
    joint: list[int]  # the move that led here
    played: tuple[str, ...]  # the same, as KIF
    views: Mapping[int, RoleView]  # of each player, in a hidden game
    movers: tuple[int, ...]  # the players that have something to decide
    drawing: bool  # chance does more than wait
    over: bool

    @property
    def actors(self) -> list[int]:
        """The seats whose moves from here are worth showing."""
        return sorted([*self.movers, *[self.state.game.batched.chance_role] * self.drawing])

    @cached_property
    def reasons(self) -> list[dict[str, Any]]:
        """Of a terminal state. Finding them starts Prolog."""
        return [{"text": reason.text, "line": reason.line} for reason in reasons_for(self.state)]


class GameView:
    def __init__(self, game: Game, view: str | None) -> None:
        self.game, self.view = game, None if DRAWING in game.rules.uses else view
        self.board = None if self.view else board_of(game)
        self.shared_players: dict[str, LazyPlayer] = {}
        self._drawn = self.board and _described(self.board) | {"forms": move_forms(self.board, game.batched)}
        self._waits = _waiting_moves(game)
        self._believing = threading.Lock()

    def described(self) -> dict[str, Any]:
        game, rules = self.game, self.game.rules
        about = {"name": rules.name, "label": game.name, "options": rules.options, "engine": game.engine}
        colours = role_colours(rules, self.board.looks.values() if self.board else ())
        roles = {"roles": game.roles, "role_colours": colours, "chance": chance_seat(game.roles)}
        return about | roles | {"view": self.view, "board": self._drawn}

    def position(self, state: State, played: Sequence[int], views: Mapping[int, RoleView], over: bool) -> ShownPosition:
        """Where nobody has a choice, a forced move such as a pass is still its player's to make.

        In a hidden game it always is, since whether the others have a choice may be a secret.
        """
        engine = self.game.batched
        legal = [() if over else state.legal(role) for role in self.game.roles]
        choosing = [seat for seat, moves in enumerate(legal) if len(moves) > 1]
        active = [seat for seat, moves in enumerate(legal) if seat in choosing or set(moves) - self._waits]
        movers = tuple(seat for seat in (active if engine.hidden else choosing or active) if seat in engine.players)
        texts = tuple(map(engine.move_text, played))
        return ShownPosition(state, list(played), texts, views, movers, engine.chance_role in active, over)

    def picture(self, position: ShownPosition, before: ShownPosition | None) -> dict[str, Any]:
        state, roles = position.state, self.game.roles
        goals = state._expansion.goals[0].tolist()
        return self._facts(state.facts, (before or position).state.facts) | {
            "legal": [self._placed(seat, state.legal(role), state) for seat, role in enumerate(roles)],
            "last": self._last(before, position.played) if before else [],
            "score": state.score,
            "over": position.over,
            "goals": [None if goal < 0 else goal for goal in goals] if state.terminal else None,
        }

    def view_picture(self, view: RoleView) -> dict[str, Any]:
        """It is given no state, so that it can give no secret away."""
        with self._believing:
            earlier, facts = (self.game._beliefs.facts(one) for one in (view.earlier or view, view))
        moves = self._placed(view.role, sorted(map(self.game.batched.move_text, view.moves.tolist())))
        moved = view.earlier and (len(view.earlier.moves) > 1 or view.move not in self._waits)
        own = {
            "legal": [moves if seat == view.role else [] for seat in range(len(self.game.roles))],
            "last": [{"seat": view.role, **move} for move in self._placed(view.role, [view.move] if moved else [])],
        }
        return self.blank_picture() | self._facts(facts, earlier) | own

    def blank_picture(self) -> dict[str, Any]:
        moves: dict[str, Any] = {"legal": [[] for _ in self.game.roles], "last": []}
        return self._facts(frozenset(), frozenset()) | moves | {"score": None, "over": False, "goals": None}

    def _facts(self, facts: frozenset[str], earlier: frozenset[str]) -> dict[str, Any]:
        marks = self.board.facts if self.board else {}
        return {
            "facts": sorted(facts),
            "hidden": [fact for fact in sorted(facts) if is_hidden(fact, self.game, self.board)],
            "added": sorted(facts - earlier),
            "removed": sorted(earlier - facts),
            "marks": {fact: [marks[fact].kind, marks[fact].cells] for fact in sorted(facts) if fact in marks},
        }

    def _last(self, before: ShownPosition, played: Sequence[str]) -> list[dict[str, Any]]:
        roles = self.game.roles
        return [
            {"seat": seat, **move}
            for seat in before.actors
            for move in self._placed(seat, before.state.legal(roles[seat]), before.state)
            if move["move"] == played[seat]
        ]

    def _placed(self, seat: int, moves: Sequence[str], state: State | None = None) -> list[dict[str, Any]]:
        """Each move with the cells that are clicked to make it. Without a state, those are the cells that it names."""
        if not (board := self.board):
            return [{"move": move, "cells": []} for move in moves]
        cells = move_cells(board, seat, moves, state, self._waits)
        return [
            {"move": move, "cells": cells.get(move, []), "named": bool(board.cells_named(seat, move))} for move in moves
        ]


def chance_seat(roles: Sequence[str]) -> int | None:
    return None if (seat := chance_role(roles)) == NO_ROLE else seat


def _described(board: DrawnBoard) -> dict[str, Any]:
    return {
        "axes": board.axes,
        "orientation": board.orientation._asdict(),
        "cells": sorted(board.cells),
        "names": sorted(board.names.items()),
        "slant": board.slant,
        "links": board.links,
        "blocks": board.blocks,
        "sides": board.sides,
        "stacked": board.stacked,
        "kinds": {kind: look.owner for kind, look in board.looks.items()},
        "looks": {kind: asdict(look) for kind, look in board.looks.items()},
        "blanks": sorted(kind for kind, look in board.looks.items() if look.blank),
        "dots": board.dots,
        "boxes": sorted(board.boxes()),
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
