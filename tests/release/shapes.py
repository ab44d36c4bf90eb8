"""The fields that were released, and a check that lets later releases add others. Add to these; never remove."""

import operator
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from types import UnionType


class Fields(dict):
    """Keys in JSON, and attributes in the API."""


@dataclass
class Each:
    """A list that is not empty, and whose items all have this shape."""

    shape: object


def assert_fits(found, shape, read=operator.getitem):
    """A shape is a type, a value, or a dict, list or `Each` of shapes. `read` takes one of `Fields` from `found`."""
    if isinstance(shape, dict):
        for name, part in shape.items():
            assert_fits(read(found, name) if isinstance(shape, Fields) else found[name], part, read)
    elif isinstance(shape, Each):
        assert len(found) > 0
        assert_fits(found, [shape.shape] * len(found), read)
    elif isinstance(shape, list):
        assert isinstance(found, list | tuple)
        for item, part in zip(found, shape, strict=True):
            assert_fits(item, part, read)
    elif isinstance(shape, type | UnionType):
        assert isinstance(found, shape)
    else:
        assert found == shape


RULES = Path(__file__).with_name("pairs.gdl")
ROLES = ["cross", "nought"]


def by_role(shape):
    return dict.fromkeys(ROLES, shape)


MATCH = Fields(
    game="pairs",
    run=str | None,
    players=[str, str],
    games=int,
    opening_plies=int,
    wins=[int, int],
    goals=[Real, Real],
    draws=int,
    undecided=0,
    faults=dict,
    distinct_games=int,
    by_role=by_role({"games": [int, int], "wins": [int, int], "goals": [Real, Real]}),
    score=Real,
    interval=[Real, Real],
    elo=Real,
)

RATING = Fields(player=str, elo=Real, low=Real, high=Real, games=int)
RATINGS = Fields(game="pairs", runs=Each(str), ratings=Each(RATING))

STANDING = Fields(opponent=str, score=Real, goal=Real, opponent_goal=Real)
GENERATION = Fields(
    generation=1,
    seconds=Real,
    games=int,
    positions=int,
    evaluations=int,
    evaluations_per_second=Real,
    length=Real,
    wins=by_role(int),
    draws=int,
    undecided=0,
    losses={"policy": Real, "value": Real, "score": Real, "ownership": Real},
    held_out_losses={"policy": Real, "value": Real},
    against_previous=STANDING,
    against_opponent=STANDING,
    against_best=STANDING,
    best=int,
    log=Each(Fields(games=int, reward=Real, score_lead=Real, win_rate=Real)),
    remarks=list,
)
