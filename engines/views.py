"""What one role knows of a game: its own moves, and what it was told after each."""

from __future__ import annotations

import copy
import hashlib
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from engines.interface import Percepts

Value = TypeVar("Value")


class RoleView:
    """It holds no state, so whoever is given one cannot cheat. Never changed once it is made."""

    __slots__ = "earlier", "key", "legal", "move", "percepts", "plies", "role"

    def __init__(self, role: int, earlier: RoleView | None = None, move: str = "", percepts: Percepts = ()) -> None:
        self.role, self.earlier, self.move, self.percepts = role, earlier, move, percepts
        self.plies: int = earlier.plies + 1 if earlier else 0
        self.legal: NDArray[np.int32] | None = None  # move ids, once somebody has said what they are
        text = "\n".join([str(earlier.key if earlier else role), move, *sorted(map(str.casefold, percepts))])
        self.key: int = int.from_bytes(hashlib.blake2b(text.casefold().encode(), digest_size=16).digest())

    @property
    def moves(self) -> NDArray[np.int32]:
        """The legal ones, of a view that is given to a player."""
        assert self.legal is not None
        return self.legal

    def after(self, move: str, percepts: Percepts) -> RoleView:
        return RoleView(self.role, self, move, percepts)

    def with_legal(self, moves: NDArray[np.int32]) -> RoleView:
        view = copy.copy(self)
        view.legal = moves.copy()  # a slice would keep the other roles' moves within reach
        return view

    def steps(self) -> list[RoleView]:
        """The view after each ply, up to this one."""
        steps, view = [], self
        while view.earlier:
            steps.append(view)
            view = view.earlier
        return steps[::-1]


class ByView(Generic[Value]):
    """Something that is worked out ply by ply, and kept for the views that were last asked about."""

    def __init__(self, start: Callable[[int], Value], step: Callable[[Value, RoleView], Value], kept: int) -> None:
        self._start, self._step, self._kept = start, step, kept
        self._known: OrderedDict[int, Value] = OrderedDict()

    def __call__(self, view: RoleView) -> Value:
        missing = []
        while view.earlier and view.key not in self._known:
            missing.append(view)
            view = view.earlier
        value = self._known.pop(view.key) if view.key in self._known else self._start(view.role)
        self._known[view.key] = value
        for later in reversed(missing):
            value = self._known[later.key] = self._step(value, later)
        while len(self._known) > self._kept:
            self._known.popitem(last=False)
        return value
