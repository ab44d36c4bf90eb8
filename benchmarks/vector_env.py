"""Steps a second of the vector environment on one core, beside OpenSpiel and pgx: `python benchmarks/vector_env.py`.

A step gives an observation and a mask of legal moves. Choosing the random actions is not timed. OpenSpiel is left out
unless the `bench` extra is installed. pgx needs JAX, so install it elsewhere and name that Python with --pgx.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np

# Our game, OpenSpiel's and pgx's, which has no Breakthrough.
GAMES = [
    ("breakthrough", "breakthrough", None),
    ("reversi", "othello", "othello"),
    ("leduc_poker",) * 2 + ("leduc_holdem",),
]
TARGETS = {("breakthrough", "facts"): 1_000_000, ("breakthrough", "planes"): 300_000}


def rate(step: Callable[[np.ndarray], np.ndarray], mask: np.ndarray, seconds: float) -> float:
    """`step` takes actions, and returns the next mask. The first calls may compile, and so are not timed."""
    rng, times = np.random.default_rng(0), []
    while sum(times[5:]) < seconds:
        counts = mask.sum(axis=-1)
        picks = counts.cumsum().reshape(counts.shape) - 1 - rng.integers(counts)
        actions = np.flatnonzero(mask)[picks] % mask.shape[-1]
        started = time.process_time()
        mask = step(actions)
        times.append(time.process_time() - started)
    return len(mask) / float(np.mean(times[5:]))


def ours(game: str, observation: str, games: int, seconds: float) -> float:
    import ggp

    env = ggp.vector_env(game, games, observation, seed=0)
    return rate(lambda actions: env.step(actions).mask, env.reset().mask, seconds)


def openspiel(name: str, games: int, seconds: float) -> float:
    """Its C++ games one by one from Python, as it has no batched step, with the least work that gives the arrays."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    game, rng = pyspiel.load_game(name), np.random.default_rng(0)
    states, observer = [game.new_initial_state() for _ in range(games)], make_observation(game)
    observations = np.zeros((games, len(observer.tensor)), np.float32)

    def step(actions: np.ndarray | None) -> np.ndarray:
        mask = np.zeros((games, game.num_distinct_actions()), bool)
        for row, state in enumerate(states):
            if actions is not None:
                state.apply_action(actions[row])
            if state.is_terminal():
                state = states[row] = game.new_initial_state()
            while state.is_chance_node():
                state.apply_action((draws := state.legal_actions())[int(rng.random() * len(draws))])
            observer.set_from(state, state.current_player())
            observations[row], mask[row, state.legal_actions()] = observer.tensor, True
        return mask

    return rate(step, step(None), seconds)


def pgx_rate(name: str, games: int, seconds: float) -> float:
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env, keys = pgx.make(name), jax.random.split(jax.random.PRNGKey(0), games)
    state = jax.jit(jax.vmap(env.init))(keys)

    @jax.jit
    def advance(state, actions, keys):
        pairs = jax.vmap(jax.random.split)(keys)
        return jax.vmap(auto_reset(env.step, env.init))(state, actions, pairs[:, 0]), pairs[:, 1]

    def step(actions: np.ndarray) -> np.ndarray:
        nonlocal state, keys
        state, keys = jax.block_until_ready(advance(state, actions, keys))
        return np.asarray(state.legal_action_mask)

    return rate(step, np.asarray(state.legal_action_mask), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=1024, help="that are stepped together")
    parser.add_argument("--seconds", type=float, default=1, help="of processor time, for each figure")
    parser.add_argument("--pgx", metavar="PYTHON", help="a Python that has pgx")
    parser.add_argument("--only-pgx", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    size = arguments.games, arguments.seconds
    if arguments.only_pgx:
        return print(pgx_rate(arguments.only_pgx, *size))
    from ggp.benchmarking.timing import describe_processor, rounded

    print(describe_processor(), "| Game | `facts` | `planes` | OpenSpiel | pgx |", "|---|--:|--:|--:|--:|", sep="\n")
    missed = []
    for game, in_openspiel, in_pgx in GAMES:
        rates = {observation: ours(game, observation, *size) for observation in ("facts", "planes")}
        missed += [f"{game} with {kind}" for kind, found in rates.items() if found < TARGETS.get((game, kind), 0)]
        if find_spec("pyspiel"):
            rates["openspiel"] = openspiel(in_openspiel, *size)
        if arguments.pgx and in_pgx:
            command = [arguments.pgx, __file__, f"--only-pgx={in_pgx}", f"--games={size[0]}", f"--seconds={size[1]}"]
            rates["pgx"] = float(subprocess.check_output(command, env=os.environ | {"JAX_PLATFORMS": "cpu"}))
        cells = (rounded(rates[name]) if name in rates else "" for name in ("facts", "planes", "openspiel", "pgx"))
        print(f"| `{game}` | {' | '.join(cells)} |", flush=True)
    return sys.exit(f"Below the target: {', '.join(missed)}." if missed else 0)


if __name__ == "__main__":
    main()
