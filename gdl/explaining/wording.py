"""Terms as an explanation shows them: in KIF, and without what a translation added to the author's rules."""

from gdl.rulesheet import Rulesheet
from gdl.syntax.literals import COUNT
from gdl.syntax.matching import Bindings, match, signature_of
from gdl.syntax.terms import Term, arguments_of, compound, name_of, rename, variables_of


def worded(term: Term, rules: Rulesheet) -> str:
    """A variable of the goal's that was kept apart from a rule's by a space gets a prime."""
    written = rename(_as_written(term, rules), rules.origins.names)
    return rules.spell(rename(written, {name: name.replace(" ", "'") for name in variables_of(written)}))


def formula_of(atom: Term, rules: Rulesheet) -> Term | None:
    """What was written where a translation has put this atom of a relation of its own."""
    name, bindings = rules.origins.names.get(name_of(atom), name_of(atom)), Bindings()
    if (rule := rules.origins.formulas.get(name)) and match(rule.head, compound(name, *arguments_of(atom)), bindings):
        return rename(rule.body[0], bindings)
    return None


def _as_written(literal: Term, rules: Rulesheet) -> Term:
    if rules.syntax != "operations":
        return literal
    if name_of(literal) in ("not", "or", COUNT):
        return compound(name_of(literal), *(_as_written(part, rules) for part in arguments_of(literal)))
    return literal[1] if signature_of(literal) == ("true", 1) else formula_of(literal, rules) or literal
