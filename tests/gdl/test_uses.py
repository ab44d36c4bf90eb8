from gdl.checks import find_warnings
from gdl.loading import rules_from_text
from gdl.syntax.terms import name_of
from tests.gdl.test_checks import GAME

TESTS = "(<= (never late) (past 3)) (<= (past ?x) (true (step ?y)) (succ ?x ?y))"


def test_annotations_and_the_rules_that_only_they_need_are_no_part_of_the_game():
    plain, tested = rules_from_text(GAME), rules_from_text(f"{GAME} (use tests) {TESTS}")
    assert (tested.identity, tested.rules, tested.uses) == (plain.identity, plain.rules, {"tests"})
    assert [name_of(rule.head) for rule in tested.annotations] == ["never", "past"]
    assert len(tested.written) == len(plain.rules) + 3
    assert find_warnings(tested) == []


def test_without_a_use_line_the_names_are_ordinary():
    rules = rules_from_text(f"{GAME} {TESTS} (use hammer) (<= armed (use ?tool) (never ?when))")
    assert (rules.rules, rules.uses, rules.annotations) == (rules.written, set(), ())
    assert find_warnings(rules) == []
