"""Chance and percepts in the language, on both engines."""

import pytest

import ggp
from gdl.loading import rules_from_text
from tests.engines.support import BOTH
from tests.small_games import GAMBLE, HANDS, KUHN, NIM, SECRET_COIN, game

EVERY_MOVE = "(<= (sees ?p (did ?r ?m)) (role ?p) (does ?r ?m))"


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize(
    ("text", "chance", "hidden"),
    [
        (NIM, False, False),
        (GAMBLE, True, False),
        (SECRET_COIN, True, True),
        (KUHN, True, True),
        (KUHN + EVERY_MOVE, True, False),
        (NIM + "(<= (sees ann (took ?k)) (does bob (take ?k)))", False, True),
        (NIM + "(<= (sees ?p (took ?k)) (role ?p) (does ?r (take ?k)))", False, False),
        (NIM + "(<= (sees ?p (pile ?n)) (role ?p) (next (pile ?n)))", False, False),
        (NIM + "(<= (sees ?p (took ?k)) (role ?p) (does ?r (take ?k)) (not (true (pile 7))))", False, True),
        (HANDS + "(<= (sees ann hello) (does ann rock))", False, False),  # it ends before anything could be hidden
    ],
)
def test_what_a_game_leaves_to_chance_or_hides(text, chance, hidden, kind):
    assert (game(text, kind).chance, game(text, kind).hidden) == (chance, hidden)


@pytest.mark.parametrize(
    ("told", "hidden"),
    [
        ("(<= (sees ?p (did ?r ?m)) (role ?p) (does ?r ?m) (distinct ?p ?r))", False),
        ("(<= (sees ?p (did ?r ?m)) (role ?p) (does ?r ?m) (not (true (cell 1 8 white))))", True),
        ("(<= (sees white (did ?m)) (does black ?m))", True),
    ],
)
def test_a_large_game_hides_nothing_only_if_every_move_is_always_told(told, hidden):
    assert game(ggp.load("breakthrough").rules.text + told).hidden == hidden


@pytest.mark.parametrize(
    ("rules", "percepts"),
    [
        (NIM + "(<= (sees ann ?n) (true (pile ?n)))", False),  # neither chance nor `does`
        (GAMBLE + "(<= (sees rook ?n) (true (paid ?n)))", False),  # no role
        (GAMBLE + "(<= (sees ann ?n) (true (paid ?n)))", True),
        (NIM + "(<= (sees ann ?k ?k) (does bob (take ?k)))", False),
    ],
)
def test_sees_is_an_ordinary_relation_unless_it_reads_like_a_percept(rules, percepts):
    assert rules_from_text(rules).has_percepts == percepts


def test_only_what_serves_sees_may_read_next():
    helper = "(<= (left ?n) (next (pile ?n))) (<= (sees ann ?n) (left ?n))"
    assert game(NIM + helper).initial.sees("(take 3)") == (("7",), ())
    with pytest.raises(ggp.GGPError, match="'next' cannot be in the body"):
        rules_from_text(NIM + helper + "(<= terminal (left 3))")


@pytest.mark.parametrize("kind", BOTH)
def test_each_role_is_told_its_own_percepts(kind):
    kuhn = game(KUHN, kind)
    assert (kuhn.roles, kuhn.players) == (("first", "second", "random"), ("first", "second"))
    assert kuhn.initial.sees("(deal 2 3)") == (("(card 2)",), ("(card 3)",), ())
    end = kuhn.initial.play("(deal 2 3)").play("bet").play("fold")
    assert end.goals == (75, 25, 0)
    assert kuhn.playouts(20, seed=0).decided.all()


def test_without_sees_everyone_is_told_every_move():
    told = ("(did ann gamble)", "(did random noop)")
    assert game(GAMBLE).initial.sees("gamble") == (told, told)
