"""The reference semantics: rules translated to Prolog, and asked about one state at a time."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gdl.percepts import SEES
from gdl.prolog.clauses import Clause, Kind, Literal, Relation, bound_by, flatten, is_helper
from gdl.prolog.names import Names, call, listed, rule
from gdl.prolog.process import PrologLimitError, PrologProcess
from gdl.prolog.program import DOES, GOAL, INIT, LEGAL, NEXT, SCORE, TERMINAL, TRUE, Program
from gdl.rulesheet import Rulesheet
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import Term, rename, variable_depths, variables_of

QUERY_SECONDS = 60

# Ground terms stay in Prolog's spelling until someone needs to read them: see `Interpreter.to_kif`.
State = tuple[str, ...]  # sorted
ByRole = list[list[str]]


@dataclass(frozen=True)
class Description:
    terminal: bool
    legal: ByRole  # empty in a terminal state
    goals: ByRole  # empty in any other
    scores: ByRole


class Interpreter:
    def __init__(self, rules: Rulesheet, with_score: bool, every_relation: bool = False) -> None:
        self._origin = rules.origin
        self._names = Names(rules.spelling)
        self._roles = [self.from_kif(role) for role in rules.roles]
        clauses = flatten(rules.rules)
        program = Program(clauses, rules.has_percepts, [clause.head.relation for clause in clauses if every_relation])
        self._relations = set(program.relations)
        self._setup = _Translation(program, self._names).setup(with_score)
        self._process: PrologProcess | None = None
        self._lock = threading.Lock()

    def initial(self) -> State:
        return tuple(self._ask("show(init)").split())

    def describe(self, state: State) -> Description:
        scores, terminal, answers, _ = self._ask(f"describe({listed(state)})").split("\n")
        legal, goals = ("", answers) if terminal else (answers, "")
        return Description(bool(terminal), self._by_role(legal), self._by_role(goals), self._by_role(scores))

    def successor(self, state: State, moves: Sequence[str]) -> State:
        return tuple(self._ask(f"after({listed(state)},{self._joint(moves)},next)").split())

    def percepts(self, state: State, moves: Sequence[str]) -> ByRole:
        return self._by_role(self._ask(f"after({listed(state)},{self._joint(moves)},sees)"))

    def instances(self, state: State, moves: Sequence[str], atom: Term, most: int) -> list[str]:
        """Those that hold, as KIF, while these moves are made or none."""
        if (literal := Literal(atom)).relation not in self._relations:
            return []
        asked = f"{self._names.atom(literal)},{self._names.term(atom)},{most}"
        found = self._ask(f"instances({listed(state)},{self._joint(moves) if moves else '[]'},{asked})")
        return [*map(self.to_kif, found.split())]

    def to_kif(self, term: str) -> str:
        return self._names.to_kif(term)

    def from_kif(self, text: str) -> str:
        """The text must be a ground term."""
        return self._names.term(parse_term(text))

    def _joint(self, moves: Sequence[str]) -> str:
        return listed(f"{role}-{move}" for role, move in zip(self._roles, moves, strict=True))

    def _by_role(self, line: str) -> ByRole:
        answers: dict[str, list[str]] = {role: [] for role in self._roles}
        for answer in line.split():
            role, _, value = answer.partition("-")
            if role in answers:
                answers[role].append(value)
        return list(answers.values())

    def _ask(self, goal: str) -> str:
        """Prolog holds nothing but the rules, so after Ctrl-C or an error a new process carries on."""
        with self._lock:
            try:
                if self._process is None or not self._process.alive:
                    self._process = PrologProcess("interpreter")
                    self._process.ask(self._setup, QUERY_SECONDS)
                return self._process.ask(goal, QUERY_SECONDS)
            except PrologLimitError as error:
                raise PrologLimitError(f"{self._origin}: These rules are too costly to evaluate. {error}") from error


class _Translation:
    def __init__(self, program: Program, names: Names) -> None:
        self._program = program
        self._names = names
        recursive = [component for component in program.components if component.recursive]
        self._cycle_of = {relation: component.relations for component in recursive for relation in component.relations}
        # Tables end recursion, and keep a chain of `or` helpers from multiplying its duplicate answers.
        self._tabled = [relation for relation in program.relations if relation in self._cycle_of or is_helper(relation)]

    def setup(self, with_score: bool) -> str:
        """The goal that loads the rules."""
        clauses = [*map(self.clause, self._program.clauses), *self._interface(with_score), *self._stale_tables()]
        relations, tabled = (listed(map(self._indicator, some)) for some in (self._program.relations, self._tabled))
        return f"declare({relations},{tabled}), add({listed(clauses)})"

    def _indicator(self, relation: Relation) -> str:
        return f"{self._names.relation(relation)}/{relation[1]}"

    def clause(self, clause: Clause) -> str:
        """Atoms keep the author's order, which is tuned for a prover; the other literals wait for their variables."""
        # Prolog has no occurs check, and only a variable that the head repeats can come to contain itself.
        repeated = [variable for variable, uses in Counter(variables_of(clause.head.term)).items() if uses > 1]
        goals = [f"acyclic_term({self._names.term(variable)})" for variable in repeated]
        waiting, bound = [], frozenset[str]()
        cycle = self._cycle_of.get(clause.head.relation, frozenset())
        for literal in clause.body:
            if not literal.binds:
                waiting.append(literal)
            elif literal.relation in cycle:
                goals += self._recursive_call(literal, clause.head, bound)
            else:
                # One proof of a ground atom is enough. In a cycle, cutting into an unfinished table would lose answers.
                atom = self._names.atom(literal)
                goals.append(f"({atom} -> true)" if literal.variables <= bound else atom)
            bound |= bound_by([literal])
            goals += [self._check(check) for check in waiting if check.variables <= bound]
            waiting = [check for check in waiting if not check.variables <= bound]
        return rule(self._names.atom(clause.head), goals)

    def _recursive_call(self, literal: Literal, head: Literal, bound: frozenset[str]) -> list[str]:
        """A value from the caller is never passed on more deeply wrapped, but compared afterwards.

        Otherwise `(<= (p ?x) (p (f ?x)))` would ask about ever larger terms.
        """
        deepest = dict(sorted(variable_depths(head.term)))
        stand_ins = {
            variable: f"{variable} again"  # no written name has a space
            for variable, depth in variable_depths(literal.term)
            if variable not in bound and depth > deepest.get(variable, depth)
        }
        comparisons = [" = ".join(map(self._names.term, pair)) for pair in stand_ins.items()]
        return [self._names.atom(Literal(rename(literal.term, stand_ins))), *comparisons]

    def _check(self, literal: Literal) -> str:
        return self._names.test(literal) if literal.kind is Kind.TEST else f"\\+ {self._names.atom(literal)}"

    def _interface(self, with_score: bool) -> Iterator[str]:
        name = self._names.relation
        yield f"fact(F,{name(TRUE)}(F))"
        yield f"move(R,M,{name(DOES)}(R,M))"
        yield rule("output(terminal,yes)", [name(TERMINAL)])
        for relation in (INIT, NEXT):
            yield rule(f"output({relation[0]},F)", [f"{name(relation)}(F)"])
        for relation in (LEGAL, GOAL, *[SCORE] * with_score, *[SEES] * (SEES in self._program.outputs)):
            yield rule(f"output({relation[0]},R-X)", [f"{name(relation)}(R,X)"])

    def _stale_tables(self) -> Iterator[str]:
        for cause, source in (("state", TRUE), ("moves", DOES)):
            changing = self._program.depending_on([source])
            for relation in self._tabled:
                if relation in changing:
                    yield f"stale({cause},{call(self._names.relation(relation), '_' * relation[1])})"
