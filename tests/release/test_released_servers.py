"""`ggp serve` with its routes and messages, and `ggp player`, each in a process of its own on a loopback port."""

import contextlib
import json
import re
import subprocess
import sys
from numbers import Real

import httpx
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.release.shapes import ROLES, RULES, Each, assert_fits

PATIENCE = 180  # seconds: kernels may have to be compiled

STRENGTHS = {
    "human": [],
    "run": ["sims=0", "sims=50", "sims=200", "sims=800", "seconds=5"],
    "uct": ["playouts=100", "playouts=1000", "seconds=1", "seconds=5"],
    "level": ["level1", "level2", "level3", "level4", "level5", "level6"],
    "heuristic": ["depth=1", "depth=2"],
    "perfect": [],
    "random": [],
    "extra1": [],
}
SETUP = {
    "type": "setup",
    "name": "pairs",
    "label": "pairs",
    "options": {"size": "3"},
    "engine": "compiled",
    "roles": ROLES,
    "chance": None,
    "view": None,
    "board": {"axes": list, "cells": Each([int, int]), "kinds": dict, "blanks": list, "dots": False, "boxes": []},
    "seats": [{"player": "human", "human": True}, {"player": str, "human": bool}],
    "analyst": str,
    "wanted": {"game": "pairs", "options": dict, "seats": list | None},
}
AFTER_THE_CENTRE = {
    "type": "state",
    "turn": int,
    "ply": 1,
    "history": [[[0, "(mark 2 2)"]]],
    "facts": ["(cell 2 2 cross)", "(control nought)"],
    "added": ["(cell 2 2 cross)", "(control nought)"],
    "removed": ["(control cross)"],
    "marks": {"(cell 2 2 cross)": [str, [[1, 1]]]},
    "score": [1, 0],
    "last": [{"seat": 0, "move": "(mark 2 2)", "cells": [[1, 1]]}],
    "legal": [[{"move": "noop", "cells": []}], Each({"move": str, "cells": [[int, int]]})],
    "movers": [1],
    "waiting": [1],
    "thinking": [],
    "over": False,
    "goals": None,
    "running": bool,
    "can_undo": True,
    "analysing": False,
    "analysis": None,
    "trouble": None,
    "viewer": None,
    "seen": None,
    "handover": None,
    "final": False,
}


@contextlib.contextmanager
def listening(folder, command, *arguments):
    """A client of this command's server."""
    line = [sys.executable, "-m", "ggp", command, *arguments, "--host=127.0.0.1", "--port=0", "--device=cpu"]
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())
            assert address, f"ggp {command} did not start"
            with httpx.Client(base_url=address[0], timeout=PATIENCE, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def site(trained):
    flags = ["--run=runs/tiny", "--player=level2", "--allow-host=games.test"]
    with listening(trained.run.parents[1], "serve", RULES, *flags) as client:
        yield client


def open_table(site, **wanted):
    response = site.post("/api/tables", json={"game": "pairs", **wanted})
    assert response.status_code == 201, response.text
    return response.json()


def socket_to(site, table):
    return connect(f"ws://127.0.0.1:{site.base_url.port}/api/tables/{table}/socket", proxy=None)


class Visitor:
    def __init__(self, socket):
        self.socket = socket
        self.setup, self.state = self.receive(), self.receive()

    def receive(self):
        return json.loads(self.socket.recv(PATIENCE))

    def send(self, type, **fields):
        self.socket.send(json.dumps({"type": type, **fields}))
        return self

    def act(self, type, **fields):
        return self.send(type, turn=self.state["turn"], **fields)

    def until(self, wanted):
        """The next state of which this is true."""
        while True:
            self.state = self.receive()
            assert self.state["type"] == "state" and not self.state["trouble"], self.state
            if wanted(self.state):
                return self.state

    def at_ply(self, ply):
        return self.until(lambda state: state["ply"] == ply)


def test_the_page(site):
    assert "<html" in site.get("/").text
    assert site.get("/", headers={"Host": "games.test"}).status_code == 200


def test_games(site):
    games = {game["id"]: game for game in site.get("/api/games").json()}
    expected = {"name": "pairs", "description": str, "view": None, "own": True, "roles": ROLES}
    assert_fits(games["pairs"], expected | {"options": {"size": "3"}, "option_values": {"size": ["3", "4"]}})
    assert_fits(games["reversi"], {"view": "reversi", "own": False})


def test_players(site):
    offer = site.get("/api/games/pairs/players", params={"size": "3"}).json()
    expected = {
        "roles": ROLES,
        "chance": None,
        "players": Each({"id": str, "title": str, "strengths": dict, "usual": str | None}),
        "runs": [{"id": "runs/tiny", "generations": [0, 1]}],
        "default": {"player": "run", "strength": str | None, "run": "runs/tiny", "generation": str},
    }
    assert_fits(offer, expected)
    offered = {player["id"]: player["strengths"] for player in offer["players"]}
    assert_fits(offered, {player: dict.fromkeys(strengths, str) for player, strengths in STRENGTHS.items()})
    assert site.get("/api/games/pairs/players", params={"size": "4"}).json()["runs"] == []
    assert "pretrained" in [player["id"] for player in site.get("/api/games/chopsticks/players").json()["players"]]


def test_runs(site):
    line = [[Real, Real, 1]]
    panels = {
        "Elo": {"rated, with random at 0": [[Real, Real, 1, Real, Real]]},
        "Score against the fixed opponent, %": {"random": line},
        "Losses": {"policy": line, "value": line, "policy, held out": line},
        "Wins by role, %": {"cross": line, "nought": line, "(draws)": line},
        "Game length, plies": {"": line},
        "Speed, evaluations/s a core": {"": line},
    }
    about = {"id": "runs/tiny", "game": "pairs", "label": "pairs", "options": {"size": "3"}}
    totals = {"generation": 1, "minutes": Real, "games": int, "training": bool}
    assert_fits(site.get("/api/runs").json(), [about | totals | {"panels": panels}])


def test_tables_and_records(site):
    table = open_table(site, options={"size": "3"}, record="(mark 1 1)\n\n(mark 2 2) noop\n", record_game=2)
    assert_fits(table, {"id": str, "record_games": 2})
    assert_fits(site.get(f"/api/tables/{table['id']}").json(), {"setup": SETUP, "state": AFTER_THE_CENTRE})
    assert "(mark 2 2) noop" in site.get(f"/api/tables/{table['id']}/record").text.splitlines()


def test_refusals(site):
    for response in (site.post("/api/tables", json={"game": "missing"}), site.get("/api/tables/missing")):
        assert response.is_client_error
        assert_fits(response.json(), {"error": str})
    with socket_to(site, "missing") as socket:
        assert_fits(json.loads(socket.recv(PATIENCE)), {"type": "error", "error": str})
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(PATIENCE)
    assert closed.value.rcvd.code == 4000


def test_messages_between_people(site):
    with socket_to(site, open_table(site)["id"]) as socket:
        visitor = Visitor(socket)
        assert_fits(visitor.setup, SETUP)
        assert_fits(visitor.act("move", role="cross", move="(mark 2 2)").at_ply(1), AFTER_THE_CENTRE)
        assert_fits(visitor.act("move", role="nought", move="(mark 2 2)").receive(), {"type": "error", "error": str})
        visitor.act("move", role="nought", move="(mark 1 1)").at_ply(2)
        assert_fits(visitor.act("move", role="cross", move="(mark 1 2)").at_ply(3), {"over": True, "goals": [100, 0]})
        assert len(visitor.act("undo").at_ply(2)["history"]) == 2
        assert len(visitor.send("seek", ply=1).at_ply(1)["history"]) == 2
        assert len(visitor.act("branch").at_ply(1)["history"]) == 1
        assert visitor.act("restart").at_ply(0)["history"] == []


def test_rules_uploads_redo_and_reasons(site):
    assert_fits(site.get("/api/games/pairs/rules").json(), {"comment": str, "text": RULES.read_text()})
    record = "; cross: ann\n(mark 2 2)\n(mark 1 1)\n(mark 1 2)\n"
    assert_fits(site.post("/api/records", content=record.encode("utf-16")).json(), {"text": record})
    with socket_to(site, open_table(site, record=record)["id"]) as socket:
        visitor = Visitor(socket)
        assert_fits(visitor.act("undo").at_ply(2), {"can_redo": True, "answered": 1, "recorded": ["ann", str]})
        ended = visitor.act("redo").until(lambda state: state["reasons"])
        assert_fits(ended, {"ply": 3, "reasons": Each({"text": str, "line": int})})


def test_handing_over(site):
    table = open_table(site, game="leduc_poker", record="(deal king_of_hearts jack_of_spades)")
    with socket_to(site, table["id"]) as socket:
        visitor = Visitor(socket)
        assert_fits(visitor.setup, {"chance": 2})
        assert_fits(visitor.state, {"handover": 0, "viewer": None, "final": True})
        shown = visitor.act("look", role="first").until(lambda state: state["answered"])
        assert_fits(shown, {"handover": None, "viewer": 0, "seen": [["(card king)"]]})


def test_messages_to_machines(site):
    net = {"player": "run", "run": "runs/tiny", "generation": "gen1", "strength": "sims=0"}
    with socket_to(site, open_table(site, seats=[net, {"player": "extra1"}], paused=True)["id"]) as socket:
        visitor = Visitor(socket)
        assert [seat["player"] for seat in visitor.setup["seats"]] == ["runs/tiny/gen1:sims=0", "level2"]
        analysis = visitor.send("analyse", on=True).until(lambda state: state["analysis"])["analysis"]
        assert_fits(analysis, {"values": [Real, Real], "best": [{"seat": 0, "moves": Each([str, Real])}]})
        assert not visitor.act("step").at_ply(1)["running"]
        assert visitor.send("run", on=True).until(lambda state: state["running"])["thinking"] == [1]


def test_the_match_protocol(project, workspace, cli):
    flags = ["--player=random", "--run=runs/tiny", "--name=tester", "--seed=0", "--engine=compiled"]
    with listening(workspace, "player", *flags) as player:

        def ask(message):
            return player.post("/", content=message).text

        assert "( name tester ) ( status available ) ( species ggp )" in ask("(INFO)")
        address = f"http://127.0.0.1:{player.base_url.port}"
        report = json.loads(cli("match", address, "random", "--game=pairs.gdl", "--games=1", "--json")[1])
        assert_fits(report["faults"], {address: {"illegal": int, "late": int, "unreachable": int}})

        rules = RULES.read_text()
        assert ask(f"(PREVIEW ({rules}) 10)") == "ready"
        for ending, farewell in ("(STOP one ((mark 2 2) noop))", "done"), ("(ABORT one)", "aborted"):
            assert ask(f"(START one nought ({rules}) 10 10)") == "ready"
            assert ask("(PLAY one NIL)") == "noop"
            assert ask(ending) == farewell
