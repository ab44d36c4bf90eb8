"""Every command and flag, and the JSON that they print. `serve` and `player` are with the other servers' tests."""

import csv
import io
import json
from numbers import Real
from pathlib import Path

import pytest

from tests.release.plugins import NET
from tests.release.shapes import MATCH, RATINGS, ROLES, Each, assert_fits, by_role

COMMANDS = [
    *("balance", "bench", "check", "export", "games", "match", "new"),
    *("perft", "play", "player", "rate", "report", "serve", "train"),
]
GAME_OPTIONS = {
    "abalone": ["layout"],
    "breakthrough": ["size"],
    "chopsticks": ["split"],
    "chopsticks_classic": ["split"],
    "dots_and_boxes": ["rows", "columns"],
    "go3d": ["size", "komi"],
    "reversi": ["size"],
}
OWN_NET = f"--run runs/own --net-builder {NET}"


@pytest.fixture
def printed(cli):
    """What a command line prints. It must succeed."""

    def run(line):
        status, output, complaint = cli(*line.split())
        assert status == 0, complaint
        return output

    return run


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_flags_of_every_command(printed, command):
    assert printed(f"{command} --debug --help") == printed(f"{command} -h") != ""


@pytest.mark.parametrize(
    "line", ["serve --open", f"serve --net-builder {NET}", f"player --net-builder {NET}", "report -o plots.png"]
)
def test_flags_that_are_only_parsed(cli, line):
    assert cli(*line.split(), "--help")[0] == 0


def test_exit_statuses(cli):
    assert cli("--version")[0] == 0
    assert cli("perft", "missing.gdl", 1)[0] == 1
    assert "Traceback" in cli("perft", "missing.gdl", 1, "--debug")[2]
    assert cli("perft")[0] == 2


def test_train(project, printed, cluster):
    Path("small.yaml").write_text("{game: pairs.gdl, net: {blocks: 1, channels: 4}, evaluation: {games: 0}}")
    printed(
        "train small.yaml --run runs/next --generations 1 --minutes 5 --workers 1 --device cpu --seed 0"
        " --set alphazero.positions=20 --set alphazero.simulations=2 --set alphazero.parallel_games=2"
        " --from runs/tiny/gen1"
    )
    assert Path("runs/next/gen1/net.safetensors").exists()
    assert "function calls" in printed("train runs/next --generations 1 --profile")
    assert cluster in printed(f"train pairs.gdl:size=4 --dry-run --ray {cluster}")


def test_match(project, printed):
    report = printed(
        f"match gen0:sims=0 random --game pairs.gdl {OWN_NET} --games 4 --opening-plies 1 --show --start-clock 2"
        " --play-clock 1 --seed 0 --record games.record --engine compiled --device cpu --json"
    )
    assert_fits(json.loads(report), MATCH | {"run": "runs/own", "games": 4, "opening_plies": 1})
    assert Path("games.record").exists()


def test_people_play(project, printed, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("moves\nhint\nquit\n"))
    session = printed(f"play pairs.gdl --against gen0:sims=2 --as nought {OWN_NET} --seed 0 --engine auto --device cpu")
    assert "you are nought, against gen0:sims=2" in session

    monkeypatch.setattr("sys.stdin", io.StringIO("1\nundo\n"))
    assert "Back to move 1" in printed("play pairs.gdl --against human")

    monkeypatch.setattr("sys.stdin", io.StringIO("2 2\nmark 1 1\n(mark 1 2)\n"))
    report = json.loads(printed("match human human --game pairs.gdl --games 1 --json"))
    assert report["wins"] == [1, 0]


def test_rate(project, printed):
    report = printed(f"rate gen0 level1 {OWN_NET} --run runs/tiny --game pairs.gdl --games 2 --sims 0 --seed 0 --json")
    assert_fits(json.loads(report), RATINGS | {"runs": ["runs/own", "runs/tiny"]})
    assert "tiny/gen0" in printed("rate runs/tiny --games 2 --sims 0 --device cpu")


def test_report(project, printed):
    row = list(csv.DictReader(io.StringIO(printed("report runs/tiny --csv"))))[-1]
    assert (row["run"], row["generation"], row["opponent"]) == ("runs/tiny", "1", "random")
    figures = ["seconds", "games", "evaluations", "elo", "elo_low", "elo_high", "chained_elo", "score"]
    assert [name for name in figures if not row[name]] == []
    printed("report runs/tiny runs/own --csv figures.csv --output plots.svg")
    assert Path("figures.csv").exists() and "<svg" in Path("plots.svg").read_text()


def test_export_a_table(rules, printed):
    printed(f"train {rules} --generations 1 --workers 1 --set method=q_learning --set q_learning.games=40")
    printed(f"export gen1 --run runs/pairs --game {rules} --json table.json")
    table = json.loads(printed("export latest --json"))
    assert table == json.loads(Path("table.json").read_text())
    states = Each({"facts": Each(str), "values": dict})
    assert_fits(table, {"format": "table", "version": int, "game": "pairs", "states": states})
    start = next(state for state in table["states"] if state["facts"] == ["(control cross)"])
    assert_fits([*start["values"]["cross"].items()], Each([str, Real]))


def test_export_a_net(project, printed):
    printed(f"export gen0 {OWN_NET} --onnx net.onnx")
    assert Path("net.onnx").exists()

    def along(**lists):
        return {name: {"shape": ["batch", int], "along": axis, "meaning": str} for name, axis in lists.items()}

    description = {
        "format": "onnx description",
        "version": int,
        "game": "pairs",
        "inputs": along(facts="facts", legal="moves", score="roles"),
        "outputs": along(policy="moves", values="roles"),
        "roles": ROLES,
        "facts": Each(str),
        "moves": Each([str, str]),
    }
    assert_fits(json.loads(Path("net.onnx.json").read_text()), description)


def test_new(printed):
    printed("new mine")
    assert "(role " in Path("mine.gdl").read_text()


def test_games(printed):
    games = {game["name"]: game for game in json.loads(printed("games --json"))}
    for name, options in GAME_OPTIONS.items():
        expected = {"description": str, "roles": [str, str], "options": dict.fromkeys(options, Each(str))}
        assert_fits(games[name], expected)


def test_check(rules, printed):
    expected = {
        "ok": True,
        "game": "pairs",
        "engine": "compiled",
        "roles": ROLES,
        "facts": int,
        "moves": int,
        "board": [3, 3],
        "symmetries": int,
        "swaps_roles": bool,
        "length": Real,
        "branching": Real,
        "problems": list,
    }
    assert_fits(json.loads(printed(f"check {rules} --seed 1 --json")), expected)


def test_the_problems_that_check_finds(cli):
    Path("goalless.gdl").write_text(
        "(role one) (init here) (legal one go) (<= (next there) (does one go)) (<= terminal (true there))\n"
        "(<= (goal one 100) (true here))"
    )
    status, output, _ = cli("check", "goalless.gdl", "--json")
    report = json.loads(output)
    assert (status, report["ok"]) == (1, False)
    error = next(problem for problem in report["problems"] if problem["severity"] == "error")
    assert_fits(error, {"message": str, "text": str, "file": str, "line": 2, "column": 1, "moves": [["go"]]})


def test_balance(project, printed):
    report = json.loads(printed(f"balance pairs.gdl {OWN_NET} --games 2 --playouts 10 --seed 0 --json"))
    estimate = {"mean": Real, "low": Real, "high": Real}
    level = {
        "player": str,
        "games": int,
        "wins": by_role(estimate),
        "draws": estimate,
        "goals": by_role(Real),
        "length": estimate,
        "undecided": 0,
        "favoured": str | None,
    }
    expected = {
        "game": "pairs",
        "roles": ROLES,
        "levels": Each(level),
        "exact": {"goals": [100, 0], "score": [1, 0], "plies": 3, "states": int},
        "disagree": bool,
        "conclusions": Each(str),
    }
    assert_fits(report, expected)
    assert {level["player"] for level in report["levels"]} >= {"random", "uct:playouts=10", "trained"}


def test_bench(rules, printed):
    details = {
        "compile": ["facts", "moves", "gates"],
        "playouts": ["plies"],
        "search": ["simulations", "playout_share"],
        "net_eager": ["batch"],
        "net": [],
        "selfplay": ["net_share", "times_eager"],
        "training": [],
    }
    stage = {"figure": Real, "unit": str, "note": str}
    stages = {name: stage | dict.fromkeys(fields, Real) for name, fields in details.items()}
    report = json.loads(printed(f"bench {rules} --seconds 0.01 --engine compiled --device cpu --json"))
    assert_fits(report, {"game": "pairs", "engine": "compiled", "processor": str, "device": "cpu", **stages})


def test_perft(rules, printed):
    report = json.loads(printed(f"perft {rules} 2 --engine prolog --json"))
    assert_fits(report, {"game": "pairs", "engine": "prolog", "perft": [9, 72]})
