"""Which numbers can occur in play, so that tables of just those can stand in for the built-in relations.

First, play is overestimated: facts are only ever added, and a negation that varies with the state is taken to hold.
If the numbers then keep growing, they may yet be bounded by which moves are legal. That is found out by visiting every
state, if there are few enough.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from gdl.arithmetic.counts import Count
from gdl.arithmetic.operators import NumberTooLargeError
from gdl.evaluation.clauses import Clause, Dependencies, clauses_of
from gdl.evaluation.model import Evaluation, Model, OverworkedError
from gdl.evaluation.relations import columns_of
from gdl.graphs import behind
from gdl.rulesheet import PLY_CAP
from gdl.syntax.literals import Condition, conditions_in
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.terms import Position, Rule, Term, name_of

MAX_STEPS = 5_000_000

_ROWS_WORTH_FOLLOWING = 250_000
_STEPS_TO_VISIT = 1_000_000
_FEW_VALUES = 100
_NO_HEAD = "worked out"  # of a clause that is run only for its arithmetic
[_ANY_LEGAL_MOVE] = clauses_of([Rule(("does", "?role", "?move"), (("legal", "?role", "?move"),), Position(1, 1))])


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
    def __init__(self, rule: Rule) -> None:
        self.rule = rule


class Bounds:
    """Of the arithmetic in `wanted`, which are some of the rules, and of the relations `guards`."""

    def __init__(
        self, rules: Sequence[Rule], wanted: Set[Rule], counts: Mapping[str, Count], guards: Set[Signature]
    ) -> None:
        self._wanted, self._counts, self._guards = wanted, counts, sorted(guards)
        self._facts = [rule.head for rule in rules if not rule.body]
        self._whole = whole = Dependencies(clauses_of(rule for rule in rules if rule.body), counts)
        self._tangled = set(filter(whole.negates_itself, whole.clauses))
        self._varying = whole.depending_on([*whole.reading("true", "does"), *self._tangled])
        self._moving = whole.depending_on([*whole.reading("does"), *whole.giving(("next", "?fact"))])
        self._varies = cache(self._may_vary)
        self._evaluation = Evaluation(MAX_STEPS, True, counts)
        self._origins = {part: clause for clause in whole.clauses for part in self._parts(clause)}
        self._parts_across = Dependencies(self._origins, counts, across_plies=True)

    def numbers(self) -> Numbers:
        """Raises `UnboundedError` or `TooCostlyError`."""
        failure: UnboundedError | TooCostlyError
        try:
            plies, numbers = self._overestimate()
            if plies is None:
                return numbers
            failure = self._failure(plies, numbers, fewest_values=1)
        except OverworkedError:
            failure = self._failure(0, None, _FEW_VALUES)
        except NumberTooLargeError:
            failure = self._failure(0, None, fewest_values=1)
        self._evaluation = Evaluation(_STEPS_TO_VISIT, True, self._counts)
        with suppress(OverworkedError, NumberTooLargeError):
            if visited := self._visit_every_state():
                return visited
        raise failure

    def _overestimate(self) -> tuple[int | None, Numbers]:
        """Also gives the number of plies that were followed, if there were still new facts after them."""
        parts = self._parts_across
        needed = parts.behind(filter(self._is_asked_for, parts.clauses))
        varying = [part for stratum in parts.strata(needed) for part in stratum if self._origins[part] in self._varying]
        endings = self._sure_endings() if any(map(self._is_counter, varying)) else set()
        static = self._static_model({self._origins[part] for part in needed} | endings)
        ending_strata = self._whole.strata(endings & self._varying)
        model, final = static.fork(self._varies), []
        fresh, seen, ply = self._facts_of(static, "init"), 0, 0
        while True:
            for fact in fresh:
                if ending_strata and self._after(static, [fact], ending_strata).atoms(("terminal", 0)):
                    final.append(fact)
                else:
                    model.add(fact)
            model.saturate([[*varying, _ANY_LEGAL_MOVE]])
            fresh, seen = self._facts_of(model, "next", seen), len(model.atoms(("next", 1)))
            if not fresh or ply == PLY_CAP or len(self._evaluation.operator_atoms) > _ROWS_WORTH_FOLLOWING:
                break
            ply += 1
        for fact in final:  # no move is made in a state that has one of these
            model.add(fact)
        model.saturate([[part for part in varying if self._origins[part] not in self._moving]])
        return ply if fresh else None, self._numbers(self._guards_in(model))

    def _visit_every_state(self) -> Numbers | None:
        whole = self._whole
        play = [clause for clause in whole.clauses if name_of(clause.head) in ("init", "legal", "next", "terminal")]
        needed = whole.behind([*play, *filter(self._is_asked_for, whole.clauses)])
        if needed & self._tangled:
            return None
        static, varying = self._static_model(needed), (needed & self._varying)
        on_states, on_moves = whole.strata(varying - self._moving), whole.strata(varying & self._moving)
        guards: dict[Term, None] = {}
        pending = [self._facts_of(static, "init")]
        visited = {frozenset(pending[0])}
        for facts in pending:
            state = self._after(static, facts, on_states)
            guards |= self._guards_in(state)
            for moves in () if state.atoms(("terminal", 0)) else self._joint_moves(state):
                moved = self._after(state, moves, on_moves)
                guards |= self._guards_in(moved)
                if (key := frozenset(successor := self._facts_of(moved, "next"))) not in visited:
                    visited.add(key)
                    pending.append(successor)
        return self._numbers(guards)

    def _joint_moves(self, state: Model) -> Iterator[tuple[Term, ...]]:
        legal = state.atoms(("legal", 2))
        return product(*([("does", *atom[1:]) for atom in legal if atom[1] == r[1]] for r in state.atoms(("role", 1))))

    def _static_model(self, needed: Set[Clause]) -> Model:
        return self._after(Model(self._evaluation), self._facts, self._whole.strata(needed - self._varying))

    def _after(self, model: Model, atoms: Iterable[Term], strata: Sequence[Sequence[Clause]]) -> Model:
        fork = model.fork()
        self._evaluation.spend(1 + sum(map(fork.add, atoms)))
        fork.saturate(strata)
        return fork

    def _facts_of(self, model: Model, keyword: str, start: int = 0) -> list[Term]:
        return [("true", atom[1]) for atom in model.atoms((keyword, 1))[start:]]

    def _guards_in(self, model: Model) -> dict[Term, None]:
        return {atom: None for guard in self._guards for atom in model.atoms(guard)}

    def _numbers(self, guards: dict[Term, None]) -> Numbers:
        return Numbers(self._evaluation, guards, frozenset(filter(self._varies, self._counts)))

    def _may_vary(self, atom: Term) -> bool:
        if count := self._counts.get(name_of(atom)):
            return any(self._varies(inner) for inner, _ in conditions_in(count.conditions))
        return name_of(atom) in ("true", "does") or not self._varying.isdisjoint(self._whole.giving(atom))

    def _has_arithmetic(self, clause: Clause) -> bool:
        return any(self._evaluation.is_arithmetic(atom) for atom, _ in clause.body)

    def _is_asked_for(self, clause: Clause) -> bool:
        is_guard = signature_of(clause.head) in self._guards
        return is_guard or (clause.rule in self._wanted and self._has_arithmetic(clause))

    def _is_counter(self, part: Clause) -> bool:
        return self._has_arithmetic(part) and self._parts_across.is_recursive(part)

    def _sure_endings(self) -> set[Clause]:
        """The clauses that can prove `terminal` from some of a state's facts, whatever the others are."""
        clauses = self._whole.behind(self._whole.giving("terminal"))
        return {
            clause
            for clause in clauses
            if not any(negated and self._varies(atom) for atom, negated in self._whole.atoms_in(clause.body))
        }

    def _parts(self, clause: Clause) -> Iterator[Clause]:
        """Without the varying conditions that share no variable with the head, as a move's do not with a counter of
        plies. Most of the game then has no bearing on that counter, and is not evaluated."""
        if clause not in self._varying:
            yield clause
            return
        joined = [one for one in clause.body if one.binds or self._evaluation.is_arithmetic(one.atom)]
        groups = _connected(joined)
        static = [one for group in groups if not any(self._varies(atom) for atom, _ in group) for one in group]

        def part(head: Term, conditions: list[Condition]) -> Clause:
            bound = {name for atom, _ in conditions + static for name in columns_of(atom)}
            tests = [one for one in clause.body if one not in joined and bound.issuperset(columns_of(one.atom))]
            return replace(clause, head=head, body=tuple(dict.fromkeys(conditions + static + tests)))

        keeps_a_fact = name_of(clause.head) == "next" and Condition(("true", clause.head[1]), False) in clause.body
        needed = set() if keeps_a_fact else set(columns_of(clause.head))
        giving = [group for group in groups if any(needed.intersection(columns_of(atom)) for atom, _ in group)]
        if not keeps_a_fact:
            yield part(clause.head, [one for group in giving for one in group])
        for group in groups:
            if group not in giving and any(self._evaluation.is_arithmetic(atom) for atom, _ in group):
                yield part(_NO_HEAD, group)

    def _failure(self, plies: int, numbers: Numbers | None, fewest_values: int) -> UnboundedError | TooCostlyError:
        parts, values = self._parts_across, self._evaluation.values
        counters = [key for key, rows in values.items() if any(rows) and len(rows) >= fewest_values]
        if counters := [key for key in counters if key[0] in self._origins and parts.is_recursive(key[0])]:
            clause, atom = max(counters, key=lambda key: (*_blame(*key), len(values[key])))
            farthest = max((int(str(row[0])) for row in values[clause, atom] if row), key=abs)
            return UnboundedError(clause.rule, atom, farthest < 0, plies, numbers)
        return TooCostlyError((self._evaluation.at_work or self._whole.clauses[0]).rule)


def _blame(clause: Clause, operator: Term) -> tuple[bool, bool]:
    """A bound is best put where the result has none yet, and where it is the number that the rule passes on."""
    result = operator[-1]
    limited = any(name_of(atom) in ("leq", "less", "between") and result in atom[1:] for atom, _ in clause.body)
    return not limited, result in columns_of(clause.rule.head)


def _connected(conditions: list[Condition]) -> list[list[Condition]]:
    """In groups that share no variable."""
    links: dict[Condition | str, list[Condition | str]] = {one: [*columns_of(one.atom)] for one in conditions}
    for one in conditions:
        for name in columns_of(one.atom):
            links.setdefault(name, []).append(one)
    groups: list[list[Condition]] = []
    for one in conditions:
        if not any(one in group for group in groups):
            reached = behind([one], links)
            groups.append([other for other in conditions if other in reached])
    return groups
