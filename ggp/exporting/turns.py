"""A game as a PettingZoo environment, in which agents act one after another."""

import operator
from itertools import compress
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from engines.interface import PLY_CAP
from engines.vocabulary import unpack
from gdl.errors import GGPError
from ggp.games import Game, State

RENDER_MODES = ["ansi", "human"]
IDLE_MOVE = "noop"  # by GDL's custom


class TurnsEnvironment(AECEnv):
    """In each ply the roles that have a choice act in role order, and none sees another's action until all have.

    Observations follow `facts`, and a role's actions follow `moves[role]`. Both are sorted, so that they do not
    depend on how the compiler numbers things.
    """

    agent_selection: str
    position: State

    def __init__(self, game: Game, render_mode: str | None = None) -> None:
        super().__init__()
        if game.engine != "compiled":
            raise GGPError(f"An environment needs a finite list of moves, and {game.name} is not compiled here.")
        if render_mode not in (None, *RENDER_MODES):
            raise GGPError(f"The render_mode must be 'ansi', 'human' or None, not {render_mode!r}.")
        self.metadata = {"name": game.name, "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.render_mode = render_mode
        self.possible_agents = list(game.roles)

        vocabulary = game.batched.vocabulary
        self._start = game.initial
        self._fact_order = np.argsort(vocabulary.facts)
        self.facts = tuple(sorted(vocabulary.facts))
        by_text = np.argsort(vocabulary.moves)
        self._move_ids = {
            role: by_text[np.take(vocabulary.move_roles, by_text) == seat] for seat, role in enumerate(game.roles)
        }
        self.moves = {role: tuple(vocabulary.moves[move] for move in ids) for role, ids in self._move_ids.items()}
        if idle := [role for role, moves in self.moves.items() if not moves]:
            raise GGPError(f"The rules of {game.name} never give {idle[0]} a legal move.")

        self.state_space = _bits(len(self.facts))
        self.action_spaces = {role: spaces.Discrete(len(moves)) for role, moves in self.moves.items()}
        self.observation_spaces = {
            role: spaces.Dict({"observation": _bits(len(self.facts)), "action_mask": _bits(len(moves))})
            for role, moves in self.moves.items()
        }
        self.reset()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """The rules leave nothing to chance, so the seed has no effect."""
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._enter(self._start, plies=0)

    def state(self) -> NDArray[np.int8]:
        return unpack(self.position._batch.rows, len(self.facts))[0, self._fact_order].astype(np.int8)

    def observe(self, agent: str) -> dict[str, NDArray[np.int8]]:
        """The mask is all zeros for an agent that has no action to give in this ply."""
        legal = self._legal(agent) if agent in self._waiting else ()
        return {"observation": self.state(), "action_mask": np.isin(self._move_ids[agent], legal).astype(np.int8)}

    def step(self, action: int | None) -> None:
        if not self.agents:
            raise GGPError("The game is over. Call reset() for another.")
        if not self._waiting:
            self._was_dead_step(action)
            return
        self._joint[self.possible_agents.index(self.agent_selection)] = self._move_for(self.agent_selection, action)
        del self._waiting[0]
        if self._waiting:
            self.agent_selection = self._waiting[0]
            return
        game = self.position.game
        self._enter(State(game, game.batched.advance(self.position._batch, self._joint[None])), self._plies + 1)
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        text = " ".join(sorted(self.position.facts))
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release, but PettingZoo asks for this beside `render`."""

    def _enter(self, position: State, plies: int) -> None:
        self.position, self._plies = position, plies
        expansion = position._expansion
        over = bool(expansion.over[0])
        self.terminations = dict.fromkeys(self.agents, over)
        self.truncations = dict.fromkeys(self.agents, not over and plies >= PLY_CAP)
        if over or plies >= PLY_CAP:
            self.rewards = dict(zip(self.agents, (expansion.outcomes[0] / 100).tolist(), strict=True))
            self._accumulate_rewards()
            self._waiting: list[str] = []
        else:
            self._joint = expansion.forced_moves[0]
            self._waiting = [*compress(self.agents, expansion.choosing[0])] or [self._forced_mover()]
        self.agent_selection = (self._waiting or self.agents)[0]

    def _forced_mover(self) -> str:
        """A ply in which nobody has a choice is still a step, of the first role that does something."""
        return min(self.possible_agents, key=lambda role: self.position.legal(role)[0].casefold() == IDLE_MOVE)

    def _legal(self, agent: str) -> NDArray[np.int32]:
        return self.position._expansion.legal(0, self.possible_agents.index(agent))

    def _move_for(self, agent: str, action: Any) -> int:
        moves = self.moves[agent]
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < len(moves):
            raise GGPError(f"An action of {agent} is a whole number from 0 to {len(moves) - 1}, not {action!r}.")
        if (move := int(self._move_ids[agent][number])) not in self._legal(agent):
            raise GGPError(f"Action {number}, {moves[number]}, is not legal for {agent} here. See the action_mask.")
        return move


def _bits(length: int) -> spaces.Box:
    return spaces.Box(0, 1, (length,), np.int8)
