"""Helpers for scripted games, and a solver for small ones. In drawings X is black, O is white and a dot is empty."""

from functools import cache

import numpy as np

import ggp
from engines.loading import load_engine
from gdl.loading import load_rules

COLOURS = {"X": "black", "O": "white"}

load = cache(ggp.load)


@cache
def engine_for(name, kind):
    return load_engine(load_rules(name), kind)


def play(state, script, verb=None):
    """Play moves separated by commas. With a verb, "1 2" stands for "(verb 1 2)"."""
    for step in script.split(","):
        words = " ".join(step.split())
        state = state.play(words if words == "pass" else f"({verb} {words})" if verb else f"({words})")
    return state


def facts(state, relation):
    """The arguments of one relation's facts, with whole numbers as integers."""
    split = (fact.strip("()").split() for fact in state.facts)
    return {
        tuple(int(word) if word.isdigit() else word for word in words) for name, *words in split if name == relation
    }


def mover(state):
    ((role,),) = facts(state, "control")
    return role


def grid(drawing):
    """The pieces of a drawn board as (x, y, role), with (1, 1) at the bottom left."""
    rows = [line.split() for line in reversed(drawing.strip().splitlines())]
    return {(x, y, COLOURS[mark]) for y, row in enumerate(rows, 1) for x, mark in enumerate(row, 1) if mark != "."}


def first_to_move(engine, states):
    return np.array([f"(control {engine.roles[0]})" in state for state in engine.facts(states)])


def children(engine, states):
    """Every successor in a game of turns between two roles, and the index of its parent."""
    expansion = engine.expand(states)
    steps = [
        (parent, first, second)
        for parent in range(len(states))
        for first in expansion.legal(parent, 0)
        for second in expansion.legal(parent, 1)
    ]
    steps = np.array(steps, np.int32).reshape(-1, 3)
    return engine.advance(states[steps[:, 0]], steps[:, 1:]), steps[:, 0]


def reachable(engine):
    """For each ply, the distinct states that play can reach."""
    states = engine.initial(1)
    while len(states):
        yield states
        states, _ = children(engine, states)
        states = states[np.unique(states.rows, axis=0, return_index=True)[1]]


def solve(engine, worth):
    """The value of the game to the first role, given what terminal states are worth: worth(expansion, ply)."""
    later = {}
    for ply, states in reversed(list(enumerate(reachable(engine)))):
        successors, parents = children(engine, states)
        signs = np.where(first_to_move(engine, states), 1, -1)
        best = np.full(len(states), -np.inf)
        np.maximum.at(best, parents, signs[parents] * [later[row.tobytes()] for row in successors.rows])
        expansion = engine.expand(states)
        values = np.where(expansion.terminal, worth(expansion, ply), signs * best)
        later = {row.tobytes(): value for row, value in zip(states.rows, values, strict=True)}
    return values[0]
