"""Chance and secrets in the commands, the protocol and PettingZoo."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pytest

import ggp
from gdl.loading import rules_from_text
from ggp.protocol import remote
from ggp.protocol.candidates import PlayerOptions
from ggp.protocol.fallback import FallbackPlayer
from ggp.protocol.messages import Step, rules_listed
from ggp.protocol.server import PlayerServer
from tests.ggp.test_protocol import PATIENCE, Manager, serving
from tests.small_games import GAMBLE, KUHN, SECRET_COIN, game

# Ann may call only the side that fell, and is not told which that is.
UNKNOWABLE = SECRET_COIN.replace("(true (phase call)) (side ?s))", "(true (phase call)) (true (coin ?s)))")


def checked(cli, text):
    Path("game.gdl").write_text(text)
    return json.loads(cli("check", "game.gdl", "--json")[1])


@pytest.mark.parametrize(("text", "hidden"), [(GAMBLE, False), (KUHN, True)])
def test_check_says_what_is_left_to_chance_and_what_is_hidden(cli, text, hidden):
    report = checked(cli, text)
    assert (report["chance"], report["hidden"], report["problems"]) == (True, hidden, [])


def test_check_shows_two_plays_in_which_a_role_cannot_know_its_moves(cli):
    (problem,) = checked(cli, UNKNOWABLE)["problems"]
    assert "ann cannot know its legal moves" in problem["message"] and "(call heads)" in problem["message"]
    assert (problem["moves"], problem["other_moves"]) == ([["noop", "(toss heads)"]], [["noop", "(toss tails)"]])


@pytest.mark.parametrize(("text", "goals"), [(GAMBLE, "ann 66.67"), (KUHN, "first 48.61, second 51.39")])
def test_balance_gives_the_expected_goals(cli, text, goals):
    Path("game.gdl").write_text(text)
    output = cli("balance", "game.gdl", "--games=4", "--playouts=20")[1]
    assert f"the expected goals are: {goals} " in output and "random wins" not in output


def played(cli, monkeypatch, typed, *arguments):
    Path("kuhn.gdl").write_text(KUHN)
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    status, output, errors = cli(*arguments)
    assert status == 0, errors
    return output


@pytest.mark.parametrize(
    "command", ["play kuhn.gdl --against=perfect", "match human perfect --game=kuhn.gdl --games=1"]
)
def test_a_person_sees_only_their_own_card_until_the_end(cli, monkeypatch, command):
    outputs = [played(cli, monkeypatch, "bet\n", *command.split(), f"--seed={seed}") for seed in range(12)]
    during = {}
    for before, _, after in (output.partition("This is what happened") for output in outputs):
        own, other = re.search(r"\(deal (\d) (\d)\)", after).groups()
        assert f"first sees (card {own})" in before
        during.setdefault(own, {})[other] = before
    assert any(len(by_secret) > 1 for by_secret in during.values())
    assert all(len(set(by_secret.values())) == 1 for by_secret in during.values())


def test_two_people_hand_the_screen_over(cli, monkeypatch):
    output = played(cli, monkeypatch, "\nbet\n\ncall\n", "play", "kuhn.gdl", "--against=human")
    _, first, second = output.partition("This is what happened")[0].split("Hand over to ")
    assert first.startswith("first,") and "second sees" not in first and "first sees (card" in first
    assert second.startswith("second,") and "first sees" not in second and "second sees (did bet)" in second


def test_the_die_is_rolled_in_view_and_falls_the_same_after_an_undo(cli, monkeypatch):
    output = played(cli, monkeypatch, "roll\nundo\nroll\nquit\n", "play", "pig", "--against=human", "--seed=1")
    before, _, after = output.partition("Back to move")
    assert re.findall(r"\d+\. random \(chance\): \(die \d\)", after)[0] in before


@pytest.fixture(scope="module")
def send():
    with serving(
        PlayerServer("127.0.0.1", 0, "tester", PlayerOptions("uct:playouts=500"), (log := []).append)
    ) as server:
        yield Manager(server, log)


@pytest.mark.parametrize(("card", "reply"), [(3, "call"), (1, "fold")])
def test_the_player_speaks_gdl_ii(send, card, reply):
    assert send(f"(START m SECOND {rules_listed(game(KUHN).rules).upper()} {PATIENCE} 60)") == "ready"
    assert send("(PLAY m 0 NIL NIL)") == "NOOP"
    assert send(f"(PLAY m 1 NOOP ((CARD {card}) ))") == "NOOP"
    assert send("(PLAY m 2 NOOP ((DID BET) ))") == reply.upper()
    assert send(f"(STOP m 3 {reply} ())") == "done"


def test_the_player_follows_an_open_game_by_its_percepts(send):
    told = "(<= (sees ?p (did ?r ?m)) (role ?p) (does ?r ?m))"
    assert (
        send(f"(START m first ({rules_listed(ggp.load('pig:target=10').rules)[1:-1]} {told}) {PATIENCE} 60)") == "ready"
    )
    assert send("(PLAY m 0 NIL NIL)") == "noop"
    assert send("(PLAY m 1 noop ((did first noop) (did second noop) (did random (die 2))))") == "roll"
    assert send("(ABORT m)") == "aborted"


def test_the_fallback_plays_legal_moves_from_percepts():
    fallback, dealt = FallbackPlayer(rules_from_text(KUHN), 0), Step(("noop",), ("(card 2)",))
    assert set(fallback.guesses([dealt], 1, lambda: False)) == {"noop"}
    assert set(fallback.guesses([dealt, Step(("noop",), ("(did bet)",))], 1, lambda: False)) < {"call", "fold"}


def test_an_address_is_sent_only_its_own_percepts(send, monkeypatch):
    sent, ask = [], remote.ask
    monkeypatch.setattr(remote, "ask", lambda *arguments: sent.append(arguments[2]) or ask(*arguments))
    report = ggp.match(send.server.url, "perfect", game=game(KUHN), games=2, start_clock=PATIENCE, play_clock=60)
    assert not any(report.faults[send.server.url].values())
    plays = [message.split(" ", 3)[3] for message in sent if message.startswith(("( PLAY", "( STOP"))]
    assert plays[0] == "0 NIL NIL )" and re.fullmatch(r"1 noop \(\( card \d \) \) \)", plays[1])
    assert not any("deal" in message for message in plays)


@pytest.mark.parametrize("name", ["pig:target=10", "leduc_poker"])
def test_pettingzoo_accepts_the_environment_and_its_seeds(name):
    checks = pytest.importorskip("pettingzoo.test")
    assert ggp.pettingzoo(name).possible_agents == ["first", "second"]
    checks.api_test(ggp.pettingzoo(name), 100)
    checks.seed_test(lambda: ggp.pettingzoo(name), 50)


def test_an_agent_observes_its_view_and_not_the_state():
    pytest.importorskip("pettingzoo")
    environment, by_card = ggp.pettingzoo(game(KUHN)), {}
    for seed in range(30):
        environment.reset(seed=seed)
        with pytest.raises(ggp.GGPError, match="hides its state"):
            environment.state()
        observation = environment.observe("first")["observation"]
        environment.step(environment.moves["first"].index("bet"))
        environment.step(environment.moves["second"].index("call"))
        own, other = sorted(fact for fact in environment.position.facts if "holds" in fact)
        by_card.setdefault(own, {})[other] = tuple(np.flatnonzero(observation))
    assert [(len(seen), len(set(seen.values()))) for seen in by_card.values()] == [(2, 1)] * 3
    assert len({seen for own in by_card.values() for seen in own.values()}) == 3


def test_a_rating_counts_the_stakes(workspace):
    """Ann loses a little in two games of three, and wins a lot in the third, unless she passes."""
    rules = """(role ann) (role random) (init start) (face 1) (face 2) (face 3) (legal ann pass) (legal ann bet)
    (<= (legal random (die ?f)) (face ?f)) (<= (sees ann nothing) (true start))
    (<= (next late) (true (chose ?m)))
    (<= (next (chose ?m)) (true start) (does ann ?m)) (<= (next (chose ?m)) (true (chose ?m)))
    (<= (next lucky) (true start) (does random (die 3))) (<= (next lucky) (true lucky)) (<= terminal (true late))
    (<= (goal ann 50) (true (chose pass))) (<= (goal ann 100) (true (chose bet)) (true lucky))
    (<= (goal ann 45) (true (chose bet)) (not (true lucky)))"""
    ratings = {one.player: one.elo for one in ggp.rate("perfect", game=game(rules), games=400, seed=0).ratings}
    assert ratings["perfect"] > ratings["random"]


def test_what_cannot_work_in_a_hidden_game_says_so(cli):
    Path("hand.record").write_text("(deal king_of_hearts jack_of_spades)\nraise\nfold\n")
    assert "does not value each move" in cli("analyse", "hand.record", "--game=leduc_poker", "--player=pretrained")[2]
    assert "evaluation.gate cannot" in cli("train", "leduc_poker", "--set=evaluation.gate=0.55")[2]
    assert "not measured in a hidden game" in cli("bench", "leduc_poker", "--seconds=0.01")[1]


def test_two_people_cannot_take_a_move_back(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\nraise\n\nundo\nquit\n"))
    assert "not where people keep secrets" in cli("play", "leduc_poker", "--against=human")[1]
