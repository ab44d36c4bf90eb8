import json
from pathlib import Path

import pytest

from ggp.cli.commands import ggp as commands
from tests import small_games

QUICK = ["--workers=1", "--set=alphazero.positions=300", "--set=alphazero.simulations=4", "--set=evaluation.games=4"]


@pytest.fixture
def two_runs(cli):
    Path("nim.gdl").write_text(small_games.NIM)
    assert cli("train", "chopsticks", "--generations=1", *QUICK)[0] == 0
    status, output, _ = cli("train", "nim.gdl", "--generations=2", *QUICK)
    assert status == 0
    return output


def test_training_prints_a_row_for_each_generation(two_runs):
    top, bottom, *rows = two_runs.split("\n\n")[1].splitlines()
    assert top.split() == ["policy", "value", "ann", "bob", "vs", "uct", "vs"]
    assert " ".join(bottom.split()) == "gen games evals/s loss loss wins wins draws prev size uct time left"
    assert max(map(len, rows)) <= 80
    assert [row.split()[0] for row in rows] == ["1", "2"]


def test_a_bare_generation_is_of_the_run_last_trained(cli, two_runs):
    status, output, _ = cli("match", "gen0", "gen2:sims=5", "--games=10")
    assert status == 0
    assert "runs/nim" in output and "95% interval" in output
    report = json.loads(cli("match", "gen0", "latest", "--game=chopsticks", "--games=6", "--json")[1])
    assert (report["run"], report["games"], sum(report["wins"]) + report["draws"]) == ("runs/chopsticks", 6, 6)
    assert report.keys() >= {"goals", "distinct_games", "by_role", "score", "interval", "elo"}


def test_mistakes_in_a_match(cli, two_runs):
    Path("notes.txt").write_text("mine")
    for arguments, message in {
        "gen1 gen7": "runs/nim has no gen7. It has gen0 to gen2.",
        "gen1 randon": "Did you mean 'random'?",
        "gen1:sim=3 random": "Did you mean 'sims'?",
        "gen1:sims=-1 random": "sims must be a whole number from 0 to",
        "uct:playouts=1,seconds=1 gen1": "either playouts or seconds",
        "gen1": "needs one player for each of its 2 roles",
        "gen1 gen2 --games=0": "The number of games must be",
        "gen1 gen2 --seed=-1": "The seed must be",
        "gen1 gen2 --device=tpu": "There is no device 'tpu'",
        "gen1 gen2 --run=nim": "Did you mean 'runs/nim'?",
        "gen1 gen2 --record=notes.txt": "is not a record",
        "gen1 gen2 --record=notes.txt/games": "Cannot write a record",
        "gen1 runs/chopsticks/gen1": "was trained on chopsticks, not nim",
        "gen1 runs/nim/gen9": "has no gen9",
        "gen1 notes.txt": "not a ggp checkpoint file",
        "gen1 random --game=reversi": "No run under runs/ has these rules for reversi. The runs there are: runs/chop",
        "random random": "Name one with --game",
    }.items():
        status, output, errors = cli("match", *arguments.split())
        assert (status, output, errors.count("\n")) == (1, "", 1), arguments
        assert message in errors


def test_a_dry_run_shows_the_resolved_config(cli):
    status, output, _ = cli("train", "reversi:size=4", "--dry-run")
    assert (status, list(Path().iterdir())) == (0, [])
    assert "runs/reversi-size-4" in output and "  simulations: 32\n" in output and "  channels: 32\n" in output


def test_perft(cli):
    assert json.loads(cli("perft", "reversi", 4, "--json")[1])["perft"] == [4, 12, 56, 244]
    assert cli("perft", "breakthrough", 3)[1].split()[-2:] == ["3", "11,132"]
    assert cli("perft", "reversi", 0)[0] == 1


def test_games(cli):
    output = cli("games")[1]
    assert "size=8 (or 4, 6, 10)" in output and "layout=standard (or daisy)" in output


def test_exit_statuses(cli):
    assert cli("--help")[0] == cli("--version")[0] == 0
    assert cli("trian")[0] == cli("train")[0] == cli("train", "reversi", "--set", "oops")[0] == 2
    assert "Traceback" not in cli("perft", "nothing", 1)[2]
    assert "Traceback" in cli("perft", "nothing", 1, "--debug")[2]


@pytest.mark.parametrize("name", commands.commands)
def test_each_commands_help_has_an_example(cli, name):
    assert f"  ggp {name}" in cli(name, "--help")[1].partition("Example:")[2]
