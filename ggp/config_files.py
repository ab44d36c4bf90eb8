"""What `ggp train` is given, be it a config or a rule file, as a config, its rules and a name for the run."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gdl.errors import GGPError, did_you_mean
from gdl.loading import USUAL_SUFFIXES, bundled_games, load_rules, split_spec
from gdl.paths import printable, user_path
from gdl.rulesheet import Rulesheet
from gdl.syntax.problems import RulesError
from gdl.syntax.text import read_text
from ggp.games import Game
from ggp.own_players import OwnRecipe, net_builder_of
from ggp.resolving import GameLike, resolve_player
from nets.checkpoint import rules_of
from nets.plugins import NetBuilder, Plugin, name_of_maker
from selfplay.config.draft import Draft, all_keys
from selfplay.config.schema import Config
from selfplay.extras import require_extra
from selfplay.players.recipes import BuiltInRecipe, PlayerRecipe
from selfplay.runs.finding import RUNS
from selfplay.runs.folder import CONFIG_END, CONFIG_SIGNATURE, Run
from selfplay.runs.groups import runs_in_group
from selfplay.workers.cluster.connection import check_address

BUNDLED = Path(__file__).parent / "configs"

_CONFIG_KEY = re.compile(rf"^\W*({'|'.join(Config.model_fields)})\W?\s*:(?!-)", re.IGNORECASE | re.MULTILINE)
_RULE = re.compile(r"^\s*(\(\s*(role|<=)\s|role\s*\()", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class TrainingRequest:
    config: Config
    rules: Rulesheet
    folder: Path  # of the run, unless another is asked for
    players: dict[str, OwnRecipe]  # objects that were given as settings, by the names that stand for them
    net_builder: NetBuilder | None
    ray: str | None  # the address of a cluster; no config key, as a run's files must not cause a connection
    suggested: tuple[str, ...] = ()  # keys under `net` that only a bundled config set
    extra_loss: Callable[..., Any] | None = None  # that `net.loss` names
    seeds: int | None = None  # how many a group has, if that is what was named

    def resolve_player(self, name: str, run: Run) -> PlayerRecipe:
        """`auto` gets no net, or a fixed opponent would change as the run goes on."""
        recipe = self.players.get(name) or resolve_player(name, self.rules, run, self.net_builder)
        return replace(recipe, helping=None) if isinstance(recipe, BuiltInRecipe) else recipe


def read_request(
    source: GameLike, settings: Mapping[str, object], flags: Mapping[str, object], ray: str | None = None
) -> TrainingRequest:
    """`settings` have dotted keys. `flags` prevail over them, and they over the file."""
    request = _read_request(source, settings, flags, ray)
    given, name = settings.get("net.loss"), request.config.net.loss
    return replace(request, extra_loss=given if callable(given) else Plugin(name).load("function") if name else None)


def _request_for_game(
    game: Game, settings: Mapping[str, object], flags: Mapping[str, object], ray: str | None
) -> TrainingRequest:
    """Its rules may be in no file. The run keeps them."""
    rules, draft = game.rules, Draft()
    players, builder = _override(draft, settings, flags, ray)
    if draft.values.keys() & {"game", "options"}:
        raise GGPError("A Game has its rules and options already, so the settings cannot name others.")
    draft.values |= {"game": rules.name, "options": dict(rules.options)}
    return TrainingRequest(draft.checked(), rules, RUNS / _run_name(rules.name, rules, {}, {}), players, builder, ray)


def _read_request(
    source: GameLike, settings: Mapping[str, object], flags: Mapping[str, object], ray: str | None
) -> TrainingRequest:
    if isinstance(source, Game):
        return _request_for_game(source, settings, flags, ray)
    if not isinstance(source, str | os.PathLike):
        raise GGPError(f"Training needs a game, or the name or path of a config or a rule file, not {source!r}.")
    location, options = split_spec(source)
    path, draft = _find(location), Draft()
    group = runs_in_group(path)
    run = group[0] if group else Run(path.parent if path.name == "config.yaml" else path)
    path = run.folder / "config.yaml" if run.exists else path
    text = read_text(path)
    is_config = path.suffix.lower() in (".yaml", ".yml") or bool(_CONFIG_KEY.search(text) and not _RULE.search(text))
    if run.exists:
        _refuse_cut_config(text, run)
    if is_config:
        draft.read(text, path)
    if run.exists:
        # These were chosen for the machine that it last ran on.
        draft.forget("workers", "device", "net.precision", "net.inference")
    if "game" in settings:
        draft.forget("options", "two_nets.openings")
    if flags.get("generations") is not None or flags.get("minutes") is not None:
        draft.forget("generations", "minutes")  # or the file's other limit would cut the run short
    players, builder = _override(draft, settings, flags, ray)
    config = draft.checked()
    if openings := config.two_nets.openings:
        found = next(filter(os.path.isfile, [path.parent / openings]), user_path(openings)).absolute()
        draft.override("two_nets.openings", str(found), draft.place("two_nets", "openings"))
    if run.exists and "game" not in settings:
        stored = run.header["game"]
        rules = rules_of(stored | {"options": config.options | options})
        return TrainingRequest(draft.checked(), rules, run.folder, players, builder, ray, seeds=len(group) or None)

    game, rules = _load_game(config, draft, path, is_config, options)
    draft.values |= {"game": game, "options": dict(rules.options)}
    folder = RUNS / _run_name(printable(path.stem), rules, settings, options)
    return TrainingRequest(draft.checked(), rules, folder, players, builder, ray, _suggested(path, settings))


def _refuse_cut_config(text: str, run: Run) -> None:
    """The settings that it has lost would go back to their defaults. One that was written by hand has no signature."""
    if text.startswith(f"{CONFIG_SIGNATURE}1"):  # which has no closing line, but ends with its method's last key
        *_, last = (key for key in all_keys() if key.startswith(f"{run.header['method']}."))
        whole = f" {last.rpartition('.')[2]}: " in text.partition(f"\n{run.header['method']}:")[2]
    else:
        whole = CONFIG_END.strip() in text or not CONFIG_SIGNATURE.startswith(text.strip()[: len(CONFIG_SIGNATURE)])
    if not whole:
        raise GGPError(
            f"{run.folder / 'config.yaml'} is cut short, so some of the run's settings are lost. To go on, give "
            f"`ggp train` the config or rule file that the run began with, and --run {shlex.quote(str(run.folder))}."
        )


def _suggested(path: Path, settings: Mapping[str, object]) -> tuple[str, ...]:
    given = {key.strip().lower() for key in settings}
    bundled = path.resolve().parent == BUNDLED.resolve()
    return tuple(key for key in ("blocks", "channels") if bundled and not given & {"net", f"net.{key}"})


def _override(
    draft: Draft, settings: Mapping[str, object], flags: Mapping[str, object], ray: str | None
) -> tuple[dict[str, OwnRecipe], NetBuilder | None]:
    """Returns the players among the settings, whose names stand for them in the draft, and the net's builder."""
    players: dict[str, OwnRecipe] = {}
    builder: NetBuilder | None = None
    for key, value in settings.items():
        if hasattr(value, "choose"):
            player = OwnRecipe.of(value, players.values())
            players[player.name], value = player, player.name
        elif callable(value) and key == "net.builder":
            builder, value = value, name_of_maker(value)
        elif callable(value) and key == "net.loss":
            value = name_of_maker(value)
        elif isinstance(value, str):
            value = draft.parse(value, f"--set {key}")
        draft.override(key, value, f"--set {key}")
    for key, value in flags.items():
        if value is not None:
            draft.override(key, value, f"--{key}")
    if players or builder:  # an object may not survive the way to another process
        draft.override("workers", 1, "workers")
    config = draft.checked()
    if config.tensorboard:
        require_extra("tensorboard", "The key `tensorboard`")
    if ray is not None:
        check_address(str(ray))
        if players or builder:
            raise GGPError(
                "An object cannot be sent to Ray's workers. Install its module there, and name it module:Name."
            )
    return players, builder or net_builder_of(config.net.builder)


def _load_game(
    config: Config, draft: Draft, path: Path, is_config: bool, options: Mapping[str, str]
) -> tuple[str, Rulesheet]:
    """The game's bundled name or absolute path, and its rules."""
    if not is_config and not config.game:
        return str(path.absolute()), load_rules(
            f"./{path}" if str(path) in bundled_games() else path, config.options | dict(options)
        )
    game, own_options = split_spec(config.game or path.stem)
    beside = (file for suffix in ("", *USUAL_SUFFIXES) if (file := path.parent / f"{game}{suffix}") != path)
    game = str(next((candidate.absolute() for candidate in beside if os.path.isfile(candidate)), game))  # noqa: PTH113
    try:
        rules = load_rules(game, own_options | config.options | dict(options))
    except GGPError as error:
        if options or isinstance(error, RulesError):
            raise
        place = draft.place("options") if config.options else draft.place("game") if config.game else None
        raise GGPError(f"{place or f'{path} has no `game:` line'}: {error}") from None
    return game if game.casefold() in bundled_games() else str(user_path(game).absolute()), rules


def _run_name(stem: str, rules: Rulesheet, settings: Mapping[str, object], options: Mapping[str, str]) -> str:
    """A config's name stands for the game and the options that it sets itself; what differs from that is added."""
    other_game = "game" in settings and rules.name != stem
    stated = options.keys() | {key.lower().partition(".")[2] for key in settings if key.lower().startswith("options.")}
    in_full = other_game or stem == rules.name or "options" in settings
    changed = [(key, value) for key, value in rules.options.items() if value != rules.option_values[key][0]]
    parts = [
        stem,
        *[rules.name] * other_game,
        *(f"{key}-{value}" for key, value in changed if in_full or key in stated),
    ]
    return re.sub(r"[^\w .+-]", "_", "-".join(parts)).strip(". ") or "game"


def bundled_configs() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.yaml"))


def _find(location: str) -> Path:
    """A bundled name wins over a file of that name, which can still be had as ./name."""
    names = bundled_configs()
    if location.casefold() in names:
        return BUNDLED / f"{location.casefold()}.yaml"
    path = user_path(location)
    if location and os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name too long for a file
        return path
    neighbours = [str(other) for other in path.parent.glob("*.*")] if os.access(path.parent, os.R_OK) else []
    suggestion = did_you_mean(location, [*neighbours, *names]) or did_you_mean(path.stem, names)
    raise GGPError(
        f"There is no config or rule file '{location}'.{suggestion} The bundled configs are: {', '.join(names)}."
    )
