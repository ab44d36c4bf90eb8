"""A game as a PettingZoo environment, in which agents act one after another."""

import operator
from itertools import compress
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from engines.interface import PLY_CAP
from engines.views import RoleView
from gdl.errors import GGPError
from ggp.games import Game, State
from ggp.research.spaces import NO_MOVE, FactBits, actions_of, recall_of

RENDER_MODES = ["ansi", "human"]
IDLE_MOVE = "noop"  # by GDL's custom


class TurnsEnvironment(AECEnv):
    """In each ply the roles that have a choice act in role order, and none sees another's action until all have.

    Observations follow `facts`, and a role's actions follow `moves[role]`. Both are sorted, so that they do not
    depend on how the compiler numbers things. Chance moves by itself. In a hidden game, `facts` names the inputs
    that ggp's own nets get from a view.
    """

    agent_selection: str

    def __init__(self, game: Game, render_mode: str | None = None) -> None:
        super().__init__()
        actions = actions_of(game)
        if render_mode not in (None, *RENDER_MODES):
            raise GGPError(f"The render_mode must be 'ansi', 'human' or None, not {render_mode!r}.")
        self.metadata = {"name": game.name, "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.render_mode = render_mode
        self.possible_agents = list(game.players)

        self._game, self._rng = game, np.random.default_rng()
        self._recall, self._fact_bits = recall_of(game) if game.hidden else None, FactBits(game)
        self.facts = tuple(self._recall.names) if self._recall else self._fact_bits.names
        self.moves = dict(game.moves)
        self._move_ids = {role: ids[ids != NO_MOVE] for role, ids in zip(game.players, actions.ids, strict=True)}

        self.state_space = _bits(self._fact_bits.size)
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
        """The seed is for the moves of chance."""
        self._rng = self._rng if seed is None else np.random.default_rng(seed)
        self._memories = {role: self._recall.start(self._game._seat(role)) for role in self.moves if self._recall}
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._enter(self._game.initial, plies=0)

    @property
    def position(self) -> State:
        if self._game.hidden and self._waiting:
            raise GGPError(f"{self._game.name} hides its state until the game is over. Use observe(agent).")
        return self._position

    def state(self) -> NDArray[np.int8]:
        return self._fact_bits(self.position._batch)[0].astype(np.int8)

    def observe(self, agent: str) -> dict[str, NDArray[np.int8]]:
        """The mask is all zeros for an agent that has no action to give in this ply."""
        legal = self._legal(agent) if agent in self._waiting else ()
        mask = np.isin(self._move_ids[agent], legal).astype(np.int8)
        if not self._recall:
            return {"observation": self.state(), "action_mask": mask}
        numbers = np.array(self._recall.numbers("does", self._position.legal(agent)), np.int64)
        inputs = self._recall.with_legal(self._memories[agent], np.zeros_like(numbers), numbers)
        return {"observation": inputs[0].astype(np.int8), "action_mask": mask}

    def step(self, action: int | None) -> None:
        if not self.agents:
            raise GGPError("The game is over. Call reset() for another.")
        if not self._waiting:
            self._was_dead_step(action)
            return
        self._joint[self._game._seat(self.agent_selection)] = self._move_for(self.agent_selection, action)
        del self._waiting[0]
        if self._waiting:
            self.agent_selection = self._waiting[0]
            return
        self._enter(self._next_position(), self._plies + 1)
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self._game.hidden and self._waiting:
            text = " ".join(compress(self.facts, self.observe(self.agent_selection)["observation"]))
        else:
            text = " ".join(sorted(self.position.facts))
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release, but PettingZoo asks for this beside `render`."""

    def _next_position(self) -> State:
        game, before, joint = self._game, self._position._batch, self._joint[None]
        if recall := self._recall:
            told = game.batched.percepts(before, joint)[0]
            for role, seat in zip(game.players, game.batched.players, strict=True):
                step = RoleView(seat).after(game.batched.move_text(joint[0, seat]), told[seat])
                self._memories[role] = recall.after_view(self._memories[role], step)
        return State(game, game.batched.advance(before, joint))

    def _enter(self, position: State, plies: int) -> None:
        """Plies in which only chance has a choice are played at once."""
        self._position, self._plies = position, plies
        while not (over := bool((expansion := self._position._expansion).over[0])) and self._plies < PLY_CAP:
            self._joint = expansion.draw_chance(expansion.forced_moves, self._rng)[0]
            if expansion.choosing.any() or expansion.chances[0] == 1:
                break
            self._position, self._plies = self._next_position(), self._plies + 1
        self.terminations = dict.fromkeys(self.agents, over)
        self.truncations = dict.fromkeys(self.agents, not over and self._plies >= PLY_CAP)
        if over or self._plies >= PLY_CAP:
            self.rewards = dict(
                zip(self.agents, (expansion.outcomes[0, expansion.players] / 100).tolist(), strict=True)
            )
            self._accumulate_rewards()
            self._waiting: list[str] = []
        else:
            self._waiting = [*compress(self._game.roles, expansion.choosing[0])] or [self._forced_mover()]
        self.agent_selection = (self._waiting or self.agents)[0]

    def _forced_mover(self) -> str:
        """A ply in which nobody has a choice is still a step, of the first role that does something."""
        return min(self.possible_agents, key=lambda role: self._position.legal(role)[0].casefold() == IDLE_MOVE)

    def _legal(self, agent: str) -> NDArray[np.int32]:
        return self._position._expansion.legal(0, self._game._seat(agent))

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
