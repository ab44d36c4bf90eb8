"""Chance and hidden information, over the websocket."""

import json
import random
import shutil
from dataclasses import replace

import pytest

from engines.budget import Budget
from gdl.errors import GGPError
from ggp.web import player_menu
from ggp.web.catalogue import Catalogue
from selfplay.players import sampling
from selfplay.players.session import RandomPlayer
from selfplay.runs.folder import Run
from tests.ggp.web.serving import HUMAN, PATIENCE, RANDOM, Seat, open_table, seated, serving, socket_to

DEALT = "(deal king_of_hearts jack_of_spades)"


def test_chance_needs_no_seat_and_takes_only_random(site):
    for seats in [HUMAN, RANDOM], [RANDOM, HUMAN, RANDOM]:
        table = site.get(f"api/tables/{open_table(site, 'dice', seats)}").json()
        assert [seat["human"] for seat in table["setup"]["seats"]] == [False, True, False]
        assert (table["setup"]["chance"], table["state"]["waiting"]) == (0, [1])
    for seats, cause in ([HUMAN] * 3, "random is chance"), ([HUMAN], "each of ann, bob."):
        assert cause in site.post("api/tables", json={"game": "dice", "seats": seats}).json()["error"]


def test_the_dice_fall_alike_after_an_undo_and_anew_after_a_restart(site):
    def roll(call):
        return seat.send("move", role="ann", move=f"(call {call})").at_ply(1)["history"][0][0][1]

    with seated(site, open_table(site, "dice")) as seat:
        assert "is chance" in seat.send("move", role="random", move="(roll 6 6)").error()
        rolls = set()
        for _ in range(8):
            rolls.add(first := roll("high"))
            seat.send("undo").at_ply(0)
            assert roll("low") == first
            seat.send("restart").at_ply(0)
        assert len(rolls) > 1
        assert seat.send("redo").once("reasons")["reasons"][-1]["text"].startswith("ann gets 60")
        seat.send("undo").at_ply(0)
        assert roll("high") == first


def test_a_pause_holds_chance_too(site):
    with seated(site, open_table(site, "pig", [RANDOM, RANDOM], options={"target": "10"}, paused=True)) as seat:
        assert [mover for mover, _ in seat.send("step").at_ply(1)["history"][0]] == [2]
        assert seat.send("undo").at_ply(0)["can_redo"]
        assert sorted(seat.send("run", on=True).once("over")["goals"][:2]) == [0, 100]


class Eavesdropper(Seat):
    """Keeps every byte that the server sends."""

    def __init__(self, socket, key):
        self.heard = []
        super().__init__(socket, key)

    def receive(self):
        self.heard.append(self.socket.recv(PATIENCE))
        return json.loads(self.heard[-1])

    def tries(self, kind, **fields):
        """Returns once the server has nothing more to do."""
        turn = self.state["turn"]
        self.send(kind, **fields)
        if (answer := self.receive())["type"] == "state":
            self.state = answer
            while self._more_is_due(stepping=kind == "step" and self.state["turn"] == turn):
                self.state = self.receive()

    def _more_is_due(self, stepping):
        state = self.state
        goes_on = state["running"] and state["ply"] == len(state["history"]) and not state["waiting"]
        return stepping or goes_on or (state["analysing"] and not state["analysis"])


def all_that_ann_is_sent(site, toss, rng):
    """While she tries anything that neither ends the game nor has the coin tossed again."""
    key = open_table(site, "coin", [HUMAN, RANDOM], record=toss, paused=True)
    with socket_to(site, key) as socket:
        ann = Eavesdropper(socket, key)
        for _ in range(6):
            for _ in range(8):
                ply, drop = ann.state["ply"], {"role": "ann", "move": f"(drop {rng.randint(1, 4)})"}
                onward = [("move", drop), ("step", {})] * 4 if ply < 3 else []
                others = [("move", {"role": "bob", "move": "(mark 1 2)"}), ("look", {"role": "bob"})]
                back = [("seek", {"ply": rng.randint(1, 3)}), ("undo", {}), ("redo", {}), ("branch", {})]
                kind, fields = rng.choice([*onward, *others, *back])
                ann.tries(kind, **fields)
            ann.tries("analyse", on=True)
            ann.tries("analyse", on=False)
        return ann.heard + [site.get(f"api/tables/{key}{part}").text for part in ("", "/record")]


@pytest.mark.parametrize("seed", range(3))
def test_games_that_differ_only_in_secrets_send_the_same_bytes(site, monkeypatch, seed):
    def weigh(player, view, budget):  # the real search, but with no clock or luck of its own
        player._seed, player._playouts, player._seconds = 0, 30, float("inf")
        player._beliefs = sampling.Beliefs(player._engine, 0)
        return player.opinions([view], Budget())[0]

    monkeypatch.setattr(sampling.SamplingPlayer, "weigh", weigh)
    heads, tails, other_number = (
        all_that_ann_is_sent(site, f"(toss {toss})", random.Random(seed)) for toss in ("heads 1", "tails 1", "tails 2")
    )
    assert heads == tails != other_number
    assert any('"(drop' in text and '"ply":3' in text for text in heads)


def test_the_end_reveals_everything_and_cannot_be_taken_back(site):
    key = open_table(site, "coin", [HUMAN, RANDOM], record="(toss tails 2)")
    with seated(site, key) as seat:
        assert (seat.state["facts"], seat.state["seen"]) == (["(number 2)", "(step 1)"], [["(number 2)"]])
        assert "when it is over" in site.get(f"api/tables/{key}/record").json()["error"]
        assert seat.send("move", role="ann", move="(drop 1)").at_ply(3)["history"] == [[], [[0, "(drop 1)"]], []]
        ended = seat.send("move", role="ann", move="(drop 2)").once("over")
        assert (ended["history"][0], ended["seen"], ended["can_undo"]) == ([[2, "(toss tails 2)"]], None, False)
        assert "(toss tails 2)" in site.get(f"api/tables/{key}/record").text
        assert "(coin tails)" in seat.send("seek", ply=1).at_ply(1)["facts"]
        for kind, fields in ("undo", {}), ("branch", {}), ("move", {"role": "ann", "move": "(drop 3)"}):
            assert "no move can be taken back" in seat.send(kind, **fields).error()
        again = seat.send("restart").until(lambda state: state["seen"])
        assert (again["history"], again["can_redo"]) == ([[]], False)


def test_a_view_is_sent_only_when_its_human_asks_for_the_screen(site):
    with seated(site, open_table(site, "coin", record="(toss heads 2)")) as seat:  # where both move at once
        for role, number, move, seen in ("ann", 0, "(drop 1)", "(number 2)"), ("bob", 1, "(mark 1 2)", "(coin heads)"):
            covered = seat.until(lambda state: state["handover"]) if number else seat.state
            assert (covered["handover"], covered["facts"], covered["seen"]) == (number, [], [[]])
            assert covered["legal"] == [[], [], []]
            assert "not been handed over" in seat.send("move", role=role, move=move).error()
            assert "Hand over" in seat.send("seek", ply=0).error()
            assert "not being handed over" in seat.send("look", role=["bob", "ann"][number]).error()
            assert seat.send("look", role=role).once("waiting")["seen"] == [[seen]]
            assert "taken back" in seat.send("undo").error()
            seat.send("move", role=role, move=move)
        assert seat.at_ply(2)["history"] == [[], [[1, "(mark 1 2)"]]]


def test_a_machines_error_stays_off_the_page(site, monkeypatch, caplog):
    def decide(player, views, budget):
        raise GGPError(f"I saw {views[0].percepts[0]}.")

    monkeypatch.setattr(RandomPlayer, "decide", decide)
    with seated(site, open_table(site, "leduc_poker", [RANDOM, HUMAN], record=DEALT)) as seat:
        assert "king" not in seat.once("trouble")["trouble"]
    assert "I saw (card king)." in caplog.text


def test_machines_alone_hide_nothing(site):
    with seated(site, open_table(site, "leduc_poker", [RANDOM, RANDOM], record=DEALT, paused=True)) as seat:
        assert "(holds second jack_of_spades)" in seat.state["facts"]
        assert seat.send("run", on=True).once("over")["can_undo"]


def test_a_hidden_game_offers_only_players_that_can_play_it(catalogue, monkeypatch):
    monkeypatch.setattr(player_menu, "has_pretrained", lambda rules: True)
    with serving(catalogue, players=["level2", "uct:playouts=7"]) as site:
        hidden, unhidden = (
            {player["id"]: player["strengths"] for player in site.get(f"api/games/{game}/players").json()["players"]}
            for game in ("coin", "dice")
        )
        assert unhidden.keys() - hidden.keys() == {"level", "heuristic", "extra1"}
        assert unhidden["pretrained"] and not hidden["pretrained"]
        refusal = site.post("api/tables", json={"game": "coin", "seats": [HUMAN, {"player": "level"}]})
        assert "Try `uct`" in refusal.json()["error"]


def test_exploitability_is_plotted_where_a_run_has_it(site, home, tmp_path, monkeypatch):
    title, reports = "Exploitability, goal points", Run.reports
    assert site.get("api/runs").json()[0]["panels"][title] == {}
    monkeypatch.setattr(Run, "reports", lambda *given: [replace(one, exploitability=1.5) for one in reports(*given)])
    with serving(Catalogue(runs=[shutil.copytree(home / "runs/net", tmp_path / "net")])) as measured:
        (line,) = measured.get("api/runs").json()[0]["panels"][title].values()
    assert [point[1:] for point in line] == [[1.5, 1]]
