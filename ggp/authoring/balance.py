"""`ggp balance`: who wins when every role plays equally well, at several levels of skill."""

import contextlib
import itertools
import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from engines.budget import Deadline, StoppedError, working_seconds
from engines.interface import Engine, Playouts
from gdl.errors import GGPError
from ggp.games import generator, require_range
from ggp.matches import MOST_GAMES
from ggp.resolving import GameLike, resolve_lineup, resolve_player
from nets.plugins import NetBuilder
from selfplay.arena.report import Z_95, drawn, score_interval, winners
from selfplay.arena.series import PlayedGames, play_series
from selfplay.hidden.tree import UnsolvableError
from selfplay.players.perfect import Solution
from selfplay.players.recipes import solver
from selfplay.players.session import Session
from selfplay.tables import Row, Tabular

RANDOM_GAMES = 20_000
RANDOM_SECONDS = 0.5
GAMES, FEWEST_GAMES, FIRST_BATCH = 200, 10, 4
PLAYOUTS, FEWEST_PLAYOUTS = 1000, 10
SECONDS, MOST_SECONDS = 60.0, 86_400
UCT_SHARE = 0.25  # of the time, for playouts; the default games and playouts are cut to fit it
SOLVING_SHARE = 0.2

# A net is deterministic, so it draws its moves by their visits; random openings would change the balance.
TRAINED = "latest:sims=64,temperature=0.5"

Progress = Callable[[str, float | None], None]


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Level:
    player: str
    games: int
    wins: dict[str, Estimate]  # shares, by role
    draws: Estimate
    goals: dict[str, float]  # means, by role
    length: Estimate
    undecided: int
    favoured: str | None  # the role that wins clearly more often than any other


@dataclass(frozen=True)
class BalanceReport(Tabular):
    game: str
    roles: list[str]
    levels: list[Level]
    exact: Solution | None  # with perfect play, if the game is small enough to solve
    disagree: bool
    conclusions: list[str]

    def _rows(self) -> list[Row]:
        return [*map(asdict, self.levels)]

    def _caption(self) -> str:
        return "\n".join(self.conclusions)


def balance(
    game: GameLike,
    *,
    run: str | os.PathLike[str] | None = None,
    games: int | None = None,
    playouts: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    net_builder: str | NetBuilder | None = None,
    progress: Progress = lambda text, fraction: None,
) -> BalanceReport:
    """Who wins when all roles play at random, by `uct` and, with a `run`, by its net. A small game is also solved."""
    require_range("The number of games", GAMES if games is None else games, 1, MOST_GAMES)
    if seconds is not None and not 0 < seconds <= MOST_SECONDS:
        raise GGPError(f"--seconds must be above 0 and at most {MOST_SECONDS:,}, not {seconds:g}.")
    limit = seconds or (math.inf if games or playouts else SECONDS)
    end = working_seconds() + limit
    rng, lineup = generator(seed), resolve_lineup([], game, run)
    trained = ["latest" if lineup.game.hidden else TRAINED] * bool(run)
    lineup = resolve_lineup(trained, lineup.game, run, net_builder=net_builder)
    engine, roles = lineup.game.batched, lineup.game.players

    resolve_player("uct", None).open(lineup.game.rules, engine, generator(0), "cpu")  # compiles the kernels
    progress("Playing at random", None)
    at_random, rate = _random_games(engine, rng)
    # Timing sizes the work only in powers of four, so that a seed nearly always gives the same answer.
    affordable = (
        4 ** np.floor(np.log(UCT_SHARE * (seconds or SECONDS) * rate / max(1, at_random.lengths.mean())) / np.log(4))
        * 2
    )
    if playouts is None:
        playouts = int(np.clip(affordable / (games or GAMES), FEWEST_PLAYOUTS, PLAYOUTS))
    games = games or int(np.clip(affordable / max(1, playouts), FEWEST_GAMES, GAMES))

    levels, unplayed = [_level("random", engine, at_random)], []
    recipes = [resolve_player(f"uct:playouts={playouts}", None), *lineup.recipes]
    for number, recipe in enumerate(recipes):
        player = recipe.open(lineup.game.rules, engine, rng, "auto")
        name = "trained" if recipe.checkpoint else recipe.name
        share = (1 - SOLVING_SHARE) / (len(recipes) - number)
        with Deadline((now := working_seconds()) + share * (end - now)).enforced():
            results = _self_play(engine, player, games, rng, name, progress)
        if results:
            levels.append(_level(name, engine, results))
        else:
            unplayed.append(f"No game of {name} play ended in time. Raise --seconds.")

    progress("Solving", None)
    with Deadline(end).enforced():
        exact, solved = _solve(engine, rng)
    disagreements = [
        *_against_perfection(levels[-1], None if engine.chance or engine.hidden else exact),
        *_disagreements(levels),
    ]
    conclusions = [*map(_verdict, levels), *unplayed, solved, *disagreements[:2]]
    return BalanceReport(lineup.game.name, list(roles), levels, exact, bool(disagreements), conclusions)


def _self_play(
    engine: Engine, player: Session, games: int, rng: np.random.Generator, name: str, progress: Progress
) -> Playouts | None:
    """In batches that double, so that those that end in time count."""
    batches: list[PlayedGames] = []
    done = 0

    def on_ply(ply: int, over: int) -> None:
        progress(f"Playing {name}: ply {ply}, with {done + over} of {games} games over", (done + over) / games or None)

    with contextlib.suppress(StoppedError):
        while done < games:
            batches.append(play_series(engine, [player], min(games - done, max(FIRST_BATCH, done)), 0, rng, on_ply))
            done += len(batches[-1].moves)
    if not batches:
        return None
    lengths = np.array([len(moves) for batch in batches for moves in batch.moves], np.int32)
    return Playouts(lengths, np.concatenate([b.goals for b in batches]), np.concatenate([b.decided for b in batches]))


def _solve(engine: Engine, rng: np.random.Generator) -> tuple[Solution | None, str]:
    try:
        exact = solver(engine, rng).solution()
    except StoppedError:
        return None, "There is no exact value: the time ran out before the game was solved. Raise --seconds."
    except UnsolvableError as error:
        return None, f"There is no exact value. {str(error).partition(' Try')[0]}"
    if engine.chance or engine.hidden:
        goals = ", ".join(f"{engine.roles[player]} {exact.goals[player]:.2f}" for player in engine.players)
        size = f"{exact.states:,} {'plays' if engine.hidden else 'states'}"
        return exact, f"With perfect play, the expected goals are: {goals} ({size})."
    winner = _winner(exact, engine.roles)
    result = f"{winner} wins" if winner else "it is a draw" if len(engine.roles) > 1 else "the puzzle cannot be solved"
    if not winner and len(engine.roles) > 1 and set(exact.goals) != {50}:
        result = "no one role wins"
    details = [f"goals {', '.join(map(str, exact.goals))}"]
    details += [f"score {', '.join(f'{points:g}' for points in exact.score)}"] if exact.score else []
    details += [f"{exact.plies} plies"] if exact.plies else []
    return exact, f"With perfect play, {result} ({'; '.join(details)}; {exact.states:,} states)."


def _winner(exact: Solution, roles: Sequence[str]) -> str | None:
    return next((role for role, won in zip(roles, winners(np.array([exact.goals]))[0], strict=True) if won), None)


def _against_perfection(level: Level, exact: Solution | None) -> Iterator[str]:
    if exact and len(level.wins) > 1:
        winner = _winner(exact, list(level.wins))
        if (share := level.wins[winner] if winner else level.draws).high < 0.5:
            yield f"These disagree: {level.player} play ends as perfect play does in {share.mean:.0%} of its games."


def _random_games(engine: Engine, rng: np.random.Generator) -> tuple[Playouts, float]:
    """As many as a moment allows, and how many that is a second."""
    seed = int(rng.integers(2**63))
    for games in (FEWEST_GAMES, 200, 2000, RANDOM_GAMES):
        started = working_seconds()
        results = engine.playouts(engine.initial(games), seed)
        if (elapsed := working_seconds() - started) > RANDOM_SECONDS:
            break
    return results, games / max(elapsed, 1e-6)


def _level(player: str, engine: Engine, results: Playouts) -> Level:
    def share(happened: NDArray[np.bool_]) -> Estimate:
        return Estimate(float(happened.mean()), *score_interval(happened.astype(float)))

    roles, goals = [engine.roles[player] for player in engine.players], results.goals[:, engine.players]
    won, lengths = winners(goals), results.lengths
    wins = dict(zip(roles, map(share, won.T), strict=True))
    mean, reach = float(lengths.mean()), float(Z_95 * lengths.std() / np.sqrt(len(lengths)))
    first, *others = sorted(roles, key=lambda role: -wins[role].mean)
    return Level(
        player=player,
        games=len(lengths),
        wins=wins,
        draws=share(drawn(goals)),
        goals=dict(zip(roles, goals.mean(axis=0).tolist(), strict=True)),
        length=Estimate(mean, mean - reach, mean + reach),
        undecided=int((~results.decided).sum()),
        favoured=first if others and wins[first].low > wins[others[0]].high else None,
    )


def _verdict(level: Level) -> str:
    if len(level.wins) == 1:
        found = f"the puzzle is solved {next(iter(level.wins.values())).mean:.0%} of the time"
    elif level.draws.mean == 1 and (shared := next(iter(level.goals.values()))) != 50:
        return f"With {level.player} play, all roles share one goal, which averages {shared:.0f}."
    else:
        found = f"{level.favoured} wins most often" if level.favoured else "no role is clearly ahead"
    drawn = ", and most games are drawn" if level.draws.low > 0.5 else ""
    undecided = f" The rules gave no result in {level.undecided} games; see `ggp check`." if level.undecided else ""
    return f"With {level.player} play, {found}{drawn}.{undecided}"


def _disagreements(levels: list[Level]) -> Iterator[str]:
    """Two levels disagree where chance cannot explain the gap in some outcome's share, and the gap matters."""
    for weaker, stronger in reversed(list(itertools.combinations(levels, 2))):
        outcomes = [(f"{role} wins", weaker.wins[role], stronger.wins[role]) for role in weaker.wins]
        outcomes.append(("draws make up", weaker.draws, stronger.draws))
        what, before, after = max(outcomes, key=lambda outcome: _gap(outcome[1], outcome[2]))
        if _gap(before, after) > 0.02:
            yield (
                f"These disagree: {what} {before.mean:.0%} with {weaker.player} play, but {after.mean:.0%} with "
                f"{stronger.player} play. So the balance depends on skill."
            )


def _gap(one: Estimate, other: Estimate) -> float:
    return max(one.low - other.high, other.low - one.high)
