import re
from pathlib import Path

import pytest

import ggp
from gdl.loading import bundled_games
from ggp.config_files import bundled_configs, read_request
from tests import small_games

CONFIG = """\
# Caf\u00e9 settings
game: reversi
options: {size: 6}
alphazero:
  learning_rate: 1e-3
  positions: 10_000
  window: 1e5
net:
  pooling: no
"""


def read(source, settings=None, **flags):
    return read_request(source, settings or {}, flags)


def written(text, name="mine.yaml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (CONFIG, "mine.yaml"),
        (CONFIG, "my configs/mine.txt"),
        (CONFIG.upper(), "mine.YML"),
        (CONFIG.encode("utf-8-sig"), "mine.yaml"),
        (CONFIG.encode("utf-16"), "mine.yaml"),
        (CONFIG.encode("cp1252"), "mine.yaml"),
        (CONFIG.replace("\n", "\r\n"), "mine.yaml"),
        (CONFIG.replace("\n", "\r"), "mine.yaml"),
        (CONFIG.replace(" ", "\xa0"), "mine.yaml"),
    ],
)
def test_configs_as_people_save_them(workspace, content, name):
    recipe = read(written(content, name))
    settings = recipe.config.alphazero
    assert (settings.learning_rate, settings.positions, settings.window) == (0.001, 10_000, 100_000)
    assert (recipe.rules.label, recipe.folder.name, recipe.config.net.pooling) == ("reversi:size=6", "mine", False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game: reversi\ngenerashuns: 3", "mine.yaml:2:1: Unknown key 'generashuns'. Did you mean 'generations'?"),
        ("game: reversi\nnet:\n  block: 3", "mine.yaml:3:3: Unknown key 'net.block'. Did you mean 'blocks'?"),
        ("game: reversi\nlearning_rate: 1", "Did you mean 'alphazero.learning_rate'?"),
        ("game: reversi\nzzz:", "Unknown key 'zzz'. The keys are: game, options"),
        ("game: reversi\ngenerations: many", "mine.yaml:2:1: 'generations' must be a whole number, not 'many'."),
        ("game: reversi\ngenerations: true", "must be a whole number"),
        ("game: reversi\ngenerations: 2.5", "must be a whole number"),
        ("game: reversi\nminutes: -1", "'minutes' must be greater than 0"),
        ("game: reversi\nminutes: nan", "'minutes' must be a finite number"),
        ("game: reversi\nnet: 3", "'net' must be a set of `key: value` lines"),
        ("game: reversi\nalphazero: {search: mcts}", "must be 'gumbel' or 'puct', not 'mcts'"),
        ("game: reversi\ngame: abalone", "mine.yaml:2:1: The key 'game' is given twice."),
        ("game: [reversi\n", "mine.yaml:1:7: This is not valid YAML"),
        ("game: reversi\nnet:\n\tblocks: 1", "Indent with spaces, not tabs."),
        ("game: reversi\nalphazero: {width: 2.5}", "must be a whole number of moves, or a share below 1"),
        ("- reversi", "mine.yaml:1:1: A config is a set of"),
        ("game: reverse", "mine.yaml:1:1: There is no game or file 'reverse'. Did you mean 'reversi'?"),
        ("game: reversi\noptions: {size: 5}", "mine.yaml:2:1: The option 'size' of reversi cannot be '5'. The allowed"),
        ("", "mine.yaml has no `game:` line"),
        ("a: &a [*a]", "nested too deeply"),
        ("a: " + "[" * 1000, "too deeply"),
    ],
)
def test_a_mistake_gets_one_located_message(workspace, text, message):
    with pytest.raises(ggp.GGPError, match=re.escape(message)):
        read(written(text))


def test_a_missing_config_gets_a_suggestion(workspace):
    written("game: reversi", "configs/mine.yaml")
    with pytest.raises(ggp.GGPError, match=re.escape("Did you mean 'configs/mine.yaml'?")):
        read("configs/mien.yaml")
    with pytest.raises(ggp.GGPError, match="Did you mean 'breakthrough'"):
        read("breakthru")


def test_flags_prevail_over_settings_and_those_over_the_file(workspace):
    name = written("game: reversi\nseed: 1\nworkers: 1\ngenerations: 5\nnet: {blocks: 1, channels: 8}")
    config = read(name, {"seed": "2", "workers": "2", "net.blocks": "3"}, seed=3, minutes=2.0, device=None).config
    assert (config.seed, config.workers, config.net.blocks, config.net.channels) == (3, 2, 3, 8)
    assert (config.generations, config.minutes) == (None, 2)
    with pytest.raises(ggp.GGPError, match=re.escape("--set net.blok: Unknown key 'net.blok'. Did you mean")):
        read(name, {"net.blok": "3"})


def test_a_rule_file_is_found_beside_its_config(workspace):
    written(small_games.NIM, "games/nim.gdl")
    assert read(written("game: nim.gdl", "games/quick.yaml")).rules.roles == ("ann", "bob")
    assert read(written("minutes: 1", "games/nim.yaml")).rules.roles == ("ann", "bob")


def test_a_copy_of_a_bundled_game_beside_its_config_is_the_one_meant(workspace):
    written(small_games.NIM, "own/reversi.gdl")
    assert read(written("game: reversi", "own/reversi.yaml")).rules.roles == ("ann", "bob")


def test_every_recipe_can_be_pointed_at_another_game(workspace):
    for name in ("dqn", "two_nets", "reinforce"):
        recipe = read(name, {"game": "chopsticks"})
        assert (recipe.folder.name, recipe.config.two_nets.openings) == (f"{name}-chopsticks", None)


def test_a_limit_that_is_set_explicitly_stays():
    config = read("breakthrough", {"minutes": "1"}, generations=100).config
    assert (config.minutes, config.generations) == (1, 100)


def test_run_names_include_options(workspace):
    assert read("go3d").folder.name == read("go3d:size=5").folder.name == "go3d"
    assert read("go3d:size=4,komi=2.5").folder.name == "go3d-size-4-komi-2.5"
    assert read("go3d", {"options.size": "4"}).folder.name == "go3d-size-4"
    assert read(written(small_games.TIC_TAC_TOE, "o'neil game.kif") + ":size=4").folder.name == "o_neil game-size-4"


def test_every_bundled_game_has_a_config_and_every_config_is_valid():
    assert set(bundled_games()) <= set(bundled_configs())
    for name in bundled_configs():
        assert read(name).rules.name in bundled_games()
