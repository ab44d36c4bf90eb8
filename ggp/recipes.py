"""What `ggp train` is given, be it a config or a rule file, as a config, its rules and a name for the run."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gdl.errors import GGPError, did_you_mean
from gdl.loading import bundled_games, load_rules, split_spec
from gdl.rulesheet import Rulesheet
from gdl.syntax.problems import RulesError
from gdl.syntax.text import read_text
from ggp.entrants import OwnPlayer, net_builder_of
from nets.plugins import name_of_maker
from selfplay.config.draft import Draft
from selfplay.config.schema import Config
from selfplay.players.building import NetBuilder

BUNDLED = Path(__file__).parent / "configs"

_CONFIG_KEY = re.compile(rf"^\W*({'|'.join(Config.model_fields)})\W?\s*:(?!-)", re.IGNORECASE | re.MULTILINE)
_RULE = re.compile(r"^\s*\(\s*(role|<=)\s", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Recipe:
    config: Config
    rules: Rulesheet
    name: str
    players: dict[str, OwnPlayer]  # objects that were given as settings, by the names that stand for them
    net_builder: NetBuilder | None


def read_recipe(source: str | os.PathLike[str], settings: Mapping[str, object], flags: Mapping[str, object]) -> Recipe:
    """`settings` have dotted keys. `flags` prevail over them, and they over the file."""
    location, options = split_spec(source)
    path = _find(location)
    text, draft = read_text(path), Draft()
    is_config = path.suffix.lower() in (".yaml", ".yml") or bool(_CONFIG_KEY.search(text) and not _RULE.search(text))
    if is_config:
        draft.read(text, path)
    players: dict[str, OwnPlayer] = {}
    builder: NetBuilder | None = None
    for key, value in settings.items():
        if hasattr(value, "choose"):
            player = OwnPlayer.of(value)
            players[player.name], value = player, player.name
        elif callable(value) and key == "net.builder":
            builder, value = value, name_of_maker(value)
        draft.override(key, draft.parse(value, f"--set {key}") if isinstance(value, str) else value, f"--set {key}")
    if flags.get("generations") is not None or flags.get("minutes") is not None:
        draft.values |= {"generations": None, "minutes": None}  # or the file's other limit would cut the run short
    for key, value in flags.items():
        if value is not None:
            draft.override(key, value, f"--{key}")
    if players or builder:  # an object may not survive the way to another process
        draft.override("workers", 1, "workers")
    config = draft.checked()
    if openings := config.two_nets.openings:
        found = next(filter(os.path.isfile, [path.parent / openings]), Path(openings)).absolute()
        config = config.model_copy(update={"two_nets": config.two_nets.model_copy(update={"openings": str(found)})})

    game, own_options = split_spec(config.game or (path.stem if is_config else path.absolute()))
    beside = [path.parent / game, path.parent / f"{game}.gdl"] if game.casefold() not in bundled_games() else []
    game = str(next(filter(os.path.isfile, beside), game if is_config or config.game else path))
    try:
        rules = load_rules(game, own_options | config.options | options)
    except RulesError:
        raise
    except GGPError as error:
        if not is_config or options:
            raise
        place = draft.place("options") if config.options else draft.place("game") if config.game else None
        raise GGPError(f"{place or f'{path} has no `game:` line'}: {error}") from None

    # Options that the config itself sets are covered by its name.
    stated = options.keys() | {key.lower().partition(".")[2] for key in settings if key.lower().startswith("options.")}
    in_full = not is_config or path.stem == rules.name or "options" in settings
    changed = [(key, value) for key, value in rules.options.items() if value != rules.option_values[key][0]]
    name = "-".join([path.stem, *(f"{key}-{value}" for key, value in changed if in_full or key in stated)])
    where = game if game.casefold() in bundled_games() else str(Path(game).absolute())
    config = config.model_copy(update={"game": where, "options": dict(rules.options)})
    return Recipe(
        config,
        rules,
        re.sub(r"[^\w .+-]", "_", name).strip(". ") or "game",
        players,
        builder or net_builder_of(config.net.builder),
    )


def bundled_configs() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.yaml"))


def _find(location: str) -> Path:
    """A bundled name wins over a file of that name, which can still be had as ./name."""
    names = bundled_configs()
    if location.casefold() in names:
        return BUNDLED / f"{location.casefold()}.yaml"
    path = Path(os.path.expanduser(location))  # noqa: PTH111 - Path.expanduser raises on an unknown user
    if location and os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name too long for a file
        return path
    neighbours = [str(other) for other in path.parent.glob("*.*")] if os.access(path.parent, os.R_OK) else []
    suggestion = did_you_mean(location, [*neighbours, *names]) or did_you_mean(path.stem, names)
    raise GGPError(
        f"There is no config or rule file '{location}'.{suggestion} The bundled configs are: {', '.join(names)}."
    )
