"""Retention, and the figures for TensorBoard."""

import sys
from pathlib import Path

import pytest

import ggp
from selfplay.runs.folder import Run
from tests.selfplay.running import TINY, contents, logged_generations

RUN = Path("runs/nim")


def test_every_net_is_kept_unless_retention_is_asked_for_and_it_changes_no_training(train, cli):
    train(9, settings=TINY, run="all")
    train(9, settings=TINY | {"retention.newest": 3, "retention.every": 4})
    assert Run(Path("all")).generations() == list(range(10))
    assert Run(RUN).generations(whole=False) == [0, 4, 7, 8, 9]

    train(10, settings=TINY, run="all")
    train(10, settings=TINY | {"retention.every": 5})
    assert Run(RUN).generations(whole=False) == [0, 9, 10]
    everything = contents("all")
    assert all(content == everything[name] for name, content in contents(RUN).items() if name.endswith("safetensors"))
    assert logged_generations(RUN) == list(range(1, 11))
    assert len(cli("report", RUN, "--csv")[1].splitlines()) == 12


def test_retention_spares_the_rated_the_gates_best_and_opponents(train, caplog):
    train(3, settings=TINY)
    ggp.rate("gen1", "random", run=RUN, games=2, sims=0)
    demanding = {"evaluation.games": 20, "evaluation.gate": 1, "evaluation.opponent": "gen2:sims=0"}
    settings = TINY | demanding | {"retention.newest": 2}
    assert train(7, settings=settings).generations[-1].best == 3
    assert Run(RUN).generations() == [0, 1, 2, 3, 6, 7]
    assert train(8, settings=settings).generations[0].against_best.opponent == "gen3"
    assert "Going" not in caplog.text


def test_tensorboard_has_each_generation_once_however_the_run_went(train):
    accumulator = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    settings = TINY | {"evaluation.games": 2, "tensorboard": True}
    reports = train(1, settings=settings | {"tensorboard": False}).generations
    reports += train(3, settings=settings).generations[:1]
    (RUN / "gen3/net.safetensors").write_bytes(b"")
    reports += train(4, settings=settings).generations
    read = accumulator.EventAccumulator(str(RUN / "tensorboard")).Reload()
    assert [(event.step, event.value) for event in read.Scalars("selfplay/games")] == [
        (report.generation, report.games) for report in reports
    ]
    assert read.Scalars("loss/policy")[-1].value == pytest.approx(reports[-1].losses["policy"])
    assert read.Scalars("score/against_opponent")[-1].value == reports[-1].against_opponent.score


@pytest.mark.parametrize(("extra", "flag"), [("tensorboard", "--set=tensorboard=true"), ("ray", "--ray=auto")])
def test_a_missing_extra_gets_its_install_command(train, cli, monkeypatch, extra, flag):
    monkeypatch.setitem(sys.modules, extra, None)
    status, _, errors = cli("train", "nim.gdl", flag)
    assert (status, errors.count("\n")) == (1, 1)
    assert errors.endswith(f'pip install ".[{extra}]"\n')
    assert not RUN.exists()
