"""`perfect` in a hidden game: it plays an equilibrium, which no opponent can exploit."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from engines.budget import Budget
from engines.interface import Engine
from engines.views import RoleView
from selfplay.hidden.equilibrium import equilibrium
from selfplay.hidden.tree import Figures, GameTree, UnsolvableError
from selfplay.players.perfect import Solution
from selfplay.players.session import Opinion, ViewPlayer

_NO_ONE_EQUILIBRIUM = "In a hidden game, `perfect` needs one player, or two whose goals have a fixed sum. Try `uct`."


class EquilibriumPlayer(ViewPlayer):
    def __init__(self, engine: Engine, rng: np.random.Generator) -> None:
        super().__init__(rng)
        self._engine = engine

    def solution(self) -> Solution:
        return self._solved[0]

    def opinions(self, views: Sequence[RoleView], budget: Budget) -> list[Opinion]:
        """The values are those of the whole game."""
        solution, policies = self._solved
        chosen = (policies[view.key] if len(view.moves) > 1 else np.ones(1) for view in views)
        return [Opinion(policy, np.zeros(len(policy), int), np.divide(solution.goals, 100)) for policy in chosen]

    @cached_property
    def _solved(self) -> tuple[Solution, dict[int, Figures]]:
        """With the policy of each view, by its key."""
        if len(players := self._engine.players) > 2:
            raise UnsolvableError(_NO_ONE_EQUILIBRIUM)
        tree = GameTree(self._engine)
        if len(players) == 2 and np.ptp(tree.goals[:, players].sum(axis=1)):
            raise UnsolvableError(_NO_ONE_EQUILIBRIUM)
        strategies, policies = equilibrium(tree), dict[int, Figures]()
        for player, strategy in zip(tree.players, strategies, strict=True):
            shares = np.split(strategy[1:], np.cumsum([len(view.moves) for view in player.views]))
            policies |= {view.key: own for view, own in zip(player.views, shares, strict=False)}
        return Solution(tree.expected_goals(strategies).round(4).tolist(), None, None, tree.size), policies
