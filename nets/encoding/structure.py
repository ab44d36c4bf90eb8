"""The structure of a compiled game: its board, where each fact and move lies, and its counters."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine
from engines.vocabulary import unpack
from gdl.rulesheet import Rulesheet
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import Term, to_kif
from nets.encoding.board import Board, Point, Spot, place, place_columns, within_plane_limit
from nets.encoding.bookkeeping import find_bookkeeping
from nets.encoding.clues import Clues
from nets.encoding.families import BLANK, Family, arguments_of, families_of, with_arguments
from nets.encoding.finding import board_from_pattern, board_from_positions, find_board
from nets.encoding.orders import Orders
from nets.encoding.statics import Statics
from nets.survey import Survey

MOST_CONTENTS = 17  # of a cell; with more that have an order, it holds a count


class Count(NamedTuple):
    """What a fact such as `(pit 2 s13)` says that its cell holds."""

    kind: str  # (pit _ #)
    rank: int
    symbol: str


@dataclass(frozen=True)
class GameStructure:
    engine: Engine
    survey: Survey
    truth: NDArray[np.bool_]  # [survey states, facts]
    orders: Orders
    board: Board | None
    families: list[Family]  # of the facts
    fact_spots: list[Spot]
    counters: dict[str, list[int]]  # "(step _)" -> its facts, in counting order; some lie on the board
    counts: dict[int, Count]  # by fact
    bookkeeping: frozenset[int]  # facts that neither a net nor a person is shown

    @cached_property
    def move_families(self) -> list[Family]:
        """Worked out only if they are needed, as a game may have very many moves."""
        return families_of(self._moves) if self.board else []

    @cached_property
    def move_spots(self) -> list[Spot]:
        return place(self._moves, self.move_families, self.board)

    @cached_property
    def _moves(self) -> list[Term]:
        """Where each role has a row of its own, `(sow 3)` is read as `(sow south 3)`."""
        vocabulary = self.engine.vocabulary
        moves, roles = list(map(parse_term, vocabulary.moves)), [role.casefold() for role in vocabulary.roles]
        owned = [domain <= set(roles) for domain in self.board.domains] if self.board else []
        for number, move in enumerate(moves) if self.board and self.board.arranged and any(owned) else ():
            if isinstance(move, tuple) and len(move) == 2:
                role = roles[vocabulary.move_roles[number]]
                moves[number] = (move[0], role, move[1]) if owned[0] else (*move, role)
        return moves

    def without_board(self) -> "GameStructure":
        """As a pattern net is shown it."""
        spots = [Spot(parse_term(fact)) for fact in self.engine.vocabulary.facts]
        return replace(self, board=None, fact_spots=spots, counts={})


def infer_structure(
    rules: Rulesheet,
    engine: Engine,
    survey: Survey,
    board: str | Mapping[str, Point] = "auto",
    axes: Sequence[Sequence[str]] = (),
) -> GameStructure:
    """`board` is "auto", "none", a pattern such as `(cell ?x ?y _)`, or the points of named cells.

    `axes` gives symbols an order.
    """
    facts: list[Term] = [parse_term(fact) for fact in engine.vocabulary.facts]
    truth = unpack(survey.states.rows, len(facts))
    families = families_of(facts, met=set(np.flatnonzero(truth.any(axis=0)).tolist()))
    orders = Orders(rules, axes)
    clues = Clues(engine.vocabulary, facts, families, truth, survey.expansion.terminal, orders, Statics(rules))
    if not isinstance(board, str):
        found = board_from_positions(board, clues)
    elif board == "auto":
        found = find_board(clues)
    else:
        found = None if board == "none" else board_from_pattern(parse_term(board), clues)
    spots = within_plane_limit(place(facts, families, found), families)
    bookkeeping = find_bookkeeping(families, found, truth) if found else frozenset()
    counters: dict[str, list[int]] = {}
    counts: dict[int, Count] = {}
    for family in families:
        if family.members[0] in bookkeeping or (column := _counting_column(family, truth, orders)) is None:
            continue
        ranks = {symbol: rank for rank, symbol in enumerate(orders.of(family.domains[column]) or ())}
        places = place_columns(family, found) if found and any(spots[fact].cell for fact in family.members) else []
        is_token = any(column in columns for columns in places)
        if places and not is_token and len(ranks) > MOST_CONTENTS:
            counts |= _counts(family, column, ranks, spots)
        elif places and not (is_token and len(places[0]) == 1):
            continue
        counters |= _runs(family, column, ranks)
    return GameStructure(engine, survey, truth, orders, found, families, spots, counters, counts, bookkeeping)


def _counting_column(family: Family, truth: NDArray[np.bool_], orders: Orders) -> int | None:
    """An ordered argument, if at most one of the facts that differ only in it holds at a time."""
    columns = range(len(family.domains))
    ordered = (column for column in reversed(columns) if orders.of(family.domains[column]))
    return next((c for c in ordered if family.occupancy(set(columns) - {c}, truth).max() <= 1), None)


def _runs(family: Family, column: int, ranks: Mapping[str, int]) -> dict[str, list[int]]:
    runs = defaultdict(list)
    for member, arguments in sorted(
        zip(family.members, family.arguments, strict=True), key=lambda m: ranks[m[1][column]]
    ):
        runs[to_kif(with_arguments(family.skeleton, _replaced(arguments, column, BLANK)))].append(member)
    return runs


def _counts(family: Family, column: int, ranks: Mapping[str, int], spots: Sequence[Spot]) -> dict[int, Count]:
    counts = {}
    for member, arguments in zip(family.members, family.arguments, strict=True):
        if spots[member].cell:
            kind = with_arguments(family.skeleton, _replaced(arguments_of(spots[member].kind), column, "#"))
            counts[member] = Count(to_kif(kind), ranks[arguments[column]], arguments[column])
    return counts


def _replaced(arguments: Sequence[str], column: int, symbol: str) -> list[str]:
    return [*arguments[:column], symbol, *arguments[column + 1 :]]
