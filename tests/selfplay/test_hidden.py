"""Games with secrets: views, beliefs, equilibria, and what players are given."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import ggp
from engines.views import ByView
from nets.encoding.recall import Recall
from selfplay.hidden import beliefs
from selfplay.hidden.memories import Memories
from selfplay.hidden.tree import GameTree
from selfplay.players.recipes import solver
from tests.small_games import KUHN, SECRET_COIN, game

# Chance hides one of four digits in each of twelve places. Only then is Ann told them, one at a time.
PASSWORD = f"""
(role ann) (role random) (digit 0) (digit 1) (digit 2) (digit 3) (init (hiding 0))
{" ".join(f"(succ {n} {n + 1})" for n in range(12))}
(<= (legal random (hide ?d)) (true (hiding ?n)) (succ ?n ?m) (digit ?d))
(<= (legal random noop) (true (telling ?n)))
(legal ann wait) (legal ann hum)
(<= (next (hiding ?m)) (true (hiding ?n)) (succ ?n ?m) (distinct ?m 12))
(<= (next (telling 0)) (true (hiding 11)))
(<= (next (telling ?m)) (true (telling ?n)) (succ ?n ?m))
(<= (next (at ?n ?d)) (true (hiding ?n)) (does random (hide ?d)))
(<= (next (at ?n ?d)) (true (at ?n ?d)))
(<= (sees ann (at ?n ?d)) (true (telling ?n)) (true (at ?n ?d)))
(<= terminal (true (telling 12))) (goal ann 100)
"""
THREE_DOORS = """
(role ann) (role random) (door 1) (door 2) (door 3) (init hiding)
(<= (legal random (hide ?d)) (true hiding) (door ?d)) (<= (legal ann noop) (not (true choosing)))
(<= (legal random (open ?d)) (true opening) (door ?d) (distinct ?d 1) (not (true (prize ?d))))
(<= (legal random noop) (true choosing)) (<= (legal ann stay) (true choosing)) (<= (legal ann switch) (true choosing))
(<= (next (prize ?d)) (or (does random (hide ?d)) (true (prize ?d))))
(<= (next opening) (true hiding)) (<= (next choosing) (true opening)) (<= (next over) (true choosing))
(<= (sees ann (open ?d)) (does random (open ?d)))
(<= (next won) (does ann stay) (true (prize 1))) (<= (next won) (does ann switch) (not (true (prize 1))))
(<= terminal (true over)) (<= (goal ann 100) (true won)) (<= (goal ann 0) (not (true won)))
"""


def random_play(own, role, rng):
    """Each state of a random game, with the role's view of it."""
    state, view, seat = own.initial, own.view(role), own.roles.index(role)
    while not state.terminal:
        yield state, view
        joint = [rng.choice(state.legal(each)) for each in own.roles]
        state, view = state.play(joint), view.after(joint[seat], state.sees(joint)[seat])


@pytest.mark.parametrize("kind", ["compiled", "prolog"])
def test_a_view_knows_its_moves_and_the_states_that_agree_with_it(kind):
    start = game(KUHN, kind).view("first")
    view = start.after("NOOP", ["( card  2 )"])
    assert (start.history, view.history, view.legal) == ((), (("noop", ("(card 2)",)),), ("bet", "check"))
    assert len({view, start.after("noop", ("(card 2)",)), start.after("noop", ["(card 3)"])}) == 2
    held = Counter(fact for state in view.sample(100, seed=0) for fact in state.facts if "holds" in fact)
    assert held == {"(holds first 2)": 100, "(holds second 1)": 50, "(holds second 3)": 50}
    assert view.after("bet", []).after("noop", ["(did fold)"]).legal == ()


@pytest.mark.parametrize(("move", "percepts"), [("noop", ["(card 9)"]), ("noop", []), ("bet", ["(card 2)"]), ("x", [])])
def test_a_view_that_no_play_gives_is_refused(move, percepts):
    with pytest.raises(ggp.GGPError, match="No play agrees with this view: at ply 1, first cannot play"):
        game(KUHN).view("first").after(move, percepts).sample(1)


def test_states_are_as_likely_as_the_chance_behind_them():
    view = game(THREE_DOORS).view("ann").after("noop", []).after("noop", ["(open 3)"])
    assert sum("(prize 2)" in state.facts for state in view.sample(300, seed=0)) == 200


@pytest.mark.parametrize("seed", range(3))
def test_a_belief_that_loses_every_state_finds_others(seed):
    for state, view in random_play(game(PASSWORD), "ann", random.Random(seed)):
        told = {percept for _, percepts in view.history for percept in percepts}
        assert all(told <= sample.facts for sample in view.sample(5, seed=0)) and view.legal == state.legal("ann")
    assert len(told) == 11  # of 4 million passwords, a belief holds 512


def test_a_player_whose_belief_goes_astray_still_plays_legal_moves(monkeypatch):
    monkeypatch.setitem(beliefs.EFFORTS, "compiled", beliefs.Effort(2, 8, 2, 1))
    assert ggp.match("uct:playouts=8", game=game(PASSWORD), games=3, seed=0).goals == [100]


@pytest.mark.parametrize("role", ["first", "second"])
def test_the_true_state_is_among_those_of_a_complete_belief(role):
    leduc, rng = ggp.load("leduc_poker"), random.Random(0)
    for state, view in (step for _ in range(20) for step in random_play(leduc, role, rng)):
        assert state in view.sample(200, seed=0) and view.legal == state.legal(role)


# OpenSpiel's figures for its own games, in chips: the value for the first player, and even play's exploitability.
@pytest.mark.parametrize(
    ("own", "chip", "value", "even"),
    [(lambda: game(KUHN), 25, -1 / 18, 0.458333), (lambda: ggp.load("leduc_poker"), 3, -0.085606, 2.373611)],
    ids=["kuhn", "leduc"],
)
def test_poker_has_its_published_figures(own, chip, value, even):
    tree = GameTree(engine := own().batched)
    evenly = [player.normalised(np.zeros(player.sequences)) for player in tree.players]
    assert tree.exploitability(evenly) / chip == pytest.approx(even, abs=1e-6)
    assert (solver(engine, np.random.default_rng(0)).solution().goals[0] - 50) / chip == pytest.approx(value, abs=1e-3)


@pytest.mark.parametrize("kind", ["compiled", "prolog"])
def test_perfect_bluffs_as_the_equilibrium_says(kind):
    kuhn = game(KUHN, kind)
    player, view = ggp.player("perfect", kuhn, seed=0), kuhn.view("second").after("noop", ["(card 1)"])
    view = view.after("noop", ["(did check)"])
    assert player.analyse(view).policy == {"second": pytest.approx({"bet": 1 / 3, "check": 2 / 3}, abs=0.01)}
    assert Counter(player.choose(view, "second") for _ in range(600))["bet"] == pytest.approx(200, abs=35)


@pytest.mark.parametrize("player", ["uct", "uct:playouts=100000", "uct:seconds=0.01", "perfect"])
def test_players_switch_doors(player):
    doors = game(THREE_DOORS)
    view = doors.view("ann").after("noop", []).after("noop", ["(open 3)"])
    analysis = ggp.player(player, doors, seed=0).analyse(view)
    assert analysis.policy["ann"]["switch"] > 0.99 and analysis.values[0] == pytest.approx(2 / 3, abs=0.01)


@pytest.mark.parametrize("player", ["uct:playouts=50", "perfect"])
def test_nobody_can_call_a_secret_coin(player):
    ((low, high),) = ggp.match(player, game=game(SECRET_COIN), games=2000, seed=1).goal_intervals
    assert low < 50 < high < low + 5


def test_an_own_player_is_given_its_view_and_nothing_else():
    class Caller:
        def choose(self, view, role):
            given.append((type(view), role, view.history[0][1], view.legal))
            return view.legal[0]

    given = []
    ggp.match(Caller(), "random", game=game(KUHN), games=40, seed=0)
    assert {kind for kind, *_ in given} == {ggp.View} and {role for _, role, *_ in given} == {"first", "second"}
    assert {told for *_, told, _ in given} == {(f"(card {card})",) for card in (1, 2, 3)}
    assert {legal for *_, legal in given} == {("bet", "check"), ("call", "fold")}


@pytest.mark.parametrize(
    ("attempt", "complaint"),
    [
        (lambda kuhn: ggp.player("uct", kuhn).choose(kuhn.initial, "first"), "a view and never a state"),
        (lambda kuhn: ggp.player("uct", kuhn).analyse(kuhn.initial), "a view and never a state"),
        (lambda kuhn: ggp.player("uct", kuhn).choose(kuhn.view("first"), "second"), "the view of first"),
        (lambda kuhn: ggp.player("level2", kuhn), "hides that. Try `uct`"),
        (lambda kuhn: ggp.player("heuristic", kuhn), "hides that. Try `uct`"),
        (lambda kuhn: kuhn.view("random"), "is chance. The players are: first, second"),
        (lambda kuhn: kuhn.view("first").after("noop", "(card 2)"), "a list of terms"),
        (lambda kuhn: ggp.match("perfect", game=game(PASSWORD)), "too large for `perfect`"),
        (lambda kuhn: ggp.train("leduc_poker", dry_run=True, settings={"method": "dqn"}), "Use `method: mmd`"),
        (lambda kuhn: ggp.train("reversi", dry_run=True, settings={"method": "mmd"}), "Use `method: alphazero`"),
    ],
)
def test_what_cannot_work_says_why(attempt, complaint, workspace):
    with pytest.raises(ggp.GGPError, match=complaint):
        attempt(game(KUHN))


def test_training_and_play_give_a_net_the_same_inputs():
    leduc, rng = ggp.load("leduc_poker"), np.random.default_rng(0)
    engine, recall = leduc.batched, Recall.fitting(leduc.batched, length=1)  # a window that the games outlast
    in_play, in_training = ByView(recall.start, recall.after_view, 10), Memories(engine, recall)
    for _ in range(20):
        state, view = engine.initial(1), leduc.view("second")._view
        in_training.start(1)
        while not (expansion := engine.expand(state)).over[0]:
            in_training.add(state, joint := expansion.random_moves(rng))
            view = view.after(engine.move_text(joint[0, 1]), engine.percepts(state, joint)[0][1])
            state = engine.advance(state, joint)
            assert np.array_equal(in_play(view), in_training._memories[1])
    held = {name for name, bit in zip(recall.names, in_play(view)[0], strict=True) if bit}
    assert {"(role second)", f"(ago 0 (does {view.move}))", f"(times 1 (sees {view.steps()[0].percepts[0]}))"} < held


def test_training_nears_an_equilibrium_and_resumes(workspace):
    Path("kuhn.gdl").write_text(KUHN)
    settings = {"mmd.games": 20_000, "mmd.updates": 20, "mmd.batch_size": 256, "evaluation.games": 2}
    first, second = (
        ggp.train("kuhn.gdl", generations=n, workers=1, seed=0, settings=settings).generations[0] for n in (1, 2)
    )
    assert first.exploitability > second.exploitability and second.exploitability < 3  # even play has 11.5
    assert ggp.train("runs/kuhn", generations=2).generation == 2
    for kind in "compiled", "prolog":
        kuhn = ggp.load("kuhn.gdl", kind)
        facing_a_bet = kuhn.view("second").after("noop", ["(card 3)"]).after("noop", ["(did bet)"])
        assert ggp.player("gen2", kuhn).analyse(facing_a_bet).policy["second"]["call"] > 0.95
