"""The bundled games against figures from independent implementations, and the two engines against each other."""

from typing import NamedTuple

import numpy as np
import pytest

from engines.perft import perft
from tests.gdl.games.support import children, engine_for

# The numbers of move sequences from depth 1, and how many of them are quick enough for the Prolog engine.
PERFT = {
    "breakthrough": ([22, 484, 11132, 256036, 6182818], 3),
    "breakthrough:size=6": ([16, 256, 4308, 71478, 1248290], 2),
    "reversi": ([4, 12, 56, 244, 1396, 8200, 55092, 390216], 3),
    "dots_and_boxes": ([60, 3540, 205320, 11703240], 2),
    "dots_and_boxes:rows=2,columns=2": ([12, 132, 1320, 11880, 95040, 665280, 3991680], 3),
    "dots_and_boxes:rows=3,columns=3": ([24, 552, 12144, 255024, 5100480], 2),
    "abalone": ([44, 1936, 98912, 5045110], 2),
    "go3d": ([126, 15751, 1953250], 2),
    "go3d:size=3": ([28, 757, 19710, 494235], 2),
    "chopsticks": ([6, 24, 48, 56, 48, 192, 384, 448], 5),
    "chopsticks_classic": ([6, 32, 160, 804, 3476, 14768, 61168, 251584], 4),
}

# Of those sequences, how many leave the first player to move. Perft alone cannot see an extra turn.
FIRST_TO_MOVE = {
    "dots_and_boxes": [0, 3540, 0, 11702640],
    "dots_and_boxes:rows=2,columns=2": [0, 132, 0, 11784, 3840, 584640, 1091520, 10327680],
    "dots_and_boxes:rows=3,columns=3": [0, 552, 0, 254808, 21600, 95677920],
}

# Deeper counts, which are quick only where transpositions are merged: a depth and its perft.
DEEP_PERFT = {
    "dots_and_boxes": (5, 655381440),
    "dots_and_boxes:rows=2,columns=2": (8, 19958400),
    "dots_and_boxes:rows=3,columns=3": (7, 1744364160),
}


class RandomPlay(NamedTuple):
    games: int
    mean_length: float
    sd_length: float
    first_wins: float
    draws: float
    second_wins: float
    mean_legal: float  # of the mover, over all plies of all games


RANDOM_PLAY = {
    "breakthrough": RandomPlay(1_000_000, 64.0815, 16.0958, 0.508722, 0.0, 0.491278, 25.6944),
    "breakthrough:size=6": RandomPlay(1_000_000, 28.0944, 8.7307, 0.515348, 0.0, 0.484652, 16.5387),
    "reversi": RandomPlay(1_000_000, 60.4147, 1.2765, 0.453909, 0.041755, 0.504336, 8.4825),
    "dots_and_boxes": RandomPlay(1_000_000, 60.0, 0.0, 0.500108, 0.0, 0.499892, 30.5),
    "dots_and_boxes:rows=2,columns=2": RandomPlay(1_000_000, 12.0, 0.0, 0.420365, 0.158996, 0.420639, 6.5),
    "dots_and_boxes:rows=3,columns=3": RandomPlay(1_000_000, 24.0, 0.0, 0.501446, 0.0, 0.498554, 12.5),
    "abalone": RandomPlay(100_000, 200.0, 0.0, 0.22555, 0.54455, 0.2299, 68.1079),
    "go3d": RandomPlay(100_000, 166.8014, 47.1561, 0.51145, 0.04527, 0.44328, 54.0875),
    "go3d:size=3": RandomPlay(1_000_000, 36.8444, 11.5025, 0.511494, 0.089882, 0.398624, 13.0786),
    "chopsticks": RandomPlay(1_000_000, 3.5894, 1.1073, 0.353524, 0.0, 0.646476, 3.8193),
    "chopsticks_classic": RandomPlay(1_000_000, 11.7985, 8.2948, 0.424649, 0.003826, 0.571525, 4.498),
}

STANDARD_ERRORS = 4


@pytest.mark.parametrize("name", PERFT)
def test_perft(engine, name):
    counts, prolog_depth = PERFT[name]
    expected = counts[:prolog_depth] if engine == "prolog" else counts
    assert perft(engine_for(name, engine), len(expected)) == expected


@pytest.mark.parametrize("name", FIRST_TO_MOVE)
def test_sequences_with_the_first_player_to_move(name):
    engine = engine_for(name, "compiled")
    turn = engine.vocabulary.facts.index("(control first)")
    states, sequences, counts, totals = engine.initial(1), np.ones(1), [], []
    for _ in FIRST_TO_MOVE[name]:
        states, parents = children(engine, states)
        _, distinct, copies = np.unique(states.rows, axis=0, return_index=True, return_inverse=True)
        states, sequences = states[distinct], np.bincount(copies, sequences[parents])
        counts.append(sequences[states.rows[:, turn // 64] >> np.uint64(turn % 64) & 1 == 1].sum())
        totals.append(sequences @ engine.expand(states).counts.prod(axis=1))  # of the next depth
    assert counts == FIRST_TO_MOVE[name]
    depth, total = DEEP_PERFT[name]
    assert totals[depth - 2] == total


def near(expected, deviation, games, reference_games):
    return pytest.approx(expected, abs=STANDARD_ERRORS * deviation * np.sqrt(1 / games + 1 / reference_games))


@pytest.mark.parametrize("name", RANDOM_PLAY)
def test_lengths_and_results_of_random_games(name):
    engine, known = engine_for(name, "compiled"), RANDOM_PLAY[name]
    games = 4096 if name in ("abalone", "go3d") else 32768
    playouts = engine.playouts(engine.initial(games), seed=0)
    assert playouts.decided.all()
    assert (playouts.goals.sum(axis=1) == 100).all()
    assert playouts.lengths.mean() == near(known.mean_length, known.sd_length, games, known.games)
    # The deviation of the squared distances gives the error of a variance.
    squares = (playouts.lengths - playouts.lengths.mean()) ** 2
    assert squares.mean() == near(known.sd_length**2, squares.std(), games, known.games)
    for goal, share in ((100, known.first_wins), (50, known.draws), (0, known.second_wins)):
        assert np.mean(playouts.goals[:, 0] == goal) == near(share, np.sqrt(share * (1 - share)), games, known.games)


@pytest.mark.parametrize("name", RANDOM_PLAY)
def test_mean_number_of_legal_moves(name):
    engine, known = engine_for(name, "compiled"), RANDOM_PLAY[name]
    games = 128 if name == "go3d" else 1024
    rng, states, playing = np.random.default_rng(0), engine.initial(games), np.arange(games)
    plies, moves = np.zeros(games), np.zeros(games)
    while True:
        expansion = engine.expand(states)
        going = ~expansion.terminal
        if not going.any():
            break
        playing, expansion = playing[going], expansion[going]
        plies[playing] += 1
        moves[playing] += expansion.counts.max(axis=1)
        states = engine.advance(states[going], expansion.random_moves(rng))
    # Games are independent and plies are not, so this is a ratio of two sums over games.
    mean = moves.sum() / plies.sum()
    assert mean == near(known.mean_legal, np.std(moves - mean * plies) / plies.mean(), games, known.games)


def described(engine, state):
    """All that an engine says about a state, and its move ids by role and text."""
    expansion = engine.expand(state)
    ids = [{engine.move_text(move): move for move in expansion.legal(0, role)} for role in range(2)]
    summary = engine.facts(state), expansion.terminal.tolist(), expansion.goals.tolist(), expansion.score.tolist()
    return (*summary, [sorted(moves) for moves in ids]), ids


@pytest.mark.parametrize(
    ("name", "games"),
    [
        ("breakthrough", 2),
        ("reversi", 2),
        ("dots_and_boxes", 2),
        ("abalone:layout=daisy", 1),
        ("go3d:size=4", 1),
        ("go3d:size=3,komi=2.5", 5),
        ("chopsticks", 20),
        ("chopsticks_classic", 20),
        ("chopsticks_classic:split=both_alive", 20),
    ],
)
def test_the_engines_agree_on_random_games(name, games):
    compiled, prolog = engine_for(name, "compiled"), engine_for(name, "prolog")
    rng = np.random.default_rng(0)
    for _ in range(games):
        ours, theirs = compiled.initial(1), prolog.initial(1)
        while True:
            (summary, our_ids), (reference, their_ids) = described(compiled, ours), described(prolog, theirs)
            assert summary == reference
            if not our_ids[0]:
                break
            joint = [rng.choice(sorted(moves)) for moves in our_ids]
            ours = compiled.advance(ours, np.array([list(map(dict.get, our_ids, joint))], np.int32))
            theirs = prolog.advance(theirs, np.array([list(map(dict.get, their_ids, joint))], np.int32))


@pytest.mark.parametrize(("name", "piece"), [("breakthrough", "cell"), ("reversi", "cell"), ("dots_and_boxes", "box")])
def test_the_score_counts_pieces(name, piece):
    engine, rng = engine_for(name, "compiled"), np.random.default_rng(0)
    states = engine.initial(16)
    while len(states):
        expansion = engine.expand(states)
        owners = [[fact[:-1].split()[-1] for fact in state if piece in fact] for state in engine.facts(states)]
        assert expansion.score.tolist() == [[pieces.count(role) for role in engine.roles] for pieces in owners]
        going = ~expansion.terminal
        states = engine.advance(states[going], expansion[going].random_moves(rng))
