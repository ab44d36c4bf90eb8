"""Stratification: nothing may depend on its own negation. It is judged on atoms that can unify, not on names."""

from collections import defaultdict
from collections.abc import Iterator

from gdl.checks.program import ParsedRules
from gdl.graphs import components
from gdl.syntax.literals import conditions_in
from gdl.syntax.matching import MAX_COMPARISONS, TermIndex, TooManyComparisonsError
from gdl.syntax.problems import Problem
from gdl.syntax.terms import Term


def unstratified_negation(program: ParsedRules) -> Iterator[Problem]:
    # Only a layer whose relations negate each other can be at fault, and most games have none.
    recursive = [
        (rule, condition)
        for rule, condition in program.conditions
        if program.layer(condition.atom) == program.layer(rule.head)
    ]
    suspect_layers = {program.layer(rule.head) for rule, condition in recursive if condition.negated}
    suspects = [(rule, condition) for rule, condition in recursive if program.layer(rule.head) in suspect_layers]

    heads = TermIndex(rule.head for rule, _ in suspects)
    graph: dict[tuple[str, Term], list[tuple[str, Term]]] = defaultdict(list)
    for rule, (atom, _) in suspects:
        graph["head", rule.head].append(("condition", atom))
        if ("condition", atom) not in graph:
            try:
                graph["condition", atom] = [("head", head) for head in heads.unifying(atom)]
            except TooManyComparisonsError:
                message = (
                    f"Checking negation passes the limit of {MAX_COMPARISONS:,} comparisons here. "
                    "Give the negated relation a name of its own."
                )
                yield program.error(message, rule, atom)
                return

    cycles = components(graph)
    for rule, (atom, negated) in suspects:
        if negated and cycles["head", rule.head] == cycles["condition", atom]:
            counted = atom not in (condition.atom for condition in conditions_in(rule.body))
            kind, need = ("count", "counted") if counted else ("negation", "false")
            message = (
                f"Unstratified {kind}: {program.quote(rule.head)} needs {program.quote(atom)} to be {need}, which "
                "depends on this rule in turn. Break the cycle, so that it can be worked out first."
            )
            yield program.error(message, rule, atom)
