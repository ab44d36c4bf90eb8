"""Rules that fit the budget only once they are rewritten, against the Prolog engine."""

import os
import random

import pytest

from engines.circuit.engine import CompiledEngine
from engines.compiler.assembly import assemble
from gdl.loading import rules_from_text
from gdl.prolog.ground_rules import GroundingLimits, OverBudgetError
from gdl.prolog.grounder import ground, ground_as_written, ground_rewritten
from gdl.prolog.rewrites.bounds import longest_game
from tests.engines.random_rules import FACTS, SYMBOLS, RandomRules
from tests.engines.support import assert_same_game, engine_for

SEEDS = range(int(os.environ.get("GGP_RANDOM_GAMES", "8")))


def numbers(name, count):
    return " ".join(f"({name} {n})" for n in range(count))


def successors(last):
    return " ".join(f"(succ {n} {n + 1})" for n in range(last))


SOLO = "(role solo) (goal solo 100)"

# Lamps 0 to 5 are switched at will for six plies.
LAMPS = f"""{SOLO} {numbers("lamp", 6)} (init (step 0)) (<= terminal (true (step 6)))
{" ".join(f"(tick {n} {n + 1})" for n in range(6))} (<= (next (step ?n)) (true (step ?m)) (tick ?m ?n))
(<= (legal solo (switch ?x)) (lamp ?x))
(<= (next (on ?x)) (does solo (switch ?x)) (not (true (on ?x))))
(<= (next (on ?x)) (true (on ?x)) (not (does solo (switch ?x))))"""


def assert_plays_right(text, ground_rules, games=3):
    rules = rules_from_text(text)
    engines = [CompiledEngine(assemble(rules, ground_rules(rules))), engine_for(text, "prolog")]
    rng = random.Random(0)
    for _ in range(games):
        assert_same_game(engines, [engine.initial(1) for engine in engines], rng)
    return engines[0].vocabulary


def assert_fits_once_rewritten(text, instances):
    budget = GroundingLimits(instances=instances)
    with pytest.raises(OverBudgetError):
        ground_as_written(rules_from_text(text), budget)
    return assert_plays_right(text, lambda rules: ground(rules, budget))


def test_an_argument_that_most_rules_ignore_is_dropped():
    """Every value of the last two arguments is asked about, and 99 is one that `wide` does not list."""
    text = f"""{LAMPS} {numbers("wide", 20)} {numbers("asked", 20)} (asked 99)
    (<= (lit ?x ?a ?b) (true (on ?x)) (wide ?a) (wide ?b))
    (<= (lit ?x ?x ?x) (true (step ?x)))
    (<= (lit ?y ?a ?b) (tick ?x ?y) (lit ?x ?a ?b))
    (<= (legal solo (dark ?x ?a)) (lamp ?x) (asked ?a) (not (lit ?x ?a ?a)))
    (<= (legal solo (bright ?x ?a)) (asked ?a) (lit ?x ?a ?a))"""
    assert_fits_once_rewritten(text, 1500)


def test_arguments_that_double_the_atoms_at_each_level_are_dropped():
    def bits(count):
        return " ".join(f"?b{n}" for n in range(count))

    levels = "".join(
        f"""(<= (level{n} {bits(n)}) (true (on {n % 6})) {" ".join(f"(bit ?b{m})" for m in range(n))})
        (<= (level{n} {bits(n)}) (not (true (step {n % 6}))) (level{n + 1} {bits(n)} 0) (level{n + 1} {bits(n)} 1))"""
        for n in range(1, 14)
    )
    last = f"(<= (level14 {bits(14)}) (true (step 2)) {' '.join(f'(bit ?b{m})' for m in range(14))})"
    assert_fits_once_rewritten(f"{LAMPS} (bit 0) (bit 1) {levels} {last} (<= (legal solo go) (level1 0))", 500)


def test_a_running_total_is_grounded_from_its_start():
    """Lamps are counted as 7 each, so that even the totals that are asked about are many."""
    sevens = " ".join(f"(add7 {n} {n + 7})" for n in range(200))
    text = f"""{LAMPS} {numbers("number", 207)} {sevens} (kind lit) (kind dark)
    (<= (is lit ?x) (true (on ?x))) (<= (is dark ?x) (lamp ?x) (not (true (on ?x))))
    (<= (tally ?kind 6 ?n ?n) (kind ?kind) (number ?n))
    (<= (tally ?kind ?x ?n ?all) (is ?kind ?x) (add7 ?n ?m) (tick ?x ?y) (tally ?kind ?y ?m ?all))
    (<= (tally ?kind ?x ?n ?all) (kind ?kind) (lamp ?x) (number ?n) (not (is ?kind ?x)) (tick ?x ?y)
        (tally ?kind ?y ?n ?all))
    (<= (legal solo (say ?kind ?all)) (tally ?kind 0 0 ?all))
    (<= (legal solo odd) (not (tally lit 6 1 1)))"""
    vocabulary = assert_fits_once_rewritten(text, 2500)
    assert {move for move in vocabulary.moves if "lit" in move} == {f"(say lit {7 * n})" for n in range(7)}


def test_rules_that_differ_in_one_atom_share_their_instances():
    colours = ("red", "green", "blue", "grey")
    paints = " ".join(f"(<= (next ({c} ?x)) (true (on ?x)) (true (step {n})))" for n, c in enumerate(colours))
    text = f"""{LAMPS} {paints} {numbers("spot", 40)}
    (<= (legal solo (see ?x ?y)) (or {" ".join(f"(true ({colour} ?x))" for colour in colours)}) (spot ?y))"""
    assert_fits_once_rewritten(text, 900)


def test_a_large_table_is_grounded_only_where_it_is_asked_about():
    text = f"""{LAMPS} {successors(100)}
    (<= (gap ?x ?x 0) (succ ?x ?y)) (<= (gap ?x ?z ?m) (succ ?x ?y) (gap ?y ?z ?n) (succ ?n ?m))
    (<= (legal solo (span ?n)) (true (on ?x)) (true (on ?y)) (gap ?x ?y ?n))
    (<= (legal solo (apart ?x)) (true (on ?x)) (true (step ?y)) (not (gap ?x ?y 1)))"""
    assert_fits_once_rewritten(text, 2000)


def test_a_table_that_the_first_state_needs_is_evaluated_whole():
    ring = " ".join(f"(link {n} {(n + 1) % 9})" for n in range(9))
    text = f"""{LAMPS} {ring} (<= (path ?x ?y) (link ?x ?y)) (<= (path ?x ?z) (path ?x ?y) (link ?y ?z))
    (<= (init (on ?x)) (lamp ?x) (path ?x 0))"""
    assert_plays_right(text, lambda rules: ground_rewritten(rules, GroundingLimits(instances=500)))


def test_walls_that_never_change_keep_a_walker_in():
    """The door closes and the plank goes, so neither may be taken for a wall."""
    text = f"""{SOLO} {successors(60)} (init (at 0 0)) (init (wall 4)) (init (plank 1)) (legal solo wait)
    (<= (next (wall ?x)) (true (wall ?x)))
    (<= (next (door ?x)) (true (door ?x))) (<= (next (door 2)) (true (at 3 3)))
    (<= (next (plank ?x)) (true (plank ?x)) (not (does solo wait)))
    (<= (blocked ?x) (or (true (wall ?x)) (true (door ?x)) (true (plank ?x))))
    (<= (walled ?x) (true (wall ?x)))
    (<= (step ?x ?y) (or (succ ?x ?y) (succ ?y ?x)) (not (walled ?y)) (not (blocked ?y)))
    (<= (legal solo (go ?u ?y)) (true (at ?x ?y)) (step ?x ?u))
    (<= (legal solo (go ?x ?v)) (true (at ?x ?y)) (step ?y ?v))
    (<= (next (at ?x ?y)) (does solo (go ?x ?y))) (<= (next (at ?x ?y)) (does solo wait) (true (at ?x ?y)))
    (<= terminal (true (door 2)))"""
    vocabulary = assert_fits_once_rewritten(text, 4000)
    assert len([fact for fact in vocabulary.facts if fact.startswith("(at")]) == 16


def test_a_counter_stops_at_the_value_that_ends_the_game():
    text = f"""{SOLO} (init (points solo zero)) (legal solo wait) (legal solo hit) (enough (s (s zero)))
    (<= (next (points ?r (s ?n))) (true (points ?r ?n)) (does ?r hit))
    (<= (next (points ?r ?n)) (true (points ?r ?n)) (does ?r wait))
    (<= (wins ?r) (true (points ?r ?n)) (enough ?n)) (<= terminal (wins ?r))"""
    assert len(assert_fits_once_rewritten(text, 500).facts) == 3


def test_a_clock_bounds_every_other_counter():
    text = f"{LAMPS} (init (trail none)) (<= (next (trail (after ?rest))) (true (trail ?rest)))"
    facts = assert_fits_once_rewritten(text, 500).facts
    assert len([fact for fact in facts if fact.startswith("(trail")]) == 7


@pytest.mark.parametrize(
    ("change", "plies"),
    [
        (("", ""), 6),
        (("(tick ?m ?n))", "(tick ?m ?n) (not (lamp 9)))"), 6),
        (("(tick ?m ?n))", "(tick ?m ?n) (not (true (on 0))))"), None),
        (("(tick ?m ?n))", "(tick ?m ?n) (does solo (switch 0)))"), None),
        (("(true (step 6))", "(true (step 6)) (true (on 0))"), None),
        (("(tick 5 6)", "(tick 5 0)"), None),
    ],
    ids=["plain", "static negation", "negation", "move", "second condition", "cycle"],
)
def test_only_a_clock_that_nothing_can_stop_counts(change, plies):
    assert longest_game(rules_from_text(LAMPS.replace(*change))) == plies


def test_rules_that_fit_keep_the_facts_that_rewriting_would_rule_out():
    rules = rules_from_text(f"{LAMPS} (tick 6 7)")
    assert ("(step 7)",) in ground(rules, GroundingLimits()).atoms["true"]
    assert ("(step 7)",) not in ground_rewritten(rules, GroundingLimits()).atoms["true"]


def test_a_score_stays_a_score_where_a_move_asks_about_the_same_relation():
    text = f"""{LAMPS} (<= (dark ?x) (lamp ?x) (not (true (on ?x))))
    (<= (next lighting) (does solo (switch ?x)) (dark ?x))
    (<= (score solo 1) (dark 0)) (<= (score solo 2) (not (dark 0)))"""
    assert len(ground_rewritten(rules_from_text(text), GroundingLimits()).atoms["score"]) == 2


class RewritableRules(RandomRules):
    """With more of what the rewrites look for."""

    def __init__(self, seed):
        super().__init__(seed)
        self.rules += ["(<= (next (wall ?u)) (true (wall ?u)))", self.ground("(init (wall {}))")]
        if (ending := self.ground(self.rng.choice(FACTS[1:]))) not in self.initial:
            self.rules.append(f"(<= terminal (true {ending}))")

    def layers(self, name, below):
        below = below if name == "fixed" else [*below, "(true (wall {}))"]
        atoms, loop = super().layers(name, below), f"{name}_loop"
        step = self.fill(self.rng.choice(atoms), ["?u", "?v", "?w"])
        self.define([f"({loop} {{}} {{}} {{}})"] * 2, atoms)
        self.rules.append(f"(<= ({loop} ?w ?u ?x) (link ?u ?v) (item ?w) {step} ({loop} ?w ?v ?x))")
        return [*atoms, *(f"({loop} {{}} {symbol} {{}})" for symbol in self.rng.sample(SYMBOLS, 2))]

    def rule(self, head, atoms, recursive=False):
        if "{}" not in head or self.rng.random() < 0.6:
            return super().rule(head, atoms, recursive)
        before, _, after = head.rpartition("{}")
        table = self.rng.choice(["item", "role"])
        return f"{super().rule(f'{before}?unused{after}', atoms)[:-1]} ({table} ?unused))"


@pytest.mark.parametrize("seed", SEEDS)
def test_rewritten_random_rules_agree_with_prolog(seed, monkeypatch):
    monkeypatch.setattr("gdl.prolog.rewrites.arguments._LEAST_SAVING", 1)
    monkeypatch.setattr("gdl.prolog.grounder._LARGEST_TABLE", 3e-6 if seed % 2 else 1)  # 9 instances, or any number
    assert_plays_right(RewritableRules(seed).text(), lambda rules: ground_rewritten(rules, GroundingLimits()))
