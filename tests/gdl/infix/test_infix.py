import random
import re

import pytest

from gdl.checks import RulesError, find_warnings
from gdl.comments import leading_comment
from gdl.loading import load_rules, rules_from_text
from gdl.syntax.infix import to_infix
from gdl.syntax.parser import MAX_NESTING, parse_rules
from gdl.writing import plain_gdl
from ggp.config_files import read_request
from ggp.games import game_of
from tests.gdl.infix.test_operations import GAME as OPERATIONS
from tests.gdl.test_checks import GAME as PREFIX, assert_single_problem, errors

CLASSIC = """
% Count to three.
role(solo) init(step(1)) succ(1,2) succ(2,3)
legal(solo,go)
next(step(Y)) :- true(step(X)) &
  succ(X,Y) & does(solo,go)
terminal :- true(step(3))
goal(solo,100) :- terminal
"""
PROLOG = """/* Count to three. */
role(solo). init(step(1)). succ(1, 2). succ(2, 3). legal(solo, go).
next(step(Y)) :- true(step(X)), succ(X, Y), does(solo, go).
terminal :- true(step(3)).
goal(solo, 100) :- terminal.
"""
HELPERS = """
role(a) role(b) rival(a,b) rival(b,a) n(1) n(2) init(control(a)) equal(X,X)
legal(put(X)) :- n(X) & ~on(X,_) & (free(X) | same(X,2))
free(X) :- ~(on(Y,R) & equal(X,Y))
put(X) :: control(R) & rival(R,S) ==> on(X,R) & turn(R,S)
turn(a,S) :: ~control(a) & control(S)
terminal :- countofall(X,on(X,R),N) & leq(2,N)
goal(R,G) :- on(X,R) & plus(X,1,2,G)
"""


def test_every_syntax_gives_the_same_game():
    assert len({rules_from_text(text).identity for text in (PREFIX, CLASSIC, PROLOG)}) == 1
    assert rules_from_text(CLASSIC).description == leading_comment(rules_from_text(CLASSIC)) == "Count to three."


@pytest.mark.parametrize("name", ["breakthrough", "reversi", "pig"])
def test_bundled_games_are_the_same_in_infix(name):
    rules = load_rules(name)
    terms = [rule.as_term() for rule in rules.rules]
    assert [rule.as_term() for rule in rules_from_text("\n".join(map(to_infix, terms))).rules] == terms


@pytest.mark.parametrize(
    ("infix", "prefix"),
    [
        ("p :- a & b | c", "(<= p a b) (<= p c)"),
        ("p :- a & (b | ~c) & d()", "(<= p a (or b (not c)) d)"),
        ("p :- ~(a & b) & ~(c | d) & ~~e", "(<= p (or (not a) (not b)) (not c) (not d) e)"),
        (r"p :- \+ a, not(b), \+ (c, d), (e ; f).", "(<= p (not a) (not b) (or (not c) (not d)) (or e f))"),
        ("p :- q(_,_,_1,-3) & count(N,a & ~b)", "(<= p (q ?_2 ?_3 ?_1 -3) (count ?n a (not b)))"),
        ("p :- q(Ab,AB,aB,ab)", "(<= p (q ?ab ?ab_2 ab ab_2))"),
        ("role (a) p :- q\n(1,\n2) r", "(role a) (<= p (q 1 2)) r"),
    ],
)
def test_infix_is_read_as_prefix(infix, prefix):
    assert parse_rules(infix, "f").rules == parse_rules(prefix, "f").rules


@pytest.mark.parametrize(
    ("marked", "complaint"),
    [
        ("a(1) @(role x)", "starts in the infix syntax"),
        ("p :- q @(<= p q)", "starts in the infix syntax"),
        ("p(@?x)", "starts in the infix syntax"),
        ("p(1) @<= q", "starts in the infix syntax"),
        ("p(1) @; a note", "start with '%'"),
        ("p@(1,q(2) :- r", "never closed"),
        ("p(1)@)", "closes nothing"),
        ("p(1 @2)", "Expected ',' or ')'"),
        ("p :- q & @& r", "Expected a condition"),
        ("p(X) :- succ(X,Y) & X @< Y", "leq(A,B)"),
        ("p(@[1,2])", "Lists"),
        ("f(X) @:= 1", "':='"),
        ("p(a@\u200b)", "U+200B"),
        ("@Role(a)", "lower case"),
        ("p(@X) :- ~succ(X,2)", "Perhaps write p(X) :- x_value(X) & ~succ(X,2)"),
        ("p :- @legal(solo,go,now)", "Write legal(role,move)"),
        ("p" + "(f" * MAX_NESTING + "(@x" + ")" * (MAX_NESTING + 1), "nest deeper"),
        ("p :- " + "~" * (MAX_NESTING + 1) + "@~" + "~" * 5000 + "q", "nest deeper"),
        ("@p :- " + "q & " * 6000 + "q", "limit of 10,000 words"),
        ("@p :- " + " & ".join(["(a | b & c)"] * 40), "10,000 alternatives"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_point_at_their_cause(marked, complaint):
    assert_single_problem(errors(marked.replace("@", "") + CLASSIC), marked, complaint)


def test_a_prefix_file_may_not_go_on_in_infix():
    for ending in ("p :- q(X)", "take(K) :: ~pile(K)"):
        [problem] = errors(PREFIX + ending)
        assert "starts in prefix KIF" in problem.message


def test_each_broken_sentence_is_reported():
    problems = errors(CLASSIC + "p(1 :- q &\nr\nfine(1)\ns :- t &")
    assert [problem.position.line for problem in problems] == [9, 12]


def test_the_deepest_nesting_can_be_translated():
    formula = "pile(0)"
    for level in range(MAX_NESTING - 2):
        formula = f"(amount(1) & {formula} | pile({level}))"
    assert game_of(rules_from_text(f"{OPERATIONS} terminal :- {formula}"), "prolog").initial.terminal


@pytest.mark.parametrize("suffix", [".hrf", ".txt", ".pl", ""])
def test_training_takes_an_infix_file_of_any_name(tmp_path, suffix):
    (path := tmp_path / f"game{suffix}").write_bytes(f"% game: mine\nrun :: ran{OPERATIONS}".encode("utf-16"))
    (config := tmp_path / "game.yaml").write_text("generations: 1")
    assert read_request(path, {}, {}).rules.roles == read_request(config, {}, {}).rules.roles == ("ann", "bob")


@pytest.mark.parametrize("text", [CLASSIC, PROLOG, HELPERS], ids=["classic", "prolog", "ops"])
def test_mutated_rules_load_or_get_located_errors(text):
    rng = random.Random(0)
    words = re.findall(r"\w+|:-|::|==>|\n|\S", re.sub("%.*|/.*", "", text))
    extras = ["~", "|", ";", "not", "and", "or", "_", "true", "countofall", "same", "role", "next", "?", "\\+"]
    names, refused = [index for index, word in enumerate(words) if word.isalnum()], 0
    for _ in range(100):
        mutated = list(words)
        anywhere = rng.random() < 0.5
        mutated[rng.randrange(len(words)) if anywhere else rng.choice(names)] = rng.choice(
            words + extras * 5 if anywhere else [words[index] for index in names]
        )
        changed = " ".join(mutated).replace(" (", "(")
        try:
            problems = find_warnings(rules := rules_from_text(changed))
            assert rules_from_text(plain_gdl(rules)).roles == rules.roles
        except RulesError as error:
            assert error.problems[0].source_line in changed
            problems, refused = error.problems, refused + 1
        assert all(problem.source_line == changed.split("\n")[problem.position.line - 1] for problem in problems)
    assert 0 < refused < 100
