"""What is particular to the compiled engine."""

import gc
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields

import numpy as np
import pytest

from engines.circuit import native, random_play
from engines.circuit.circuit import Circuit
from engines.circuit.code import CALL
from engines.circuit.engine import CompiledEngine
from engines.interface import States
from engines.loading import load_engine
from gdl.loading import load_rules
from gdl.syntax.terms import Position
from tests.engines.random_rules import RandomRules
from tests.engines.support import engine_for


def assert_same_circuit(first, second):
    for field in fields(Circuit):
        assert np.array_equal(getattr(first, field.name), getattr(second, field.name)), field.name


def test_a_circuit_survives_saving_and_pickling(tmp_path):
    engine = load_engine(load_rules("go3d:size=2"))
    engine.circuit.save(tmp_path / "circuit")
    for copy in (Circuit.load(tmp_path / "circuit"), pickle.loads(pickle.dumps(engine.circuit))):
        assert_same_circuit(copy, engine.circuit)
        games = [each.playouts(each.initial(50), 3) for each in (engine, CompiledEngine(copy))]
        assert np.array_equal(games[0].lengths, games[1].lengths)


def test_compiling_does_not_depend_on_hash_order(tmp_path):
    script = (
        "import sys, pathlib; from gdl.loading import load_rules; from engines.loading import load_circuit;"
        "load_circuit(load_rules('reversi:size=4'), print).save(pathlib.Path(sys.argv[1]))"
    )
    for seed in "12":
        environment = {**os.environ, "PYTHONHASHSEED": seed, "GGP_CACHE": str(tmp_path / f"cache{seed}")}
        subprocess.run([sys.executable, "-c", script, tmp_path / seed], env=environment, check=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_any_bit_pattern_can_be_expanded_and_advanced():
    engine, rng = load_engine(load_rules("go3d:size=3")), np.random.default_rng(0)
    sparse = rng.integers(2**64, size=(4, 300, engine.initial(1).rows.shape[1]), dtype=np.uint64)
    states = States(np.bitwise_and.reduce(sparse))
    expansion = engine.expand(states)
    going = ~expansion.over
    assert going.any()
    successors = engine.advance(states[going], expansion[going].random_moves(rng))
    assert not np.unpackbits(successors.rows.view(np.uint8), 1, bitorder="little")[
        :, len(engine.vocabulary.facts) :
    ].any()


def test_foreign_moves_and_states_are_refused():
    engine = load_engine(load_rules("breakthrough"))
    for moves in ([[0, len(engine.vocabulary.moves)]], [[-1, 0]], [[0]]):
        with pytest.raises(ValueError, match="move ids"):
            engine.advance(engine.initial(1), np.array(moves, np.int32))
    with pytest.raises(ValueError, match="states"):
        engine.expand(States(np.zeros((1, 1), np.uint64)))


@pytest.mark.parametrize("choices", [2, 3, 8, 13, 14, 15, 16, 31, 100])
@pytest.mark.parametrize("batch", [128, 12_800])
def test_each_of_many_moves_is_equally_likely(choices, batch):
    """Lanes differ in which moves they have: the first ply decides whether the second may use odd numbers."""
    numbers = " ".join(f"(number {n} {n % 2})" for n in range(choices))
    engine = engine_for(
        f"""(role solo) (init start) {numbers}
        (<= (legal solo all) (true start)) (<= (legal solo even) (true start))
        (<= (legal solo (pick ?n)) (number ?n ?odd) (or (true all) (true even)) (or (true all) (distinct ?odd 1)))
        (<= (next ?m) (does solo ?m)) (<= terminal (true (pick ?n))) (<= (goal solo ?n) (true (pick ?n)))""",
        "compiled",
    )
    picks = np.concatenate([engine.playouts(engine.initial(batch), s).goals[:, 0] for s in range(12_800 // batch)])
    even = np.arange(choices) % 2 == 0
    expected = len(picks) * (1 / choices + even / even.sum()) / 2
    assert np.abs((np.bincount(picks, minlength=choices) - expected) / np.sqrt(expected)).max() < 4.5


def same_games(first, second):
    return np.array_equal(first.lengths, second.lengths) and np.array_equal(first.goals, second.goals)


@pytest.mark.parametrize("game", ["reversi:size=4", "chopsticks", "go3d:size=2", 0, 1, 2])
@pytest.mark.parametrize("batch", [200, 2000])
def test_native_code_plays_the_same_games(game, batch, monkeypatch):
    monkeypatch.setattr(random_play, "FIRST_SECONDS", -1e6)  # so it is all made after the first call
    monkeypatch.setattr(native, "_PIECE", 60)
    engine = (
        load_engine(load_rules(game)) if isinstance(game, str) else engine_for(RandomRules(game).text(), "compiled")
    )
    interpreted = engine.playouts(engine.initial(batch), 1)
    if game in ("reversi:size=4", "chopsticks"):  # the others may have loops
        assert any((tier.rules.next_code.steps["kind"] == CALL).all() for tier in engine._random_play._tiers.values())
    assert same_games(engine.playouts(engine.initial(batch), 1), interpreted)

    copy = pickle.loads(pickle.dumps(engine))
    del engine
    gc.collect()
    assert same_games(copy.playouts(copy.initial(batch), 1), interpreted)


def test_threads_can_share_an_engine(monkeypatch):
    monkeypatch.setattr(random_play, "FIRST_SECONDS", 0)
    engine, alone = (load_engine(load_rules("reversi:size=4")) for _ in range(2))

    def work(engine, seed):
        states, rng = engine.initial(300 * (1 + seed % 9)), np.random.default_rng(seed)
        for _ in range(4):
            states = engine.advance(states, engine.expand(states).random_moves(rng))
        return engine.playouts(states, seed)

    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(lambda seed: work(engine, seed), range(40)))
    assert all(same_games(games, work(alone, seed)) for seed, games in enumerate(shared))


def test_frame_axioms_collapse():
    """A fact that survives all but one of 60 moves should read that move, and not the other 59."""
    items = " ".join(f"(init (has {n})) (item {n})" for n in range(60))
    circuit = engine_for(
        f"""(role solo) {items} (<= (legal solo (drop ?n)) (true (has ?n)))
        (<= (next (has ?n)) (true (has ?n)) (does solo (drop ?m)) (distinct ?n ?m))
        (<= terminal (not (true (has 0)))) (goal solo 100)""",
        "compiled",
    ).circuit
    assert len(circuit.gate_inputs) == 2 * 60


def test_what_can_never_occur_is_dropped_and_its_rules_are_listed():
    circuit = engine_for(
        """(role solo) (init (at 10)) (init (at 9)) (legal solo go) (goal solo 100)
(<= (legal solo never) (true (at 9)) (not (true (at 9))))
(<= (next (at 2)) (true (at 1)))
(<= terminal (or (true (at 2)) (not (true (at 9)))))""",
        "compiled",
    ).circuit
    assert (circuit.vocabulary.facts, circuit.vocabulary.moves) == (("(at 9)", "(at 10)"), ("go",))
    assert circuit.silent_rules == (Position(3, 1),)
