"""Damaged files, slips of typing, odd names and full disks."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ggp
from ggp.config_files import read_request
from nets.encoding.numbering import Numbering
from tests.selfplay.running import TABLE, contents
from tests.small_games import NIM, game

STORED = Path(__file__).parents[1] / "stored"


def train(run="runs/nim", rules="nim.gdl", seed=0):
    Path(rules).write_text(NIM)
    return ggp.train(rules, run=run, generations=1, workers=1, seed=seed, settings=TABLE).run


def test_a_config_that_is_cut_anywhere_is_refused(workspace):
    config = train() / "config.yaml"
    whole = config.read_text().rstrip()
    for length in range(len(whole)):
        config.write_text(whole[:length])
        with pytest.raises(ggp.GGPError, match=r"config\.yaml is cut short"):
            read_request("runs/nim", {}, {})
    for text in whole, "method: q_learning\nq_learning: {games: 50}":
        config.write_text(text)
        assert read_request("runs/nim", {}, {}).config.q_learning.games == 50


@pytest.mark.parametrize("stored", sorted(STORED.glob("version-[12]/**/run.json")), ids=lambda path: path.parent.name)
def test_an_older_config_that_is_cut_is_refused(workspace, stored):
    config = shutil.copytree(stored.parent, workspace / "run") / "config.yaml"
    read_request("run", {}, {})
    config.write_text("".join(config.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(ggp.GGPError, match="is cut short"):
        read_request("run", {}, {})


def misshapen(value):
    """Each way to drop one key, or to give one value another kind."""
    for key, own in value.items() if isinstance(value, dict) else ():
        yield {name: other for name, other in value.items() if name != key}
        yield value | {key: [7]}
        yield from (value | {key: inner} for inner in misshapen(own))
    for index, own in enumerate(value if isinstance(value, list) else ()):
        yield from ([*value[:index], inner, *value[index + 1 :]] for inner in misshapen(own))


@pytest.mark.parametrize("name", ["run.json", "gen1/manifest.json", "ratings.json"])
def test_json_of_the_wrong_shape_works_or_is_named(cli, name):
    path = train() / name
    ggp.rate("gen1", games=2)
    whole, named = path.read_text(), 0
    for text in [whole[: len(whole) // 2], "[]", *map(json.dumps, misshapen(json.loads(whole)))]:
        path.write_text(text)
        for command in "match best random --games 1", "report --csv":
            status, _, errors = cli(*command.split())
            assert status == 0 or name in errors, (text, errors)
        status, _, errors = cli("train", "runs/nim", "--dry-run")
        assert status == 0 or name in errors, (text, errors)
        named += name in errors or name in cli("report", "--csv")[2]
    assert named > 10


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("alphazero:\n  positions: 10.000", 3, "10.000 is ambiguous: write 10000 or 10"),
        ("minutes:5\nseed: 1", 2, "space after the colon"),
        ("seed: 1\nminutes:5", 3, "space after the colon"),
        ("net:\n  blocks:2", 2, "space after the colon"),
        ("net: {blocks:2}", 2, "space after the colon"),
        ("minutes = 5\nseed: 1", 2, "colon in place of the equals sign"),
        ("minutes 5\nseed: 1", 2, "colon after the key"),
        ("minutes\uff1a5\nseed: 1", 2, "full-width"),
        ("// slow\nseed: 1", 2, "comment starts with #"),
        ("net:\n\tblocks: 2", 3, "spaces, not tabs"),
        ("seed: 1\n  minutes: 5", 3, "indented wrongly"),
        ("net:\n    blocks: 2\n  channels: 8", 4, "indented wrongly"),
        ("method: 'dqn\nseed: 1\nminutes: 5", 2, "quote is never closed"),
        ("net: {blocks: 2\nseed: 1\nminutes: 5", 2, "brace is never closed"),
        ("evaluation: opponent: uct", 2, "line of its own"),
        ("net.blocks: 2", 2, "write `net:` on a line of its own"),
        ("---\nseed: 1", 2, "second document"),
    ],
)
def test_a_slip_in_a_config_is_blamed_on_its_own_line(workspace, text, line, cause):
    Path("own.yaml").write_text(f"game: reversi\n{text}\n")
    with pytest.raises(ggp.GGPError, match=f"^own.yaml:{line}:") as refusal:
        read_request("own.yaml", {}, {})
    assert cause in str(refusal.value)


def test_a_point_among_thousands_is_ambiguous_in_a_player_too():
    with pytest.raises(ggp.GGPError, match="write 5000 or 5"):
        ggp.player("uct:playouts=5.000", game(NIM))


def test_a_tilde_is_the_home_folder_everywhere(cli, workspace, monkeypatch):
    monkeypatch.setenv("HOME", str(home := workspace / "home"))
    assert cli("new", "~/game")[0] == 0
    Path("own.yaml").write_text(json.dumps({"game": "~/game.gdl", "method": "q_learning", "q_learning": {"games": 20}}))
    for command in (
        "train own.yaml --run=~/run --generations=1 --workers=1 --set=evaluation.games=0",
        "match ~/run/gen1 random --game=~/game.gdl --games=2 --record=~/games.record",
        "report ~/run --csv=~/figures.csv",
        "export gen1 --run=~/run --json=~/table.json",
    ):
        assert cli(*command.split())[0] == 0, command
    assert {path.name for path in home.iterdir()} == {"game.gdl", "run", "games.record", "figures.csv", "table.json"}
    assert f"game: {home}/game.gdl" in (home / "run/config.yaml").read_text().replace("\n ", "")
    assert not Path("~").exists()


def test_a_name_need_not_be_utf_8(workspace):
    name, run = os.fsdecode(b"caf\xe9.gdl"), os.fsdecode(b"r\xe9ussi")
    train(run, name)
    assert ggp.train(run, generations=2, workers=1).generation == 2
    for command in ["match", f"{run}/gen1", "random", "--games=2", "--record=games.record"], ["report", run, "--csv"]:
        environment = os.environ | {"PYTHONIOENCODING": "utf-8:strict"}
        result = subprocess.run([sys.executable, "-m", "ggp", *command], capture_output=True, env=environment)
        assert result.returncode == 0, result.stderr
    assert "caf\ufffd" in Path("games.record").read_text()


def test_a_run_named_like_a_formula_stays_text(cli):
    train("=1+1")
    assert cli("report", "=1+1", "--csv")[1].splitlines()[1].startswith("./=1+1,0,")


def test_runs_of_one_name_are_rated_apart(workspace):
    runs = [train(f"{place}/nim", seed=seed) for seed, place in enumerate(["first", "second"])]
    names = {rating.player for rating in ggp.rate(*(run / "gen1" for run in runs), games=2).ratings}
    assert names == {"random", "first/nim/gen1", "second/nim/gen1"}
    assert len({rating.player for rating in ggp.rate(runs[0] / "gen1", games=2).ratings}) == 3


def test_a_full_disk_leaves_no_empty_game(cli, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert cli("new", "game") == (1, "", "Cannot write game.gdl: No space left on device.\n")
    assert contents(".") == {}


def start(preamble, call="from ggp.cli import main; main()"):
    result = subprocess.run([sys.executable, "-c", f"import sys\n{preamble}\n{call}"], capture_output=True, text=True)
    return result.returncode, result.stderr


def test_ctrl_c_during_the_first_imports_is_quiet():
    finder = "class Finder:\n def find_spec(name, *_):\n  if name == 'click': raise KeyboardInterrupt"
    assert start(f"{finder}\nsys.meta_path.insert(0, Finder)") == (130, "Interrupted.\n")


@pytest.mark.parametrize("call", ["from ggp.cli import main; main()", "import ggp; ggp.load"])
def test_windows_is_told_to_use_wsl(call):
    status, errors = start("sys.platform = 'win32'", call)
    assert status == 1 and "Use WSL" in errors.splitlines()[-1]


@pytest.mark.parametrize(
    ("build", "way"),
    [
        (lambda nim: ggp.State(nim, nim.initial.facts), "game.initial"),
        (lambda nim: ggp.Game("nim.gdl", "compiled"), "ggp.load"),
        (lambda nim: ggp.Player(nim, "uct", None), "ggp.player"),
    ],
)
def test_a_class_that_is_called_directly_says_how_to_get_one(build, way):
    with pytest.raises(ggp.GGPError, match=way):
        build(game(NIM))


@pytest.mark.parametrize("engine", ["compiled", "prolog"])
def test_a_move_that_a_net_does_not_know_is_not_taken_for_another(engine):
    vocabulary, batched = game(NIM).batched.vocabulary, game(NIM, engine).batched
    known = [name for name in vocabulary.move_names if name != "ann (take 2)"]
    expansion = batched.expand(batched.initial(1))
    with pytest.raises(ggp.GGPError, match=r"\(take 2\) is legal here"):
        Numbering(vocabulary.fact_names, known, batched).moves(expansion.counts, np.array(expansion.moves))
