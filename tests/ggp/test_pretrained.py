"""The nets in the package."""

import pytest

import ggp
from gdl.loading import bundled_games
from ggp.config_files import read_request
from ggp.pretrained import FOLDER


@pytest.mark.parametrize("name", bundled_games())
def test_each_game_has_a_small_net_that_beats_random_and_the_config_that_made_it(name, workspace):
    assert (FOLDER / f"{name}.safetensors").stat().st_size < 3_000_000
    assert read_request(FOLDER / f"{name}.yaml", {}, {}).rules.identity == ggp.load(name).rules.identity
    if (game := ggp.load(name)).chance:  # where the worse player often wins
        report = ggp.match("pretrained:sims=0", "random", game=game, games=600, seed=0)
        assert report.goal_intervals[0][0] > report.goal_intervals[1][1]
    else:
        assert ggp.match("pretrained:sims=4", "random", game=game, games=10, opening_plies=0, seed=0).score >= 0.9


@pytest.mark.parametrize("name", ["chopsticks", "chopsticks_classic"])
def test_chopsticks_is_played_to_its_value_from_either_seat(name, workspace):
    ours, perfect = (ggp.match(one, "perfect", game=name, games=6, seed=0) for one in ("pretrained:sims=50", "perfect"))
    assert ours.by_role == perfect.by_role
