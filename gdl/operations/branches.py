"""One way through a rule's conditions, from left to right."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from gdl.syntax.matching import Bindings
from gdl.syntax.terms import Rule, Term, rename, variables_of


@dataclass(frozen=True)
class Branch:
    """A variable that only the caller gives a value is unsafe in classic GDL. Where it is tested, one of the `guards`
    is put before the test: an atom of a table that lists all the values that callers can give."""

    rule: Rule  # as it was written
    body: tuple[Term, ...] = ()  # so far, in classic GDL
    bound: frozenset[str] = frozenset()  # by that body
    guards: tuple[Term, ...] = ()
    unified: Bindings = field(default_factory=dict)  # what the written variables have been replaced by

    @property
    def known(self) -> frozenset[str]:
        """The variables that have values at this point."""
        return self.bound.union(*map(variables_of, self.guards))

    def current(self, written: Term) -> Term:
        return rename(written, self.unified)

    def unknown_in(self, term: Term) -> list[str]:
        known = self.known
        return [name for name in dict.fromkeys(variables_of(term)) if name not in known]

    def then(self, literal: Term, binds: Iterable[str] = ()) -> "Branch":
        return replace(self, body=(*self.body, literal), bound=self.bound.union(binds))

    def binding(self, atom: Term) -> "Branch":
        return self.then(atom, variables_of(atom))

    def guarding(self, term: Term) -> "Branch":
        """With the term's known variables bound."""
        branch = self
        for guard in self.guards:
            if not branch.bound.issuperset(set(variables_of(guard)).intersection(variables_of(term))):
                branch = branch.binding(guard)
        return branch

    def unifying(self, bindings: Bindings) -> "Branch":
        unified = {name: rename(value, bindings) for name, value in self.unified.items()} | bindings
        bound = frozenset(variables_of(rename(("bound", *self.bound), bindings)))
        body, guards = (tuple(rename(one, bindings) for one in some) for some in (self.body, self.guards))
        return Branch(self.rule, body, bound, guards, unified)
