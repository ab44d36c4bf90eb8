"""`ggp.rate`"""

import itertools
import os
import re
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from gdl.errors import GGPError
from gdl.paths import user_path
from ggp.games import generator, require_range
from ggp.matches import MOST_GAMES
from ggp.own_players import OwnRecipe
from ggp.players import Player
from ggp.resolving import GameLike, PlayerLike, resolve_lineup, rules_named
from nets.plugins import NetBuilder
from selfplay.arena.duel import duel
from selfplay.arena.elo import Rating
from selfplay.players.recipes import BuiltInRecipe, PlayerRecipe, usual_opening
from selfplay.players.specs import GENERATION
from selfplay.runs.finding import last_trained
from selfplay.runs.folder import Run, fingerprint
from selfplay.runs.groups import Group, across_seeds, distinct, runs_in_group
from selfplay.runs.ratings import ANCHOR, RatedPlayer, Result, TournamentResults
from selfplay.search.settings import MOST_NET_SIMULATIONS
from selfplay.tables import Row, Tabular

GENERATIONS = 8  # of each run, if none is named
ROUND_ROBIN = 6  # more players than this meet only those near them in strength
SEEDING_GAMES = 10

Folder = str | os.PathLike[str]


@dataclass(frozen=True)
class GroupRating:
    """Of the newest generation of each seed."""

    group: str
    seeds: int
    elo: float  # their mean
    low: float  # of its 95% interval across the seeds
    high: float


@dataclass(frozen=True)
class RatingReport(Tabular):
    game: str
    runs: list[str]  # that the results are stored in
    ratings: list[Rating]  # the strongest first; those of earlier calls are included
    groups: list[GroupRating] = field(default_factory=list)

    def _rows(self) -> list[Row]:
        groups = (
            {"player": g.group, "elo": g.elo, "low": g.low, "high": g.high, "seeds": g.seeds} for g in self.groups
        )
        return [*groups, *map(asdict, self.ratings)]


def rate(
    *players: PlayerLike,
    game: GameLike | None = None,
    run: Folder | Sequence[Folder] | None = None,
    games: int = 40,
    sims: int = 50,
    seed: int | None = None,
    device: str = "auto",
    net_builder: str | NetBuilder | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> RatingReport:
    """Play a tournament, fit Elo ratings with `random` at 0, and store the results in the runs that took part.

    Each run that no player is from enters generations spread over its history, and a group of seeds stands for
    all its runs. `games` is for each pair that meets, and `sims` for each net that names no limit. `progress` is
    told how many pairs have met, of how many.
    """
    require_range("The number of games", games, 1, MOST_GAMES)
    require_range("The number of simulations", sims, 0, MOST_NET_SIMULATIONS)
    rng = generator(seed)
    folders = [run] if isinstance(run, str | os.PathLike) else list(run or ())
    groups, runs, entered = _participants(players, game, folders)
    lineup = resolve_lineup([ANCHOR, *entered], game, runs[0].folder if runs else None, net_builder=net_builder)
    lineup = replace(lineup, recipes=[recipe.limited(sims=sims) for recipe in lineup.recipes])
    tournament = TournamentResults.of(runs)
    rng = np.random.default_rng([int(rng.integers(2**63)), len(tournament.results)])  # a repeated seed adds new games
    rated_players = [*map(_rated_player, lineup.recipes)]
    tournament.players |= {rated.key: rated for rated in rated_players}
    seated = {c.key: entry for c, *entry in zip(rated_players, lineup.recipes, lineup.open(rng, device), strict=True)}
    if len(seated) < 2:
        raise GGPError("There is nobody to rate. Name some players, or a run with --run.")

    def meet(pairs: list[tuple[str, str]], count: int) -> None:
        for done, pair in enumerate(pairs):
            if progress:
                progress(done, len(pairs))
            recipes, (one, other) = zip(*map(seated.__getitem__, pair), strict=True)
            played = duel(lineup.game.batched, one, other, count, rng, usual_opening(recipes))
            result = Result(uuid.uuid4().hex, *pair, count, float(played.points.sum()), count - played.distinct)
            tournament.results[result.id] = result
            for each in runs:  # at once, so that an interrupted tournament keeps its games
                tournament.add_to(each)

    keys = list(seated)
    if len(keys) <= ROUND_ROBIN:
        meet(list(itertools.combinations(keys, 2)), games)
    else:
        # Games between unequal players say little, so a short ladder first finds out who is near whom.
        meet(_near_pairs(keys, (1, 3)), min(games, SEEDING_GAMES))
        meet(_near_pairs([key for key in tournament.ratings() if key in seated], (1, 2)), games)
    met = {key: rating for key, rating in tournament.ratings().items() if key in seated}
    of_seeds = filter(None, (_group_rating(group, tournament, met) for group in groups if group.of_seeds))
    stored_in = [str(each.folder) for each in runs]
    return RatingReport(lineup.game.name, stored_in, _named_apart(tournament, runs), list(of_seeds))


def _group_rating(group: Group, tournament: TournamentResults, met: dict[str, Rating]) -> GroupRating | None:
    """From this call's ratings, so that every seed searched alike. None if other generations were asked for."""
    elos = []
    for run in group.runs:
        newest = fingerprint(run.checkpoint(run.generations()[-1]).snapshot)
        elos += [rating.elo for key, rating in met.items() if tournament.players[key].fingerprint == newest][:1]
    return GroupRating(str(group.folder), len(elos), *across_seeds(elos)) if len(elos) == len(group.runs) else None


def _named_apart(tournament: TournamentResults, runs: Sequence[Run]) -> list[Rating]:
    """Runs in different places may have one name. Their nets are then named by path or, if that is gone, by hash."""
    ratings = tournament.ratings()
    runs_alike = Counter(run.folder.resolve().name for run in runs)
    alike = Counter(rating.player for rating in ratings.values())
    for key, rating in ratings.items():
        rated, (run_name, _, rest) = tournament.players[key], rating.player.partition("/")
        if rated.fingerprint and max(alike[rating.player], runs_alike[run_name]) > 1:
            paths = (f"{run.folder}/{rest}" for run in runs if run.holds(rated.generation, rated.fingerprint))
            ratings[key] = replace(rating, player=next(paths, f"{rating.player} ({rated.fingerprint[:6]})"))
    return list(ratings.values())


def _participants(
    players: Sequence[PlayerLike], game: GameLike | None, folders: list[Folder]
) -> tuple[list[Group], list[Run], list[PlayerLike]]:
    """The groups that take part, all their runs, and every player."""
    groups, entered, represented = [Group.opened(user_path(folder)) for folder in folders], [], set()
    for player in players:
        name = os.fspath(player) if isinstance(player, str | os.PathLike) else ""
        if name and (Run(user_path(name)).exists or runs_in_group(user_path(name))):
            groups.append(Group.opened(user_path(name)))
            continue
        entered.append(player)
        path = user_path(re.sub(r":[^/]*=[^/]*$", "", name))
        if GENERATION.fullmatch(str(path)):
            groups = groups or [Group.opened(last_trained(rules_named(game)).folder)]
            represented.add(groups[0].runs[0].folder.resolve())
        elif home := next((folder for folder in (path, *path.parents[:2]) if name and Run(folder).exists), None):
            groups.append(Group.opened(home))
            represented.add(home.resolve())
    if not groups and not (players and game):
        groups = [Group.around(last_trained(rules_named(game)))]
    runs = list({run.folder.resolve(): run for group in groups for run in group.runs}.values())
    for run in (run for run in runs if run.folder.resolve() not in represented):
        known = run.generations()
        spread = np.unique(np.round(np.linspace(0, 1, GENERATIONS) ** 1.5 * (len(known) - 1)).astype(int))
        entered += [run.folder.absolute() / f"gen{known[index]}" for index in spread[: len(known)]]
    return distinct(groups), runs, entered


def _rated_player(recipe: PlayerRecipe) -> RatedPlayer:
    if isinstance(recipe, OwnRecipe) and isinstance(recipe.player, Player):
        return _rated_player(recipe.player._recipe)
    if not isinstance(recipe, BuiltInRecipe):
        return RatedPlayer(recipe.name, recipe.name)
    checkpoint = recipe.checkpoint
    settings = recipe.spec.settings if checkpoint is None or checkpoint.snapshot.kind == "net" else ""
    if checkpoint is None:
        helped = f" with net {fingerprint(recipe.helping.snapshot)[:6]}" if recipe.helping else ""
        return RatedPlayer(name := recipe.spec.kind + settings + helped, name)
    folder, mark = checkpoint.path.resolve().parent, fingerprint(checkpoint.snapshot)
    if generation := re.fullmatch(r"gen(\d+)", folder.name):
        name = f"{folder.name}{settings}"
        return RatedPlayer(f"{mark}/{name}", f"{folder.parent.name}/{name}", mark, int(generation[1]))
    name = "pretrained" if recipe.spec.kind == "pretrained" else checkpoint.path.name
    return RatedPlayer(mark + settings, name + settings, mark)


def _near_pairs(ladder: list[str], distances: Sequence[int]) -> list[tuple[str, str]]:
    return [pair for distance in distances for pair in zip(ladder, ladder[distance:], strict=False)]
