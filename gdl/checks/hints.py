"""Reading the drawing hints of a file that has `(use drawing)`, and what can be wrong with them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gdl.checks.program import ParsedRules
from gdl.errors import did_you_mean
from gdl.hints import ANYTHING, COLOURS, DIRECTIONS, SHAPES, Hints
from gdl.syntax.matching import can_unify
from gdl.syntax.problems import Problem
from gdl.syntax.terms import Rule, Term, arguments_of, name_of, rename, variables_of, words_of
from gdl.uses import DRAWING

LONGEST_GLYPH = 3
LARGEST_POSITION = 32
MOST_HINTS = 1200

_EXAMPLES: dict[str, tuple[int, str]] = {
    "glyph": (2, "(glyph king K)"),
    "colour": (2, "(colour king red)"),
    "hide": (1, "(hide step)"),
    "board_shape": (1, "(board_shape hexagons)"),
    "board_axes": (1, "(board_axes (cell across up _))"),
    "cell_at": (3, "(cell_at home 1 2)"),
}
_AXES = [{"across", *rest} for rest in ([], ["up"], ["down"], ["up", "layer"], ["down", "layer"])]

_Fault = tuple[str, Term]  # a message, and the term that it is about


def read_hints(program: ParsedRules) -> Hints:
    """They must be free of errors."""

    def stated(name: str) -> list[Rule]:
        return [rule for rule in _hints(program) if name_of(rule.head) == name]

    return Hints(
        glyphs={rule.head[1]: _glyph(program, rule) for rule in stated("glyph")},
        colours={rule.head[1]: _colour(rule.head[2]) for rule in stated("colour")},
        hidden=[rule.head[1] for rule in stated("hide")],
        shape=next((name_of(rule.head[1]) for rule in stated("board_shape")), None),
        axes=next((rule.head[1] for rule in stated("board_axes")), None),
        positions={name_of(rule.head[1]): _position(rule) for rule in stated("cell_at")},
    )


def with_wildcards(program: ParsedRules) -> ParsedRules:
    """With `_` for each variable in a hint's pattern. In an infix file, `_` is itself a variable."""

    def opened(rule: Rule) -> Rule:
        match rule.head:
            case (name, tuple(pattern), *rest) if name in _EXAMPLES and not rule.body:
                return replace(
                    rule, head=(name, rename(pattern, dict.fromkeys(variables_of(pattern), ANYTHING)), *rest)
                )
        return rule

    return replace(program, rules=tuple(map(opened, program.rules))) if DRAWING in program.uses else program


def hint_errors(program: ParsedRules) -> Iterator[tuple[Rule, Problem]]:
    settled: dict[object, Rule] = {}
    for number, rule in enumerate(_hints(program)):
        if number == MOST_HINTS:
            yield rule, program.error(f"The hints pass the limit of {MOST_HINTS:,} here. Use patterns with _.", rule)
        if fault := _fault_of_form(rule) or _fault_of_value(program, rule):
            yield rule, program.error(fault[0], rule, fault[1])
            continue
        for matter in _matters(rule):
            if (earlier := settled.setdefault(matter, rule)) != rule:
                message = f"This hint contradicts the one on line {earlier.position.line}. Remove one."
                yield rule, program.error(message, rule)


def hint_warnings(program: ParsedRules) -> Iterator[Problem]:
    if DRAWING not in program.uses:
        return
    game = [rule for rule in program.rules if name_of(rule.head) not in _EXAMPLES]
    words = dict.fromkeys(word for rule in game for word in words_of((rule.head, *rule.body)) if word[0] != "?")
    for rule in program.rules_for("color", 2) if ("color", 2) not in program.used else ():
        yield program.warning("Nothing uses the relation 'color'. The hint is spelled 'colour'.", rule)
    for rule in _hints(program):
        if name_of(rule.head) in ("glyph", "colour", "hide", "cell_at"):
            subject = rule.head[1]
            # Arithmetic makes numbers that the file never mentions.
            named = (word for word in words_of(subject) if word != ANYTHING and not word.lstrip("-").isdigit())
            if unknown := next((word for word in named if word not in words and word not in program.unread), None):
                message = f"This hint has no effect: the rules never mention {program.quote(unknown)}."
                yield program.warning(message + program.suggest(unknown, words), rule, subject, unknown)
            elif isinstance(subject, tuple) and not _is_state_fact(program, subject):
                yield program.warning(f"This hint has no effect: no fact looks like {program.quote(subject)}.", rule)


def _hints(program: ParsedRules) -> list[Rule]:
    return [rule for rule in program.rules if name_of(rule.head) in _EXAMPLES] if DRAWING in program.uses else []


def _fault_of_form(rule: Rule) -> _Fault | None:
    name = name_of(rule.head)
    arguments, example = _EXAMPLES[name]
    if rule.body or len(arguments_of(rule.head)) != arguments:
        return (
            f"With (use drawing), '{name}' is a hint. Write it as a fact, such as {example}. "
            "If it is a relation of your game, give it another name."
        ), rule.head
    if variables := variables_of(rule.head):
        return f"A hint needs a constant here, as in {example}.", variables[0]
    return None


def _fault_of_value(program: ParsedRules, rule: Rule) -> _Fault | None:
    name, value = name_of(rule.head), rule.head[-1]
    if name == "glyph":
        glyph = _glyph(program, rule)
        if isinstance(value, tuple) or len(glyph) > LONGEST_GLYPH or not glyph.isprintable():
            return f"A glyph is one to {LONGEST_GLYPH} visible characters, such as K or 10.", value
    elif name == "colour":
        if isinstance(value, tuple) or not (_colour(value) in COLOURS or re.fullmatch("#[0-9a-f]{6}", value)):
            advice = f"Write it as in #c08040, or choose from: {', '.join(COLOURS)}."
            return f"{program.quote(value)} is not a colour.{_nearest(value, COLOURS)} {advice}", value
    elif name == "board_shape":
        if value not in SHAPES:
            advice = f"Choose from: {', '.join(SHAPES)}."
            return f"{program.quote(value)} is not a shape.{_nearest(value, SHAPES)} {advice}", value
    elif name == "board_axes":
        return _fault_of_axes(program, value)
    elif name == "cell_at":
        cell, *numbers = arguments_of(rule.head)
        if isinstance(cell, tuple):
            return "Name the cell by the one symbol that its facts have for it, as in (cell_at home 1 2).", cell
        allowed = [str(number + 1) for number in range(LARGEST_POSITION)]
        if wrong := next((number for number in numbers if number not in allowed), None):
            return f"A cell's column and row are whole numbers from 1 to {LARGEST_POSITION}.", wrong
    return None


def _fault_of_axes(program: ParsedRules, pattern: Term) -> _Fault | None:
    directions = [word for word in _leaves(pattern) if word != ANYTHING]
    if set(directions) not in _AXES or len(set(directions)) < len(directions):
        return (
            "Mark one argument as 'across', a second coordinate as 'up' or 'down', a third as 'layer', "
            f"and the rest as {ANYTHING}, as in {_EXAMPLES['board_axes'][1]}."
        ), next((word for word in directions if word not in DIRECTIONS), pattern)
    if not _is_state_fact(program, pattern, DIRECTIONS):
        return f"No fact of this game looks like {program.quote(pattern)}.", pattern
    return None


def _matters(rule: Rule) -> list[object]:
    """What the hint settles, and no other may settle differently."""
    name = name_of(rule.head)
    if name == "cell_at":
        return [rule.head[:2], _position(rule)]
    return [name if name.startswith("board_") else rule.head[:2]]


def _is_state_fact(program: ParsedRules, pattern: Term, also_anything: tuple[str, ...] = ()) -> bool:
    numbers = iter(range(len(words_of(pattern))))

    def opened(term: Term) -> Term:
        if isinstance(term, tuple):
            return (term[0], *map(opened, term[1:]))
        return f"?{next(numbers)}" if term in (ANYTHING, *also_anything) else term

    wanted = opened(pattern)
    made = (rule.head[1] for rule in [*program.rules_for("init", 1), *program.rules_for("next", 1)])
    return name_of(pattern) in program.unread or any(can_unify(wanted, fact) for fact in made)


def _leaves(term: Term) -> list[str]:
    return [leaf for part in arguments_of(term) for leaf in ([part] if isinstance(part, str) else _leaves(part))]


def _glyph(program: ParsedRules, rule: Rule) -> str:
    """As it is written here: elsewhere, `K` and `k` are one symbol."""
    written = program.source.nodes[rule.position].children
    folded = name_of(rule.head[2])
    start = written[-1].offset if written else 0
    spellings = (program.source.text[start : start + length] for length in range(1, LONGEST_GLYPH + 1))
    return next((spelling for spelling in spellings if spelling.casefold() == folded), folded)


def _colour(value: Term) -> str:
    return name_of(value).replace("gray", "grey")


def _position(rule: Rule) -> tuple[int, int]:
    return int(name_of(rule.head[2])), int(name_of(rule.head[3]))


def _nearest(value: Term, known: tuple[str, ...]) -> str:
    return did_you_mean(name_of(value)[:60], known)
