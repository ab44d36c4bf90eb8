import json
import shutil
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
import torch

import ggp
from nets.training.optimiser import Optimiser
from selfplay.runs.folder import Run
from tests import small_games
from tests.selfplay.running import contents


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
    from selfplay.methods.alphazero import AlphaZeroLearner

    seen = []
    update = AlphaZeroLearner.update

    def watched(learner, *arguments):
        before = deepcopy((learner.save(), learner._window._positions))
        losses = update(learner, *arguments)
        seen.append((before, deepcopy((learner.save(), learner._window._positions))))
        return losses

    monkeypatch.setattr(AlphaZeroLearner, "update", watched)
    train(6)
    first_net = Path("runs/nim/gen1/net.safetensors").read_bytes()
    assert [report.generation for report in train(7).generations] == [7]
    ((header, arrays), window), ((resumed_header, resumed_arrays), resumed_window) = seen[11][1], seen[12][0]
    assert header == resumed_header
    assert arrays["optimiser.steps.muon"] > 20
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


@pytest.mark.parametrize(
    ("method", "kind"), [("alphazero", "patterns"), ("alphazero", "residual"), ("two_nets", "residual")]
)
def test_from_keeps_both_seats_when_an_edit_makes_the_roles_unequal(train, caplog, method, kind):
    Path("even.gdl").write_text(small_games.TIC_TAC_TOE)
    uneven = small_games.TIC_TAC_TOE.replace(
        "(goal ?role 50) (role ?role)", "(goal cross 45) (not won)) (<= (goal nought 55)"
    )
    Path("uneven.gdl").write_text(uneven)
    train(1, "even.gdl", {"net.kind": kind})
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
