"""The measurements that need no net: compiling, random playouts, and search."""

import math
import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from engines.cache import CacheEntry
from engines.circuit.engine import circuit_of
from engines.circuit.lanes import WIDE
from engines.interface import PLY_CAP, Engine, Expansion, States
from engines.loading import BUDGET, _compile
from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from ggp.benchmarking.measurement import Measurement, measured, skipped
from ggp.benchmarking.timing import Clock, Stopwatch, rates
from ggp.games import game_of
from selfplay.players.searching import uct_settings
from selfplay.search.evaluators import PlayoutEvaluator
from selfplay.search.search import Search

MOST_PLAYOUTS_AT_ONCE = 128 * WIDE
SIMULATIONS = 10_000  # of a search, or fewer in a slow game
PROLOG_PATIENCE = 5  # times a measurement's seconds, for one game to end


def load_and_time(rules: Rulesheet, kind: str) -> tuple[Engine, Measurement]:
    """Rules that are in the cache are compiled once more. It is timed by the clock, as Prolog has its own process."""
    cached, started = CacheEntry(rules, BUDGET).read() is not None, time.perf_counter()
    engine = game_of(rules, kind).batched
    if engine.kind != "compiled":
        return engine, skipped("compile", "Prolog interprets these rules")
    if cached:
        started = time.perf_counter()
        try:
            _compile(rules, BUDGET)
        except GGPError as error:
            return engine, skipped("compile", str(error))
    words = engine.vocabulary
    size = {"facts": len(words.facts), "moves": len(words.moves), "gates": len(circuit_of(engine).gate_loops)}
    note = ", ".join(f"{count:,} {name}" for name, count in size.items())
    return engine, measured("compile", time.perf_counter() - started, f"{note}; cached afterwards", **size)


def time_rules(engine: Engine, seconds: float) -> Iterator[Measurement]:
    compiled = engine.kind == "compiled"
    yield (playouts := _compiled_playouts(engine, seconds) if compiled else _prolog_playouts(engine, seconds))
    if engine.expand(engine.initial(1)).over[0]:
        yield skipped("search", "no move can be made in the initial state")
    elif engine.hidden:
        yield skipped("search", "not measured in a hidden game")
    elif playouts.figure is None or playouts.figure * seconds < 2:
        yield skipped("search", "playouts are too slow")
    else:
        simulations = min(SIMULATIONS, max(2, 10 ** int(math.log10(playouts.figure * seconds / 2))))
        yield _search(engine, simulations, seconds, time.process_time if compiled else time.perf_counter)


def _compiled_playouts(engine: Engine, seconds: float) -> Measurement:
    """Batches grow while they are quick, as lanes stand idle at the end of each."""
    engine.playouts(engine.initial(0), seed=0)  # derives the instructions
    states = engine.initial(WIDE)
    lengths: list[NDArray[np.int32]] = []

    def play() -> int:
        nonlocal states
        started = time.process_time()
        lengths.append(engine.playouts(states, seed=len(lengths)).lengths)
        if time.process_time() - started < seconds / 20 and len(states) < MOST_PLAYOUTS_AT_ONCE:
            states = engine.initial(4 * len(states))
        return len(lengths[-1])

    return _playouts(rates([play], seconds)[0], float(lengths[-1].mean()))


def _prolog_playouts(engine: Engine, seconds: float) -> Measurement:
    """Ply by ply, since a single game may take many minutes."""
    rng, states, started = np.random.default_rng(0), engine.initial(1), time.perf_counter()
    lengths: list[int] = []
    plies, last_end = 0, started
    while (elapsed := time.perf_counter() - started) < seconds * (1 if lengths else PROLOG_PATIENCE):
        expansion = engine.expand(states)
        if expansion.over[0] or plies == PLY_CAP:
            lengths.append(plies)
            states, plies, last_end = engine.initial(1), 0, time.perf_counter()
        else:
            states, plies = engine.advance(states, expansion.random_moves(rng)), plies + 1
    if not lengths:
        return skipped("playouts", f"a random game was not over after {elapsed:.1f} s and {plies} plies")
    return _playouts(len(lengths) / (last_end - started), float(np.mean(lengths)))


def _playouts(rate: float, plies: float) -> Measurement:
    return measured("playouts", rate, f"random games of {plies:.0f} plies, with their goals", plies=plies)


def _search(engine: Engine, simulations: int, seconds: float, clock: Clock) -> Measurement:
    rng, start, watch = np.random.default_rng(0), engine.initial(1), Stopwatch(clock)
    rollouts, expansion, shares = PlayoutEvaluator(engine, rng), engine.expand(start), []

    def evaluate(states: States, expansion: Expansion) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        with watch:
            return rollouts(states, expansion)

    search = Search(engine, evaluate, uct_settings(simulations), rng)

    def run() -> int:
        watch.seconds, started = 0.0, clock()
        visits = search.run(start, expansion).visits  # fewer than were asked for, if it solves the game
        shares.append(watch.seconds / (clock() - started))
        return int(visits[: expansion.offsets[1]].sum())

    rate, share = rates([run], seconds, clock)[0], float(np.median(shares[1:]))
    note = f"uct:playouts={simulations} at the start; {share:.0%} of its time in playouts"
    return measured("search", rate, note, simulations=simulations, playout_share=share)
