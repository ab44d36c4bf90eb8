"""Playing the compiled engine against Prolog, which reads the rules as they are written."""

import time

import numpy as np

from engines.interface import PLY_CAP, Engine, States
from ggp.authoring.playtest import Fault

GAMES = 10
SECONDS = 3.0


def compare_engines(engines: tuple[Engine, Engine], rng: np.random.Generator) -> tuple[int, Fault | None]:
    """How many states were compared, and the first disagreement."""
    deadline, compared = time.monotonic() + SECONDS, 0
    for _ in range(GAMES):
        states, path = [engine.initial(1) for engine in engines], list[list[str]]()
        while len(path) <= PLY_CAP and (time.monotonic() < deadline or compared < 2):
            (ours, our_ids), (theirs, their_ids) = map(_observe, engines, states)
            compared += 1
            if differing := [aspect for aspect in ours if ours[aspect] != theirs[aspect]]:
                return compared, _disagreement(differing[0], path)
            if not all(our_ids):
                break
            path.append([sorted(ids)[rng.integers(len(ids))] for ids in our_ids])
            joints = (
                [by_text[move] for by_text, move in zip(ids, path[-1], strict=True)] for ids in (our_ids, their_ids)
            )
            steps = [(e, s, np.array([j], np.int32)) for e, s, j in zip(engines, states, joints, strict=True)]
            if len({tuple(engine.percepts(state, joint)[0]) for engine, state, joint in steps}) > 1:
                return compared, _disagreement("the percepts", path)
            states = [engine.advance(state, joint) for engine, state, joint in steps]
    return compared, None


def _disagreement(aspect: str, path: list[list[str]]) -> Fault:
    message = f"The two engines disagree about {aspect}. This is a fault in ggp: please report it."
    return Fault("error", "role", message, path)


def _observe(engine: Engine, state: States) -> tuple[dict[str, object], list[dict[str, int]]]:
    """What an engine says about a state, free of its numbering; and each role's move ids by their text."""
    expansion = engine.expand(state)
    ids = [{engine.move_text(move): move for move in expansion.legal(0, role)} for role in range(len(engine.roles))]
    aspects = {
        "the facts": engine.facts(state),
        "whether the game is over": expansion.terminal.tolist(),
        "the legal moves": [set(moves) for moves in ids],
        "the goals": expansion.goals.tolist(),
        "the score": None if expansion.score is None else expansion.score.tolist(),
    }
    return aspects, ids
