"""Every config key, with a value that was not its default. A dry run must take it, and show it again."""

from pathlib import Path

import pytest
import yaml

from tests.release.plugins import NET
from tests.release.shapes import assert_fits

GENERAL = {
    "options": {"size": "4"},
    "generations": 3,
    "minutes": 1.5,
    "seed": 7,
    "workers": 3,
    "stall_seconds": 12.0,
    "device": "cpu",
    "tensorboard": True,
    "net": {
        "blocks": 1,
        "channels": 4,
        "pooling": False,
        "board": "(cell ?x ?y _)",
        "axes": [["4", "3", "2", "1"]],
        "symmetries": False,
        "score_input": False,
        "precision": "fp32",
        "inference": "fp32",
    },
    "evaluation": {
        "games": 6,
        "opponent": "level1",
        "simulations": 2,
        "gate": 0.6,
        "held_out": 0.1,
        "log_every": 9,
        "final_games": 4,
        "final_simulations": 3,
    },
    "retention": {"newest": 3, "every": 5},
}

OPTIMISER = {"optimiser": "sgd", "learning_rate": 0.01, "weight_decay": 0.001, "batch_size": 8, "averaging": 5}
IMITATION = OPTIMISER | {
    "positions": 50,
    "updates": 2,
    "window": 500,
    "replay_ratio": 2.0,
    "score_weight": 0.5,
    "exploration": 1.5,
    "growth": [{"generation": 2, "blocks": 12, "channels": 256}],
    "simulations": 6,
}
SELF_PLAY = IMITATION | {
    "considered": 3,
    "width": 0.9,
    "proofs": False,
    "leaves": 3,
    "parallel_games": 5,
    "dirichlet_alpha": 0.4,
    "dirichlet_weight": 0.2,
    "temperature": 0.7,
    "temperature_plies": 3,
    "random_moves": 0.3,
    "outcome_weight": 0.8,
    "score_utility": 0.2,
    "quick_share": 0.4,
    "resign": 0.05,
}
REINFORCEMENT = {
    "opponent": "random",
    "games": 30,
    "updates": 2,
    "discount": 0.8,
    "rewards": {"win": 1.0, "draw": 0.5, "loss": -1.0, "step": -0.1, "score": 0.2, "piece": 0.3},
}
EPSILON = {"epsilon": 0.5, "epsilon_decay": 0.99, "least_epsilon": 0.1}
CURRICULUM = {"opponent": "random", "score": 0.7, "games": 10}
OPENINGS = {"openings": "openings.record", "opening_plies": 1}

METHODS = {
    "alphazero": SELF_PLAY | {"search": "puct", "ownership_weight": 0.6, "curriculum": CURRICULUM},
    "expert_iteration": IMITATION | {"first_rollouts": 100},
    "two_nets": SELF_PLAY | OPENINGS | {"search": "gumbel", "uct_playouts": 10, "rollouts": 2, "valued_share": 0.5},
    "q_learning": REINFORCEMENT | EPSILON | {"learning_rate": 0.3, "most_entries": 1000},
    "dqn": REINFORCEMENT | EPSILON | OPTIMISER | {"window": 500, "replay_ratio": 2.0, "target_steps": 7},
    "reinforce": REINFORCEMENT | OPTIMISER | {"entropy": 0.1},
}

BUNDLED = {
    *("abalone", "breakthrough", "chopsticks", "chopsticks_classic", "dots_and_boxes", "go3d", "reversi"),
    *("curriculum", "dqn", "expert_iteration", "plain_alphazero", "q_learning", "reinforce", "two_nets"),
}


@pytest.fixture
def dry_run(cli, rules):
    """Gives the config that `ggp train` would use."""

    def resolved(*arguments):
        status, printed, complaint = cli("train", *arguments, "--dry-run")
        assert status == 0, complaint
        return yaml.safe_load(printed.split("\n\n")[1])

    return resolved


def written(config):
    Path("config.yml").write_text(yaml.safe_dump({"game": "pairs.gdl", **config}))
    return "config.yml"


def test_general_keys(dry_run):
    assert_fits(dry_run(written(GENERAL)), GENERAL | {"game": str})


@pytest.mark.parametrize("method", METHODS)
def test_the_keys_of_each_method(dry_run, method):
    Path("openings.record").write_text("(mark 1 1)\n")
    shown = METHODS[method] | ({"openings": str} if method == "two_nets" else {})  # as a full path
    assert_fits(dry_run(written({"method": method, method: METHODS[method]})), {"method": method, method: shown})


@pytest.mark.parametrize(
    "settings",
    [
        {"net.builder": NET, "net.precision": "bf16", "net.inference": "bf16"},
        {"net.board": "none", "alphazero.optimiser": "adamw", "alphazero.width": "2"},
        {"net.board": "auto", "net.precision": "auto", "net.inference": "auto", "alphazero.optimiser": "muon"},
        {"net.inference": "int8", "device": "auto"},
        {"alphazero.learning_rate": "1e-3", "ALPHAZERO.WINDOW": "10_000"},
        {"method": "q_learning", "q_learning.opponent": "self"},
        {"method": "q_learning", "net.inference": "fp16"},  # a net would need a GPU for it
    ],
    ids=" ".join,
)
def test_other_values(dry_run, settings):
    assert dry_run("pairs.gdl", *(f"--set={key}={value}" for key, value in settings.items()))["game"]


@pytest.mark.parametrize("name", sorted(BUNDLED))
def test_bundled_configs(dry_run, name):
    assert dry_run(name, "--set", "game=pairs.gdl")["game"].endswith("pairs.gdl")
