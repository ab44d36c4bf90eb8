"""`ggp player` against a manager of the tests' own, and `ggp match` against players of the tests' own."""

import contextlib
import gc
import random
import re
import socket
import socketserver
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import quote

import psutil
import pytest

import ggp
from engines.circuit.lanes import NARROW
from engines.circuit.random_play import RandomPlay
from gdl.loading import load_rules, rules_from_text
from ggp.protocol.candidates import PlayerOptions
from ggp.protocol.current_match import CurrentMatch
from ggp.protocol.dialects import dialect_between, read_sent_rules
from ggp.protocol.fallback import FallbackPlayer
from ggp.protocol.messages import Start, Step, move_in, read_message, rules_listed
from ggp.protocol.search_service import Choose, Prepare, Prepared, SearchService
from ggp.protocol.server import PlayerServer
from selfplay.runs.ladder import USEFUL_SECONDS
from tests.small_games import HANDS_WITH_WELL, LOCK, NIM, game

KEYWORDS = "<= role init true next legal does goal terminal base input not or distinct"
PATIENCE = 600  # a start clock that even compiling the kernels fits in

# Its one move brings back the first position, which `no_repeat` forbids and a manager may allow.
SWING = """
(role ann) (no_repeat side) (init (side left)) (init (step 0)) (succ 0 1) (succ 1 2) (succ 2 3)
(other left right) (other right left) (legal ann swing) (goal ann 100) (<= terminal (true (step 3)))
(<= (next (side ?b)) (true (side ?a)) (other ?a ?b)) (<= (next (step ?n)) (true (step ?m)) (succ ?m ?n))
"""


def scrambled(text, kept=KEYWORDS):
    """As ggp-base does it. Also gives the new name of each word."""
    names = {}

    def replace(word):
        if word[0] in kept.split() or word[0].isdigit():
            return word[0]
        return names.setdefault(word[0], "?" * word[0].startswith("?") + f"w{7919 * (len(names) + 1) % 1000}x")

    return re.sub(r"[^\s()]+", replace, text), names


def test_rules_are_known_when_base_and_input_are_scrambled_too():
    known = rules_from_text(f"{NIM} (<= (base (pile ?n)) (succ ?n ?m)) (<= (input ?r noop) (role ?r))")
    text, names = scrambled(rules_listed(known)[1:-1], KEYWORDS.replace("base input ", ""))
    assert {"base", "input"} < names.keys()
    assert dialect_between(read_sent_rules(text.upper())[0], known).ours(f"({names['take']} 1)") == "(take 1)"


@pytest.mark.parametrize("move", ["noop", "( take 1 )", "(taunt bob)"])
@pytest.mark.parametrize("remarks", ["", ' (EXPLANATION "best; :) (") (TAUNT "ha")', '(taunt "ha")'])
def test_remarks_after_a_move_are_ignored(move, remarks):
    assert move_in(move + remarks) == move


@contextlib.contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Manager:
    def __init__(self, server, log):
        self.server, self.log = server, log

    def raw(self, request, half_close=False):
        with socket.create_connection(self.server.server_address, PATIENCE) as connection:
            connection.sendall(request)
            if half_close:
                connection.shutdown(socket.SHUT_WR)
            head, _, body = connection.makefile("rb").read().decode().partition("\r\n\r\n")
        return head.split("\r\n"), body

    def __call__(self, message):
        """The length is in characters, as ggp-base counts it."""
        return self.raw(f"POST / HTTP/1.0\r\nContent-Length: {len(message)}\r\n\r\n{message}".encode())[1]


@pytest.fixture(scope="module")
def running():
    log = []
    with serving(
        PlayerServer("127.0.0.1", 0, "tester", PlayerOptions("uct:playouts=2000", seed=0), log.append)
    ) as server:
        yield Manager(server, log)


@pytest.fixture
def send(running):
    running.log.clear()
    yield running
    running("(abort m)")


def test_a_match_follows_the_managers_word(send):
    assert send("( INFO )") == "( ( name tester ) ( status available ) ( species ggp ) )"
    assert send("(ping)") == "available"
    assert send(f"( PREVIEW ({NIM}) 10 )") == "ready"
    assert send(f"( start m ann ({NIM.replace('take', 'Take')}) {PATIENCE} 60 extra)") == "ready"
    assert "( status busy )" in send("(info)") and send("(PING)") == "busy"
    assert [send(f"(START n ann ({NIM}) 9 9)"), send(f"(PREVIEW ({NIM}) 9)")] == ["busy", "busy"]
    assert [send("(PLAY M NIL)"), send("(STOP other NIL)"), send("(ABORT other)")] == ["busy"] * 3
    assert send("( PLAY m NIL )") == "( Take 2 )"
    assert send("( PLAY m (( Take 1 ) noop ) )") == "noop"
    assert send("( PLAY m (( Take 1 )) )").startswith("( error A joint move has 2 moves")
    assert send("( PLAY m (NOOP ( TAKE 2 ) ) )") == "( Take 3 )"  # 7 are left, not the 6 of its own move
    assert "Playing with uct:playouts=2000 on the compiled engine." in send.log
    assert send("( STOP m (( Take 3 ) noop ) )") == "done"
    assert send("( PLAY m NIL )") == "busy"


def test_the_transport(send):
    head, body = send.raw(b"GET /" + quote("( INFO )").encode() + b" HTTP/1.1\r\nHost: x\r\n\r\n")
    assert "available" in body
    assert head[:3] == ["HTTP/1.0 200 OK", "Content-type: text/acl", f"Content-length: {len(body)}"]
    assert {"Access-Control-Allow-Origin: *", "Access-Control-Allow-Headers: Content-Type"} < set(head)
    assert send.raw(b"OPTIONS / HTTP/1.1\r\n\r\n") == ([*head[:2], "Content-length: 0", *head[3:]], "")
    assert send.raw(b"POST /any HTTP/1.0\ncontent-LENGTH:  9\n\n (info) \n")[1] == body
    assert send.raw(b"POST / HTTP/1.0\r\n\r\n(\r\ninfo)", half_close=True)[1] == body
    assert send("(abort \xe9t\xe9)") == "busy"


def test_bad_messages_get_a_reason_and_change_nothing(send):
    bad = ["", "info", "()", "(pong)", "(info 1)", "(info", "(info))", "(info) (info)", "(" * 9000, "(play m ((?x)))"]
    for message in [*bad, "(start m ann rules 9 9)", f"(start m ann ({NIM}) 9 nan)", "(play m ((take ?n) noop))"]:
        assert send(message).startswith("( error "), message
    assert "larger than the limit" in send.raw(b"POST / HTTP/1.0\r\nContent-Length: 99999999\r\n\r\n(info)")[1]
    assert "larger than the limit" in send.raw(b"GET /" + b"x" * 4_100_000)[1]
    assert "not a number" in send.raw(b"POST / HTTP/1.0\r\nContent-Length: -1\r\n\r\n")[1]
    assert [send("(start m ann ((role ann)) 60 9)"), send(f"(start m eve ({NIM}) 60 9)")] == ["busy", "busy"]
    with socket.create_connection(send.server.server_address):  # which says nothing
        assert "available" in send("(info)")


def test_our_matches_reach_our_player(send):
    report = ggp.match(send.server.url, "perfect", game=game(NIM), games=2, start_clock=PATIENCE, play_clock=60)
    assert report.wins == [1, 1]  # whoever starts
    assert report.faults == {send.server.url: {"illegal": 0, "late": 0, "unreachable": 0}}


def test_a_player_that_hangs_is_stood_in_for_and_can_be_aborted(workspace):
    (workspace / "hanging.py").write_text(
        "import pathlib, time\n"
        "class Player:\n"
        "    def __init__(self, game): pass\n"
        "    def choose(self, state, role):\n"
        "        if state != state.game.initial:\n"
        "            pathlib.Path('thinking').touch()\n"
        "            time.sleep(9999)\n"
        "        return state.legal(role)[0]\n"
    )
    with serving(PlayerServer("127.0.0.1", 0, "ggp", PlayerOptions("hanging:Player"), print)) as server:
        send = Manager(server, [])
        assert send(f"(start m bob ({NIM}) {PATIENCE} 9999)") == "ready"
        with ThreadPoolExecutor() as pool:
            move = pool.submit(send, "(play m ((take 1) noop))")
            while not (workspace / "thinking").exists() and not move.done():
                time.sleep(0.01)
            assert ("busy" in send("(info)"), move.done()) == (True, False)
            assert send("(abort m)") == "aborted"
        assert send(f"(start m bob ({NIM}) {PATIENCE} 2)") == "ready"
        assert re.fullmatch(r"\( take [123] \)", send("(play m ((take 1) noop))"))


def match_without_answers(rules, role, engine, log):
    """A match whose process is ready at once, and never answers."""
    prepared = Future()
    prepared.set_result(Prepared("uct", engine))
    process = SimpleNamespace(idle=True, prepare=lambda _: prepared, choose=lambda _: Future(), interrupt=lambda: None)
    current = CurrentMatch(Start("m", role, rules, PATIENCE, 1), process, 0, log.append)
    current.get_ready(time.monotonic())
    current._fallback_ready.result(PATIENCE)
    return current


@pytest.mark.parametrize(("engine", "searched"), [("prolog", [True, True]), ("compiled", [False, True])])
def test_a_player_that_may_be_late_has_a_searched_move_in_reserve(engine, searched, monkeypatch):
    def guesses(self, history, seat, wanted):
        yield "rock"
        if wanted():
            yield "well"

    monkeypatch.setattr(FallbackPlayer, "guesses", guesses)
    current = match_without_answers(HANDS_WITH_WELL, "bob", engine, log := [])
    assert [current.play((), time.monotonic()) == "well" for _ in searched] == searched
    assert ["by playouts" in line for line in log if "out of time" in line] == searched
    current.end()


def test_a_match_leaves_no_prolog_behind():
    gc.disable()
    try:
        before = set(psutil.Process().children())
        current = match_without_answers(NIM, "ann", "compiled", [])
        assert (started := set(psutil.Process().children()) - before)
        current.end()
        assert not psutil.wait_procs(started, 20)[1]
    finally:
        gc.enable()


def test_the_fallback_needs_only_prolog():
    def best(rules, history, seat):
        guesses = FallbackPlayer(rules_from_text(rules), 0).guesses([*map(Step, history)], seat, lambda: True)
        return [guess for guess, _ in zip(guesses, range(60), strict=False)][-1]

    assert best(NIM, [["(take 3)", "noop"], ["noop", "(take 3)"], ["(take 1)", "noop"]], 1) == "(take 3)"
    assert best(HANDS_WITH_WELL, [], 1) == "well"
    assert best(LOCK, [["(press b)"], ["(press a)"]], 0) == "(press c)"


def test_no_repeat_is_left_to_the_manager(workspace):
    service = SearchService(PlayerOptions())
    service(Prepare(SWING, 1))
    assert [service(Choose((Step(("swing",)),) * plies, 0, 0)) for plies in range(3)] == ["swing"] * 3


def test_the_warm_up_plays_batches_of_both_widths(workspace, monkeypatch):
    sizes, play = [], RandomPlay.play
    monkeypatch.setattr(
        RandomPlay, "play", lambda *given, **named: sizes.append(len(given[1])) or play(*given, **named)
    )
    SearchService(PlayerOptions())(Prepare(NIM, 1, warm_up=True))
    assert min(sizes) <= NARROW < max(sizes)


def test_a_net_is_found_for_its_rules_however_they_are_sent(workspace, monkeypatch):
    (workspace / "nim.gdl").write_text(NIM)
    ggp.train("nim.gdl", workers=1, generations=0, settings={"net.blocks": 1, "evaluation.games": 0})
    text, names = scrambled(NIM)
    service = SearchService(PlayerOptions("latest:sims=500"))
    assert service(Prepare(text, 60)) == Prepared("runs/nim/gen0", "compiled")
    history = (Step((f"({names['take']} 3)", names["noop"])),)
    assert service(Choose(history, 1, time.monotonic() + 60)) == f"({names['take']} 3)"
    assert SearchService(PlayerOptions(run="runs/nim"))(Prepare(NIM.upper(), 1)).player == "runs/nim/gen0"
    assert SearchService(PlayerOptions())(Prepare(text, 1)).player == "auto"
    monkeypatch.setitem(USEFUL_SECONDS, "alphazero", 0)
    assert SearchService(PlayerOptions())(Prepare(text, 1)).player == "auto with runs/nim/gen0"
    assert service(Prepare(NIM.replace("pile 10", "pile 9"), 1)) == Prepared("auto", "compiled")


def test_rules_are_one_game_in_any_order_but_not_with_any_other_change():
    known = load_rules("breakthrough")
    lines = read_message(f"(preview {rules_listed(known)} 1)").rules.splitlines()
    assert rules_from_text("\n".join(lines)).identity == known.identity
    roles, rest = ([line for line in lines if line.startswith("( role") == kind] for kind in (True, False))
    random.Random(0).shuffle(rest)

    def matches(lines):
        return dialect_between(rules_from_text("\n".join(lines)), known) is not None

    assert matches([*roles, *(line.replace("?", "?other_") for line in rest)])
    assert not matches([*reversed(roles), *rest])
    assert not matches([line.replace(" 100 ", " 99 ") for line in lines])


def test_case_tells_symbols_apart_only_where_the_rules_need_it():
    rules, dialect = read_sent_rules(LOCK.replace(" c)", " B)"))
    legal = game(rules.text).initial.legal("thief")
    assert sorted(map(dialect.theirs, legal)) == ["(press B)", "(press a)", "(press b)"]
    assert dialect.ours("(press B)") in legal
    assert read_sent_rules(LOCK.replace("(true (step 4))", "(TRUE (Step 4))"))[0].identity == game(LOCK).rules.identity


@contextlib.contextmanager
def scripted(answer):
    """A player that gives `answer(message)`, or hangs up on None. Yields its address and the requests."""
    requests = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            head = b"".join(iter(self.rfile.readline, b"\r\n")).decode()
            message = self.rfile.read(int(re.search(r"Content-Length: (\d+)", head)[1])).decode()
            requests.append((head, re.sub(r"ggp\.\w+", "ID", message)))
            if (reply := answer(message)) is not None:
                with contextlib.suppress(OSError):
                    self.wfile.write(f"HTTP/1.0 500 Ignored\r\n\r\n{reply}\r\n".encode())

    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)) as server:
        yield f"http://127.0.0.1:{server.server_address[1]}", requests


def test_we_send_what_ggp_base_sends():
    replies = iter(["available", "ready", "(PRESS b)", "( press a )", "(press c)", "(press a)", "done"])
    with scripted(lambda message: next(replies)) as (address, requests):
        assert ggp.match(address, game=game("; a comment\n" + LOCK), games=1, start_clock=70, play_clock=60).wins == [1]
    heads, (info, start, *rest) = zip(*requests, strict=True)
    assert heads[0].split("\r\n")[:4] == [
        "POST / HTTP/1.0",
        "Accept: text/delim",
        "Host: 127.0.0.1",
        "Sender: GAMESERVER",
    ]
    assert info == "( INFO )"
    assert re.fullmatch(r"\( START ID thief \(\( role thief \) \( succ 0 1 \) [^;\n]* \) \) 70 60\)", start)
    plays = [f"( PLAY ID (( press {key} ) ) )" for key in "bac"]
    assert rest == ["( PLAY ID NIL )", *plays, "( STOP ID (( press a ) ) )"]


def test_faults_are_counted_and_replaced_by_random_moves(cli, workspace):
    (workspace / "lock.gdl").write_text(LOCK)
    replies, stopped = iter(["(press z)", "((", None, "late"]), threading.Event()

    def answer(message):
        if "STOP" in message:
            stopped.set()
        reply = next(replies) if "PLAY" in message else "ready"
        return reply if reply != "late" or stopped.wait(PATIENCE) else None

    with scripted(answer) as (address, _):
        status, out, _ = cli("match", address, "--game=lock.gdl", "--play-clock=1")
    assert status == 0
    assert f"Random moves were played for {address}: 2 illegal, 1 late, 1 unreachable." in out


def test_a_game_that_is_broken_off_is_aborted():
    class Broken:
        def choose(self, state, role):
            return "(take 9)"

    with scripted(lambda message: "noop") as (address, requests), pytest.raises(ggp.GGPError, match="not legal"):
        ggp.match(Broken(), address, game=game(NIM))
    assert "( ABORT ID )" in [message for _, message in requests]


def test_addresses_and_ports_that_cannot_work_are_refused(cli, running):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # but it does not listen
        address = f"http://127.0.0.1:{unused.getsockname()[1]}"
        assert "Nothing answers at" in cli("match", address, "random", "--game=chopsticks")[2]
    assert "only one seat" in cli("match", address, address + "/", "--game=chopsticks")[2]
    assert "Write http://host:port" in cli("match", "http://127.0.0.1:port", "random", "--game=chopsticks")[2]
    assert "only in `ggp match`" in cli("play", "chopsticks", "--against", address)[2]
    assert "Choose another --port" in cli("player", "--port", running.server.server_address[1])[2]
    assert "There is no run in" in cli("player", "--port=0", "--player=no/such/run")[2]
