"""What an unsafe rule was probably meant to be."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from gdl.checks.kinds import Kinds, places_in
from gdl.checks.program import ParsedRules
from gdl.checks.slips import slip_for
from gdl.graphs import behind
from gdl.syntax.matching import signature_of
from gdl.syntax.terms import Rule, Term, compound, name_of, rename, variables_of

_LONGEST_SHOWN = 600
_ROLE_PLACES = {(("role", 1), 0), *(((name, 2), 0) for name in ("legal", "does", "goal", "sees", "score", "input"))}


class Repairs:
    def __init__(self, program: ParsedRules) -> None:
        self._program = program

    def of(self, rule: Rule, unsafe: Sequence[str], bound: Sequence[str]) -> str:
        """A sentence, with a leading space, that shows the rule with every unsafe variable bound."""
        if len(self._program.show(rule)) > _LONGEST_SHOWN:
            return " Add a condition that lists its values."
        helpers, unlisted = [], list[str]()
        for variable in reversed(unsafe):
            if not _stands_in(variable, rule):
                continue
            if meant := slip_for(variable, bound):
                renamed = rename((rule.head, *rule.body), {variable: meant})
                rule = replace(rule, head=renamed[0], body=tuple(renamed[1:]))
            elif negation := _only_negation_with(variable, rule):
                helpers.append(helper := _any_such(negation[1], unsafe, rule))
                rule = replace(rule, body=tuple(("not", helper.head) if one == negation else one for one in rule.body))
            else:
                if not (listing := self._listing(variable, rule)):
                    unlisted.insert(0, listing := f"{variable[1:]}_value")
                rule = replace(rule, body=((listing, variable), *rule.body))
        facts = f", and list the values as facts of {' and '.join(map(self._program.quote, unlisted))}" * bool(unlisted)
        return f" Perhaps write {' '.join(map(self._program.show, [rule, *helpers]))}{facts}."

    def _listing(self, variable: str, rule: Rule) -> str | None:
        """The relation of one argument that has most of the values that can stand where the variable does."""
        own = [place for term, place in places_in(rule) if term == variable]
        if _ROLE_PLACES.intersection(own):
            return "role"
        kind, values = self._kinds.places_like(own), set(self._kinds.terms_like(own))
        tables = {name: ((name, 1), 0) for name in self._tables if name != name_of(rule.head)}
        terms = self._kinds.terms
        shares = {name: (len(values & terms[at].keys()) + (at in kind), -len(terms[at])) for name, at in tables.items()}
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best and shares[best][0] else None

    @cached_property
    def _tables(self) -> list[str]:
        """The relations of one argument that are the same in every state."""
        program = self._program
        readers = defaultdict(list)
        for rule, (atom, _) in program.conditions:
            readers[signature_of(atom)].append(signature_of(rule.head))
        varying = behind([("true", 1), ("does", 2), ("init", 1), ("next", 1), ("base", 1)], readers)
        return [name for name, arity in program.definitions if arity == 1 and (name, arity) not in varying]

    @cached_property
    def _kinds(self) -> Kinds:
        return Kinds(self._program.rules, alike=_ROLE_PLACES)


def _stands_in(variable: str, rule: Rule) -> int:
    return variables_of(rule.as_term()).count(variable)


def _only_negation_with(variable: str, rule: Rule) -> Term | None:
    """`(not (p ?x))`, where ?x stands nowhere else, was meant to say that there is no such ?x."""
    negations = [one for one in rule.body if name_of(one) == "not" and variable in variables_of(one)]
    alone = negations and variables_of(negations[0]).count(variable) == _stands_in(variable, rule)
    return negations[0] if alone and name_of(negations[0][1]) not in ("distinct", "not", "or") else None


def _any_such(atom: Term, unsafe: Sequence[str], rule: Rule) -> Rule:
    inside = variables_of(atom)
    kept = dict.fromkeys(name for name in inside if name not in unsafe or inside.count(name) < _stands_in(name, rule))
    name = name_of(atom[1] if name_of(atom) == "true" else atom).removeprefix("?")
    return replace(rule, head=compound(f"any_{name}", *kept), body=(atom,))
