"""The problems that `ggp check` reports, as they are printed."""

import io
import textwrap
from dataclasses import dataclass
from functools import reduce

from gdl.checks import Problem
from gdl.syntax.terms import name_of
from ggp.authoring.playtest import Fault
from ggp.games import Game, State
from ggp.terminal.screen import Screen

PLIES_SHOWN = 60


@dataclass(frozen=True)
class Finding:
    severity: str  # "error", "warning" or "notice"
    message: str
    text: str  # all of it, as it is printed
    file: str | None = None
    line: int | None = None
    column: int | None = None
    moves: list[list[str]] | None = None  # joint moves that reproduce it
    other_moves: list[list[str]] | None = None  # where it takes two plays
    facts: list[str] | None = None  # of the position after `moves`

    def __str__(self) -> str:
        return self.text

    @staticmethod
    def of(problem: Problem) -> "Finding":
        position = problem.position
        return Finding(problem.severity, problem.message, str(problem), problem.origin, position.line, position.column)


def located(fault: Fault, game: Game) -> Finding:
    """At its own rule, or at the first one for the keyword that is to blame."""
    rules, place, facts = game.rules, fault.place, None
    at = next(rule.position for rule in rules.rules if name_of(rule.head) == place) if isinstance(place, str) else place
    lines = []
    if fault.moves:
        lines += [f"To see it, play these moves ({', '.join(rules.roles)}):", *_numbered(fault.moves)]
        lines += ["And these:", *_numbered(fault.other_moves)] if fault.other_moves else []
    if fault.moves is not None and not fault.other_moves:
        state, drawing = reduce(State.play, fault.moves, game.initial), io.StringIO()
        Screen(game, drawing).position(state)
        lines += ["They lead to:" if fault.moves else "This is so in the initial state:", drawing.getvalue().rstrip()]
        facts = sorted(state.facts)
    lines += ["", *map(str, fault.reasons)] if fault.reasons else []
    heading = f"{rules.origin}:{at.line}:{at.column}: {fault.severity}: {fault.message}"
    text = "\n".join([heading, *(textwrap.indent(line, "    ") for line in lines)])
    return Finding(
        fault.severity, fault.message, text, rules.origin, at.line, at.column, fault.moves, fault.other_moves, facts
    )


def _numbered(moves: list[list[str]]) -> list[str]:
    lines = [f"{ply:3}. {'  '.join(joint)}" for ply, joint in enumerate(moves[:PLIES_SHOWN], start=1)]
    return lines + [f"and {len(moves) - PLIES_SHOWN:,} more, which --json lists."] * (len(moves) > PLIES_SHOWN)
