"""An explanation as rows of text: each condition with its verdict, and under it the rules that decide it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from gdl.explaining.proofs import Miss, Proof, Prover
from gdl.explaining.solver import Solver
from gdl.explaining.wording import worded
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.terms import Rule, Term, arguments_of, name_of, rename, variables_of

MOST_RULES = 40  # those nearest to the goal are shown
MOST_MISSES = 3  # for a condition; the goal itself has up to MOST_RULES
MOST_RECURSION = 4  # steps
MOST_LISTED = 4  # instances, in a remark

_TRUE, _DOES = ("true", 1), ("does", 2)
_TESTS = ("between", "less", "leq")  # the operators that have no one result
_MARKS = {"holds": "yes ", "fails": "no  ", "untried": "?   "}

Kind = Literal["holds", "fails", "untried", "rule", "remark"]


@dataclass(frozen=True)
class Row:
    depth: int
    kind: Kind
    text: str
    remark: str = ""
    line: int | None = None  # of the rule that it names
    goal: str | None = None  # to ask about its condition

    def __str__(self) -> str:
        text = f"line {self.line}: {self.text}" if self.kind == "rule" else _MARKS.get(self.kind, "") + self.text
        return "    " * self.depth + text + (f"  ; {self.remark}" if self.remark else "")


@dataclass(frozen=True)
class Explanation:
    """Why a goal holds, or why not. Print it to read it."""

    goal: str
    holds: bool
    verdict: str = field(repr=False)
    rows: tuple[Row, ...] = field(repr=False)

    @property
    def lines(self) -> tuple[int, ...]:
        """Of the rules that it names, in the order in which it names them."""
        return tuple(dict.fromkeys(row.line for row in self.rows if row.line))

    def __str__(self) -> str:
        return "\n".join([self.verdict, *map(str, self.rows)])


def explain(solver: Solver, goal: Term, answers: Sequence[Term]) -> Explanation:
    """`answers` are the goal's instances that hold. The first is explained, if there is any."""
    explainer = _Explainer(solver)
    step = explainer.grown(_Step(answers[0] if answers else goal, bool(answers)))
    verdict = f"{explainer.spell(step.literal)} {'holds' if answers else 'does not hold'}"
    if len(answers) > 1:
        verdict += f", as one of {len(answers):,} answers"
    verdict += f": {step.remark}." if step.remark else "."
    return Explanation(solver.rules.spell(goal), bool(answers), verdict, tuple(explainer.rows_under(step, 0)))


def explain_rule(solver: Solver, rule: Rule, unmet: bool = False) -> tuple[Row, ...]:
    """The conditions of a test, with values for which they come nearest to holding; or only those that fail."""
    explainer = _Explainer(solver)
    trials = explainer.prover.miss(rule, {}).trials
    steps = [_Step(*trial, (signature_of(rule.head),)) for trial in trials if not unmet or trial.holds is False]
    return tuple(row for step in steps for row in explainer.rows_of(explainer.grown(step), 0))


@dataclass
class _Step:
    literal: Term
    holds: bool | None
    above: tuple[Signature, ...] = ()  # the relations on the way here from the goal
    remark: str = ""
    line: int | None = None  # of a rule that is only mentioned
    one_of_several: bool = False  # sets of values with which it fails
    parts: list[_Step] = field(default_factory=list)  # the branches of an `or`
    rules: list[tuple[Proof | Miss, list[_Step]]] = field(default_factory=list)
    left_out: int = 0  # further rules


class _Explainer:
    def __init__(self, solver: Solver) -> None:
        self.prover, self._solver = Prover(solver), solver
        self._explained: set[Term] = set()
        self._room = MOST_RULES

    def spell(self, term: Term) -> str:
        return worded(term, self._solver.rules)

    def grown(self, root: _Step) -> _Step:
        pending = deque([root])
        while pending:
            step = pending.popleft()
            pending += self._grow(step, step.literal, bool(step.holds))
        return root

    def rows_of(self, step: _Step, depth: int) -> Iterator[Row]:
        kind: Kind = "untried" if step.holds is None else "holds" if step.holds else "fails"
        remarks = filter(None, [step.remark, "no other values do better" * step.one_of_several])
        yield Row(
            depth, kind, self.spell(step.literal), "; ".join(remarks), step.line, self._solver.rules.spell(step.literal)
        )
        yield from self.rows_under(step, depth + 1)

    def rows_under(self, step: _Step, depth: int) -> Iterator[Row]:
        for part in step.parts:
            yield from self.rows_of(part, depth)
        for use, conditions in step.rules:
            yield from self._heading(use, depth)
            for condition in conditions:
                if name_of(condition.literal) not in self._solver.rules.origins.guards:
                    yield from self.rows_of(condition, depth)
        if step.left_out:
            yield Row(depth, "remark", f"Other rules that fail, and come no nearer: {step.left_out:,}")

    def _heading(self, use: Proof | Miss, depth: int) -> Iterator[Row]:
        rule, rules = use.rule, self._solver.rules
        if rule in rules.origins.implied:
            yield Row(depth, "remark", rules.origins.implied[rule])
            return
        yield Row(depth, "rule", rules.text_of(rule), line=rule.position.line)
        if values := [f"{self.spell(name)} = {self.spell(value)}" for name, value in use.bindings.items()]:
            yield Row(depth, "remark", f"with {', '.join(values)}")

    def _grow(self, step: _Step, literal: Term, holds: bool) -> list[_Step]:
        """Says what decides the step's literal, or a part of it, and returns the steps that are worth following."""
        name, parts, solver = name_of(literal), arguments_of(literal), self._solver
        if name == "not":
            if holds and step.above:
                return []
            following = self._grow(step, inner := self._instance(parts[0]), not holds)
            if (step.rules and not step.remark) or inner != parts[0]:
                step.remark = f"{self.spell(inner)} {'does not hold' if holds else 'holds'}"
            return following
        if name == "or":
            deciding = [self._instance(next(filter(solver.holds, parts)))] if holds else parts
            step.parts = [_Step(part, holds, step.above) for part in deciding]
            return step.parts
        if solver.is_count(literal):
            counted = [" ".join(map(self.spell, way)) for way in solver.counted(literal)]
            step.remark = f"the count is {len(counted):,}" + f", for {_listed(counted, ', ')}" * bool(counted)
        elif solver.is_operator(literal):
            wrong_result = not (holds or name in _TESTS or variables_of(literal[:-1]))
            results = solver.answers(_with_any_last_argument(literal)) if wrong_result else []
            step.remark = f"the result is {results[0][-1]}" if results else ""
        elif name == "does":
            moves = solver.answers(("does", parts[0], "?move"))
            step.remark = "" if holds else f"here {self._listed(moves)}" if moves else "no such move is being made"
        elif name == "true" and holds:
            step.remark = "" if step.above else "it is a fact of the state"
        elif name == "true":
            near = solver.answers(("true", _with_any_last_argument(parts[0]))) if len(parts[0]) > 1 else []
            step.remark = f"the state has {self._listed([fact[1] for fact in near])}" if near else ""
        elif literal in solver.repeating:
            step.remark = "the move would bring back an earlier position"
            step.rules = [(Proof(rule, {}, ()), []) for rule in solver.definitions["no_repeat", 1]]
        elif name != "distinct" and name not in solver.rules.origins.guards:
            return self._follow_rules(step, literal, holds)
        return []

    def _follow_rules(self, step: _Step, atom: Term, holds: bool) -> list[_Step]:
        above = (*step.above, signature_of(atom))
        if holds and step.above and self._is_static(atom):
            proof = self.prover.prove(atom)
            if proof and proof.rule not in self._solver.rules.origins.implied:
                step.line, step.remark = proof.rule.position.line, f"line {proof.rule.position.line}"
        elif atom in self._explained:
            step.remark = "as explained elsewhere"
        elif self._room <= 0 or above.count(above[-1]) > MOST_RECURSION:
            step.remark = "ask about this to go on"
        else:
            self._explained.add(atom)
            following = self._add_proof(step, atom, above) if holds else self._add_misses(step, atom, above)
            self._room -= len(step.rules)
            return following
        return []

    def _add_proof(self, step: _Step, atom: Term, above: tuple[Signature, ...]) -> list[_Step]:
        if not (proof := self.prover.prove(atom)):
            return []
        conditions = [_Step(("not", one) if negated else one, True, above) for one, negated in proof.conditions]
        step.rules = [(proof, conditions)]
        return conditions

    def _add_misses(self, step: _Step, atom: Term, above: tuple[Signature, ...]) -> list[_Step]:
        misses = self.prover.misses(atom)
        shown = misses[: MOST_MISSES if step.above else MOST_RULES]
        step.rules = [(miss, [_Step(*trial, above) for trial in miss.trials]) for miss in shown]
        step.left_out = len(misses) - len(shown)
        if not misses:
            near = self._solver.answers(_with_any_last_argument(atom)) if len(arguments_of(atom)) > 1 else []
            step.remark = "no fact or rule gives it" + f", only {self._listed(near)}" * bool(near)
        following = []  # a table that lacks one of many entries needs no more explaining
        for miss, (_, conditions) in zip(shown, step.rules, strict=True):
            for first in [one for one in conditions if not one.holds][:1]:
                first.one_of_several = miss.others
                following += [first] * (not (miss.others and self._is_static(first.literal)))
        return following

    def _is_static(self, literal: Term) -> bool:
        return not (self.prover.reads(literal, _TRUE) or self.prover.reads(literal, _DOES))

    def _instance(self, literal: Term) -> Term:
        """One that holds, if any does."""
        return rename(literal, next(self._solver.solutions([literal]), {}))

    def _listed(self, terms: Sequence[Term]) -> str:
        return _listed([*map(self.spell, terms)], " ")


def _listed(texts: Sequence[str], gap: str) -> str:
    return gap.join(texts[:MOST_LISTED]) + f" and {len(texts) - MOST_LISTED:,} more" * (len(texts) > MOST_LISTED)


def _with_any_last_argument(term: Term) -> Term:
    return term if isinstance(term, str) else (*term[:-1], "?any value")
