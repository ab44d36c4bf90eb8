"""GDL-II: the role `random` is chance, and `sees` says what each role is told."""

from collections.abc import Sequence

from gdl.syntax.matching import signature_of
from gdl.syntax.terms import Rule, Term, arguments_of, is_variable, name_of

CHANCE = "random"
SEES = ("sees", 2)
NO_ROLE = -1


def chance_role(roles: Sequence[str]) -> int:
    """Its index, or NO_ROLE. With no other role to play, `random` is an ordinary one."""
    folded = [role.casefold() for role in roles]
    return folded.index(CHANCE) if CHANCE in folded and len(roles) > 1 else NO_ROLE


def has_percepts(rules: Sequence[Rule]) -> bool:
    """Whether `sees` has its GDL-II meaning, and is not an ordinary relation such as a line of sight."""
    if not any(signature_of(rule.head) == SEES for rule in rules):
        return False
    from gdl.prolog.clauses import flatten  # networkx is slow to import
    from gdl.prolog.domains import Domains
    from gdl.prolog.program import DOES, Program

    roles = [name_of(rule.head[1]) for rule in rules if signature_of(rule.head) == ("role", 1)]
    program = Program(flatten(rules), percepts=True)
    timely = CHANCE in roles or SEES in program.depending_on([DOES])
    return timely and not Domains(program).values(SEES, 0).isdisjoint(roles)


def tells_every_move(rules: Sequence[Rule]) -> bool:
    """Whether there is the usual rule for that: `(<= (sees ?p (did ?r ?m)) (role ?p) (does ?r ?m))`."""
    return any(signature_of(rule.head) == SEES and _tells_every_move(rule.head, set(rule.body)) for rule in rules)


def _tells_every_move(head: Term, body: set[Term]) -> bool:
    viewer, percept = arguments_of(head)
    told = arguments_of(percept)
    variables = len(told) == 2 and len({viewer, *told}) == 3 and all(map(is_variable, (viewer, *told)))
    return variables and body - {("role", told[0])} == {("role", viewer), ("does", *told)}
