"""The structure of a compiled game: its board, where each fact and move lies, and its counters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine
from engines.vocabulary import unpack
from gdl.rulesheet import Rulesheet
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import Term, to_kif
from nets.encoding.board import Board, Spot, board_from_pattern, find_board, place
from nets.encoding.families import BLANK, Family, families_of, with_arguments
from nets.encoding.orders import Orders
from nets.survey import Survey


@dataclass(frozen=True)
class GameStructure:
    engine: Engine
    survey: Survey
    truth: NDArray[np.bool_]  # [survey states, facts]
    orders: Orders
    board: Board | None
    families: list[Family]  # of the facts
    fact_spots: list[Spot]
    counters: dict[str, list[int]]  # "(step _)" -> its facts, in counting order
    unseen: frozenset[int] = frozenset()  # facts that the net is not shown

    @cached_property
    def move_spots(self) -> list[Spot]:
        """Worked out only if they are needed, as a game may have very many moves."""
        moves = [parse_term(move) for move in self.engine.vocabulary.moves]
        return place(moves, families_of(moves) if self.board else [], self.board)

    def without_board(self, unseen: frozenset[int]) -> "GameStructure":
        facts = [Spot(parse_term(fact)) for fact in self.engine.vocabulary.facts]
        counters = {name: run for name, run in self.counters.items() if unseen.isdisjoint(run)}
        return replace(self, board=None, fact_spots=facts, counters=counters, unseen=unseen)


def infer_structure(
    rules: Rulesheet, engine: Engine, survey: Survey, board: str = "auto", axes: Sequence[Sequence[str]] = ()
) -> GameStructure:
    """`board` is "auto", "none" or a pattern such as `(cell ?x ?y _)`; `axes` gives symbols an order."""
    facts: list[Term] = [parse_term(fact) for fact in engine.vocabulary.facts]
    families = families_of(facts)
    truth = unpack(survey.states.rows, len(facts))
    orders = Orders(rules, axes)
    if board == "auto":
        found = find_board(families, truth, orders)
    else:
        found = None if board == "none" else board_from_pattern(parse_term(board), families, orders)
    fact_spots = place(facts, families, found)
    off_board = [family for family in families if not any(fact_spots[member].cell for member in family.members)]
    counters = {name: run for family in off_board for name, run in _counters(family, truth, orders).items()}
    return GameStructure(engine, survey, truth, orders, found, families, fact_spots, counters)


def _counters(family: Family, truth: NDArray[np.bool_], orders: Orders) -> dict[str, list[int]]:
    """The family's runs of facts that differ in one ordered argument, and of which at most one holds at a time."""
    arguments = dict(zip(family.members, family.arguments, strict=True))
    for column in reversed(range(len(family.domains))):
        others = [other for other in range(len(family.domains)) if other != column]
        order = orders.of(family.domains[column])
        if order and family.occupancy(others, truth).max() <= 1:
            rank = {symbol: rank for rank, symbol in enumerate(order)}
            counters = {}
            for group in family.groups(others):
                blanked = [BLANK if c == column else symbol for c, symbol in enumerate(arguments[group[0]])]
                ranked = sorted((rank[arguments[member][column]], member) for member in group)
                counters[to_kif(with_arguments(family.skeleton, blanked))] = [member for _, member in ranked]
            return counters
    return {}
