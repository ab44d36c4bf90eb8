import json
import os
import shutil
import signal
import subprocess
import sys
import time
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

import ggp
from nets.training.optimiser import Optimiser
from selfplay.runs.folder import Run
from tests import small_games

QUICK = {"alphazero.positions": 400, "alphazero.updates": 2, "alphazero.simulations": 4, "evaluation.games": 4}


@pytest.fixture
def train(workspace):
    Path("nim.gdl").write_text(small_games.NIM)

    def call(generations, game="nim.gdl", settings=None, **options):
        options = {"workers": 1, "seed": 0} | options
        return ggp.train(game, generations=generations, settings=QUICK | (settings or {}), **options)

    return call


def contents(folder):
    return {str(path): path.read_bytes() for path in sorted(Path(folder).rglob("*")) if path.is_file()}


def test_a_run_holds_what_it_needs(train):
    report = train(2)
    assert (report.run, report.generation) == (Path("runs/nim"), 2)
    assert {path.name for path in report.run.glob("[!.]*")} == {
        *("config.yaml", "run.json", "rules.gdl", "machine.safetensors", "metrics.jsonl", "replay"),
        *("gen0", "gen1", "gen2"),
    }
    metrics = [json.loads(line) for line in (report.run / "metrics.jsonl").read_text().splitlines()]
    assert [line["games"] for line in metrics] == [generation.games for generation in report.generations]
    assert all(sum(line["wins"].values()) == line["games"] > 0 for line in metrics)
    assert metrics[1]["against_previous"]["opponent"] == "gen1"
    assert train(3, "runs/nim/config.yaml", run="runs/nim").generation == 3


def test_resuming_keeps_the_optimiser_the_replay_and_the_earlier_generations(train, monkeypatch):
    from selfplay.methods.parts.imitation import ImitationLearner

    seen = []
    update = ImitationLearner.update

    def watched(learner, *arguments):
        before = deepcopy((learner.save(), learner._window._positions))
        losses = update(learner, *arguments)
        seen.append((before, deepcopy((learner.save(), learner._window._positions))))
        return losses

    monkeypatch.setattr(ImitationLearner, "update", watched)
    train(6)
    first_net = Path("runs/nim/gen1/net.safetensors").read_bytes()
    assert [report.generation for report in train(7).generations] == [7]
    ((header, arrays), window), ((resumed_header, resumed_arrays), resumed_window) = seen[11][1], seen[12][0]
    assert header == resumed_header
    assert arrays["optimiser.steps.muon"] > 30
    np.testing.assert_equal(resumed_arrays, arrays)
    np.testing.assert_equal(vars(resumed_window), vars(window))
    assert Path("runs/nim/gen1/net.safetensors").read_bytes() == first_net
    assert not Path("runs/nim/replay/gen1.safetensors").exists()  # long out of the window
    assert train(7).generations == []


@pytest.mark.parametrize("workers", [1, 2])
def test_a_seed_gives_the_same_nets(train, workers):
    for folder, seed in ("a", 1), ("b", 1), ("c", 2):
        train(2, run=folder, seed=seed, workers=workers if seed == 1 else 1)
    a, b, c = (Path(folder, "gen2/net.safetensors").read_bytes() for folder in "abc")
    assert a == b != c


def test_minutes_end_a_run_with_a_saved_generation(train):
    report = train(None, minutes=0.001)
    assert Run(report.run).generations() == [0, 1]


def test_a_run_is_never_overwritten(train):
    train(1)
    before = contents("runs")
    with pytest.raises(ggp.GGPError, match=r"net.blocks 2, not 3.*--run runs/nim-2.*--from runs/nim/latest"):
        train(2, settings={"net.blocks": 3})
    Path("nim.gdl").write_text(small_games.NIM.replace("(pile 10)", "(pile 11)"))
    with pytest.raises(ggp.GGPError, match=r"other rules.*--run runs/nim-2"):
        train(2)
    assert contents("runs") == before
    Path("nim.gdl").write_text("; Only a comment, and the case, have changed.\n" + small_games.NIM.upper())
    assert train(2).generation == 2


def test_other_folders_and_failed_starts_are_left_alone(train):
    Path("thesis").mkdir()
    Path("thesis/chapter.tex").write_text("years of work")
    with pytest.raises(ggp.GGPError, match="not a run"):
        train(1, run="thesis")
    with pytest.raises(ggp.GGPError, match=r"evaluation.opponent.*Did you mean 'uct'"):
        train(1, settings={"evaluation.opponent": "utc"})
    train(1, dry_run=True)
    assert sorted(map(str, Path().rglob("*"))) == ["nim.gdl", "thesis", "thesis/chapter.tex"]


def test_a_second_trainer_is_refused_but_readers_are_not(train):
    train(1)
    with Run(Path("runs/nim")).claimed():
        with pytest.raises(ggp.GGPError, match="Another process is training"):
            train(2)
        assert ggp.match("gen0", "gen1", games=2).games == 2


@pytest.mark.parametrize("victim", ["net.safetensors", "manifest.json"])
def test_resuming_falls_back_to_the_last_whole_generation(train, caplog, victim):
    train(2)
    path = Path("runs/nim/gen2", victim)
    path.write_bytes(path.read_bytes()[:-20])
    assert [report.generation for report in train(3).generations] == [2, 3]
    assert f"{path} is cut short" in caplog.text
    assert [json.loads(line)["generation"] for line in Path("runs/nim/metrics.jsonl").read_text().splitlines()] == [
        1,
        2,
        3,
    ]


def test_a_loss_that_is_not_finite_is_not_saved(train, monkeypatch):
    train(1)
    step = Optimiser.step
    monkeypatch.setattr(Optimiser, "step", lambda optimiser, loss: step(optimiser, loss * torch.nan))
    with pytest.raises(ggp.GGPError, match="no longer finite"):
        train(2)
    assert Run(Path("runs/nim")).generations() == [0, 1]


def test_from_carries_a_net_to_edited_rules(train, caplog):
    train(1, settings={"net.channels": 24})
    Path("longer.gdl").write_text(small_games.NIM.replace("(pile 10)", "(pile 11)"))
    train(0, "longer.gdl", start_from="runs/nim/gen1")
    assert "untrained: (pile 11)." in caplog.text
    old, new = (ggp.load(name) for name in ("nim.gdl", "longer.gdl"))
    before = ggp.player("gen1:sims=0", old).analyse(old.initial.play("(take 1)"))
    after = ggp.player("gen0:sims=0", new).analyse(new.initial.play("(take 2)"))
    assert after.priors["bob"] == pytest.approx(before.priors["bob"], abs=5e-4)


@pytest.mark.parametrize("method", ["alphazero", "two_nets"])
def test_from_keeps_both_seats_when_an_edit_makes_the_roles_unequal(train, caplog, method):
    Path("even.gdl").write_text(small_games.TIC_TAC_TOE)
    uneven = small_games.TIC_TAC_TOE.replace(
        "(goal ?role 50) (role ?role)", "(goal cross 45) (not won)) (<= (goal nought 55)"
    )
    Path("uneven.gdl").write_text(uneven)
    train(1, "even.gdl")
    ggp.train("uneven.gdl", generations=0, start_from="runs/even/gen1", settings={"method": method})
    assert "Every weight was carried over" in caplog.text
    analyses = []
    for name in ("even.gdl", "uneven.gdl"):
        game = ggp.load(name)
        analyses.append(ggp.player("latest:sims=0", game).analyse(game.initial.play("(mark 1 2)")))
    assert analyses[1].priors["nought"] == pytest.approx(analyses[0].priors["nought"], abs=1e-5)
    assert analyses[1].values == pytest.approx(analyses[0].values, abs=1e-5)
    assert method == "two_nets" or train(1, "uneven.gdl").generations[0].losses


def test_training_passes_on_the_rules_warnings(train, caplog):
    Path("nim.gdl").write_text(small_games.NIM + "(<= terminal (sucks 1 2))")
    train(0, dry_run=True)
    assert "'sucks'" in caplog.text


def test_a_moved_run_plays_and_trains_without_prolog_or_a_cache(train, monkeypatch):
    train(1)
    shutil.move("runs/nim", "else where")
    monkeypatch.setattr("engines.loading.CacheEntry", None)
    monkeypatch.setattr("gdl.prolog.process.PrologProcess.__init__", None)
    assert ggp.match("gen0", "gen1", run="else where", games=2).games == 2
    assert ggp.match("else where/gen1", "random", games=2).games == 2
    Path("nim.gdl").unlink()
    (report,) = ggp.train("else where", generations=2, workers=1).generations
    assert (report.generation, report.positions < 500) == (2, True)


def children(pid):
    listing = subprocess.run(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], capture_output=True, text=True).stdout
    rows = [line.split(maxsplit=2) for line in listing.splitlines()]
    return [int(row[0]) for row in rows if "selfplay.workers.child" in row[-1] and pid in (None, int(row[1]))]


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(not shutil.which("ps"), reason="needs ps")
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_dead_worker_is_replaced_and_a_stopped_run_leaves_none_behind(train, stop, status):
    settings = [f"--set={key}={value}" for key, value in QUICK.items()]
    command = [sys.executable, "-m", "ggp", "train", "nim.gdl", "--workers=2", *settings]
    run = Run(Path("runs/nim"))
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    ) as trainer:
        try:
            wait_for(lambda: len(run.generations()) > 1)
            if stop == signal.SIGINT:
                os.kill(children(trainer.pid)[0], signal.SIGKILL)
                reached = len(run.generations())
                wait_for(lambda: len(run.generations()) > reached + 2)
            workers = children(trainer.pid)
        finally:
            trainer.send_signal(stop)
        errors = trainer.stderr.read()
    assert (trainer.returncode, len(workers)) == (status, 2)
    assert "Traceback" not in errors
    assert ("is replaced" in errors) == (stop == signal.SIGINT)
    wait_for(lambda: not set(workers) & set(children(None)))
    assert len(train(run.generations()[-1] + 1).generations) == 1
