"""What the rules prove about every state that play can reach: facts that never change, and where counters stop."""

from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import replace

from gdl.prolog.clauses import Clause, Helpers, Kind, Literal, Relation, bound_by, flatten, used_by
from gdl.prolog.interpreter import Interpreter
from gdl.prolog.program import DOES, NEXT, TERMINAL, TRUE, Program
from gdl.rulesheet import Rulesheet
from gdl.syntax.literals import conditions_in
from gdl.syntax.matching import can_unify, match, signature_of
from gdl.syntax.terms import Rule, Term, arguments_of, is_variable, variables_of

# How far a clock is followed.
_MOST_PLIES = 2000
_MOST_CHARACTERS = 10_000_000  # of all the facts on the way


def read_constants_from_init(clauses: list[Clause]) -> list[Clause]:
    """A fact that is always kept and never made, such as a wall, is true just if it is initial. So it is static."""
    kept, made = set[Term](), set[Term]()
    for clause in clauses:
        if clause.head.relation == NEXT:
            fact = _fact(clause.head)
            (kept if clause.body == (Literal(("true", fact)),) else made).add(fact)
    constants = [fact for fact in kept if not any(can_unify(fact, other) for other in made)]

    def read(literal: Literal) -> Literal:
        constant = literal.relation == TRUE and any(match(fact, _fact(literal), {}) for fact in constants)
        return replace(literal, term=("init", _fact(literal))) if constant else literal

    return [replace(clause, body=tuple(map(read, clause.body))) for clause in clauses]


def stop_at_final_facts(program: Program) -> list[Clause]:
    """A fact that ends the game by itself, such as a winning score, has no next state to count on in."""
    helpers, clauses = Helpers("final"), program.clauses
    for ending, fact, conditions in _endings(program, TERMINAL, program.depending_on([TRUE, DOES])):
        uses = Counter[Term]([*variables_of(fact), *used_by(conditions)])
        places = [place for place, term in enumerate(arguments_of(fact)) if uses[term] != 1]  # others match anything
        name = helpers.name()
        final = Literal((name, *(arguments_of(fact)[place] for place in places)))
        if used_by([final, *conditions]) <= bound_by(conditions):
            clauses = [_unless_final(clause, signature_of(fact), name, places) for clause in clauses]
            clauses.append(Clause(final, conditions, ending.position))
    return clauses


def _endings(
    program: Program, relation: Relation, varying: Set[Relation], seen: frozenset[Relation] = frozenset()
) -> Iterator[tuple[Clause, Term, tuple[Literal, ...]]]:
    """The clauses that give some atom of this relation from one fact and static conditions, with those two."""
    for clause in (clause for clause in program.clauses if clause.head.relation == relation):
        match [atom for atom in clause.atoms if atom.relation in varying]:
            case [atom] if atom.binds and atom.relation == TRUE and not is_variable(_fact(atom)):
                yield clause, _fact(atom), tuple(literal for literal in clause.body if literal != atom)
            case [atom] if atom.binds and clause.body == (atom,) and atom.is_general and atom.relation not in seen:
                yield from _endings(program, atom.relation, varying, seen | {atom.relation})


def _unless_final(clause: Clause, signature: Relation, name: str, places: list[int]) -> Clause:
    if clause.head.relation != NEXT:
        return clause
    tests = [
        Literal((name, *(arguments_of(_fact(atom))[place] for place in places)), Kind.NEGATIVE)
        for atom in clause.atoms
        if atom.binds and atom.relation == TRUE and signature_of(_fact(atom)) == signature
    ]
    return replace(clause, body=tuple(dict.fromkeys([*clause.body, *tests])))


def longest_game(rules: Rulesheet) -> int | None:
    """The ply by which every game has ended, if a clock in the rules says so.

    The rules that read no move, and negate nothing that varies, give facts that hold whatever is played.
    """
    varying = Program(flatten(rules.rules), rules.has_percepts).depending_on([TRUE, DOES])

    def is_certain(rule: Rule) -> bool:
        conditions = [(signature_of(atom), negated) for atom, negated in conditions_in(rule.body)]
        return not any(relation == DOES or (negated and relation in varying) for relation, negated in conditions)

    interpreter = Interpreter(replace(rules, rules=tuple(filter(is_certain, rules.rules))), with_score=False)
    state, seen, characters = interpreter.initial(), set(), 0
    for ply in range(_MOST_PLIES + 1):
        if interpreter.describe(state).terminal:
            return ply
        seen.add(state)
        state = interpreter.successor(state, [interpreter.from_kif("any")] * len(rules.roles))
        characters += sum(map(len, state))
        if state in seen or characters > _MOST_CHARACTERS:
            break
    return None


def _fact(literal: Literal) -> Term:
    return arguments_of(literal.term)[0]
