import random
from itertools import product
from pathlib import Path

import pytest
from click.testing import CliRunner

import ggp
from engines.circuit.engine import circuit_of
from gdl.checks import RulesError, find_warnings
from gdl.loading import load_rules, rules_from_text
from gdl.syntax.terms import name_of
from gdl.writing import plain_gdl
from ggp.cli.exporting import export
from ggp.games import game_of
from ggp.protocol.messages import rules_listed
from tests.gdl.games.support import facts
from tests.gdl.test_checks import assert_single_problem, errors

KALAH = Path(__file__).with_name("kalah.gdl")
SOLO = "\n(use arithmetic) (role solo) (legal solo go) (goal solo 100) (<= terminal (true over)) (next over)\n"
ENGINES = ["compiled", "prolog"]


def game(text, engine="compiled"):
    return game_of(rules_from_text(text), engine)


def exported(rules, engine="compiled"):
    return game(plain_gdl(rules), engine)


def test_every_operator_agrees_with_python():
    rules = "".join(
        f"(<= (init ({name} ?a ?b ?c)) (n ?a) (n ?b) ({name} ?a ?b ?c))"
        for name in ("between", "plus", "minus", "times", "quotient", "remainder")
    )
    rules += """(<= (n ?x) (between -4 4 ?x)) (n word) (n 03) (n (f 1))
        (<= (init (less ?a ?b)) (less ?a ?b) (n ?a) (n ?b))
        (<= (init (above ?a ?b)) (between -4 4 ?a) (between -4 4 ?b) (not (leq ?a ?b)))
        (<= (init (backwards ?a ?b ?c)) (n ?c) (or (plus ?a 2 ?c) (minus ?a 2 ?c)) (minus 1 ?b ?c))"""
    state, pairs = game(rules + SOLO).initial, list(product(range(-4, 5), repeat=2))

    def holding(name):
        return {tuple(map(int, row)) for row in facts(state, name)}

    assert holding("between") == {(a, b, c) for a, b in pairs for c in range(a, b + 1)}
    assert holding("plus") == {(a, b, a + b) for a, b in pairs}
    assert holding("minus") == {(a, b, a - b) for a, b in pairs}
    assert holding("times") == {(a, b, a * b) for a, b in pairs}
    assert holding("quotient") == {(a, b, a // b) for a, b in pairs if b}
    assert holding("remainder") == {(a, b, a % b) for a, b in pairs if b}
    assert holding("less") == {(a, b) for a, b in pairs if a < b}
    assert holding("above") == {(a, b) for a, b in pairs if a > b}
    assert holding("backwards") == {(c + step, 1 - c, c) for c in range(-4, 5) for step in (-2, 2)}


def test_large_tables_are_written_by_digits():
    rules = rules_from_text(
        """(<= (n ?x) (between -55 55 ?x))
        (<= (init (at ?a ?b)) (n ?a) (n ?b) (plus ?a ?b ?s) (minus ?a ?b ?d) (less ?a ?b) (leq ?d ?s) (leq ?s 3))"""
        + SOLO
    )
    assert len(rules.rules) < 10_000
    found = {tuple(map(int, row)) for row in facts(exported(rules, "prolog").initial, "at")}
    assert found == {(a, b) for a, b in product(range(-55, 56), repeat=2) if a < b and a - b <= a + b <= 3}


@pytest.mark.parametrize(("engine", "pits", "seeds"), [("compiled", 3, 2), ("prolog", 3, 2), ("compiled", 2, 4)])
def test_kalah_is_played_as_python_plays_it(engine, pits, seeds):
    rules, rng = load_rules(KALAH, {"pits": pits, "seeds": seeds}), random.Random(0)
    assert find_warnings(rules) == []
    for kalah in [game_of(rules, engine), exported(rules, engine)] * 3:
        state, holes, seat = kalah.initial, [*[seeds] * pits, 0] * 2, 0
        while all(full := [[i for i in range(start, start + pits) if holes[i]] for start in (0, pits + 1)]):
            assert not state.terminal
            assert state.legal(kalah.roles[seat]) == tuple(f"(sow {i})" for i in full[seat])
            pit = rng.choice(full[seat])
            lifted, holes[pit] = holes[pit], 0
            for step in range(1, lifted + 1):
                holes[(pit + step) % len(holes)] += 1
            state, seat, lead = state.play(f"(sow {pit})"), 1 - seat, holes[pits] - holes[-1]
            assert (facts(state, "seeds"), state.score) == (set(enumerate(holes)), (lead, -lead))
        assert state.goals == ((100, 0) if lead > 0 else (0, 100) if lead < 0 else (50, 50))


def lights(side, rules):
    return f"""(use arithmetic) (role solo) (<= (index ?i) (between 1 {side} ?i)) (goal solo 100)
        (<= (legal solo (light ?x ?y)) (index ?x) (index ?y) (not (true (lit ?x ?y))))
        (<= (next (lit ?x ?y)) (or (does solo (light ?x ?y)) (true (lit ?x ?y))))
        (<= terminal (count 0 (legal solo ?move))) {rules}"""


def test_a_count_over_361_cells_is_a_small_circuit():
    board = game(lights(19, "(<= (score solo ?n) (count ?n (true (lit ?x ?y))))").replace("(count 0", "(count 1"))
    assert len(circuit_of(board.batched).gate_loops) < 361 * 40
    cells, state = list(product(range(1, 20), repeat=2)), board.initial
    random.Random(0).shuffle(cells)
    for lit, (x, y) in enumerate(cells[1:]):
        assert (state.score, state.terminal) == ((lit,), False)
        state = state.play(f"(light {x} {y})")
    assert state.terminal


@pytest.mark.parametrize("engine", ENGINES)
def test_counts_share_variables_nest_and_are_negated(engine):
    board = game(
        lights(
            3,
            """(<= (next (row ?x ?n)) (index ?x) (count ?n (true (lit ?x ?y))))
            (<= (next (pairs ?n)) (count ?n (index ?x) (count 2 (true (lit ?x ?y)))))
            (<= (next (uneven ?y)) (index ?y) (not (count 1 (true (lit ?x ?y)))))
            (<= (next (split ?a ?b)) (count ?a (true (lit ?x ?y)) (less ?x ?y))
                (count ?b (index ?x) (index ?y) (or (not (true (lit ?x ?y))) (plus ?x ?y 4))))
            (<= (next (fixed ?n ?none)) (count ?n (index ?x)) (count ?none (true (lit ?x ?x)) (less 3 ?x)))""",
        ),
        engine,
    )
    for seed in range(3):
        cells, state, lit = list(product((1, 2, 3), repeat=2)), board.initial, set()
        for cell in random.Random(seed).sample(cells, 9):
            state = state.play("(light {} {})".format(*cell))
            rows = {(row, sum(x == row for x, _ in lit)) for row in (1, 2, 3)}
            assert facts(state, "row") == rows
            assert facts(state, "pairs") == {(sum(n == 2 for _, n in rows),)}
            assert facts(state, "uneven") == {
                (column,) for column in (1, 2, 3) if sum(y == column for _, y in lit) != 1
            }
            split = sum(x < y for x, y in lit), sum((x, y) not in lit or x + y == 4 for x, y in cells)
            assert (facts(state, "split"), facts(state, "fixed")) == ({split}, {(3, 0)})
            lit.add(cell)
        assert state.terminal


@pytest.mark.parametrize(
    ("rules", "values"),
    [
        ("(<= (next (n ?b)) (true (n ?a)) (plus ?a 1 ?b) (leq ?b 9))", range(3, 10)),
        ("(<= (next (n ?b)) (true (n ?a)) (plus ?a 1 ?s) (remainder ?s 5 ?b))", range(5)),
        ("(<= (next (n ?b)) (true (n ?a)) (plus ?a 1 ?b)) (<= terminal (true (n 30)))", range(3, 31)),
        ("(<= (next (n ?b)) (true (n ?a)) (times ?a 2 ?b)) (<= terminal (true (n ?a)) (less 9 ?a))", [3, 6, 12]),
        (
            """(<= (next (n ?b)) (true (n ?a)) (does solo (take ?k)) (minus ?a ?k ?b)) (<= terminal (true (n 0)))
            (<= (legal solo (take ?k)) (true (n ?a)) (between 1 2 ?k) (leq ?k ?a))""",
            range(4),
        ),
    ],
    ids=["condition", "remainder", "terminal", "threshold", "legal"],
)
def test_a_counter_has_just_the_values_that_it_can_take(rules, values):
    counter = game(
        f"(use arithmetic) (role solo) (legal solo go) (goal solo 0) (<= terminal over) (init (n 3)) {rules}"
    )
    assert set(counter.batched.vocabulary.facts) == {f"(n {value})" for value in values}


@pytest.mark.parametrize(
    ("marked", "complaint"),
    [
        ("(init (n 0)) (<= (next (n ?b)) (true (n ?a)) @(plus ?a 1 ?b))", "such as '(leq ?b 100)'"),
        ("(init (n 0)) (<= (next (n ?b)) (true (n ?a)) @(minus ?a 1 ?b))", "such as '(leq 0 ?b)'"),
        ("(init (n 2)) (<= (next (n ?b)) (true (n ?a)) @(times ?a ?a ?b))", "grow without bound"),
        (
            "(init (n 0)) (<= (next (n ?b)) (true (n ?a)) @(plus ?a 1 ?b))"
            "(<= (next (n ?c)) (true (n ?a)) (between 1 3 ?k) (times ?a ?k ?b) (leq ?b 9) (plus ?b 1 ?c))",
            "such as '(leq ?b 100)'",
        ),
        ("(n 0) (<= (n ?b) (n ?a) @(plus ?a 1 ?b))", "grow without bound"),
        ("@(<= (n ?a) (between 1 999999999 ?a))", "10,000 results"),
        ("@(<= (n ?a) (times 999999999 999999999 ?a))", "15 digits"),
        ("(<= (n ?c) (plus @?a 1 ?b) (times ?b 2 ?c))", "Unsafe variable '?a' in 'plus'"),
        ("(<= (n ?r) (count 1 (goal @?r ?g)))", "(<= (n ?r) (role ?r) (count 1 (goal ?r ?g)))"),
        ("(<= p (count 1 (not (role @?r))))", "Unsafe variable '?r'"),
        ("(n 1) (<= (n ?k) (count ?k @(n ?x)))", "Unstratified count"),
        ("(<= terminal (count 1 @(does ?r ?m)))", "may not depend on 'does'"),
        ("@(less 1 2)", "built in"),
        ("(<= p @(plus 1 2))", "takes 3 arguments, not 2"),
        ("(<= p @(count 1))", "a number and a condition"),
        ("(<= p @(less 1.5 2))", "whole number"),
        ("(<= p @(less (plus 1 1) 3))", "a condition of its own"),
        ("(<= p (count 1 @?x))", "where a relation belongs"),
    ],
)
def test_errors_point_at_their_cause(marked, complaint):
    endless = SOLO.replace("(next over)", "")
    assert_single_problem(errors(marked.replace("@", "") + endless), marked, complaint)


def test_a_limit_on_plies_bounds_every_number():
    rules = """(use arithmetic) (role solo) (<= (legal solo (add ?k)) (between 0 9 ?k)) (init (sum 0)) (init (step 0))
        (<= (next (sum ?b)) (true (sum ?a)) (does solo (add ?k)) (plus ?a ?k ?b))
        (<= (next (step ?b)) (true (step ?a)) (plus ?a 1 ?b)) (<= terminal (true (step 10)))
        (<= (next (made ?n ?k)) (does solo (add ?k)) (true (step ?n))) (<= (next (made ?n ?k)) (true (made ?n ?k)))
        (<= (goal solo ?g) (true (sum ?a)) (plus ?a 10 ?g))"""
    state = game(rules).initial
    for _ in range(10):
        state = state.play("(add 9)")
    assert state.goals == (100,)
    assert "(sum 91)" not in state.game.batched.vocabulary.facts


def test_a_test_with_arithmetic_leaves_the_game_as_it_is():
    plain = rules_from_text(KALAH.read_text())
    tested = rules_from_text(
        plain.text + "(use tests) (<= (never odd) (true (seeds ?i ?n)) (plus ?n 99 99) (count 3 (hole ?j)))"
    )
    assert (tested.identity, tested.rules) == (plain.identity, plain.rules)
    assert "plus" not in {name_of(rule.head) for rule in tested.annotated.rules[len(plain.rules) :]}


def test_export_and_remote_players_get_plain_gdl(tmp_path):
    target = tmp_path / "plain.gdl"
    assert CliRunner().invoke(export, [f"{KALAH}:pits=2", "--gdl", str(target)]).exit_code == 0
    plain, rules = ggp.load(target), load_rules(f"{KALAH}:pits=2")
    assert (plain.rules.uses, plain.rules.options, find_warnings(plain.rules)) == (set(), {}, [])
    assert plain.perft(6) == game_of(rules, "prolog").perft(6) == game(rules_listed(rules)[1:-1]).perft(6)
    assert "would be lost" in str(CliRunner().invoke(export, [str(target), "--gdl", str(target)]).exception)


def test_mutated_rules_load_or_get_located_errors():
    rng = random.Random(0)
    text = lights(2, "(<= (score solo ?s) (count ?n (true (lit ?x ?y)) (less ?x ?y)) (minus 0 ?n ?s))")
    words = text.replace("(", " ( ").replace(")", " ) ").split()
    extras = ["count", "plus", "times", "between", "remainder", "not", "or", "-1", "0", "?n", "?z"]
    places = [index for index, word in enumerate(words) if word not in "()"]
    refused = 0
    for _ in range(300):
        mutated = list(words)
        for index in rng.sample(places, 2):
            mutated[index] = rng.choice([words[rng.choice(places)], rng.choice(extras)])
        try:
            rules = rules_from_text(" ".join(mutated))
        except RulesError as error:
            refused += 1
            assert all(problem.position.line == 1 for problem in error.problems)
        else:
            find_warnings(rules)
            assert rules_from_text(plain_gdl(rules)).roles == rules.roles
    assert 0 < refused < 300
