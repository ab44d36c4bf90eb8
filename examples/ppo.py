"""PPO by self-play on the vector environment, for any game: python ppo.py breakthrough:size=6 SECONDS"""

import sys
import time

import numpy as np
import torch
from torch import nn

import ggp

GAMES, PLIES, BATCH, WIDTH = 256, 32, 1024, 128
CLIP, ENTROPY, LAMBDA = 0.2, 0.01, 0.9


class Agent(nn.Module):
    def __init__(self, features: int, players: int, moves: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(features, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.heads = nn.ModuleList(nn.Linear(WIDTH, moves + 1) for _ in range(players))

    def forward(self, observation: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Each player's log policy and value. In a hidden game, each player has an observation of its own."""
        hidden = self.body(observation.float()).view(len(mask), -1, WIDTH).expand(-1, len(self.heads), -1)
        outputs = torch.stack([head(hidden[:, player]) for player, head in enumerate(self.heads)], dim=1)
        return outputs[..., 1:].masked_fill(~mask, -1e4).log_softmax(-1), outputs[..., 0].sigmoid()


@torch.no_grad()
def act(agent: Agent, step) -> tuple[torch.Tensor, ...]:
    observation, mask = torch.from_numpy(step.observation), torch.from_numpy(step.mask)
    log_policy, values = agent(observation, mask)
    actions = (log_policy - torch.rand(mask.shape).clamp(min=1e-9).log().neg().log()).argmax(-1, keepdim=True)
    return observation, mask, actions, log_policy.gather(-1, actions)[..., 0], values


def train(game: ggp.Game, seconds: float, most_rounds: int = 10**9) -> Agent:
    env = ggp.vector_env(game, GAMES, seed=0)
    step, end = env.reset(), time.monotonic() + seconds
    agent = Agent(len(env.features), *step.mask.shape[1:])
    optimiser = torch.optim.Adam(agent.parameters(), lr=2e-3)
    while time.monotonic() < end and (most_rounds := most_rounds - 1) >= 0:
        rollout = [(choice := act(agent, step), step := env.step(choice[2][..., 0])) for _ in range(PLIES)]
        returns, target = [], act(agent, step)[-1]
        for (*_, values), after in reversed(rollout):  # TD(lambda), with the goal where a game ended
            returns.insert(0, torch.where(torch.from_numpy(after.done)[:, None], torch.tensor(after.reward), target))
            target = LAMBDA * returns[0] + (1 - LAMBDA) * values
        columns = [torch.cat(column) for column in (*zip(*(choice for choice, _ in rollout), strict=True), returns)]
        for batch in torch.randperm(GAMES * PLIES).split(BATCH):
            observation, mask, actions, old_log_chance, old_values, targets = (column[batch] for column in columns)
            log_policy, values = agent(observation, mask)
            ratio = (log_policy.gather(-1, actions)[..., 0] - old_log_chance).exp()
            advantage = (targets - old_values) / ((targets - old_values).std() + 1e-6)
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
            entropy = -(log_policy.exp() * log_policy).sum(-1).mean()
            optimiser.zero_grad()
            (nn.functional.binary_cross_entropy(values, targets.clamp(0, 1)) - gain - ENTROPY * entropy).backward()
            optimiser.step()
    return agent


def goal_against_random(game: ggp.Game, agent: Agent, games: int = 1000) -> float:
    """The agent's mean goal, from 0 to 1, with the games shared among the seats."""
    env, rng, goals = ggp.vector_env(game, games, seed=1), np.random.default_rng(1), np.full(games, np.nan)
    step, seats = env.reset(), np.arange(games)[:, None] % len(game.players) == np.arange(len(game.players))
    while np.isnan(goals).any():
        at_random = (step.mask + rng.random(step.mask.shape)).argmax(-1)
        step = env.step(np.where(seats, act(agent, step)[2][..., 0], at_random))
        goals = np.where(np.isnan(goals) & step.done, step.reward[seats], goals)
    return float(goals.mean())


if __name__ == "__main__":
    game = ggp.load(sys.argv[1] if len(sys.argv) > 1 else "breakthrough:size=6")
    agent = train(game, seconds=float(sys.argv[2]) if len(sys.argv) > 2 else 45)
    print(f"Against random, PPO has a mean goal of {100 * goal_against_random(game, agent):.0f} out of 100.")
