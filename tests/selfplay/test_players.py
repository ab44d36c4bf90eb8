import random

import numpy as np
import pytest

import ggp
from selfplay.lookup.index import ABSENT, RowIndex
from selfplay.players.heuristic import HeuristicPlayer
from selfplay.players.perfect import PerfectPlayer
from tests import small_games
from tests.gdl.games.support import play
from tests.gdl.games.test_go3d import SUPERKO
from tests.small_games import best_goals, game, is_best, mover, random_state

CLASSICS = ["level0", "level1", "level2", "level3", "level4", "level5:games=1", "level6:games=1", "heuristic:depth=2"]


def boxes(drawing):
    """The state with these lines drawn, in which no box is complete yet."""
    rows = drawing.split()[::-1]
    state = ggp.load(f"dots_and_boxes:rows={len(rows) // 2},columns={len(rows[0]) // 2}").initial
    for y, row in enumerate(rows):
        for x, mark in enumerate(row):
            if mark in "-|":
                state = state.play(f"(draw {x // 2 + 1} {y // 2 + 1} {(x + 1) // 2 + 1} {(y + 1) // 2 + 1})")
    return state


def choices(spec, state, times=25):
    player = ggp.player(spec, state.game, seed=0)
    return {player.choose(state, mover(state)) for _ in range(times)}


def solution(name):
    loaded = game(name) if "(role" in name else ggp.load(name)
    return PerfectPlayer(loaded.batched, np.random.default_rng(0)).solution()


def test_level_1_takes_a_box_and_level_2_gives_none():
    open_box = boxes("""
        +-+.+
        |....
        +-+.+""")
    assert choices("level1", open_box) == {"(draw 2 1 2 2)"}
    two_sides = boxes("""
        +-+.+
        |....
        +.+.+""")
    assert choices("level1", two_sides, 80) == set(two_sides.legal("first"))
    assert choices("level2", two_sides) == {"(draw 2 1 3 1)", "(draw 2 2 3 2)", "(draw 3 1 3 2)"}


def test_level_3_gives_away_the_shortest_chain():
    state = boxes("""
        +-+-+.+
        ....|.|
        +-+.+.+
        ..|.|.|
        +.+.+.+""")
    assert len(choices("level2", state, 60)) > 4
    assert choices("level3", state) == {"(draw 1 1 1 2)", "(draw 1 1 2 1)"}


def test_level_4_declines_two_boxes_to_keep_control():
    state = boxes("""
        +-+-+-+-+-+
        ...........
        +-+-+-+-+-+
        |..........
        +-+-+-+-+-+""")
    for x in range(2, 5):
        state = state.play(f"(draw {x} 1 {x} 2)")
    assert choices("level3", state) == {"(draw 5 1 5 2)"}
    for level in ("level4", "level5", "level6"):
        assert choices(level, state, 3) == {"(draw 6 1 6 2)"}


@pytest.mark.parametrize(("stronger", "weaker"), [("level1", "level0"), ("level2", "level1"), ("level4", "level3")])
def test_the_ladder(stronger, weaker):
    assert ggp.match(stronger, weaker, game="dots_and_boxes:rows=3,columns=3", games=60, seed=0).score > 0.6


@pytest.mark.parametrize("spec", CLASSICS)
@pytest.mark.parametrize("rules", ["COUNCIL", "HANDS", "LOCK"])
def test_every_player_plays_any_game(spec, rules):
    loaded = game(getattr(small_games, rules))
    report = ggp.match(*[spec] * len(loaded.roles), game=loaded, games=3, seed=0)
    assert (report.games, report.undecided) == (3, 0)


@pytest.mark.parametrize("engine", ["compiled", "prolog"])
@pytest.mark.parametrize("spec", ["level1", "level4", "heuristic", "perfect"])
def test_without_a_score_the_goal_decides(spec, engine):
    state = game(small_games.NIM, engine).initial.play("(take 3)").play("(take 3)").play("(take 1)")
    assert choices(spec, state, 5) == {"(take 3)"}


@pytest.mark.parametrize("spec", ["level3", "heuristic:depth=2", "uct:playouts=20"])
def test_no_player_breaks_superko(spec):
    state = play(ggp.load("go3d:size=3").initial, SUPERKO, "place")
    assert "(place 2 1 1)" not in state.legal("white")  # a capture, which each of these players would like
    assert choices(spec, state, 10) <= set(state.legal("white"))


def test_the_levels_come_to_an_end_in_a_game_that_does_not():
    state = game(small_games.PING_PONG).initial
    assert ggp.player("level5", state.game).choose(state, "ann") in ("ping", "pong")


@pytest.mark.parametrize("first", ["ann", "bob"])
def test_a_forced_reply_is_foreseen_from_either_seat(first):
    # The roles' goals are exchanged, so leaving one counter forces the other to lose; leaving none loses at once.
    rules = (
        small_games.NIM.replace("(goal ?r 0)", "(goal ?r x)").replace("?r 100)", "?r 0)").replace("?r x)", "?r 100)")
    )
    misere = game(rules.replace("(pile 10)", "(pile 4)").replace("(init (control ann))", f"(init (control {first}))"))
    assert choices("level2", misere.initial) == {"(take 3)"}
    forced = misere.initial.play("(take 3)")
    assert ggp.player("uct", misere).analyse(forced).values[misere.roles.index(first)] == 1


def test_influence_goes_to_the_nearer_side():
    go = ggp.load("go3d:size=3")
    influence = HeuristicPlayer(go.rules, go.batched, 1, 60, np.random.default_rng(0))._influence
    state = go.initial.play("(place 1 2 2)")
    assert influence(state._batch).tolist() == [[26, 0]]
    assert influence(state.play("(place 3 2 2)")._batch).tolist() == [[8, 8]]  # the middle layer is as near to both
    assert choices("heuristic", state.play("pass")) == {"pass"}  # which ends the game, with a win


def test_a_pass_is_always_considered_and_wins_ties():
    with_pass = game(small_games.TIC_TAC_TOE + "(<= (legal ?r pass) (true (control ?r)))")
    state = with_pass.initial.play("(mark 2 2)").play("pass")
    assert choices("heuristic:samples=1", state) == {"pass"}  # a second mark only takes up a cell that was leaning
    idle = small_games.TIC_TAC_TOE.replace("(<= (next (cell ?x ?y ?role)) (does ?role (mark ?x ?y)))", "")
    idle += "(<= (legal ?r pass) (true (control ?r))) (<= (next (cell ?x ?y blot)) (does ?r (mark ?x ?y)))"
    assert choices("heuristic", game(idle).initial) == {"pass"}


def test_heuristic_beats_random_at_go():
    assert ggp.match("heuristic", "random", game="go3d:size=3", games=30, seed=0).score > 0.85


@pytest.mark.parametrize(
    ("name", "goals", "score"),
    [
        ("chopsticks", [50, 50], None),
        ("chopsticks_classic", [0, 100], None),
        ("dots_and_boxes:rows=2,columns=2", [100, 0], [3, 1]),
        ("dots_and_boxes:rows=2,columns=3", [0, 100], [2, 4]),
    ],
)
def test_known_results(name, goals, score):
    solved = solution(name)
    assert solved.goals == goals
    assert score in (None, solved.score)
    assert name != "chopsticks_classic" or solved.plies == 26


def test_perfect_agrees_with_plain_minimax():
    rng = random.Random(0)
    for text in (small_games.TIC_TAC_TOE, small_games.NIM, small_games.COUNCIL):
        player = ggp.player("perfect", game(text), seed=0)
        assert tuple(solution(text).goals) == best_goals(game(text).initial)
        for _ in range(40):
            state = random_state(game(text).initial, rng.randint(0, 1 if text == small_games.COUNCIL else 5), rng)
            assert is_best(state, player.choose(state, mover(state)))


def test_perfect_wins_soonest_and_loses_latest():
    state = game(small_games.TIC_TAC_TOE).initial.play("(mark 1 1)").play("(mark 1 2)").play("(mark 2 2)")
    assert choices("perfect", state) == {"(mark 3 3)"}
    assert choices("perfect", state.play("(mark 1 3)")) == {"(mark 3 3)"}


def test_perfect_copes_with_cycles():
    circling = small_games.NIM + "(<= (legal ?r (take 0)) (true (control ?r))) (<= (less 0 ?n ?n) (succ ?n ?m))"
    assert solution(circling).goals == [50, 50]  # whoever faces a multiple of four waits for ever
    assert solution(circling.replace("(pile 10)", "(pile 3)")).plies == 1


def test_perfect_refuses_what_it_cannot_solve():
    with pytest.raises(ggp.GGPError, match="too large for `perfect`, which solves up to 2,000,000 states"):
        ggp.match("perfect", "random", game="dots_and_boxes")
    with pytest.raises(ggp.GGPError, match="simultaneous"):
        ggp.match("perfect", "random", game=game(small_games.HANDS))


def test_perfect_gets_no_random_opening():
    report = ggp.match("perfect", "random", game="chopsticks_classic", games=40, seed=0)
    assert (report.opening_plies, report.by_role["second"]["wins"][0]) == (0, 20)


def test_the_row_index_agrees_with_a_dict():
    rng, index, expected = np.random.default_rng(0), RowIndex(2), {}
    for _ in range(30):
        rows = rng.integers(40, size=(rng.integers(200), 2)).astype(np.uint64) << np.uint64(58)
        assert index.find(rows).tolist() == [expected.get(row.tobytes(), ABSENT) for row in rows]
        assert index.add(rows).tolist() == [expected.setdefault(row.tobytes(), len(expected)) for row in rows]
