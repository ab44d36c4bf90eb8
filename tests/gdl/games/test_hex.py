import random

import pytest

from tests.gdl.games.support import engine_for, facts, load, play, solve


class Hex:
    """An independent implementation, with sets of connected stones where the rules spread from one side."""

    def __init__(self, size, swap):
        self.size, self.swap, self.stones, self.plies = size, swap, {}, 0

    @property
    def mover(self):
        return ("red", "blue")[self.plies % 2]

    def moves(self):
        line = range(1, self.size + 1)
        places = [f"(place {row} {column})" for row in line for column in line if (row, column) not in self.stones]
        return sorted(places + ["swap"] * (self.swap and self.plies == 1))

    def play(self, move):
        if move == "swap":
            self.stones = {cell[::-1]: "blue" for cell in self.stones}
        else:
            self.stones[tuple(map(int, move.strip("()").split()[1:]))] = self.mover
        self.plies += 1

    def has_won(self, role):
        groups = []
        for cell in (cell for cell, owner in self.stones.items() if owner == role):
            touching = [group for group in groups if any(distance(cell, other) == 1 for other in group)]
            groups = [group for group in groups if group not in touching] + [{cell}.union(*touching)]
        return any({1, self.size} <= {cell[role == "blue"] for cell in group} for group in groups)


def distance(one, other):
    down, across = one[0] - other[0], one[1] - other[1]
    return max(abs(down), abs(across), abs(down + across))


@pytest.mark.parametrize(
    ("name", "engine", "games"),
    [("hex", "compiled", 10), ("hex:size=3,swap=on", "compiled", 60), ("hex:size=4,swap=on", "prolog", 6)],
)
def test_random_games_agree_with_another_implementation(name, engine, games):
    game, rng, winners = load(name, engine), random.Random(0), set()
    for number in range(games):
        state, oracle = game.initial, Hex(int(game.rules.options["size"]), game.rules.options["swap"] == "on")
        while not any(won := [oracle.has_won(role) for role in game.roles]):
            assert sorted(map(list, map(state.legal, game.roles))) == sorted([oracle.moves(), ["noop"]])
            assert list(state.legal(oracle.mover)) == oracle.moves()
            move = "swap" if "swap" in oracle.moves() and number % 2 else rng.choice(oracle.moves())
            oracle.play(move)
            state = state.play(move)
            assert facts(state, "cell") == {(*cell, role) for cell, role in oracle.stones.items()}
        assert state.goals == tuple(100 * one for one in won)
        winners.add(won.index(True))
    assert winners == {0, 1}


def test_a_chain_may_turn_back(engine):
    red = ["1 1", "2 1", "3 1", "4 1", "4 2", "3 3", "2 4", "2 5", "3 5", "4 5", "5 5"]
    blue = ["1 2", "1 3", "1 4", "1 5", "2 2", "2 3", "3 2", "5 1", "5 2", "5 3"]
    script = ", ".join(cell for pair in zip(red, blue, strict=False) for cell in pair)
    state = play(load("hex:size=5", engine).initial, script, "place")
    assert state.play(f"(place {red[-1]})").goals == (100, 0)


@pytest.mark.parametrize(("swap", "goal"), [("off", 100), ("on", 0)])
def test_the_first_player_wins_unless_the_second_may_swap(swap, goal):
    assert solve(engine_for(f"hex:size=3,swap={swap}", "compiled"), lambda ended, ply: ended.goals[:, 0]) == goal


def test_the_files_own_tests_pass(cli):
    status, output, _ = cli("check", "hex:size=3")
    assert status == 0 and "2 of 2 pass" in output and "every reachable state" in output and "no problems" in output
