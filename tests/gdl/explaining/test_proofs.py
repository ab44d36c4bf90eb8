import random

import pytest

from gdl.explaining.proofs import Prover
from gdl.explaining.solver import Solver
from gdl.loading import rules_from_text
from gdl.syntax.matching import unifier
from gdl.syntax.parser import parse_term

RULES = """(role Ann) (init (at a)) (legal ann wait) (goal ann 100)
(link a b) (link b (gate c))
(<= (reach ?x) (true (at ?x)))
(<= (reach ?y) (reach ?x) (link ?x ?y))
(<= terminal (true stopped))
(<= terminal (or (true lost) (reach (gate ?g))) (not (true locked)))
(<= (next ?f) (true ?f))
"""


def prover(facts, text=RULES):
    return Prover(Solver(rules_from_text(text), facts))


def test_a_proof_names_the_rule_its_bindings_and_the_branch_that_holds():
    proving = prover(["(At A)"])
    ending = proving.prove("terminal")
    assert (ending.rule.position.line, ending.bindings) == (6, {"?g": "c"})
    assert ending.conditions == ((("reach", ("gate", "c")), False), (("true", "locked"), True))
    step = proving.prove(ending.conditions[0].atom)
    assert (step.rule.position.line, step.bindings) == (4, {"?x": "b", "?y": ("gate", "c")})
    assert proving.prove(("link", "a", "b")).conditions == ()


def test_what_is_false_has_no_proof_but_misses_with_the_nearest_first():
    proving = prover(["(at a)", "locked"])
    assert proving.prove("terminal") is None
    near, far = proving.misses("terminal")
    assert (near.rule.position.line, far.rule.position.line) == (6, 5)
    assert [trial.holds for trial in near.trials] == [True, False]


def test_a_condition_waits_for_its_values_and_is_not_tried_if_it_cannot_get_them():
    rule = "(<= p (not (link ?x ?x)) (true (at ?x)) (true (key ?k)) (distinct ?k ?x) (role ann))"
    (miss,) = prover(["(at a)"], RULES + rule).misses("p")
    expected = {"(true (at a))": True, "(not (link a a))": True, "(true (key ?k))": False, "(distinct ?k a)": None}
    assert miss.trials == tuple((parse_term(text), holds) for text, holds in (expected | {"(role ann)": True}).items())


@pytest.mark.parametrize(
    "recursion",
    [
        "(<= (path ?x ?z) (path ?x ?y) (true (edge ?y ?z))) (<= (path ?x ?y) (true (edge ?x ?y)))",
        "(<= (path ?x ?z) (path ?x ?y) (path ?y ?z)) (<= (path ?x ?y) (true (edge ?x ?y)))",
        "(<= (path ?x ?y) (or (way ?x ?y) (true (edge ?x ?y)))) (<= (way ?x ?z) (true (edge ?x ?y)) (path ?y ?z))",
    ],
)
def test_a_recursive_proof_never_goes_in_a_circle(recursion):
    rules, rng = rules_from_text(RULES + recursion), random.Random(0)

    def check(atom, above):
        assert atom not in above
        for inner, _ in proving.prove(atom).conditions:
            assert inner[1][1:] in edges if inner[0] == "true" else check(inner, [*above, atom])
        return True

    for _ in range(5):
        edges = {(str(rng.randrange(7)), str(rng.randrange(7))) for _ in range(11)}
        proving, paths = Prover(Solver(rules, [f"(edge {a} {b})" for a, b in edges])), set(edges)
        for _ in range(7):
            paths |= {(a, d) for a, b in paths for c, d in edges if b == c}
        answers = proving.solver.answers(("path", "?a", "?b"))
        assert {answer[1:] for answer in answers} == paths
        assert all(check(answer, []) for answer in answers)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("(p ?a (f ?a))", "(p 1 ?y)", {"?a": "1", "?y": ("f", "1")}),
        ("(p ?a ?a)", "(p ?x ?y)", {"?a": "?x", "?y": "?x"}),
        ("(p ?a ?a)", "(p ?x (f ?x))", None),
        ("(p ?a ?a)", "(p 1 2)", None),
    ],
)
def test_unifying(first, second, expected):
    assert unifier(parse_term(first), parse_term(second)) == expected
