import importlib.util
import sys

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

import ggp
from engines import jit

SOURCE = """
from engines.jit import kernel

@kernel
def double(number):
    return 2 * number

@kernel
def halve(number):
    return number / 2
"""


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Gives the module as a new process would have it."""
    (tmp_path / "arithmetic.py").write_text(SOURCE)
    monkeypatch.setenv("GGP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)

    def load():
        sys.modules.pop("arithmetic", None)
        return importlib.import_module("arithmetic")

    yield load
    sys.modules.pop("arithmetic")


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", [lambda content: b"", lambda content: content[:-9], flipped])
def test_a_damaged_kernel_is_compiled_and_stored_again(fresh, tmp_path, damage):
    fresh().double(1)
    (file,) = tmp_path.rglob("*.kernel")
    file.write_bytes(damage(file.read_bytes()))
    for hits in 0, 1:
        double = fresh().double
        assert (double(21), len(double.stats.cache_hits)) == (42, hits)


def test_one_kernels_file_is_not_taken_for_anothers(fresh, tmp_path):
    assert (fresh().double(8), fresh().halve(8)) == (16, 4)
    one, other = tmp_path.rglob("*.kernel")
    one.write_bytes(other.read_bytes())
    assert (fresh().double(8), fresh().halve(8)) == (16, 4)


def test_a_cache_that_cannot_be_written_stops_nothing(fresh, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    assert fresh().double(21) == 42


def test_other_processes_share_the_compiling(fresh, monkeypatch):
    monkeypatch.setattr(jit, "usable_cores", lambda: 2)
    module = fresh()
    compile_here = module.double.compile

    def compile_once_the_other_has(types):
        while not module.halve._cache.read(types):
            jit.time.sleep(0.05)
        compile_here(types)

    monkeypatch.setattr(module.double, "compile", compile_once_the_other_has)
    jit.compile_ahead([(module.double, 1), (module.halve, 1)])
    assert (module.halve(8), len(module.halve.stats.cache_hits)) == (4, 1)


@pytest.mark.parametrize(("player", "name"), [("uct", "reversi"), ("pretrained", "reversi"), ("pretrained", "go3d")])
def test_a_timed_player_is_compiled_ahead_for_the_types_that_it_uses(player, name, monkeypatch):
    announced, game = [], ggp.load(name)
    monkeypatch.setattr("selfplay.players.searching.compile_ahead", announced.extend)
    opened = ggp.player(f"{player}:seconds=0.02", game)
    used = {one for one, *given in announced if tuple(map(jit.numba.typeof, given)) in one.overloads}
    assert used and {one.__name__ for one, *_ in announced if one not in used} <= {"copy_subtrees"}  # for later moves
    jit.compile_ahead(announced)

    def refuse(kernel, *arguments):
        raise AssertionError(f"{kernel.__name__} was loaded on the clock")

    monkeypatch.setattr(Dispatcher, "compile", refuse)
    state = game.initial
    for role in np.tile(game.roles, 2):
        state = state.play(opened.choose(state, role))
