"""The search around an `AdaptiveEvaluator`."""

from typing import cast

import numpy as np

from engines.circuit.lanes import WIDE
from nets.survey import Survey
from selfplay.adaptive.evaluator import AdaptiveEvaluator
from selfplay.search.roots import update_root_scores
from selfplay.search.search import Search
from selfplay.search.settings import MOST_PLAYOUTS, RootRule, SearchSettings

LEAST_SPREAD = 0.25  # as random play may never meet the results that good play does
FEWEST_RESULTS = 8


def adaptive_settings(survey: Survey) -> SearchSettings:
    """They are for wins and losses, and shrink in a game whose goals lie closer together."""
    goals = survey.final_goals
    spread = max(LEAST_SPREAD, float(goals.std(axis=0).max()) / 50) if len(goals) >= FEWEST_RESULTS else 1.0
    return SearchSettings(
        MOST_PLAYOUTS,
        RootRule.LOWER_BOUND,
        exploration=0.55 * spread,
        leaves=WIDE // 2,
        most_collisions=WIDE // 4,
        fpu_reduction=-0.2 * spread,  # a playout is far noisier than a net's value, so an untried move is favoured
        virtual_weight=0.5 * spread,
        lower_bound_width=0.7 * spread,
    )


class AdaptiveSearch(Search):
    """The root's priors follow what the evaluator has learned so far. Other nodes keep those that they began with."""

    def _step(self) -> bool:
        forest = self._forest
        for spans in forest.spans[forest.roots].astype(np.int64):
            edges = forest.edges[spans[0] : spans[-1]]
            edges["prior"] = cast(AdaptiveEvaluator, self._evaluator).priors(spans - spans[0], edges["move"].copy())
        update_root_scores(forest)
        return super()._step()
