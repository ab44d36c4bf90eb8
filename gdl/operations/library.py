"""The relations of a file in the dialect: which are facts of the state, and which depend on how they are asked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property

from gdl.checks.kinds import Kinds
from gdl.graphs import components
from gdl.syntax.infix import OPERATION, TRANSITION
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.terms import Rule, Term, arguments_of, compound, is_variable, name_of, variables_of

COUNT_OF_ALL = ("countofall", 3)
IN_STATE = "in state"  # a condition that no file can have: its argument is a fact of the state

_TESTS = {("distinct", 2), ("leq", 2)}
_BUILT_IN = {*_TESTS, ("same", 2), ("minus", 3), COUNT_OF_ALL, ("true", 0), ("false", 0)}


def is_built_in(relation: Signature) -> bool:
    return relation in _BUILT_IN or (relation[0] in ("plus", "times") and relation[1] >= 3)


def any_atom_of(relation: Signature) -> Term:
    return compound(relation[0], *(f"?x{number}" for number in range(1, relation[1] + 1)))


def matches_all(head: Term) -> bool:
    arguments = arguments_of(head)
    return all(map(is_variable, arguments)) and len(set(arguments)) == len(arguments)


def atoms_in(formula: Term) -> Iterator[Term]:
    if name_of(formula) in ("and", "or", "not"):
        for part in arguments_of(formula):
            yield from atoms_in(part)
    else:
        yield from atoms_in(formula[2]) if signature_of(formula) == COUNT_OF_ALL else [formula]


def additions_in(effect: Term) -> Iterator[Term]:
    """The effects that are added or expanded."""
    if name_of(effect) in ("and", TRANSITION):
        for part in arguments_of(effect)[name_of(effect) == TRANSITION :]:
            yield from additions_in(part)
    elif name_of(effect) != "not":
        yield effect


class Library:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self.definitions: dict[Signature, list[Rule]] = defaultdict(list)
        self.operations: dict[Signature, list[Rule]] = defaultdict(list)  # each is a fact `(:: head effects)`
        for rule in (rules := list(rules)):
            if name_of(rule.head) == OPERATION:
                self.operations[signature_of(rule.head[1])].append(rule)
            elif not is_built_in(signature_of(rule.head)):
                self.definitions[signature_of(rule.head)].append(rule)
        kinds = Kinds(rules, alike=[(("same", 2), 0), (("same", 2), 1)])
        self.moves = dict.fromkeys(map(signature_of, kinds.terms_like([(("legal", 1), 0)])))
        effects = (rule.head[2] for some in self.operations.values() for rule in some)
        self.effects = dict.fromkeys(signature_of(one) for effect in effects for one in additions_in(effect))
        self.in_state = {*map(signature_of, kinds.terms_like([(("init", 1), 0)]))}
        self.in_state |= {one for one in self.moves | self.effects if not self.always_expands(one)}
        for relation in self.in_state & self.definitions.keys():
            atom, first = any_atom_of(relation), self.definitions[relation][0]
            self.definitions[relation].insert(0, Rule(atom, ((IN_STATE, atom),), first.position))
        self._modal: set[Signature] = set()
        while found := {one for one in self.definitions.keys() - self._modal if self._has_modal_rule(one)}:
            self._modal |= found

    def always_expands(self, effect: Signature) -> bool:
        return any(matches_all(rule.head[1]) for rule in self.operations.get(effect, ()))

    def define(self, rule: Rule) -> None:
        """Add a relation of one rule, which is not recursive."""
        self.definitions[relation := signature_of(rule.head)] = [rule]
        self._modal |= {relation} if self._has_modal_rule(relation) else set()

    def is_modal(self, relation: Signature) -> bool:
        """Whether its answers may depend on which arguments have values when it is asked. Most relations' do not."""
        return relation in self._modal

    @cached_property
    def recursive(self) -> set[Signature]:
        reads = {
            relation: [signature_of(atom) for rule in rules for atom in atoms_in(("and", *rule.body))]
            for relation, rules in self.definitions.items()
        }
        layers = components(reads)
        return {relation for relation, others in reads.items() if layers[relation] in map(layers.get, others)}

    def _has_modal_rule(self, relation: Signature) -> bool:
        heads = ((set(variables_of(rule.head)), rule.body) for rule in self.definitions[relation])
        return any(self._left_open(("and", *body), head) != set() for head, body in heads)

    def _left_open(self, formula: Term, unbound: Set[str]) -> Set[str] | None:
        """Those of the head's variables that may still be unbound after the formula; None if it tests one of them."""
        name, relation, parts = name_of(formula), signature_of(formula), arguments_of(formula)
        if name == "and":
            for part in parts:
                if (left := self._left_open(part, unbound)) is None:
                    return None
                unbound = left
            return unbound
        if name == "or":
            ways = [self._left_open(part, unbound) for part in parts]
            return None if None in ways else set().union(*filter(None, ways))
        if name == "not" or relation in (*_TESTS, ("same", 2)) or relation in self._modal:
            tested = parts
        else:
            tested = parts[:-1] if is_built_in(relation) else ()
        return unbound - set(variables_of(formula)) if unbound.isdisjoint(variables_of(("and", *tested))) else None
