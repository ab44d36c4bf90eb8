"""One sentence on how strong a run has become."""

import contextlib

import numpy as np

from engines.budget import StoppedError, working_seconds
from ggp.config_files import TrainingRequest
from ggp.resolving import resolve_lineup
from nets.survey import survey_game
from selfplay.arena.duel import duel
from selfplay.arena.report import score_interval
from selfplay.players.searching import PLAYOUTS_ON_THE_CLOCK
from selfplay.runs.clock import Overtime
from selfplay.runs.ladder import playouts_of
from selfplay.runs.reports import TrainingReport

SHARE = 1 / 40  # of the time that was trained
MILLISECONDS = 50, 20, 10, 5  # for a move: the most that allows enough games
FEWEST_GAMES, MOST_GAMES = 10, 100


def strength_of(report: TrainingReport, request: TrainingRequest, contest: bool) -> str:
    """A line from a match against `uct` at equal time or, if none fits, from the last generation's own match."""
    if report.generations and (points := report.generations[-1].exploitability) is not None:
        return f"The best possible reply to gen{report.generation} would gain {points:.2f} goal points a game.\n"
    if not report.generations or not (on_ladder := report.generations[-1].against_uct):
        return ""
    started = working_seconds() - report.seconds
    deadline = Overtime.JUDGING.deadline(request.config.minutes, lambda: working_seconds() - started)
    with contextlib.suppress(StoppedError), deadline.enforced():
        if line := _at_equal_time(report, request):
            return line
    sims = request.config.evaluation.simulations
    result = _result(contest, on_ladder.score, on_ladder.goal, on_ladder.opponent_goal)
    search = f"With {sims} simulations" if sims else "With no search"
    return f"{search}, gen{report.generation} {result} against uct with {playouts_of(on_ladder):,} playouts a move.\n"


def _at_equal_time(report: TrainingReport, request: TrainingRequest) -> str | None:
    name = f"gen{report.generation}"
    game = resolve_lineup([], None, report.run).game
    survey = survey_game(game.batched)
    plies = survey.decisions * (1 if survey.contest else 2) * (len(game.players) if survey.simultaneous else 1)
    games = {ms: min(MOST_GAMES, int(SHARE * report.seconds / (plies * ms / 1000)) // 2 * 2) for ms in MILLISECONDS}
    shortest = 1000 * PLAYOUTS_ON_THE_CLOCK * survey.playout_seconds  # `uct` cannot stop within a batch
    fitting = [ms for ms in MILLISECONDS if games[ms] >= FEWEST_GAMES and ms >= shortest]
    if not fitting:
        return None

    ms = next((ms for ms in fitting if games[ms] >= 2 * FEWEST_GAMES), fitting[-1])
    players = [f"{player}:seconds={ms / 1000}" for player in (name, "uct")]
    lineup = resolve_lineup(players, game, report.run, net_builder=request.net_builder)
    net, uct = lineup.open(rng := np.random.default_rng(0), request.config.device)
    played = duel(game.batched, net, uct, games[ms], rng, longest=request.config.longest_game)
    result = _result(survey.contest, played.points.mean(), played.goals.mean(), played.opposing_goals.mean())
    low, high = score_interval(played.points, 2, played.distinct)
    interval = f" (95% interval {low:.0%} to {high:.0%})" * survey.contest
    return f"With {ms} ms a move for each, {name} {result} against uct in {games[ms]} games{interval}.\n"


def _result(contest: bool, score: float, goal: float, opposing_goal: float) -> str:
    return f"scored {score:.0%}" if contest else f"had a mean goal of {goal:.0f} to {opposing_goal:.0f}"
