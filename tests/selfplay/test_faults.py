"""What a run keeps when it is killed, when the disk is full, and when its files are damaged."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ggp
from engines.storage import Format
from nets.checkpoint import CHECKPOINT
from selfplay.runs.folder import Run
from tests import small_games
from tests.selfplay.running import TINY, contents, logged_generations

RUN = Path("runs/nim")


def learned(folder):
    """Every file that does not depend on timing, and the names of the others."""
    return {name: name.endswith(".safetensors") and content for name, content in contents(folder).items()}


def test_a_kill_in_any_write_or_removal_is_as_good_as_a_clean_stop(train, caplog):
    settings = TINY | {"retention.newest": 2}
    options = {"generations": 3, "workers": 1, "seed": 0, "settings": settings}
    root = str(Path(__file__).parents[2])
    command = [sys.executable, "-m", "tests.selfplay.killing", json.dumps(options)]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": root})

    clean = {}
    for stop in range(4):
        train(stop, settings=settings, run=f"clean/{stop}")
        train(4, settings=settings, run=f"clean/{stop}")
        clean[stop] = learned(f"clean/{stop}")
    reached = []
    for folder in sorted(Path("killed").iterdir(), key=lambda folder: int(folder.name)):
        reached.append(max(Run(folder).generations(), default=None))
        for generation in Run(folder).generations():
            Run(folder).checkpoint(generation)
        train(4, settings=settings, run=folder)
        assert logged_generations(folder) == [1, 2, 3, 4]
        if reached[-1] is None:  # it began anew
            assert learned(folder).keys() == clean[0].keys()
        else:
            assert learned(folder) == clean[reached[-1]], folder
    assert len(reached) > 25
    assert [generation for generation, _ in itertools.groupby(reached)] == [None, 0, 1, 2, 3]
    assert "Going" not in caplog.text  # back to an earlier generation, or on without some file


def test_a_full_disk_at_any_write_is_named_and_leaves_a_run_that_resumes(train, monkeypatch):
    train(1, settings=TINY)
    before, fsync = contents(RUN), os.fsync
    for room in itertools.count():
        folder, writes = shutil.copytree(RUN, Path(f"full/{room}")), itertools.count()

        def filling(descriptor, room=room, writes=writes):
            if os.path.isfile(descriptor) and next(writes) >= room:  # noqa: PTH113
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            fsync(descriptor)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", filling)
            try:
                train(2, settings=TINY, run=folder)
                break
            except ggp.GGPError as error:
                assert f"Cannot write {folder}" in str(error) and "No space left" in str(error)
        after = contents(folder)
        assert [name for name in before if name.startswith(("gen", "replay")) and after[name] != before[name]] == []
        assert not [name for name in after if name.endswith(".partial")]
        train(2, settings=TINY, run=folder)
        assert logged_generations(folder) == [1, 2]
    assert room == 7


def cut_short(path, train):
    path.write_bytes(path.read_bytes()[:-20])


def flip_a_bit(path, train):
    *rest, last = path.read_bytes()
    path.write_bytes(bytes([*rest, last ^ 1]))


def from_a_newer_release(path, train):
    header, arrays = CHECKPOINT.read(path)
    Format(CHECKPOINT.name, CHECKPOINT.version + 1).write(path, header | {"version": CHECKPOINT.version + 1}, arrays)


def of_another_kind(path, train):
    shutil.copy(RUN / "machine.safetensors", path)


def of_another_game(path, train):
    Path("longer.gdl").write_text(small_games.NIM.replace("(pile 10)", "(pile 11)"))
    shutil.copy(train(0, "longer.gdl", TINY).run / "gen0/net.safetensors", path)


def of_another_run(path, train):
    shutil.copy(train(0, settings=TINY | {"net.channels": 4}, run="other").run / "gen0/net.safetensors", path)


@pytest.mark.parametrize(
    ("victim", "damage", "complaint"),
    [
        ("net.safetensors", cut_short, "is cut short"),
        ("manifest.json", cut_short, "is cut short"),
        ("learner.safetensors", cut_short, "is cut short"),
        ("net.safetensors", flip_a_bit, "is damaged"),
        ("net.safetensors", from_a_newer_release, "has checkpoint format"),
        ("net.safetensors", of_another_kind, "is not a ggp checkpoint"),
        ("net.safetensors", of_another_game, "is of another game"),
        ("net.safetensors", of_another_run, "is not the net that this run saved"),
    ],
)
def test_resuming_falls_back_to_the_last_whole_generation(train, caplog, victim, damage, complaint):
    train(2, settings=TINY)
    damage(RUN / "gen2" / victim, train)
    damaged = (RUN / "gen2" / victim).read_bytes()
    assert [report.generation for report in train(3, settings=TINY).generations] == [2, 3]
    assert f"{RUN / 'gen2' / victim} {complaint}" in caplog.text
    assert "Going on" not in caplog.text  # without the optimiser, or some games
    assert (RUN / "set_aside/gen2" / victim).read_bytes() == damaged
    assert logged_generations(RUN) == [1, 2, 3]


def test_a_manifest_that_is_damaged_but_still_json_does_not_end_a_run(train, caplog):
    train(2, settings=TINY)
    for path in RUN.glob("gen*/manifest.json"):
        path.write_text(path.read_text().replace('"best"', '"bost"').replace('"finished"', '"fanished"'))
    assert ggp.match("gen0", "gen2", games=2).games == 2
    train(3, settings=TINY)
    assert logged_generations(RUN) == [1, 2, 3]
    assert "gen2/manifest.json is damaged: its 'finished' is missing" in caplog.text


def test_with_no_optimiser_left_the_newest_net_goes_on(train, caplog):
    train(2, settings=TINY)
    for path in RUN.glob("gen*/learner.safetensors"):
        path.unlink()
    assert [report.generation for report in train(3, settings=TINY).generations] == [3]
    assert "from the net of gen2, with a new optimiser" in caplog.text


def test_a_run_with_no_whole_generation_is_left_alone(train):
    train(0, settings=TINY)
    from_a_newer_release(RUN / "gen0/net.safetensors", train)
    before = contents(RUN)
    with pytest.raises(ggp.GGPError, match=r"Upgrade ggp.*no whole generation"):
        train(1, settings=TINY)
    assert contents(RUN) == before


def test_the_loss_of_the_gates_best_does_not_end_a_run(train, caplog):
    settings = TINY | {"evaluation.games": 20, "evaluation.gate": 1}
    assert train(1, settings=settings).generations[0].best == 0
    cut_short(RUN / "gen0/net.safetensors", train)
    assert train(2, settings=settings).generations[0].against_best.opponent == "gen1"
    assert "Going on with gen1 as the best" in caplog.text
