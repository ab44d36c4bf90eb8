"""`ggp.train`"""

import contextlib
import os
from collections.abc import Callable, Mapping
from typing import TypedDict, Unpack, cast, overload

from engines.resources import collector_paused
from gdl.checks import find_warnings
from gdl.errors import GGPError
from gdl.paths import user_path
from gdl.progress import announced, notify
from ggp.config_files import TrainingRequest, read_request
from ggp.notebook import training_bar
from ggp.resolving import GameLike, PlayerLike, resolve_checkpoint
from ggp.seeds import group_folder, seed_requests
from ggp.tournament import rate
from nets.checkpoint import Checkpoint
from selfplay.arena.elo import Rating
from selfplay.players.specs import GENERATION
from selfplay.runs.clock import AwakeClock
from selfplay.runs.folder import Run
from selfplay.runs.ratings import TournamentResults
from selfplay.runs.reports import Event, GenerationReport, Notice, TrainingReport
from selfplay.runs.resuming import refuse_foreign_folder
from selfplay.workers.cluster.connection import connected

WARNINGS_SHOWN = 3


class _Options(TypedDict, total=False):
    run: str | os.PathLike[str] | None
    generations: int | None
    minutes: float | None
    settings: Mapping[str, object] | None
    workers: int | None
    ray: str | None
    device: str | None
    seed: int | None
    start_from: str | os.PathLike[str] | None
    dry_run: bool
    progress: Callable[[GenerationReport], None] | None


@overload
def train(config: GameLike, *, seeds: None = None, **options: Unpack[_Options]) -> TrainingReport: ...
@overload
def train(config: GameLike, *, seeds: int, **options: Unpack[_Options]) -> list[TrainingReport]: ...
def train(
    config: GameLike,
    *,
    run: str | os.PathLike[str] | None = None,
    generations: int | None = None,
    minutes: float | None = None,
    settings: Mapping[str, object] | None = None,
    workers: int | None = None,
    ray: str | None = None,
    device: str | None = None,
    seed: int | None = None,
    seeds: int | None = None,
    start_from: str | os.PathLike[str] | None = None,
    dry_run: bool = False,
    progress: Callable[[GenerationReport], None] | None = None,
) -> TrainingReport | list[TrainingReport]:
    """Train a player from a YAML file, a bundled config's name, a rule file or a game; the same call again resumes.

    `settings` override the config by dotted keys, such as {"net.blocks": 2}. An opponent or a net builder may be
    an object there; training then runs in this process alone. `progress` is given each generation's report once that
    generation is saved. `ray` is the address of a Ray cluster, on which the workers then run. With `seeds`, so many
    runs are trained as one group, and a report of each is returned.
    """

    def train_one(request: TrainingRequest, folder: str | os.PathLike[str] | None) -> TrainingReport:
        bar = training_bar(os.fspath(folder or request.folder))

        def on_event(event: Event) -> None:
            bar(event)
            if isinstance(event, Notice):
                notify(event.text)
            elif isinstance(event, GenerationReport) and progress:
                progress(event)

        return carry_out(request, folder, start_from, dry_run, on_event)

    flags = {"generations": generations, "minutes": minutes, "workers": workers, "device": device, "seed": seed}
    request = read_request(config, settings or {}, flags, ray)
    if seeds is None and request.seeds:
        raise GGPError(f"{config} is a group of seeds. To train them all, give seeds={request.seeds}.")
    if seeds is None:
        return train_one(request, run)
    return [train_one(one, None) for one in seed_requests(request, group_folder(request, run), seeds)]


def carry_out(
    request: TrainingRequest,
    folder: str | os.PathLike[str] | None,
    start_from: str | os.PathLike[str] | None,
    dry_run: bool,
    on_event: Callable[[Event], None],
) -> TrainingReport:
    with AwakeClock() as clock:
        run = Run(user_path(folder) if folder else request.folder)
        newest, reports = _train(request, run, start_from, dry_run, on_event, clock)
        seconds = clock()
    wanted = (
        request.config.evaluation.final_games
        and not dry_run
        and newest not in TournamentResults.of([run]).of_generations(run)
    )
    ratings = _closing_rating(request, run, newest, on_event) if wanted else []
    return TrainingReport(run.folder, request.rules.label, newest, reports, seconds, ratings)


def _train(
    request: TrainingRequest,
    run: Run,
    start_from: str | os.PathLike[str] | None,
    dry_run: bool,
    on_event: Callable[[Event], None],
    clock: AwakeClock,
) -> tuple[int, list[GenerationReport]]:
    """Returns the newest generation, and the reports of those that were trained."""
    # These bring in torch, for which a mistake in the config should not have to wait.
    from selfplay.runs.manager import Manager
    from selfplay.runs.preparation import UserInputs, prepare

    def tell(text: str) -> None:
        on_event(Notice(text))

    def find_source() -> Checkpoint:
        name = os.fspath(start_from or "")
        return resolve_checkpoint(name, None if GENERATION.fullmatch(name) else request.rules)

    refuse_foreign_folder(run)
    warnings = find_warnings(request.rules)
    for warning in warnings[:WARNINGS_SHOWN]:
        tell(str(warning))
    if len(warnings) > WARNINGS_SHOWN:
        tell(f"`ggp check` lists {len(warnings) - WARNINGS_SHOWN} more warnings.")
    inputs = UserInputs(
        request.resolve_player,
        find_source if start_from else None,
        request.net_builder,
        request.ray,
        request.suggested,
        request.extra_loss,
    )
    with contextlib.ExitStack() as claim:
        if (existed := run.exists) and not dry_run:
            claim.enter_context(run.claimed())
        if request.ray and not dry_run:
            claim.enter_context(connected(request.ray))
        with announced("Preparing the game and the net", tell), collector_paused():
            prepared = prepare(request.config, request.rules, run, inputs, tell)
        if not existed and not dry_run:
            claim.enter_context(run.claimed())
            if run.exists:
                raise GGPError(f"Another process has just started {run.folder}. Run this again to resume it.")
        on_event(prepared.announcement())
        reports = []
        if not dry_run:
            prepared.write_start()
            reports = Manager(prepared, clock, on_event).train()
    return prepared.generation + len(reports), reports


def _closing_rating(
    request: TrainingRequest, run: Run, generation: int, on_event: Callable[[Event], None]
) -> list[Rating]:
    config, settings = request.config, request.config.evaluation
    on_event(Notice(f"Rating gen{generation}, with {settings.final_games} games a pair."))
    opponent = own.player if (own := request.players.get(settings.opponent)) else settings.opponent
    return rate(
        f"gen{generation}",
        cast(PlayerLike, opponent),
        run=run.folder,
        games=settings.final_games,
        sims=settings.final_simulations,
        seed=config.seed,
        device=config.device,
        net_builder=request.net_builder,
    ).ratings
