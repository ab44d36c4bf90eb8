"""Games played over the websocket."""

import asyncio
import contextlib
import random
import threading
import time

import pytest

import ggp
from engines.budget import Budget, StoppedError
from ggp.games import game_of
from ggp.web import limits, player_menu
from ggp.web.app import create_app
from ggp.web.catalogue import Catalogue
from ggp.web.game_view import GameView
from ggp.web.thinking import TimeLimit
from selfplay.arena.records import read_openings
from selfplay.players.session import RandomPlayer
from tests import small_games
from tests.ggp.web.serving import HUMAN, PATIENCE, RANDOM, open_table, seated, serving, socket_to


def moves_of(state, seat):
    return [legal["move"] for legal in state["legal"][seat]]


def played(state):
    return [move for ply in state["history"] for _, move in ply]


@pytest.fixture
def ponderer(monkeypatch):
    """Makes `random` ask its engine for ever, and tells when it has started and been stopped."""
    started, stopped = threading.Event(), threading.Event()

    def choose(player, turn, budget):
        started.set()
        try:
            while not stopped.wait(0.005):
                player._engine.expand(turn.states)
        finally:
            stopped.set()

    monkeypatch.setattr(RandomPlayer, "choose", choose)
    yield started, stopped
    stopped.set()


def test_every_state_agrees_with_the_api(site):
    state, rng = ggp.load("reversi:size=4").initial, random.Random(3)
    with seated(site, open_table(site, "reversi-2", options={"size": "4"})) as seat:
        while not state.terminal:
            (mover,) = seat.state["movers"]
            role = state.game.roles[mover]
            assert f"(control {role})" in state.facts
            assert (set(seat.state["facts"]), seat.state["score"]) == (state.facts, list(state.score))
            assert moves_of(seat.state, mover) == list(state.legal(role))
            state = state.play(move := rng.choice(state.legal(role)))
            assert seat.send("move", role=role, move=move).at_ply(seat.state["ply"] + 1)["last"][0]["move"] == move
        assert seat.state["over"] and seat.state["goals"] == list(state.goals)
        assert "over" in seat.send("move", role="black", move="pass").error()


def test_a_forced_move_is_its_players_but_a_wait_by_any_name_is_not():
    game_view = GameView(small_games.game(small_games.NIM.replace("noop", "idle")), None)
    state = game_view.game.initial.play("(take 3)").play("(take 3)").play("(take 3)")
    assert (state.legal("ann"), state.legal("bob")) == (("idle",), ("(take 1)",))
    assert game_view.position(state, (), {}, over=False).movers == (1,)


def test_a_humans_only_move_is_played_for_them_and_undo_passes_over_it(site, monkeypatch):
    monkeypatch.setattr("ggp.web.open_game.FORCED_SECONDS", 0)
    with seated(site, open_table(site, "nim", record="(take 3)\n(take 3)")) as seat:
        assert seat.send("move", role="ann", move="(take 3)").once("over")["history"][-1] == [[1, "(take 1)"]]
        assert seat.send("undo").at_ply(2)["waiting"] == [0]


def test_a_game_on_prolog_is_played_by_the_clock(home, monkeypatch):
    monkeypatch.setattr("ggp.resolving.game_of", lambda rules, engine: game_of(rules, "prolog"))
    with serving(Catalogue([str(home / "nim.gdl")])) as site:
        key = open_table(site, "nim", [HUMAN, {"player": "uct"}], record="(take 3)\n(take 3)")
        with seated(site, key) as seat:
            assert (seat.setup["engine"], seat.setup["seats"][1]["player"]) == ("prolog", "uct:seconds=3")
            assert seat.send("move", role="ann", move="(take 1)").once("over")["goals"] == [0, 100]


def test_plies_in_which_all_wait_pass_by_themselves(site):
    with seated(site, open_table(site, "waiting")) as seat:
        assert seat.once("over")["history"] == [[], []]


def test_bad_messages_get_an_error_and_change_nothing(site):
    with seated(site, key := open_table(site, "nim", [HUMAN, RANDOM])) as seat:
        before = site.get(f"api/tables/{key}").json()
        for type, fields, cause in [
            ("move", {"role": "ann", "move": "(take 4)"}, "not legal"),
            ("move", {"role": "ann", "move": "(take"}, "Cannot read"),
            ("move", {"role": "ann", "move": "(take 1)", "turn": 7}, "too late"),
            ("move", {"role": "bob", "move": "noop"}, "played by random"),
            ("move", {"role": "cat", "move": "noop"}, "no role"),
            ("move", {"role": "ann"}, "Malformed"),
            ("move", {"role": "ann", "move": "x" * limits.LONGEST_MESSAGE}, "limit"),
            ("seek", {"ply": 1}, "no ply"),
            ("seek", {"ply": -1}, "no ply"),
            ("seek", {"ply": "0"}, "Malformed"),
            ("undo", {}, "nothing to undo"),
            ("redo", {}, "nothing to redo"),
            ("step", {}, "No machine"),
            ("resign", {}, "Malformed"),
        ]:
            assert cause in seat.send(type, **fields).error()
        for garbage in ("", "{", "[]", b"\xff"):
            seat.socket.send(garbage)
            assert "Malformed" in seat.error()
        assert site.get(f"api/tables/{key}").json() == before
        assert played(seat.send("move", role="ANN", move="( Take 2 )").at_ply(2))[0] == "(take 2)"


def test_undo_returns_to_the_humans_last_decision(site):
    with seated(site, open_table(site, "nim", [HUMAN, {"player": "perfect"}])) as seat:
        assert played(seat.send("move", role="ann", move="(take 1)").at_ply(2)) == ["(take 1)", "(take 1)"]
        assert played(seat.send("move", role="ann", move="(take 1)").at_ply(4))[2:] == ["(take 1)", "(take 3)"]
        assert len(seat.send("undo").at_ply(2)["history"]) == 2
        assert seat.send("restart").at_ply(0)["history"] == []


def test_redo_brings_back_what_was_cut_until_a_move_is_played(site):
    with seated(site, open_table(site, "nim", [HUMAN, {"player": "perfect"}], record="(take 1)\n" * 4)) as seat:
        seat.send("undo").at_ply(2)
        seat.send("restart").at_ply(0)
        assert len(seat.send("redo").at_ply(2)["history"]) == 2
        assert not seat.send("redo").at_ply(4)["can_redo"]
        assert played(seat.send("move", role="ann", move="(take 1)").at_ply(6))[4:] == ["(take 1)", "(take 1)"]
        assert seat.send("undo").at_ply(4)["can_redo"]
        assert not seat.send("move", role="ann", move="(take 3)").once("over")["can_redo"]


def test_stepping_through_keeps_the_game_until_a_move_branches_off(site):
    with seated(site, open_table(site, "nim", record="(take 1)\n(take 2)\n(take 3)\n")) as seat:
        assert "(pile 9)" in seat.send("seek", ply=1).at_ply(1)["facts"]
        assert len(seat.state["history"]) == 3
        assert "not ann's turn" in seat.send("move", role="ann", move="noop").error()
        assert played(seat.send("move", role="bob", move="(take 1)").at_ply(2)) == ["(take 1)", "(take 1)"]


def test_machines_step_or_run(site):
    with seated(site, open_table(site, "noughts", [RANDOM, RANDOM], paused=True)) as seat:
        assert seat.state["thinking"] == []
        assert seat.send("step").at_ply(1)["thinking"] == []
        assert seat.send("run", on=True).once("over")["ply"] >= 5


def test_simultaneous_moves_stay_secret_until_all_are_made(site):
    with seated(site, open_table(site, "hands")) as seat:
        start = seat.state
        chosen = seat.send("move", role="ann", move="rock").until(lambda state: state["waiting"] == [1])
        assert chosen == start | {"waiting": [1], "can_undo": True, "answered": 1}
        assert "not ann's turn" in seat.send("move", role="ann", move="paper").error()
        seat.send("undo").until(lambda state: state["waiting"] == [0, 1])
        seat.send("move", role="ann", move="scissors").send("move", role="bob", move="paper")
        assert seat.at_ply(1)["goals"] == [100, 0]


def test_twenty_games_at_once(site):
    with contextlib.ExitStack() as stack:
        keys = [open_table(site, "nim", [HUMAN, {"player": "perfect"}]) for _ in range(20)]
        tables = [stack.enter_context(seated(site, key)) for key in keys]
        for number, seat in enumerate(tables):
            seat.send("move", role="ann", move=f"(take {1 + 2 * (number % 2)})")
        for number, seat in enumerate(tables):  # `perfect` leaves a multiple of four
            assert f"(pile {8 - 4 * (number % 2)})" in seat.at_ply(2)["facts"]


def test_a_thinking_machine_holds_nothing_up_and_undo_stops_it(site, ponderer):
    started, stopped = ponderer
    with seated(site, open_table(site, "nim", [HUMAN, RANDOM])) as seat:
        assert seat.send("move", role="ann", move="(take 1)").at_ply(1)["thinking"] == [1]
        assert started.wait(PATIENCE) and site.get("api/games").is_success and not stopped.is_set()
        assert seat.send("undo").at_ply(0)["trouble"] is None
        assert stopped.wait(PATIENCE)


def test_a_player_that_was_stopped_halfway_is_not_asked_again(site, monkeypatch):
    """This one notes an answer, and gives it only later."""
    started = threading.Event()

    def choose(player, turn, budget):
        _, states, role = turn
        answers = vars(player).setdefault("answers", [])
        answers.append(player._engine.expand(states).legal(0, role)[-1:])
        if not started.is_set():
            answers[-1] = player._engine.expand(states).legal(0, role)[:1]
            started.set()
            while True:
                player._engine.expand(states)
                time.sleep(0.005)
        return answers.pop(0)

    monkeypatch.setattr(RandomPlayer, "choose", choose)
    with seated(site, open_table(site, "nim", [HUMAN, RANDOM])) as seat:
        seat.send("move", role="ann", move="(take 1)").at_ply(1)
        assert started.wait(PATIENCE)
        seat.send("undo").at_ply(0)
        assert played(seat.send("move", role="ann", move="(take 2)").at_ply(2)) == ["(take 2)", "(take 3)"]


def test_nothing_thinks_for_an_empty_room_and_the_game_is_kept(site, ponderer):
    started, stopped = ponderer
    with seated(site, key := open_table(site, "nim", [HUMAN, RANDOM])) as seat:
        seat.send("move", role="ann", move="(take 1)")
        assert started.wait(PATIENCE)
    assert stopped.wait(PATIENCE)
    assert played(site.get(f"api/tables/{key}").json()["state"]) == ["(take 1)"]


def test_thinking_time_is_limited(site, ponderer, monkeypatch):
    monkeypatch.setattr(limits, "THINKING_SECONDS", 0.02)
    with seated(site, open_table(site, "nim", [RANDOM, HUMAN])) as seat:
        state = seat.once("trouble")
        assert "limit of 0.02 seconds" in state["trouble"] and state["ply"] == 0


def test_a_playout_on_prolog_is_stopped_halfway(monkeypatch):
    engine = small_games.game(small_games.PING_PONG, "prolog").batched
    monkeypatch.setattr(limits, "THINKING_SECONDS", 0.02)
    with pytest.raises(StoppedError), TimeLimit(Budget()).enforced():
        engine.playouts(engine.initial(5), 0)


def test_a_search_that_would_pass_the_limit_moves_before_it(catalogue, monkeypatch):
    monkeypatch.setattr(limits, "SEARCH_SECONDS", 0.02)
    with serving(catalogue, ["uct:seconds=3600"]) as site:
        key = open_table(site, "reversi-2", [{"player": "extra1"}, HUMAN])
        with seated(site, key) as seat:
            assert seat.until(lambda state: state["ply"] or state["trouble"])["trouble"] is None


def test_a_player_that_cannot_play_is_refused_but_may_try_an_ending(site):
    wanted = {"game": "hands", "seats": [HUMAN, {"player": "perfect"}]}
    assert "simultaneous" in site.post("api/tables", json=wanted).json()["error"]
    with seated(site, open_table(site, **wanted, record="; no moves yet")) as seat:
        assert "simultaneous" in seat.once("trouble")["trouble"]


def test_every_player_and_strength_on_offer_is_a_valid_one(site):
    for name, kind in player_menu.KINDS.items():
        for strength in kind.strengths if name != "pretrained" else ():
            open_table(site, "line", [HUMAN, {"player": name, "strength": strength, "run": "runs/net"}])


def test_analysis_finds_the_winning_move(site):
    with seated(site, open_table(site, "nim", record="(take 3)\n(take 1)\n(take 3)")) as seat:
        analysis = seat.send("analyse", on=True).once("analysis")["analysis"]
        assert analysis["best"][0]["moves"][0][0] == "(take 3)"
        assert analysis["values"][1] > 0.9


def test_the_graph_marks_the_mistakes_and_follows_an_undo(site):
    def whole(state):
        return state["graph"] and len(state["graph"]["values"]) == len(state["history"]) + 1

    with seated(site, open_table(site, "nim", record="(take 3)\n(take 3)\n(take 1)\n(take 1)\n(take 2)")) as seat:
        assert seat.state["graph"] is None
        graph = seat.send("analyse", on=True).until(whole)["graph"]
        assert [round(values[0]) for values in graph["values"]] == [1, 0, 0, 0, 1, 1]
        assert {(one["ply"], one["best"]) for one in graph["mistakes"]} == {(1, "(take 2)"), (4, "(take 3)")}
        seat.send("seek", ply=3).at_ply(3)
        seat.send("move", role="bob", move="(take 3)")
        graph = seat.until(lambda state: state["over"] and whole(state))["graph"]
        assert (graph["values"][4], [one["ply"] for one in graph["mistakes"]]) == ([0, 1], [1])


def test_a_net_plays_and_analyses(site):
    net = {"player": "run", "run": "runs/net", "generation": "gen0", "strength": "sims=50"}
    with seated(site, open_table(site, "line", [HUMAN, net])) as seat:
        assert seat.setup["seats"][1]["player"] == "runs/net/gen0:sims=50"
        assert seat.setup["analyst"] == "runs/net/gen0:sims=200"
        seat.send("move", role="cross", move="(mark 2 2)").at_ply(2)
        (best,) = seat.send("analyse", on=True).once("analysis")["analysis"]["best"]
        assert {move for move, _ in best["moves"]} <= set(moves_of(seat.state, 0))


def test_records_pass_between_the_page_and_matches(site, home, tmp_path):
    game = ggp.load(home / "nim.gdl")
    ggp.match("random", "random", game=game, games=4, record=tmp_path / "match.record", seed=0)
    record = (tmp_path / "match.record").read_text()
    opened = site.post("api/tables", json={"game": "nim", "record": record, "record_game": 2}).json()
    assert opened["record_games"] == 4
    saved = site.get(f"api/tables/{opened['id']}/record").text
    assert saved.splitlines()[3:] == record.split("\n\n")[2].splitlines()
    (tmp_path / "saved.record").write_text(saved)
    assert len(read_openings(tmp_path / "saved.record", game.batched, 1)) == 1

    refused = site.post("api/tables", json={"game": "nim", "record": "(take 1)\r\n(take 9)"})
    assert refused.status_code == 400 and refused.json()["error"].startswith("record:2:1: (take 9) is not legal")


def test_a_record_may_be_saved_in_utf16(cli, home, workspace):
    (path := workspace / "old.record").write_text("; ggp record, version 1\n(take 2)\n", "utf-16")
    assert len(read_openings(path, ggp.load(home / "nim.gdl").batched, 1)) == 1
    assert cli("match", "random", "random", "--game", home / "nim.gdl", "--games=2", "--record", path)[0] == 0


def test_an_upload_that_is_broken_off_is_no_failure():
    async def receive():
        return {"type": "http.disconnect"}

    async def send(message):
        sent.append(message)

    sent, headers = [], [(b"host", b"localhost")]
    scope = {"type": "http", "method": "POST", "path": "/api/tables", "headers": headers, "query_string": b""}
    asyncio.run(create_app(None, None)(scope, receive, send))
    assert sent[0]["status"] == 400


def test_a_full_server_drops_an_empty_game_before_an_older_one_under_way(catalogue, monkeypatch):
    monkeypatch.setattr(limits, "MOST_OPEN_GAMES", 2)
    with serving(catalogue) as site:
        with seated(site, begun := open_table(site, "nim")) as seat:
            seat.send("move", role="ann", move="(take 1)").at_ply(1)
        keys = [begun, *(open_table(site, "nim") for _ in range(3))]
        assert [site.get(f"api/tables/{key}").status_code for key in keys] == [200, 404, 404, 200]


def test_a_full_server_drops_only_games_that_nobody_watches(catalogue, monkeypatch):
    monkeypatch.setattr(limits, "MOST_OPEN_GAMES", 2)
    monkeypatch.setattr(limits, "MOST_VIEWERS", 1)
    with serving(catalogue) as site, seated(site, watched := open_table(site, "nim")):
        unwatched = open_table(site, "nim")
        with seated(site, open_table(site, "nim")):
            assert site.post("api/tables", json={"game": "nim"}).status_code == 429
        assert [site.get(f"api/tables/{key}").status_code for key in (watched, unwatched)] == [200, 404]
        for key, cause in ((watched, "the limit"), (unwatched, "no longer open")):
            with socket_to(site, key) as socket:
                assert cause in socket.recv(PATIENCE)
