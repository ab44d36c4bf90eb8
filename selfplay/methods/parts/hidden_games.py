"""Self-play in a hidden game: each player draws its moves by the policy that the net gives its view."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engines.circuit.engine import CompiledEngine
from engines.interface import Expansion, States, take_segments
from nets.inference.viewing import as_positions
from selfplay.experience.episodes import Episodes, Positions, Results
from selfplay.experience.returns import lambda_returns
from selfplay.hidden.memories import Memories
from selfplay.methods.base import Job, Order
from selfplay.methods.parts.playing_net import PlayingNet
from selfplay.search.picking import pick_best

GAMES_AT_ONCE = 2048
EXPLORATION = 0.03  # the share of moves that are drawn evenly, so that no move and no view is ever out of sight
OUTCOME_WEIGHT = 0.8  # the lambda of the advantages
LEAST_PROBABILITY = 1e-4  # that is stored for a move that was played, in 16 bits


class HiddenGames:
    def __init__(self, job: Job, rng: np.random.Generator) -> None:
        assert isinstance(job.engine, CompiledEngine)
        self._engine, self._longest, self._rng = job.engine, job.config.longest_game, rng
        self._net = PlayingNet(job, rng, cached=False)
        self._memories: Memories | None = None

    def collect(self, order: Order) -> Episodes:
        self._net.adopt(order.guidance["newest"])
        at_once = min(GAMES_AT_ONCE, self._engine.largest_batch)
        memories = self._memories = self._memories or Memories(self._engine, self._net.recall)
        parts = [self._play(min(at_once, order.quota - done), memories) for done in range(0, order.quota, at_once)]
        return replace(Episodes.concatenate(parts), evaluations=self._net.take_count())

    def _play(self, count: int, memories: Memories) -> Episodes:
        engine, states, games = self._engine, self._engine.initial(count), np.arange(count)
        memories.start(count)
        no_views = _views(memories, engine.players[0], games[:0], engine.expand(states[:1]))
        noted, noted_games, endings, ended = [Positions.of(*no_views, [])], [games[:0]], [], []
        for ply in range(self._longest + 1):
            expansion = engine.expand(states)
            if (over := expansion.over | (ply == self._longest)).any():
                endings.append(Results.of(expansion[over], ply))
                ended.append(games[over])
                games, states, expansion = games[~over], states[~over], expansion[~over]
                memories.keep(~over)
            if not len(games):
                break
            joint = expansion.draw_chance(expansion.forced_moves, self._rng)
            for role in engine.players:
                if len(rows := np.flatnonzero(expansion.choosing[:, role])):
                    joint[rows, role], positions = self._choose(*_views(memories, role, rows, expansion), role)
                    noted.append(positions)
                    noted_games.append(games[rows])
            memories.add(states, joint)
            states = engine.advance(states, joint)
        results = Results.concatenate(endings)[np.concatenate(ended).argsort()]
        return _with_advantages(Episodes(Positions.concatenate(noted), np.concatenate(noted_games), results))

    def _choose(self, views: States, legal: Expansion, role: int) -> tuple[NDArray[np.int32], Positions]:
        policy, values = self._net(views, legal)
        policy = (1 - EXPLORATION) * policy + EXPLORATION / legal.counts[:, role].repeat(legal.counts[:, role])
        starts = np.append(legal.first_items[:, role], len(policy))
        items = pick_best(np.log(policy) + self._rng.gumbel(size=len(policy)), starts)
        played = np.zeros(len(policy), np.float32)
        played[items] = np.maximum(policy[items], LEAST_PROBABILITY)
        return legal.moves[items], Positions.of(views, legal, played, values)


def _views(memories: Memories, role: int, rows: NDArray[np.int64], expansion: Expansion) -> tuple[States, Expansion]:
    roles = expansion.goals.shape[1]
    offsets, items = take_segments(expansion.offsets, rows * roles + role)
    counts, moves = np.zeros((len(rows), roles), np.int64), expansion.moves[items]
    counts[:, role] = np.diff(offsets)
    return as_positions(memories.inputs(role, rows, np.arange(len(rows)).repeat(counts[:, role]), moves), counts, moves)


def _with_advantages(episodes: Episodes) -> Episodes:
    """A move is valued by what follows it for its own player, whose next view may be many plies later."""
    positions, roles = episodes.positions, episodes.positions.counts.shape[1]
    chains = episodes.games * roles + positions.counts.argmax(axis=1)
    finals = (episodes.results.goals / 100).astype(np.float32).repeat(roles, axis=0)
    mixed = lambda_returns(positions.values, chains, np.zeros(len(chains), bool), finals, OUTCOME_WEIGHT)
    advantages = (mixed - positions.values) / np.float32(OUTCOME_WEIGHT)  # without the position's own share
    return episodes.with_targets(values=np.clip(positions.values + advantages, 0, 1), gains=advantages)
