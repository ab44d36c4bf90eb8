"""What the server offers, and to whom."""

import csv
import io
import signal
import subprocess
import sys

import httpx
import pytest
from websockets.exceptions import InvalidStatus

import ggp
from ggp.opponents import default_opponent
from ggp.web import limits
from ggp.web.catalogue import Catalogue
from ggp.web.guard import Guard
from ggp.web.server import listen
from tests.ggp.web.serving import HUMAN, PATIENCE, open_table, seated, serving, socket_to


def opponent_named(site, game):
    default = site.get(f"api/games/{game}/players").json()["default"]
    setup = site.get(f"api/tables/{open_table(site, game, [HUMAN, default])}").json()["setup"]
    return setup["seats"][1]["player"].partition(":")[0]


def test_a_view_goes_with_the_rules_and_not_with_the_name(site):
    views = {game["id"]: game["view"] for game in site.get("api/games").json()}
    assert (views["reversi"], views["reversi-2"], views["pawns"]) == (None, "reversi", "breakthrough")


def test_the_default_opponent_is_that_of_the_terminal(site, home):
    assert opponent_named(site, "line") == default_opponent(ggp.load(home / "line.gdl")) == "auto"


def test_a_given_run_brings_its_game_and_hides_the_other_runs(home, monkeypatch):
    monkeypatch.chdir(home)
    with serving(Catalogue(runs=["runs/net"]), players=["runs/table/gen0", "uct:playouts=7"]) as site:
        assert site.get("api/games").json()[0]["id"] == "line"
        assert [run["id"] for run in site.get("api/runs").json()] == ["runs/net"]
        assert opponent_named(site, "line") == "runs/net/gen1"
        hidden = {"game": "line", "seats": [HUMAN, {"player": "run", "run": "runs/table"}]}
        assert "no run 'runs/table'" in site.post("api/tables", json=hidden).json()["error"]
        with seated(site, open_table(site, "line", [{"player": "extra1"}, {"player": "extra2"}])) as seat:
            assert [one["player"] for one in seat.setup["seats"]] == ["runs/table/gen0", "uct:playouts=7"]
            assert seat.once("over")["goals"] in ([100, 0], [50, 50], [0, 100])


def test_only_names_from_the_lists_are_taken(site, home):
    for wanted, cause in [
        ({"game": str(home / "nim.gdl")}, "no game"),
        ({"game": "go3d", "options": {"size": "70"}}, "cannot be"),
        ({"game": "nim", "seats": [HUMAN]}, "one seat for each"),
        ({"game": "nim", "seats": [HUMAN, {"player": "uct:seconds=60"}]}, "no player"),
        ({"game": "nim", "seats": [HUMAN, {"player": "uct", "strength": "seconds=60"}]}, "not a strength"),
        ({"game": "nim", "seats": [HUMAN, {"player": "random", "strength": "level6"}]}, "not a strength"),
        ({"game": "nim", "seats": [HUMAN, {"player": "run", "run": "runs/net"}]}, "no player"),
        ({"game": "line", "seats": [HUMAN, {"player": "run", "run": str(home / "runs/net")}]}, "no run"),
        (
            {"game": "line", "seats": [HUMAN, {"player": "run", "run": "runs/net", "generation": "runs/table"}]},
            "no gen",
        ),
        ({"game": "nim", "seconds": 60}, "Malformed"),
        ({"game": "nim", "record": " " * limits.LARGEST_REQUEST}, "limit"),
    ]:
        response = site.post("api/tables", json=wanted)
        assert response.is_client_error and cause in response.json()["error"]


def test_host_and_origin_are_checked(site):
    own = str(site.base_url).rstrip("/")
    assert "default-src 'self'" in site.get("", headers={"origin": own}).headers["content-security-policy"]
    assert site.get("", headers={"host": "localhost:9000"}).status_code == 200
    for headers in ({"host": "other.test"}, {"origin": "http://other.test"}, {"origin": "http://127.0.0.1:1"}):
        assert site.get("api/games", headers=headers).status_code == 403
        assert site.post("api/tables", json={"game": "nim"}, headers=headers).status_code == 403
    with (
        pytest.raises(InvalidStatus, match="403"),
        socket_to(site, open_table(site, "nim"), origin="http://other.test"),
    ):
        pass


@pytest.mark.parametrize(
    ("bound", "host", "answered"),
    [
        ("127.0.0.1", "[::1]:8000", True),
        ("127.0.0.1", "192.0.2.1:8000", False),
        ("127.0.0.1", "Friend.test", True),
        ("0.0.0.0", "192.0.2.1:8000", True),
        ("0.0.0.0", "other.test:8000", False),
        ("0.0.0.0", "[", False),
    ],
)
def test_which_hosts_are_answered(bound, host, answered):
    assert (Guard(None, bound, ["friend.test"])._refusal({"host": host}) is None) == answered


def test_a_move_without_a_cell_lies_where_it_lands(site):
    state = site.get(f"api/tables/{open_table(site, 'drops', record='(drop 2)')}").json()["state"]
    assert [move["cells"] for move in state["legal"][1]] == [[[0, 0]], [[1, 1]], [[2, 0]]]
    assert state["last"] == [{"seat": 0, "move": "(drop 2)", "cells": [[1, 0]], "named": False}]


def test_the_curves_are_those_of_the_report(site, home, cli):
    (run,) = (run for run in site.get("api/runs").json() if run["id"] == "runs/net")
    rows = list(csv.DictReader(io.StringIO(cli("report", home / "runs/net", "--csv")[1])))
    ((_, rated),) = run["panels"]["Elo"].items()
    assert {point[2]: round(point[1]) for point in rated} == {
        int(r["generation"]): int(r["elo"]) for r in rows if r["elo"]
    }
    assert (run["game"], run["games"]) == ("line", int(rows[-1]["games"]))


def test_the_command_refuses_what_it_cannot_serve(cli):
    with listen("127.0.0.1", 0) as taken:
        for arguments, cause in [
            (["missing.gdl"], "no game or file"),
            (["--run", "missing"], "no run"),
            (["--player", "uct:sims=3"], "no setting"),
            (["--player", "missing:Player"], "Cannot import missing"),
            (["--device", "cuda:99"], "not available"),
            (["--port", taken.getsockname()[1]], "Choose another --port"),
        ]:
            status, _, error = cli("serve", *arguments)
            assert status == 1 and cause in error


def test_the_command_serves_on_loopback_until_ctrl_c(workspace):
    # A shell's background job, which these tests may be, ignores Ctrl-C and hands that down.
    script = "import signal, ggp.cli; signal.signal(signal.SIGINT, signal.default_int_handler); ggp.cli.main()"
    command = [sys.executable, "-c", script, "serve", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[2]
            assert address.startswith("http://127.0.0.1:")
            assert "<title>ggp</title>" in httpx.get(address, timeout=PATIENCE, trust_env=False).text
            process.send_signal(signal.SIGINT)
            assert (process.wait(PATIENCE), process.stderr.read().strip()) == (130, "Interrupted.")
        finally:
            process.kill()
