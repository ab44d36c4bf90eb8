"""The kernels on a CPU with no extensions: numba's `generic` target."""

import os
import subprocess
import sys

import numpy as np

import ggp

GAME = "reversi:size=4"

# One batch of 512 lanes and more, so that every vector operation must be split to fit.
PLAYOUTS = f"""
import sys, ggp, numpy
from numba.core.registry import cpu_target
assert cpu_target.target_context.codegen().magic_tuple()[1:] == ("generic", "")
result = ggp.load("{GAME}").playouts(3000, seed=0)
numpy.save(sys.argv[1], numpy.column_stack([result.lengths, result.goals]))
"""

CACHE_HITS = """
from engines.jit import kernel

@kernel
def double(number):
    return 2 * number

assert double(21) == 42
print(len(double.stats.cache_hits))
"""


def python(*arguments, **variables):
    native = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_CPU")}
    result = subprocess.run([sys.executable, *arguments], env=native | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def test_a_generic_cpu_plays_the_very_same_games(tmp_path):
    native = ggp.load(GAME).playouts(3000, seed=0)
    python("-c", PLAYOUTS, tmp_path / "games.npy", NUMBA_CPU_NAME="generic")
    assert np.array_equal(np.load(tmp_path / "games.npy"), np.column_stack([native.lengths, native.goals]))


def test_a_kernel_is_cached_only_for_its_own_cpu(tmp_path):
    (script := tmp_path / "script.py").write_text(CACHE_HITS)
    cpus = {}, {"NUMBA_CPU_NAME": "generic"}, {}
    assert [python(script, GGP_CACHE=str(tmp_path / "cache"), **cpu) for cpu in cpus] == ["0", "0", "1"]
