"""From rules with arithmetic to plain GDL that plays the same."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from gdl.arithmetic.adders import adder_network
from gdl.arithmetic.bounds import MAX_STEPS, Bounds, Numbers, TooCostlyError, UnboundedError
from gdl.arithmetic.counts import NamedCounts
from gdl.arithmetic.operators import MAX_DIGITS, USAGE, is_operator
from gdl.arithmetic.slices import Slices
from gdl.arithmetic.tables import table
from gdl.checks.program import ParsedRules
from gdl.evaluation.model import MAX_VALUES
from gdl.rulesheet import PLY_CAP
from gdl.syntax.literals import conditions_in
from gdl.syntax.matching import TooManyComparisonsError, signature_of
from gdl.syntax.problems import Problem, RulesError
from gdl.syntax.terms import FreshNames, Rule, Term, arguments_of, name_of, variables_of
from gdl.uses import declared_use


class Lowering:
    """`guards` are rules whose relations are to become tables of all the atoms that they can ever give. `sure_moves`
    are as for `Bounds`."""

    def __init__(self, program: ParsedRules, guards: Sequence[Rule] = (), sure_moves: Sequence[Term] = ()) -> None:
        self._program, self._sure_moves = program, sure_moves
        self._names = FreshNames((*program.rules, *guards))
        self._counts = NamedCounts(self._names)
        self._rules = [*map(self._counts.replaced_in, (*program.rules, *guards))]
        self._guards = {signature_of(rule.head): rule for rule in guards}
        self._defined: set[str] = set()
        self.warnings: list[Problem] = []

    def plain(self, some: Iterable[Rule]) -> tuple[Rule, ...]:
        """Some of the rules, and the tables that they need. Those of a later call add nothing to an earlier one's."""
        rules = [*map(self._counts.replaced_in, some)]
        atoms = list(self._atoms_in(literal for rule in rules for literal in rule.body))
        used = dict.fromkeys(name_of(atom) for atom in atoms if self._is_generated(atom))
        if not used:
            return tuple(rules)
        numbers = self._numbers(rules, used)
        names = {name: self._names.like(name) if name in self._defined else name for name in used}
        self._defined.update(used)
        rules += [rule for name, own in names.items() for rule in self._definition(name, own, numbers, rules)]
        return tuple(replace(rule, body=tuple(_renamed(part, names) for part in rule.body)) for rule in rules)

    def _atoms_in(self, literals: Iterable[Term]) -> Iterator[Term]:
        for atom, _ in conditions_in(literals):
            yield atom
            if count := self._counts.counts.get(name_of(atom)):
                yield from self._atoms_in(count.conditions)

    def _is_generated(self, atom: Term) -> bool:
        return is_operator(atom) or name_of(atom) in self._counts.counts or signature_of(atom) in self._guards

    def _definition(self, name: str, own: str, numbers: Numbers, rules: Sequence[Rule]) -> Iterable[Rule]:
        users = (rule for rule in rules if name in map(name_of, self._atoms_in(rule.body)))
        if name in USAGE:  # a rule that had facts at its place would seem to fire
            place = next(filter(declared_use, self._program.rules), next(users)).position
            atoms = [atom for atom in numbers.evaluation.operator_atoms if name_of(atom) == name]
            return table(name, own, atoms, place, self._names)
        place, groups = next(users).position, numbers.evaluation.items[name]
        if name not in self._counts.counts:
            return (Rule((own, *atom[1:]), (), place) for atom in numbers.guards if name_of(atom) == name)
        if groups and name in numbers.varying_counts:
            return adder_network(own, self._counts.counts[name], groups, place, self._names)
        return (Rule((own, *group, str(len(items))), (), place) for group, items in groups.items())

    def _numbers(self, rules: Sequence[Rule], used: Mapping[str, None]) -> Numbers:
        guards = {guard for guard in self._guards if guard[0] in used}
        try:
            return Bounds(
                Slices(self._rules, self._counts.counts, self._guards.keys()), set(rules), guards, self._sure_moves
            ).numbers()
        except UnboundedError as error:
            # The dialect with operations has no use for bounds, so its authors cannot be expected to write any.
            if self._program.source.syntax != "operations" or not error.numbers:
                raise RulesError([self._unbounded(error)]) from None
            self.warnings.append(self._unbounded(error, followed=True))
            return error.numbers
        except TooCostlyError as error:
            rule = error.rule
        except TooManyComparisonsError:
            rule = rules[0]
        message = (
            f"Working out which numbers can occur passes a limit here: {MAX_DIGITS} digits in a number, "
            f"{MAX_VALUES:,} results of one condition, or {MAX_STEPS:,} steps in all. "
            "Use fewer or smaller numbers, or give this rule fewer instances."
        )
        raise RulesError([self._program.error(message, rule)])

    def _unbounded(self, error: UnboundedError, followed: bool = False) -> Problem:
        variables = variables_of(error.atom)
        result = next((name for name in reversed(variables) if name in variables_of(error.rule.head)), variables[-1])
        bound = self._program.quote(("leq", "0", result) if error.falls else ("leq", result, "100"))
        grows = f"{self._program.quote(result)} can {'fall' if error.falls else 'grow'} without bound"
        advice = f"Bound it with a condition in this rule, such as {bound}."
        if not followed:
            message = f"The number {grows}, as far as the rules show, so no table can list its values. {advice}"
            return self._program.error(message, error.rule, error.atom)
        effect = "makes the game larger" if error.plies == PLY_CAP else f"is right only for {error.plies} plies"
        message = f"The number {grows}, as far as the rules show. The table of its values {effect}. {advice}"
        return self._program.warning(message, error.rule, error.atom)


def _renamed(literal: Term, names: Mapping[str, str]) -> Term:
    if name_of(literal) in ("not", "or"):
        return (literal[0], *(_renamed(part, names) for part in arguments_of(literal)))
    return (names[name_of(literal)], *arguments_of(literal)) if name_of(literal) in names else literal
