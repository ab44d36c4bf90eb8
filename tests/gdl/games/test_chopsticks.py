import pytest

from tests.gdl.games.support import engine_for, facts, load, mover, play, reachable, solve


def hands(state):
    """As "1-1 2-0": the first player's left and right, then the second's."""
    fingers = {(role, side): n for role, side, n in facts(state, "hand")}
    return " ".join(f"{fingers[role, 'left']}-{fingers[role, 'right']}" for role in ("first", "second"))


def splits(state):
    return [move for move in state.legal(mover(state)) if move.startswith("(split")]


def test_a_tap_empties_the_tapping_hand_and_the_last_hand_loses(engine):
    state = play(load("chopsticks", engine).initial, "tap left right")
    assert hands(state) == "0-1 1-2"
    assert state.score == (1, 2)
    state = play(state, "split 3 0, tap right left")
    assert hands(state) == "0-0 4-0"
    assert state.goals == (0, 100)
    assert state.score == (0, 1)


def test_a_classic_tap_keeps_its_fingers_and_five_or_more_is_out(engine):
    state = play(load("chopsticks_classic", engine).initial, "tap left right, tap right left, tap left left")
    assert hands(state) == "3-1 4-2"
    state = play(state, "tap left left")
    assert hands(state) == "0-1 4-2"
    assert state.legal("first") == ("(tap right left)", "(tap right right)")
    state = play(state, "tap right right, tap left right")
    assert hands(state) == "0-0 4-3"
    assert state.goals == (0, 100)


def test_a_split_makes_a_different_pair_of_at_most_four(engine):
    state = play(load("chopsticks_classic", engine).initial, "tap left right, tap right left")
    assert hands(state) == "3-1 1-2"
    assert splits(state) == ["(split 0 4)", "(split 2 2)", "(split 4 0)"]
    state = play(state, "tap left left")
    assert hands(state) == "3-1 4-2"
    assert splits(state) == ["(split 3 3)"]


@pytest.mark.parametrize("name", ["chopsticks", "chopsticks_classic"])
@pytest.mark.parametrize(("split", "revivals"), [("any", ["(split 1 1)"]), ("both_alive", [])])
def test_both_alive_lets_a_split_empty_a_hand_but_not_revive_one(engine, name, split, revivals):
    state = play(load(f"{name}:split={split}", engine).initial, "split 2 0, split 0 2")
    assert hands(state) == "2-0 0-2"
    assert splits(state) == revivals


def after_idle_plies(name, engine, plies):
    """Splits alone come back to the start every four plies."""
    return play(load(name, engine).initial, ", ".join(["split 2 0, split 2 0, split 1 1, split 1 1"] * (plies // 4)))


@pytest.mark.parametrize("name", ["chopsticks", "chopsticks_classic"])
def test_the_game_is_drawn_after_ply_fifty(engine, name):
    state = play(after_idle_plies(name, engine, 48), "split 2 0")
    assert not state.terminal
    assert play(state, "split 2 0").goals == (50, 50)


def test_ply_fifty_may_decide_the_game(engine):
    state = after_idle_plies("chopsticks_classic", engine, 44)
    state = play(state, "tap left right, tap right left, split 4 0, split 3 0, split 2 2")
    assert hands(state) == "2-2 3-0"
    assert play(state, "tap left left").goals == (50, 50)

    state = after_idle_plies("chopsticks_classic", engine, 44)
    state = play(state, "tap left right, split 3 0, split 2 0, split 2 1, tap left right")
    assert hands(state) == "2-0 2-3"
    state = play(state, "tap right left")
    assert facts(state, "ply") == {(50,)}
    assert state.goals == (0, 100)


@pytest.mark.parametrize(("name", "count"), [("chopsticks", 30), ("chopsticks_classic", 1116)])
def test_positions(name, count):
    engine = engine_for(name, "compiled")
    positions = {
        frozenset(fact for fact in state if not fact.startswith("(ply"))
        for states in reachable(engine)
        for state in engine.facts(states)
    }
    assert len(positions) == count


def test_chopsticks_is_a_draw():
    assert solve(engine_for("chopsticks", "compiled"), lambda expansion, _: expansion.goals[:, 0]) == 50


def test_the_second_player_wins_the_classic_game_in_26_plies():
    def sooner_is_better(expansion, ply):
        return (expansion.goals[:, 0] - 50) // 50 * (100 - ply)

    assert solve(engine_for("chopsticks_classic", "compiled"), sooner_is_better) == -(100 - 26)
