import random
import re

import numpy as np
import pytest

import ggp
from nets.encoding.encoder import Encoder
from nets.encoding.leads import score_leads
from nets.survey import survey_game
from tests import small_games
from tests.nets.support import study
from tests.small_games import TIC_TAC_TOE, random_state

GAMES = {
    "breakthrough": ([8, 8], 64, 2),
    "reversi": ([8, 8], 64, 8),
    "dots_and_boxes": ([6, 6], 36, 8),
    "dots_and_boxes:rows=2,columns=3": ([4, 3], 12, 4),
    "hex": ([7, 7], 49, 2),
    "abalone": ([9, 9], 61, 12),
    "go3d:size=3": ([3, 3, 3], 27, 48),
    "chopsticks": ([], 0, 4),
    "chopsticks_classic": ([], 0, 4),
}


@pytest.mark.parametrize("name", GAMES)
def test_boards_and_symmetries_of_the_bundled_games(name):
    _, encoding = study(name)
    assert (encoding.shape, encoding.mask.sum(), encoding.symmetries.keeping_seats) == GAMES[name]
    assert len(encoding.symmetries) == 2 * encoding.symmetries.keeping_seats
    assert not encoding.shape or len(encoding.loose_moves) <= 4


@pytest.mark.parametrize("name", GAMES)
def test_the_image_of_a_game_is_a_game(name):
    game, encoding = study(name)
    engine, symmetries, rng = game.batched, encoding.symmetries, np.random.default_rng(5)
    facts = np.array(engine.vocabulary.facts)

    def image(states, which):
        true = np.isin(facts, list(engine.facts(states)[0]))
        bits = np.zeros(64 * states.rows.shape[1], bool)
        bits[symmetries.facts[which][true]] = True
        return ggp.States(np.packbits(bits, bitorder="little").view(np.uint64)[None])

    for which in rng.integers(len(symmetries), size=3):
        states = engine.initial(1).without_history()
        mirrored = image(states, which)
        while not (expansion := engine.expand(states)).over[0]:
            assert sorted(symmetries.moves[which][expansion.moves]) == engine.expand(mirrored).moves.tolist()
            moves = expansion.random_moves(rng)
            states = engine.advance(states, moves)
            mirrored = engine.advance(mirrored, np.sort(symmetries.moves[which][moves]))
            assert np.array_equal(mirrored.rows, image(states, which).rows)
        assert engine.expand(mirrored).goals[0, symmetries.roles[which]].tolist() == expansion.goals[0].tolist()


@pytest.mark.parametrize("name", GAMES)
def test_different_states_and_moves_look_different(name):
    game, encoding = study(name)
    survey, encoder = survey_game(game.batched), Encoder(encoding, game.batched)
    inputs = encoder.inputs(survey.states, score_leads(survey.expansion), np.zeros(len(survey.states), np.int64))
    assert len(np.unique(inputs, axis=0)) == len(np.unique(survey.states.rows, axis=0))
    assert len(set(encoding.move_slots.tolist())) == len(encoding.moves)


@pytest.mark.parametrize(
    ("rule", "keeping_seats", "all_told"),
    [
        ("", 8, 16),
        ("(<= (line ?r) (true (cell 1 2 ?r)) (true (cell 3 1 ?r)) (true (cell 1 1 ?r)))", 1, 2),
        ("(<= (line ?r) (true (cell 1 1 ?r)) (true (cell 3 3 ?r)))", 4, 8),
        ("(<= (legal cross resign) (true (control cross)) (true (cell 1 1 nought)))", 2, 2),
        ("(<= (score ?r 1) (true (cell 2 1 ?r))) (<= (score ?r 0) (role ?r) (not (true (cell 2 1 ?r))))", 2, 4),
        ("(<= (next (cell 2 3 cross)) (does nought (mark 1 1)) (empty 2 3))", 1, 1),
    ],
)
def test_a_nearly_symmetric_game_gets_no_false_symmetry(rule, keeping_seats, all_told):
    symmetries = study(TIC_TAC_TOE + rule)[1].symmetries
    assert (symmetries.keeping_seats, len(symmetries)) == (keeping_seats, all_told)


def test_an_asymmetry_that_random_play_never_meets_is_noticed():
    text = (
        ggp.load("breakthrough").rules.text
        + """
    (<= whites_elsewhere (true (cell ?x ?y white)) (distinct ?x 1))
    (<= terminal (not whites_elsewhere))"""
    )
    assert len(study(text)[1].symmetries) == 1


def test_komi_keeps_the_roles_apart():
    symmetries = study("go3d:size=2,komi=0.5")[1].symmetries
    assert len(symmetries) == symmetries.keeping_seats == 48


def test_both_roles_see_the_movers_view():
    game, encoding = study(TIC_TAC_TOE)
    other_way_round = small_games.game(TIC_TAC_TOE.replace("(init (control cross))", "(init (control nought))"))
    seen = []
    for state in (start.initial.play("(mark 2 2)") for start in (game, other_way_round)):
        encoder = Encoder(encoding, state.game.batched)
        views = encoder.views(state._expansion.choosing)
        seen.append(
            (
                encoder.inputs(state._batch, score_leads(state._expansion), views).tolist(),
                encoder.seats(views)[0].tolist(),
            )
        )
    assert seen[0][0] == seen[1][0]
    assert (seen[0][1], seen[1][1]) == ([1, 0], [0, 1])


def test_one_abalone_position_gives_twelve_samples():
    game, encoding = study("abalone")
    encoder, state = Encoder(encoding, game.batched), random_state(game.initial, 21, random.Random(0))
    views = encoder.views(state._expansion.choosing.repeat(300, axis=0), np.random.default_rng(0))
    assert len(np.unique(encoder.inputs(state._batch[[0] * 300], np.zeros((300, 2)), views), axis=0)) == 12


def test_nested_coordinates_are_ordered_by_successor_facts():
    text = re.sub(r"\(cell (\?\w+) (\?\w+) ", r"(cell (at \1 \2) ", TIC_TAC_TOE)
    for number, word in enumerate(["one", "two", "three", "four", "five"], start=1):
        text = re.sub(rf"(?<=\s){number}\b", word, text)
    encoding = study(text.replace("(three ", "(trio "))[1]
    assert (encoding.shape, encoding.symmetries.keeping_seats) == ([3, 3], 8)


def test_a_config_can_override_the_board():
    assert study(TIC_TAC_TOE, "none")[1].shape == []
    assert study(TIC_TAC_TOE, "(cell ?x _ _)")[1].shape == [3]
    assert study(TIC_TAC_TOE, "(cell ?x ?y ?who)", (("cross", "nought"),))[1].shape == [3, 3, 2]
    with pytest.raises(ggp.GGPError, match=r"no fact looks like \(square \?x\). The facts are .*\(cell _ _ _\)"):
        study(TIC_TAC_TOE, "(square ?x)")
