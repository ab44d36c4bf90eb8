"""Reading a player's description, `NAME[:key=value,...]`."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from gdl.errors import GGPError, did_you_mean, doubt_about_count
from gdl.paths import user_path
from selfplay.search.settings import MOST_NET_SIMULATIONS, MOST_PLAYOUTS

GENERATION = re.compile(r"gen(\d{1,9})|latest|best", re.IGNORECASE)
AUTO_SECONDS = 1


@dataclass(frozen=True)
class Setting:
    least: float
    most: float
    default: float | None = None
    whole: bool = True


_SECONDS = Setting(0.001, 86_400, whole=False)
_NET = {
    "sims": Setting(0, MOST_NET_SIMULATIONS, 200),
    "seconds": _SECONDS,
    "temperature": Setting(0, 100, whole=False),
    "width": Setting(0.001, 1_000_000, whole=False),
}

# The settings of each kind of player. A net is named by its generation or its path; the others by their kind.
KINDS: dict[str, dict[str, Setting]] = {
    "auto": {"seconds": Setting(0.001, 86_400, AUTO_SECONDS, whole=False)},
    "random": {},
    **{f"level{level}": {} for level in range(5)},
    "level5": {"games": Setting(1, 1000, 2)},
    "level6": {"games": Setting(1, 1000, 2)},
    "heuristic": {"depth": Setting(1, 16, 1), "samples": Setting(1, 100_000, 60)},
    "perfect": {},
    "uct": {"playouts": Setting(1, MOST_PLAYOUTS, 1000), "seconds": _SECONDS},
    "pretrained": _NET,
    "net": _NET,
}


@dataclass(frozen=True)
class PlayerSpec:
    name: str
    kind: str
    given: Mapping[str, float]

    @staticmethod
    def parse(text: str) -> "PlayerSpec":
        if is_address(text) or is_human(text):
            where = "`ggp match`" if is_address(text) else "`ggp play` and `ggp match`"
            raise GGPError(f"{text} can play only in {where}.")
        name, settings = _split(text.strip())
        kind = _kind_of(name)
        given: dict[str, float] = {}
        for setting in filter(str.strip, settings.split(",")):
            key, _, value = (part.strip().lower() for part in setting.partition("="))
            if key not in KINDS[kind]:
                offer = f"It takes: {', '.join(KINDS[kind])}." if KINDS[kind] else "It takes none."
                raise GGPError(f"The player {name} has no setting '{key}'.{did_you_mean(key, KINDS[kind])} {offer}")
            if key in given:
                raise GGPError(f"The setting '{key}' is given twice in '{text}'.")
            given[key] = _number(text, key, value, KINDS[kind][key])
        if given.get("width", 0) > 1 and not given["width"].is_integer():
            raise GGPError(f"In '{text}', width must be a number of moves, or a share of the policy below 1.")
        if "seconds" in given and (counted := given.keys() & {"sims", "playouts"}):
            raise GGPError(f"'{text}' has two limits. Give either {counted.pop()} or seconds.")
        return PlayerSpec(name, kind, given)

    @property
    def trained(self) -> bool:
        return self.kind in ("net", "pretrained")

    @property
    def needs_run(self) -> bool:
        return GENERATION.fullmatch(self.name) is not None

    @property
    def settings(self) -> str:
        """Spelled one way, with the defaults, such as ":playouts=1000"; empty if there are none."""
        defaults = {key: setting.default for key, setting in KINDS[self.kind].items() if "seconds" not in self.given}
        stated = {key: value for key, value in sorted((defaults | dict(self.given)).items()) if value is not None}
        return ":" * bool(stated) + ",".join(f"{key}={value:.10g}" for key, value in stated.items())

    def count(self, key: str) -> int:
        return int(self.given.get(key, KINDS[self.kind][key].default or 0))


def is_human(player: object) -> bool:
    return isinstance(player, str) and player.strip().lower() == "human"


def is_address(player: object) -> bool:
    return isinstance(player, str) and re.match(r"\s*https?://", player, re.IGNORECASE) is not None


def _split(text: str) -> tuple[str, str]:
    """A colon may also be part of a path."""
    name, colon, settings = text.rpartition(":")
    return (name, settings) if colon and "/" not in settings and not os.path.lexists(user_path(text)) else (text, "")


def _kind_of(name: str) -> str:
    fixed = [kind for kind in KINDS if kind != "net"]
    if name.lower() in fixed:
        return name.lower()
    if GENERATION.fullmatch(name) or os.sep in name or name.endswith(".safetensors") or os.path.lexists(name):
        return "net"
    suggestion = did_you_mean(
        name.lower(), [*fixed, "human", "latest", "best", "gen" + ("".join(filter(str.isdigit, name)) or "1")]
    )
    raise GGPError(
        f"There is no player '{name}'.{suggestion} A player is auto, random, uct, heuristic, level0 to level6, "
        "perfect, pretrained, a generation (gen25, latest, best), the path of a run, a generation or a checkpoint, "
        "your own module:Name or, in a match, human or http://host:port."
    )


def _number(spec: str, key: str, text: str, setting: Setting) -> float:
    if setting.whole and (doubt := doubt_about_count(text)):
        raise GGPError(f"In '{spec}', {doubt}.")
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not setting.least <= value <= setting.most or (setting.whole and not value.is_integer()):
        number = "a whole number" if setting.whole else "a number"
        raise GGPError(f"In '{spec}', {key} must be {number} from {setting.least:,} to {setting.most:,}, not '{text}'.")
    return value
