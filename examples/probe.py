"""Linear probes: what can be read from a net's last hidden layer? After `ggp train reversi`:

python probe.py runs/reversi

Each probe is fitted to most of the run's games, and tested on the others. The untrained net, gen0, shows how much a
random layer would give.
"""

import sys

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Subset

import ggp

MOST_POSITIONS = 20_000
RIDGE = 100


def concepts(data, rows: np.ndarray) -> dict[str, np.ndarray]:
    """A label for each of these positions. No symmetry changes them, so the net may see each through any."""
    counts, games = data.game.batched.expand(data.states[rows]).counts, data.game_numbers
    return {
        "the mover's final goal": data.goals[games[rows], counts.argmax(axis=1)],
        "the choices left in the game": np.array([np.sum(games[row:] == games[row]) for row in rows]),
        "the number of legal moves": counts.max(axis=1),
    }


@torch.no_grad()
def features_of(net, positions: Subset) -> Tensor:
    features = []
    with net.module.features.register_forward_hook(lambda layer, inputs, output: features.append(output)):
        for batch in DataLoader(positions, batch_size=256):
            net.module(batch.inputs)
    return torch.cat(features).double()


def explained_variance(features: Tensor, labels: Tensor, tested: Tensor) -> float:
    """By ridge regression, which has a closed form."""
    x = (features - features[~tested].mean(0)) / (features[~tested].std(0) + 1e-3)
    y = labels - labels[~tested].mean()
    weights = torch.linalg.solve(x[~tested].T @ x[~tested] + RIDGE * torch.eye(x.shape[1]), x[~tested].T @ y[~tested])
    return 1 - float((x @ weights - y)[tested].square().sum() / y[tested].square().sum())


def probe(run: str) -> dict[str, dict[str, float]]:
    data = ggp.dataset(run)
    rows = torch.randperm(len(data))[:MOST_POSITIONS].numpy()
    tested = torch.tensor(data.game_numbers[rows] % 5 == 0)  # whole games, as a game's positions are much alike
    features = {name: features_of(ggp.net(name, run=run), Subset(data, rows)) for name in ("gen0", "latest")}
    return {
        concept: {name: explained_variance(x, torch.tensor(labels).double(), tested) for name, x in features.items()}
        for concept, labels in concepts(data, rows).items()
    }


if __name__ == "__main__":
    print("The share of the variance that is explained, in games that the probe has not seen:")
    for concept, shares in probe(sys.argv[1]).items():
        print(f"{concept:30}", *(f"{name} {share:4.0%}" for name, share in shares.items()), sep="   ")
