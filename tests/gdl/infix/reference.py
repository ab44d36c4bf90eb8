"""A top-down, left-to-right player of the dialect with operations. It shares no code with ggp, not even the parser.

A term is a constant, a variable (a string that starts with a capital or `_`), or a tuple of a name and arguments.
"""

import re
from itertools import count
from math import prod

OPERATORS = [(":-", "rule"), ("::", "operation"), ("==>", "transition"), ("|", "or"), ("&", "and")]
NEW = count()


def read(text):
    tokens = re.findall(r"\w+|:-|::|==>|\S", re.sub(r"%.*", "", text))[::-1]

    def accept(token):
        return tokens[-1:] == [token] and tokens.pop()

    def expression(level=0):
        if level < len(OPERATORS):
            left = expression(level + 1)
            return (OPERATORS[level][1], left, expression(level)) if accept(OPERATORS[level][0]) else left
        if accept("~"):
            return ("not", expression(level))
        term = [] if tokens[-1] == "(" else [f"_{next(NEW)}" if accept("_") else tokens.pop()]
        if accept("("):
            term.append(expression())
            while accept(","):
                term.append(expression())
            assert accept(")")
        return term[0] if len(term) == 1 else tuple(term)

    sentences = []
    while tokens:
        sentences.append(expression())
    return sentences


def is_variable(term):
    return isinstance(term, str) and (term[0].isupper() or term[0] == "_")


def name(term):
    return term if isinstance(term, str) else term[0]


def plug(term, values):
    if isinstance(term, tuple):
        return tuple(plug(part, values) for part in term)
    return plug(values[term], values) if term in values else term


def renamed(term, suffix):
    if isinstance(term, tuple):
        return tuple(renamed(part, suffix) for part in term)
    return f"{term}#{suffix}" if is_variable(term) else term


def unify(left, right, values, one_way=False):
    left, right = plug(left, values), plug(right, values)
    if left == right:
        return values
    if is_variable(left) or (is_variable(right) and not one_way):
        variable, value = (left, right) if is_variable(left) else (right, left)
        return values | {variable: value} if plug(value, {variable: "itself"}) == value else None
    if isinstance(left, str) or isinstance(right, str) or len(left) != len(right):
        return None
    for pair in zip(left, right, strict=True):
        if (values := unify(*pair, values, one_way)) is None:
            break
    return values


def kif(term):
    return term.lower() if isinstance(term, str) else f"({' '.join(map(kif, term))})"


class Reference:
    def __init__(self, text):
        self.rules, self.operations = {}, []
        for sentence in read(text):
            if name(sentence) == "operation":
                self.operations.append(sentence)
            else:
                rule = sentence if name(sentence) == "rule" else ("rule", sentence, "true")
                self.rules.setdefault(name(rule[1]), []).append(rule)
        self.roles = self.find("R", ("role", "R"), ())
        self.initial = frozenset(self.find("F", ("init", "F"), ()))

    def find(self, template, query, state):
        return list(dict.fromkeys(plug(template, values) for values in self.solve(query, {}, state)))

    def solve(self, query, values, state):
        query = plug(query, values)
        kind, *parts = (query,) if isinstance(query, str) else query
        results = []
        if kind == "and":
            for first in self.solve(parts[0], values, state):
                yield from self.solve(parts[1], first, state)
        elif kind == "or":
            for part in parts:
                yield from self.solve(part, values, state)
        elif kind == "not":
            results = [values] * (next(self.solve(parts[0], values, state), None) is None)
        elif query == "true":
            results = [values]
        elif kind in ("same", "distinct"):
            unified = unify(*parts, values)
            results = [unified] if kind == "same" else [values] * (unified is None)
        elif kind == "countofall":
            results = [unify(parts[2], str(len(self.find(parts[0], parts[1], state))), values)]
        elif kind in ("leq", "plus", "minus", "times"):
            inputs = parts if kind == "leq" else parts[:-1]
            if all(isinstance(part, str) and re.fullmatch(r"-?\d+", part) for part in inputs):
                a, b, *more = map(int, inputs)
                result = {"plus": sum([a, b, *more]), "minus": a - b, "times": prod([a, b, *more])}.get(kind)
                results = [values] * (a <= b) if kind == "leq" else [unify(parts[-1], str(result), values)]
        else:
            results = [unify(query, fact, values) for fact in state if name(fact) == kind]
            for rule in self.rules.get(kind, ()):
                _, head, body = renamed(rule, next(NEW))
                if (unified := unify(head, query, values)) is not None:
                    yield from self.solve(body, unified, state)
        yield from (result for result in results if result is not None)

    def expand(self, effect, state):
        if name(effect) == "and":
            return self.expand(effect[1], state) + self.expand(effect[2], state)
        if name(effect) == "transition":
            return [change for one in self.find(effect[2], effect[1], state) for change in self.expand(one, state)]
        rules = [renamed(rule, next(NEW)) for rule in self.operations if name(rule[1]) == name(effect)]
        matches = [(rule[2], unify(rule[1], effect, {}, one_way=True)) for rule in rules]
        bodies = [plug(body, values) for body, values in matches if values is not None]
        return [change for body in bodies for change in self.expand(body, state)] if bodies else [effect]

    def after(self, state, move):
        changes = self.expand(move, state)
        deleted = {change[1] for change in changes if name(change) == "not"}
        return (state - deleted) | {change for change in changes if name(change) != "not"}

    def goals(self, state):
        return tuple(int([*self.find("N", ("goal", role, "N"), state), 0][0]) for role in self.roles)


def assert_plays_as_the_reference(game, text, rng, matches=3, most_plies=60):
    """Gives the number of states that were compared."""
    reference, compared = Reference(text), 0
    assert [*game.roles] == reference.roles
    for _ in range(matches):
        ours, theirs = game.initial, reference.initial
        for _ in range(most_plies):
            compared += 1
            assert {fact.lower() for fact in ours.facts} == set(map(kif, theirs))
            assert ours.terminal == bool(reference.find("yes", "terminal", theirs))
            if ours.terminal:
                assert ours.goals == reference.goals(theirs)
                break
            [mover] = reference.find("R", ("control", "R"), theirs)
            moves = sorted(reference.find("M", ("legal", "M"), theirs), key=kif)
            for role in game.roles:
                legal = sorted(move.lower() for move in ours.legal(role))
                assert legal == ([*map(kif, moves)] if role == mover else ["noop"])
            move = rng.choice(moves)
            ours = ours.play([kif(move) if role == mover else "noop" for role in game.roles])
            theirs = reference.after(theirs, move)
    return compared
