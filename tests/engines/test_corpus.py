"""Both engines against matches that another reasoner played on public games."""

import gzip
import json

import numpy as np
import pytest

import ggp
from benchmarks.corpus_replay import replay
from engines.interface import NO_GOAL
from engines.loading import load_engine
from gdl.loading import load_rules
from tests.engines.support import BOTH, legal_moves

SAMPLE = [
    "base_test_clean_not_distinct",
    "base_test_case_5e",
    "chineseCheckers6",  # six roles
    "cubicup_3player",  # recursion over the state
    "englishDraughts",  # extra turns
    "gt_prisoner",  # simultaneous, and not zero-sum
    "minichess",
    "rubiksCube",  # a puzzle
    "snake_2009",
    "ticTicToe",
]


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize("name", SAMPLE)
def test_replay(corpus, name, kind):
    engine = load_engine(load_rules(corpus / f"{name}.kif"), kind)
    for match in json.loads(gzip.decompress((corpus / f"{name}.json.gz").read_bytes()))["matches"]:
        state = engine.initial(1)
        for step in match["steps"]:
            expansion = engine.expand(state)
            assert {fact.lower() for fact in engine.facts(state)[0]} == set(step["facts"])
            assert expansion.terminal[0] == step["terminal"]
            if step["terminal"]:
                assert expansion.goals[0].tolist() == [NO_GOAL if goal is None else goal for goal in step["goals"]]
            elif "moves" in step:
                legal = [{text.lower(): move for text, move in ids.items()} for ids in legal_moves(engine, state)]
                assert [set(moves) for moves in legal] == [set(moves) for moves in step["legal"]]
                joint = [moves[text] for moves, text in zip(legal, step["moves"], strict=True)]
                state = engine.advance(state, np.array([joint], np.int32))


HIDDEN_SAMPLE = ["backgammon", "kriegTTT_4x4", "mastermind2x3", "montyhall", "transit", "unsw_MontyHall2"]


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize("name", HIDDEN_SAMPLE)
def test_replay_with_percepts(corpus, name, kind):
    if not (rules := corpus.with_name("corpus-gdl2") / f"{name}.kif").exists():
        pytest.skip("there is no corpus-gdl2 beside GGP_CORPUS")
    game = ggp.load(rules, kind)
    replay(game, json.loads(gzip.decompress(rules.with_suffix(".json.gz").read_bytes())))
    assert game.hidden == (name != "backgammon")
