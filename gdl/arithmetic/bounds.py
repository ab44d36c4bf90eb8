"""Which numbers can occur in play, so that tables of just those can stand in for the built-in relations.

First, play is overestimated, a ply at a time: facts are only ever added, and a negation that varies with the state is
taken to hold. If the numbers then keep growing, they may yet be bounded by which moves are legal. That is found out by
visiting every state, if there are few enough.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, product
from typing import TypeAlias

from gdl.arithmetic.operators import NumberTooLargeError
from gdl.arithmetic.slices import Slices
from gdl.evaluation.clauses import Clause, clauses_of
from gdl.evaluation.model import Evaluation, Model, OverworkedError
from gdl.evaluation.relations import columns_of
from gdl.rulesheet import PLY_CAP
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.terms import Position, Rule, Term, name_of

MAX_STEPS = 5_000_000

_STEPS_TO_FOLLOW = 2_000_000  # after these, no further ply is begun if numbers still grow
_STEPS_TO_VISIT = 1_000_000
_STEPS_TO_FIND_THE_LENGTH = 300_000
_FEW_PLIES = _FEW_VALUES = 100
[_ANY_LEGAL_MOVE] = clauses_of([Rule(("does", "?role", "?move"), (("legal", "?role", "?move"),), Position(1, 1))])

Strata: TypeAlias = Sequence[Sequence[Clause]]


@dataclass(frozen=True)
class Numbers:
    evaluation: Evaluation  # with the operators' atoms, and the counts' items
    guards: dict[Term, None]  # the atoms of the relations that were asked for
    varying_counts: frozenset[str]


class UnboundedError(Exception):
    """`atom` is the operator in `rule` that gives ever new numbers. `numbers` are those of the first `plies` plies."""

    def __init__(self, rule: Rule, atom: Term, falls: bool, plies: int = 0, numbers: Numbers | None = None) -> None:
        self.rule, self.atom, self.falls, self.plies, self.numbers = rule, atom, falls, plies, numbers


class TooCostlyError(Exception):
    def __init__(self, rule: Rule, plies: int) -> None:
        self.rule, self.plies = rule, plies


class Bounds:
    """Of the arithmetic in the rules `wanted`, and of the relations `guards`.

    If there are `sure_moves`, then one of them holds in every ply, where a symbol that no rule has stands for any.
    """

    def __init__(self, slices: Slices, wanted: Set[Rule], guards: Set[Signature], sure_moves: Sequence[Term]) -> None:
        self._slices, self._wanted, self._guards, self._sure_moves = slices, wanted, sorted(guards), sure_moves
        self._evaluation = Evaluation(0)

    def numbers(self) -> Numbers:
        """Raises `UnboundedError` or `TooCostlyError`."""
        try:
            return self._overestimate(_FEW_PLIES)
        except (UnboundedError, TooCostlyError) as failure:
            with suppress(OverworkedError, NumberTooLargeError):
                if visited := self._visit_every_state():
                    return visited
            if failure.plies == _FEW_PLIES:
                return self._overestimate(PLY_CAP)
            raise

    def _overestimate(self, most_plies: int) -> Numbers:
        try:
            plies, numbers = self._follow(most_plies)
        except OverworkedError:
            raise self._failure(0, None, _FEW_VALUES) from None
        except NumberTooLargeError:
            raise self._failure(0, None, fewest_values=1) from None
        if plies is not None:
            raise self._failure(plies, numbers, fewest_values=1)
        return numbers

    def _follow(self, most_plies: int) -> tuple[int | None, Numbers]:
        """Also gives the number of plies that were followed, if play can go on to new facts after them."""
        slices, origins = self._slices, self._slices.origins
        needed = slices.parts.behind(filter(self._is_asked_for, slices.parts.clauses))
        varying = [part for some in slices.parts.strata(needed) for part in some if origins[part] in slices.varying]
        counting = any(map(slices.is_counter, varying))
        endings, longest = (slices.sure("terminal"), self._longest_game()) if counting else (set(), None)
        static = self._begin(MAX_STEPS, {origins[part] for part in needed} | endings)
        ends, model = self._test_for_the_end(static, endings), static.fork(slices.varies)
        model.saturate([varying])
        fresh, final, seen = _facts_of(model, "init"), list[Term](), 0
        for ply in count():
            for fact in fresh:
                if ply == longest or ends([fact]):
                    final.append(fact)
                else:
                    model.add(fact)
            model.saturate([[*varying, _ANY_LEGAL_MOVE]])
            fresh, seen = _facts_of(model, "next", seen), len(model.atoms(("next", 1)))
            tired = MAX_STEPS - self._evaluation.steps_left > _STEPS_TO_FOLLOW and ply > _FEW_PLIES
            fresh = [] if ply == longest else fresh
            if not fresh or ply == (most_plies if counting and longest is None else PLY_CAP) or tired:
                break
        for fact in final:  # no move is made in a state that has one of these
            model.add(fact)
        model.saturate([[part for part in varying if origins[part] not in slices.moving]])
        return ply if fresh else None, self._numbers(self._guards_in(model))

    def _longest_game(self) -> int | None:
        """The ply by which every game has ended, if a counter that every move advances shows that."""
        slices, seen = self._slices, set[frozenset[Term]]()
        endings, steps = slices.sure("terminal"), slices.sure(("next", "?fact"))
        with suppress(OverworkedError, NumberTooLargeError):
            static = self._begin(_STEPS_TO_FIND_THE_LENGTH, endings | steps)
            ends, strata = self._test_for_the_end(static, endings), slices.whole.strata(steps & slices.varying)
            facts = _facts_of(static, "init")
            while not ends(facts):
                if frozenset(facts) in seen or len(seen) == PLY_CAP:
                    return None
                seen.add(frozenset(facts))
                moves = [[move] for move in self._sure_moves] or [[]]
                first, *others = (_facts_of(self._after(static, facts + move, strata), "next") for move in moves)
                facts = [*filter(set(first).intersection(*others).__contains__, first)]
            return len(seen)
        return None

    def _visit_every_state(self) -> Numbers | None:
        slices, whole = self._slices, self._slices.whole
        play = [clause for clause in whole.clauses if name_of(clause.head) in ("init", "legal", "next", "terminal")]
        needed = whole.behind([*play, *filter(self._is_asked_for, whole.clauses)])
        if needed & slices.tangled:
            return None
        static, varying = self._begin(_STEPS_TO_VISIT, needed), needed & slices.varying
        on_states, on_moves = whole.strata(varying - slices.moving), whole.strata(varying & slices.touched_by_moves)
        start = self._after(static, [], on_states)
        guards, pending = self._guards_in(start), [_facts_of(start, "init")]
        visited = {frozenset(pending[0])}
        for facts in pending:
            state = self._after(static, facts, on_states)
            guards |= self._guards_in(state)
            for moves in () if state.atoms(("terminal", 0)) else _joint_moves(state):
                moved = self._after(state, moves, on_moves)
                guards |= self._guards_in(moved)
                if (key := frozenset(successor := _facts_of(moved, "next"))) not in visited:
                    visited.add(key)
                    pending.append(successor)
        return self._numbers(guards)

    def _begin(self, steps: int, needed: Set[Clause]) -> Model:
        """Start a new evaluation, with the facts and those of these clauses that are the same in every state."""
        slices = self._slices
        self._evaluation = Evaluation(steps + len(slices.facts), True, slices.counts)
        return self._after(Model(self._evaluation), slices.facts, slices.whole.strata(needed - slices.varying))

    def _after(self, model: Model, atoms: Iterable[Term], strata: Strata) -> Model:
        fork = model.fork()
        self._evaluation.spend(1 + sum(map(fork.add, atoms)))
        fork.saturate(strata)
        return fork

    def _test_for_the_end(self, static: Model, endings: Set[Clause]) -> Callable[[list[Term]], bool]:
        """Whether every state that has some facts is terminal."""
        strata = self._slices.whole.strata(endings & self._slices.varying)
        return lambda facts: bool(strata and self._after(static, facts, strata).atoms(("terminal", 0)))

    def _guards_in(self, model: Model) -> dict[Term, None]:
        return {atom: None for guard in self._guards for atom in model.atoms(guard)}

    def _numbers(self, guards: dict[Term, None]) -> Numbers:
        return Numbers(self._evaluation, guards, frozenset(filter(self._slices.varies, self._slices.counts)))

    def _is_asked_for(self, clause: Clause) -> bool:
        is_guard = signature_of(clause.head) in self._guards
        return is_guard or (clause.rule in self._wanted and self._slices.has_arithmetic(clause))

    def _failure(self, plies: int, numbers: Numbers | None, fewest_values: int) -> UnboundedError | TooCostlyError:
        values = self._evaluation.values
        growing = [key for key, rows in values.items() if any(rows) and len(rows) >= fewest_values]
        if counters := [key for key in growing if self._slices.is_counter(key[0])]:
            clause, atom = max(counters, key=lambda key: (*_blame(*key), len(values[key])))
            farthest = max((int(str(row[0])) for row in values[clause, atom] if row), key=abs)
            return UnboundedError(clause.rule, atom, farthest < 0, plies, numbers)
        return TooCostlyError((self._evaluation.at_work or self._slices.whole.clauses[0]).rule, plies)


def _blame(clause: Clause, operator: Term) -> tuple[bool, bool]:
    """A bound is best put where the result has none yet, and where it is the number that the rule passes on."""
    result = operator[-1]
    limited = any(name_of(atom) in ("leq", "less", "between") and result in atom[1:] for atom, _ in clause.body)
    return not limited, result in columns_of(clause.rule.head)


def _facts_of(model: Model, keyword: str, start: int = 0) -> list[Term]:
    return [("true", atom[1]) for atom in model.atoms((keyword, 1))[start:]]


def _joint_moves(state: Model) -> Iterator[tuple[Term, ...]]:
    legal, roles = state.atoms(("legal", 2)), (atom[1] for atom in state.atoms(("role", 1)))
    return product(*([("does", *atom[1:]) for atom in legal if atom[1] == role] for role in roles))
