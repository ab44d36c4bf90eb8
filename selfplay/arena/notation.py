"""From moves as people write them to an engine's ids."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, Expansion
from gdl.errors import GGPError
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import to_kif

MOVES_SHOWN = 12


class LegalMoves:
    """Of the one state in an expansion. Moves may be written in any case and with any spacing."""

    def __init__(self, engine: Engine, expansion: Expansion) -> None:
        self._engine, self._expansion = engine, expansion
        by_role = (expansion.legal(0, seat).tolist() for seat in range(len(engine.roles)))
        self._ids = [{engine.move_text(move).casefold(): move for move in moves} for moves in by_role]

    def texts(self, seat: int) -> tuple[str, ...]:
        return tuple(sorted(map(self._engine.move_text, self._ids[seat].values())))

    def joint(self, moves: str | Sequence[str]) -> list[int]:
        """From a move for each role, or from a single move where at most one role has a choice."""
        roles = self._engine.roles
        if self._expansion.terminal[0]:
            raise GGPError("No move can be played: the game is over.")
        if stuck := [role for role, legal in zip(roles, self._ids, strict=True) if not legal]:
            raise GGPError(f"No move can be played: the rules give {stuck[0]} no legal move here.")
        if isinstance(moves, str):
            return self._completed(moves)
        if not isinstance(moves, Sequence) or len(moves) != len(roles):
            raise GGPError(f"A joint move has one move for each of {', '.join(roles)}, unlike {moves!r}.")
        return [self.id_of(seat, move) for seat, move in enumerate(moves)]

    def id_of(self, seat: int, move: str) -> int:
        if isinstance(move, str) and move in self._ids[seat]:
            return self._ids[seat][move]
        return legal_move_id(self._engine, seat, self._expansion.legal(0, seat), move)

    def _completed(self, move: str) -> list[int]:
        """One role's move, with the others' forced ones."""
        choosers = np.flatnonzero(self._expansion.counts[0] > 1).tolist()  # chance's move is given too
        if len(choosers) > 1:
            names = " and ".join(self._engine.roles[seat] for seat in choosers)
            raise GGPError(f"{names} move at once here. Give one move for each role.")
        offering = (seat for seat, legal in enumerate(self._ids) if _folded(move) in legal)
        mover = choosers[0] if choosers else next(offering, 0)
        joint = self._expansion.forced_moves[0].tolist()
        joint[mover] = self.id_of(mover, move)
        return joint


def legal_move_id(engine: Engine, seat: int, legal: NDArray[np.int32], move: str) -> int:
    ids = {engine.move_text(number): number for number in legal.tolist()}
    folded = _folded(move) if isinstance(move, str) else None
    for text, number in ids.items():
        if text.casefold() == folded:
            return number
    more = f" and {len(ids) - MOVES_SHOWN} more" if len(ids) > MOVES_SHOWN else ""
    shown = ", ".join(sorted(ids)[:MOVES_SHOWN])
    raise GGPError(f"{move} is not legal for {engine.roles[seat]} here. The legal moves are {shown}{more}.")


def _folded(move: str) -> str:
    return to_kif(parse_term(move))
