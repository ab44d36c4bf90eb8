"""Names for the relations of the translation, and what to say of a name that the file does not define."""

from collections.abc import Hashable, Sequence

from gdl.arithmetic.operators import USAGE
from gdl.checks.program import ParsedRules
from gdl.operations.library import Library
from gdl.origins import Origins
from gdl.syntax.literals import COUNT
from gdl.syntax.matching import Signature
from gdl.syntax.problems import Severity
from gdl.syntax.terms import FreshNames, Rule

# These are ordinary names in the dialect, or have another number of arguments there.
_RESERVED = {"init", "true", "next", "legal", "does", "goal", "sees", "base", "input", "role", "terminal"}
_RESERVED |= {"distinct", "not", "and", "or", COUNT, *USAGE}
_SHARED = {("role", 1), ("terminal", 0)}
_CLASSIC = {("true", 1), ("does", 2), ("legal", 2)}

_SUPPORTED = "distinct(A,B), same(A,B), leq(A,B), plus(A,B,...,S), minus(A,B,D), times(A,B,P) and countofall(T,C,N)"
_OTHER_BUILT_INS = """
    abs append avgofall ceil choose concatenate delistify evaluate exp floor if length listify log map matches max
    maximum mean median member min minimum mod mutex pow quotient random range remainder reverse round setofall sqrt
    stringappend stringjoin stringmin submatches sum sumofall symleq symless variance
    countofall distinct leq minus plus same times
"""


class Names:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.origins = Origins()
        self._fresh = FreshNames(rules)
        self._names: dict[Hashable, str] = {}
        self._claimed: set[Signature] = set()

    def of(self, key: Hashable, stem: str) -> str:
        if key not in self._names:
            self._names[key] = self._fresh.like(stem)
        return self._names[key]

    def of_relation(self, relation: Signature, version: Hashable = None) -> str:
        """Its first version keeps its name, unless classic GDL has another use for that."""
        name, key = relation[0], (relation, version)
        if relation not in self._claimed and (name not in _RESERVED or relation in _SHARED):
            self._claimed.add(relation)
            self._names[key] = name
        return self.standing_for(name, self.of(key, f"own_{name}" if name in _RESERVED else name))

    def new_variable(self, stem: str) -> str:
        return self.standing_for(stem, self._fresh.like(stem))

    def standing_for(self, written: str, new: str) -> str:
        self.origins.names[new] = written
        return new


def complaint_about(relation: Signature, program: ParsedRules, library: Library) -> tuple[Severity, str]:
    """For a condition on a relation that has no rule and is never a fact of the state."""
    name, arity = relation
    if relation in _CLASSIC:
        return "error", (
            f"This file has operations or legal(Move), but this use of '{name}' belongs to classic GDL. Keep to one "
            "of the two: here a fact of the state is named without 'true', and operations say what a move does."
        )
    known = [*library.definitions, *sorted(library.in_state)]
    if arities := sorted({other for same, other in known if same == name}):
        advice = f" It has {arities[0]} argument{'s' * (arities[0] != 1)} elsewhere, and {arity} here."
    elif arity and name in _OTHER_BUILT_INS.split():
        return "error", f"The built-in '{name}' with {arity} arguments is not supported. There are only {_SUPPORTED}."
    else:
        advice = program.suggest(name, dict(known)) or " Define it, or remove the condition."
    return "warning", f"The relation {program.quote(name)} is never defined or added, so it is always false.{advice}"
