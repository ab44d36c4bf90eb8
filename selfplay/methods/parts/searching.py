"""Self-play: many games side by side, each move chosen by a search."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.interface import NO_GOAL, NOBODY, States
from nets.survey import Survey
from selfplay.config.methods import SelfPlaySettings
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes, Positions
from selfplay.experience.luck import luck_of_moves
from selfplay.experience.parallel import ParallelGames
from selfplay.experience.returns import lambda_returns
from selfplay.methods.parts.playing_net import PlayingNet
from selfplay.methods.parts.resigning import Resignation
from selfplay.search.evaluators import Evaluator
from selfplay.search.picking import segment_sums, segment_tops
from selfplay.search.result import SearchResult
from selfplay.search.search import Search
from selfplay.search.settings import RootRule, SearchSettings

FEWEST_GAMES = 8
REPLY_STEP, LEAST_PRIOR = 2.0, 0.01  # logits that the worst move loses; and what lets a forgotten move come back
FIRST_AMONG_EQUALS = 1.5  # the first legal move's head start, so that one convention forms in all states
PATTERN_C_SCALE = 0.3  # a pattern net sees many more positions, which average out the noise of sharper targets


def describe_search(settings: SelfPlaySettings) -> str:
    width = f", width {settings.width:g}" if settings.width else ""
    return (
        f"{settings.search}, {settings.simulations} simulations{width}, {settings.positions:,} positions a generation"
    )


def search_settings(settings: SelfPlaySettings, patterns: bool = False) -> SearchSettings:
    return SearchSettings(
        simulations=settled(settings.simulations),
        root=RootRule.GUMBEL if settings.search == "gumbel" else RootRule.MOST_VISITS,
        exploration=settings.exploration,
        leaves=settled(settings.leaves),
        considered=settled(settings.considered),
        dirichlet_alpha=settled(settings.dirichlet_alpha),
        dirichlet_weight=settings.dirichlet_weight,
        width=settings.width or 0,
        proofs=settings.proofs,
        c_scale=PATTERN_C_SCALE if patterns else SearchSettings.c_scale,
    )


def _quickened(search: SearchSettings) -> SearchSettings:
    return replace(
        search,
        simulations=max(2, search.simulations // 4),
        considered=max(2, search.considered // 4),
        leaves=max(1, search.leaves // 4),
        dirichlet_weight=0.0,
    )


def _towards_best_replies(result: SearchResult) -> NDArray[np.floating]:
    """A step of multiplicative weights. Unlike visits, it lets a slight habit grow into a convention."""
    offsets, values = result.expansion.offsets, result.trees.move_values()
    values = np.where(np.isnan(values), result.values.ravel().repeat(np.diff(offsets)), values)
    shortfalls = segment_tops(values, offsets) - values
    spans = np.maximum(segment_tops(shortfalls, offsets), SearchSettings.least_q_range)
    weights = (result.priors + LEAST_PRIOR) * np.exp(-REPLY_STEP * shortfalls / spans)
    weights[offsets[:-1]] *= FIRST_AMONG_EQUALS
    simultaneous = result.simultaneous.repeat(result.expansion.counts.sum(axis=1))
    return np.where(simultaneous, weights / segment_sums(weights, offsets), result.policy)


class Ramp(NamedTuple):
    """Long games that all began at once would teach nothing for whole generations, and then all end at once. So a
    worker begins with a few, and doubles their number in the course of each game."""

    first: int
    last: int
    length: float  # of a game, in plies

    @staticmethod
    def fitting(settings: SelfPlaySettings, workers: int, survey: Survey) -> "Ramp":
        """The first games take a quarter of a generation."""
        last = settled(settings.parallel_games)
        affordable = settled(settings.positions) / (4 * workers * survey.decisions)
        return Ramp(min(last, max(FEWEST_GAMES, int(affordable))), last, survey.length)

    def games(self, plies: int) -> int:
        return min(self.last, int(self.first * 2 ** min(plies / self.length, self.last.bit_length())))


class SearchedGames:
    def __init__(
        self,
        parallel: ParallelGames,
        evaluator: Evaluator,
        search: SearchSettings,
        settings: SelfPlaySettings,
        rng: np.random.Generator,
        ramp: Ramp | None = None,
        conventions: bool = False,
    ) -> None:
        """With `conventions`, roles that move at once search by their priors alone, and learn by the moves' values."""
        self.parallel, self._conventions = parallel, conventions
        search = replace(search, simultaneous_sampling=1.0) if conventions else search
        self._ramp, self._plies = ramp, 0
        self._evaluator, self._settings, self._rng = evaluator, settings, rng
        self._full = self._search = Search(parallel.engine, evaluator, search, rng)
        self._quick = Search(parallel.engine, evaluator, _quickened(search), rng)
        resigning = settings.resign and len(parallel.engine.roles) == len(parallel.engine.players) == 2
        self._resignation = Resignation(settings.resign, rng) if resigning else None
        self._owed = 0  # positions; a ply in every slot may overshoot one quota, and counts towards the next

    def play(self, positions: int) -> Episodes:
        self._owed += positions
        while self._owed > 0:
            self._play_ply()
        episodes, (moves, strayed) = self.parallel.finished()
        noted, results, weight = episodes.positions, episodes.results, settled(self._settings.outcome_weight)
        engine, finals, luck = self.parallel.engine, (results.goals / 100).astype(np.float32), None
        if engine.chance and isinstance(self._evaluator, PlayingNet) and not self._settings.quick_share:
            luck = luck_of_moves(engine, self._evaluator.net_values, episodes, moves, self._rng)
        values = lambda_returns(noted.values, episodes.games, strayed, finals, weight, luck).clip(0, 1)
        if engine.chance:  # its value is of no use, and a constant costs the net least
            values[:, engine.chance_role] = 0
        leads = lambda_returns(noted.leads, episodes.games, np.zeros_like(strayed), results.leads, weight)
        return episodes.with_targets(values=values, gains=leads - noted.leads)

    def _play_ply(self) -> None:
        parallel = self.parallel
        states, expansion = parallel.states, parallel.expansion
        # An opponent's turns are searched and learned too: a net that only ever saw a losing side's turns would take
        # the mover to be lost, and its search would make nonsense of that.
        choosing = expansion.chooser != NOBODY
        result = self._search.run(states, expansion, wanted=choosing)
        moves, strayed = self._choose(result)
        if self._search is self._full:
            values = self._outcomes(result, states)
            policy = _towards_best_replies(result) if self._conventions else result.policy
            kept, searched = np.flatnonzero(choosing), Positions.of(states, expansion, policy, values)
            parallel.note(kept, searched.take(kept), strayed[kept])
            self._owed -= max(1, len(kept))
        ended = self._play_or_resign(moves, result.values, choosing)
        quick = self._settings.quick_share and self._rng.random() < self._settings.quick_share
        following = self._quick if quick else self._full
        self._plies += 1
        if self._ramp and (added := self._ramp.games(self._plies) - len(ended)):
            parallel.add(added)
        elif following is self._search:
            following.reuse(moves, ~ended)
        self._search = following

    def _outcomes(self, result: SearchResult, states: States) -> NDArray[np.float32]:
        """Values for targets. With the score's utility in them, that would be mixed in again at every later search."""
        if isinstance(self._evaluator, PlayingNet) and self._evaluator.valuation.score_utility:
            return self._evaluator.outcomes(states, result.expansion)
        return result.values

    def _play_or_resign(
        self, moves: NDArray[np.int32], values: NDArray[np.float32], searched: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        if self._resignation is None:
            return self.parallel.play(moves)
        losers = self._resignation.losers(values, searched)[:, None]
        ended = self.parallel.play(
            moves, np.where(losers == NOBODY, NO_GOAL, 100 * (losers != [0, 1])).astype(np.int32)
        )
        if ended.any():
            endings = self.parallel.last_endings
            self._resignation.note_endings(endings.slots, endings.results.goals, losers[endings.slots, 0] != NOBODY)
        return ended

    def _choose(self, result: SearchResult) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        """The joint moves, and which of them were put at random in place of the search's."""
        early = self.parallel.plies < settled(self._settings.temperature_plies)
        moves = result.draw(np.where(result.simultaneous, 1.0, early * self._settings.temperature), self._rng)
        at_random = self._rng.random((len(moves), 1)) < settled(self._settings.random_moves)
        played = np.where(at_random, result.expansion.random_moves(self._rng), moves)
        return played, np.asarray((played != moves)[:, result.expansion.players].any(axis=1))
