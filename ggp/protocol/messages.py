"""The messages that a game manager sends: reading them, and writing them as ggp-base does."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from gdl.syntax.forms import Tokens
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import variables_of
from ggp.protocol.transport import MalformedError

LONGEST_CLOCK = 86_400  # seconds


@dataclass(frozen=True)
class Info:
    pass


@dataclass(frozen=True)
class Ping:
    pass


@dataclass(frozen=True)
class Preview:
    rules: str
    clock: float


@dataclass(frozen=True)
class Start:
    match: str
    role: str
    rules: str
    start_clock: float
    play_clock: float


@dataclass(frozen=True)
class Step:
    """What a player is told of one ply: the joint move or, in GDL-II, its own move alone and its percepts."""

    moves: tuple[str, ...]
    percepts: tuple[str, ...] | None = None

    def reworded(self, reword: Callable[[str], str]) -> "Step":
        return Step(
            tuple(map(reword, self.moves)), None if self.percepts is None else tuple(map(reword, self.percepts))
        )


@dataclass(frozen=True)
class Play:
    match: str
    previous: Step | None  # None at first


@dataclass(frozen=True)
class Stop:
    match: str


@dataclass(frozen=True)
class Abort:
    match: str


Message = Info | Ping | Preview | Start | Play | Stop | Abort


def read_message(text: str) -> Message:
    name, *arguments = items_of(text) or [""]
    match name.upper(), arguments:
        case "INFO", []:
            return Info()
        case "PING", []:
            return Ping()
        case "PREVIEW", [rules, clock]:
            return Preview(_rules(rules), _clock(clock))
        case "START", [match, role, rules, start_clock, play_clock, *_]:
            return Start(match, role, _rules(rules), _clock(start_clock), _clock(play_clock))
        case "PLAY", [match, moves]:
            return Play(match, Step(joint) if (joint := _terms(moves)) else None)
        case "PLAY", [match, turn, move, percepts]:
            if not turn.isdecimal():
                raise MalformedError("The turn is not a number.")
            return Play(match, Step(_terms(f"({move})"), _terms(percepts)) if turn.strip("0") else None)
        case "STOP", [match, _] | [match, _, _, _]:
            return Stop(match)
        case "ABORT", [match]:
            return Abort(match)
        case "INFO" | "PING" | "PREVIEW" | "START" | "PLAY" | "STOP" | "ABORT", _:
            raise MalformedError(f"{name.upper()} has the wrong number of arguments.")
    raise MalformedError("The message is none of INFO, PING, PREVIEW, START, PLAY, STOP and ABORT.")


def items_of(text: str) -> list[str]:
    """The text of each item of one list, spelled as it was."""
    tokens = Tokens.of(text)
    items, depth, start = [], 0, 0
    for index, (word, offset) in enumerate(zip(tokens.words, tokens.offsets, strict=True)):
        if depth == 1:
            start = offset
        depth += (word == "(") - (word == ")")
        if depth == 1 and index:
            items.append(text[start : offset + len(word)])
        elif depth == 0 and word == ")" and index == len(tokens.words) - 1:
            return items
        elif depth <= 0:
            break
    raise MalformedError("The message is not one list with matching parentheses.")


def move_in(reply: str) -> str:
    """Without the remarks that a player may add, whose quoted text can hold anything."""
    return re.split(r"(?<=\S)\s*\(\s*(?:explanation|taunt)\s", reply, maxsplit=1, flags=re.IGNORECASE)[0]


def spaced(term: str) -> str:
    """`(mark 1 1)` as `( mark 1 1 )`."""
    return " ".join(Tokens.of(term).words)


def listed(terms: Iterable[str]) -> str:
    return "(" + "".join(f"{spaced(term)} " for term in terms) + ")"


def rules_listed(rules: Rulesheet) -> str:
    """Without comments, with the options applied, and with each symbol spelled one way, as many players mind case."""
    return listed(rules.spell(rule.as_term()) for rule in rules.rules)


def _rules(item: str) -> str:
    if not item.startswith("("):
        raise MalformedError("The rules are not a list.")
    return "\n".join(items_of(item))


def _terms(item: str) -> tuple[str, ...]:
    """Any word in place of the list stands for `nil`."""
    moves = tuple(items_of(item)) if item.startswith("(") else ()
    try:
        open_ended = any(variables_of(parse_term(move)) for move in moves)
    except GGPError as error:
        raise MalformedError(str(error)) from None
    if open_ended:
        raise MalformedError("A move or a percept has a variable in it.")
    return moves


def _clock(item: str) -> float:
    try:
        seconds = float(item)
    except ValueError:
        seconds = -1
    if not seconds >= 0:
        raise MalformedError("A clock is not a number of seconds.")
    return min(seconds, LONGEST_CLOCK)
