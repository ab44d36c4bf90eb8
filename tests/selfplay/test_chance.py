"""Games with dice: searches, the solver, matches and training."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import yaml

import ggp
from engines.budget import UNLIMITED
from gdl.loading import load_rules
from nets.encoding.structure import infer_structure
from nets.survey import survey_game
from nets.symmetry.finding import find_symmetries
from selfplay.experience.episodes import Positions
from selfplay.experience.luck import luck_of_moves
from selfplay.experience.parallel import ParallelGames
from selfplay.experience.returns import lambda_returns
from selfplay.players.recipes import solver
from selfplay.players.session import RandomPlayer, Turn
from selfplay.search.evaluators import PlayoutEvaluator
from selfplay.search.search import Search
from selfplay.search.settings import RootRule, SearchSettings
from tests.small_games import GAMBLE, game

# The die falls as Ann chooses. `low` wins on two faces, and `high` on four.
CALL = """
(role random) (role ann) (face 1) (face 2) (face 3) (face 4) (face 5) (face 6)
(wins low 1) (wins low 2) (wins high 3) (wins high 4) (wins high 5) (wins high 6)
(<= (legal random (roll ?n)) (face ?n)) (legal ann low) (legal ann high)
(<= (next won) (does ann ?call) (does random (roll ?n)) (wins ?call ?n))
(<= (next over) (does ann ?call)) (<= terminal (true over))
(<= (goal ann 100) (true won)) (<= (goal ann 0) (not (true won)))
"""
# Ann may dither for ever, or toss a coin until it is heads.
DITHER = """
(role ann) (role random) (legal ann wait) (legal ann toss) (legal random heads) (legal random tails)
(<= (next won) (does ann toss) (does random heads)) (<= terminal (true won)) (goal ann 100)
"""


def pig_start(target):
    """By an independent solver: the first player's chance to win."""
    starts, banked = np.full((target, target), 0.5), np.arange(target)  # by the mover's points, and the other's
    for _ in range(200):
        wins = np.ones((target, target, target + 7))  # and by the mover's total
        passed, rolled = 1 - starts.T, np.zeros_like(wins)
        for total in reversed(banked):
            rolled[:, :, total] = (passed + wins[:, :, total + 2 : total + 7].sum(axis=2)) / 6
            wins[:, :, total] = np.maximum(rolled[:, :, total], passed[total])
        starts = rolled[banked, :, banked]
    return starts[0, 0]


@pytest.mark.parametrize("kind", ["compiled", "prolog"])
@pytest.mark.parametrize("player", ["perfect", "uct:playouts=200"])
def test_a_gamble_that_pays_on_average_is_taken(player, kind):
    for rules, best in (GAMBLE, "gamble"), (CALL, "high"):
        assert ggp.player(player, own := game(rules, kind), seed=0).choose(own.initial, "ann") == best


@pytest.mark.parametrize("root", RootRule)
@pytest.mark.parametrize("rules", [GAMBLE, CALL])
def test_one_lucky_outcome_proves_nothing(rules, root):
    engine, rng = game(rules).batched, np.random.default_rng(0)
    search = Search(engine, PlayoutEvaluator(engine, rng), SearchSettings(600, root, leaves=4), rng)
    result = search.run(start := engine.initial(20), engine.expand(start))
    assert result.values[:, engine.players[0]] == pytest.approx(2 / 3, abs=0.04)


def test_a_move_meets_each_outcome_equally_often():
    engine, rng = game(CALL).batched, np.random.default_rng(0)
    search = Search(engine, PlayoutEvaluator(engine, rng), SearchSettings(12, RootRule.GUMBEL, considered=2), rng)
    result = search.run(start := engine.initial(50), engine.expand(start))
    assert (result.visits.reshape(50, 8) == [2] * 6 + [6] * 2).all()


@pytest.mark.parametrize("target", [10, 20])
def test_pig_has_the_value_that_another_solver_finds(target):
    goals = solver(ggp.load(f"pig:target={target}").batched, np.random.default_rng(0)).solution().goals
    assert goals[:2] == pytest.approx([100 * pig_start(target), 100 - 100 * pig_start(target)], abs=1e-3)


def test_perfect_does_not_go_round_in_a_circle_that_is_worth_the_same():
    assert ggp.match("perfect", game=game(DITHER), games=20, seed=0).goals == [100]


def test_the_dice_are_fair_and_both_seats_of_a_pair_get_the_same(workspace):
    ggp.match("random", "level1", game="pig:target=30", games=400, seed=0, record="games.record")
    texts = Path("games.record").read_text().split("\n\n")[1:]
    rolls = [[word[0] for word in text.split("(die ")[1:]] for text in texts]
    assert all(one[: len(other)] == other[: len(one)] for one, other in zip(rolls[::2], rolls[1::2], strict=True))
    faces = Counter(face for own in rolls[::2] for face in own[:5])
    assert len({tuple(own[:5]) for own in rolls}) > 190 and all(130 < count < 205 for count in faces.values())


@pytest.mark.parametrize("players", [["uct", "random"], ["uct", "random", "random"], ["random", "uct", "random"]])
def test_a_match_takes_a_player_for_chance_too_and_leaves_it_out(players):
    report = ggp.match(*players, game="pig:target=10", games=4, seed=0)
    assert sorted(report.players) == ["random", "uct"] and list(report.by_role) == ["first", "second"]
    assert sum(report.wins) == 4 and report.opening_plies == 0


def test_no_other_player_can_sit_in_for_chance():
    with pytest.raises(ggp.GGPError, match=r"2 roles beside chance \(first, second\), not 3"):
        ggp.match("uct", "uct", "uct", game="pig")


def test_repeats_count_as_evidence_where_dice_decide():
    report = ggp.match("perfect", game=game(GAMBLE), games=3000, seed=0)
    ((low, high),) = report.goal_intervals
    assert report.distinct_games == 6 and low < 66.7 < high < low + 4


def test_the_players_are_swapped_with_each_other_and_never_with_chance():
    engine = ggp.load("pig:target=10").batched
    symmetries = find_symmetries(infer_structure(load_rules("pig:target=10"), engine, survey_game(engine)))
    assert {tuple(roles) for roles in symmetries.roles.tolist()} == {(0, 1, 2), (1, 0, 2)}


@pytest.mark.parametrize("rules", [GAMBLE, CALL], ids=["later", "at once"])
@pytest.mark.parametrize(
    "settings",
    [
        {"alphazero.positions": 3000, "alphazero.playouts": 0, "alphazero.batch_size": 64},
        {"method": "q_learning", "q_learning.games": 2000, "q_learning.learning_rate": 0.01},
        {"method": "reinforce", "reinforce.games": 4000},
        {"method": "dqn", "dqn.games": 4000},
        {"method": "two_nets", "two_nets.positions": 600, "two_nets.uct_playouts": 100, "two_nets.batch_size": 16},
        {"method": "expert_iteration", "expert_iteration.first_rollouts": 0, "expert_iteration.positions": 200},
    ],
    ids=lambda settings: settings.get("method", "alphazero"),
)
def test_every_method_learns_to_take_the_better_odds(workspace, rules, settings):
    Path("dice.gdl").write_text(rules)
    report = ggp.train("dice.gdl", generations=1, workers=1, seed=0, settings=settings | {"evaluation.games": 2})
    assert list(report.generations[0].wins) == ["ann"]
    assert ggp.match("gen1:sims=0", games=1000, seed=0).goals[0] == pytest.approx(66.7, abs=5)


@pytest.mark.parametrize("weight", [0.5, 1.0])
def test_with_exact_values_nothing_is_left_of_the_dice_in_a_target(weight):
    engine, rng = ggp.load("pig:target=10").batched, np.random.default_rng(0)
    perfect = solver(engine, rng)

    def exact(states, expansion):
        nodes = perfect._solved(states)
        return (perfect._values[nodes] / 100).astype(np.float32)

    episodes, played = played_by(perfect, engine, rng)
    values, finals = exact(episodes.positions.states, None), (episodes.results.goals / 100).astype(np.float32)
    luck = luck_of_moves(engine, exact, episodes, played.moves, rng)
    plain, corrected = (
        lambda_returns(values, episodes.games, played.strayed, finals, weight, own) for own in (None, luck)
    )
    assert (corrected - values).std() < (plain - values).std() / 5


def test_luck_has_no_mean_however_wrong_the_values_are():
    engine, rng = ggp.load("pig:target=10").batched, np.random.default_rng(0)
    episodes, played = played_by(RandomPlayer(engine, rng), engine, rng)

    def wrong(states, expansion):
        return np.column_stack([expansion.score[:, 0] / 10, expansion.chooser == 0, expansion.chooser < 0]).astype("f")

    luck = luck_of_moves(engine, wrong, episodes, played.moves, rng)[:, :2]
    assert (luck.std(axis=0) > 0.1).all()
    assert (abs(luck.mean(axis=0)) < 4 * luck.std(axis=0) / len(luck) ** 0.5).all()


def played_by(player, engine, rng):
    games = ParallelGames(engine, 200, rng)
    while games.ended < 4000:
        moves, asked = games.expansion.forced_moves, np.flatnonzero(games.expansion.chooser >= 0)
        for role in engine.players:
            if len(own := np.flatnonzero(games.expansion.chooser == role)):
                moves[own, role] = player.choose(Turn(own, games.states[own], role), UNLIMITED)
        games.note(asked, Positions.of(games.states, games.expansion, np.zeros(len(games.expansion.moves))).take(asked))
        games.play(moves)
    return games.finished()


def test_a_long_game_of_chance_gets_a_small_net_and_keeps_it(workspace):
    Path("walk.gdl").write_text("""(use arithmetic) (role ann) (role random) (init (step 0)) (side 1) (side 2)
    (<= (legal ?r (pick ?s)) (role ?r) (side ?s)) (<= (next (picked ?s)) (does ann (pick ?s)))
    (<= (next (step ?m)) (true (step ?n)) (less ?n 101) (plus ?n 1 ?m)) (<= terminal (true (step 101)))
    (<= (goal ann 100) (true (picked 1))) (<= (goal ann 0) (not (true (picked 1))))""")
    for rules, run, start, kind in [
        ("pig:target=10", "short", None, "patterns"),
        ("walk.gdl", "long", None, "residual"),
        ("walk.gdl", "long", None, "residual"),
        ("walk.gdl", "later", "long", "residual"),
    ]:
        ggp.train(rules, run=run, generations=0, workers=1, device="cpu", start_from=start)
        net = yaml.safe_load(Path(run, "config.yaml").read_text())["net"]
        assert (net["kind"], net["blocks"]) == (kind, 1 if kind == "residual" else 2)
