"""Everything that `import ggp` exported."""

import io
import json
from numbers import Real
from pathlib import Path

import numpy as np
import pytest
import torch

import ggp
from tests.release.plugins import NET, PLAYER, Linear, Nth
from tests.release.shapes import GENERATION, MATCH, RATING, RATINGS, ROLES, Each, Fields, assert_fits

EXPORTS = {
    *("Analysis", "Engine", "Expansion", "GGPError", "Game", "GenerationReport", "MatchReport", "NetShape", "Player"),
    *("Playouts", "RatingReport", "State", "States", "TrainingReport"),
    *("load", "match", "pettingzoo", "player", "rate", "train"),
}
SEARCH_SETTINGS = ["sims=0", "sims=4", "seconds=0.01", "sims=4,width=2", "sims=4,width=0.9", "sims=4,temperature=0.5"]
PLAYERS = [
    *("random", "level0", "level1", "level2", "level3", "level4", "level5", "level5:games=1", "perfect"),
    *("level6", "level6:games=1", "heuristic", "heuristic:depth=2,samples=3"),
    *("uct", "uct:playouts=10", "uct:seconds=0.01", PLAYER, f"{PLAYER}:index=-1"),
    *("gen0", "latest", "best", "runs/tiny", "runs/tiny/gen1", "runs/tiny/gen1/net.safetensors"),
    *(f"gen1:{settings}" for settings in SEARCH_SETTINGS),
]


def after(game, *moves):
    state = game.initial
    for move in moves:
        state = state.play(move)
    return state


def test_exports():
    assert set(ggp.__all__) >= EXPORTS
    assert [name for name in EXPORTS if not callable(getattr(ggp, name))] == []


def test_errors(game):
    assert issubclass(ggp.GGPError, Exception)
    for mistake in (lambda: ggp.load("missing.gdl"), lambda: game.initial.play("(jump)"), lambda: game.initial.goals):
        with pytest.raises(ggp.GGPError):
            mistake()


@pytest.mark.parametrize("engine", ["compiled", "prolog"])
def test_games(rules, engine):
    game = ggp.load(game=f"{rules}:size=4", engine=engine)
    assert isinstance(game, ggp.Game)
    assert (game.name, game.roles, game.engine) == ("pairs:size=4", ("cross", "nought"), engine)
    assert game.perft(depth=2) == 16 * 15
    playouts = game.playouts(n=3, seed=0)
    assert isinstance(playouts, ggp.Playouts)
    assert (playouts.lengths.shape, playouts.goals.sum(axis=1).tolist()) == ((3,), [100] * 3)
    assert playouts.decided.tolist() == [True] * 3
    assert game.playouts(3, 0).lengths.tolist() == playouts.lengths.tolist()
    assert ggp.load(Path(rules), "auto").name == "pairs"


def test_states(game):
    state = game.initial.play(moves="(MARK 2 2)")
    assert isinstance(state, ggp.State)
    assert {state, game.initial.play(["(mark 2 2)", "noop"])} == {state}
    assert (state.game, state.terminal, state.score) == (game, False, (1, 0))
    assert state.facts == frozenset({"(cell 2 2 cross)", "(control nought)"})
    assert (state.legal(role="cross"), state.legal("nought")[:2]) == (("noop",), ("(mark 1 1)", "(mark 1 2)"))
    end = state.play("(mark 1 1)").play("(mark 1 2)")
    assert (end.terminal, end.goals, end.legal("cross")) == (True, (100, 0), ())


def test_the_batched_engine(game):
    engine = game.batched
    assert isinstance(engine, ggp.Engine)
    assert (engine.kind, engine.roles, engine.has_score) == ("compiled", ("cross", "nought"), True)
    states = engine.initial(n=2)
    for move in ("(mark 2 2)", "(mark 1 1)", "(mark 1 2)"):
        expansion = engine.expand(states=states)
        joint = expansion.random_moves(rng=np.random.default_rng(0))
        mover = expansion.counts[0].argmax()
        joint[:, mover] = next(one for one in expansion.legal(0, mover) if engine.move_text(move=one) == move)
        states = engine.advance(states=states, moves=joint)
    assert engine.facts(states=states) == [after(game, "(mark 2 2)", "(mark 1 1)", "(mark 1 2)").facts] * 2
    assert engine.goal_values(states=states) == [[("100",), ("0",)]] * 2
    assert engine.repeats(states=states).tolist() == [False, False]
    assert engine.playouts(states=states, seed=0).goals.tolist() == [[100, 0]] * 2
    ended = engine.expand(states)
    assert ended.terminal.all() and ended.over.all()
    assert (ended.goals.tolist(), ended.score.tolist()) == ([[100, 0]] * 2, [[1, 0]] * 2)


def test_expansions(game):
    expansion = game.batched.expand(game.batched.initial(3))[np.array([True, False, True])]
    assert isinstance(expansion, ggp.Expansion)
    assert (expansion.terminal.tolist(), expansion.over.tolist()) == ([False] * 2, [False] * 2)
    assert (expansion.goals.tolist(), expansion.outcomes.tolist()) == ([[-1, -1]] * 2, [[50, 50]] * 2)
    assert (expansion.counts.tolist(), expansion.offsets.tolist()) == ([[9, 1]] * 2, [0, 9, 10, 19, 20])
    assert expansion.legal(state=1, role=0).tolist() == expansion.moves[10:19].tolist()
    owners, joint = expansion.joint_moves()
    assert (owners.tolist(), joint.shape) == ([0] * 9 + [1] * 9, (18, 2))
    assert ggp.Playouts.of(lengths=np.zeros(2, np.int32), goals=expansion.goals).decided.tolist() == [False] * 2


def test_batches_of_states(game):
    engine = game.batched
    states = engine.initial(3)
    assert isinstance(states, ggp.States)
    moved = engine.advance(states[:1], engine.expand(states[:1]).random_moves(np.random.default_rng(0)))
    states[[2]] = moved
    assert engine.facts(states[np.array([False, True, True])]) == [game.initial.facts, *engine.facts(moved)]
    joined = ggp.States.concatenate(batches=[states, moved]).without_history()
    assert (len(joined), len(joined.rows), joined.history) == (4, 4, None)


def test_every_kind_of_player(project, game):
    # With two squares left, even the slowest answers at once.
    state = after(game, *(f"(mark {x} {y})" for y in (1, 2) for x in (1, 2, 3)), "(mark 1 3)")
    moves = {spec: ggp.player(spec, game, "runs/tiny", 0).choose(state, "nought") for spec in PLAYERS}
    assert [spec for spec, move in moves.items() if move not in state.legal("nought")] == []
    assert (moves[PLAYER], moves[f"{PLAYER}:index=-1"]) == ("(mark 2 3)", "(mark 3 3)")


def test_the_pretrained_player():
    game = ggp.load("chopsticks")
    for settings in SEARCH_SETTINGS:
        assert ggp.player(f"pretrained:{settings}", game).choose(game.initial, "first") in game.initial.legal("first")


def test_players_and_their_analysis(project, game):
    player = ggp.player(spec="gen0:sims=8", game=game, run="runs/own", seed=0, device="cpu", net_builder=Linear)
    assert isinstance(player, ggp.Player)
    assert (player.name, player.game) == ("gen0:sims=8", game)
    move, analysis = player.choose(state=game.initial, role="cross"), player.analyse(state=game.initial)
    assert isinstance(analysis, ggp.Analysis)
    shares = {"cross": {move: Real}, "nought": {"noop": Real}}
    expected = Fields(priors=shares, visits={"cross": {move: int}}, policy=shares, values=[Real, Real])
    assert_fits(analysis, expected, getattr)


def test_match(project, game):
    shown, plies = io.StringIO(), []
    report = ggp.match(
        "gen0:sims=0",
        Nth(game),
        game="pairs.gdl",
        run="runs/own",
        games=2,
        opening_plies=1,
        seed=0,
        record="games.record",
        engine="compiled",
        device="cpu",
        net_builder=NET,
        progress=lambda ply, over: plies.append(ply),
        show=shown,
        start_clock=2,
        play_clock=1,
    )
    assert isinstance(report, ggp.MatchReport)
    assert_fits(report, MATCH, getattr)
    assert (report.run, report.players, report.games, report.opening_plies) == (
        "runs/own",
        ["gen0:sims=0", "Nth"],
        2,
        1,
    )
    assert plies and "cross" in shown.getvalue()
    assert Path("games.record").read_text().startswith("; ggp record, version ")


def test_rate(project, game):
    pairs = []
    report = ggp.rate(
        ggp.player("level1", game),
        game=game,
        run=["runs/own"],
        games=2,
        sims=2,
        seed=0,
        device="cpu",
        net_builder=Linear,
        progress=lambda done, total: pairs.append(total),
    )
    assert isinstance(report, ggp.RatingReport)
    assert_fits(report, RATINGS, getattr)
    assert {rating.player for rating in report.ratings} == {"random", "level1", "own/gen0:sims=2"}
    assert (report.runs, set(pairs)) == (["runs/own"], {3})


def test_training_reports(trained):
    assert isinstance(trained, ggp.TrainingReport)
    assert isinstance(trained.generations[0], ggp.GenerationReport)
    expected = Fields(
        run=Path, game="pairs", generation=1, generations=[GENERATION], seconds=Real, ratings=Each(RATING)
    )
    assert_fits(trained, expected, getattr)


def test_the_files_of_a_run(trained):
    files = {path.relative_to(trained.run).as_posix() for path in trained.run.rglob("*")}
    assert files >= {
        *("run.json", "config.yaml", "rules.gdl", "machine.safetensors", "metrics.jsonl", "ratings.json"),
        *("gen0/net.safetensors", "gen1/net.safetensors", "gen1/learner.safetensors", "gen1/manifest.json"),
        "replay/gen1.safetensors",
    }
    metrics = json.loads((trained.run / "metrics.jsonl").read_text())
    assert_fits(metrics, GENERATION)
    fields = {name: metrics[name] for name in GENERATION}
    assert_fits(ggp.GenerationReport.from_stored(stored=fields), GENERATION, getattr)


def test_train(project, game):
    reports, shapes = [], []

    def build(shape):
        shapes.append(shape)
        return Linear(shape)

    settings = {"net.builder": build, "evaluation.opponent": Nth(game), "evaluation.games": 2}
    trained = ggp.train(
        config="pairs.gdl",
        run="runs/next",
        generations=1,
        minutes=5,
        settings=settings | {"alphazero.positions": 20, "alphazero.simulations": 2, "alphazero.parallel_games": 2},
        workers=1,
        device="cpu",
        seed=0,
        start_from="runs/own/gen0",
        progress=reports.append,
    )
    assert (trained.run, trained.generations) == (Path("runs/next"), reports)
    assert reports[0].against_opponent.opponent == "Nth"

    shape = shapes[0]
    assert isinstance(shape, ggp.NetShape)
    assert (shape.roles, shape.board, shape.move_planes > 0) == (2, (3, 3), True)
    planes, others = shape.split(inputs=torch.zeros(5, shape.inputs))
    assert (planes.shape, others.shape) == ((5, shape.input_planes, 3, 3), (5, shape.inputs - 9 * shape.input_planes))


def test_a_dry_run_neither_writes_nor_looks_for_the_cluster(rules, cluster):
    assert ggp.train(rules, dry_run=True, ray=cluster).generations == []
    assert not Path("runs").exists()


def test_pettingzoo(game):
    env = ggp.pettingzoo(game=game, render_mode="ansi")
    env.reset(seed=0, options={})
    assert (env.possible_agents, env.position, env.render()) == (ROLES, game.initial, "(control cross)")
    moves, rewards = iter(["(mark 2 2)", "(mark 1 1)", "(mark 1 2)"]), {}
    for role in env.agent_iter():
        seen, rewards[role], terminated, truncated, _ = env.last()
        assert env.observation_space(role).contains(seen) and env.state_space.contains(env.state())
        assert {env.facts[bit] for bit in np.flatnonzero(seen["observation"])} == env.position.facts
        assert [env.moves[role][bit] for bit in np.flatnonzero(seen["action_mask"])] == [*env.position.legal(role)]
        assert env.action_space(role).n == len(env.moves[role])
        env.step(None if terminated or truncated else env.moves[role].index(next(moves)))
    env.close()
    assert rewards == {"cross": 1, "nought": 0}


def test_pettingzoo_prints_a_game_from_a_path(rules, capsys):
    env = ggp.pettingzoo(rules, "human")
    env.step(env.moves["cross"].index("(mark 2 2)"))
    assert "(cell 2 2 cross)" in capsys.readouterr().out
