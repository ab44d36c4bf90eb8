from gdl.loading import rules_from_text
from gdl.prolog.proofs import Prover

RULES = """(role Ann) (init (at a)) (legal ann wait) (goal ann 100)
(link a b) (link b (gate c))
(<= (reach ?x) (true (at ?x)))
(<= (reach ?y) (reach ?x) (link ?x ?y))
(<= terminal (true stopped))
(<= terminal (or (true lost) (reach (gate ?g))) (not (true locked)))
(<= (next ?f) (true ?f))
"""


def test_a_proof_names_the_rule_its_bindings_and_the_branch_that_holds():
    prover = Prover(rules_from_text(RULES), ["(At A)"])
    ending = prover.prove("terminal")
    assert (ending.rule.position.line, ending.bindings) == (6, {"?g": "c"})
    assert ending.conditions == ((("reach", ("gate", "c")), False), (("true", "locked"), True))
    step = prover.prove(ending.conditions[0].atom)
    assert (step.rule.position.line, step.bindings) == (4, {"?x": "b", "?y": ("gate", "c")})
    assert prover.prove(("link", "a", "b")).conditions == ()


def test_what_is_false_has_no_proof():
    assert Prover(rules_from_text(RULES), ["(at a)", "locked"]).prove("terminal") is None
