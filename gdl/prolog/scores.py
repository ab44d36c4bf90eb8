"""What `score` may hold, estimated without running the rules."""

from gdl.prolog.clauses import flatten
from gdl.prolog.domains import Domains, Value
from gdl.prolog.program import DOES, SCORE, Program
from gdl.rulesheet import Rulesheet
from gdl.syntax.matching import signature_of


def possible_scores(rules: Rulesheet) -> tuple[set[str], set[str]]:
    """All first and all second arguments of `score`, and perhaps more; none if it depends on the moves."""
    if not any(signature_of(rule.head) == SCORE for rule in rules.rules):
        return set(), set()
    program = Program(flatten(rules.rules))
    if SCORE in program.depending_on([DOES]):
        return set(), set()

    def spelled(value: Value) -> str:
        return rules.spelling.get(value, value) if isinstance(value, str) else f"({value[0]} ...)"

    domains = Domains(program)
    return set(map(spelled, domains.values(SCORE, 0))), set(map(spelled, domains.values(SCORE, 1)))
