"""The graph over an open game: what `ggp analyse` finds, worked out one position at a time."""

from itertools import takewhile
from typing import Any

from engines.budget import Budget
from ggp.resolving import resolve_player
from ggp.web.game_view import ShownPosition
from ggp.web.thinking import LazyPlayer
from ggp.web.timeline import Timeline
from selfplay.arena.review import Assessment, assess, review_of


def assessment_of(position: ShownPosition, analyst: LazyPlayer, budget: Budget) -> Assessment:
    if analyst.game.hidden and analyst.recipe.checkpoint:  # a net does not value each move there
        analyst = LazyPlayer(resolve_player("uct", None), analyst.game, analyst.device)
    with analyst.thinking(budget) as (session, limit):
        return assess(session, analyst.game.batched, position.state._batch, position.views, limit)


class Graph:
    def __init__(self) -> None:
        self.error: str | None = None
        self._assessed: list[tuple[ShownPosition, Assessment]] = []

    def due(self, timeline: Timeline) -> ShownPosition | None:
        """The position to assess next. In a secret game there is none, as the graph would give secrets away."""
        done = len(self._assessments(timeline))
        return None if timeline.secret or self.error or done == len(timeline.positions) else timeline.positions[done]

    def add(self, timeline: Timeline, position: ShownPosition, assessment: Assessment) -> None:
        if position is self.due(timeline):
            self._assessed[len(self._assessments(timeline)) :] = [(position, assessment)]

    def described(self, timeline: Timeline) -> dict[str, Any] | None:
        if timeline.secret:
            return None
        joints = [position.joint for position in timeline.positions[1:]]
        review = review_of(self._assessments(timeline), joints, timeline.game_view.game.batched)
        return {"values": review["values"], "mistakes": review["mistakes"], "error": self.error}

    def _assessments(self, timeline: Timeline) -> list[Assessment]:
        """As far as the game is still the one that was assessed."""
        pairs = zip(self._assessed, timeline.positions, strict=False)
        return [assessment for (_, assessment), _ in takewhile(lambda pair: pair[0][0] is pair[1], pairs)]
