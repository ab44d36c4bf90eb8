"""The cache, and the fallback to Prolog."""

import subprocess
import sys
import time

import pytest

from engines.loading import load_engine
from engines.perft import perft
from gdl.errors import GGPError
from gdl.loading import rules_from_text
from gdl.prolog import grounder
from gdl.prolog.ground_rules import GroundingLimits

PAIRS = """(role solo) (init start) (n 1) (n 2) (n 3) (n 4) (n 5) (n 6) (goal solo 100)
(<= terminal (not (true start)))
  (<= (legal solo (pick ?a ?b ?c)) (true start) (n ?a) (n ?b) (n ?c))
"""

COUNTER = """(role solo) (init (count zero)) (legal solo go) (goal solo 100)
(<= (next (count (s ?n))) (true (count ?n)))
(<= terminal (true (count (s (s zero)))) (not (true (count zero))))
"""


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("GGP_CACHE", str(tmp_path))
    return tmp_path / "machines"


@pytest.fixture
def groundings(monkeypatch):
    calls, ground = [], grounder.ground
    monkeypatch.setattr(grounder, "ground", lambda *arguments: calls.append(1) or ground(*arguments))
    return calls


def test_a_second_load_comes_from_the_cache_but_another_spelling_does_not(groundings):
    for _ in range(2):
        assert perft(load_engine(rules_from_text(PAIRS)), 1) == [216]
    assert len(groundings) == 1
    assert load_engine(rules_from_text(PAIRS.replace("start", "START"))).vocabulary.facts == ("START",)


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda data: data[:-9], lambda data: data[:-1] + bytes([data[-1] ^ 1])]
)
def test_a_damaged_entry_is_rebuilt(entries, damage):
    load_engine(rules_from_text(PAIRS))
    [entry] = entries.glob("*.machine")
    whole = entry.read_bytes()
    entry.write_bytes(damage(whole))
    assert perft(load_engine(rules_from_text(PAIRS)), 1) == [216]
    assert entry.read_bytes() == whole


def test_an_entry_of_another_compiler_is_not_used(groundings, monkeypatch):
    load_engine(rules_from_text(PAIRS))
    monkeypatch.setattr("engines.cache._compiler_version", lambda: "another")
    load_engine(rules_from_text(PAIRS))
    assert len(groundings) == 2


def test_two_processes_fill_the_cache_at_once_and_only_one_compiles(entries):
    script = (
        "import sys; from gdl.loading import rules_from_text; from engines.loading import load_engine;"
        "print(len(load_engine(rules_from_text(sys.argv[1])).vocabulary.moves), 'gdl.prolog.grounder' in sys.modules)"
    )
    racers = [subprocess.Popen([sys.executable, "-c", script, PAIRS], stdout=subprocess.PIPE) for _ in range(2)]
    assert sorted(racer.communicate()[0].split() for racer in racers) == [[b"216", b"False"], [b"216", b"True"]]
    assert len(list(entries.glob("*.machine"))) == 1


@pytest.mark.parametrize(
    ("text", "budget", "message", "counts"),
    [
        (
            PAIRS,
            GroundingLimits(instances=100),
            "3:3: .* over 100 instances, and this rule for 'legal' has the most",
            [216, 0],
        ),
        (PAIRS, GroundingLimits(steps=1000), "3:3: .* over 1,000 steps", [216, 0]),
        (PAIRS, GroundingLimits(cpu_seconds=0), "3:3: .* over 0 seconds", [216, 0]),
        (COUNTER, GroundingLimits(), "2:1: .* ever larger terms", [1, 1]),
    ],
    ids=["instances", "steps", "processor time", "terms"],
)
def test_rules_over_budget_fall_back_and_this_is_remembered(groundings, text, budget, message, counts):
    rules = rules_from_text(text)
    with pytest.raises(GGPError, match=f"^{rules.origin}:{message}") as refusal:
        load_engine(rules, "compiled", budget=budget)
    notices = []
    engine = load_engine(rules, notify=notices.append, budget=budget)
    assert (engine.kind, perft(engine, 2)) == ("prolog", counts)
    assert notices == [f"{refusal.value} Using the Prolog engine, which is far slower."]
    assert len(groundings) == 1


def test_running_out_of_time_on_the_clock_is_not_remembered(groundings):
    for _ in range(2):
        assert load_engine(rules_from_text(PAIRS), budget=GroundingLimits(seconds=0)).kind == "prolog"
    assert len(groundings) == 2


def test_a_slow_compile_is_announced(monkeypatch):
    notices, ground = [], grounder.ground

    def slowly(*arguments):
        while len(notices) < 2:
            time.sleep(0.01)
        return ground(*arguments)

    monkeypatch.setattr("gdl.progress.QUIET_SECONDS", 0.01)
    monkeypatch.setattr("gdl.progress.REPEAT_SECONDS", 0.02)
    monkeypatch.setattr(grounder, "ground", slowly)
    load_engine(rules_from_text(PAIRS, "pairs"), notify=notices.append)
    assert all(notice.startswith("Compiling pairs, which happens once (") for notice in notices)


def test_an_unknown_engine_is_refused():
    with pytest.raises(GGPError, match="Did you mean 'compiled'"):
        load_engine(rules_from_text(PAIRS), "compile")


def test_prolog_playouts_keep_no_states():
    engine = load_engine(rules_from_text(COUNTER), "prolog")
    assert engine.playouts(engine.initial(3), 0).lengths.tolist() == [2, 2, 2]
    assert len(engine._states.items) == 1
