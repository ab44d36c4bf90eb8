"""The compiled engine against the Prolog engine, on random rules."""

import os
import random

import numpy as np
import pytest

from engines.interface import States
from tests.engines.random_rules import RandomRules
from tests.engines.support import BOTH, assert_same_game, engine_for

SEEDS = range(int(os.environ.get("GGP_RANDOM_GAMES", "16")))


@pytest.mark.parametrize("seed", SEEDS)
def test_engines_agree_on_random_rules(seed):
    rules, rng = RandomRules(seed), random.Random(seed)
    compiled, prolog = engines = [engine_for(rules.text(), kind) for kind in BOTH]
    for _ in range(8):
        assert_same_game(engines, [compiled.initial(1), prolog.initial(1)], rng)

    # The circuit must be right for any set of its facts, whether or not play can reach it.
    noise = np.random.default_rng(seed).integers(2**64, size=compiled.initial(1).rows.shape, dtype=np.uint64)
    facts = {fact for fact in compiled.facts(States(noise))[0] if not fact.startswith("(step")} | {"(step 0)"}
    bits = np.zeros(64 * noise.size, bool)
    bits[[compiled.vocabulary.facts.index(fact) for fact in facts]] = True
    start = States(np.packbits(bits, bitorder="little").view(np.uint64)[None])
    prolog = engine_for(rules.text(initial=sorted(facts)), "prolog")
    for _ in range(3):
        assert_same_game([compiled, prolog], [start, prolog.initial(1)], rng)
