import os
import subprocess
import sys

import numpy as np
import pytest
import torch

import ggp
from nets.inference.cache import AnswerCache
from nets.inference.choice import choose_arithmetic
from nets.inference.cuda import LARGEST_BATCH, CudaRunner, padded_size
from nets.inference.evaluator import NetEvaluator
from nets.inference.valuation import Valuation
from nets.kernels.int8_products import instruction_set
from nets.models.base import Architecture
from nets.models.model import Model
from nets.survey import survey_game
from tests.nets import pretend_gpu
from tests.nets.support import study

CPU = torch.device("cpu")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")

# Its moves name no cell, so the net has a glance; and its board has one dimension.
SHELF = """
(role solo) (succ 1 2) (succ 2 3) (succ 3 4) (succ 4 5) (succ 5 6) (init (cell 1 coin)) (init (cell 4 key))
(way a) (way b) (way c) (way d) (way e) (<= (legal solo (push ?w)) (way ?w))
(<= (next (cell ?y coin)) (true (cell ?x coin)) (succ ?x ?y))
(<= (next (cell ?x key)) (true (cell ?y key)) (succ ?x ?y) (does solo (push a)))
(<= (next (cell ?y key)) (true (cell ?x key)) (succ ?x ?y) (does solo (push b)))
(<= terminal (true (cell 6 coin))) (goal solo 100)
"""


def opinionated(name, blocks=2, channels=16, seed=0):
    """A game, a net whose every weight and bias matters, and 21 positions."""
    game, encoding = study(name, "(cell ?x _)" if name == SHELF else "auto")
    model = Model.untrained(encoding, Architecture(blocks, channels, pooling=True), seed)
    generator = torch.Generator().manual_seed(seed)
    for weights in model.net.parameters():
        weights.data += torch.randn(weights.shape, generator=generator) * (0.15 if weights.dim() < 3 else 0.01)
    survey = survey_game(game.batched)
    chosen = np.random.default_rng(seed).choice(np.flatnonzero(~survey.expansion.over), 21)
    return game.batched, model, survey.states[chosen], survey.expansion[chosen]


def assert_close(answers, exact, share):
    for found, wanted in zip(answers, exact, strict=True):
        assert np.abs(found - wanted).max() <= share * np.ptp(wanted)


@pytest.mark.parametrize(
    ("name", "blocks", "channels"),
    [
        ("breakthrough", 2, 32),
        ("abalone", 2, 48),
        ("go3d:size=3", 3, 16),
        ("dots_and_boxes", 1, 7),
        ("reversi", 0, 20),
        pytest.param(SHELF, 2, 24, id="shelf"),
    ],
)
def test_int8_agrees_with_torch(name, blocks, channels):
    engine, model, states, expansion = opinionated(name, blocks, channels)
    assert (model.net.glance is not None) == (name == SHELF)
    exact, rounded = (
        NetEvaluator(model, engine, CPU, dtype=dtype, valuation=Valuation(0.3 * engine.has_score))(states, expansion)
        for dtype in (torch.float32, torch.int8)
    )
    assert_close(rounded, exact, 0.03 if blocks else 1e-4)


def test_an_int8_answer_does_not_depend_on_its_batch():
    engine, model, states, expansion = opinionated("breakthrough")
    evaluate = NetEvaluator(model, engine, CPU, dtype=torch.int8)
    together = evaluate(states, expansion)
    alone = [evaluate(states[[row]], expansion[[row]]) for row in range(len(states))]
    for whole, parts in zip(together, zip(*alone, strict=True), strict=True):
        assert np.array_equal(whole, np.concatenate(parts))


SUMS = """
import numba, numpy as np
from nets.kernels.int8_products import instruction_set, sum_products, units_of
rng = np.random.default_rng(0)
octets = rng.choice([0, 1, 90, 127], (3, 8, 4, 4)).astype(np.uint8)
octets[:, 0] = 127
weights = rng.normal(rng.choice([-9, 0, 9], (48, 1, 1, 1)), size=(48, 2, 4, 4))  # of one sign, their sums are largest
weights = np.rint(weights / units_of(weights)[:, None, None, None]).astype(np.int8).transpose(1, 2, 0, 3).copy()
assert weights.max() > 120
sums, steps = np.zeros((24, 16), np.float32), np.array([[16, 0], [0, 1]], np.int32)
numba.njit(lambda *arrays: sum_products(*arrays))(sums, octets.reshape(24, 16), weights, steps)
exact = np.einsum("spqb,sqcb->pc", octets[[2, 0]].astype(int), weights.astype(int))
print(instruction_set(), np.array_equal(sums.reshape(3, 8, 16).transpose(1, 0, 2).reshape(8, 48), exact))
"""


@pytest.mark.parametrize("instructions", sorted({"portable", "avx2", instruction_set()}))
def test_each_instruction_set_sums_exactly(instructions):
    if instructions == "avx2" and instruction_set() == "portable":
        pytest.skip("this CPU has no AVX2")
    features = {"portable": "", "avx2": "+avx,+avx2"}
    target = (
        {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features[instructions]} if instructions in features else {}
    )
    child = subprocess.run([sys.executable, "-c", SUMS], env=os.environ | target, capture_output=True, text=True)
    assert child.stdout.split() == [instructions, "True"], child.stderr


@pytest.mark.parametrize(("entries", "priors"), [(1 << 12, 1 << 16), (4, 1 << 16), (1 << 12, 128), (1 << 12, 8)])
def test_the_cache_changes_no_answer_however_small_it_is(entries, priors):
    engine, model, states, expansion = opinionated("breakthrough")
    evaluate, cache = NetEvaluator(model, engine, CPU, dtype=torch.int8), AnswerCache(2, entries, priors)
    for rows in np.random.default_rng(0).integers(len(states), size=(40, 5)):
        batch = states[rows], expansion[rows]
        assert_close(cache.answers(*batch, evaluate), evaluate(*batch), 0)


def test_the_cache_spares_the_net_until_its_weights_change():
    engine, model, states, expansion = opinionated("breakthrough")
    evaluate = NetEvaluator(model, engine, CPU, dtype=torch.int8, cached=True)
    before = evaluate(states, expansion)
    assert_close(evaluate(states, expansion), before, 0)
    assert evaluate.evaluations == len(states)
    other = opinionated("breakthrough", seed=1)[1]
    model.load_weights(other.snapshot())
    evaluate.refresh()
    assert_close(evaluate(states, expansion), NetEvaluator(other, engine, CPU, dtype=torch.int8)(states, expansion), 0)


def test_the_cache_tells_the_same_facts_with_other_legal_moves_apart():
    engine, model, states, expansion = opinionated("breakthrough")
    evaluate = NetEvaluator(model, engine, CPU, cached=True)
    evaluate(states[[0]], expansion[[0]])
    reordered = expansion[[0]]
    mover = slice(*reordered.offsets[reordered.counts[0].argmax() :][:2])
    reordered.moves[mover] = reordered.moves[mover][::-1].copy()
    evaluate(states[[0]], reordered)
    assert evaluate.evaluations == 2


def test_an_arithmetic_that_cannot_run_is_refused():
    model = opinionated("chopsticks")[1]
    assert choose_arithmetic("auto", model, CPU, "fp32", timed=True) == "fp32"
    for name, cause in (("int8", "board nets"), ("fp16", "only for a GPU")):
        with pytest.raises(ggp.GGPError, match=cause):
            choose_arithmetic(name, model, CPU, "fp32", timed=True)


def test_a_gpu_needs_few_graphs_and_little_padding():
    sizes = {n: padded_size(n) for n in range(1, LARGEST_BATCH + 1)}
    assert all(n <= size <= max(n + 63, 1.25 * n) for n, size in sizes.items())
    assert len(set(sizes.values())) <= 24


@pytest.mark.parametrize("name", ["reversi:size=4", "chopsticks"])
def test_replayed_graphs_follow_new_weights_and_batches_of_any_size(name, monkeypatch):
    engine, model, states, expansion = opinionated(name)
    exact = NetEvaluator(model, engine, CPU)
    pretend_gpu.install(monkeypatch)
    monkeypatch.setattr("nets.inference.cuda.LARGEST_BATCH", 128)
    monkeypatch.setattr("nets.inference.evaluator.runner_for", CudaRunner)
    replayed = NetEvaluator(model, engine, CPU)
    for n in (5, 21, 2 * 128 + 7):
        for weights in model.net.parameters():
            weights.data *= 0.8
        replayed.refresh()
        batch = states[np.arange(n) % 21], expansion[np.arange(n) % 21]
        assert_close(replayed(*batch), exact(*batch), 1e-3)


@needs_gpu
@pytest.mark.parametrize("name", ["breakthrough", "abalone", "go3d:size=3", "chopsticks"])
def test_a_gpu_agrees_with_the_cpu_before_and_after_new_weights(name):
    engine, model, states, expansion = opinionated(name)
    on_gpu = NetEvaluator(model, engine, torch.device("cuda"), dtype=torch.float16)
    for seed, n in enumerate((5, 21, LARGEST_BATCH + 70)):
        model.load_weights(opinionated(name, seed=seed)[1].snapshot())
        on_gpu.refresh()
        batch = states[np.arange(n) % 21], expansion[np.arange(n) % 21]
        assert_close(on_gpu(*batch), NetEvaluator(model, engine, CPU)(*batch), 0.03)
