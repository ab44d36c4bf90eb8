import random
from pathlib import Path

import pytest

from gdl.checks import RulesError, find_warnings
from gdl.loading import load_rules, rules_from_text
from gdl.writing import plain_gdl
from ggp.games import game_of
from tests.gdl.infix.reference import assert_plays_as_the_reference
from tests.gdl.test_checks import assert_single_problem, errors

HERE = Path(__file__).parent
GAME = """
role(ann) role(bob) rival(ann,bob) rival(bob,ann) amount(1) amount(2)
init(pile(7)) init(control(ann))
legal(take(K)) :- amount(K) & pile(N) & leq(K,N)
take(K) :: pile(N) & minus(N,K,M) ==> ~pile(N) & pile(M)
take(K) :: control(P) & rival(P,Q) ==> ~control(P) & control(Q)
terminal :- pile(0)
goal(Q,100) :- control(P) & rival(P,Q)
"""


@pytest.mark.parametrize("name", ["drop_three", "flood", "hunt"])
def test_games_play_as_the_reference_plays_them(name):
    rules = load_rules(HERE / f"{name}.hrf")
    for game in (game_of(rules, "compiled"), game_of(rules_from_text(plain_gdl(rules)), "prolog")):
        assert assert_plays_as_the_reference(game, rules.text, random.Random(0), matches=5) > 20


def test_a_pile_that_only_legal_bounds_has_just_its_own_facts():
    game = game_of(rules_from_text(GAME), "compiled")
    assert [game.perft(depth) for depth in (1, 2, 3, 4)] == [2, 4, 8, 15]
    assert (len(game.batched.vocabulary.facts), find_warnings(game.rules)) == (10, [])


def test_numbers_that_only_legal_bounds_are_found_by_visiting_every_state():
    text = GAME.replace("leq(K,N)", "fits(K,N)").replace("init(pile(7))", "init(pile(N)) :- less(9,2,N)")
    text += "fits(K,N) :- less(N,K,M) & leq(0,M) less(A,B,C) :- minus(A,B,C) take(K) :: less(K,1,M) ==> spare(M)"
    assert assert_plays_as_the_reference(game_of(rules_from_text(text), "compiled"), text, random.Random(0)) > 12


def test_a_number_with_no_bound_is_followed_to_the_end_of_play():
    text = (
        "role(a) control(a) init(n(0)) legal(up) legal(stop) terminal :- stop up :: n(N) & plus(N,1,M) ==> ~n(N) & n(M)"
    )
    state = game_of(rules := rules_from_text(text), "prolog").initial
    for _ in range(300):
        state = state.play("up")
    assert (state.facts, ("plus", "1999", "1", "2000") in {rule.head for rule in rules.rules}) == ({"(n 300)"}, True)
    assert ["without bound" in warning.message for warning in find_warnings(rules)] == [True]


def random_game(rng):
    """Helpers that call each other in every mode. Each move records which of them hold."""
    relations = [("n", 1), ("e", 2), ("on", 1), ("on", 1)]

    def term(depth=0):
        roll = rng.random()
        return rng.choice("XYZ") if roll < 0.75 else rng.choice("123_") if roll < 0.96 or depth else f"f({term(1)})"

    def number():
        return rng.choice("XYZXYZ12")

    def atom():
        name, arity = rng.choice(relations)
        return f"{name}({','.join(term() for _ in range(arity))})"

    def literal(depth=0):
        kinds = [atom] * 6 + [
            lambda: f"~{atom()}",
            lambda: f"{rng.choice(['same', 'distinct'])}({number()},{number()})",
            lambda: f"leq({number()},{number()})",
            lambda: f"{rng.choice(['plus', 'minus', 'times'])}({number()},{number()},{number()})",
        ]
        nested = [
            lambda: f"~({literal(1)} & {literal(1)})",
            lambda: f"({literal(1)} | {literal(1)} & {literal(1)})",
            lambda: f"countofall({number()},n(X) & {literal(1)} & n(Y) & n(Z),{number()})",
        ]
        return rng.choice(kinds + nested * (not depth))()

    rules = ["role(a) control(a) n(1) n(2) n(3) e(1,2) e(2,3) e(3,3) legal(flip(X)) :- n(X)"]
    rules += ["flip(X) :: (on(X) ==> ~on(X)) & (~on(X) ==> on(X)) & (seen(S) ==> ~seen(S)) terminal :- n(4)"]
    for helper in "pqrs":
        for _ in range(rng.randint(1, 2)):
            body = " & ".join(literal() for _ in range(rng.randint(0, 3)))
            rules.append(f"{helper}({term()},{term()}) :- {body or 'true'}")
        if rng.random() < 0.3:
            rules.append(f"{helper}(X,Y) :- n(X) & leq(X,2) & plus(X,1,Z) & {helper}(Z,Y) & {literal(1)}")
        relations += [(helper, 2)] * 2
        asked = rng.choice(["n(X) & n(Y) & {}", "n(X) & {} & n(Y)", "{} & n(X) & n(Y)"]).format(f"{helper}(X,Y)")
        rules.append(f"flip(K) :: {asked} ==> seen({helper}(X,Y))")
    return "\n".join(rules)


def test_random_helpers_mean_what_they_mean_top_down(seeds=range(20), engine="prolog"):
    played = 0
    for seed in seeds:
        text = random_game(rng := random.Random(seed))
        try:
            rules = rules_from_text(text)
        except RulesError as error:
            assert "answer with a variable" in error.problems[0].message, text
        else:
            assert_plays_as_the_reference(game_of(rules, engine), text, rng, matches=1, most_plies=8)
            played += 1
    assert played > len(seeds) * 0.7


@pytest.mark.parametrize(
    ("marked", "complaint"),
    [
        ("terminal :- @evaluate(plus(1,1),X)", "built-in 'evaluate'"),
        ("terminal :- @setofall(X,amount(X),L)", "built-in 'setofall'"),
        ("terminal :- true(@pile(1))", "classic GDL"),
        ("legal(wait(@Long))", "Nothing gives 'Long' a value"),
        ("take(K) :: @mark(Where)", "Nothing gives 'Where' a value"),
        ("take(K) :: @a | b", "Join effects with '&'"),
        ("terminal :- amount(X) & @X", "must start with a name"),
        ("terminal :- leq(1,@one)", "whole number"),
        ("@role(R) :- rival(R,S)", "List the roles as facts, such as role(white)"),
        ("terminal :- ~@odd odd :- terminal", "'terminal' needs 'odd' to be false"),
        ("goal(ann,@150)", "from 0 to 100"),
        ("init(copy(N)) :- @pile(N)", "'init' may not depend"),
        ("terminal :- up(1) up(N) :- @plus(N,1,M) & up(M)", "without bound"),
        ("terminal :- p(X) p(X) :- ~q(X) & @p(f(X)) q(1)", "keep growing"),
        ("@terminal :- " + " & ".join(f"(amount(A{n}) | pile(B{n}))" for n in range(14)), "10,000 alternatives"),
    ],
    ids=lambda value: value[:30],
)
def test_errors_point_at_their_cause(marked, complaint):
    assert_single_problem(errors(marked.replace("@", "") + GAME), marked, complaint)


@pytest.mark.parametrize(
    ("marked", "complaint"),
    [
        ("terminal :- @pille(1)", "Did you mean 'pile'?"),
        ("terminal :- @pile(1,2)", "1 argument elsewhere"),
        ("terminal :- @leq(N,0) & pile(N)", "from left to right"),
        ("take(K) :: ~@pile(Any)", "deletes nothing"),
        ("@plus(1,1,3)", "built in"),
        ("terminal :- pile(9) @amount(N)", "put '&' before it"),
        ("terminal :- pile(Size) & leq(9,Size) & amount(@Szie)", "Did you mean 'Size'?"),
    ],
)
def test_warnings_point_at_their_cause(marked, complaint):
    text = marked.replace("@", "") + GAME.replace("amount(K) & pile", "(same(K,1) | same(K,2)) & pile")
    assert_single_problem(find_warnings(rules_from_text(text)), marked, complaint)


def test_a_game_needs_control_only_if_it_has_several_roles():
    assert "Nothing says which role is to move" in errors("role(a) role(b) legal(go) terminal :- go")[0].message
    assert game_of(rules_from_text("role(a) legal(go) terminal :- go"), "prolog").initial.play("go").goals == (0,)


def test_tests_and_layout_do_not_change_the_identity():
    tested = rules_from_text(f"use(tests)\n{GAME.replace(' & ', '&')} never(big) :- pile(N) & leq(8,N)")
    assert tested.identity == rules_from_text(GAME).identity != rules_from_text(GAME.replace("7", "8")).identity


def test_why_shows_the_rules_as_they_were_written():
    explanation = game_of(rules_from_text(GAME), "prolog").initial.why("(legal ann (take 3))")
    assert "line 4: legal(take(K)) :- amount(K) & pile(N) & leq(K,N)" in str(explanation)
