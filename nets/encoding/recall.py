"""A view as a net's inputs, in a game with hidden information. An *event* is one's own move, or a percept."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine
from engines.views import RoleView

Bits = NDArray[np.bool_]

COUNTED = 3  # occurrences of an event
MOST_INPUTS = 1500  # for the window to fill; one ply is always in it
LONGEST_WINDOW = 24
MOST_PLIES = 64  # that are told apart


@dataclass(frozen=True)
class Recall:
    """A role's *memory* says which role it is, the ply, how often each event has occurred, and the events of each of
    the last few plies. In a short game that is the whole view. The net is given the memory and the legal moves."""

    roles: list[str]
    moves: list[str]  # of any player, case-folded
    percepts: list[str]
    plies: int
    window: int  # plies

    @staticmethod
    def fitting(engine: Engine, length: float) -> "Recall":
        """`length` is that of a random game."""
        words = engine.vocabulary
        moves, percepts = (
            sorted({name.casefold() for name, role in zip(names, roles, strict=True) if role != engine.chance_role})
            for names, roles in ((words.moves, words.move_roles), (words.percepts, words.percept_roles))
        )
        longest, events = math.ceil(2 * length) + 2, len(moves) + len(percepts)
        window = np.clip((MOST_INPUTS - len(moves)) // events - COUNTED, 1, min(longest, LONGEST_WINDOW))
        roles = [role.casefold() for role in engine.roles]
        return Recall(roles, moves, percepts, min(longest, MOST_PLIES), int(window))

    @cached_property
    def events(self) -> dict[str, int]:
        names = [*(f"(does {move})" for move in self.moves), *(f"(sees {percept})" for percept in self.percepts)]
        return {name: number for number, name in enumerate(names)}

    @cached_property
    def names(self) -> list[str]:
        """Of the inputs."""
        return [
            *(f"(role {role})" for role in self.roles),
            *(f"(ply {ply})" for ply in range(self.plies)),
            *(f"(times {count + 1} {event})" for count in range(COUNTED) for event in self.events),
            *(f"(ago {age} {event})" for age in range(self.window) for event in self.events),
            *(f"(legal {move})" for move in self.moves),
        ]

    def start(self, role: int, n: int = 1) -> Bits:
        """[n, inputs]: memories before the first ply."""
        memory = np.zeros((n, len(self.names)), bool)
        memory[:, [role, len(self.roles)]] = True
        return memory

    def after(self, memory: Bits, events: Bits) -> Bits:
        """The memories one ply later, given which events [n, events] it brought."""
        size, later = len(self.events), memory.copy()
        first_ply = len(self.roles)
        counts = first_ply + self.plies
        window = counts + COUNTED * size
        end = window + self.window * size
        later[:, first_ply], later[:, first_ply + 1 : counts] = False, memory[:, first_ply : counts - 1]
        later[:, counts - 1] |= memory[:, counts - 1]
        later[:, counts : counts + size] |= events
        later[:, counts + size : window] |= memory[:, counts : window - size] & np.tile(events, COUNTED - 1)
        later[:, window : window + size], later[:, window + size : end] = events, memory[:, window : end - size]
        return later

    def after_view(self, memory: Bits, view: RoleView) -> Bits:
        """One memory, after the view's last ply."""
        events = np.zeros((1, len(self.events)), bool)
        events[0, self.numbers("does", [view.move])] = events[0, self.numbers("sees", view.percepts)] = True
        return self.after(memory, events)

    def with_legal(self, memory: Bits, owners: NDArray[np.int64], moves: NDArray[np.int64]) -> Bits:
        """The inputs: each of these memories [m] has that move [m], by its number, among its legal ones."""
        inputs = memory.copy()
        inputs[owners, len(self.names) - len(self.moves) + moves] = True
        return inputs

    def numbers(self, keyword: str, terms: Iterable[str]) -> list[int]:
        """Of the events that it knows. A move's number as an event is its place in `moves`."""
        return [self.events[event] for term in terms if (event := f"({keyword} {term.casefold()})") in self.events]
