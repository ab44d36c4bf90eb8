"""A game in the dialect with operations, as classic GDL with arithmetic. Each rule keeps its place in the file."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from gdl.checks.program import ParsedRules
from gdl.operations.branches import Branch
from gdl.operations.calls import Call
from gdl.operations.conditions import Conditions
from gdl.operations.effects import Effects
from gdl.operations.library import is_built_in
from gdl.origins import Origins
from gdl.syntax.infix import OPERATION
from gdl.syntax.matching import signature_of
from gdl.syntax.parser import Parsed
from gdl.syntax.problems import MAX_PROBLEMS, Problem, RulesError
from gdl.syntax.terms import Position, Rule, Term, is_variable, name_of, variables_of
from gdl.uses import ARITHMETIC, annotation_names

CONTROL = ("control", 1)

_READ_BY_GGP = {("terminal", 0), ("score", 2), ("option", 2), ("option_value", 2), ("no_repeat", 1), ("use", 1)}


class Translation(NamedTuple):
    parsed: Parsed
    guards: tuple[Rule, ...]  # for the tables of the values that callers give
    sure_moves: tuple[Term, ...]  # one of these holds in every ply
    warnings: list[Problem]
    origins: Origins = Origins()


def translate(parsed: Parsed) -> Translation:
    """Only what play needs is translated. Raises `RulesError`."""
    if parsed.problems:
        raise RulesError(parsed.problems)
    program = ParsedRules(parsed.source, parsed.rules, parsed.spelling, parsed.unread)
    open_outputs: dict[Call, dict[tuple[str, ...], None]] = {}
    before = -1
    while (found := sum(map(len, open_outputs.values()))) > before:
        before, conditions = found, Conditions(program, open_outputs)
        sure_moves = _Game(conditions).translate()
    problems = sorted(conditions.problems, key=lambda problem: problem.severity)[:MAX_PROBLEMS]
    if any(problem.severity == "error" for problem in problems):
        raise RulesError(problems)
    unread = frozenset(name_of(rule.head) for rule in parsed.rules)  # a keyword is not missing if its rules all fail
    rules = sorted(conditions.rules, key=lambda rule: (rule.position, name_of(rule.head) != "role"))
    use = Rule(("use", ARITHMETIC), (), rules[0].position if rules else Position(1, 1))
    translated = replace(parsed, rules=(*dict.fromkeys(rules), use), unread=unread)
    return Translation(translated, tuple(conditions.guards), sure_moves, problems, conditions.names.origins)


class _Game:
    def __init__(self, conditions: Conditions) -> None:
        self._conditions, self._library = conditions, conditions.library
        self._role = conditions.names.of("?mover", "?mover")
        self._roles = list(dict.fromkeys(self._rules_for("role", 1)))

    def translate(self) -> tuple[Term, ...]:
        """Gives the atoms of which one holds in every ply."""
        conditions, library = self._conditions, self._library
        self._check_heads()
        self._check_layout()
        conditions.require(("role", 1))
        for rule in self._rules_for("init", 1):
            self._derive(rule.head, rule.body, rule)
        effects = Effects(conditions, waiting=len(self._roles) > 1)
        if (legal := self._rules_for("legal", 1)) and self._roles:
            self._moves(legal)
            effects.translate(self._roles[0])
        self._goals()
        annotations = annotation_names(conditions.program.uses)
        for relation, rules in list(library.definitions.items()):
            if relation[0] in annotations:
                conditions.rules += [rule for rule in rules if not rule.body]
                for rule in (rule for rule in rules if rule.body):
                    self._derive(rule.head, rule.body, rule)
            elif relation in _READ_BY_GGP and not library.is_modal(relation):
                conditions.require(relation)
        if ("terminal", 0) in library.in_state - library.definitions.keys() and legal:
            conditions.emit("terminal", Branch(legal[0], (("true", "terminal"),)))
        conditions.finish()
        return effects.sure_moves()

    def _rules_for(self, name: str, arity: int) -> list[Rule]:
        return self._library.definitions.get((name, arity), [])

    def _check_heads(self) -> None:
        report, legal = self._conditions.report, self._rules_for("legal", 1)
        for rule in self._conditions.program.rules:
            relation = signature_of(rule.head)
            if is_built_in(relation):
                report("warning", f"'{relation[0]}' is built in, so this is ignored. Give it another name.", rule)
            elif relation == ("legal", 2) and not legal:
                message = "This file has operations, and legal(Role,Move) belongs to classic GDL. Write legal(Move)."
                report("error", message, rule)
            elif relation == ("role", 1) and (rule.body or is_variable(rule.head[1])):
                report("error", "List the roles as facts, such as role(white).", rule)
        known = CONTROL in self._library.definitions or CONTROL in self._library.in_state
        if len(self._roles) > 1 and legal and not known:
            first = self._conditions.program.quote(("init", ("control", self._roles[0].head[1])))
            report("error", f"Nothing says which role is to move. Add a fact such as {first}.", self._roles[0])

    def _check_layout(self) -> None:
        """A rule ends where an `&` is missing, and what follows is then read as a fact that holds for all values."""
        for rule, fact in pairwise(self._conditions.program.rules):
            continues = (rule.body or name_of(rule.head) == OPERATION) and fact.position.column > rule.position.column
            if continues and not fact.body and name_of(fact.head) != OPERATION and variables_of(fact.head):
                message = "This is read as a fact of its own. If it belongs to the rule before, put '&' before it."
                self._conditions.report("warning", message, fact)

    def _derive(self, head: Term, body: tuple[Term, ...], rule: Rule, *further: Term) -> list[Branch]:
        """Add rules for a head that has no caller to give it values. `further` conditions are in classic GDL."""
        branches = self._conditions.through(("and", *body), Branch(rule))
        for branch in branches:
            if unknown := branch.unknown_in(own := branch.current(head)):
                variable = self._conditions.program.quote(unknown[0])
                message = f"Nothing gives {variable} a value. Add a condition that lists its values."
                self._conditions.report("error", message, rule, rule.head, unknown[0])
            self._conditions.emit(own, replace(branch, body=(*branch.body, *map(branch.current, further))))
        return branches

    def _moves(self, legal: list[Rule]) -> None:
        """A role that is alone is always in control."""
        for rule in legal:
            named = [literal[1] for literal in rule.body if signature_of(literal) == CONTROL]
            role = self._roles[0].head[1] if len(self._roles) == 1 else named[0] if named else self._role
            self._derive(("legal", role, rule.head[1]), (("control", role),) * (role == self._role) + rule.body, rule)
        if len(self._roles) > 1:
            waits = (("role", self._role), ("not", ("control", self._role)))
            with self._conditions.implying("A role that is not in control plays noop."):
                self._derive(("legal", self._role, "noop"), waits, self._roles[0])

    def _goals(self) -> None:
        """The first rule to give a role a goal decides. `(goal_before 3 ?role)` says that one of the first 3 does."""
        before, emit = self._conditions.names.of("goal_before", "goal_before"), self._conditions.emit
        rules = list(self._rules_for("goal", 2))
        if ("goal", 2) in self._library.in_state and not rules:
            rules = [replace(one, head=("goal", "?r", "?n"), body=(("goal", "?r", "?n"),)) for one in self._roles[:1]]
        for number, rule in enumerate(rules):
            role = rule.head[1]
            body = (("role", role),) * is_variable(role) + rule.body
            undecided = [("not", (before, str(number), role))] * bool(number)
            for branch in self._derive(rule.head, body, rule, *undecided):
                emit((before, str(number + 1), branch.current(role)), branch)
            if number:
                with self._conditions.implying("The first rule to give a role a goal decides."):
                    emit((before, str(number + 1), "?role"), Branch(rule, ((before, str(number), "?role"),)))
        for rule in self._roles[:1]:
            undecided = [("not", (before, str(len(rules)), "?role"))] * bool(rules)
            with self._conditions.implying("A role that no rule gives a goal has 0."):
                emit(("goal", "?role", "0"), Branch(rule, (("role", "?role"), *undecided)))
            earlier = Rule((before, "?rules", "?role"), (("goal", "?role", "?earlier"),), rule.position)
            self._conditions.names.origins.formulas[before] = earlier
