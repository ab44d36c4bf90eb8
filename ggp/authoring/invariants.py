"""Looking for a reachable state that breaks a `never` rule.

The search is made in a copy of the game that ends as soon as an invariant is broken, with that one's number as every
role's goal. So the playout kernel needs to know nothing of invariants, and the game itself has no gates for them.
"""

import itertools
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from engines.circuit.engine import CompiledEngine
from engines.interface import Engine
from engines.loading import load_engine
from gdl.explaining.explanation import explain_rule
from gdl.progress import notify
from gdl.rulesheet import Rulesheet
from gdl.syntax.terms import Position, Rule, Term, name_of, rename
from ggp.authoring.hunting import MOST_PLAYOUTS, Hunt
from ggp.authoring.playtest import BREADTH, Fault
from ggp.authoring.walks import BreadthFirst, Layer, random_walk
from ggp.explaining import solver_at
from ggp.games import Game, State

SECONDS = 10.0
WATCHED_AT_ONCE = 100  # as there are so many goals besides 0

_OWN = {name: f"own {name}" for name in ("terminal", "goal", "score")}  # no written name has a space

Found = dict[int, list[list[int]]]  # by an invariant's number from 1, the joint moves that break it


class InvariantSearch:
    def __init__(self, game: Game, rng: np.random.Generator, seconds: float | None) -> None:
        self.invariants = [rule for rule in game.rules.written if name_of(rule.head) == "never"]
        self.played = 0  # random games
        self.complete = True  # whether those that were not broken were tried in every state
        self._game, self._rng = game, rng
        self._limits = (SECONDS, MOST_PLAYOUTS) if seconds is None else (seconds, np.inf)

    def faults(self) -> Iterator[Fault]:
        """A broken invariant is then left out, or it would hide those that break only later."""
        left = self.invariants
        while watched := left[:WATCHED_AT_ONCE]:
            rules = _stopping_at(self._game.rules, [rule.position for rule in watched])
            engine = load_engine(rules, "auto" if self._game.engine == "compiled" else "prolog", notify)
            found = self._search(engine)
            for number, path in sorted(found.items()):
                yield self._fault(watched[number - 1], [[*map(engine.move_text, joint)] for joint in path])
            done = found or range(1, len(watched) + 1)
            left = [rule for number, rule in enumerate(left, start=1) if number not in done]

    def _search(self, engine: Engine) -> Found:
        nearest = BreadthFirst(engine, BREADTH[engine.kind])
        if (found := _first_breaches(nearest)) or nearest.complete:
            return found
        if isinstance(engine, CompiledEngine):
            hunt = Hunt(engine, lambda games: games.goals[:, 0] * games.decided, self._rng)
            found = {number: path.tolist() for number, path in hunt.run(*self._limits).items()}
            self.played += hunt.played
        else:
            found = self._walk(engine)
        self.complete &= bool(found)
        return found

    def _walk(self, engine: Engine) -> Found:
        deadline, found = time.monotonic() + self._limits[0], Found()
        while not found and time.monotonic() < deadline:
            layers = itertools.takewhile(lambda _: time.monotonic() < deadline, random_walk(engine, 1, self._rng))
            found, self.played = _first_breaches(layers), self.played + 1
        return found

    def _fault(self, rule: Rule, moves: list[list[str]]) -> Fault:
        state = reduce(State.play, moves, self._game.initial)
        message = f"The invariant '{self._game.rules.spell(name_of(rule.head[1]))}' is broken."
        return Fault("error", rule.position, message, moves, reasons=explain_rule(solver_at(state), rule))


def _first_breaches(layers: Iterable[Layer]) -> Found:
    found = Found()
    for layer in layers:
        for number, row in zip(*np.unique(layer.expansion.goals[:, 0], return_index=True), strict=True):
            if number > 0 and number not in found:
                found[int(number)] = layer.path(row)
    return found


def _stopping_at(sheet: Rulesheet, watched: Sequence[Position]) -> Rulesheet:
    own = [
        replace(rule, head=rename(rule.head, _OWN), body=tuple(rename(literal, _OWN) for literal in rule.body))
        for rule in sheet.annotated.rules
    ]
    added: list[Rule] = []

    def add(position: Position, head: Term, *body: Term) -> None:
        added.append(Rule(head, body, position))

    for number, position in enumerate(watched, start=1):
        this, earlier = f"broken {number}", f"broken {number - 1}"  # this one, or any before it
        for rule in own:
            if rule.position == position and name_of(rule.head) == "never":
                add(position, this, *rule.body)
        add(position, this, earlier)
        add(position, ("goal", "?role", str(number)), ("role", "?role"), this, ("not", earlier))
    add(position, ("goal", "?role", "0"), ("role", "?role"), ("not", this))
    add(position, "terminal", ("or", this, _OWN["terminal"]))
    return replace(
        sheet,
        label=f"the invariants of {sheet.label}",
        rules=(*own, *added),
        spelling={**sheet.spelling, **{new: sheet.spell(old) for old, new in _OWN.items()}},
        identity=f"{sheet.identity}, stopping at {list(watched)}",
        has_percepts=False,
    )
