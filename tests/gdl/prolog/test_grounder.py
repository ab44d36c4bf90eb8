from gdl.loading import rules_from_text
from gdl.prolog.clauses import flatten
from gdl.prolog.ground_rules import Budget
from gdl.prolog.grounder import ground

GAME = "(role solo) (legal solo go) (goal solo 100) (<= (next ?f) (true ?f))"


def test_facts_come_from_the_rules_and_not_from_base():
    text = """(role solo) (base (at 9)) (init (at 1)) (succ 1 2) (succ 2 3) (succ 7 8) (legal solo go) (goal solo 100)
    (<= (next (at ?m)) (true (at ?n)) (succ ?n ?m) (not (true (at ?m)))) (<= terminal (true (at 3)))"""
    atoms = ground(rules_from_text(text), Budget()).atoms
    assert set(atoms["true"]) == {("(at 1)",), ("(at 2)",), ("(at 3)",)}
    assert set(atoms["does"]) == {("solo", "go")}


def test_independent_parts_of_a_rule_are_grounded_apart():
    """Unsplit, the last rule has 30^4 instances."""
    facts = " ".join(f"(init ({name} {n}))" for name in "abcd" for n in range(30))
    text = f"{GAME} {facts} (<= terminal (true (a ?w)) (true (b ?x)) (true (c ?y)) (true (d ?z)))"
    assert ground(rules_from_text(text), Budget(instances=1000)).atoms["terminal"]


def test_many_ors_do_not_multiply():
    ors = " ".join(f"(or (true (a {n} ?x)) (not (true (b {n} ?x))))" for n in range(9))
    rules = rules_from_text(f"{GAME} (item 1) (<= terminal (item ?x) {ors})")
    assert len(flatten(rules.rules)) < 40
