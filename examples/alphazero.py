"""An AlphaZero loop on the batched search, for any game without secrets: python alphazero.py GAME GENERATIONS"""

import sys
from collections import deque

import torch
from torch import Tensor, nn

import ggp

GAMES, PLIES, SIMULATIONS, WIDTH = 128, 32, 16, 256
BATCH, STEPS, WINDOW, LAMBDA = 256, 48, 6, 0.8


class Net(nn.Module):
    def __init__(self, features: int, players: int, moves: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(features, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.logits, self.values = nn.Linear(WIDTH, players * moves), nn.Linear(WIDTH, players)

    def forward(self, observation, mask) -> tuple[Tensor, Tensor]:
        """This is also the search's `evaluate`, which is given numpy arrays."""
        hidden, mask = self.body(torch.as_tensor(observation).float()), torch.as_tensor(mask)
        return self.logits(hidden).view(mask.shape).masked_fill(~mask, -1e4), self.values(hidden).sigmoid()


@torch.no_grad()
def self_play(env, step, net: Net) -> tuple[list[Tensor], object]:
    """Observations, masks, policies and value targets; and the step at which play will go on."""
    plies, samples = [], []
    for _ in range(PLIES):
        found = ggp.search(env.game, env.states, net, SIMULATIONS, root="gumbel", seed=int(torch.randint(2**62, ())))
        plies.append((step, found, step := env.step(found.actions)))
    target = plies[-1][1].values.copy()
    for before, found, after in reversed(plies):  # mixes the search's values with what followed them
        target[after.done] = after.reward[after.done]
        target = LAMBDA * target + (1 - LAMBDA) * found.values
        samples.append([torch.tensor(array) for array in (before.observation, before.mask, found.policy, target)])
    return [torch.cat(column) for column in zip(*samples, strict=True)], step


def train(game: ggp.Game, generations: int) -> Net:
    env, window = ggp.vector_env(game, GAMES, seed=0), deque(maxlen=WINDOW)
    step = env.reset()
    net = Net(len(env.features), *step.mask.shape[1:])
    optimiser = torch.optim.AdamW(net.parameters(), lr=2e-3)
    for generation in range(1, generations + 1):
        samples, step = self_play(env, step, net)
        window.append(samples)
        observations, masks, policies, targets = (torch.cat(column) for column in zip(*window, strict=True))
        for batch in torch.randint(len(masks), (STEPS, BATCH)):
            logits, values = net(observations[batch], masks[batch])
            loss = -(policies[batch] * logits.log_softmax(-1)).sum() / BATCH
            loss += nn.functional.binary_cross_entropy(values, targets[batch].clamp(0, 1))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        print(f"gen{generation}: loss {loss.item():.3f}")
    return net


class Player:
    def __init__(self, net: Net, sims: int = SIMULATIONS) -> None:
        self.net, self.sims = net, sims

    def choose(self, state: ggp.State, role: str) -> str:
        (actions,) = ggp.search(state.game, [state], self.net, self.sims).actions
        return state.game.moves[role][actions[state.game.players.index(role)]]


if __name__ == "__main__":
    game = ggp.load(sys.argv[1] if len(sys.argv) > 1 else "reversi:size=6")
    player = Player(train(game, generations=int(sys.argv[2]) if len(sys.argv) > 2 else 20))
    report = ggp.match(player, *["random"] * (len(game.players) - 1), game=game, games=40)
    print(f"Against random, it has a mean goal of {report.goals[0]:.0f} out of 100.")
