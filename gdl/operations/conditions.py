"""From conditions that are read top-down, from left to right, to rules that mean the same in any order.

A *modal* relation, whose answers depend on which arguments its caller gives, becomes one relation for each way in
which it is called. The other relations stay as they are.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from gdl.arithmetic.operators import is_operator, number_of
from gdl.checks.program import ParsedRules
from gdl.operations.branches import Branch
from gdl.operations.calls import Call
from gdl.operations.library import COUNT_OF_ALL, IN_STATE, Library, any_atom_of, is_built_in
from gdl.operations.names import Names, complaint_about
from gdl.syntax.infix import TRANSITION
from gdl.syntax.literals import COUNT, MAX_ALTERNATIVES, conditions_in
from gdl.syntax.matching import Signature, signature_of, unifier
from gdl.syntax.problems import Problem, RulesError, Severity
from gdl.syntax.terms import FreshNames, Rule, Term, arguments_of, compound, is_variable, name_of, rename, variables_of

MAX_CALLS = 50  # ways to ask one relation
MAX_STEPS = 1_000_000

_LEFT_OPEN = "any"  # stands for an argument that a rule gives no value


class Conditions:
    """`open_outputs` has, for each call, the sets of outputs that some rule leaves without values. Translating finds
    more of them, and must then be repeated, as each gives the callers another branch."""

    def __init__(self, program: ParsedRules, open_outputs: dict[Call, dict[tuple[str, ...], None]]) -> None:
        self.program, self.library, self.names = program, Library(program.rules), Names(program.rules)
        self.rules: list[Rule] = []
        self.guards: list[Rule] = []  # the rules that say which values callers can give
        self.problems: dict[Problem, None] = {}
        self._open_outputs = open_outputs
        self._calls: dict[Signature, set[Call]] = defaultdict(set)
        self._pending: list[Call] = []
        self._steps = 0

    def emit(self, head: Term, branch: Branch) -> None:
        """The head's variables must be known. A rule that would calculate with something but numbers is left out."""
        branch = branch.guarding(head)
        atoms = [atom for atom, _ in conditions_in(branch.body) if is_operator(atom) or name_of(atom) == COUNT]
        operands = (part for atom in atoms for part in atom[1 : 2 if name_of(atom) == COUNT else None])
        if all(is_variable(part) or number_of(part) is not None for part in operands):
            self.rules.append(Rule(head, branch.body, branch.rule.position))

    @contextmanager
    def implying(self, sentence: str) -> Iterator[None]:
        """The rules that are emitted meanwhile are the dialect's own, and explanations give this sentence for them."""
        first = len(self.rules)
        yield
        self.names.origins.implied.update(dict.fromkeys(self.rules[first:], sentence))

    def report(self, severity: Severity, message: str, rule: Rule, *place: Term) -> None:
        self.problems[self.program.problem(severity, message, rule, *place)] = None

    def require(self, relation: Signature) -> None:
        """Have it translated as it is asked for all its answers."""
        self._note(Call.of(any_atom_of(relation), set())[0])

    def finish(self) -> None:
        """Translate the relations that have been asked for, and those that they ask for."""
        for call in self._pending:
            for rule in self.library.definitions.get(signature_of(call.pattern), ()):
                self._define(call, rule)

    def through(self, formula: Term, branch: Branch) -> list[Branch]:
        """The ways in which a formula of the branch's rule can hold."""
        name, parts = name_of(formula), arguments_of(formula)
        self._steps += 1 + len(branch.body) // 50
        if name == "and":
            branches = [branch]
            for part in parts:
                branches = [after for before in branches for after in self.through(part, before)]
                self._require_few(branches, branch.rule)
            return branches
        if name == "or":
            return _merged([after for part in parts for after in self.through(part, branch)], branch)
        if is_variable(formula) or name == TRANSITION:
            message = "A condition must start with a name in lower case, and may not have '==>' in it."
            self.report("error", message, branch.rule, formula)
            return []
        if name == "not" and len(parts) == 1:
            return self._negation(parts[0], branch)
        if is_built_in(signature_of(formula)):
            return self._built_in(formula, branch)
        return list(self._ask(formula, branch))

    def _require_few(self, branches: list[Branch], rule: Rule) -> None:
        if len(branches) > MAX_ALTERNATIVES or self._steps > MAX_STEPS:
            limit = f"{MAX_ALTERNATIVES:,} alternatives for a rule, or {MAX_STEPS:,} conditions for a file"
            message = f"Multiplied out, the '|'s pass the limit of {limit}. Move each '|' into a relation of its own."
            raise RulesError([self.program.error(message, rule)])

    def _ask(self, written: Term, branch: Branch) -> Iterator[Branch]:
        atom, relation, library = branch.current(written), signature_of(written), self.library
        if relation[0] == IN_STATE:
            yield branch.binding(("true", atom[1]))
        elif relation in library.in_state and relation not in library.definitions:
            yield branch.binding(("true", atom))
        elif not library.is_modal(relation):
            if relation not in library.definitions:
                self.report(*complaint_about(relation, self.program, library), branch.rule, written)
            self.require(relation)
            yield branch.binding(compound(self.names.of_relation(relation), *arguments_of(atom)))
        else:
            call, values = Call.of(atom, branch.known)
            if len(self._calls[relation]) > MAX_CALLS:
                message = (
                    f"{self.program.quote(relation[0])} is asked in over {MAX_CALLS} ways, as its terms keep growing."
                )
                raise RulesError([self.program.error(message, branch.rule, written)])
            self._note(call)
            for guard in self._guards_of(call, values):
                body = branch.guarding(guard).body if variables_of(guard) else ()
                self.guards.append(Rule(guard, body, branch.rule.position))
            for left_open in dict.fromkeys([(), *self._open_outputs.get(call, ())]):
                yield branch.binding(self._answer(call, values, left_open))

    def _note(self, call: Call) -> None:
        if call not in (calls := self._calls[signature_of(call.pattern)]):
            calls.add(call)
            self._pending.append(call)

    def _guards_of(self, call: Call, values: dict[str, Term]) -> list[Term]:
        """A recursion may end only because of how its inputs go together. Elsewhere, a table for each is smaller."""
        together = call.inputs and signature_of(call.pattern) in self.library.recursive
        groups = [call.inputs] if together else [[name] for name in call.inputs]
        stem = f"{name_of(call.pattern)}_given"
        guards = [(self.names.of((call, *group), stem), *map(values.__getitem__, group)) for group in groups]
        self.names.origins.guards.update(map(name_of, guards))
        return list(guards)

    def _answer(self, call: Call, values: dict[str, Term], left_open: tuple[str, ...]) -> Term:
        relation = signature_of(call.pattern)
        name = self.names.of_relation(relation, (call, left_open) if self.library.is_modal(relation) else None)
        return compound(name, *arguments_of(rename(call.pattern, values | dict.fromkeys(left_open, _LEFT_OPEN))))

    def _define(self, call: Call, rule: Rule) -> None:
        fresh = FreshNames([rule])
        values: dict[str, Term] = {name: fresh.like(name) for name in (*call.inputs, *call.outputs)}
        if (bindings := unifier(rename(call.pattern, values), rule.head)) is None:
            return
        start = Branch(rule, guards=tuple(self._guards_of(call, values))).unifying(bindings)
        if start.guards and signature_of(call.pattern) in self.library.recursive:
            start = start.binding(start.guards[0])
        for branch in self.through(("and", *rule.body), start):
            found = {name: branch.current(value) for name, value in values.items()}
            left_open = tuple(name for name in call.outputs if branch.unknown_in(found[name]))
            if not all(is_variable(found[name]) for name in left_open) or _repeats(map(found.get, left_open)):
                message = (
                    "Asked as it is, this rule gives an answer with a variable in it. Add a condition that binds it."
                )
                self.report("error", message, rule, rule.head)
            if left_open:
                self._open_outputs.setdefault(call, {})[left_open] = None
            self.emit(self._answer(call, found, left_open), branch)

    def _negation(self, written: Term, branch: Branch) -> list[Branch]:
        """A variable that has no value yet means that there is none."""
        formula = branch.current(written)
        branch = branch.guarding(formula)
        if signature_of(formula) == ("same", 2) and not branch.unknown_in(formula):
            return [branch.then(("distinct", *arguments_of(formula)))]
        if branch.unknown_in(formula) or not _is_one_literal(formula):
            written = self._helper(f"any_{_subject(formula)}", formula, branch, ())
        return [branch.then(("not", way.body[-1])) for way in self.through(written, branch)] or [branch]

    def _helper(self, stem: str, formula: Term, branch: Branch, results: Iterable[str]) -> Term:
        """The atom of a new relation that holds where the formula does, for its known variables and these results."""
        known = [name for name in dict.fromkeys(variables_of(formula)) if name in branch.known]
        key: Hashable = (formula, *known, "giving", *results)
        atom = compound(self.names.of(key, stem), *known, *results)
        self.names.origins.formulas[name_of(atom)] = rule = Rule(atom, (formula,), branch.rule.position)
        self.library.define(rule)
        return atom

    def _built_in(self, written: Term, branch: Branch) -> list[Branch]:
        atom = branch.current(written)
        name, parts = name_of(atom), arguments_of(atom)
        if name in ("true", "false"):
            return [branch] * (name == "true")
        if name == "same":
            bindings = unifier(*parts)
            return [] if bindings is None else [branch.unifying(bindings)]
        if signature_of(atom) == COUNT_OF_ALL:
            return self._count(atom, branch)
        inputs = parts if name in ("distinct", "leq") else parts[:-1]
        if unknown := [part for part in inputs if is_variable(part) and part not in branch.known]:
            message = (
                f"{self.program.quote(unknown[0])} has no value yet, so this condition is false. Conditions are read "
                "from left to right: move it after one that gives the value."
            )
            self.report("warning", message, branch.rule, written)
            return []
        if name == "distinct":
            return self._negation(("same", *arguments_of(written)), branch)
        for part in arguments_of(written):
            if not is_variable(part) and number_of(part) is None:
                message = f"'{name}' needs a variable or a whole number here, and not {self.program.quote(part)}."
                self.report("error", message, branch.rule, written, part)
        branch, (first, *others) = branch.guarding(("inputs", *inputs)), parts
        while len(others) > 2:  # a sum of several is made two at a time
            partial = self.names.new_variable("?part")
            branch, first = branch.binding((name, first, others.pop(0), partial)), partial
        return [branch.binding((name, first, *others))]

    def _count(self, atom: Term, branch: Branch) -> list[Branch]:
        template, formula, result = arguments_of(atom)
        branch = branch.guarding(formula)
        unknown = branch.unknown_in(formula)
        counted = [name for name in unknown if name in variables_of(template)]
        if counted != unknown or not _is_one_literal(formula) or is_built_in(signature_of(formula)):
            formula = self._helper(f"counted_{_subject(formula)}", formula, branch, counted)
        ways = self.through(formula, branch)
        if len(ways) != 1:
            self.report("error", "This counts answers that have variables in them. Bind each one.", branch.rule, atom)
            return []
        own = {name: self.names.new_variable(name) for name in counted}  # the rule may go on to use their names
        return [branch.then((COUNT, result, rename(ways[0].body[-1], own)), variables_of(result))]


def _merged(branches: list[Branch], start: Branch) -> list[Branch]:
    """As one branch with an `or`, if each adds one literal and they bind the same variables."""
    alike = all(replace(one, body=one.body[:-1]) == replace(branches[0], body=start.body) for one in branches)
    if len(branches) < 2 or not alike or any(len(one.body) != len(start.body) + 1 for one in branches):
        return branches
    return [replace(branches[0], body=(*start.body, ("or", *(one.body[-1] for one in branches))))]


def _is_one_literal(formula: Term) -> bool:
    relation = signature_of(formula)
    if is_built_in(relation):
        return relation in (("distinct", 2), ("leq", 2), ("minus", 3), ("plus", 3), ("times", 3))
    return relation[0] not in ("and", "or", "not")


def _subject(formula: Term) -> str:
    return name_of(formula).lstrip("?") if name_of(formula) not in ("and", "or", "not", TRANSITION) else "case"


def _repeats(terms: Iterable[Term | None]) -> bool:
    return len(listed := list(terms)) != len(set(listed))
