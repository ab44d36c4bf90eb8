from gdl.loading import rules_from_text
from gdl.prolog.clauses import flatten
from gdl.prolog.ground_rules import GroundingLimits
from gdl.prolog.grounder import ground_as_written

GAME = "(role solo) (legal solo go) (goal solo 100) (<= (next ?f) (true ?f))"
END = "(<= terminal (true over))"


def test_facts_come_from_the_rules_and_not_from_base():
    text = """(role solo) (base (at 9)) (init (at 1)) (succ 1 2) (succ 2 3) (succ 7 8) (legal solo go) (goal solo 100)
    (<= (next (at ?m)) (true (at ?n)) (succ ?n ?m) (not (true (at ?m)))) (<= terminal (true (at 3)))"""
    atoms = ground_as_written(rules_from_text(text), GroundingLimits()).atoms
    assert set(atoms["true"]) == {("(at 1)",), ("(at 2)",), ("(at 3)",)}
    assert set(atoms["does"]) == {("solo", "go")}


def test_independent_parts_of_a_rule_are_grounded_apart():
    """Unsplit, the last rule has 30^4 instances."""
    facts = " ".join(f"(init ({name} {n}))" for name in "abcd" for n in range(30))
    text = f"{GAME} {facts} (<= terminal (true (a ?w)) (true (b ?x)) (true (c ?y)) (true (d ?z)))"
    assert ground_as_written(rules_from_text(text), GroundingLimits(instances=1000)).atoms["terminal"]


def test_many_ors_do_not_multiply():
    ors = " ".join(f"(or (true (a {n} ?x)) (not (true (b {n} ?x))))" for n in range(9))
    rules = rules_from_text(f"{GAME} (item 1) (<= terminal (item ?x) {ors})")
    assert len(flatten(rules.rules)) < 40


def test_atoms_that_only_meet_in_a_table_are_grounded_apart():
    """Unsplit, the last rule has 30^3 instances."""
    facts = " ".join(f"(init ({name} {n}))" for name in "abc" for n in range(30))
    table = " ".join(f"(least {m} {n} {min(m, n)}) (gap {m} {n} {abs(m - n)})" for m in range(30) for n in range(30))
    rule = "(<= (next (d ?d)) (true (a ?a)) (true (b ?b)) (least ?a ?b ?m) (true (c ?c)) (gap ?c ?m ?d))"
    atoms = ground_as_written(
        rules_from_text(f"{GAME} {END} {facts} {table} {rule}"), GroundingLimits(instances=8000)
    ).atoms
    assert {(f"(d {n})",) for n in range(30)} <= set(atoms["true"])


def test_a_part_of_a_rule_is_split_in_turn():
    """A chain of sums costs 20^2 instances a link, but 20^3 or more wherever two links stay together."""
    table = " ".join(f"(add {m} {n} {(m + n) % 20})" for m in range(20) for n in range(20))
    facts = " ".join(f"(init (die {die} {n}))" for die in range(7) for n in range(20))
    links = " ".join(f"(true (die {die} ?n{die})) (add ?s{die - 1} ?n{die} ?s{die})" for die in range(1, 7))
    rule = f"(<= (next (total ?s6)) (true (die 0 ?s0)) {links})"
    atoms = ground_as_written(
        rules_from_text(f"{GAME} {END} {facts} {table} {rule}"), GroundingLimits(instances=9000)
    ).atoms
    assert {(f"(total {n})",) for n in range(20)} <= set(atoms["true"])


def test_wide_atoms_are_looked_up_whole():
    text = f"""{GAME} {END} (n 1) (n 2) (n 3) (n 4) (wide a b c d 1) (wide a b c d 2) (init (w a b c d 1))
    (<= (next (listed ?n)) (n ?n) (wide a b c d ?n))
    (<= (next (unlisted ?n)) (n ?n) (not (wide a b c d ?n)))
    (<= (next (absent ?n)) (wide a b c d ?n) (not (true (w a b c d ?n))))
    (<= (next (present ?n)) (true (absent ?n)) (true (w a b c d ?n)))"""
    facts = {fact for (fact,) in ground_as_written(rules_from_text(text), GroundingLimits()).atoms["true"]}
    assert facts == {
        *("(w a b c d 1)", "(listed 1)", "(listed 2)", "(unlisted 3)", "(unlisted 4)"),
        *("(absent 1)", "(absent 2)", "(present 1)"),
    }
