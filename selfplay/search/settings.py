"""Every number that tunes a search, and the rules by which it selects moves. Values run from 0 to 1."""

from dataclasses import astuple, dataclass, fields
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_GUMBEL_SIMULATIONS = 30_000  # an edge counts its `considered_visits` in 16 bits
MOST_NET_SIMULATIONS = 1_000_000
MOST_PLAYOUTS = 10_000_000


class InteriorRule(IntEnum):
    """How a simulation chooses among a node's moves."""

    PUCT = 0
    UCB1 = 1


class RootRule(IntEnum):
    """How the root shares its simulations out, and which move it recommends."""

    MOST_VISITS = 0  # simulations follow the interior rule
    LOWER_BOUND = 1  # likewise, but the move with the best lower confidence bound is recommended
    GUMBEL = 2  # sequential halving


@dataclass(frozen=True)
class SearchSettings:
    simulations: int
    """How many simulations each tree gets."""
    root: RootRule = RootRule.MOST_VISITS
    interior: InteriorRule = InteriorRule.PUCT
    exploration: float = 1.0
    """The weight of U against Q."""
    leaves: int = 1
    """How many leaves each tree queues before they are evaluated together."""
    most_collisions: int = 4
    """A tree stops queueing once this many simulations have reached a leaf that was queued already."""
    fpu_reduction: float = 0.15
    """Under PUCT, an unvisited move's Q is its node's value, less this times the root of the visited moves' prior."""
    virtual_loss: float = 0.25
    """Under UCB1, Q falls by this if all of a move's visits are virtual."""
    virtual_weight: float = 1.0
    """Under PUCT, a virtual visit counts as this much of a lost simulation."""
    lower_bound_width: float = 0.7
    """The lower bound is Q less this over the root of the visits: 1.4 standard errors of a mean of wins and losses."""
    considered: int = 16
    """How many moves a Gumbel root starts with."""
    c_visit: float = 50.0
    """A Gumbel root stretches the range of its moves' Q over (c_visit + most visits) * c_scale logits."""
    c_scale: float = 0.1
    """See `c_visit`."""
    least_q_range: float = 0.02
    """A narrower range of Q counts as this one, so that noise among equal moves is not stretched."""
    dirichlet_alpha: float = 0.3
    """The concentration of the noise in the root's priors."""
    dirichlet_weight: float = 0.0
    """The share of the root's priors that is noise. A Gumbel root has its own, unless several roles choose there."""
    simultaneous_sampling: float = 0.2
    """Where several roles choose, this share of choices is drawn from the prior, or they would fall into step."""
    width: float = 0.0
    """Unless 0, only this many of the policy's best moves are searched or, below 1, those with this share of it."""
    proofs: bool = True
    """Whether proven results are backed up as such, and not only averaged."""
    win_lookahead: int = 0
    """In states with up to this many moves, one that wins at once is tried first, whatever its prior."""

    def as_record(self, chance_role: int) -> NDArray[Any]:
        """For kernels: an array of one record, whose types never vary, so that they are compiled only once."""
        layout = [(field.name, "f8" if field.type is float else "i8") for field in fields(self)]
        return np.array([(*astuple(self), chance_role)], [*layout, ("chance_role", "i8")])
