"""`ggp.vector_env`"""

from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from engines.circuit.engine import CompiledEngine
from engines.interface import NOBODY, PLY_CAP, States, with_defaults
from gdl.errors import GGPError
from ggp.games import Game, generator, require_range
from ggp.research.arguments import as_array, as_game
from ggp.research.spaces import actions_of, observer_of, recall_of, require_observation
from ggp.resolving import GameLike
from nets.encoding.leads import score_leads
from nets.inference.memory import keep_freed_memory
from selfplay.hidden.memories import ALL, Memories, Rows

MOST_ENTRIES = 2**29  # of the arrays of one step


def vector_env(game: GameLike, n: int, observation: str = "facts", seed: int | None = None) -> "VectorEnv":
    """`n` games that are stepped together. `observation` is "facts" or "planes", and the seed is for chance."""
    keep_freed_memory()
    return VectorEnv(as_game(game, "ggp.vector_env"), n, observation, seed)


class Step(NamedTuple):
    """Where a game is `done`, the reward is that game's, and the observation and the mask are the next game's."""

    observation: NDArray[Any]  # [n, features] or [n, features, *board]; in a hidden game, [n, players, features]
    mask: NDArray[np.bool_]  # [n, players, moves]: the legal actions
    reward: NDArray[np.float32]  # [n, players]: the goal, from 0 to 1, where the game is done; else 0
    done: NDArray[np.bool_]  # [n]


class VectorEnv:
    """Made by `ggp.vector_env`. A step is a ply, together with those after it in which only chance has a choice."""

    def __init__(self, game: Game, n: int, observation: str, seed: int | None) -> None:
        require_observation(observation, "ggp.vector_env")
        self._actions, self._engine = actions_of(game), cast(CompiledEngine, game.batched)
        self.game, self.moves = game, game.moves
        self._memories: Memories | None = None
        if game.hidden:
            self._memories = Memories(self._engine, recall := recall_of(game))
            self.features, size = tuple(recall.names), len(recall.names) * len(game.players)
            self._memory_type = bool if observation == "facts" else np.float32
        else:
            self._observer = observer_of(game, observation)
            self.features, size = self._observer.names, self._observer.size
        require_range("ggp.vector_env: The number of games", n, 1, MOST_ENTRIES // (size + self._actions.ids.size))
        if (start := game.initial._expansion).over[0]:
            raise GGPError(f"ggp.vector_env: {game.name} is over before it begins. `ggp check` says why.")
        self._rng, self._players, shape = generator(seed), self._engine.players, (n, len(game.roles))
        self._states, self._plies = self._engine.initial(n), np.zeros(n, np.int32)
        # What the rules say of each state. Chance's next move is drawn already, and waits in `_joint`.
        self._mask, self._joint = np.zeros((n, *self._actions.shape), bool), np.zeros(shape, np.int32)
        self._leads, self._goals = np.zeros(shape, np.float32), np.zeros(shape, np.int32)
        self._over, self._only_chance = np.zeros(n, bool), np.zeros(n, bool)
        self._at_start = self._actions.mask(start), score_leads(start)
        self.reset(seed)

    def __repr__(self) -> str:
        return f"<VectorEnv of {len(self._states):,} games of {self.game.name}>"

    @property
    def states(self) -> States:
        """Those that the last step's observations are of."""
        if self.game.hidden:
            raise GGPError(f"env.states: {self.game.name} hides its state. Use the observations.")
        return self._states[np.arange(len(self._states))]

    def reset(self, seed: int | None = None) -> Step:
        """Begin every game anew. Without a seed, chance goes on with the draws that it has."""
        self._rng = self._rng if seed is None else generator(seed)
        if self._memories:
            self._memories.start(len(self._states))
        self._begin(np.arange(n := len(self._states)))
        return self._step(np.zeros((n, len(self._players)), np.float32), np.zeros(n, bool))

    def step(self, actions: Any) -> Step:
        """Play an action [n, players] for every player, whether or not it has a choice. Finished games restart."""
        self._joint[:, self._players] = self._moves_of(actions)
        self._play(ALL)
        while len(rows := np.flatnonzero(self._only_chance)):
            self._play(rows)
        done, reward = self._over.copy(), np.zeros((len(self._over), len(self._players)), np.float32)
        if len(rows := np.flatnonzero(done)):
            reward[rows] = with_defaults(self._goals[rows], self._engine.chance_role)[:, self._players] / 100
            self._begin(rows)
        return self._step(reward, done)

    def _moves_of(self, given: Any) -> NDArray[np.int32]:
        n, players, width = self._mask.shape
        actions = as_array(given, (n, players), "env.step needs actions", "games, players")
        if actions.dtype.kind == "f":
            found = "NaN" if np.isnan(actions).any() else f"of type {actions.dtype}"
            raise GGPError(f"env.step needs actions of shape {actions.shape} that are whole numbers, not {found}.")
        inside = actions.astype(np.int64).clip(0, width - 1)
        legal = self._mask.take(np.arange(0, self._mask.size, width).reshape(n, players) + inside) & (inside == actions)
        if not legal.all():
            row, player = np.argwhere(~legal)[0].tolist()
            role, action = self.game.players[player], int(actions[row, player])
            move = f", {self.moves[role][action]}," if 0 <= action < len(self.moves[role]) else ""
            raise GGPError(
                f"env.step: action {action}{move} is not legal for {role} in game {row}, so nothing was played. "
                f"Each of the actions {actions.shape} must be one that the last step's mask {self._mask.shape} allows."
            )
        return self._actions.ids.take(inside + np.arange(0, players * width, width))

    def _begin(self, rows: NDArray[np.int64]) -> None:
        self._states[rows], self._plies[rows] = self.game.initial._batch, 0
        if self._memories:
            self._memories.restart(rows)
        if not self.game.chance:  # nothing to draw, so every start is alike
            self._mask[rows], self._leads[rows] = self._at_start
            return
        self._expand(rows)
        while len(rows := rows[self._only_chance[rows]]):
            # A game that chance alone would end waits for a step, as only a step can report its reward.
            ending = self._engine.expand(self._engine.advance(self._states[rows], self._joint[rows])).over
            self._play(rows := rows[~ending & (self._plies[rows] + 1 < PLY_CAP)])

    def _play(self, rows: Rows) -> None:
        states, joint = self._states[rows], self._joint[rows]
        if self._memories:
            self._memories.add(states, joint, rows)
        self._states[rows] = self._engine.advance(states, joint)
        self._plies[rows] += 1
        self._expand(rows)

    def _expand(self, rows: Rows) -> None:
        expansion = self._engine.expand(self._states[rows])
        over = self._over[rows] = expansion.over | (self._plies[rows] >= PLY_CAP)
        if rows is ALL:  # spares the largest copy
            self._mask = self._actions.mask(expansion)
        else:
            self._mask[rows] = self._actions.mask(expansion)
        self._leads[rows], self._goals[rows] = score_leads(expansion), expansion.goals
        if self.game.chance:
            self._only_chance[rows] = ~over & (expansion.chooser == NOBODY) & (expansion.chances > 1)
            going = expansion[~over]
            self._joint[np.arange(len(self._joint))[rows][~over]] = going.draw_chance(going.forced_moves, self._rng)

    def _step(self, reward: NDArray[np.float32], done: NDArray[np.bool_]) -> Step:
        if not self._memories:
            return Step(self._observer(self._states, self._leads), self._mask.copy(), reward, done)
        views = []
        for player, role in enumerate(self._players):
            owners, actions = self._mask[:, player].nonzero()
            views.append(self._memories.inputs(role, ALL, owners, self._actions.ids[player, actions]))
        return Step(np.stack(views, axis=1, dtype=self._memory_type), self._mask.copy(), reward, done)
