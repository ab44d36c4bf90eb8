"""Reading what a user asks about: one condition, as it would stand in the body of a rule."""

from gdl.arithmetic import operators
from gdl.checks.shapes import USAGE
from gdl.errors import GGPError, did_you_mean
from gdl.explaining.solver import Solver
from gdl.syntax.literals import conditions_in
from gdl.syntax.matching import signature_of
from gdl.syntax.parser import parse_term
from gdl.syntax.problems import quote
from gdl.syntax.terms import Term, arguments_of, compound, is_variable, name_of, to_kif
from gdl.uses import ARITHMETIC

_GIVEN = {("true", 1), ("does", 2), ("distinct", 2), ("not", 1), ("init", 1), ("next", 1)}


def read_goal(text: str, solver: Solver) -> tuple[Term, Term]:
    """As it was asked, and as the rules have it. A fact of the state may be named without its `true`."""
    if not isinstance(text, str):
        raise GGPError(f"A goal is KIF text, such as '(legal ?role ?move)', unlike {text!r}.")
    return (asked := parse_term(text)), _Reader(solver).checked(asked)


class _Reader:
    def __init__(self, solver: Solver) -> None:
        self._solver, rules = solver, solver.rules.written
        arithmetic = ARITHMETIC in solver.rules.uses
        atoms = [atom for rule in rules for atom, _ in conditions_in([rule.head, *rule.body], counts=arithmetic)]
        self._relations = _GIVEN | set(map(signature_of, [*atoms, *(operators.USAGE.values() if arithmetic else ())]))
        self._facts = {signature_of(atom[1]) for atom in atoms if name_of(atom) in ("init", "next", "true")}
        written = solver.rules.origins.names
        self._renamed = {(written.get(new, new), arity): new for new, arity in reversed(solver.definitions)}
        self._moves = {name_of(atom[-1]) for atom in atoms if name_of(atom) in ("legal", "does")}

    def checked(self, literal: Term) -> Term:
        (name, arity), parts = signature_of(literal), arguments_of(literal)
        if is_variable(literal):
            raise GGPError(f"{quote(literal)} is only a variable. Ask about a relation, as in (true {literal}).")
        if (name == "or" and parts) or (name, arity) == ("not", 1):
            return (name, *map(self.checked, parts))
        if self._solver.is_count(literal) and arity >= 2:
            return (name, parts[0], *map(self.checked, parts[1:]))
        if (name, arity) not in self._solver.definitions and (name, arity) in self._renamed:
            return compound(self._renamed[name, arity], *parts)
        if (name, arity) in self._relations:
            return literal
        if (name, arity) in self._facts:
            return ("true", literal)
        if name in self._moves:
            raise GGPError(f"{quote(literal)} is a move. Ask about {quote(('legal', '?role', literal))}.")
        known = sorted(one for one in self._relations | self._facts if not is_variable(one[0]))
        if arities := [number for other, number in known if other == name]:
            takes = f"{' or '.join(map(str, arities))} argument{'s' * (arities != [1])}"
            advice = f"Write {to_kif(USAGE[name])}." if name in USAGE else "Check the parentheses."
            raise GGPError(f"{quote(name)} takes {takes}, but has {arity} in {quote(literal)}. {advice}")
        suggestion = did_you_mean(name[:100], dict(known))
        raise GGPError(f"The rules of {self._solver.rules.label} have no relation {quote(name)}.{suggestion}")
