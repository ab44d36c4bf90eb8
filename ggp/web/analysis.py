"""What the analyst makes of a position: each role's value, and the movers' best moves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from engines.interface import Engine, States
from engines.views import RoleView
from ggp.web.thinking import LazyPlayer
from ggp.web.timeline import Timeline

BEST_MOVES = 5


def analysis_of(timeline: Timeline, analyst: LazyPlayer, budget: Budget) -> dict[str, Any]:
    shown, movers, engine = timeline.shown, timeline.known_movers, analyst.game.batched
    if not engine.hidden:
        return _of_state(shown.state._batch, movers, analyst, budget)
    seats = movers or [engine.players[0] if timeline.viewer is None else timeline.viewer]
    return _of_views([shown.views[seat] for seat in seats], movers, analyst, budget)


def _of_state(state: States, movers: Sequence[int], analyst: LazyPlayer, budget: Budget) -> dict[str, Any]:
    with analyst.thinking(budget) as (session, limit):
        found = session.analyse(state, limit)
    assert found is not None
    spans = {seat: slice(*found.expansion.offsets[seat : seat + 2]) for seat in movers}
    best = [
        _best(analyst.game.batched, seat, found.expansion.moves[span], found.policy[span], found.best[0, seat])
        for seat, span in spans.items()
    ]
    return {"values": found.values[0].tolist(), "best": best}


def _of_views(views: Sequence[RoleView], movers: Sequence[int], analyst: LazyPlayer, budget: Budget) -> dict[str, Any]:
    """The values are those that the first view gives."""
    with analyst.thinking(budget) as (session, limit):
        opinions = [opinion for view in views if (opinion := session.weigh(view, limit))]
    best = [
        _best(analyst.game.batched, view.role, view.moves, opinion.policy)
        for view, opinion in zip(views, opinions, strict=True)
        if view.role in movers
    ]
    return {"values": opinions[0].values.tolist(), "best": best}


def _best(
    engine: Engine, seat: int, moves: NDArray[np.int32], policy: NDArray[np.floating], first: int | None = None
) -> dict[str, Any]:
    """Each with its share of the policy. Visits would not do: a move that is proven to win gets few."""
    shares = dict(zip(moves.tolist(), policy.tolist(), strict=True))
    best = sorted(shares, key=lambda move: (move != first, -shares[move]))[:BEST_MOVES]
    return {"seat": seat, "moves": [(engine.move_text(move), shares[move]) for move in best if shares[move]]}
